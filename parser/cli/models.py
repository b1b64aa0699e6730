"""List, build and remove the models that are loaded by language code."""

import argparse

from parser.cli.options import add_actions, add_device, write_stdout
from parser.config.loader import parse_override
from parser.io.fetch import DEFAULT_RELEASE, DEFAULT_SOURCE
from parser.pipeline.config import DEFAULT_CONFIG
from parser.pipeline.languages import DEFAULT_TREEBANKS, get_language_name
from parser.pipeline.lookup import BUILT_IN_DIRECTORY, list_models
from parser.training.installation import build_model, remove_model


def configure(command: argparse.ArgumentParser) -> None:
    _, build, remove = add_actions(command, _list, _build, _remove)
    add = build.add_argument
    add("name", metavar="CODE|TREEBANK", help="such as de, or German-HDT")
    add("--config", default=DEFAULT_CONFIG, metavar="NAME|FILE", help="as for train")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="as for train")
    add("--release", default=DEFAULT_RELEASE, help=f"(default: {DEFAULT_RELEASE})")
    add("--source", default=DEFAULT_SOURCE, metavar="URL", help="a mirror, as for fetch")
    add_device(build)
    remove.add_argument("code", metavar="CODE")


def _list(_: argparse.Namespace) -> None:
    """List the built-in and the installed models."""
    for code, path in list_models().items():
        language = get_language_name(DEFAULT_TREEBANKS.get(code, code))
        location = "built in" if path.parent == BUILT_IN_DIRECTORY else path
        write_stdout(f"{code:<5} {language:<18} {path.stat().st_size / 1e6:5.1f} MB  {location}\n")


def _build(arguments: argparse.Namespace) -> None:
    """Download a treebank, train a model on it and install it. A rerun resumes."""
    _, scores = build_model(
        arguments.name,
        config=arguments.config,
        overrides=dict(map(parse_override, arguments.set)),
        release=arguments.release,
        source=arguments.source,
        device=arguments.device,
    )
    if scores:
        write_stdout("\n\n".join(str(scores).split("\n\n")[:2]) + "\n")


def _remove(arguments: argparse.Namespace) -> None:
    """Delete an installed model."""
    remove_model(arguments.code)
