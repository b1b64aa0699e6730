"""Recognizes terminal punctuation, quotation marks and list markers among graphemes."""

import numpy as np

from parser.kernels.arrays import Int32Array, UInt8Array
from parser.kernels.jit import inlined
from parser.kernels.unicode import DIGIT, LOWER, SPACE, UPPER


def _to_symbols(characters: str) -> Int32Array:
    return np.array(list(map(ord, characters)), np.int32)


# Curly quotation marks are folded to straight ones.
_TERMINALS, _QUOTES = _to_symbols(".?!…。？！؟।"), _to_symbols("\"'«»‹›」』")
_BULLETS, _DASHES = _to_symbols("*•◦▪‣●○■·"), _to_symbols("-–+")
_ROMAN_DIGITS = _to_symbols("ivx")
_MAX_NUMBER_LENGTH, _MAX_ROMAN_LENGTH, _MAX_HEADING_LEVEL = 2, 4, 6


@inlined
def _contains(symbols: Int32Array, symbol: int) -> bool:
    is_match = False
    for index in range(len(symbols)):
        is_match |= symbols[index] == symbol
    return is_match


@inlined
def is_terminal(symbol: int) -> bool:
    return _contains(_TERMINALS, symbol)


@inlined
def is_quote(symbol: int) -> bool:
    return _contains(_QUOTES, symbol)


@inlined
def is_bullet(symbol: int) -> bool:
    """Whether `symbol` marks a list item and, unlike a dash, has no use in prose."""
    return _contains(_BULLETS, symbol)


@inlined
def is_heading_marker(symbols: Int32Array, classes: UInt8Array, index: int) -> bool:
    end = index
    while symbols[end] == ord("#") and end - index < _MAX_HEADING_LEVEL:
        end += 1
    return bool(end > index and classes[end] == SPACE and classes[end + 1] == UPPER)


@inlined
def skip_list_marker(symbols: Int32Array, classes: UInt8Array, index: int) -> int:
    """Return the index after a marker (`*`, `-`, `1.`, `b)`, `(iv)`) and its space, or `index`."""
    end = index + 1
    if not is_bullet(symbols[index]) and not _contains(_DASHES, symbols[index]):
        start = end = index + (symbols[index] == ord("("))
        while classes[end] == DIGIT and end - start < _MAX_NUMBER_LENGTH:
            end += 1
        if end == start:
            while _contains(_ROMAN_DIGITS, symbols[end]) and end - start < _MAX_ROMAN_LENGTH:
                end += 1
        end += end == start and classes[end] in (LOWER, UPPER)
        is_initial = classes[start] == UPPER and end == start + 1
        is_closed = symbols[end] == ord(")") or (symbols[end] == ord(".") and not is_initial)
        if end == start or not is_closed:
            return index
        end += 1
    return end + 1 if classes[end] == SPACE else index
