"""Decides token boundaries from the lexicon: abbreviations, symbols and token exceptions."""

from collections.abc import Mapping, Sequence

import numpy as np

from parser.kernels.arrays import BoolArray, Int32Array, Int64Array, UInt8Array, UInt64Array
from parser.kernels.jit import inlined, kernel
from parser.kernels.string_array import hash_combine
from parser.kernels.unicode import DIGIT, LETTER, LOWER, OTHER, SPACE
from parser.segmentation.boundaries import NO_BOUNDARY, TOKEN, UNDECIDED, WORD
from parser.segmentation.graphemes import PARAGRAPH_SPACE, Graphemes, find_graphemes, is_space
from parser.segmentation.lexicon import (
    ABBREVIATION,
    INFIX,
    NONFINAL,
    NUMERIC_ABBREVIATION,
    STANDALONE,
    Lexicon,
    build_lexicon,
    get_hash_value,
    get_span_value,
    is_sentence_starter,
)

MAX_EXCEPTION_LENGTH = 62  # In graphemes: an entry's split offsets are the bits of an int64.
_MAX_ABBREVIATION_LENGTH = 20
_MIN_WORD_LENGTH = 4  # A shorter word before a period may be an unknown abbreviation.


def build_exception_lexicon(exceptions: Mapping[str, Sequence[str]]) -> Lexicon:
    """In an entry's value, bit i is set if a word starts i graphemes into the token."""
    entries = {}
    for token, words in exceptions.items():
        lengths = [len(find_graphemes([word.encode()], 1).symbols) - 2 for word in words]
        entries[token] = sum(1 << offset for offset in np.cumsum([0, *lengths[:-1]]).tolist())
    return build_lexicon(entries)


def apply_lexicon_rules(graphemes: Graphemes, lexicon: Lexicon, boundaries: UInt8Array) -> None:
    """Attach its period to an abbreviation; detach symbols and the punctuation after a word."""
    _apply_lexicon_rules(graphemes.symbols, graphemes.classes, *lexicon, boundaries)


def complete_infixes(graphemes: Graphemes, lexicon: Lexicon, boundaries: UInt8Array) -> None:
    """Make both sides of an infix symbol or period agree where only one has a boundary."""
    _complete_infixes(graphemes.symbols, graphemes.classes, *lexicon, boundaries)


def apply_exceptions(
    graphemes: Graphemes,
    exceptions: Lexicon,
    addresses: list[tuple[int, int]],
    boundaries: UInt8Array,
) -> None:
    """Replace the boundaries in each longest match that has no edge inside a word or an address."""
    is_in_address = np.zeros(len(boundaries), bool)
    for start, end in addresses:
        is_in_address[start + 1 : end] = True
    _apply_exceptions(graphemes.symbols, graphemes.classes, *exceptions, is_in_address, boundaries)


@inlined
def _is_letter(char_class: int) -> bool:
    return char_class >= LOWER and char_class <= LETTER


@inlined
def _is_inside_word(classes: UInt8Array, index: int) -> bool:
    """Caseless letters are excluded, as their scripts may have no spaces."""
    left, right = classes[index - 1], classes[index]
    return bool(
        min(left, right) >= LOWER and max(left, right) <= DIGIT and LETTER not in (left, right)
    )


@inlined
def _continues_sentence(
    lexicon: Lexicon, symbols: Int32Array, classes: UInt8Array, flags: int, end: int
) -> bool:
    """Whether the sentence continues after an abbreviation with `flags` that ends at `end`."""
    next_index = end + (classes[end] == SPACE)
    if classes[next_index] == DIGIT:
        return True
    if not flags & ABBREVIATION:
        return False
    if classes[end] == SPACE:
        return flags & NONFINAL != 0 or not is_sentence_starter(
            lexicon, symbols, classes, next_index
        )
    if symbols[end] == ord("'"):
        return _is_letter(classes[end + 1])
    return symbols[end] in (ord(","), ord(";"), ord(":"), ord(")"), ord("?"), ord("/"))


@inlined
def _decide_period(
    lexicon: Lexicon, symbols: Int32Array, classes: UInt8Array, period: int, boundaries: UInt8Array
) -> None:
    start, end = period, period + 1
    while period - start < _MAX_ABBREVIATION_LENGTH and (
        _is_letter(classes[start - 1])
        or (symbols[start - 1] == ord(".") and _is_letter(classes[start - 2]))
    ):
        start -= 1
    if classes[start - 1] == DIGIT or (
        symbols[start - 1] == ord("'") and _is_letter(classes[start - 2])
    ):
        return
    flags = get_span_value(lexicon, symbols, start, end)
    if symbols[start - 1] == ord("°") and is_space(classes[end]):  # A unit, not an initial.
        boundaries[period] = TOKEN
    elif flags & (ABBREVIATION | NUMERIC_ABBREVIATION) and _continues_sentence(
        lexicon, symbols, classes, flags, end
    ):
        for index in range(start + 1, end):
            boundaries[index] = NO_BOUNDARY
        if boundaries[end] == UNDECIDED and classes[end] != DIGIT:
            boundaries[end] = WORD if symbols[end] == ord("'") else TOKEN
    elif not flags and period - start >= _MIN_WORD_LENGTH and classes[period - 1] == LOWER:
        is_final = classes[end] == PARAGRAPH_SPACE or (
            classes[end] == SPACE and is_sentence_starter(lexicon, symbols, classes, end + 1)
        )
        if is_final and symbols[period - 2] != ord(".") and symbols[period - 3] != ord("."):
            boundaries[period] = TOKEN


@kernel
def _apply_lexicon_rules(
    symbols: Int32Array,
    classes: UInt8Array,
    hashes: UInt64Array,
    values: Int64Array,
    boundaries: UInt8Array,
) -> None:
    lexicon = Lexicon(hashes, values)
    for index in range(len(symbols)):
        if classes[index] != OTHER:
            continue
        if symbols[index] in (ord(","), ord("?")):
            if classes[index - 1] == LOWER and is_space(classes[index + 1]):
                boundaries[index] = TOKEN
        elif symbols[index] == ord("."):
            if _is_letter(classes[index - 1]):
                _decide_period(lexicon, symbols, classes, index, boundaries)
        elif get_span_value(lexicon, symbols, index, index + 1) & STANDALONE:
            for edge in index, index + 1:
                if boundaries[edge] == UNDECIDED and symbols[edge - 1] != symbols[edge]:
                    boundaries[edge] = TOKEN


@kernel
def _complete_infixes(
    symbols: Int32Array,
    classes: UInt8Array,
    hashes: UInt64Array,
    values: Int64Array,
    boundaries: UInt8Array,
) -> None:
    lexicon = Lexicon(hashes, values)
    for index in range(1, len(symbols) - 1):
        before, after = boundaries[index], boundaries[index + 1]
        if classes[index] == OTHER and (before == NO_BOUNDARY) != (after == NO_BOUNDARY):
            left, right = classes[index - 1], classes[index + 1]
            is_between_words = min(left, right) >= LOWER and max(left, right) <= DIGIT
            if symbols[index] == ord("."):
                if (
                    before == NO_BOUNDARY and left == LOWER and right == LOWER
                ):  # As in numpy.linalg.
                    boundaries[index + 1] = NO_BOUNDARY
            elif is_between_words and get_span_value(lexicon, symbols, index, index + 1) & INFIX:
                boundaries[index] = boundaries[index + 1] = max(before, after)


@kernel
def _apply_exceptions(
    symbols: Int32Array,
    classes: UInt8Array,
    hashes: UInt64Array,
    values: Int64Array,
    is_in_address: BoolArray,
    boundaries: UInt8Array,
) -> None:
    exceptions, start = Lexicon(hashes, values), 0
    while start < len(symbols):
        match_end = word_starts = 0
        if not (
            is_space(classes[start]) or is_in_address[start] or _is_inside_word(classes, start)
        ):
            hash_value, end = np.uint64(1), start
            while end - start < MAX_EXCEPTION_LENGTH and not is_space(classes[end]):
                hash_value, end = hash_combine(hash_value, symbols[end]), end + 1
                value = (
                    0
                    if is_in_address[end] or _is_inside_word(classes, end)
                    else get_hash_value(exceptions, hash_value)
                )
                if value != 0:
                    match_end, word_starts = end, value
        if match_end:
            for index in range(start + 1, match_end):
                boundaries[index] = TOKEN if word_starts >> (index - start) & 1 else NO_BOUNDARY
            for edge in start, match_end + (classes[match_end] == SPACE):
                if boundaries[edge] == NO_BOUNDARY and classes[edge] < PARAGRAPH_SPACE:
                    boundaries[edge] = TOKEN
        start = max(match_end, start + 1)
