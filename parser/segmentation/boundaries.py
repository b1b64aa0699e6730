"""Rules that decide most token boundaries, and select the candidates for the tokenizer network.

Boundary i lies before grapheme i. There is no boundary before white space.
"""

import numpy as np

from parser.kernels.arrays import UInt8Array, UInt32Array
from parser.kernels.jit import inlined, kernel
from parser.kernels.string_array import hash_combine
from parser.kernels.unicode import DIGIT, EMOJI, LOWER, SPACE, UPPER
from parser.segmentation.graphemes import Graphemes, find_graphemes, is_space
from parser.segmentation.tokenizer_rules import TokenizerRules

# Boundary types. The network predicts the first three; WORD lies inside a multiword token.
NO_BOUNDARY, WORD, TOKEN, SENTENCE, PARAGRAPH, UNDECIDED = range(6)

MAX_AFFIX_LENGTH = 6
_FILTER_SIZE = 1 << 16
_PREFIXES, _SUFFIXES, _UNSPLIT_WORDS = range(3)


def build_affix_filter(rules: TokenizerRules) -> UInt32Array:
    """Return hash tables of fingerprints for the prefixes, suffixes and unsplit words.

    A false positive for an affix, or an unsplit word lost to a collision, only adds a candidate.
    """
    affix_filter = np.zeros((3, _FILTER_SIZE), np.uint32)
    # The most frequent unsplit words are inserted last, so they survive collisions.
    for row, strings in enumerate([rules.prefixes, rules.suffixes, rules.unsplit_words[::-1]]):
        graphemes = find_graphemes([" ".join(strings).encode()], 1)
        _insert_fingerprints(graphemes, row == _SUFFIXES, affix_filter[row])
    return affix_filter


def find_space_boundaries(graphemes: Graphemes, spaces_in_words: bool = False) -> UInt8Array:
    """Return the boundary type before each grapheme, with boundaries only at white space."""
    boundaries = np.zeros(len(graphemes.classes), np.uint8)
    _mark_spaces(graphemes.classes, UNDECIDED if spaces_in_words else TOKEN, boundaries)
    return boundaries


def apply_boundary_rules(
    graphemes: Graphemes, spaces_in_words: bool, affix_filter: UInt32Array
) -> UInt8Array:
    """Return the boundary type before each grapheme; candidates are UNDECIDED."""
    boundaries = find_space_boundaries(graphemes, spaces_in_words)
    _mark_run_boundaries(graphemes, affix_filter, boundaries)
    return boundaries


def protect_span(boundaries: UInt8Array, start: int, end: int) -> None:
    """Remove the boundaries between graphemes `start` and `end`, and decide those at the edges."""
    boundaries[start + 1 : end] = NO_BOUNDARY
    for edge in start, end:
        if boundaries[edge] == UNDECIDED:
            boundaries[edge] = TOKEN


@inlined
def get_run_class(char_class: int) -> int:
    """Upper-case and lower-case letters belong to the same run."""
    return LOWER if char_class == UPPER else char_class


@inlined
def _get_bucket(hash_value: np.uint64) -> np.uint64:
    return hash_value & np.uint64(_FILTER_SIZE - 1)


@inlined
def _get_fingerprint(hash_value: np.uint64) -> np.uint32:
    return np.uint32(hash_value >> np.uint64(32) | np.uint64(1))


@kernel
def _insert_fingerprints(graphemes: Graphemes, is_reversed: bool, table: UInt32Array) -> None:
    hash_value, count = np.uint64(1), len(graphemes.classes)
    for step in range(count):
        index = count - 1 - step if is_reversed else step
        if is_space(graphemes.classes[index]):
            table[_get_bucket(hash_value)], hash_value = _get_fingerprint(hash_value), np.uint64(1)
        else:
            hash_value = hash_combine(hash_value, graphemes.symbols[index])


@kernel
def _mark_spaces(classes: UInt8Array, space_boundary: int, boundaries: UInt8Array) -> None:
    for index in range(1, len(boundaries)):
        previous_class = classes[index - 1]
        if is_space(previous_class) and not is_space(classes[index]):
            boundaries[index] = space_boundary if previous_class == SPACE else PARAGRAPH


@inlined
def _mark_affix_candidates(
    graphemes: Graphemes, affix_filter: UInt32Array, start: int, end: int, boundaries: UInt8Array
) -> None:
    run_hash = prefix_hash = suffix_hash = np.uint64(1)
    for index in range(start, end):
        run_hash = hash_combine(run_hash, graphemes.symbols[np.uint64(index)])
    if affix_filter[_UNSPLIT_WORDS, _get_bucket(run_hash)] == _get_fingerprint(run_hash):
        return
    for length in range(1, min(end - start, MAX_AFFIX_LENGTH + 1)):
        prefix_hash = hash_combine(prefix_hash, graphemes.symbols[np.uint64(start + length - 1)])
        suffix_hash = hash_combine(suffix_hash, graphemes.symbols[np.uint64(end - length)])
        if affix_filter[_PREFIXES, _get_bucket(prefix_hash)]:
            boundaries[start + length] = UNDECIDED
        if affix_filter[_SUFFIXES, _get_bucket(suffix_hash)]:
            boundaries[end - length] = UNDECIDED


@kernel
def _mark_run_boundaries(
    graphemes: Graphemes, affix_filter: UInt32Array, boundaries: UInt8Array
) -> None:
    """Mark candidates between runs of cased letters or digits, and next to affixes inside them."""
    run_start = 0
    for index in range(1, len(boundaries)):
        previous_class, char_class = graphemes.classes[index - 1], graphemes.classes[index]
        is_in_run = get_run_class(previous_class) == LOWER or previous_class == DIGIT
        if is_in_run:
            if char_class == previous_class or (previous_class == UPPER and char_class == LOWER):
                continue
            _mark_affix_candidates(graphemes, affix_filter, run_start, index, boundaries)
        run_start = index
        if not is_space(previous_class) and not is_space(char_class):
            has_emoji = previous_class == EMOJI or char_class == EMOJI
            boundaries[index] = TOKEN if has_emoji else UNDECIDED
