"""Reads YAML configs and validates them against typed classes."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import yaml

from parser.config.yaml_reader import parse_yaml, parse_yaml_with_nodes
from parser.errors import InputError, Location
from parser.io.files import FilePath, read_text

_MAX_BYTES = 100_000
_MAX_DEPTH = 8
_MAX_KEYS = 1000
_DISTILLATION_SECTION = "when_taught"

type _KeyLocations = dict[str, Location]  # Where each dotted key is set.


def list_builtin_configs() -> dict[str, Path]:
    """Map names to files, which are inside the installed package or beside it in a checkout."""
    package = Path(__file__).parent.parent
    root = package if (package / "configs").is_dir() else package.parent
    return {path.stem: path for path in sorted(root.glob("configs/*.yaml"))}


def load_yaml_config[Schema](
    schema: type[Schema],
    config: FilePath,
    overrides: Mapping[str, Any] | None,
    for_distillation: bool = False,
) -> Schema:
    """Load `config`, a path or a built-in name, and apply `overrides`, which has dotted keys."""
    locations: _KeyLocations = {}
    values = _read_config(_find_config(config, Path()), for_distillation, locations, 0)
    for key, value in (overrides or {}).items():
        for name in reversed(key.split(".")):
            value = {name: value}
        values = _merge_sections(values, value)
        for subkey in [other for other in locations if other.startswith(f"{key}.")]:
            del locations[subkey]
        locations[key] = Location(f"--set {key}")
    try:
        return msgspec.convert(values, schema, strict=False)
    except msgspec.ValidationError as error:
        message, _, json_path = str(error).partition(" - at `")
        key = re.sub(r".*\$\.?|`|\[\d+\]", "", json_path)
        if unknown_field := re.match(r"Object contains unknown field `(.*)`", message):
            key, message = f"{key}.{unknown_field[1]}".lstrip("."), "unknown key"
        location = _find_key_location(key, locations) or config
        raise InputError(f"{key or 'config'}: {message}", location) from None


def parse_override(assignment: str) -> tuple[str, Any]:
    """Parse the KEY=VALUE argument of `--set`."""
    key, separator, value = assignment.partition("=")
    if not separator:
        raise InputError(f"--set must be KEY=VALUE with a YAML value, got {assignment!r}")
    try:
        return key.strip(), parse_yaml(value, "")
    except InputError as error:
        raise InputError(error.message, f"--set {key}") from None


def _find_config(config: FilePath, directory: Path, location: Location | FilePath = "") -> Path:
    path = list_builtin_configs().get(str(config), directory / config)
    if not path.is_file():
        names = ", ".join(list_builtin_configs())
        message = f"{config}: no such file or config; the built-in configs are {names}"
        raise InputError(message, location)
    return path


def _read_config(
    path: Path, for_distillation: bool, locations: _KeyLocations, depth: int
) -> dict[str, Any]:
    """Return the values in `path` merged over those it extends, and update `locations`."""
    if path.stat().st_size > _MAX_BYTES or depth > _MAX_DEPTH:
        raise InputError("a config must be under 100 kB, and must not extend itself", path)
    values, root_node = parse_yaml_with_nodes(read_text(path), str(path))
    file_locations: _KeyLocations = {}
    _collect_key_locations(root_node, path, "", file_locations)
    values = {} if values is None else values
    if not isinstance(values, dict):
        raise InputError("a config must be a mapping of `key: value` lines", Location(str(path), 1))
    inherited = {}
    if base := values.pop("extends", None):
        base_path = _find_config(str(base), path.parent, file_locations.get("extends", path))
        inherited = _read_config(base_path, for_distillation, locations, depth + 1)
    locations.update(file_locations)
    distillation_values = values.pop(_DISTILLATION_SECTION, None)
    if for_distillation and distillation_values:
        if not isinstance(distillation_values, dict):
            raise InputError(
                f"{_DISTILLATION_SECTION} must be a mapping, got {distillation_values!r:.40}",
                file_locations.get(_DISTILLATION_SECTION, path),
            )
        values = _merge_sections(values, distillation_values)
        for key, location in file_locations.items():
            locations[key.removeprefix(f"{_DISTILLATION_SECTION}.")] = location
    return dict(_merge_sections(inherited, values) or inherited)


def _collect_key_locations(
    node: yaml.Node | None, path: Path, prefix: str, locations: _KeyLocations
) -> None:
    for key_node, value_node in node.value if isinstance(node, yaml.MappingNode) else ():
        key = f"{prefix}{key_node.value}"
        location = Location(str(path), key_node.start_mark.line + 1)
        if key in locations:
            raise InputError(f"{key} is set twice", location)
        if key.count(".") > _MAX_DEPTH or len(locations) > _MAX_KEYS:
            raise InputError(
                f"the config is nested too deeply or has over {_MAX_KEYS:,} keys", location
            )
        locations[key] = location
        _collect_key_locations(value_node, path, key + ".", locations)


def _find_key_location(key: str, locations: _KeyLocations) -> Location | None:
    """Return the location of `key`, or else of its first subkey, or else of its last ancestor."""
    candidates = [key, *(other for other in locations if other.startswith(f"{key}."))]
    candidates += [other for other in reversed(locations) if key.startswith(f"{other}.")]
    return next(filter(None, map(locations.get, candidates)), None)


def _merge_sections(base: Any, overrides: Any) -> Any:
    if not isinstance(base, dict) or not isinstance(overrides, dict) or not overrides:
        return overrides  # An empty section resets to the defaults.
    return base | {key: _merge_sections(base.get(key), value) for key, value in overrides.items()}
