"""Distinguishes the end of a heading or list item from a line break in hard-wrapped prose.

Wrapping breaks a line only when the next word does not fit. A line that had room for that word
was therefore broken on purpose. The decision reads only the two lines around the break, and at
most MAX_LINE_LENGTH graphemes of each.
"""

from parser.kernels.jit import inlined
from parser.kernels.unicode import DIGIT, LETTER, OTHER, SPACE, UPPER
from parser.segmentation.graphemes import PARAGRAPH_SPACE, Graphemes
from parser.segmentation.lexicon import Lexicon, is_sentence_starter
from parser.segmentation.punctuation import (
    is_bullet,
    is_heading_marker,
    is_quote,
    is_terminal,
    skip_list_marker,
)

MAX_LINE_LENGTH = 100
# How much of the next line's length a short line may fill. Wrapping by hand or in a proportional
# font is ragged, and caseless scripts give no evidence from capitalization.
_MAX_FILL, _MAX_CASELESS_FILL = 0.75, 0.5


@inlined
def has_line_break(graphemes: Graphemes, index: int) -> bool:
    is_match = False
    for offset in range(graphemes.starts[index], graphemes.starts[index + 1]):
        is_match |= graphemes.data[offset] == ord("\n") or graphemes.data[offset] == ord("\r")
    return is_match


@inlined
def _measure_line(graphemes: Graphemes, start: int) -> tuple[int, int]:
    """Return the end of the first word of the line at `start`, and the end of the line."""
    word_end, end = 0, start
    while end - start < MAX_LINE_LENGTH and graphemes.classes[end] < PARAGRAPH_SPACE:
        char_class = graphemes.classes[end]
        if word_end == 0 and (char_class == SPACE or (char_class == LETTER and end > start + 1)):
            word_end = end
        if char_class == SPACE and has_line_break(graphemes, end):
            break
        end += 1
    return word_end if word_end else end, end


@inlined
def is_break_at_line_end(
    graphemes: Graphemes,
    lexicon: Lexicon,
    sentence_start: int,
    line_start: int,
    line_end: int,
    ends_in_nonfinal_word: bool,
) -> bool:
    """Whether the line break at grapheme `line_end` ends the sentence from `sentence_start`."""
    symbols, classes, next_start = graphemes.symbols, graphemes.classes, line_end + 1
    if is_heading_marker(symbols, classes, line_start) or is_heading_marker(
        symbols, classes, next_start
    ):
        return True
    word_end, next_end = _measure_line(graphemes, next_start)
    fill = (line_end - line_start + 1 + word_end - next_start) / (next_end - next_start)
    last_symbol, is_one_line = symbols[line_end - 1], sentence_start == line_start
    if skip_list_marker(symbols, classes, next_start) > next_start:
        is_item = skip_list_marker(symbols, classes, sentence_start) > sentence_start
        precedes_item = classes[next_end] == SPACE and (
            skip_list_marker(symbols, classes, next_end + 1) > next_end + 1
        )
        # An enumeration inside a sentence usually has markers such as `(1)`.
        is_introduced = (last_symbol == ord(":") and symbols[next_start] != ord("(")) or (
            is_terminal(last_symbol) and not ends_in_nonfinal_word
        )
        if is_item or is_introduced or is_bullet(symbols[next_start]):
            return True
        return (precedes_item or fill <= _MAX_FILL) and not ends_in_nonfinal_word
    if ends_in_nonfinal_word or last_symbol in (ord("-"), ord(";")):
        return False
    is_starter = is_sentence_starter(lexicon, symbols, classes, next_start)
    if last_symbol == ord(","):  # As in a salutation.
        return is_starter and is_one_line and fill <= _MAX_FILL
    next_last = next_end - 1 - is_quote(symbols[next_end - 1])
    next_is_complete = classes[next_end] == PARAGRAPH_SPACE or is_terminal(symbols[next_last])
    if is_starter:
        is_item = skip_list_marker(symbols, classes, line_start) > line_start
        return fill <= 1 or (is_one_line and (next_is_complete or is_item))
    first_class = classes[next_start + (classes[next_start] == OTHER)]
    if first_class == UPPER:
        return fill <= (1.0 if is_one_line and next_is_complete else _MAX_FILL)
    return first_class in (LETTER, DIGIT) and is_one_line and fill <= _MAX_CASELESS_FILL
