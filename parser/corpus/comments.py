"""The comment lines of a batch's sentences."""

import itertools
from typing import NamedTuple

import numpy as np

from parser.corpus.batch import Batch
from parser.corpus.columns import find_byte
from parser.corpus.scan import BREAK, COMMENT, ID, MISC, TAB
from parser.kernels.arrays import Int64Array, UInt8Array
from parser.kernels.jit import inlined, kernel
from parser.kernels.string_array import StringArray


class Comments(NamedTuple):
    lines: StringArray  # With the `#`. Those past `offsets[-1]` follow the last sentence.
    offsets: Int64Array  # Sentence i has the lines from `offsets[i]` up to `offsets[i + 1]`.

    @staticmethod
    def from_batch(batch: Batch) -> Comments:
        lines = batch.find_lines(COMMENT)
        offsets = np.zeros(batch.sentence_count + 1, np.int64)
        offsets[1:] = lines.searchsorted(batch.find_lines(BREAK))
        return Comments(batch.get_column(ID, MISC, lines), offsets)

    @staticmethod
    def from_lists(groups: list[list[str]]) -> Comments:
        """The inverse of `to_lists`."""
        lines = StringArray.from_strings(itertools.chain.from_iterable(groups))
        return Comments(lines, np.cumsum([0, *map(len, groups[:-1])], dtype=np.int64))

    def to_lists(self) -> list[list[str]]:
        """Return each sentence's lines, and then a list of those after the last sentence."""
        lines = self.lines.to_list()
        bounds = itertools.pairwise([*self.offsets.tolist(), len(lines)])
        return [lines[start:end] for start, end in bounds]

    def split_lines(self) -> tuple[StringArray, StringArray]:
        """Return each line's key and value. The value is empty if there is no equals sign."""
        data, starts, ends = self.lines
        keys, values = (StringArray(data, starts.copy(), ends.copy()) for _ in range(2))
        _split_lines(keys, values)
        return keys, values

    def find_values(self, *keys: str) -> tuple[Int64Array, StringArray]:
        """Return the sentence index and the value of each line that has one of `keys`."""
        all_keys, values = self.split_lines()
        hashes = all_keys.compute_hashes()[: self.offsets[-1]]
        lines = np.isin(hashes, StringArray.from_strings(keys).compute_hashes()).nonzero()[0]
        return self.offsets.searchsorted(lines, side="right") - 1, values.take(lines)

    def get_values(self, key: str) -> StringArray:
        """Return each sentence's value for `key`, or the empty string."""
        sentences, values = self.find_values(key)
        starts, ends = np.zeros((2, len(self.offsets) - 1), np.int32)
        starts[sentences], ends[sentences] = values.starts, values.ends
        return StringArray(values.data, starts, ends)


@inlined
def _strip_range(data: UInt8Array, start: int, end: int) -> tuple[int, int]:
    while start < end and (data[start] == ord(" ") or data[start] == TAB):
        start += 1
    while start < end and (data[end - 1] == ord(" ") or data[end - 1] == TAB):
        end -= 1
    return start, end


@kernel
def _split_lines(keys: StringArray, values: StringArray) -> None:
    for line in range(len(keys.starts)):
        start, end = keys.starts[line] + 1, keys.ends[line]
        equals = find_byte(keys.data, start, end, ord("="))
        keys.starts[line], keys.ends[line] = _strip_range(keys.data, start, equals)
        values.starts[line], values.ends[line] = _strip_range(keys.data, min(equals + 1, end), end)
