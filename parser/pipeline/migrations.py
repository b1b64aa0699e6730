"""Upgrades the contents of an older model file to the current format version.

A migration edits the decoded JSON metadata and the weights in place, after the checksum is
verified and before the metadata is validated. `tests/fixtures` has models of each released format.
"""

from collections.abc import Callable
from typing import Any

from parser.kernels.arrays import WeightArray
from parser.tagging.lemmatizer_migration import migrate_lemmatizer_from_1

FORMAT_VERSION = 2

type Metadata = dict[str, Any]
type Migration = Callable[[Metadata, dict[str, WeightArray]], None]


def migrate_model(
    version: int, kind: str, metadata: Metadata, weights: dict[str, WeightArray]
) -> None:
    """Upgrade `metadata` and `weights` of a model of `kind` from `version` to FORMAT_VERSION."""
    for source_version in range(version, FORMAT_VERSION):
        if migration := _MIGRATIONS.get((kind, source_version)):
            migration(metadata, weights)


def _rename_keys(mapping: Metadata | None, **new_names: str) -> None:
    if mapping:
        renamed = {new_names.get(key, key): value for key, value in mapping.items()}
        mapping.clear()
        mapping.update(renamed)


def _rename_weights(weights: dict[str, WeightArray], old_prefix: str, new_prefix: str) -> None:
    for name in [name for name in weights if name.startswith(old_prefix)]:
        weights[new_prefix + name.removeprefix(old_prefix)] = weights.pop(name)


def _migrate_parser_from_1(metadata: Metadata, weights: dict[str, WeightArray]) -> None:
    _rename_keys(
        metadata,
        scheme="label_inventory",
        blueprint="encoder_spec",
        lemmas="lemmatizer_rules",
        spelling="tokenizer_rules",
        training="training_statistics",
    )
    _rename_keys(
        metadata["label_inventory"], never_left="right_only_labels", never_right="left_only_labels"
    )
    _rename_keys(metadata["lemmatizer_rules"], remembered="lookup_lemmas")
    _rename_keys(
        metadata["tokenizer_rules"],
        first_pieces="prefixes",
        last_pieces="suffixes",
        whole_runs="unsplit_words",
        contractions="mwt_expansions",
    )
    _rename_keys(metadata["training_statistics"], sentences_left_out="skipped_sentence_count")
    _rename_weights(weights, "text.gaps.", "text.boundaries.")
    _rename_weights(weights, "text.tokenizer.gaps", "text.tokenizer.boundaries")
    _rename_weights(weights, "tagger.guessed", "tagger.predicted_tag_affine")
    if metadata["lemmatizer_rules"]:
        migrate_lemmatizer_from_1(metadata, weights)


# By model kind and source version. A kind without an entry did not change in that version.
_MIGRATIONS: dict[tuple[str, int], Migration] = {("parser", 1): _migrate_parser_from_1}
