"""Dictionary matches around a boundary candidate: the best features in scripts without spaces."""

import numpy as np

from parser.kernels.arrays import IntArray, UInt64Array
from parser.kernels.hash_table import ABSENT, HashIndex
from parser.kernels.jit import inlined, kernel
from parser.kernels.string_array import hash_combine, hash_pairs
from parser.kernels.unicode import LETTER
from parser.segmentation.graphemes import Graphemes

_MIN_LENGTH, _MAX_LENGTH = 2, 4
# Spans that end at a candidate, start at it, or cross it, as (start, end) relative to it.
_ENDING_SPANS = [(-length, 0) for length in range(_MIN_LENGTH, _MAX_LENGTH + 1)]
_STARTING_SPANS = [(0, -start) for start, _ in _ENDING_SPANS]
_CROSSING_SPANS = [(start + end, end) for start, _ in _ENDING_SPANS for end in range(1, -start)]
_SPANS = np.array(_ENDING_SPANS + _STARTING_SPANS + _CROSSING_SPANS)
_SPAN_MASKS = np.array([0o0007, 0o0070, 0o7700, 0o0077, 0o7777])  # One feature for each subset.
_NO_WORD = 0


def hash_dictionary_words(graphemes: Graphemes, starts: IntArray, ends: IntArray) -> UInt64Array:
    """Return a hash for each span of graphemes, or 0 unless it is 2 to 4 caseless letters."""
    hashes = np.empty(starts.shape, np.uint64)
    _hash_spans(graphemes, starts.ravel(), ends.ravel(), hashes.ravel())
    return hashes


def extract_dictionary_features(
    dictionary: HashIndex, graphemes: Graphemes, candidates: IntArray
) -> UInt64Array:
    """Return feature hashes of shape [candidates, 5]."""
    starts, ends = (candidates[:, None] + offsets for offsets in _SPANS.T)
    is_match = dictionary.find_ids(hash_dictionary_words(graphemes, starts, ends)) != ABSENT
    match_bits = is_match @ (1 << np.arange(len(_SPANS)))
    return hash_pairs(_SPAN_MASKS.astype(np.uint64), 1 + (match_bits[:, None] & _SPAN_MASKS))


def build_dictionary(word_hashes: UInt64Array) -> HashIndex:
    return HashIndex(word_hashes[word_hashes != _NO_WORD])


@inlined
def _hash_span(graphemes: Graphemes, start: int, end: int) -> np.uint64:
    if start < 0 or end > len(graphemes.classes) or not _MIN_LENGTH <= end - start <= _MAX_LENGTH:
        return np.uint64(_NO_WORD)
    hash_value = np.uint64(1)
    for index in range(start, end):
        if graphemes.classes[index] != LETTER:
            return np.uint64(_NO_WORD)
        hash_value = hash_combine(hash_value, graphemes.symbols[index])
    return hash_value


@kernel
def _hash_spans(
    graphemes: Graphemes, starts: IntArray, ends: IntArray, hashes: UInt64Array
) -> None:
    for index in range(len(hashes)):
        hashes[index] = _hash_span(graphemes, starts[index], ends[index])
