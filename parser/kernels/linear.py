"""A linear layer with int8 weights and inputs, for PyTorch models on a CPU.

A transformer's activations have a few very large dimensions, which would leave the others little
int8 resolution. An orthogonal transform of inputs and weights spreads them over all dimensions of
a block, and does not change the product.
"""

import numpy as np

from parser.kernels.arrays import Float32Array, FloatArray
from parser.kernels.jit import kernel
from parser.kernels.matmul import (
    QuantizedVectors,
    allocate_aligned,
    multiply_vectors,
    pack_int8_matrix,
    pad_last_axis,
    quantize_vector,
)
from parser.kernels.simd import VECTOR_WIDTH, apply_hadamard, load_vector, store_vector


class QuantizedLinear:
    def __init__(self, weights: FloatArray, bias: FloatArray) -> None:
        rotated = pad_last_axis(weights / VECTOR_WIDTH)
        _rotate_in_place(rotated)
        self._matrix, self._output_count = pack_int8_matrix(rotated, bias), len(weights)

    def __call__(self, vectors: FloatArray) -> Float32Array:
        padded = pad_last_axis(vectors)
        inputs = QuantizedVectors(
            np.empty(padded.shape, np.uint8), np.empty(len(padded), np.float32)
        )
        _rotate_and_quantize(padded, np.empty(padded.shape[1], np.float32), inputs)
        out = allocate_aligned((len(vectors), len(self._matrix) * VECTOR_WIDTH), np.float32)
        multiply_vectors(self._matrix, inputs, out)
        return out[:, : self._output_count]


@kernel
def _rotate_in_place(vectors: Float32Array) -> None:
    for index in range(0, vectors.size, VECTOR_WIDTH):
        store_vector(vectors, index, apply_hadamard(load_vector(vectors, index)))


@kernel
def _rotate_and_quantize(
    vectors: Float32Array, scratch: Float32Array, out: QuantizedVectors
) -> None:
    width = len(scratch)
    for row in range(len(vectors)):
        for offset in range(0, width, VECTOR_WIDTH):
            store_vector(
                scratch, offset, apply_hadamard(load_vector(vectors, row * width + offset))
            )
        out.scales[row] = quantize_vector(scratch, 0, width, out.values, row * width)
