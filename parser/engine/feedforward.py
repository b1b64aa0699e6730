"""Runs a precomputed network: feature ids, a sum of activations, a nonlinearity, class scores.

Groups of classes are allowed by a bit mask, never by a score of minus infinity, so that the
prediction is legal for any weights.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parser.engine.embeddings import NULL
from parser.engine.precompute import (
    ACTIVATION_SCALE,
    CUBE,
    IDENTITY,
    RELU,
    TANH,
    OutputLayer,
    PrecomputedNetwork,
)
from parser.kernels.activations import compute_tanh
from parser.kernels.arrays import Float32Array, Int16Array, Int32Array, Int64Array, UInt8Array
from parser.kernels.jit import inlined, kernel
from parser.kernels.matmul import (
    QuantizedVectors,
    allocate_aligned,
    multiply_vectors,
    quantize_vector,
)
from parser.kernels.microkernels import multiply_tile
from parser.kernels.simd import (
    VECTOR_WIDTH,
    Vector,
    clip_vector,
    find_max_lane,
    get_address,
    load_int16_vector,
    load_vector,
    reduce_sum,
    store_vector,
    to_float32,
)
from parser.kernels.string_array import hash_combine

EVERY_GROUP = -1
_MIN_LOG_PROBABILITY = -12.0  # Smaller terms of a softmax are skipped, as `exp` is slow.


class Workspace(NamedTuple):
    """One thread's scratch space, and the activations of one batch's uncached ids."""

    ids: Int32Array  # One for each input feature, set by the caller.
    uncached_activations: Int16Array
    uncached_starts: Int64Array  # [feature groups]
    addresses: Int64Array  # Of the activations that the current hidden layer sums.
    hidden: Float32Array
    quantized: UInt8Array  # `hidden`, for the fine scores.
    scores: Float32Array  # [classes], padded.
    logit_bias: Float32Array  # [groups]: added to the coarse scores by `predict_class`.


def create_workspace(
    network: PrecomputedNetwork, vectors: Sequence[Float32Array | QuantizedVectors]
) -> Workspace:
    """`vectors` are those of the uncached ids of the first feature groups. Others have none."""
    hidden_size, groups = len(network.bias), network.output.groups
    # The hidden layer's two buffers share the activations' aligned allocation.
    starts, inputs = [3 * hidden_size], list(zip(network.projections, vectors, strict=False))
    for matrix, group_vectors in inputs:
        rows = (
            group_vectors.scales if isinstance(group_vectors, QuantizedVectors) else group_vectors
        )
        starts.append(starts[-1] + len(rows) * len(matrix) * VECTOR_WIDTH)
    buffer = allocate_aligned((starts[-1],), np.int16)
    for (matrix, group_vectors), start, end in zip(inputs, starts, starts[1:], strict=False):
        if start < end:
            out = buffer[start:end].reshape(-1, len(matrix) * VECTOR_WIDTH)
            multiply_vectors(matrix, group_vectors, out)
    last_start, last_size, *_ = groups.item(-1)
    return Workspace(
        np.empty(len(network.features), np.int32),
        buffer,
        np.array(starts),
        np.empty(len(network.features) + len(network.conjunctions), np.int64),
        buffer[: 2 * hidden_size].view(np.float32),
        buffer[2 * hidden_size : 3 * hidden_size].view(np.uint8),
        np.empty(last_start + last_size + VECTOR_WIDTH, np.float32),
        np.zeros(len(groups), np.float32),
    )


@inlined
def apply_activation(activation: int, x: Vector) -> Vector:
    if activation == CUBE:
        return x * x * x
    if activation == RELU:
        return clip_vector(x, 0.0, math.inf)
    if activation == IDENTITY:
        return x
    factor = 1.0 if activation == TANH else 0.5  # sigmoid(x) = tanh(x / 2) / 2 + 1 / 2
    return compute_tanh(x * factor) * factor + (1.0 - factor)


@inlined
def hash_conjunction(network: PrecomputedNetwork, ids: Int32Array, conjunction: int) -> np.int64:
    """Return the offset of a conjunction's activation. All uncached ids count as one."""
    key = hash_combine(np.uint64(1), conjunction << 8)
    for index in range(3):
        feature = network.conjunctions[conjunction, index]
        key = hash_combine(key, min(ids[feature], network.features[feature].cached_count))
    offset_count = np.uint64(len(network.cached_activations) - len(network.bias))
    return np.int64((key >> np.uint64(32)) * offset_count >> np.uint64(32))


@inlined
def _find_activations(network: PrecomputedNetwork, workspace: Workspace) -> int:
    """Fill `workspace.addresses` for `workspace.ids`, and return their count."""
    hidden_size, cached = len(network.bias), network.cached_activations
    for conjunction in range(len(network.conjunctions)):
        offset = hash_conjunction(network, workspace.ids, conjunction)
        workspace.addresses[conjunction] = get_address(cached, offset, hidden_size)
    if len(network.conjunctions):
        return len(network.conjunctions)
    count = 0
    for index in range(len(workspace.ids)):
        feature_id, feature = workspace.ids[index], network.features[index]
        activations, start = cached, feature.cached_start
        if feature_id >= feature.cached_count:
            activations = workspace.uncached_activations
            start = workspace.uncached_starts[feature.group] - feature.cached_count * feature.stride
        start += feature_id * feature.stride + feature.column
        workspace.addresses[np.uint64(count)] = get_address(activations, start, hidden_size)
        count += feature_id != NULL  # Its activation is zero.
    return count


@inlined
def _sum_activations(
    bias: Int16Array, workspace: Workspace, count: int, first: int, vector_count: int
) -> int:
    """Sum up to three vectors of units from `first` in registers, and return the next unit.

    `vector_count` is a constant in each call, so the compiler removes the duplicate sums.
    """
    last = first + (vector_count - 1) * VECTOR_WIDTH
    middle = first + (vector_count > 1) * VECTOR_WIDTH
    first_sums, middle_sums = load_vector(bias, first), load_vector(bias, middle)
    last_sums = load_vector(bias, last)
    for index in range(count):
        address = workspace.addresses[index]
        first_sums = first_sums + load_int16_vector(address, first)
        middle_sums = middle_sums + load_int16_vector(address, middle)
        last_sums = last_sums + load_int16_vector(address, last)
    store_vector(workspace.hidden, first, to_float32(first_sums))
    if vector_count > 1:
        store_vector(workspace.hidden, middle, to_float32(middle_sums))
    if vector_count > 2:
        store_vector(workspace.hidden, last, to_float32(last_sums))
    return last + VECTOR_WIDTH


@inlined
def compute_hidden_layer(network: PrecomputedNetwork, workspace: Workspace) -> None:
    """Compute `workspace.hidden` for `workspace.ids`."""
    count, hidden_size, start = _find_activations(network, workspace), len(network.bias), 0
    while start < hidden_size:
        if hidden_size - start == VECTOR_WIDTH:
            start = _sum_activations(network.bias, workspace, count, start, 1)
        elif (hidden_size - start) % (3 * VECTOR_WIDTH):
            start = _sum_activations(network.bias, workspace, count, start, 2)
        else:
            start = _sum_activations(network.bias, workspace, count, start, 3)
    for unit in range(0, hidden_size, VECTOR_WIDTH):
        sums = load_vector(workspace.hidden, unit) * (1 / ACTIVATION_SCALE)
        store_vector(workspace.hidden, unit, apply_activation(network.activation, sums))


@inlined
def is_group_allowed(mask: int, group: int) -> bool:
    return mask >> min(group, 63) & 1 == 1


@inlined
def _score_coarse_class(output: OutputLayer, hidden: Float32Array, group: int) -> float:
    weights, start = output.coarse_weights, group * len(hidden)
    sums = load_vector(weights, start) * load_vector(hidden, 0)
    for unit in range(VECTOR_WIDTH, len(hidden), VECTOR_WIDTH):
        sums = sums + load_vector(weights, start + unit) * load_vector(hidden, unit)
    return reduce_sum(sums)  # type: ignore[no-any-return]


@inlined
def score_fine_classes(network: PrecomputedNetwork, workspace: Workspace, group: int) -> int:
    """Score a group's classes, overwriting later groups' scores, and return the best class."""
    output, scores = network.output, workspace.scores
    record, input_size = output.groups[group], output.fine_input_size
    best_class: int = record.start
    if len(output.fine_matrix) == 0:
        for index in range(record.start, record.start + record.size):
            scores[index] = workspace.hidden[index]
            best_class = index if scores[index] > scores[best_class] else best_class
        return best_class
    if record.size == 1:
        scores[best_class] = 0.0
        return best_class
    scale = quantize_vector(workspace.hidden, 0, input_size, workspace.quantized, 0)
    for offset in range(0, record.size, VECTOR_WIDTH):
        tile = record.first_tile + offset // VECTOR_WIDTH
        products = multiply_tile(output.fine_matrix, tile, workspace.quantized, 0)
        tile_scores = load_vector(products, 0) * scale
        store_vector(scores, record.start + offset, tile_scores)
        candidate = record.start + offset + find_max_lane(tile_scores, record.size - offset)
        is_better = scores[np.uint64(candidate)] > scores[np.uint64(best_class)]
        best_class = candidate if is_better else best_class
    return best_class


@inlined
def predict_class(
    network: PrecomputedNetwork, workspace: Workspace, allowed_mask: int
) -> tuple[int, int]:
    """Return the best allowed group, and its best class."""
    output = network.output
    best_group, best_class, best_score = -1, -1, np.float32(0)
    for group in range(len(output.groups)):
        if is_group_allowed(allowed_mask, group):
            score = _score_coarse_class(output, workspace.hidden, group)
            score, group_class = score + workspace.logit_bias[group], -1
            if not output.is_hierarchical:
                group_class = score_fine_classes(network, workspace, group)
                score += workspace.scores[group_class]
            if best_group < 0 or score > best_score:
                best_group, best_class, best_score = group, group_class, score
    if output.is_hierarchical:
        best_class = score_fine_classes(network, workspace, best_group)
    return best_group, best_class


@inlined
def _shift_scores(scores: Float32Array, start: int, size: int, shift: float) -> None:
    for index in range(start, start + size):
        scores[np.uint64(index)] += shift


@inlined
def _compute_log_sum_exp(scores: Float32Array, start: int, size: int, max_score: float) -> float:
    total = 0.0
    for index in range(start, start + size):
        difference = scores[np.uint64(index)] - np.float32(max_score)
        if difference > _MIN_LOG_PROBABILITY:
            total += math.exp(difference)
    return max_score + math.log(total)


@inlined
def score_classes(
    network: PrecomputedNetwork, workspace: Workspace, allowed_mask: int, normalize: bool
) -> None:
    """Fill `workspace.scores` for the allowed groups: with log-probabilities, if `normalize`.

    A hierarchical output layer always normalizes the fine scores within each group.
    """
    output, scores, log_total, is_first = network.output, workspace.scores, 0.0, True
    for group in range(len(output.groups)):
        if is_group_allowed(allowed_mask, group):
            start, size = output.groups[group].start, output.groups[group].size
            max_score = scores[score_fine_classes(network, workspace, group)]
            fine_log_sum = _compute_log_sum_exp(scores, start, size, max_score)
            shift = _score_coarse_class(output, workspace.hidden, group) - (
                fine_log_sum if output.is_hierarchical else 0.0
            )
            _shift_scores(scores, start, size, shift)
            log_sum = fine_log_sum + shift
            if not is_first:
                log_sum = max(log_sum, log_total) + math.log1p(math.exp(-abs(log_sum - log_total)))
            log_total, is_first = log_sum, False
    for group in range(len(output.groups) if normalize else 0):
        if is_group_allowed(allowed_mask, group):
            _shift_scores(scores, output.groups[group].start, output.groups[group].size, -log_total)


@kernel
def hash_conjunctions(network: PrecomputedNetwork, ids: Int32Array, offsets: Int64Array) -> None:
    """For training a linear model: map ids [examples, features] to [examples, conjunctions]."""
    for example in range(len(ids)):
        for conjunction in range(len(network.conjunctions)):
            offsets[example, conjunction] = hash_conjunction(network, ids[example], conjunction)
