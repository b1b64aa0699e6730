"""A trained feed-forward network as flat arrays, with precomputed activations.

The first layer is a sum over input features, and each feature's term, its *activation*, depends
only on the feature's id. Activations are computed here once for every frequent id. Those of other
ids are computed for each batch by the same product, so the cache affects only speed.
"""

from collections.abc import Sequence
from typing import NamedTuple, get_args

import numpy as np

from parser.engine.config import Activation, NetworkConfig
from parser.engine.weights import Shapes, Weights
from parser.kernels.arrays import Float32Array, FloatArray, Int16Array, Int64Array, RecordArray
from parser.kernels.matmul import (
    Int8Matrix,
    allocate_aligned,
    concatenate_aligned,
    multiply_vectors,
    pack_int8_matrix,
    pad_last_axis,
    round_up_size,
)
from parser.kernels.simd import VECTOR_WIDTH

ACTIVATION_SCALE = 512.0  # As int16, activations and their sums cover ±64 and saturate beyond.
ACTIVATIONS = get_args(Activation)
CUBE, TANH, SIGMOID, RELU, IDENTITY = range(5)

# The activations of one id are adjacent, as a word passes from feature to feature in a few steps.
_FEATURE = np.dtype(
    [
        ("group", np.int64),
        ("cached_count", np.int64),  # Each id below this has its activation
        ("cached_start", np.int64),  # at cached_start + id * stride + column.
        ("stride", np.int64),
        ("column", np.int64),
    ]
)
_COARSE_CLASS = np.dtype([("start", np.int64), ("size", np.int64), ("first_tile", np.int64)])


class FeatureGroup(NamedTuple):
    """Input features whose ids index one embedding table, such as words, tags or labels."""

    name: str
    feature_count: int
    size: int


class OutputLayer(NamedTuple):
    """Classes form groups, or coarse classes: a transition type's labels, or a UPOS's full tags.

    A class scores the sum of its coarse and its fine score. A group of one has no fine score.
    """

    groups: RecordArray
    coarse_weights: Float32Array  # [groups, hidden]
    fine_matrix: Int8Matrix  # Without tiles for a linear model, whose hidden units are its scores.
    fine_input_size: int  # The number of hidden units that fine scores are computed from.
    is_hierarchical: bool  # Choose the group first, instead of comparing all classes.


class _NetworkArrays(NamedTuple):
    features: RecordArray
    conjunctions: Int64Array  # [conjunctions, 3] feature indices. Empty unless the model is linear.
    cached_activations: Int16Array
    bias: Int16Array
    activation: int
    output: OutputLayer


class PrecomputedNetwork(_NetworkArrays):
    """Kernels see only the tuple's fields, so all networks have one Numba type."""

    projections: Sequence[Int8Matrix] = ()  # Each feature group's first-layer matrix.


def get_network_shapes(
    config: NetworkConfig, feature_groups: Sequence[FeatureGroup], group_sizes: Sequence[int]
) -> Shapes:
    shapes: Shapes = {name: (config.hidden, count * size) for name, count, size in feature_groups}
    shapes["bias"] = (config.hidden,)
    shapes["classes"] = (sum(group_sizes), config.member_units or config.hidden)
    if config.output == "two-step":
        shapes["groups"] = (len(group_sizes), config.hidden)
    return shapes


def precompute_network(
    weights: Weights,
    config: NetworkConfig,
    feature_groups: Sequence[FeatureGroup],
    cached_vectors: Sequence[FloatArray],
    group_sizes: Sequence[int],
) -> PrecomputedNetwork:
    """`cached_vectors` has an [ids, size] array for each feature group; its first row is zero."""
    hidden_size = round_up_size(config.hidden)
    groups = list(zip(feature_groups, cached_vectors, strict=True))
    activation_count = sum(group.feature_count * len(vectors) for group, vectors in groups)
    activations = allocate_aligned((activation_count * hidden_size,), np.int16)
    features, matrices, cached_start = [], [], 0
    for index, ((name, feature_count, size), vectors) in enumerate(groups):
        stacked = np.zeros((feature_count, hidden_size, size), np.float32)
        by_feature = weights[name].reshape(config.hidden, feature_count, size).swapaxes(0, 1)
        stacked[:, : config.hidden] = by_feature * np.float32(ACTIVATION_SCALE)
        matrix = pack_int8_matrix(stacked.reshape(-1, size))
        matrices.append(matrix)
        stride = feature_count * hidden_size
        for column in range(0, stride, hidden_size):
            features.append((index, len(vectors), cached_start, stride, column))
        out = activations[cached_start : cached_start + len(vectors) * stride]
        if feature_count:
            multiply_vectors(matrix, pad_last_axis(vectors), out.reshape(-1, stride))
        cached_start += out.size
    network = PrecomputedNetwork(
        np.array(features, _FEATURE),
        np.empty((0, 3), np.int64),
        activations,
        _quantize_activations(pad_last_axis(weights["bias"])),
        ACTIVATIONS.index(config.activation),
        _pack_output_layer(weights["classes"], weights.get("groups"), group_sizes),
    )
    network.projections = matrices
    return network


def precompute_linear_model(
    weights: Float32Array,
    conjunctions: Int64Array,
    id_counts: Sequence[int],
    group_sizes: Sequence[int],
) -> PrecomputedNetwork:
    """Express a linear classifier as a network whose hidden units are the class scores.

    A conjunction of ids is hashed to the offset in `weights` at which its activation starts.
    """
    hidden_size, features = round_up_size(sum(group_sizes)), np.zeros(len(id_counts), _FEATURE)
    features["cached_count"] = id_counts
    return PrecomputedNetwork(
        features,
        conjunctions,
        _quantize_activations(weights),
        np.zeros(hidden_size, np.int16),
        IDENTITY,
        OutputLayer(
            _create_groups(group_sizes),
            np.zeros((len(group_sizes), hidden_size), np.float32),
            np.empty((0, 0, 0), np.float32),
            0,
            False,
        ),
    )


def _quantize_activations(values: Float32Array) -> Int16Array:
    return np.rint(values * ACTIVATION_SCALE).clip(-32767, 32767).astype(np.int16)


def _create_groups(group_sizes: Sequence[int]) -> RecordArray:
    groups = np.zeros(len(group_sizes), _COARSE_CLASS)
    groups["size"] = sizes = np.array(group_sizes)
    tile_counts = -(-sizes // VECTOR_WIDTH)
    groups["start"], groups["first_tile"] = (
        sizes.cumsum() - sizes,
        tile_counts.cumsum() - tile_counts,
    )
    return groups


def _pack_output_layer(
    class_weights: Float32Array, group_weights: Float32Array | None, group_sizes: Sequence[int]
) -> OutputLayer:
    groups, is_hierarchical = _create_groups(group_sizes), group_weights is not None
    input_size = class_weights.shape[1]
    if group_weights is None:
        group_weights = np.zeros((len(groups), input_size), np.float32)
    coarse_weights = pad_last_axis(group_weights)
    coarse_weights = concatenate_aligned([coarse_weights]).reshape(coarse_weights.shape)
    fine_weights = np.zeros((sum(map(round_up_size, group_sizes)), input_size), np.float32)
    for group, (start, size, first_tile) in enumerate(groups.tolist()):
        fine_weights[first_tile * VECTOR_WIDTH :][:size] = class_weights[start : start + size]
        if size == 1 and not is_hierarchical:
            coarse_weights[group, :input_size] = class_weights[start]
    fine_matrix = pack_int8_matrix(fine_weights)
    return OutputLayer(
        groups, coarse_weights, fine_matrix, round_up_size(input_size), is_hierarchical
    )
