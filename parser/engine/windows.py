"""A feed-forward network that classifies each item of a sequence from a window around it.

The tokenizer, the sentence splitter, the tagger and the lemmatizer all use one.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parser.engine.config import NetworkConfig
from parser.engine.embeddings import NULL, ROOT, Encoding, stack_ids
from parser.engine.feedforward import (
    EVERY_GROUP,
    Workspace,
    compute_hidden_layer,
    create_workspace,
    predict_class,
    score_classes,
)
from parser.engine.precompute import (
    FeatureGroup,
    PrecomputedNetwork,
    get_network_shapes,
    precompute_network,
)
from parser.engine.weights import Weights, validate_weights
from parser.kernels.arrays import BoolArray, FloatArray, Int32Array, Int64Array
from parser.kernels.jit import inlined, kernel

SKIP = -1


class WindowFeature(NamedTuple):
    """A feature group, and the offsets from an item at which the network reads it."""

    name: str
    size: int
    offsets: Sequence[int]


class WindowArchitecture:
    """The input features and the classes of a window classifier."""

    def __init__(
        self,
        config: NetworkConfig,
        window_features: Sequence[WindowFeature],
        group_sizes: Sequence[int],
    ) -> None:
        self.config, self.group_sizes = config, list(group_sizes)
        self.feature_groups = [
            FeatureGroup(feature.name, len(feature.offsets), feature.size)
            for feature in window_features
        ]
        pairs = [
            (group, offset)
            for group, feature in enumerate(window_features)
            for offset in feature.offsets
        ]
        self.templates = np.array(pairs, np.int64).reshape(-1, 2)

    def extract_features(self, ids: Int32Array, offsets: Int32Array) -> Int32Array:
        """Map ids [items, feature groups] to ids [items, input features]."""
        out = np.empty((len(ids), len(self.templates)), np.int32)
        _read_windows(self.templates, ids, offsets, out)
        return out


class ClassConstraints(NamedTuple):
    """Item i follows constraint `constraint_ids[i]`, or is not classified if that is SKIP."""

    constraint_ids: Int32Array
    group_masks: Int64Array  # [constraints]: the groups that have an allowed class.
    class_masks: BoolArray  # [constraints, classes]


class WindowClassifier:
    def __init__(
        self, window: WindowArchitecture, weights: Weights, cached_vectors: Sequence[FloatArray]
    ) -> None:
        architecture = window.config, window.feature_groups
        weights = validate_weights(weights, get_network_shapes(*architecture, window.group_sizes))
        self.network = precompute_network(
            weights, *architecture, cached_vectors, window.group_sizes
        )
        self._templates = window.templates
        self._no_constraints = np.array([EVERY_GROUP]), np.ones((1, sum(window.group_sizes)), bool)

    def predict_classes(
        self,
        inputs: Sequence[Encoding],
        offsets: Int32Array,
        constraints: ClassConstraints | None = None,
        logit_bias: FloatArray | float = 0.0,
    ) -> Int32Array:
        """Return the best class of each item. `logit_bias` is added to the coarse scores."""
        ids = stack_ids(inputs)
        constraints = constraints or ClassConstraints(
            np.zeros(len(ids), np.int32), *self._no_constraints
        )
        workspace = create_workspace(self.network, [encoding.vectors for encoding in inputs])
        workspace.logit_bias[:] = logit_bias
        classes = np.zeros(len(ids), np.int32)
        _classify_items(
            self.network, workspace, self._templates, ids, offsets, constraints, classes
        )
        return classes


@inlined
def _read_window(
    templates: Int64Array, ids: Int32Array, start: int, end: int, item: int, out: Int32Array
) -> None:
    """The positions adjacent to the sequence hold ROOT, and those further out hold NULL."""
    for feature in range(len(templates)):
        index = item + templates[feature, 1]
        if start <= index < end:
            out[feature] = ids[np.uint64(index), np.uint64(templates[feature, 0])]
        else:
            out[feature] = ROOT if index == start - 1 or index == end else NULL


@kernel
def _read_windows(
    templates: Int64Array, ids: Int32Array, offsets: Int32Array, out: Int32Array
) -> None:
    for sequence in range(len(offsets) - 1):
        for item in range(offsets[sequence], offsets[sequence + 1]):
            _read_window(templates, ids, offsets[sequence], offsets[sequence + 1], item, out[item])


@kernel
def _classify_items(
    network: PrecomputedNetwork,
    workspace: Workspace,
    templates: Int64Array,
    ids: Int32Array,
    offsets: Int32Array,
    constraints: ClassConstraints,
    out: Int32Array,
) -> None:
    for sequence in range(len(offsets) - 1):
        for item in range(offsets[sequence], offsets[sequence + 1]):
            constraint = constraints.constraint_ids[item]
            if constraint == SKIP:
                continue
            _read_window(
                templates, ids, offsets[sequence], offsets[sequence + 1], item, workspace.ids
            )
            compute_hidden_layer(network, workspace)
            _, best_class = predict_class(network, workspace, constraints.group_masks[constraint])
            if not constraints.class_masks[constraint, best_class]:
                score_classes(network, workspace, constraints.group_masks[constraint], False)
                for candidate in range(constraints.class_masks.shape[1]):
                    is_better = (
                        not constraints.class_masks[constraint, best_class]
                        or workspace.scores[candidate] > workspace.scores[best_class]
                    )
                    if constraints.class_masks[constraint, candidate] and is_better:
                        best_class = candidate
            out[item] = best_class
