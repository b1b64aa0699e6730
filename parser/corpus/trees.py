"""Reads the HEAD column, and checks that it forms trees."""

import numpy as np

from parser.corpus.batch import Batch
from parser.corpus.scan import HEAD
from parser.kernels.arrays import Int32Array
from parser.kernels.jit import kernel

_OK, _OUT_OF_RANGE, _SECOND_ROOT, _CYCLE = range(4)


def read_heads(batch: Batch) -> Int32Array:
    """Return each word's head as a word id within its sentence; 0 is the root."""
    column = batch.get_column(HEAD)
    heads = column.parse_integers()
    error, word = _check_trees(heads, batch.offsets, np.full(batch.word_count, -1, np.int32))
    if error == _OUT_OF_RANGE:
        length = np.repeat(batch.lengths, batch.lengths)[word]
        message = f"HEAD must be an integer from 0 to {length}, got {column.get_string(word)!r}"
        raise batch.create_error(word, message)
    if error == _SECOND_ROOT:
        raise batch.create_error(word, "a second root; exactly one word must have HEAD 0")
    if error == _CYCLE:
        raise batch.create_error(word, "the heads form a cycle through this word")
    return heads


@kernel
def _check_trees(
    heads: Int32Array, offsets: Int32Array, visited_from: Int32Array
) -> tuple[int, int]:
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        root_count = 0
        for word in range(start, end):
            if not 0 <= heads[word] <= end - start:
                return _OUT_OF_RANGE, word
            root_count += heads[word] == 0
            if root_count > 1:
                return _SECOND_ROOT, word
        for word in range(start, end):
            ancestor = word
            while ancestor >= start and visited_from[ancestor] < 0:
                visited_from[ancestor] = word
                ancestor = start + heads[ancestor] - 1
            if ancestor >= start and visited_from[ancestor] == word:
                return _CYCLE, ancestor
    return _OK, 0
