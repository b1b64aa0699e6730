"""Changes the letter case of UTF-8 strings."""

from parser.kernels.arrays import UInt8Array
from parser.kernels.jit import inlined
from parser.kernels.string_array import copy_bytes
from parser.kernels.unicode import CharacterTables, map_character, read_character, write_character

LOWER_CASE, SAME_CASE, TITLE_CASE = range(3)


@inlined
def write_cased(
    tables: CharacterTables,
    case: int,
    data: UInt8Array,
    start: int,
    end: int,
    out: UInt8Array,
    offset: int,
) -> int:
    """Write `data[start:end]` in `case`; return the end offset. The UTF-8 can grow by 50%."""
    if case == SAME_CASE:
        return copy_bytes(data, start, end, out, offset)
    is_uppercase = case == TITLE_CASE
    while start < end:
        code, start = read_character(data, start)
        offset = write_character(
            map_character(tables.upper if is_uppercase else tables.lower, code), out, offset
        )
        is_uppercase = False
    return offset
