"""Finds bytes in a kernel a block at a time, as bit masks."""

from typing import Any

from llvmlite import ir
from numba import types

from parser.kernels.arrays import UInt8Array
from parser.kernels.jit import kernel
from parser.kernels.simd import define_intrinsic, emit_broadcast, emit_load, emit_pointer

BLOCK_BYTES = 32
ALL_BITS = 0xFF


@define_intrinsic
def match_byte(_: Any, data: Any, offset: Any, byte: Any, bits: Any) -> Any:
    """Set bit i if `data[offset + i] & bits == byte`, for the BLOCK_BYTES from `offset`."""

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = emit_pointer(context, builder, data, arguments[0], arguments[1], BLOCK_BYTES)
        block = emit_load(builder, pointer, ir.VectorType(ir.IntType(8), BLOCK_BYTES))
        expected, mask = (emit_broadcast(builder, value, BLOCK_BYTES) for value in arguments[2:])
        matches = builder.icmp_unsigned("==", builder.and_(block, mask), expected)
        return builder.zext(builder.bitcast(matches, ir.IntType(BLOCK_BYTES)), ir.IntType(64))

    return types.int64(data, types.intp, types.uint8, types.uint8), emit_code


@define_intrinsic
def count_trailing_zeros(_: Any, mask: Any) -> Any:
    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.int64), emit_code


@define_intrinsic
def _count_set_bits(_: Any, mask: Any) -> Any:
    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), emit_code


@kernel
def count_matching_bytes(data: UInt8Array, byte: int, bits: int) -> int:
    """Return the number of items for which `item & bits == byte`."""
    count, end = 0, len(data) - len(data) % BLOCK_BYTES
    for offset in range(0, end, BLOCK_BYTES):
        count += _count_set_bits(match_byte(data, offset, byte, bits))
    for offset in range(end, len(data)):
        count += data[offset] & bits == byte
    return count
