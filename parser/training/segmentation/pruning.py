"""Selects the tokenizer's features before training, with a perceptron.

Most boundary candidates are decided by a few general features. A feature is worth its space in
the model file only if it occurs in candidates that a linear classifier finds hard.
"""

import numpy as np

from parser.engine.feature_hashing import NO_FEATURE
from parser.kernels.arrays import Int32Array, Int64Array, UInt64Array
from parser.kernels.hash_table import HashIndex
from parser.kernels.jit import kernel
from parser.segmentation.boundaries import TOKEN
from parser.segmentation.config import TokenizerConfig

_PASS_COUNT = 2
_MARGIN = 24  # An update changes a candidate's margin by twice its feature count.
_CLASS_COUNT = TOKEN + 1


def prune_features(
    features: UInt64Array,
    targets: Int64Array,
    gold_count: int,
    config: TokenizerConfig,
    rng: np.random.Generator,
) -> None:
    """Replace all but the `config.max_features` most often updated features with NO_FEATURE.

    The first `gold_count` candidates are the treebank's own.
    """
    index = HashIndex(features.ravel())
    ids, counts = index.ids.reshape(features.shape), index.count_occurrences()
    # Counted apart, as the augmented text repeats the treebank's singletons.
    gold_counts = np.bincount(ids[:gold_count].ravel(), minlength=len(index))
    is_eligible = (np.maximum(gold_counts, counts - gold_counts) >= config.min_count) & (
        index.hashes != NO_FEATURE
    )
    update_counts = np.zeros(len(index), np.int32)
    for _ in range(_PASS_COUNT):  # Independent passes, so that the order matters less.
        weights = np.zeros((len(index), _CLASS_COUNT), np.int32)
        order, scores = rng.permutation(len(targets)), np.empty(_CLASS_COUNT, np.int32)
        _train_perceptron(ids, targets, order, weights, scores, update_counts)
    update_counts *= is_eligible
    ranking = np.lexsort((-counts, -update_counts))
    is_kept = np.zeros(len(index), bool)
    is_kept[ranking[: min(config.max_features, np.count_nonzero(update_counts))]] = True
    features[~is_kept[ids]] = NO_FEATURE


@kernel
def _train_perceptron(
    ids: Int32Array,
    targets: Int64Array,
    order: Int64Array,
    weights: Int32Array,
    scores: Int32Array,
    update_counts: Int32Array,
) -> None:
    for candidate in order:
        for class_id in range(_CLASS_COUNT):
            scores[class_id] = 0
            for column in range(ids.shape[1]):
                scores[class_id] += weights[ids[candidate, column], class_id]
        target = targets[candidate]
        competitor = 1 if target == 0 else 0
        for class_id in range(_CLASS_COUNT):
            if class_id != target and scores[class_id] > scores[competitor]:
                competitor = class_id
        if scores[target] - scores[competitor] < _MARGIN:
            for column in range(ids.shape[1]):
                weights[ids[candidate, column], target] += 1
                weights[ids[candidate, column], competitor] -= 1
                update_counts[ids[candidate, column]] += 1
