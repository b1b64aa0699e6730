"""The BiLSTM encoder, in int8.

Sentences of similar length advance in lockstep, ROW_BLOCK_SIZE at a time. The input products of
several time steps are computed together, so a single sentence also uses blocked products. A tile
of the recurrent matrix holds the four gates of NARROW_WIDTH units, and the cell update directly
follows its product. States lie in [-1, 1], so they are stored as bytes with a fixed scale.
"""

from typing import Any, NamedTuple

import numpy as np

from parser.corpus.batch import Batch
from parser.engine.config import BiLSTMConfig
from parser.engine.embeddings import FIRST_ENTRY, Encoding
from parser.engine.weights import Shapes, Weights, validate_weights
from parser.kernels.activations import compute_tanh_fraction
from parser.kernels.arrays import (
    Float32Array,
    FloatArray,
    Int32Array,
    Int64Array,
    IntArray,
    UInt8Array,
)
from parser.kernels.jit import inlined, kernel
from parser.kernels.matmul import (
    MAX_INT8,
    Int8Matrix,
    QuantizedVectors,
    allocate_aligned,
    multiply_rows,
    pack_int8_matrix,
    pad_last_axis,
    quantize_vector,
    round_up_size,
)
from parser.kernels.microkernels import (
    ROW_BLOCK_SIZE,
    ZERO_POINT,
    multiply_tile,
    multiply_tile_block,
)
from parser.kernels.simd import (
    NARROW_WIDTH,
    VECTOR_WIDTH,
    Vector,
    load_narrow_vector,
    store_quantized,
    store_vector,
)

_GATE_COUNT = 4  # In PyTorch's order: input, forget, cell, output.
# sigmoid(x) = (1 + tanh(x / 2)) / 2. The inner factor is folded into the weights.
_GATE_FACTORS = np.array([0.5, 0.5, 1.0, 0.5], np.float32)
_BUFFERED_WORD_COUNT = 8 * ROW_BLOCK_SIZE
_ZEROS = np.zeros(ROW_BLOCK_SIZE * VECTOR_WIDTH, np.float32)  # The first step's recurrent products.


class _LSTM(NamedTuple):
    input_matrix: Int8Matrix  # With the bias.
    state_matrix: Int8Matrix
    column: int  # The offset of its state in each output vector.


def _pack_gates(weights: FloatArray, bias: Float32Array) -> Int8Matrix:
    """Reorder [gates * units, inputs] into tiles of [gates, NARROW_WIDTH units], and quantize."""
    unit_count = len(weights) // _GATE_COUNT
    shape = _GATE_COUNT, round_up_size(unit_count, NARROW_WIDTH), weights.shape[1] + 1
    gates = np.zeros(shape, np.float32)
    gates[:, :unit_count] = np.column_stack([weights, bias]).reshape(_GATE_COUNT, unit_count, -1)
    gates *= _GATE_FACTORS[:, None, None]
    rows = (
        gates.reshape(_GATE_COUNT, -1, NARROW_WIDTH, shape[2]).swapaxes(0, 1).reshape(-1, shape[2])
    )
    return pack_int8_matrix(rows[:, :-1], rows[:, -1])


def _load_lstm(weights: Weights, index: int, input_size: int, unit_count: int) -> _LSTM:
    shapes: Shapes = {
        f"{index}.input": (_GATE_COUNT * unit_count, input_size),
        f"{index}.state": (_GATE_COUNT * unit_count, unit_count),
        f"{index}.bias": (_GATE_COUNT * unit_count,),
    }
    input_weights, state_weights, bias = validate_weights(weights, shapes).values()
    state_matrix = _pack_gates(state_weights / np.float32(MAX_INT8), np.zeros_like(bias))
    return _LSTM(_pack_gates(input_weights, bias), state_matrix, index % 2 * unit_count)


class BiLSTMEncoder:
    def __init__(self, config: BiLSTMConfig, input_size: int, weights: Weights) -> None:
        self.size = 2 * config.units
        shapes: Shapes = {"special": (FIRST_ENTRY, self.size)}
        self.cached_vectors = pad_last_axis(validate_weights(weights, shapes)["special"])
        self._lstms = [
            _load_lstm(weights, index, input_size if index < 2 else self.size, config.units)
            for index in range(2 * config.layers)
        ]
        # Padding units have a state of zero. The backward LSTM overwrites the forward one's.
        self._padded_unit_count = round_up_size(config.units, NARROW_WIDTH)
        self._width = round_up_size(config.units + self._padded_unit_count)

    def encode(self, batch: Batch, words: Encoding, cached_words: Float32Array) -> Encoding:
        """`cached_words` are the vectors of the word ids that come before `words.vectors`."""
        word_count, offsets = len(words.ids), batch.offsets
        schedule, steps = np.empty((2, word_count), np.int32), np.empty((word_count, 2), np.int32)
        order = (offsets[:-1] - offsets[1:]).argsort(kind="stable")
        steps = steps[: _schedule_words(offsets, order, schedule, steps)]
        unit_count = self._padded_unit_count
        gates = allocate_aligned((_BUFFERED_WORD_COUNT, _GATE_COUNT * unit_count), np.float32)
        cells = allocate_aligned((ROW_BLOCK_SIZE * unit_count,), np.float32)
        state_scales = np.full(word_count, 1 / MAX_INT8, np.float32)
        values = np.empty((word_count, cached_words.shape[1]), np.uint8)
        vectors = QuantizedVectors(values, np.empty(word_count, np.float32))
        _quantize_words(words.ids, cached_words, words.vectors, vectors)
        for layer in range(0, len(self._lstms), 2):
            states = np.full((word_count, self._width), ZERO_POINT, np.uint8)
            for direction in range(2):
                lstm = self._lstms[layer + direction]
                _run_lstm(lstm, vectors, schedule[direction], steps, gates, cells, _ZEROS, states)
            vectors = QuantizedVectors(states, state_scales)
        return Encoding(np.arange(FIRST_ENTRY, FIRST_ENTRY + word_count, dtype=np.int32), vectors)


@kernel
def _quantize_words(
    ids: IntArray, cached_vectors: Float32Array, uncached_vectors: Any, out: QuantizedVectors
) -> None:
    width = out.values.shape[1]
    for word in range(len(ids)):
        vectors, row = cached_vectors, ids[word]
        if row >= len(cached_vectors):
            vectors, row = uncached_vectors, row - len(cached_vectors)
        out.scales[word] = quantize_vector(vectors, row * width, width, out.values, word * width)


@kernel
def _schedule_words(
    offsets: Int32Array, order: Int64Array, schedule: Int32Array, steps: Int32Array
) -> int:
    """List the words in processing order, forward and backward, and return the number of steps.

    `order` has the sentences, longest first. A step is a time index and a count of words.
    """
    step_count = word_count = 0
    for start in range(0, len(order), ROW_BLOCK_SIZE):
        for time in range(offsets[order[start] + 1] - offsets[order[start]]):
            step_start = word_count
            for index in range(start, min(start + ROW_BLOCK_SIZE, len(order))):
                first_word, end = offsets[order[index]], offsets[order[index] + 1]
                if first_word + time < end:
                    schedule[0, word_count] = first_word + time
                    schedule[1, word_count] = end - 1 - time
                    word_count += 1
            steps[step_count, 0], steps[step_count, 1] = time, word_count - step_start
            step_count += 1
    return step_count


@inlined
def _compute_gate(
    gates: Float32Array, index: int, products: Float32Array, row: int, gate: int
) -> tuple[Vector, Vector]:
    offset = gate * NARROW_WIDTH
    recurrent_sums = load_narrow_vector(products, row * VECTOR_WIDTH + offset)
    return compute_tanh_fraction(load_narrow_vector(gates, index + offset) + recurrent_sums)


@inlined
def _update_cells(
    gates: Float32Array,
    index: int,
    products: Float32Array,
    row: int,
    cells: Float32Array,
    cell_index: int,
) -> Vector:
    """Update NARROW_WIDTH cells, which are stored doubled, and return their states times MAX_INT8.

    Activations are fractions, so that a product of two needs only one division.
    """
    numerator, denominator = _compute_gate(gates, index, products, row, 1)
    retained = (numerator / denominator * 0.5 + 0.5) * load_narrow_vector(cells, cell_index)
    numerator, denominator = _compute_gate(gates, index, products, row, 0)
    value_numerator, value_denominator = _compute_gate(gates, index, products, row, 2)
    added = (numerator + denominator) * value_numerator / (denominator * value_denominator)
    doubled_cells = retained + added
    store_vector(cells, cell_index, doubled_cells)
    numerator, denominator = _compute_gate(gates, index, products, row, 3)
    value_numerator, value_denominator = compute_tanh_fraction(doubled_cells * 0.5)
    states = (numerator + denominator) * value_numerator / (denominator * value_denominator)
    return states * (MAX_INT8 / 2)


@kernel
def _run_lstm(
    lstm: _LSTM,
    inputs: QuantizedVectors,
    words: Int32Array,
    steps: Int32Array,
    gates: Float32Array,
    cells: Float32Array,
    zeros: Float32Array,
    states: UInt8Array,
) -> None:
    """Write one direction's state for each of `words`. `gates` and `cells` are scratch space."""
    matrix, column = lstm.state_matrix, lstm.column
    start = previous_start = gates_start = gates_end = 0
    for step in range(len(steps)):
        time, row_count = steps[step, 0], steps[step, 1]
        if start + row_count > gates_end:
            gates_start, gates_end = start, min(start + len(gates), len(words))
            multiply_rows(lstm.input_matrix, inputs, words[gates_start:gates_end], gates)
        for index in range(0 if time else len(cells)):
            cells[index] = 0.0
        for tile in range(len(matrix)):
            if time == 0:
                products = zeros
            elif row_count == 1:
                offset = words[previous_start] * states.shape[1] + column
                products = multiply_tile(matrix, tile, states, offset)
            else:
                products = multiply_tile_block(matrix, tile, states, column, words, previous_start)
            for row in range(row_count):
                gate_index = (start - gates_start + row) * gates.shape[1] + tile * VECTOR_WIDTH
                cell_index = (tile * ROW_BLOCK_SIZE + row) * NARROW_WIDTH
                state = _update_cells(gates, gate_index, products, row, cells, cell_index)
                offset = words[np.uint64(start + row)] * states.shape[1] + column
                store_quantized(states, offset + tile * NARROW_WIDTH, state, ZERO_POINT)
        previous_start, start = start, start + row_count
