"""Unicode character tables and UTF-8 decoding for kernels."""

import functools
import itertools
import unicodedata
from typing import NamedTuple

import numpy as np

from parser.kernels.arrays import Int64Array, UInt8Array, UInt32Array
from parser.kernels.jit import inlined, kernel
from parser.kernels.string_array import StringArray, make_read_only

# A LETTER has no case. A MARK belongs to the character before it: an accent, a skin tone.
SPACE, LOWER, UPPER, LETTER, DIGIT, MARK, EMOJI, OTHER = range(8)
INVISIBLE = 16  # Skipped when reading.

_INVISIBLES = [
    *range(0x09),
    *range(0x0E, 0x1C),
    *range(0x7F, 0x85),
    *range(0x86, 0xA0),  # Control characters, except white space.
    *(0xAD, 0x200B, 0x2060, 0xFEFF),  # Soft hyphen, and zero-width spaces.
    *(0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A)),  # Directional marks.
]
BLANKS = [*filter(str.isspace, map(chr, range(0x3001))), *map(chr, _INVISIBLES)]

_TABLE_SIZE = 0x10000
_SYMBOL_BLOCKS = slice(0x2600, 0x27C0)
# Latin, Greek, Cyrillic, Arabic and kana.
_ACCENTED_BLOCKS = range(0xC0, 0x700), range(0x1E00, 0x2000), range(0x3040, 0x3100)
_FIRST_ACCENT = 0x300
_JOINERS = [0x200C, 0x200D]
_ASCII_TYPOGRAPHY = {"\u2018\u2019": "'", "\u201c\u201d": '"', "\u00a0\u202f": " "}
_TO_ASCII = {
    ord(character): replacement
    for characters, replacement in _ASCII_TYPOGRAPHY.items()
    for character in characters
}


class CharacterTables(NamedTuple):
    classes: UInt8Array
    lower: UInt32Array
    upper: UInt32Array
    plain: UInt32Array  # With straight quotes and plain spaces.
    folded: UInt32Array  # The same, in lower case.
    compositions: Int64Array  # Sorted; 16 bits each for a letter, an accent and their composition.


@functools.cache
def get_character_tables() -> CharacterTables:
    codes = np.arange(_TABLE_SIZE, dtype=np.uint32)
    letters, lower, upper = codes.view("U1"), codes.copy(), codes.copy()
    classes = np.full(_TABLE_SIZE, OTHER, np.uint8)
    classes[np.strings.isalpha(letters)] = LETTER
    classes[np.strings.islower(letters)] = LOWER
    classes[np.strings.isupper(letters)] = UPPER
    classes[np.strings.isdecimal(letters)] = DIGIT
    classes[np.strings.isspace(letters)] = SPACE
    classes[_SYMBOL_BLOCKS] = EMOJI
    unclassified = np.flatnonzero(classes == OTHER)
    unclassified = unclassified[
        (unclassified < 0xD800) | (unclassified > 0xF8FF)
    ]  # Surrogates and private use hold no marks.
    classes[
        [code for code in unclassified.tolist() if unicodedata.category(chr(code))[0] == "M"]
    ] = MARK
    classes[_JOINERS], classes[_INVISIBLES] = MARK, INVISIBLE
    for mapping, char_class, convert in (lower, UPPER, str.lower), (upper, LOWER, str.title):
        has_case = classes == char_class
        mapping[has_case] = [ord(convert(letter)[0]) for letter in letters[has_case].tolist()]
    plain = codes.copy()
    plain[list(_TO_ASCII)] = list(map(ord, _TO_ASCII.values()))
    return CharacterTables(classes, lower, upper, plain, lower[plain], _build_compositions())


def normalize_strings(words: StringArray) -> StringArray:
    """Compose accents, map quotes and spaces to ASCII, and remove invisible characters."""
    data = np.empty((words.ends - words.starts).sum(), np.uint8)
    starts, ends = np.empty((2, words.size), np.int32)
    _normalize_strings(words, get_character_tables(), StringArray(data, starts, ends))
    return StringArray(make_read_only(data), starts, ends)


def _build_compositions() -> Int64Array:
    compositions = []
    for code in itertools.chain(*_ACCENTED_BLOCKS):
        parts = unicodedata.decomposition(chr(code)).split()
        if len(parts) == 2 and parts[0][0] != "<" and unicodedata.is_normalized("NFC", chr(code)):
            compositions.append(int(parts[0], 16) << 32 | int(parts[1], 16) << 16 | code)
    return np.sort(compositions)


@inlined
def _compose_accent(tables: CharacterTables, letter: int, accent: int) -> int:
    """Return the precomposed character for `letter` and `accent`, or 0 if there is none."""
    if accent < _FIRST_ACCENT or get_char_class(tables, accent) != MARK or accent >= _TABLE_SIZE:
        return 0
    pair, low, high = letter << 16 | accent, 0, len(tables.compositions) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (
            (middle + 1, high) if tables.compositions[middle] >> 16 < pair else (low, middle)
        )
    return tables.compositions[low] & 0xFFFF if tables.compositions[low] >> 16 == pair else 0


@inlined
def read_character(data: UInt8Array, offset: int) -> tuple[int, int]:
    """Return the code point at `offset` in valid UTF-8, and the offset after it."""
    code = np.int64(data[offset])
    if code < 0x80:
        return code, offset + 1  # type: ignore[return-value]
    length = 2 + (code >= 0xE0) + (code >= 0xF0)
    code &= 0x7F >> length
    for index in range(1, length):
        code = code << 6 | data[offset + index] & 0x3F
    return code, offset + length  # type: ignore[return-value]


@inlined
def get_char_class(tables: CharacterTables, code: int) -> int:
    if code < _TABLE_SIZE:
        return tables.classes[code]  # type: ignore[no-any-return]
    if 0x1F3FB <= code <= 0x1F3FF or 0xE0000 <= code <= 0xE01EF:  # Skin tones, tags, variants.
        return MARK
    return EMOJI if 0x1F000 <= code <= 0x1FAFF else LETTER


@inlined
def fold_character(tables: CharacterTables, code: int) -> int:
    return tables.folded[code] if code < _TABLE_SIZE else code


@inlined
def map_character(mapping: UInt32Array, code: int) -> int:
    """Look `code` up in `CharacterTables.lower`, `upper` or `plain`."""
    return mapping[code] if code < _TABLE_SIZE else code


@inlined
def write_character(code: int, out: UInt8Array, offset: int) -> int:
    """Write `code` in UTF-8 at `offset`, and return the end offset."""
    if code < 0x80:
        out[offset] = code
        return offset + 1
    length = 2 + (code >= 0x800) + (code >= 0x10000)
    for index in range(length - 1, 0, -1):
        out[offset + index] = 0x80 | code & 0x3F
        code >>= 6
    out[offset] = 0xFF00 >> length & 0xFF | code
    return offset + length


@inlined
def is_outside_printable_ascii(byte: int) -> bool:
    """Return whether `byte` may begin an accent or an invisible character."""
    return not 0x20 <= byte < 0x7F


@inlined
def read_composed(
    tables: CharacterTables, data: UInt8Array, offset: int, end: int
) -> tuple[int, int]:
    """Like `read_character`, but skip invisible characters and compose accents."""
    code, offset = read_character(data, offset)
    while offset < end and (
        is_outside_printable_ascii(data[offset]) or get_char_class(tables, code) == INVISIBLE
    ):
        next_code, next_offset = read_character(data, offset)
        if get_char_class(tables, next_code) != INVISIBLE:
            is_first = (
                get_char_class(tables, code) == INVISIBLE
                and get_char_class(tables, next_code) != SPACE
            )
            composed = next_code if is_first else _compose_accent(tables, code, next_code)
            if not composed:
                break
            code = composed
        offset = next_offset
    return code, offset


@kernel
def _normalize_strings(words: StringArray, tables: CharacterTables, out: StringArray) -> None:
    output_offset = 0
    for word in range(len(words.starts)):
        offset, end, out.starts[word] = words.starts[word], words.ends[word], output_offset
        while offset < end:
            code, offset = read_composed(tables, words.data, offset, end)
            output_offset = write_character(
                map_character(tables.plain, code), out.data, output_offset
            )
        out.ends[word] = output_offset
