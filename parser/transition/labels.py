"""Chooses the transition system, the label inventory and the handling of non-projective arcs."""

from collections import Counter
from typing import NamedTuple

import msgspec
import numpy as np

from parser.corpus.batch import Batch
from parser.corpus.scan import DEPREL
from parser.kernels.arrays import BoolArray, Int32Array, Int64Array, RecordArray
from parser.transition.config import ParserConfig, System
from parser.transition.constraints import ArcConstraints, learn_constraints
from parser.transition.gold import build_oracle_trees, find_nonprojective_sentences
from parser.transition.pseudo_projective import deprojectivize_heads, lift_arcs

# `crossing: auto` selects SWAP if deprojectivization fails on this fraction of all arcs. That is
# about what SWAP costs in accuracy, as it has no dynamic oracle.
_SWAP_THRESHOLD = 0.015
# Each decoration adds a label, which slows decoding, so the minimum count grows with the corpus.
_MIN_DECORATION_COUNT, _WORDS_PER_DECORATION = 5, 40_000


class Label(msgspec.Struct, frozen=True, array_like=True, order=True):
    relation: str
    on_root: bool = False  # Root arcs have a separate label set.
    original_head_relation: str = ""  # The decoration of a lifted arc.


class LabelInventory(msgspec.Struct, frozen=True):
    system: System
    crossing: str
    labels: list[Label]  # Numbered from 1.
    # Labels seen in only one direction in training. They are not scored in the other.
    right_only_labels: list[int]
    left_only_labels: list[int]
    constraints: ArcConstraints | None = None


class TrainingTrees(NamedTuple):
    label_inventory: LabelInventory
    gold_words: RecordArray  # From `build_oracle_trees`.
    sentence_indices: Int64Array  # The indices of the sentences to train on.
    nonprojective_count: int


class Deprojectivizer:
    """Restores the original heads of arcs with decorated labels."""

    def __init__(self, labels: list[Label]) -> None:
        relations = {label.relation: label_id for label_id, label in enumerate(labels, 1)}
        self._relation_ids = np.array([0, *(relations[label.relation] for label in labels)])
        self._decoration_ids = np.array(
            [0, *(relations.get(label.original_head_relation, 0) for label in labels)]
        )

    def restore_heads(
        self, heads: Int32Array, labels: Int32Array, offsets: Int32Array
    ) -> Int32Array:
        decorations = self._decoration_ids.take(labels)
        return (
            deprojectivize_heads(heads, self._relation_ids.take(labels), decorations, offsets)
            if decorations.any()
            else heads
        )


def _decorate_lifted_labels(
    labels: list[Label], original_heads: Int32Array, is_lifted: BoolArray
) -> list[Label]:
    decorated = {
        word: Label(labels[word].relation, False, labels[original_heads[word]].relation)
        for word in np.flatnonzero(is_lifted).tolist()
    }
    counts, min_count = (
        Counter(decorated.values()),
        max(_MIN_DECORATION_COUNT, len(labels) // _WORDS_PER_DECORATION),
    )
    frequent = {word: label for word, label in decorated.items() if counts[label] >= min_count}
    return [frequent.get(word, label) for word, label in enumerate(labels)]


def _index_labels(labels: list[Label]) -> tuple[list[Label], Int32Array]:
    label_set = sorted(set(labels))
    label_ids = {label: label_id for label_id, label in enumerate(label_set, 1)}
    return label_set, np.array([label_ids[label] for label in labels], np.int32)


def build_training_trees(batch: Batch, heads: Int32Array, config: ParserConfig) -> TrainingTrees:
    """Choose a label inventory for valid trees, and transform them so that its system fits."""
    is_nonprojective = find_nonprojective_sentences(heads, batch.offsets)
    crossing = "swap" if config.system == "swap" else config.crossing
    starts = np.repeat(batch.offsets[:-1], batch.lengths)
    labels = list(
        map(Label, batch.get_column(DEPREL).to_list(), (heads == 0).tolist(), strict=True)
    )
    target_heads = heads if crossing in ("skip", "swap") else lift_arcs(heads, batch.offsets)
    if crossing in ("pseudo-projective", "auto"):
        decorated = _decorate_lifted_labels(labels, starts + heads - 1, target_heads != heads)
        label_set, label_ids = _index_labels(decorated)
        error_rate = np.mean(
            Deprojectivizer(label_set).restore_heads(target_heads, label_ids, batch.offsets)
            != heads
        )
        if crossing == "auto" and error_rate >= _SWAP_THRESHOLD:
            crossing, target_heads = "swap", heads
        else:
            crossing, labels = "pseudo-projective", decorated
    label_set, label_ids = _index_labels(labels)
    if all(label.on_root for label in label_set):
        raise batch.create_error(
            0, "every sentence has just one word, so there are no arcs to learn"
        )
    gold_words = build_oracle_trees(target_heads, label_ids, batch.offsets)
    sentence_indices = np.flatnonzero(~is_nonprojective if crossing == "skip" else batch.lengths)
    if not len(sentence_indices):
        raise batch.create_error(0, "every tree has crossing arcs; use --set parser.crossing=auto")
    one_sided_labels: list[list[int]] = [[], []]
    if crossing != "swap" and config.network.output == "two-step":
        is_left = target_heads > np.arange(1, batch.word_count + 1) - starts
        sides = gold_words["label"][is_left], gold_words["label"][~is_left & (target_heads > 0)]
        if all(map(len, sides)):
            one_sided_labels = [np.setdiff1d(gold_words["label"], side).tolist() for side in sides]
    system: System = "swap" if crossing == "swap" else config.system
    label_inventory = LabelInventory(
        system,
        crossing,
        label_set,
        one_sided_labels[0],
        one_sided_labels[1],
        learn_constraints(batch),
    )
    return TrainingTrees(label_inventory, gold_words, sentence_indices, int(is_nonprojective.sum()))
