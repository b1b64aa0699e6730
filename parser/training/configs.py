"""Resolves a run's config from the config file, the overrides, the initial model and the data."""

import fnmatch
import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec

from parser.errors import InputError
from parser.io.files import FilePath
from parser.pipeline.config import DEFAULT_CONFIG, Config, load_config

log = logging.getLogger("cubeparse")

STAGES = "parser", "lemmatizer", "tokenizer"
_STAGE_SECTIONS = {"lemmatizer": "lemmatizer", "tokenizer": "text"}

_FINE_TUNING = {
    "optimizer": "adamw",
    "learning_rate": 0.001,
    "schedule": "one-cycle",
    "clip": 1.0,
    "initial_weight": 0.35,
    "epochs": 20,
    "max_words": 2_000_000,
    "batch_words": 1000,
    "min_batches": 10,
}
_LINEAR_FINE_TUNING = {"optimizer": "adagrad", "learning_rate": 0.003, "epochs": 5}
_TRANSFORMER_FINE_TUNING_RATE = 3e-5
_MIN_FINE_TUNING_DROPOUT = {"words": 0.3, "tags": 0.2, "context": 0.3}
_MIN_FINE_TUNING_PARSER_DROPOUT = 0.2
_SMALL_TREEBANK_WORDS = 10_000  # Above this size, `initial_weight` shrinks in proportion.

# Glob patterns of dotted keys.
_FINE_TUNABLE_KEYS = (
    *("training.*", "*.dropout", "words.hide_rare", "words.min_count", "words.cached"),
    *("tagger.feeds_parser", "parser.exploration", "parser.beam"),
    *("transformer.learning_rate", "transformer.layer_decay", "transformer.frozen_layers"),
)
_DISTILLATION_KEYS = "*.taught_passes", "*.gold_epochs", "*.roughened"
_PARSER_TRAINING_KEYS = "text.training.roughened", "text.training.max_*"
_NEURAL_KEYS = (
    *("*.dropout", "*.size", "*.*_size", "*.network.*", "graph.lstm*", "graph.characters"),
    *("words.hide_rare", "words.cached", "training.initial_range"),
)
_REGULARIZATION_KEYS = (
    *("*.dropout", "*.hide_rare", "*.min_count", "*.feeds_parser"),
    *("*.epochs", "*.taught_passes", "*.decay_per_epoch", "*.batch_words"),
)

# `when_taught` sections assume this much text, absolutely and relative to the treebank.
_FULL_DISTILLATION_WORDS, _FULL_DISTILLATION_RATIO = 1_000_000, 5


class ConfigResolver:
    """Validates the options on construction, before any long work."""

    def __init__(
        self,
        config: FilePath | None,
        overrides: Mapping[str, Any],
        initial_config: Config | None,
        stages: Sequence[str],
        is_distillation: bool,
    ) -> None:
        defaults: dict[str, Any] = {}
        if initial_config:
            defaults = _get_initial_sections(initial_config, stages)
            if config and not _STAGE_SECTIONS.keys() & stages:
                raise InputError(
                    f"--config {config} has no effect: --init-model fixes the parser's "
                    "architecture, and --set changes its training"
                )
        self._keys = [key for key, _ in _flatten_sections(overrides)]
        if "training.epochs" in self._keys:  # An explicit number of epochs is not capped.
            defaults["training.max_words"] = None
        name, values = config or DEFAULT_CONFIG, _chain_overrides(defaults, overrides)
        self._plain_config = load_config(name, values)
        self.config = load_config(name, values, is_distillation)
        if initial_config:
            self._check_changeable_keys(stages)
        self._check_effective_keys(is_distillation and "parser" in stages, is_distillation)

    def adapt_to_data(self, gold_word_count: int, pseudo_labeled_word_count: int) -> Config:
        """Return the final config, given the sizes of the training data."""
        full_size = max(_FULL_DISTILLATION_WORDS, _FULL_DISTILLATION_RATIO * gold_word_count)
        weight = min(1.0, pseudo_labeled_word_count / full_size)
        plain_values, values = map(_to_sections, (self._plain_config, self.config))
        config = msgspec.convert(_interpolate_sections(plain_values, values, weight), Config)
        if config != self.config:
            log.info(
                "the text has %.0f%% of the size that when_taught assumes, "
                "so its regularization settings apply in that proportion",
                100 * weight,
            )
        training, word_count = config.training, gold_word_count + pseudo_labeled_word_count
        if training.max_words:
            epochs = min(training.epochs, math.ceil(training.max_words / gold_word_count))
            training = msgspec.structs.replace(training, epochs=epochs)
        if "training.initial_weight" not in self._keys:
            weight = training.initial_weight * min(1, _SMALL_TREEBANK_WORDS / word_count)
            training = msgspec.structs.replace(training, initial_weight=round(weight, 4))
        return msgspec.structs.replace(config, training=training)

    def _check_changeable_keys(self, stages: Sequence[str]) -> None:
        for stage, section in _STAGE_SECTIONS.items():
            if stage in stages and getattr(self.config, section) is None:
                raise InputError(f"--stages has {stage}, but the config has no {section} section")
        for key in self._keys:
            section = key.partition(".")[0]
            stage = next((s for s, name in _STAGE_SECTIONS.items() if name == section), "parser")
            if key != "credit" and stage not in stages:
                raise InputError(f"has no effect unless --stages has {stage}", f"--set {key}")
            if key != "credit" and stage == "parser" and not _is_match(key, _FINE_TUNABLE_KEYS):
                raise InputError("--init-model fixes this setting", f"--set {key}")

    def _check_effective_keys(self, distills_parser: bool, is_distillation: bool) -> None:
        config = self.config
        rules = [
            (not is_distillation, _DISTILLATION_KEYS, "it applies only to distill"),
            (True, _PARSER_TRAINING_KEYS, "only the parser's training section uses this key"),
            (config.is_linear, _NEURAL_KEYS, "the parser is linear"),
            (not config.is_linear, ("graph.weights",), "graph.scorer is not features"),
            (config.parser.system == "swap", ("parser.crossing",), "parser.system is swap"),
        ]
        for applies, patterns, message in rules:
            for key in self._keys:
                if applies and _is_match(key, patterns):
                    log.warning("cubeparse: --set %s has no effect: %s", key, message)
        if distills_parser and config.graph:
            raise InputError("a student must be transition-based, as fast and balanced are")
        if distills_parser and not config.training.get_pseudo_labeled_fraction(0):
            raise InputError(
                "no epoch would read the text: training.taught_passes must be positive, "
                "and training.gold_epochs less than training.epochs"
            )


def _get_initial_sections(config: Config, stages: Sequence[str]) -> dict[str, Any]:
    """Return the sections that the initial model supplies: all but those of retrained stages."""
    sections = _to_sections(config)
    for stage in _STAGE_SECTIONS.keys() & stages:
        del sections[_STAGE_SECTIONS[stage]]
    if "parser" in stages:
        training = _LINEAR_FINE_TUNING if config.is_linear else _FINE_TUNING
        sections["training"] = _to_sections(Config())["training"] | training
        for name, rate in _MIN_FINE_TUNING_DROPOUT.items():
            if sections[name]:
                sections[name]["dropout"] = max(sections[name]["dropout"], rate)
        network = sections["parser"]["network"]
        network["dropout"] = max(network["dropout"], _MIN_FINE_TUNING_PARSER_DROPOUT)
        if config.transformer:
            sections["transformer"]["learning_rate"] = _TRANSFORMER_FINE_TUNING_RATE
    return sections


def _chain_overrides(first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, Any]:
    """Return overrides that apply `first`, and then `second`."""
    later = dict(_flatten_sections(second)) if first else dict(second)
    return {key: value for key, value in first.items() if key not in later} | later


def _to_sections(config: Config) -> dict[str, Any]:
    return msgspec.json.decode(msgspec.json.encode(config), type=dict[str, Any])


def _flatten_sections(sections: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in sections.items():
        if isinstance(value, Mapping) and value:
            yield from _flatten_sections(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _interpolate_sections(start: Any, end: Any, weight: float, key: str = "") -> Any:
    """Interpolate the regularization settings. Any other setting has its value in `end`."""
    if isinstance(start, dict) and isinstance(end, dict):
        return {
            name: _interpolate_sections(start.get(name), value, weight, f"{key}.{name}")
            for name, value in end.items()
        }
    if start is None or start == end or not _is_match(key, _REGULARIZATION_KEYS):
        return end
    value = start + weight * (end - start)
    return round(value) if isinstance(end, int) else round(value, 4)


def _is_match(key: str, patterns: Sequence[str]) -> bool:
    return any(fnmatch.fnmatchcase(key, pattern) for pattern in patterns)
