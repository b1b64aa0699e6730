"""A Numba compiler pipeline that is tuned for compile time.

By default, Numba optimizes each helper function and generates machine code for it, and repeats
both in each of its callers. Here a helper is only simplified, and a kernel is optimized once,
with its helpers inlined.
"""

import gc
from typing import Any

from llvmlite import binding
from numba import types
from numba.core import compiler, typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys

# These passes serve closures, `with` blocks and array expressions, which kernels do not have.
_UNUSED_PASSES = (
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.InlineInlinables,
    typed_passes.NopythonRewrites,
)


class _KernelLibrary(JITCodeLibrary):
    def add_linking_library(self, library: Any) -> None:
        if library is not rtsys.library:  # Kernels do not count references.
            super().add_linking_library(library)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        passes = binding.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._codegen._pass_builder())

    def _optimize_final_module(self) -> None:
        # Kernels use explicit SIMD, and their scalar loops are short.
        options = binding.create_pipeline_tuning_options(speed_level=2)
        options.loop_vectorization = options.loop_interleaving = options.loop_unrolling = False
        builder = binding.create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(self._final_module, builder)


class _HelperLibrary(_KernelLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class KernelCompiler(compiler.Compiler):
    def define_pipelines(self) -> list[Any]:
        state = self.state
        is_helper = state.flags.no_compile = state.flags.no_cpython_wrapper
        library_class = _HelperLibrary if is_helper else _KernelLibrary
        state.library = library_class(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(state)
        pipeline.passes = [item for item in pipeline.passes if item[0] not in _UNUSED_PASSES]
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        """Compile with the garbage collector paused, which would take a tenth of the time."""
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if was_enabled:
                gc.enable()


class KernelDispatcher(CPUDispatcher):
    """Compiles a function that Python calls."""

    def _compilation_chain_init_hook(self) -> None:
        """Kernels use no Numba extensions, so skip the scan of all installed packages for them."""


class HelperDispatcher(CPUDispatcher):
    """Compiles a function that only kernels call."""

    def add_overload(self, result: Any) -> None:
        """A helper has no machine code, so its descriptor identifies it to its callers."""
        self.targetctx.insert_user_function(result.fndesc, result.fndesc, [result.library])
        self.overloads[result.signature.args] = result._replace(entry_point=result.fndesc)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Use one specialization for all constants and all widths of signed integers."""
        argument_types = [
            types.intp if argument in types.signed_domain else argument
            for argument in map(types.unliteral, args)
        ]
        return super().get_call_template(argument_types, kws)
