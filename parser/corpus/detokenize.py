"""Reconstructs text from FORM and the spacing items of MISC, with each word's offsets."""

from typing import NamedTuple

import numpy as np

from parser.corpus.batch import Batch
from parser.corpus.columns import find_byte, has_prefix
from parser.corpus.scan import END, FORM, ID, MISC, MULTIWORD, LineIndex, read_id
from parser.kernels.arrays import BoolArray, Int32Array, UInt8Array
from parser.kernels.jit import inlined, kernel
from parser.kernels.string_array import StringArray, copy_bytes, encode_constant, make_read_only
from parser.kernels.unicode import write_character

NO_SPACE, AFTER, BEFORE, INSIDE = map(
    encode_constant, ("SpaceAfter=No", "SpacesAfter=", "SpacesBefore=", "SpacesInToken=")
)
ESCAPED, ESCAPES = encode_constant(" \t\r\n|\\"), encode_constant("strnp\\")
_MAX_CODE_POINT = 0x10FFFF


class DetokenizedText(NamedTuple):
    texts: StringArray  # Each sentence, from its first token to its last.
    padded_texts: StringArray  # The same, with the surrounding white space.
    lengths: Int32Array  # Of `padded_texts`, in characters.
    starts: Int32Array  # For each word, in characters from the start of its padded text.
    ends: Int32Array
    has_space_after: BoolArray  # For each word, whether white space follows its token.


def detokenize_batch(batch: Batch) -> DetokenizedText:
    data = np.empty(batch.byte_count, np.uint8)
    starts, ends, padded_starts, padded_ends, lengths = np.empty(
        (5, batch.sentence_count), np.int32
    )
    word_starts, word_ends = np.empty((2, batch.word_count), np.int32)
    result = DetokenizedText(
        StringArray(data, starts, ends),
        StringArray(data, padded_starts, padded_ends),
        lengths,
        word_starts,
        word_ends,
        np.empty(batch.word_count, bool),
    )
    _detokenize_sentences(batch.data, batch.index, result)
    make_read_only(data)
    return result


@inlined
def _find_item(data: UInt8Array, start: int, end: int, prefix: UInt8Array) -> tuple[int, int]:
    """Return the range that follows `prefix` in its MISC item, or (-1, -1)."""
    while start + len(prefix) <= end:
        stop = find_byte(data, start, end, ord("|"))
        if has_prefix(data, start, stop, prefix):
            return start + len(prefix), stop
        start = stop + 1
    return -1, -1


@inlined
def _read_escape(data: UInt8Array, offset: int, end: int) -> tuple[int, int]:
    """Return the code point of the escape at a backslash, or the backslash, and the next offset."""
    letter = data[offset + 1] if offset + 1 < end else 0
    for index in range(len(ESCAPES)):
        if letter == ESCAPES[index]:
            return ESCAPED[index], offset + 2
    stop = offset + (6 if letter == ord("u") else 10)
    if stop > end or letter | 0x20 != ord("u"):
        return ord("\\"), offset + 1
    code = 0
    for index in range(offset + 2, stop):
        digit, hex_letter = data[index] - ord("0"), (data[index] | 0x20) - ord("a")
        if not (0 <= digit <= 9 or 0 <= hex_letter <= 5):
            return ord("\\"), offset + 1
        code = 16 * code + (digit if digit <= 9 else 10 + hex_letter)
    is_invalid = 0xD800 <= code <= 0xDFFF or code > _MAX_CODE_POINT
    return (ord("\\"), offset + 1) if is_invalid else (code, stop)


@inlined
def _write_unescaped(data: UInt8Array, start: int, end: int, out: UInt8Array, offset: int) -> int:
    while start < end:
        if data[start] == ord("\\"):
            code, start = _read_escape(data, start, end)
            offset = write_character(code, out, offset)
        else:
            out[offset], start, offset = data[start], start + 1, offset + 1
    return offset


@inlined
def _count_characters(data: UInt8Array, start: int, end: int) -> int:
    count = 0
    for offset in range(start, end):
        count += data[np.uint64(offset)] & 0xC0 != 0x80
    return count


@inlined
def _write_token(
    data: UInt8Array, bounds: Int32Array, out: UInt8Array, offset: int
) -> tuple[int, int, int]:
    """Return the token's start and end in `out`, and the end of the white space after it."""
    misc_start, misc_end = bounds[MISC], bounds[END] - 1
    item_start, item_end = _find_item(data, misc_start, misc_end, BEFORE)
    start = _write_unescaped(data, item_start, item_end, out, offset)
    item_start, item_end = _find_item(data, misc_start, misc_end, INSIDE)
    if item_start < 0:
        end = copy_bytes(data, bounds[FORM], bounds[FORM + 1] - 1, out, start)
    else:
        end = _write_unescaped(data, item_start, item_end, out, start)
    item_start, item_end = _find_item(data, misc_start, misc_end, AFTER)
    if item_start >= 0:
        # The conllu package writes an empty value back as an underscore.
        item_start += item_end == item_start + 1 and data[item_start] == ord("_")
        return start, end, _write_unescaped(data, item_start, item_end, out, end)
    item_start, item_end = _find_item(data, misc_start, misc_end, NO_SPACE)
    out[end] = ord(" ")
    return start, end, end if item_start == item_end >= 0 else end + 1


@inlined
def _is_concatenation(
    data: UInt8Array, index: LineIndex, first_word: int, size: int, token: UInt8Array
) -> bool:
    """Return whether `token` is the concatenation of the forms of its `size` words."""
    offset = 0
    for word in range(first_word, first_word + size):
        bounds = index.bounds[index.word_lines[word]]
        form = data[bounds[FORM] : bounds[FORM + 1] - 1]
        if not has_prefix(token, offset, len(token), form):
            return False
        offset += len(form)
    return offset == len(token)


@kernel
def _detokenize_sentences(data: UInt8Array, index: LineIndex, out: DetokenizedText) -> None:
    text, offset, next_line = out.texts.data, 0, 0
    for sentence in range(len(out.lengths)):
        word, char_offset = index.offsets[sentence], 0
        out.padded_texts.starts[sentence] = offset
        while word < index.offsets[sentence + 1]:
            line, size = index.word_lines[word], 1
            for earlier_line in range(next_line, line):
                if index.line_types[earlier_line] == MULTIWORD:
                    bounds = index.bounds[earlier_line]
                    _, first_id, last_id = read_id(data, bounds[ID], bounds[FORM] - 1)
                    line, size = earlier_line, last_id - first_id + 1
            start, end, space_end = _write_token(data, index.bounds[line], text, offset)
            if word == index.offsets[sentence]:
                out.texts.starts[sentence] = start
            char_offset += _count_characters(text, offset, start)
            inner_offset, length = char_offset, _count_characters(text, start, end)
            form = data[index.bounds[line, FORM] : index.bounds[line, FORM + 1] - 1]
            is_divisible = size > 1 and _is_concatenation(data, index, word, size, form)
            # A token that was not in NFC has extra characters, which count toward its first word.
            extra_count = length - _count_characters(form, 0, len(form)) if is_divisible else 0
            for member in range(word, word + size):
                out.starts[member], out.ends[member] = char_offset, char_offset + length
                out.has_space_after[member] = space_end > end
                if is_divisible:
                    bounds = index.bounds[index.word_lines[member]]
                    out.starts[member] = inner_offset
                    inner_offset += _count_characters(data, bounds[FORM], bounds[FORM + 1] - 1)
                    inner_offset, extra_count = inner_offset + extra_count, 0
                    out.ends[member] = inner_offset
            char_offset += length + _count_characters(text, end, space_end)
            out.texts.ends[sentence], offset, word = end, space_end, word + size
            next_line = index.word_lines[word - 1] + 1
        out.padded_texts.ends[sentence], out.lengths[sentence] = offset, char_offset
