"""Int8 matrix products.

Sums are exact integers and each vector has its own scale, so a result depends neither on the CPU
nor on the other vectors of the batch.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parser.kernels.arrays import Float32Array, FloatArray, Int16Array, Int32Array, UInt8Array
from parser.kernels.instruction_sets import MAX_PAIR_SUM
from parser.kernels.jit import inlined, kernel
from parser.kernels.microkernels import (
    BIAS_ROW,
    FIRST_WEIGHT_ROW,
    INITIAL_SUM_ROW,
    INPUTS_PER_ROW,
    ROW_BLOCK_SIZE,
    SCALE_ROW,
    ZERO_POINT,
    multiply_tile_block,
)
from parser.kernels.simd import (
    VECTOR_WIDTH,
    get_address,
    load_vector,
    max_magnitudes,
    reduce_max,
    store_quantized,
    store_vector,
)

MAX_INT8 = 127
_ROWS_PER_PASS = 16 * ROW_BLOCK_SIZE  # Input vectors that stay in cache while the tiles stream.
_CACHE_LINE_BYTES = 64
_EPSILON = 1e-20

type Int8Matrix = Float32Array  # In the layout that `microkernels` describes.


class QuantizedVectors(NamedTuple):
    """Vector i is `(values[i] - ZERO_POINT) * scales[i]`, with the difference taken as int8."""

    values: UInt8Array  # [vectors, a multiple of VECTOR_WIDTH]
    scales: Float32Array

    def dequantize(self, rows: NDArray[np.integer]) -> Float32Array:
        values = (self.values[rows] - np.uint8(ZERO_POINT)).view(np.int8)
        vectors: Float32Array = values * self.scales[rows, None]
        return vectors


def round_up_size(size: int, multiple: int = VECTOR_WIDTH) -> int:
    return -(-size // multiple) * multiple


def pad_last_axis(array: NDArray[Any]) -> Float32Array:
    """Return `array` as contiguous float32, zero-padded to a multiple of VECTOR_WIDTH.

    If `array` already has that form, it is not copied.
    """
    size = array.shape[-1]
    if size % VECTOR_WIDTH == 0:
        return np.ascontiguousarray(array, np.float32)
    padded = np.zeros((*array.shape[:-1], round_up_size(size)), np.float32)
    padded[..., :size] = array
    return padded


def allocate_aligned[Scalar: np.generic](
    shape: tuple[int, ...], dtype: type[Scalar]
) -> NDArray[Scalar]:
    """Allocate an uninitialized array that starts on a cache line, so that no load spans two."""
    buffer = np.empty(math.prod(shape) * np.dtype(dtype).itemsize + _CACHE_LINE_BYTES, np.uint8)
    return np.ndarray(shape, dtype, buffer, _get_alignment_offset(buffer))


def concatenate_aligned[Scalar: np.generic](arrays: list[NDArray[Scalar]]) -> NDArray[Scalar]:
    out = allocate_aligned((sum(array.size for array in arrays),), arrays[0].dtype.type)
    return np.concatenate(arrays, axis=None, out=out)


@kernel
def _get_alignment_offset(buffer: UInt8Array) -> int:
    return -get_address(buffer, 0, 1) & _CACHE_LINE_BYTES - 1  # type: ignore[no-any-return]


def pack_int8_matrix(weights: FloatArray, bias: FloatArray | float = 0.0) -> Int8Matrix:
    """Quantize `weights`, [outputs, inputs], with a scale for each output."""
    output_count, input_count = weights.shape
    shape = round_up_size(output_count), round_up_size(input_count, INPUTS_PER_ROW)
    padded, biases = np.zeros(shape, np.float32), np.zeros(shape[0], np.float32)
    padded[:output_count, :input_count], biases[:output_count] = weights, bias
    # Rounding adds at most 1 to a pair's sum, which must not exceed MAX_PAIR_SUM.
    pair_sums = np.abs(padded[:, ::2] + padded[:, 1::2]).max(axis=1)
    scales = np.maximum(np.abs(padded).max(axis=1) / MAX_INT8, pair_sums / (MAX_PAIR_SUM - 1))
    scales += np.float32(_EPSILON)
    padded /= scales[:, None]
    quantized = np.rint(padded, out=padded).astype(np.int8)
    tile_count, weight_row_count = shape[0] // VECTOR_WIDTH, shape[1] // INPUTS_PER_ROW
    matrix = allocate_aligned(
        (tile_count, FIRST_WEIGHT_ROW + weight_row_count, VECTOR_WIDTH), np.float32
    )
    tiled_shape, integers = (tile_count, VECTOR_WIDTH), matrix.view(np.int32)
    initial_sums = -ZERO_POINT * quantized.sum(axis=1, dtype=np.int32)
    integers[:, INITIAL_SUM_ROW] = initial_sums.reshape(tiled_shape)
    matrix[:, SCALE_ROW], matrix[:, BIAS_ROW] = (
        scales.reshape(tiled_shape),
        biases.reshape(tiled_shape),
    )
    weight_rows = quantized.view(np.int32).reshape(*tiled_shape, weight_row_count)
    integers[:, FIRST_WEIGHT_ROW:] = weight_rows.swapaxes(1, 2)
    return matrix


def quantize_vectors(vectors: Float32Array) -> QuantizedVectors:
    """Quantize each row of `vectors`, which are zero-padded to a multiple of VECTOR_WIDTH."""
    values, scales = np.empty(vectors.shape, np.uint8), np.empty(len(vectors), np.float32)
    _quantize_rows(vectors, values, scales)
    return QuantizedVectors(values, scales)


@inlined
def quantize_vector(
    vectors: Float32Array, start: int, size: int, out: UInt8Array, out_start: int
) -> np.float32:
    """Quantize `size` items between flat indices, and return the dequantization scale."""
    magnitudes = load_vector(vectors, start)
    for index in range(start, start + size, VECTOR_WIDTH):
        magnitudes = max_magnitudes(magnitudes, load_vector(vectors, index))
    max_magnitude = reduce_max(magnitudes) + np.float32(_EPSILON)
    inverse_scale = np.float32(MAX_INT8) / max_magnitude
    for offset in range(0, size, VECTOR_WIDTH):
        values = load_vector(vectors, start + offset) * inverse_scale
        store_quantized(out, out_start + offset, values, ZERO_POINT)
    return max_magnitude * np.float32(1 / MAX_INT8)  # type: ignore[no-any-return]


@kernel
def _quantize_rows(vectors: Float32Array, values: UInt8Array, scales: Float32Array) -> None:
    for row in range(len(vectors)):
        start = row * vectors.shape[1]
        scales[row] = quantize_vector(vectors, start, vectors.shape[1], values, start)


@inlined
def multiply_rows(
    matrix: Int8Matrix, inputs: QuantizedVectors, rows: Int32Array, out: Float32Array | Int16Array
) -> None:
    """Set `out[i]` to the product of `matrix` and the vector `rows[i]`, plus the bias."""
    for pass_start in range(0, len(rows), _ROWS_PER_PASS):
        pass_end = min(pass_start + _ROWS_PER_PASS, len(rows))
        for tile in range(len(matrix)):
            bias_index = (tile * matrix.shape[1] + BIAS_ROW) * VECTOR_WIDTH
            for start in range(pass_start, pass_end, ROW_BLOCK_SIZE):
                products = multiply_tile_block(matrix, tile, inputs.values, 0, rows, start)
                for index in range(start, min(start + ROW_BLOCK_SIZE, pass_end)):
                    scale = inputs.scales[np.uint32(rows[np.uint32(index)])]
                    values = load_vector(products, (index - start) * VECTOR_WIDTH) * scale
                    values = values + load_vector(matrix, bias_index)
                    store_vector(out, index * out.shape[1] + tile * VECTOR_WIDTH, values)


@kernel
def _multiply_rows(
    matrix: Int8Matrix, inputs: QuantizedVectors, rows: Int32Array, out: Float32Array | Int16Array
) -> None:
    multiply_rows(matrix, inputs, rows, out)


def multiply_vectors(
    matrix: Int8Matrix, vectors: Float32Array | QuantizedVectors, out: Float32Array | Int16Array
) -> None:
    """Set each row of `out` to the product of `matrix` and that vector, plus the bias."""
    inputs = vectors if isinstance(vectors, QuantizedVectors) else quantize_vectors(vectors)
    _multiply_rows(matrix, inputs, np.arange(len(out), dtype=np.int32), out)
