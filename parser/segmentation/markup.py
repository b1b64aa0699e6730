"""The prose of a marked-up document, with each character's offsets in the source."""

import re
from typing import NamedTuple

import numpy as np

from parser.kernels.arrays import Int64Array

_SEPARATORS = NO_SEPARATOR, WORD_SEPARATOR, LINE_SEPARATOR, BLOCK_SEPARATOR = "", " ", "\n", "\n\n"
_WORD_RUN = re.compile(r"[^ \t\n\r\f]+(?: [^ \t\n\r\f]+)*")


class Prose(NamedTuple):
    text: str  # In the `text` input format: a blank line separates blocks.
    source_spans: Int64Array  # [characters, 2]: where each character starts and ends in the source
    code_spans: Int64Array  # [spans, 2]: where each piece of inline code starts and ends in `text`

    def get_code_byte_spans(self, start: int, chunk: str) -> Int64Array:
        """Return the UTF-8 offsets of the inline code in `chunk`, which is at `start` in `text`."""
        first = self.code_spans[:, 1].searchsorted(start, side="right")
        last = self.code_spans[:, 0].searchsorted(start + len(chunk))
        data = np.frombuffer(chunk.encode() + b" ", np.uint8)
        byte_offsets = np.flatnonzero(data & 0xC0 != 0x80)
        spans: Int64Array = byte_offsets[(self.code_spans[first:last] - start).clip(0, len(chunk))]
        return spans


class ProseBuilder:
    """Collects text and collapses its white space, as a browser does."""

    def __init__(self) -> None:
        self._parts, self._length, self._separator = list[str](), 0, NO_SEPARATOR
        # For each part: its first character's source span, and the step to the next character's.
        self._part_spans = list[tuple[int, int, int]]()
        self._code_spans = list[tuple[int, int]]()
        self._code_depth, self._extends_code = 0, False

    def add_separator(self, separator: str) -> None:
        """Of adjacent separators the strongest remains, and two line separators end a block."""
        if separator == self._separator == LINE_SEPARATOR:
            separator = BLOCK_SEPARATOR
        self._separator = max(self._separator, separator, key=_SEPARATORS.index)
        if separator == BLOCK_SEPARATOR:  # An unclosed code element ends with its block.
            self._code_depth, self._extends_code = 0, False

    def add_text(self, text: str, source_start: int) -> None:
        """Add `text`, which the source has verbatim at `source_start`."""
        end = 0
        for run in _WORD_RUN.finditer(text):
            if run.start() > end:
                self.add_separator(WORD_SEPARATOR)
            start, end = source_start + run.start(), run.end()
            self._add_part(run[0], start, start + 1, 1)
        if end < len(text):
            self.add_separator(WORD_SEPARATOR)

    def add_decoded_text(self, text: str, source_start: int, source_end: int) -> None:
        """Add the value of the entity or escape from `source_start` up to `source_end`."""
        if _WORD_RUN.search(text):
            self._add_part(text, source_start, source_end, 0)
        else:
            self.add_separator(WORD_SEPARATOR)

    def begin_code(self) -> None:
        self._code_depth += 1

    def end_code(self) -> None:
        self._code_depth = max(0, self._code_depth - 1)
        self._extends_code &= self._code_depth > 0

    def build_prose(self) -> Prose:
        lengths = np.array(list(map(len, self._parts)), np.int64)
        part_spans = np.array(self._part_spans, np.int64).reshape(-1, 3).repeat(lengths, axis=0)
        positions = np.arange(self._length) - (np.cumsum(lengths) - lengths).repeat(lengths)
        source_spans = part_spans[:, :2] + (positions * part_spans[:, 2])[:, None]
        code_spans = np.array(self._code_spans, np.int64).reshape(-1, 2)
        return Prose("".join(self._parts), source_spans, code_spans)

    def _add_part(self, text: str, source_start: int, source_end: int, step: int) -> None:
        if self._separator and self._parts:  # A separator has an empty span before the next part.
            self._parts.append(self._separator)
            self._part_spans.append((source_start, source_start, 0))
            self._length += len(self._separator)
        if self._code_depth:
            start = self._code_spans.pop()[0] if self._extends_code else self._length
            self._code_spans.append((start, self._length + len(text)))
            self._extends_code = True
        self._parts.append(text)
        self._part_spans.append((source_start, source_end, step))
        self._length, self._separator = self._length + len(text), NO_SEPARATOR
