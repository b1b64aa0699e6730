"""Splits text into grapheme clusters, the units that no word boundary divides.

A grapheme is a character with its marks, a complete emoji, or a run of white space. Each document
begins and ends with a white space grapheme, which may be empty.
"""

import itertools
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parser.kernels.arrays import Int32Array, Int64Array, UInt8Array
from parser.kernels.jit import inlined, kernel
from parser.kernels.string_array import copy_bytes, make_read_only
from parser.kernels.unicode import (
    EMOJI,
    INVISIBLE,
    MARK,
    OTHER,
    SPACE,
    CharacterTables,
    fold_character,
    get_char_class,
    get_character_tables,
    is_outside_printable_ascii,
    read_character,
    read_composed,
)

# Further character classes: white space that ends a paragraph, and that which starts a document.
PARAGRAPH_SPACE, LEADING_SPACE = OTHER + 1, OTHER + 2
_ZERO_WIDTH_JOINER, _PARAGRAPH_SEPARATOR, _KEYCAP, _EMOJI_SELECTOR = 0x200D, 0x2029, 0x20E3, 0xFE0F
# Hangul composition, from section 3.12 of the Unicode Standard.
_FIRST_SYLLABLE, _FIRST_LEADING_JAMO, _FIRST_VOWEL_JAMO, _TRAILING_BASE = (
    0xAC00,
    0x1100,
    0x1161,
    0x11A7,
)
_LEADING_COUNT, _VOWEL_COUNT, _TRAILING_COUNT = 19, 21, 28


class Graphemes(NamedTuple):
    data: UInt8Array  # The documents, concatenated.
    normalized: UInt8Array  # `data` in NFC, with each run of white space as one space.
    starts: Int32Array  # [graphemes + 1], byte offsets in `data`
    normalized_starts: Int32Array  # [graphemes + 1], byte offsets in `normalized`
    symbols: Int32Array  # The case-folded code point, or a hash of several code points.
    classes: UInt8Array


def find_graphemes(texts: Sequence[bytes], paragraph_line_breaks: int) -> Graphemes:
    """White space with at least `paragraph_line_breaks` line breaks ends a paragraph."""
    text = b"".join(texts)
    data = np.frombuffer(text, np.uint8)
    document_ends = np.array(list(itertools.accumulate(map(len, texts))), np.int64)
    capacity = len(data) + 2 * len(texts) + 1
    normalized, classes = np.empty((2, capacity), np.uint8)
    starts, normalized_starts, symbols = np.empty((3, capacity), np.int32)
    buffers = Graphemes(data, normalized, starts, normalized_starts, symbols, classes)
    count = _find_graphemes(buffers, get_character_tables(), document_ends, paragraph_line_breaks)
    graphemes = Graphemes(
        data,
        make_read_only(normalized),
        starts[: count + 1],
        normalized_starts[: count + 1],
        symbols[:count],
        classes[:count],
    )
    if text.isascii() or unicodedata.is_normalized("NFC", text.decode()):
        return graphemes
    return _normalize_graphemes(graphemes)


def _normalize_graphemes(graphemes: Graphemes) -> Graphemes:
    offsets = graphemes.normalized_starts
    text, sizes, parts, copied = (
        graphemes.normalized[: offsets[-1]].tobytes(),
        np.diff(offsets),
        [],
        0,
    )
    indices = np.flatnonzero(sizes > 1)
    spans = zip(
        indices.tolist(), offsets[indices].tolist(), offsets[indices + 1].tolist(), strict=True
    )
    for index, start, end in spans:
        grapheme = text[start:end].decode()
        if not unicodedata.is_normalized("NFC", grapheme):
            composed = unicodedata.normalize("NFC", grapheme).encode()
            parts += [text[copied:start], composed]
            sizes[index], copied = len(composed), end
    np.cumsum(sizes, out=offsets[1:])
    return graphemes._replace(normalized=np.frombuffer(b"".join([*parts, text[copied:]]), np.uint8))


@inlined
def is_space(char_class: int) -> bool:
    return char_class == SPACE or char_class >= PARAGRAPH_SPACE


@inlined
def _skip_space(
    data: UInt8Array, tables: CharacterTables, offset: int, end: int, ignored_class: int
) -> tuple[int, int]:
    """Return the end of a run of white space and `ignored_class`, and its line break count."""
    line_break_count = previous = 0
    while offset < end:
        code, next_offset = read_character(data, offset)
        char_class = get_char_class(tables, code)
        if char_class != SPACE and char_class != ignored_class:
            break
        line_break_count += code == ord("\r") or (code == ord("\n") and previous != ord("\r"))
        line_break_count += 2 * (code == _PARAGRAPH_SEPARATOR)
        previous, offset = code, next_offset
    return offset, line_break_count


@inlined
def _is_regional_indicator(code: int) -> bool:
    return 0x1F1E6 <= code <= 0x1F1FF


@inlined
def _compose_hangul(code: int, jamo: int) -> int:
    """Return the syllable for `code` followed by `jamo`, or 0 if they do not compose."""
    leading, vowel = code - _FIRST_LEADING_JAMO, jamo - _FIRST_VOWEL_JAMO
    if 0 <= leading < _LEADING_COUNT and 0 <= vowel < _VOWEL_COUNT:
        return _FIRST_SYLLABLE + (leading * _VOWEL_COUNT + vowel) * _TRAILING_COUNT
    syllable, trailing = code - _FIRST_SYLLABLE, jamo - _TRAILING_BASE
    is_syllable = 0 <= syllable < _LEADING_COUNT * _VOWEL_COUNT * _TRAILING_COUNT
    if is_syllable and syllable % _TRAILING_COUNT == 0 and 0 < trailing < _TRAILING_COUNT:
        return code + trailing
    return 0


@inlined
def _read_grapheme(
    data: UInt8Array, tables: CharacterTables, offset: int, end: int
) -> tuple[int, int, int]:
    """Return the symbol, class and end offset of a grapheme that is not white space."""
    previous, offset = read_composed(tables, data, offset, end)
    symbol, char_class = fold_character(tables, previous), get_char_class(tables, previous)
    while offset < end and is_outside_printable_ascii(data[offset]):
        code, next_offset = read_character(data, offset)
        next_class = get_char_class(tables, code)
        if next_class == INVISIBLE:
            offset = next_offset
            continue
        syllable = _compose_hangul(previous, code)
        if syllable != 0:
            symbol, previous, offset = syllable, syllable, next_offset
            continue
        is_flag = (
            _is_regional_indicator(code) and symbol == previous and _is_regional_indicator(previous)
        )
        is_joined = previous == _ZERO_WIDTH_JOINER and char_class == EMOJI <= next_class
        if not (is_flag or is_joined or next_class == MARK):
            break
        if code == _KEYCAP or code == _EMOJI_SELECTOR:
            char_class = EMOJI
        symbol, previous, offset = (symbol * 65599 + code) & 0x7FFFFFFF, code, next_offset
    return symbol, OTHER if char_class == MARK or char_class == INVISIBLE else char_class, offset


@kernel
def _find_graphemes(
    out: Graphemes, tables: CharacterTables, document_ends: Int64Array, paragraph_line_breaks: int
) -> int:
    data, count, offset, normalized_size = out.data, 0, 0, 0
    for end in document_ends:
        is_leading = True
        while True:
            space_end, line_break_count = _skip_space(data, tables, offset, end, INVISIBLE)
            if is_leading and space_end == end:
                # A document with only invisible characters keeps them as a token.
                space_end, line_break_count = _skip_space(data, tables, offset, end, SPACE)
            if space_end > offset or is_leading or offset == end:
                ends_paragraph = line_break_count >= paragraph_line_breaks or space_end == end
                char_class = PARAGRAPH_SPACE if ends_paragraph else SPACE
                out.starts[count], out.normalized_starts[count] = offset, normalized_size
                out.classes[count] = LEADING_SPACE if is_leading else char_class
                out.symbols[count] = out.normalized[normalized_size] = ord(" ")
                count, normalized_size = count + 1, normalized_size + 1
                offset, is_leading = space_end, False
                if offset == end:
                    break
            out.starts[count], out.normalized_starts[count] = offset, normalized_size
            symbol, char_class, next_offset = _read_grapheme(data, tables, offset, end)
            out.symbols[count], out.classes[count] = symbol, char_class
            normalized_size = copy_bytes(data, offset, next_offset, out.normalized, normalized_size)
            count, offset = count + 1, next_offset
    out.starts[count], out.normalized_starts[count] = offset, normalized_size
    return count
