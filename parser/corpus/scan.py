"""The CoNLL-U scanner: indexes and validates the lines and columns of a batch of sentences."""

from typing import NamedTuple

import numpy as np

from parser.kernels.arrays import Int32Array, UInt8Array
from parser.kernels.byte_masks import (
    ALL_BITS,
    BLOCK_BYTES,
    count_matching_bytes,
    count_trailing_zeros,
    match_byte,
)
from parser.kernels.jit import inlined, kernel
from parser.kernels.string_array import INVALID_INTEGER, read_integer

COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
END = 10

# Line types. BREAK is the blank line that ends a sentence; STRAY is any other blank line.
STRAY, BREAK, COMMENT, WORD, MULTIWORD, EMPTY_NODE = range(6)

OK, COLUMN_COUNT, EMPTY_FIELD, BAD_ID, OUT_OF_ORDER, BAD_RANGE, SHORT_RANGE, NO_WORDS = range(8)
ERROR_MESSAGES = {
    EMPTY_FIELD: "a column is empty; write _ where there is no value",
    BAD_ID: "the ID is not a word number, a range such as 2-3, or an empty node such as 2.1",
    OUT_OF_ORDER: "the ID is out of order; words are numbered 1, 2, 3, "
    "and a blank line ends each sentence",
    BAD_RANGE: "a multiword range must start at the next word, ascend and overlap no other",
    SHORT_RANGE: "the sentence ends before the last word of its multiword range",
    NO_WORDS: "the sentence has no words",
}

TAB, NEWLINE = 9, 10


class LineIndex(NamedTuple):
    """Column c of a line is `data[bounds[line, c] : bounds[line, c + 1] - 1]`."""

    line_types: UInt8Array  # [lines]
    bounds: Int32Array  # [lines, END + 1]. A comment or blank line has only ID and END.
    word_lines: Int32Array  # [words]
    offsets: Int32Array  # [sentences + 1], in words


def scan_lines(data: UInt8Array) -> tuple[LineIndex, int, int]:
    """Index `data`, which ends in a blank line. Also return an error code, or OK, and its line."""
    line_count = count_matching_bytes(data, NEWLINE, ALL_BITS)
    index = LineIndex(
        np.empty(line_count, np.uint8),
        np.empty((line_count, END + 1), np.int32),
        np.empty(line_count, np.int32),
        np.empty(line_count + 1, np.int32),
    )
    error, line, word_count, sentence_count = _scan_lines(data, index, np.empty(16, np.int32))
    word_lines, offsets = index.word_lines[:word_count], index.offsets[: sentence_count + 1]
    return LineIndex(index.line_types, index.bounds, word_lines, offsets), error, line


@inlined
def _is_padding(byte: int) -> bool:
    return byte == ord(" ") or byte == TAB or byte == ord("\r")


@inlined
def _skip_padding(data: UInt8Array, offset: int) -> int:
    """Skip white space and byte order marks, which concatenated files also have in the middle."""
    while True:
        if _is_padding(data[offset]):
            offset += 1
        elif data[offset] == 0xEF and data[offset + 1] == 0xBB and data[offset + 2] == 0xBF:
            offset += 3
        else:
            return offset


@inlined
def _find_tabs(data: UInt8Array, offset: int, tabs: Int32Array) -> tuple[int, int]:
    """Record a line's first tabs in `tabs`. Return the tab count and the line's end offset."""
    count = 0
    while offset + BLOCK_BYTES <= len(data):
        newlines = match_byte(data, offset, NEWLINE, ALL_BITS)
        mask = match_byte(data, offset, TAB, ALL_BITS)
        mask &= newlines ^ (newlines - 1)  # The bits up to the first newline, if any.
        while mask:
            tabs[np.uint64(count & 15)] = offset + count_trailing_zeros(mask)
            count, mask = count + 1, mask & (mask - 1)
        if newlines:
            return count, offset + count_trailing_zeros(newlines)
        offset += BLOCK_BYTES
    while data[np.uint64(offset)] != NEWLINE:
        tabs[np.uint64(count & 15)] = offset  # An unconditional store avoids a branch.
        count += data[np.uint64(offset)] == TAB
        offset += 1
    return count, offset


@inlined
def read_id(data: UInt8Array, start: int, end: int) -> tuple[int, int, int]:
    """Return the line type, and the integers before and after the ID's hyphen or period."""
    for offset in range(start, end):
        if data[offset] == ord("-") or data[offset] == ord("."):
            line_type = MULTIWORD if data[offset] == ord("-") else EMPTY_NODE
            return line_type, read_integer(data, start, offset), read_integer(data, offset + 1, end)
    return WORD, read_integer(data, start, end), 0


@inlined
def _check_id(line_type: int, first: int, second: int, last_word: int, range_end: int) -> int:
    if first == INVALID_INTEGER or second == INVALID_INTEGER:
        return BAD_ID
    if line_type == MULTIWORD and not range_end < first == last_word + 1 <= second:
        return BAD_RANGE
    if line_type != MULTIWORD and first != last_word + (line_type == WORD):
        return OUT_OF_ORDER
    return OK


@kernel
def _scan_lines(data: UInt8Array, index: LineIndex, tabs: Int32Array) -> tuple[int, int, int, int]:
    line_types, bounds, word_lines, offsets = index
    offset = word_count = sentence_count = row_count = last_word = range_end = 0
    offsets[0] = 0
    for line in range(len(line_types)):
        start = _skip_padding(data, offset)
        tab_count, end = _find_tabs(data, start, tabs)
        offset = end + 1
        is_comment = data[start] == ord("#")
        while end > start and _is_padding(data[end - 1]):
            if is_comment and data[end - 1] != ord("\r"):
                break
            tab_count -= data[end - 1] == TAB
            end -= 1
        bounds[line, ID], bounds[line, END] = start, end + 1
        if is_comment:
            line_types[line] = COMMENT
        elif start == end:
            line_types[line] = BREAK if row_count else STRAY
            if row_count:
                if last_word == 0 or last_word < range_end:
                    return SHORT_RANGE if last_word else NO_WORDS, line - 1, 0, 0
                sentence_count += 1
                offsets[sentence_count] = word_count
                row_count = last_word = range_end = 0
        else:
            if tab_count != END - 1:
                return COLUMN_COUNT, line, 0, 0
            for column in range(1, END):
                bounds[line, column] = tabs[column - 1] + 1
                if bounds[line, column] == bounds[line, column - 1] + 1:
                    return EMPTY_FIELD, line, 0, 0
            line_type, first, second = read_id(data, start, tabs[0])
            error = _check_id(line_type, first, second, last_word, range_end)
            if error != OK:
                return error, line, 0, 0
            line_types[line] = line_type
            row_count += 1
            if line_type == WORD:
                word_lines[word_count] = line
                word_count += 1
                last_word = first
            elif line_type == MULTIWORD:
                range_end = second
    return OK, 0, word_count, sentence_count
