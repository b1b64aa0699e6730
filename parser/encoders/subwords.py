"""Tokenizes words into subwords, and splits long sequences into overlapping windows."""

import itertools
from typing import Any, NamedTuple

import numpy as np

from parser.kernels.arrays import IntArray
from parser.kernels.hash_table import HashIndex
from parser.kernels.string_array import StringArray, expand_ranges
from parser.kernels.unicode import normalize_strings

_MAX_CHARACTERS, _MAX_SUBWORDS = 64, 8  # Per word.


class SubwordWindows(NamedTuple):
    ids: IntArray  # The windows' subword IDs, concatenated, each with its special tokens.
    offsets: IntArray  # [windows + 1]
    word_indices: IntArray  # [words, 2]: the indices in `ids` of a word's first and last subword.


def build_subword_windows(
    tokenizer: Any, forms: StringArray, offsets: IntArray, size: int
) -> SubwordWindows:
    """Build windows of `size`; each subword is read from the one that gives it most context."""
    subword_ids, starts = _tokenize_words(tokenizer, forms)
    template = tokenizer.encode("a")
    inner = np.flatnonzero(np.array(template.special_tokens_mask) == 0)
    prefix_ids, suffix_ids = template.ids[: inner[0]], template.ids[inner[-1] + 1 :]
    capacity = size - len(prefix_ids) - len(suffix_ids)
    ids, window_offsets, indices = list[int](), [0], np.empty(len(subword_ids), np.int64)
    for first, end in itertools.pairwise(starts[offsets].tolist()):
        window_count = 1 + max(0, -(-(end - first - capacity) // (capacity // 2)))
        read_from = first
        for window_index in range(window_count):
            start = first + window_index * (end - first - capacity) // max(1, window_count - 1)
            stop = min(start + capacity, end)
            indices[read_from:stop] = (
                np.arange(read_from, stop) - start + len(ids) + len(prefix_ids)
            )
            ids += prefix_ids + subword_ids[start:stop].tolist() + suffix_ids
            window_offsets.append(len(ids))
            read_from = stop - capacity // 4
    edges = np.column_stack([starts[:-1], starts[1:] - 1])
    return SubwordWindows(np.array(ids), np.array(window_offsets), indices[edges])


def _tokenize_words(tokenizer: Any, forms: StringArray) -> tuple[IntArray, IntArray]:
    """Return all subword IDs, and the offsets at which the words begin."""
    types = HashIndex(forms.compute_hashes())
    words = [
        f" {form[:_MAX_CHARACTERS]}"
        for form in normalize_strings(forms.take(types.first_indices)).to_list()
    ]
    # A word of control characters alone may have no subwords.
    fallback_ids = tokenizer.encode(" ?", add_special_tokens=False).ids
    encoded = (tokenizer.encode(word, add_special_tokens=False) for word in words)
    by_type = [encoding.ids[:_MAX_SUBWORDS] or fallback_ids for encoding in encoded]
    indices, starts = expand_ranges(np.cumsum([0, *map(len, by_type)]), types.ids)
    return np.fromiter(itertools.chain.from_iterable(by_type), np.int64)[indices], starts
