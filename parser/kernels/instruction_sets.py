"""The int8 dot-product step for each family of CPUs, and the choice among them.

A step adds to each int32 lane the dot product of four int8 weights and four 8-bit inputs. Every
implementation is exact, so all of them give the same results.
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from llvmlite import binding, ir

from parser.kernels.simd import emit_broadcast, emit_call

# `vpmaddubsw` saturates unless adjacent weights of equal sign sum to at most this magnitude.
MAX_PAIR_SUM = 128

_PROBE = """
define i32 @dot(ptr %left, ptr %right) {
  %a = load <32 x i8>, ptr %left
  %b = load <32 x i8>, ptr %right
  %wide_a = sext <32 x i8> %a to <32 x i32>
  %wide_b = sext <32 x i8> %b to <32 x i32>
  %products = mul <32 x i32> %wide_a, %wide_b
  %sum = call i32 @llvm.vector.reduce.add.v32i32(<32 x i32> %products)
  ret i32 %sum
}
"""


class InstructionSet(NamedTuple):
    emit_step: Callable[[Any, Any, Any, Any], Any]  # (builder, sums, inputs, weights), all int32.
    lane_count: int  # The int32 lanes of a register.
    strip_width: int  # The outputs per pass, such that a row block's sums fit in registers.
    zero_point: int  # Added to each input: x86 multiplies unsigned bytes by signed bytes.


def _emit_bitcast(builder: Any, vector: Any, bits: int) -> Any:
    lane_count = vector.type.count * vector.type.element.width // bits
    return builder.bitcast(vector, ir.VectorType(ir.IntType(bits), lane_count))


def _define_native_step(name: str) -> Any:
    def emit_step(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
        operands = (_emit_bitcast(builder, vector, 8) for vector in (inputs, weights))
        return emit_call(builder, name, sums.type, sums, *operands)

    return emit_step


def _define_pairwise_step(byte_name: str, word_name: str) -> Any:
    def emit_step(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
        operands = (_emit_bitcast(builder, vector, 8) for vector in (inputs, weights))
        ones = emit_broadcast(builder, ir.IntType(16)(1), 2 * sums.type.count)
        pair_sums = emit_call(builder, byte_name, ones.type, *operands)
        return builder.add(sums, emit_call(builder, word_name, sums.type, pair_sums, ones))

    return emit_step


def _emit_halves(builder: Any, vector: Any) -> tuple[Any, Any]:
    """Return the low and the high half of each lane, sign-extended."""
    element_type = vector.type.element
    shift = emit_broadcast(builder, element_type(element_type.width // 2), vector.type.count)
    return builder.ashr(builder.shl(vector, shift), shift), builder.ashr(vector, shift)


def _emit_portable_step(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    halves = (_emit_halves(builder, _emit_bitcast(builder, item, 16)) for item in (inputs, weights))
    pair_sums = builder.add(*map(builder.mul, *halves, strict=True))
    return builder.add(
        sums, builder.add(*_emit_halves(builder, _emit_bitcast(builder, pair_sums, 32)))
    )


_AVX512_STEP = _define_pairwise_step(
    "llvm.x86.avx512.pmaddubs.w.512", "llvm.x86.avx512.pmaddw.d.512"
)
_AVX2_STEP = _define_pairwise_step("llvm.x86.avx2.pmadd.ub.sw", "llvm.x86.avx2.pmadd.wd")
# By LLVM's name for the CPU feature, in order of preference.
INSTRUCTION_SETS = {
    "avx512vnni": InstructionSet(_define_native_step("llvm.x86.avx512.vpdpbusd.512"), 16, 64, 128),
    "avxvnni": InstructionSet(_define_native_step("llvm.x86.avx512.vpdpbusd.256"), 8, 16, 128),
    "avx512bw": InstructionSet(_AVX512_STEP, 16, 64, 128),
    "avx2": InstructionSet(_AVX2_STEP, 8, 16, 128),
    "dotprod": InstructionSet(_define_native_step("llvm.aarch64.neon.sdot.v4i32.v16i8"), 4, 16, 0),
    "portable": InstructionSet(_emit_portable_step, 4, 8, 0),
}


def select_instruction_set(triple: str, cpu_name: str, features: str) -> str:
    """Return the best key of INSTRUCTION_SETS for an LLVM target."""
    if "avx2" in features:  # As for any x86 host, `features` is explicit.
        enabled = features.split(",")
        return next((name for name in INSTRUCTION_SETS if f"+{name}" in enabled), "portable")
    # llvmlite cannot list the features that `cpu_name` implies, but generated code shows them.
    machine = binding.Target.from_triple(triple).create_target_machine(cpu_name, features)
    assembly = machine.emit_assembly(binding.parse_assembly(_PROBE))
    if "sdot" in assembly:
        return "dotprod"
    return "avx2" if re.search(r"vpm\w+\s.*ymm", assembly) else "portable"
