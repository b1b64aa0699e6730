"""A Numba type for SIMD vectors, which LLVM keeps in registers, and its operations.

The operations are portable LLVM IR with IEEE 754 semantics and a fixed order of evaluation, so
their results do not depend on the CPU. Vectors support `+ - * /`, with a vector or a scalar as
the right operand. Sums of int16 vectors saturate.
"""

import operator
from collections.abc import Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

VECTOR_WIDTH = 64
NARROW_WIDTH = 16
INT32 = ir.IntType(32)
# Adding this to a small float32 rounds it to an integer, in the low bits of the mantissa.
_ROUNDING_CONSTANT = 1.5 * 2**23

type Vector = Any


class VectorType(types.Type):
    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Vector({dtype}, {width})")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector_type: VectorType) -> None:
        element_type = manager.lookup(vector_type.dtype).get_value_type()
        super().__init__(manager, vector_type, ir.VectorType(element_type, vector_type.width))


def define_intrinsic(typer: Any) -> Any:
    return intrinsic(typer)


def emit_pointer(
    context: Any, builder: Any, array_type: Any, array: Any, index: Any, count: Any
) -> Any:
    """Emit a pointer to `count` items of a contiguous array, from the flat `index`."""
    structure = context.make_array(array_type)(context, builder, array)
    if context.enable_boundscheck:
        end = builder.add(index, index.type(count) if isinstance(count, int) else count)
        for checked_index in index, builder.sub(end, index.type(1)):
            cgutils.do_boundscheck(context, builder, checked_index, structure.nitems)
    return builder.gep(structure.data, [index])


def emit_load(builder: Any, pointer: Any, value_type: Any) -> Any:
    return builder.load(builder.bitcast(pointer, value_type.as_pointer()), align=1)


def emit_store(builder: Any, value: Any, pointer: Any) -> None:
    builder.store(value, builder.bitcast(pointer, value.type.as_pointer()), align=1)


def emit_shuffle(builder: Any, vector: Any, lanes: Iterable[int]) -> Any:
    lanes = list(lanes)
    return builder.shuffle_vector(vector, vector, ir.VectorType(INT32, len(lanes))(lanes))


def emit_broadcast(builder: Any, scalar: Any, width: int) -> Any:
    vector = builder.insert_element(ir.VectorType(scalar.type, 1)(None), scalar, INT32(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(INT32, width)(None))


def emit_call(builder: Any, name: str, return_type: Any, *arguments: Any) -> Any:
    function_type = ir.FunctionType(return_type, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, function_type, name)
    return builder.call(function, arguments)


def _emit_float_vector(context: Any, builder: Any, value_type: Any, value: Any, width: int) -> Any:
    if isinstance(value_type, VectorType):
        return value
    return emit_broadcast(builder, context.cast(builder, value, value_type, types.float32), width)


def _emit_max(builder: Any, left: Any, right: Any) -> Any:
    """If `left` is NaN, the result is `right`."""
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _emit_clip(builder: Any, values: Any, low: Any, high: Any) -> Any:
    values = _emit_max(builder, values, low)
    return builder.select(builder.fcmp_ordered("<", values, high), values, high)


def _emit_reduction(builder: Any, vector: Any, combine: Any) -> Any:
    while half := vector.type.count // 2:
        halves = (emit_shuffle(builder, vector, range(start, start + half)) for start in (0, half))
        vector = combine(builder, *halves)
    return builder.extract_element(vector, INT32(0))


def _emit_rounding(builder: Any, values: Any, integer_type: Any) -> Any:
    width, limit = values.type.count, 2.0 ** (integer_type.width - 1) - 1
    low, high, constant = (
        emit_broadcast(builder, ir.FloatType()(value), width)
        for value in (-limit, limit, _ROUNDING_CONSTANT)
    )
    shifted = builder.fadd(_emit_clip(builder, values, low, high), constant)
    bits = builder.bitcast(shifted, ir.VectorType(INT32, width))
    return builder.trunc(bits, ir.VectorType(integer_type, width))


def _define_load(width: int) -> Any:
    @define_intrinsic
    def load(_: Any, array: Any, index: Any) -> Any:
        """Load a vector from a contiguous array, at a flat index."""

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            pointer = emit_pointer(context, builder, array, arguments[0], arguments[1], width)
            return emit_load(builder, pointer, context.get_value_type(signature.return_type))

        return VectorType(array.dtype, width)(array, types.intp), emit

    return load


load_vector, load_narrow_vector = _define_load(VECTOR_WIDTH), _define_load(NARROW_WIDTH)


@define_intrinsic
def store_vector(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """Store a vector at a flat index. Floats are rounded and saturated for an integer array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        values = arguments[2]
        if vector.dtype != array.dtype:
            values = _emit_rounding(builder, values, context.get_value_type(array.dtype))
        pointer = emit_pointer(context, builder, array, arguments[0], arguments[1], vector.width)
        emit_store(builder, values, pointer)

    return types.none(array, types.intp, vector), emit


@define_intrinsic
def store_quantized(_: Any, array: Any, index: Any, vector: Any, zero_point: Any) -> Any:
    """Round floats to [-127, 127], and store them plus `zero_point` in a uint8 array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        values = _emit_rounding(builder, arguments[2], ir.IntType(8))
        values = builder.add(values, emit_broadcast(builder, arguments[3], vector.width))
        pointer = emit_pointer(context, builder, array, arguments[0], arguments[1], vector.width)
        emit_store(builder, values, pointer)

    return types.none(array, types.intp, vector, types.uint8), emit


@define_intrinsic
def get_address(_: Any, array: Any, index: Any, count: Any) -> Any:
    """Return the memory address of `count` items, from a flat index."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ptrtoint(emit_pointer(context, builder, array, *arguments), cgutils.intp_t)

    return types.intp(array, types.intp, types.intp), emit


@define_intrinsic
def load_int16_vector(_: Any, address: Any, index: Any) -> Any:
    """Load a vector from `index` items after a result of `get_address`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = builder.inttoptr(arguments[0], ir.IntType(16).as_pointer())
        value_type = context.get_value_type(signature.return_type)
        return emit_load(builder, builder.gep(start, [arguments[1]]), value_type)

    return VectorType(types.int16, VECTOR_WIDTH)(types.intp, types.intp), emit


@define_intrinsic
def to_float32(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sitofp(arguments[0], context.get_value_type(signature.return_type))

    return VectorType(types.float32, vector.width)(vector), emit


@define_intrinsic
def clip_vector(_: Any, vector: Any, low: Any, high: Any) -> Any:
    """Limit each lane to [`low`, `high`]. NaN becomes `low`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        limits = (emit_broadcast(builder, limit, vector.width) for limit in arguments[1:])
        return _emit_clip(builder, arguments[0], *limits)

    return vector(vector, types.float32, types.float32), emit


@define_intrinsic
def max_magnitudes(_: Any, maxima: Any, vector: Any) -> Any:
    """Return the larger of `maxima` and the absolute value of `vector`, in each lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        name = f"llvm.fabs.v{vector.width}f32"
        magnitudes = emit_call(builder, name, arguments[1].type, arguments[1])
        return _emit_max(builder, magnitudes, arguments[0])

    return vector(vector, vector), emit


@define_intrinsic
def apply_hadamard(_: Any, vector: Any) -> Any:
    """Return the Walsh-Hadamard transform, which multiplies the norm by the root of the width."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values, lanes = arguments[0], range(vector.width)
        for bit in (1 << level for level in range(vector.width.bit_length() - 1)):
            signs = values.type([-1.0 if lane & bit else 1.0 for lane in lanes])
            partners = emit_shuffle(builder, values, (lane ^ bit for lane in lanes))
            values = builder.fadd(partners, builder.fmul(values, signs))
        return values

    return vector(vector), emit


@define_intrinsic
def reduce_sum(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _emit_reduction(builder, arguments[0], ir.IRBuilder.fadd)

    return types.float32(vector), emit


@define_intrinsic
def reduce_max(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _emit_reduction(builder, arguments[0], _emit_max)

    return types.float32(vector), emit


@define_intrinsic
def find_max_lane(_: Any, vector: Any, count: Any) -> Any:
    """Return the index of the first maximum among the first `count` lanes, ignoring NaN."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        width = vector.width
        lanes = ir.VectorType(INT32, width)(list(range(width)))
        is_used = builder.icmp_signed("<", lanes, emit_broadcast(builder, arguments[1], width))
        lowest = emit_broadcast(builder, ir.FloatType()(float("-inf")), width)
        values = builder.select(is_used, _emit_max(builder, arguments[0], lowest), lowest)
        maximum = emit_broadcast(builder, _emit_reduction(builder, values, _emit_max), width)
        mask = builder.bitcast(builder.fcmp_ordered("==", values, maximum), ir.IntType(width))
        return builder.cttz(builder.zext(mask, cgutils.intp_t), cgutils.true_bit)

    return types.intp(vector, types.int32), emit


def _define_operator(function: Any, instruction: Any) -> None:
    # An `overload` would compile one more function for each combination of operand types.
    def infer_type(left: Any, right: Any) -> Any:
        if not isinstance(left, VectorType):
            return None
        if left.dtype == types.float32:
            return left if right == left or isinstance(right, types.Number) else None
        is_int16_sum = function is operator.add and left.dtype == types.int16 and right == left
        return left if is_int16_sum else None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = signature.args
        if left.dtype == types.int16:
            name = f"llvm.sadd.sat.v{left.width}i16"
            return emit_call(builder, name, arguments[0].type, *arguments)
        operand = _emit_float_vector(context, builder, right, arguments[1], left.width)
        return instruction(builder, arguments[0], operand)

    type_callable(function)(lambda context: infer_type)
    lower_builtin(function, VectorType, VectorType)(emit)
    lower_builtin(function, VectorType, types.Number)(emit)


_define_operator(operator.add, ir.IRBuilder.fadd)
_define_operator(operator.sub, ir.IRBuilder.fsub)
_define_operator(operator.mul, ir.IRBuilder.fmul)
_define_operator(operator.truediv, ir.IRBuilder.fdiv)
