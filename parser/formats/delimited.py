"""Delimited text that is safe to open in a spreadsheet."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

import numpy as np

from parser.corpus.columns import count_bytes, join_rows
from parser.corpus.scan import COLUMNS, NEWLINE, TAB
from parser.errors import InputError, Location
from parser.formats.base import write_pieces
from parser.formats.table import IdCounter, WordTable, take_strings
from parser.kernels.arrays import UInt8Array
from parser.kernels.jit import inlined, kernel
from parser.kernels.string_array import StringArray, make_read_only, write_byte

# Those of the R package udpipe.
HEADER = (
    *("doc_id", "paragraph_id", "sentence_id", "sentence", "token_id", "token", "lemma"),
    *("upos", "xpos", "feats", "head_token_id", "dep_rel", "deps", "misc"),
)
MAX_SENTENCE_WORDS = 10_000  # Each row repeats the text, so the size is quadratic in the length.

_QUOTE = ord('"')


def write_word_tables(
    results: Iterable[list[WordTable]], stream: IO[bytes], separator: str
) -> None:
    write_pieces(format_word_tables(itertools.chain.from_iterable(results), separator), stream)


def format_word_tables(tables: Iterable[WordTable], separator: str) -> Iterator[bytes]:
    if separator not in (",", ";", "\t"):
        raise InputError(f"separator must be a comma, a semicolon or a tab, got {separator!r}")
    yield f"{separator.join(HEADER)}\n".encode()
    counter = IdCounter()
    for table in tables:
        _check_sentence_lengths(table)
        rows, words, is_present = table.get_row_indices()
        document_ids, *numbers = counter.assign_ids(table)
        texts = (" ".join(row.text.split()) for row in table.sentences)
        sentence_columns = (
            StringArray.from_strings(document_ids),
            *map(StringArray.from_integers, map(np.ascontiguousarray, numbers)),
            StringArray.from_strings(texts),
        )
        columns = [escape_cells(column, separator).take(rows) for column in sentence_columns]
        for name in COLUMNS:
            column = take_strings(table.get_values(name), words, is_present)
            columns.append(escape_cells(column, separator))
        yield join_rows(tuple(columns), ord(separator), NEWLINE).tobytes()


def format_rows(rows: Sequence[Sequence[str]], separator: str) -> bytes:
    """Format rows of equal length as delimited text."""
    cells = escape_cells(StringArray.from_strings(itertools.chain(*rows)), separator).to_list()
    lines = itertools.batched(cells, len(rows[0]), strict=True) if rows else ()
    return "".join([f"{separator.join(line)}\n" for line in lines]).encode()


def escape_cells(column: StringArray, separator: str) -> StringArray:
    """Quote cells as RFC 4180 does, and put an apostrophe before a spreadsheet formula."""
    data = np.empty(2 * count_bytes(column) + 3 * column.size, np.uint8)
    result = StringArray(data, np.empty(column.size, np.int32), np.empty(column.size, np.int32))
    _escape_cells(column, ord(separator), result)
    make_read_only(data)
    return result


def _check_sentence_lengths(table: WordTable) -> None:
    for sentence in np.flatnonzero(np.diff(table.word_offsets) > MAX_SENTENCE_WORDS):
        sent_id = next(row.sent_id for row in table.sentences if row.sentence == sentence)
        raise InputError(
            f"CSV and TSV take sentences of up to {MAX_SENTENCE_WORDS:,} words; use parquet",
            Location(table.file_name, sentence_id=sent_id or None),
        )


@inlined
def _is_formula(data: UInt8Array, start: int, end: int) -> bool:
    """A lone symbol and a signed number are not formulas."""
    if end - start < 2:
        return False
    first = data[start]
    if first == ord("+") or first == ord("-"):
        for offset in range(start + 1, end):
            if not (ord("0") <= data[offset] <= ord("9") or data[offset] == ord(".")):
                return True
        return bool(data[end - 1] == ord("."))
    return bool(first == ord("=") or first == ord("@") or first == TAB or first == ord("\r"))


@kernel
def _escape_cells(column: StringArray, separator: int, out: StringArray) -> None:
    offset = 0
    for row in range(len(column.starts)):
        start, end, needs_quotes = column.starts[row], column.ends[row], False
        for index in range(start, end):
            byte = column.data[index]
            # In some locales a spreadsheet also splits cells at a semicolon.
            needs_quotes |= byte == separator or byte == _QUOTE or byte == ord(";") or byte < 0x20
        out.starts[row] = offset
        if needs_quotes:
            offset = write_byte(_QUOTE, out.data, offset)
        if _is_formula(column.data, start, end):
            offset = write_byte(ord("'"), out.data, offset)
        for index in range(start, end):
            offset = write_byte(column.data[index], out.data, offset)
            if column.data[index] == _QUOTE:
                offset = write_byte(_QUOTE, out.data, offset)
        if needs_quotes:
            offset = write_byte(_QUOTE, out.data, offset)
        out.ends[row] = offset
