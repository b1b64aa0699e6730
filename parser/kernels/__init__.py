"""Numba building blocks: JIT compilation, SIMD, matrix products, strings, hashing and Unicode."""
