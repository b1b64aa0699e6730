"""A batch's surface tokens. A multiword token has several syntactic words."""

from typing import NamedTuple

import numpy as np

from parser.corpus.batch import Batch
from parser.corpus.scan import ID, MULTIWORD
from parser.kernels.arrays import BoolArray, Int32Array, IntArray


class Tokens(NamedTuple):
    lines: Int32Array
    first_words: IntArray
    sizes: IntArray  # In words.
    is_multiword: BoolArray


def read_tokens(batch: Batch) -> Tokens:
    range_lines = batch.find_lines(MULTIWORD)
    ranges = [ids.split("-") for ids in batch.get_column(ID, lines=range_lines).to_list()]
    starts = np.searchsorted(batch.index.word_lines, range_lines)
    ends = starts + np.array([int(last) - int(first) + 1 for first, last in ranges], np.int64)
    depth_changes = np.zeros(batch.word_count + 1, np.int64)
    depth_changes[starts + 1] += 1
    depth_changes[ends] -= 1
    first_words = np.flatnonzero(np.cumsum(depth_changes)[:-1] == 0)
    lines = batch.index.word_lines.copy()
    lines[starts] = range_lines
    lines = lines[first_words]
    sizes = np.diff(first_words, append=batch.word_count)
    return Tokens(lines, first_words, sizes, batch.index.line_types[lines] == MULTIWORD)
