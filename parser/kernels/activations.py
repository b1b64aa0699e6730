"""Activation functions on SIMD vectors."""

from parser.kernels.jit import inlined
from parser.kernels.simd import Vector, clip_vector

# A minimax fit of degree (3, 4), which reaches 1 at the limit. Its error is below 6e-4.
_TANH_LIMIT = 4.17271228


@inlined
def compute_tanh_fraction(x: Vector) -> tuple[Vector, Vector]:
    """Return the numerator and the denominator of a rational approximation of tanh."""
    x = clip_vector(x, -_TANH_LIMIT, _TANH_LIMIT)
    square = x * x
    return (square * 13.55146 + 174.45437) * x, (square + 70.900673) * square + 174.85608


@inlined
def compute_tanh(x: Vector) -> Vector:
    numerator, denominator = compute_tanh_fraction(x)
    return numerator / denominator
