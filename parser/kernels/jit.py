"""The decorators that compile kernels.

Kernels allocate nothing: callers pass in every array. That lets Numba omit reference counting,
which would otherwise cost more than the arithmetic.
"""

from collections.abc import Callable
from typing import Any

import numba

from parser.kernels.cache import KernelCache
from parser.kernels.compiler import HelperDispatcher, KernelCompiler, KernelDispatcher

_OPTIONS = {
    "nopython": True,
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}

# SIMD intrinsics have no Python implementation, so kernels cannot honour NUMBA_DISABLE_JIT.
# Numba reads the flag again as it compiles its own overloads, so it is cleared for the process.
numba.config.DISABLE_JIT = 0


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels call, and inline it into them."""
    options = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}
    return HelperDispatcher(function, None, options, KernelCompiler)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls, and cache its machine code on disk."""
    dispatcher = KernelDispatcher(function, None, dict(_OPTIONS), KernelCompiler)
    dispatcher._cache = KernelCache(dispatcher)
    return dispatcher
