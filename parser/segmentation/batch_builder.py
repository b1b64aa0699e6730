"""Writes tokens as CoNLL-U rows and indexes them. MISC holds the text's exact white space."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parser.corpus import scan
from parser.corpus.detokenize import AFTER, BEFORE, ESCAPED, ESCAPES, INSIDE, NO_SPACE
from parser.corpus.scan import END, FORM, ID, LEMMA, MISC, NEWLINE, TAB, LineIndex
from parser.kernels.arrays import Int32Array, Int64Array, UInt8Array
from parser.kernels.casing import SAME_CASE, TITLE_CASE, write_cased
from parser.kernels.hash_table import ABSENT
from parser.kernels.jit import inlined, kernel
from parser.kernels.string_array import (
    StringArray,
    copy_bytes,
    encode_constant,
    write_byte,
    write_bytes,
    write_integer,
)
from parser.kernels.unicode import (
    SPACE,
    UPPER,
    CharacterTables,
    get_char_class,
    get_character_tables,
    read_character,
)
from parser.segmentation.boundaries import PARAGRAPH, SENTENCE, WORD
from parser.segmentation.graphemes import LEADING_SPACE, Graphemes
from parser.segmentation.tokens import TokenSpans

_NEWPAR, _SENT_ID, _TEXT = map(encode_constant, ("# newpar", "# sent_id = ", "# text = "))
_EMPTY_COLUMNS, _HEX_DIGITS = encode_constant("\t_" * 7 + "\t"), encode_constant("0123456789ABCDEF")
# Upper bounds for the output buffers.
_BYTES_PER_WORD, _BYTES_PER_INPUT_BYTE, _EXTRA_LINES_PER_SENTENCE = 180, 10, 4
_NO_PREFIXES = StringArray.from_strings([])


class Expansions(NamedTuple):
    """The words of the multiword tokens that are not their words joined."""

    words: StringArray
    offsets: Int64Array  # Expansion i has the words from offsets[i] up to offsets[i + 1].

    @staticmethod
    def from_lists(expansions: Sequence[Sequence[str]]) -> Expansions:
        words = StringArray.from_strings(word for expansion in expansions for word in expansion)
        return Expansions(words, np.cumsum([0, *map(len, expansions)]))


class Numbering(NamedTuple):
    """A sentence's id is its document's prefix, and the line and column at which it starts."""

    prefixes: Sequence[str] = ()
    line: int = 1
    column: int = 1
    continues_paragraph: bool = False  # Whether the text starts inside a paragraph.


class SegmentedRows(NamedTuple):
    """CoNLL-U whose rows have only ID, FORM and MISC, with the index that `scan_lines` gives."""

    data: bytes
    line_index: LineIndex
    sentence_counts: Int64Array  # [documents]


def write_rows(
    graphemes: Graphemes,
    tokens: TokenSpans,
    expansions: Expansions,
    expansion_ids: Int32Array,
    numbering: Numbering,
) -> SegmentedRows:
    """`expansion_ids` has each token's index in `expansions`, or ABSENT."""
    word_count, bytes_per_word = len(expansion_ids), _BYTES_PER_WORD
    if len(expansions.offsets) > 1:
        used_ids = expansion_ids[expansion_ids != ABSENT]
        word_count += int(np.diff(expansions.offsets)[used_ids].sum())
        bytes_per_word += 2 * int((expansions.words.ends - expansions.words.starts).max(initial=0))
    prefixes = _NO_PREFIXES
    if any(numbering.prefixes):
        prefixes = StringArray.from_strings(numbering.prefixes)
        bytes_per_word += 4 * max(map(len, numbering.prefixes))
    text_size = max(len(graphemes.data), int(graphemes.normalized_starts[-1]))
    out = np.empty(word_count * bytes_per_word + text_size * _BYTES_PER_INPUT_BYTE, np.uint8)

    sentence_count = int(np.count_nonzero(tokens.boundaries >= SENTENCE))
    line_capacity = 2 * word_count + _EXTRA_LINES_PER_SENTENCE * sentence_count
    line_types = np.empty(line_capacity, np.uint8)
    bounds = np.empty((line_capacity, END + 1), np.int32)
    word_lines, offsets = np.empty(word_count, np.int32), np.zeros(sentence_count + 1, np.int32)
    document_starts = (graphemes.classes == LEADING_SPACE).nonzero()[0]
    sentence_counts = np.zeros(len(document_starts), np.int64)
    size, line_count = _write_documents(
        graphemes,
        tokens,
        expansions.words,
        expansions.offsets,
        expansion_ids,
        get_character_tables(),
        prefixes,
        *numbering[1:],
        document_starts,
        out,
        LineIndex(line_types, bounds, word_lines, offsets),
        sentence_counts,
    )
    index = LineIndex(
        line_types[:line_count], bounds[:line_count], word_lines[: offsets[-1]], offsets
    )
    return SegmentedRows(out[:size].tobytes(), index, sentence_counts)


@inlined
def _write_misc_item(
    tables: CharacterTables,
    key: UInt8Array,
    data: UInt8Array,
    start: int,
    end: int,
    is_ascii_only: bool,
    out: UInt8Array,
    size: int,
) -> int:
    """Write `key`, the escaped `data[start:end]` and a bar."""
    size = write_bytes(key, out, size)
    while start < end:
        code, next_start = read_character(data, start)
        escape = 0
        for index in range(len(ESCAPED)):
            escape = ESCAPES[index] if ESCAPED[index] == code else escape
        if escape:
            size = write_byte(escape, out, write_byte(ord("\\"), out, size))
        elif get_char_class(tables, code) == SPACE or (is_ascii_only and code >= 0x80):
            escape, digit_count = (ord("u"), 4) if code <= 0xFFFF else (ord("U"), 8)
            size = write_byte(escape, out, write_byte(ord("\\"), out, size))
            for shift in range(4 * digit_count - 4, -4, -4):
                size = write_byte(_HEX_DIGITS[code >> shift & 15], out, size)
        else:
            size = copy_bytes(data, start, next_start, out, size)
        start = next_start
    return write_byte(ord("|"), out, size)


@inlined
def _is_single_space(graphemes: Graphemes, index: int) -> bool:
    start = graphemes.starts[index]
    return bool(graphemes.starts[index + 1] == start + 1 and graphemes.data[start] == ord(" "))


@inlined
def _differs_from_form(graphemes: Graphemes, start: int, end: int) -> bool:
    """Whether normalization changed the graphemes from `start` up to `end`."""
    offset, normalized_offset = graphemes.starts[start], graphemes.normalized_starts[start]
    size = graphemes.starts[end] - offset
    if size != graphemes.normalized_starts[end] - normalized_offset:
        return True
    difference = 0
    for position in range(size):
        original = graphemes.data[np.uint64(offset + position)]
        difference |= original ^ graphemes.normalized[np.uint64(normalized_offset + position)]
    return difference != 0


@inlined
def _write_misc(
    graphemes: Graphemes,
    tables: CharacterTables,
    start: int,
    end: int,
    has_space_after: bool,
    out: UInt8Array,
    size: int,
) -> int:
    """Write the MISC column for the token with the graphemes from `start` up to `end`."""
    data, offsets, initial_size = graphemes.data, graphemes.starts, size
    if not has_space_after:
        size = write_byte(ord("|"), out, write_bytes(NO_SPACE, out, size))
    elif not _is_single_space(graphemes, end):
        # Empty at the end of a document: the UD validator rejects SpaceAfter=No before a newpar.
        size = _write_misc_item(
            tables, AFTER, data, offsets[end], offsets[end + 1], False, out, size
        )
    if graphemes.classes[start - 1] == LEADING_SPACE and offsets[start - 1] < offsets[start]:
        size = _write_misc_item(
            tables, BEFORE, data, offsets[start - 1], offsets[start], False, out, size
        )
    if _differs_from_form(graphemes, start, end):
        # Escaped to ASCII, so that the line is in NFC even if the original is not.
        size = _write_misc_item(tables, INSIDE, data, offsets[start], offsets[end], True, out, size)
    return size - 1 if size > initial_size else write_byte(ord("_"), out, size)


@inlined
def _write_text(graphemes: Graphemes, start: int, end: int, out: UInt8Array, size: int) -> int:
    offsets = graphemes.normalized_starts
    return copy_bytes(graphemes.normalized, offsets[start], offsets[end], out, size)


@inlined
def _end_line(index: LineIndex, line: int, line_type: int, out: UInt8Array, size: int) -> int:
    """Write a line break, and record the type and extent of line number `line`."""
    index.line_types[line] = line_type
    index.bounds[line, ID] = index.bounds[line - 1, END] if line else 0
    index.bounds[line, END] = size + 1
    return write_byte(NEWLINE, out, size)


@inlined
def _write_empty_columns(
    index: LineIndex, line: int, form_start: int, out: UInt8Array, size: int
) -> int:
    """Write the columns between FORM and MISC, and record where each column starts."""
    index.bounds[np.uint64(line), FORM] = form_start
    for column in range(LEMMA, MISC + 1):
        index.bounds[np.uint64(line), column] = size + 1 + 2 * (column - LEMMA)
    return write_bytes(_EMPTY_COLUMNS, out, size)


@inlined
def _count_words(expansions: Expansions, expansion_id: int) -> int:
    if expansion_id == ABSENT:
        return 1
    return int(expansions.offsets[expansion_id + 1] - expansions.offsets[expansion_id])


@inlined
def _write_sentence(
    graphemes: Graphemes,
    tokens: TokenSpans,
    expansions: Expansions,
    expansion_ids: Int32Array,
    tables: CharacterTables,
    token: int,
    token_end: int,
    index: LineIndex,
    sentence: int,
    line: int,
    out: UInt8Array,
    size: int,
) -> tuple[int, int]:
    """Write the rows for the spans from `token` up to `token_end`; return `size` and `line`."""
    first_word, word_id = index.offsets[sentence], 1
    while token < token_end:
        last, word_count = token, _count_words(expansions, expansion_ids[token])
        while tokens.boundaries[last] == WORD:
            last += 1
            word_count += _count_words(expansions, expansion_ids[last])
        start, end, is_multiword = tokens.starts[token], tokens.ends[last], word_count > 1
        size = write_integer(word_id, out, size)
        if is_multiword:
            size = write_integer(word_id + word_count - 1, out, write_byte(ord("-"), out, size))
        else:
            index.word_lines[first_word + word_id - 1], word_id = line, word_id + 1
        form_start = write_byte(TAB, out, size)
        size = _write_text(graphemes, start, end, out, form_start)
        size = _write_empty_columns(index, line, form_start, out, size)
        size = _write_misc(graphemes, tables, start, end, tokens.has_space_after[last], out, size)
        size = _end_line(index, line, scan.MULTIWORD if is_multiword else scan.WORD, out, size)
        line += 1
        for part in range(token, last + 1 if is_multiword else token):
            start, expansion_id = tokens.starts[part], expansion_ids[part]
            for position in range(_count_words(expansions, expansion_id)):
                form_start = write_byte(TAB, out, write_integer(word_id, out, size))
                if expansion_id == ABSENT:
                    size = _write_text(graphemes, start, tokens.ends[part], out, form_start)
                else:
                    is_capital = position == 0 and graphemes.classes[start] == UPPER
                    case = TITLE_CASE if is_capital else SAME_CASE
                    data, starts, ends = expansions.words
                    word = expansions.offsets[expansion_id] + position
                    size = write_cased(
                        tables, case, data, starts[word], ends[word], out, form_start
                    )
                size = _write_empty_columns(index, line, form_start, out, size)
                size = _end_line(index, line, scan.WORD, out, write_byte(ord("_"), out, size))
                index.word_lines[first_word + word_id - 1] = line
                word_id, line = word_id + 1, line + 1
        token = last + 1
    index.offsets[sentence + 1] = first_word + word_id - 1
    return _end_line(index, line, scan.BREAK, out, size), line + 1


@kernel
def _write_documents(
    graphemes: Graphemes,
    tokens: TokenSpans,
    expansion_words: StringArray,
    expansion_offsets: Int64Array,
    expansion_ids: Int32Array,
    tables: CharacterTables,
    prefixes: StringArray,
    first_line: int,
    first_column: int,
    continues_paragraph: bool,
    document_starts: Int64Array,
    out: UInt8Array,
    index: LineIndex,
    sentence_counts: Int64Array,
) -> tuple[int, int]:
    """Return the number of bytes and of lines written."""
    expansions = Expansions(expansion_words, expansion_offsets)
    token = sentence = line = size = 0
    for document in range(len(document_starts)):
        is_last = document + 1 == len(document_starts)
        document_end = len(graphemes.classes) if is_last else document_starts[document + 1]
        text_line, text_column = first_line, first_column
        text_offset = graphemes.starts[document_starts[document]]
        while token < len(expansion_ids) and tokens.starts[token] < document_end:
            if tokens.boundaries[token - 1] == PARAGRAPH if token else not continues_paragraph:
                size = _end_line(index, line, scan.COMMENT, out, write_bytes(_NEWPAR, out, size))
                line += 1
            for offset in range(text_offset, graphemes.starts[tokens.starts[token]]):
                byte = graphemes.data[np.uint64(offset)]
                text_line += byte == NEWLINE
                text_column = 1 if byte == NEWLINE else text_column + (byte & 0xC0 != 0x80)
            text_offset, token_end = graphemes.starts[tokens.starts[token]], token + 1
            while tokens.boundaries[token_end - 1] < SENTENCE:
                token_end += 1
            size = write_bytes(_SENT_ID, out, size)
            if len(prefixes.starts):
                prefix_start, prefix_end = prefixes.starts[document], prefixes.ends[document]
                size = copy_bytes(prefixes.data, prefix_start, prefix_end, out, size)
            size = write_byte(ord("-"), out, write_integer(text_line, out, size))
            size = _end_line(index, line, scan.COMMENT, out, write_integer(text_column, out, size))
            start, end = tokens.starts[token], tokens.ends[token_end - 1]
            size = _write_text(graphemes, start, end, out, write_bytes(_TEXT, out, size))
            size = _end_line(index, line + 1, scan.COMMENT, out, size)
            size, line = _write_sentence(
                graphemes,
                tokens,
                expansions,
                expansion_ids,
                tables,
                token,
                token_end,
                index,
                sentence,
                line + 2,
                out,
                size,
            )
            token, sentence = token_end, sentence + 1
            sentence_counts[document] += 1
    return size, line
