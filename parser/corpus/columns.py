"""Operations on string columns."""

from collections.abc import Sequence

import numpy as np

from parser.corpus.scan import TAB
from parser.kernels.arrays import BoolArray, UInt8Array
from parser.kernels.jit import inlined, kernel
from parser.kernels.string_array import (
    StringArray,
    copy_bytes,
    encode_constant,
    make_read_only,
    write_byte,
    write_bytes,
)

_BLANK = encode_constant("_")


def create_blank_column(size: int) -> StringArray:
    return StringArray(_BLANK, np.zeros(size, np.int32), np.ones(size, np.int32))


def count_bytes(*columns: StringArray) -> int:
    return sum(map(_count_bytes, columns))


def concatenate_columns(columns: Sequence[StringArray]) -> StringArray:
    if all(column.data is columns[0].data for column in columns):
        starts = np.concatenate([column.starts for column in columns])
        ends = np.concatenate([column.ends for column in columns])
        return StringArray(columns[0].data, starts, ends)
    data = np.concatenate([column.compact_strings().data for column in columns])
    lengths = np.concatenate([column.ends - column.starts for column in columns])
    ends = lengths.cumsum(dtype=np.int32)
    return StringArray(make_read_only(data), ends - lengths, ends)


def merge_columns(mask: BoolArray, if_true: StringArray, if_false: StringArray) -> StringArray:
    """Like `numpy.where`."""
    indices = np.arange(len(mask)) + len(mask) * ~mask
    return concatenate_columns([if_true, if_false]).take(indices)


def join_rows(columns: tuple[StringArray, ...], separator: int, terminator: int) -> UInt8Array:
    """Write each row's values with the byte `separator` between them and `terminator` after."""
    out = np.empty(count_bytes(*columns) + len(columns) * columns[0].size, np.uint8)
    _join_rows(columns, separator, terminator, out)
    return out


def decode_columns(columns: tuple[StringArray, ...]) -> list[list[str]]:
    """Decode columns of one size, whose strings have no tabs, in a single pass."""
    values = str(join_rows(columns, TAB, TAB).data, "utf-8").split("\t")
    return [values[index : -1 : len(columns)] for index in range(len(columns))]


def replace_misc_items(misc: StringArray, key: str, values: StringArray | None) -> StringArray:
    """Set the MISC item `key` of each row that has a non-empty value, and remove it from others.

    With no `values`, only remove the items whose value starts with a digit.
    """
    is_removal = values is None
    values = misc.mask_strings(False) if values is None else values
    prefix = encode_constant(f"{key}=")
    data = np.empty(count_bytes(misc, values) + misc.size * (len(prefix) + 2), np.uint8)
    result = StringArray(data, np.empty(misc.size, np.int32), np.empty(misc.size, np.int32))
    _replace_misc_items(misc, prefix, values, is_removal, result)
    make_read_only(data)
    return result


@inlined
def has_prefix(data: UInt8Array, start: int, end: int, prefix: UInt8Array) -> bool:
    if end - start < len(prefix):
        return False
    for index in range(len(prefix)):  # noqa: SIM110  A kernel has no generators.
        if data[start + index] != prefix[index]:
            return False
    return True


@inlined
def find_byte(data: UInt8Array, start: int, end: int, byte: int) -> int:
    """Return the offset of the first `byte` in `data[start:end]`, or `end`."""
    while start < end and data[start] != byte:
        start += 1
    return start


@inlined
def is_blank(column: StringArray, row: int) -> bool:
    start = column.starts[row]
    return bool(column.ends[row] == start + 1 and column.data[start] == ord("_"))


@inlined
def write_value(column: StringArray, row: int, out: UInt8Array, offset: int) -> int:
    return copy_bytes(column.data, column.starts[row], column.ends[row], out, offset)


@kernel
def _count_bytes(column: StringArray) -> int:
    count = 0
    for row in range(len(column.starts)):
        count += column.ends[row] - column.starts[row]
    return count


@kernel
def _join_rows(
    columns: tuple[StringArray, ...], separator: int, terminator: int, out: UInt8Array
) -> None:
    offset = 0
    for row in range(len(columns[0].starts)):
        for column in columns:
            offset = write_byte(separator, out, write_value(column, row, out, offset))
        out[offset - 1] = terminator


@kernel
def _replace_misc_items(
    misc: StringArray, prefix: UInt8Array, values: StringArray, is_removal: bool, out: StringArray
) -> None:
    offset = 0
    for row in range(len(misc.starts)):
        out.starts[row], start, end = offset, misc.starts[row], misc.ends[row]
        while start < end and not is_blank(misc, row):
            stop = find_byte(misc.data, start, end, ord("|"))
            is_replaced = has_prefix(misc.data, start, stop, prefix)
            if is_replaced and is_removal:
                value = start + len(prefix)
                is_replaced = value < stop and ord("0") <= misc.data[value] <= ord("9")
            if not is_replaced:
                offset = copy_bytes(misc.data, start, stop, out.data, offset)
                offset = write_byte(ord("|"), out.data, offset)
            start = stop + 1
        if values.ends[row] > values.starts[row]:
            offset = write_value(values, row, out.data, write_bytes(prefix, out.data, offset))
        elif offset > out.starts[row]:
            offset -= 1
        else:
            offset = write_byte(ord("_"), out.data, offset)
        out.ends[row] = offset
