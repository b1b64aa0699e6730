"""A batch of input sentences: the lossless source rows, indexed as columns."""

import copy
import functools
import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from parser.corpus import scan
from parser.errors import InputError, Location
from parser.io.files import check_utf8
from parser.kernels.arrays import BoolArray, Int32Array, IntArray
from parser.kernels.jit import kernel
from parser.kernels.string_array import StringArray, expand_ranges

_ROW_AFTER_LONE_CR = re.compile(rb"\r(?<=[^\n]\r)1(?:-\d+)?\t[^\t\n]+\t")
_SENTENCE_ID_PREFIX = b"# sent_id = "
NO_LINE_NUMBER = 0  # The `first_line` of rows made from text, which are located by sentence id.


class Chunk(NamedTuple):
    """Complete sentences, not yet scanned, and their position in a file or in Python input."""

    data: bytes
    name: str = ""
    first_line: int = 1  # With no `name`, the number of the first sentence.
    column: int = 1
    offset: int = 0  # In characters.
    continues_paragraph: bool = False


class TextOrigin(NamedTuple):
    """The documents that a batch's sentences are from."""

    document_ids: IntArray  # [sentences], ascending.
    new_documents: range  # Those that start in this batch, also those without words.
    offset: int = 0  # Characters of the first document that precede the batch.
    # For a document extracted from markup: each character's start and end offset in the source.
    source_spans: Mapping[int, IntArray] = frozendict()


class Batch:
    """Validated CoNLL-U rows. Words are indexed through the whole batch, from 0."""

    def __init__(
        self, chunk: Chunk, index: scan.LineIndex | None = None, origin: TextOrigin | None = None
    ) -> None:
        """Scan `chunk`, unless its producer supplies the `index`."""
        self.chunk, self.origin = chunk, origin
        needs_ending = index is None and not chunk.data.endswith(b"\n\n")
        self.data = np.frombuffer(chunk.data + b"\n\n" * needs_ending, np.uint8)
        self.index = self._scan_chunk() if index is None else index

    @property
    def offsets(self) -> Int32Array:
        """Sentence i has the words from `offsets[i]` up to `offsets[i + 1]`."""
        return self.index.offsets

    @property
    def lengths(self) -> Int32Array:
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def word_count(self) -> int:
        return len(self.index.word_lines)

    @property
    def sentence_count(self) -> int:
        return len(self.index.offsets) - 1

    @property
    def is_from_text(self) -> bool:
        """Whether the segmenter made the rows, which then have only ID, FORM and spacing."""
        return self.chunk.first_line == NO_LINE_NUMBER

    @property
    def byte_count(self) -> int:
        """The total size of the batch's lines, which may be a part of `data` or repeat it."""
        return int((self.index.bounds[:, scan.END] - self.index.bounds[:, scan.ID]).sum())

    def get_column(
        self, first: int, last: int | None = None, lines: Int32Array | None = None
    ) -> StringArray:
        """Return each word's value in a column, or in columns `first` to `last` with their tabs."""
        lines = self.index.word_lines if lines is None else lines
        starts, ends = np.empty(len(lines), np.int32), np.empty(len(lines), np.int32)
        last = first if last is None else last
        _gather_bounds(self.index.bounds, lines, first, last, starts, ends)
        return StringArray(self.data, starts, ends)

    def find_lines(self, line_type: int) -> Int32Array:
        lines: Int32Array = np.flatnonzero(self.index.line_types == line_type).astype(np.int32)
        return lines

    def take_sentences(self, sentences: IntArray) -> Batch:
        """Return a batch of the sentences at these indices. It shares `data` with this one."""
        lines, _ = expand_ranges(self._line_offsets, sentences)
        line_types = self.index.line_types.take(lines)
        result = copy.copy(self)
        vars(result).pop("_line_offsets")
        result.index = scan.LineIndex(
            line_types,
            self.index.bounds.take(lines, axis=0),
            (line_types == scan.WORD).nonzero()[0].astype(np.int32),
            np.concatenate([[0], self.lengths.take(sentences).cumsum()], dtype=np.int32),
        )
        if self.origin:
            result.origin = self.origin._replace(document_ids=self.origin.document_ids[sentences])
        return result

    def select_sentences(self, mask: BoolArray) -> Batch:
        return self.take_sentences(mask.nonzero()[0])

    def count_by_sentence(self, mask: BoolArray) -> Int32Array:
        """Return the number of words that `mask` selects in each sentence."""
        counts: Int32Array = np.add.reduceat(mask, self.offsets[:-1], dtype=np.int32)
        return counts

    def has_substring(self, text: bytes) -> bool:
        """A quick test for an annotation in CoNLL-U input."""
        return not self.is_from_text and text in self.chunk.data

    def get_location(self, word: int) -> Location:
        return self._locate_offset(int(self.index.bounds[self.index.word_lines[word], scan.ID]))

    def create_error(self, word: int, message: str) -> InputError:
        return InputError(message, self.get_location(word))

    @functools.cached_property
    def _line_offsets(self) -> IntArray:
        return np.append(0, self.find_lines(scan.BREAK) + 1)

    @functools.cached_property
    def _newline_offsets(self) -> IntArray:
        return np.flatnonzero(self.data == scan.NEWLINE)

    def _locate_offset(self, offset: int) -> Location:
        data, name, first_line = self.chunk[:3]
        if self.is_from_text:
            start = data.rindex(_SENTENCE_ID_PREFIX, 0, data.rindex(b"\n# text = ", 0, offset))
            sentence_id = data[start + len(_SENTENCE_ID_PREFIX) : data.index(b"\n", start)]
            return Location(name or None, sentence_id=sentence_id.decode())
        if name:
            return Location(name, first_line + int(self._newline_offsets.searchsorted(offset)))
        return Location(sentence_id=str(first_line + data.count(b"\n\n", 0, offset)))

    def _scan_chunk(self) -> scan.LineIndex:
        data, name, first_line = self.chunk[:3]
        check_utf8(data, name, first_line)
        if b"\r" in data and (match := _ROW_AFTER_LONE_CR.search(data)):
            message = "lines end in CR alone; save with LF or CRLF"
            raise InputError(message, self._locate_offset(match.start()))
        index, error, line = scan.scan_lines(self.data)
        if error == scan.OK:
            return index
        start, end = index.bounds[line, [scan.ID, scan.END]].tolist()
        message = scan.ERROR_MESSAGES.get(error) or _describe_column_count(data[start : end - 1])
        raise InputError(message, self._locate_offset(start))


def _describe_column_count(row: bytes) -> str:
    count = row.count(b"\t") + 1
    hint = "; this row has spaces in place of tabs" if len(row.split()) == 10 > count else ""
    return f"expected 10 tab-separated CoNLL-U columns, found {count}{hint}"


@kernel
def _gather_bounds(
    bounds: Int32Array,
    lines: Int32Array,
    first: int,
    last: int,
    starts: Int32Array,
    ends: Int32Array,
) -> None:
    for index in range(len(lines)):
        starts[index] = bounds[lines[index], first]
        ends[index] = bounds[lines[index], last + 1] - 1
