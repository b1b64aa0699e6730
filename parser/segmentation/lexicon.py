"""Case-insensitive lookup of spans of graphemes, for use inside kernels."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from parser.kernels.arrays import Int32Array, Int64Array, UInt8Array, UInt64Array
from parser.kernels.jit import inlined, kernel
from parser.kernels.string_array import hash_combine
from parser.kernels.unicode import LOWER, OTHER, SPACE, UPPER
from parser.segmentation.graphemes import PARAGRAPH_SPACE, find_graphemes
from parser.segmentation.tokenizer_rules import TokenizerRules

# The flags of a word in the lexicon that `build_word_lexicon` returns.
ABBREVIATION, NUMERIC_ABBREVIATION, NONFINAL, SENTENCE_STARTER, SPEECH_VERB = 1, 2, 4, 8, 16
STANDALONE, INFIX = 32, 64
_MAX_OPENING_MARKS = 2


class Lexicon(NamedTuple):
    """Maps strings to positive integers."""

    hashes: UInt64Array  # Sorted.
    values: Int64Array


def build_lexicon(entries: Mapping[str, int]) -> Lexicon:
    """The values of entries that differ only in case or typography are combined as bit sets."""
    graphemes = find_graphemes([entry.encode() for entry in entries], 1)
    hashes = np.zeros(len(entries), np.uint64)
    _hash_documents(graphemes.symbols, graphemes.classes, hashes)
    distinct_hashes, indices = np.unique(hashes, return_inverse=True)
    values = np.zeros(len(distinct_hashes), np.int64)
    np.bitwise_or.at(values, indices, np.array(list(entries.values()), np.int64))
    return Lexicon(distinct_hashes, values)


def build_word_lexicon(rules: TokenizerRules, extra_abbreviations: Iterable[str] = ()) -> Lexicon:
    flags = defaultdict[str, int](int)
    for flag, words in {
        ABBREVIATION: [*rules.abbreviations, *extra_abbreviations],
        NUMERIC_ABBREVIATION: rules.numeric_abbreviations,
        NONFINAL: rules.nonfinal_words,
        SENTENCE_STARTER: rules.sentence_starters,
        SPEECH_VERB: rules.speech_verbs,
        STANDALONE: list(rules.standalone_symbols),
        INFIX: list(rules.infix_symbols),
    }.items():
        for word in words:
            flags[word] |= flag
    return build_lexicon(flags)


@inlined
def get_hash_value(lexicon: Lexicon, hash_value: np.uint64) -> int:
    """Return the value of the entry with `hash_value`, or 0."""
    low, high = 0, len(lexicon.hashes)
    while low < high:
        middle = (low + high) // 2
        if lexicon.hashes[middle] < hash_value:
            low = middle + 1
        else:
            high = middle
    if low < len(lexicon.hashes) and lexicon.hashes[low] == hash_value:
        return int(lexicon.values[low])
    return 0


@inlined
def get_span_value(lexicon: Lexicon, symbols: Int32Array, start: int, end: int) -> int:
    """Return the value of the graphemes from `start` up to `end`, or 0."""
    hash_value = np.uint64(1)
    for index in range(start, end):
        hash_value = hash_combine(hash_value, symbols[index])
    return get_hash_value(lexicon, hash_value)


@inlined
def is_sentence_starter(
    lexicon: Lexicon, symbols: Int32Array, classes: UInt8Array, index: int
) -> bool:
    """Whether a sentence starter in title case begins at `index`, after any opening marks."""
    for _ in range(_MAX_OPENING_MARKS):
        index += classes[index] == OTHER
    if classes[index] != UPPER:
        return False
    end = index + 1
    while classes[end] == LOWER:
        end += 1
    if classes[end] == UPPER or (end == index + 1 and classes[end] != SPACE):  # As in an initial.
        return False
    return get_span_value(lexicon, symbols, index, end) & SENTENCE_STARTER != 0


@kernel
def _hash_documents(symbols: Int32Array, classes: UInt8Array, hashes: UInt64Array) -> None:
    document = -1
    for index in range(len(symbols)):
        if classes[index] > PARAGRAPH_SPACE:
            document += 1
            hashes[document] = 1
        elif classes[index] < PARAGRAPH_SPACE:
            hashes[document] = hash_combine(hashes[document], symbols[index])
