"""Learns context rules, for forms whose tag does not determine their lemma, such as "'s"."""

from typing import NamedTuple

import numpy as np

from parser.kernels.arrays import BoolArray, Float64Array, Int32Array, IntArray
from parser.tagging.lemma_tables import CONTEXT_OFFSETS

MIN_ALTERNATIVE_COUNT = 4
_ITERATIONS = 200
_LEARNING_RATE = 0.5
_L2 = 0.3


class ContextExamples(NamedTuple):
    context_tags: Int32Array  # [examples, offsets]
    is_alternative: BoolArray  # Whether the lemma is the less frequent of the two.
    is_ambiguous_form: BoolArray


def get_context_tags(tags: Int32Array, sentence_offsets: IntArray, tag_count: int) -> Int32Array:
    """Return [words, offsets] tags, with `tag_count` outside the sentence or for unknown tags."""
    sentences = np.repeat(np.arange(len(sentence_offsets) - 1), np.diff(sentence_offsets))[:, None]
    neighbors = np.arange(len(tags))[:, None] + np.array(CONTEXT_OFFSETS)
    neighbor_tags = tags.take(neighbors, mode="clip")
    is_valid = (neighbors >= sentence_offsets[sentences]) & (neighbor_tags >= 0)
    is_valid &= neighbors < sentence_offsets[sentences + 1]
    return np.where(is_valid, neighbor_tags, tag_count).astype(np.int32)


def fit_context_rule(examples: ContextExamples, tag_count: int) -> Float64Array | None:
    """Fit a logistic regression. Return [offsets, tags + 1] weights, or None if it does not help.

    The examples include unambiguous forms with the same tag and either lemma: "is" and "has"
    show the contexts in which "'s" is "be" or "have". The ambiguous form has its own bias.
    """
    context_tags, is_alternative, is_ambiguous_form = examples
    features = context_tags + (tag_count + 1) * np.arange(len(CONTEXT_OFFSETS))
    weight_count = len(CONTEXT_OFFSETS) * (tag_count + 1)
    features = np.column_stack([features, weight_count + is_ambiguous_form])
    weights, squared_gradients = np.zeros(weight_count + 2), np.full(weight_count + 2, 1e-8)
    for _ in range(_ITERATIONS):  # AdaGrad.
        errors = 1 / (1 + np.exp(-weights[features].sum(axis=1))) - is_alternative
        gradient = np.bincount(features.ravel(), errors.repeat(features.shape[1]), len(weights))
        gradient[:weight_count] += _L2 * weights[:weight_count]
        squared_gradients += gradient**2
        weights -= _LEARNING_RATE * gradient / np.sqrt(squared_gradients)
    is_wrong = (weights[features].sum(axis=1) > 0) != is_alternative
    if 2 * is_wrong[is_ambiguous_form].sum() > is_alternative[is_ambiguous_form].sum():
        return None
    rule_weights = weights[:weight_count].reshape(len(CONTEXT_OFFSETS), -1)
    rule_weights[0] += weights[-1]  # Each word has one tag per offset, so this adds the bias once.
    return rule_weights
