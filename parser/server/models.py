"""The models that requests can name."""

import functools
import re
import threading
from collections.abc import Sequence
from pathlib import Path

import langcodes

from parser.api.parser import Parser
from parser.errors import InputError
from parser.pipeline.languages import DEFAULT_TREEBANKS, get_language_name
from parser.pipeline.lookup import DEFAULT_LANGUAGE, find_model, list_models
from parser.pipeline.model import load_model

_UDPIPE_VERSION = re.compile(r"-ud(-[\d.]+(-\d+)?)?$")  # As in english-ewt-ud-2.15-241121.
_THREE_LETTER_CODE = re.compile(r"[a-z]{3}")


class ServedModel:
    """A model file, which is loaded on first use."""

    def __init__(self, name: str, path: Path) -> None:
        self.name, self.path = name, path
        treebank = DEFAULT_TREEBANKS.get(name, "")
        self.label = get_language_name(treebank) or name
        self.aliases = {name.lower(), treebank.lower(), treebank.lower().partition("-")[0]} - {""}
        self._parser: Parser | None = None
        self._lock = threading.Lock()

    def load_parser(self) -> Parser:
        with self._lock:
            if self._parser is None:
                self._parser = Parser.load(self.path)
            return self._parser

    @functools.cached_property
    def components(self) -> list[str]:
        """In UDPipe's terms. Empty for an unreadable file, whose error a request for it gets."""
        try:
            config = (self._parser.model if self._parser else load_model(self.path)).metadata.config
        except InputError, OSError:
            return []
        components = {"tokenizer": config.text, "tagger": config.tagger, "parser": True}
        return [name for name, is_present in components.items() if is_present]


class ModelRegistry:
    """The models given at start, the first of which is the default, and the installed ones."""

    def __init__(self, codes_or_paths: Sequence[str] = ()) -> None:
        installed = list_models()
        paths: dict[str, Path] = {}
        for path in map(Path, map(find_model, codes_or_paths)):
            if paths.setdefault(path.stem, path) != path:
                raise InputError(
                    f"--model {paths[path.stem]} and --model {path} would both be named "
                    f"{path.stem!r}; rename one file"
                )
        if not paths:
            path = Path(find_model(None))
            is_shadowed = installed[DEFAULT_LANGUAGE] != path
            paths[f"{path.stem}-builtin" if is_shadowed else path.stem] = path
        self.models = {
            name: ServedModel(name, path) for name, path in (paths | installed | paths).items()
        }
        self.default, *_ = preloaded = [self.models[name] for name in paths]
        for model in preloaded:
            model.load_parser()
        self.default.load_parser().pipeline.expects_english = not codes_or_paths

    def get_model(self, name: str | None) -> ServedModel:
        """Match `name` as UDPipe does: a model's name, a language, a treebank or an ISO code."""
        if not name:
            return self.default
        if name in self.models:
            return self.models[name]
        alias = _UDPIPE_VERSION.sub("", name.lower())
        aliases = {alias}
        if _THREE_LETTER_CODE.fullmatch(alias):
            aliases.add(langcodes.standardize_tag(alias))
        for model in self.models.values():
            if aliases & model.aliases:
                return model
        raise InputError(f"model must be one of {', '.join(self.models)}, got {name[:100]!r}")
