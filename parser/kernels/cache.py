"""The disk cache of compiled kernels.

Numba's own cache key misses an edit to a callee or a constant in another file. This key hashes
the objects that the kernel's global names are bound to, so it does not depend on how they were
imported, or on where the package is installed.
"""

import contextlib
import functools
import hashlib
import inspect
import pickle
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
import platformdirs
from llvmlite import binding
from numba.core import caching, compiler, serialize
from numba.core.codegen import JITCodeLibrary
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic

from parser.io.files import write_atomically
from parser.kernels.compiler import KernelCompiler

_CHECKSUM_BYTES = 4


def get_cache_directory() -> Path:
    return Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("cubeparse"), "kernels")


class KernelCache(caching.NullCache):
    """One file per kernel and signature. An unreadable or corrupt file is a cache miss."""

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def load_overload(self, signature: Any, context: Any) -> Any:
        with contextlib.suppress(OSError):
            data = self._get_path(signature).read_bytes()
            payload = data[_CHECKSUM_BYTES:]
            if payload and data[:_CHECKSUM_BYTES] == _compute_checksum(payload):
                return _rebuild_result(context, *pickle.loads(payload))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # The machine code holds this process's addresses.
            return
        path, payload = self._get_path(signature), serialize.dumps(result._reduce())
        # With a read-only or full disk, each process compiles for itself.
        with contextlib.suppress(OSError, ValueError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with write_atomically(path) as stream:
                stream.write(_compute_checksum(payload) + payload)

    def _get_path(self, signature: Any) -> Path:
        key = (
            _hash_call_graph(self._dispatcher),
            _hash_source(KernelCompiler.__module__),
            [_describe_type(argument) for argument in signature],
            self._dispatcher.targetctx.codegen().magic_tuple(),
            (sys.version, numba.__version__, np.__version__, numba.config.BOUNDSCHECK),
        )
        digest = hashlib.sha256(repr(key).encode()).hexdigest()[:24]
        return get_cache_directory() / f"{self._dispatcher.py_func.__name__}-{digest}.bin"


class _CachedLibrary(JITCodeLibrary):
    """Loads machine code. Numba would also parse the bitcode, which only a calling kernel needs."""

    def __init__(self, codegen: Any, name: str, object_code: bytes, bitcode: bytes) -> None:
        super().__init__(codegen, name)
        self._bitcode = bitcode
        self.enable_object_caching()
        self._set_compiled_object(object_code)
        self._finalize_final_module()

    def get_pointer_to_function(self, name: str) -> Any:
        return self._codegen._engine.get_function_address(name)

    def _get_module_for_linking(self) -> Any:
        return binding.parse_bitcode(self._bitcode)


def _rebuild_result(
    context: Any, library_data: Any, descriptor: Any, environment: Any, signature: Any, *others: Any
) -> Any:
    """Invert `CompileResult._reduce`."""
    name, _, code = library_data
    library = _CachedLibrary(context.codegen(), name, *code)
    entry_point = context.get_executable(library, descriptor, environment)
    for callee_environment in others[-1]:
        library.codegen.set_env(callee_environment.env_name, callee_environment)
    return compiler.compile_result(
        typing_context=context.typing_context,
        target_context=context,
        entry_point=entry_point,
        signature=signature,
        objectmode=False,
        lifted=(),
        fndesc=descriptor,
        library=library,
        environment=environment,
    )


def _compute_checksum(payload: bytes) -> bytes:
    return zlib.crc32(payload).to_bytes(_CHECKSUM_BYTES)


def _describe_type(numba_type: Any) -> object:
    """A named tuple's type name omits its module and its field names."""
    if not isinstance(numba_type, numba.types.BaseTuple):
        return str(numba_type)
    tuple_class = getattr(numba_type, "instance_class", tuple)
    return _describe_value(tuple_class), [_describe_type(item) for item in numba_type]


def _hash_call_graph(kernel: Any) -> list[str]:
    reachable = [kernel]
    for dispatcher in reachable:
        reachable += [callee for callee in _hash_function(dispatcher)[1] if callee not in reachable]
    return [_hash_function(dispatcher)[0] for dispatcher in reachable]


@functools.cache
def _hash_function(dispatcher: Any) -> tuple[str, list[Any]]:
    """Return a hash of one compiled function and the globals that it reads, and its callees."""
    function = dispatcher.py_func
    code_objects = list(_iterate_code(function.__code__))
    names = [name for code in code_objects for name in code.co_names]
    values = [cell.cell_contents for cell in function.__closure__ or ()]
    values += _get_globals(sys.modules[function.__module__], names)
    visited_modules = set()
    for value in values:  # Also the attributes of an imported module, at any depth.
        if isinstance(value, ModuleType) and not (_is_versioned(value) or value in visited_modules):
            visited_modules.add(value)
            values += _get_globals(value, names)
    description = (
        (function.__module__, function.__qualname__, function.__defaults__),
        dispatcher.targetoptions,
        [(code.co_code, code.co_names, _get_literals(code)) for code in code_objects],
        list(map(_describe_value, values)),
    )
    callees = [value for value in values if isinstance(value, Dispatcher)]
    return hashlib.sha256(repr(description).encode()).hexdigest(), list(dict.fromkeys(callees))


def _iterate_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _iterate_code(constant)


def _get_literals(code: CodeType) -> list[object]:
    literals = code.co_consts[bool(code.co_flags & inspect.CO_HAS_DOCSTRING) :]
    return [literal for literal in literals if not isinstance(literal, CodeType)]


def _get_globals(module: ModuleType, names: list[str]) -> list[Any]:
    return [getattr(module, name) for name in names if name in vars(module)]  # Resolves `lazy`.


def _is_versioned(module: ModuleType) -> bool:
    """Return whether the key has the version of the package of `module`."""
    package = module.__name__.partition(".")[0]
    return package in sys.stdlib_module_names or package in ("numba", "numpy")


def _describe_value(value: Any) -> object:
    """Return what the machine code depends on when a kernel refers to the global `value`."""
    match value:
        case Dispatcher():
            return value.py_func.__module__, value.py_func.__qualname__
        case _Intrinsic():
            return _describe_value(value._defn)
        case FunctionType():
            return value.__qualname__, _hash_code_generators(value.__module__)
        case ModuleType():
            return value.__name__
        case type():
            return value.__module__, value.__qualname__, getattr(value, "_fields", None)
        case np.ndarray():
            return str(value.dtype), value.shape, value.tobytes()
        case tuple():
            return list(map(_describe_value, value))
    return repr(value)


@functools.cache
def _hash_code_generators(module_name: str) -> list[str]:
    """An intrinsic runs code of its own module, and of those that its module imports from."""
    imported = (
        getattr(value, "__module__", None) for value in vars(sys.modules[module_name]).values()
    )
    package = module_name.partition(".")[0]
    names = {name for name in imported if name and name.partition(".")[0] == package}
    return list(map(_hash_source, sorted(names | {module_name})))


@functools.cache
def _hash_source(module_name: str) -> str:
    return hashlib.sha256(Path(inspect.getfile(sys.modules[module_name])).read_bytes()).hexdigest()
