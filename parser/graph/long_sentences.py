"""Splits sentences that are too long for the decoders into windows, and joins their trees."""

import itertools
import math

import numpy as np

from parser.graph.arcs import MAX_WORDS
from parser.kernels.arrays import BoolArray, IntArray
from parser.kernels.string_array import StringArray

_MAX_WINDOW_WORDS = 100
_SENTENCE_TERMINALS = ".!?…。！？؟।"


def split_long_sentences(forms: StringArray, offsets: IntArray) -> IntArray:
    """Return `offsets` with window boundaries added to each sentence of over MAX_WORDS words.

    Such a sentence is usually unsegmented text, so windows end at sentence-final punctuation.
    """
    boundaries = []
    for sentence in np.flatnonzero(np.diff(offsets) > MAX_WORDS):
        start, end = offsets[sentence : sentence + 2].tolist()
        words = forms.take(np.arange(start, end)).to_list()
        is_terminal = np.array([not word.strip(_SENTENCE_TERMINALS) for word in words])
        run_starts = start + 1 + np.flatnonzero(is_terminal[:-1] & ~is_terminal[1:])
        for left, right in itertools.pairwise([start, *run_starts.tolist(), end]):
            count = math.ceil((right - left) / _MAX_WINDOW_WORDS)
            boundaries += [left + index * (right - left) // count for index in range(count)]
    return np.union1d(offsets, np.array(boundaries, offsets.dtype)) if boundaries else offsets


def join_window_trees(heads: IntArray, window_offsets: IntArray, offsets: IntArray) -> IntArray:
    """Make window-relative `heads` sentence-relative, in place.

    The root of each sentence's first window becomes the head of the other windows' roots, which
    crosses no arc. Returns the indices of those other roots.
    """
    roots = np.flatnonzero(heads == 0)  # One per window.
    shifts = _get_window_shifts(window_offsets, offsets)
    sentence_starts = window_offsets[:-1] - shifts
    heads += np.repeat(shifts, np.diff(window_offsets))
    first_roots = roots[window_offsets.searchsorted(sentence_starts)]
    heads[roots] = np.where(shifts > 0, first_roots - sentence_starts + 1, 0)
    return roots[shifts > 0]


def get_window_heads(
    heads: IntArray, window_offsets: IntArray, offsets: IntArray
) -> tuple[IntArray, BoolArray]:
    """Invert `join_window_trees`: return window-relative heads, and which arcs join windows."""
    shifts = np.repeat(_get_window_shifts(window_offsets, offsets), np.diff(window_offsets))
    return np.maximum(heads - shifts, 0), (shifts > 0) & (heads <= shifts)


def _get_window_shifts(window_offsets: IntArray, offsets: IntArray) -> IntArray:
    """Return the number of words before each window in its sentence."""
    starts = window_offsets[:-1]
    shifts: IntArray = starts - offsets[offsets.searchsorted(starts, "right") - 1]
    return shifts
