"""The innermost loop of int8 matrix products, generated as LLVM IR.

An int8 matrix is an array of tiles, each with VECTOR_WIDTH outputs: [tiles, rows, VECTOR_WIDTH]
items of 4 bytes. A tile's rows are the initial sums (int32), the scales and the biases (float32),
and then a row for every four inputs, with the four int8 weights of each output.
"""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.np.arrayobj import populate_array

from parser.kernels.instruction_sets import INSTRUCTION_SETS, InstructionSet, select_instruction_set
from parser.kernels.simd import (
    INT32,
    VECTOR_WIDTH,
    define_intrinsic,
    emit_broadcast,
    emit_load,
    emit_pointer,
    emit_store,
)

ROW_BLOCK_SIZE = 6  # Input vectors that share each load of the weights.
INITIAL_SUM_ROW, SCALE_ROW, BIAS_ROW, FIRST_WEIGHT_ROW = range(4)
INPUTS_PER_ROW = 4
_PRODUCTS = types.float32[::1]
_INDEX = cgutils.intp_t

_INSTRUCTION_SET = INSTRUCTION_SETS[
    select_instruction_set(*cpu_target.target_context.codegen().magic_tuple())
]
ZERO_POINT = _INSTRUCTION_SET.zero_point


def _emit_offset(builder: Any, pointer: Any, index: Any, stride: int, constant: int = 0) -> Any:
    return builder.gep(pointer, [builder.add(builder.mul(index, _INDEX(stride)), _INDEX(constant))])


def emit_tile_product(
    builder: Any,
    instruction_set: InstructionSet,
    tile: Any,
    inputs: Sequence[Any],
    weight_row_count: Any,
    out: Any,
) -> None:
    """Emit `out[i] = scales * (weights @ inputs[i])`. `tile`, `inputs` and `out` are pointers."""
    lane_count = instruction_set.lane_count
    # A single input needs few registers, and a wide strip hides the latency of its steps.
    strip_width = instruction_set.strip_width if len(inputs) > 1 else 4 * lane_count
    integers, floats = (ir.VectorType(item, lane_count) for item in (INT32, ir.FloatType()))
    lanes = range(0, strip_width, lane_count)
    sums = [[cgutils.alloca_once(builder, integers) for _ in lanes] for _ in inputs]
    with cgutils.for_range(builder, _INDEX(VECTOR_WIDTH // strip_width)) as strip:
        strip_start = _emit_offset(builder, tile, strip.index, strip_width)

        def load_row(row: Any, vector_type: Any) -> list[Any]:
            pointers = (_emit_offset(builder, strip_start, row, VECTOR_WIDTH, i) for i in lanes)
            return [emit_load(builder, pointer, vector_type) for pointer in pointers]

        initial_sums = load_row(_INDEX(INITIAL_SUM_ROW), integers)
        for input_sums in sums:
            for variable, value in zip(input_sums, initial_sums, strict=True):
                builder.store(value, variable)
        with cgutils.for_range(builder, weight_row_count) as loop:
            weights = load_row(builder.add(loop.index, _INDEX(FIRST_WEIGHT_ROW)), integers)
            for input_start, input_sums in zip(inputs, sums, strict=True):
                pointer = _emit_offset(builder, input_start, loop.index, INPUTS_PER_ROW)
                values = emit_broadcast(builder, emit_load(builder, pointer, INT32), lane_count)
                for variable, weight in zip(input_sums, weights, strict=True):
                    step = instruction_set.emit_step(
                        builder, builder.load(variable), values, weight
                    )
                    builder.store(step, variable)
        scales = load_row(_INDEX(SCALE_ROW), floats)
        for index, input_sums in enumerate(sums):
            for variable, scale, lane in zip(input_sums, scales, lanes, strict=True):
                product = builder.fmul(builder.sitofp(builder.load(variable), floats), scale)
                offset = index * VECTOR_WIDTH + lane
                pointer = _emit_offset(builder, out, strip.index, strip_width, offset)
                emit_store(builder, product, pointer)


def _emit_extent(context: Any, builder: Any, array_type: Any, array: Any, axis: int) -> Any:
    return builder.extract_value(
        context.make_array(array_type)(context, builder, array).shape, axis
    )


def _emit_products(
    context: Any, builder: Any, signature: Any, arguments: Any, input_offsets: list[Any]
) -> Any:
    """Emit an intrinsic whose first arguments are `matrix`, `tile` and `inputs`."""
    (matrix_type, _, inputs_type), (matrix, tile, inputs) = signature.args[:3], arguments[:3]
    row_count = _emit_extent(context, builder, matrix_type, matrix, 1)
    tile_size = builder.mul(row_count, _INDEX(VECTOR_WIDTH))
    tile_offset = builder.mul(tile, tile_size)
    tile_start = emit_pointer(context, builder, matrix_type, matrix, tile_offset, tile_size)
    weight_row_count = builder.sub(row_count, _INDEX(FIRST_WEIGHT_ROW))
    input_size = builder.mul(weight_row_count, _INDEX(INPUTS_PER_ROW))
    input_starts = [
        emit_pointer(context, builder, inputs_type, inputs, offset, input_size)
        for offset in input_offsets
    ]
    size = len(input_starts) * VECTOR_WIDTH
    out = cgutils.alloca_once(builder, ir.FloatType(), size)
    out.align = 64
    emit_tile_product(builder, _INSTRUCTION_SET, tile_start, input_starts, weight_row_count, out)
    result = context.make_array(_PRODUCTS)(context, builder)
    populate_array(result, out, [_INDEX(size)], [_INDEX(4)], 4, meminfo=None)
    return result._getvalue()


@define_intrinsic
def multiply_tile(_: Any, matrix: Any, tile: Any, inputs: Any, offset: Any) -> Any:
    """Multiply `matrix[tile]` by the vector at the flat `offset` in `inputs`.

    Returns the VECTOR_WIDTH products, without biases, in an array on the caller's stack.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _emit_products(context, builder, signature, arguments, [arguments[3]])

    return _PRODUCTS(matrix, types.intp, inputs, types.intp), emit


@define_intrinsic
def multiply_tile_block(
    _: Any, matrix: Any, tile: Any, inputs: Any, column: Any, rows: Any, start: Any
) -> Any:
    """Like `multiply_tile`, for `inputs[row, column:]` with ROW_BLOCK_SIZE rows from `rows[start]`.

    Past the end of `rows`, its last item is repeated.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        width, offsets = _emit_extent(context, builder, inputs, arguments[2], 1), []
        last_index = builder.sub(_emit_extent(context, builder, rows, arguments[4], 0), _INDEX(1))
        for step in range(ROW_BLOCK_SIZE):
            index = builder.add(arguments[5], _INDEX(step))
            index = builder.select(builder.icmp_signed("<", index, last_index), index, last_index)
            row = builder.load(emit_pointer(context, builder, rows, arguments[4], index, 1))
            offsets.append(builder.add(builder.mul(builder.sext(row, _INDEX), width), arguments[3]))
        return _emit_products(context, builder, signature, arguments, offsets)

    return _PRODUCTS(matrix, types.intp, inputs, types.intp, rows, types.intp), emit
