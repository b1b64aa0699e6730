"""Corrects the splitter where punctuation and the lexicon decide a sentence end."""

from parser.kernels.arrays import BoolArray, Int32Array, Int64Array, UInt8Array, UInt64Array
from parser.kernels.jit import inlined, kernel
from parser.kernels.unicode import DIGIT, LETTER, LOWER, OTHER, UPPER
from parser.segmentation.boundaries import PARAGRAPH, SENTENCE, TOKEN
from parser.segmentation.graphemes import Graphemes, is_space
from parser.segmentation.lexicon import (
    ABBREVIATION,
    NONFINAL,
    NUMERIC_ABBREVIATION,
    SPEECH_VERB,
    Lexicon,
    get_span_value,
    is_sentence_starter,
)
from parser.segmentation.line_breaks import has_line_break, is_break_at_line_end
from parser.segmentation.punctuation import is_quote, is_terminal, skip_list_marker
from parser.segmentation.tokens import TokenSpans

_MAX_SPEAKER_TOKENS = 3
_MAX_LABEL_LENGTH = 4  # Text this short, such as `P.S.`, may introduce a sentence.
_MAX_CITATION_LENGTH, _MAX_CITATION_COUNT = 24, 8


def mark_sentence_ends(
    graphemes: Graphemes, tokens: TokenSpans, lexicon: Lexicon, is_predicted_end: BoolArray
) -> None:
    """Set `tokens.boundaries` to SENTENCE where a rule says so, or else `is_predicted_end` does."""
    _mark_sentence_ends(graphemes, tokens, *lexicon, is_predicted_end)


@inlined
def _skip_citations(symbols: Int32Array, classes: UInt8Array, index: int) -> int:
    """Return the end of the markers such as `[3][4]` that start at `index`."""
    for _ in range(_MAX_CITATION_COUNT):
        if symbols[index] != ord("["):
            break
        end = index + 1
        while (
            end - index < _MAX_CITATION_LENGTH
            and classes[end] <= OTHER
            and symbols[end] != ord("]")
        ):
            end += 1
        if symbols[end] != ord("]"):
            break
        index = end + 1
    return index


@inlined
def _find_citation_end(
    symbols: Int32Array, classes: UInt8Array, sentence_start: int, index: int
) -> int:
    """Return the end of the markers after terminal punctuation that ends at `index`, or 0."""
    if not is_terminal(symbols[index - 1 - is_quote(symbols[index - 1])]):
        return 0
    start = index + is_space(classes[index])
    # After a space, a marker could also be an editor's note or start an entry of a reference list.
    if start > index and (classes[start + 1] != DIGIT or symbols[sentence_start] == ord("[")):
        return 0
    end = _skip_citations(symbols, classes, start)
    return end if end > start else 0


@inlined
def _is_speech_tag(graphemes: Graphemes, tokens: TokenSpans, lexicon: Lexicon, first: int) -> bool:
    """Whether the tokens from `first` start in lower case, or are a name and a speech verb."""
    symbols, classes = graphemes.symbols, graphemes.classes
    if classes[tokens.starts[first]] == LOWER:
        return True
    for token in range(first, first + _MAX_SPEAKER_TOKENS):
        if classes[tokens.starts[token]] != UPPER or tokens.boundaries[token] == PARAGRAPH:
            break
        if (
            get_span_value(lexicon, symbols, tokens.starts[token + 1], tokens.ends[token + 1])
            & SPEECH_VERB
        ):
            return not is_sentence_starter(lexicon, symbols, classes, tokens.starts[first])
    return False


@inlined
def _correct_prediction(
    graphemes: Graphemes,
    tokens: TokenSpans,
    lexicon: Lexicon,
    token: int,
    sentence_start: int,
    is_end: bool,
) -> bool:
    """Return whether a sentence ends after `token`, which ends in punctuation before a space."""
    symbols, classes = graphemes.symbols, graphemes.classes
    start, end, next_start = tokens.starts[token], tokens.ends[token], tokens.starts[token + 1]
    if is_quote(symbols[end - 1]) and symbols[end - 2] in (ord("?"), ord("!")):
        return is_end and not _is_speech_tag(graphemes, tokens, lexicon, token + 1)
    if symbols[end - 1] != ord(".") or is_space(classes[end - 2]) or symbols[end - 2] == ord("."):
        return is_end
    if end - sentence_start == 2 and classes[sentence_start] == UPPER:  # An initial or a label.
        return False
    flags = get_span_value(lexicon, symbols, start, end) if end - start > 1 else 0
    if not flags & NONFINAL and is_sentence_starter(lexicon, symbols, classes, next_start):
        return is_end or end - sentence_start > _MAX_LABEL_LENGTH
    if flags & ABBREVIATION or (flags & NUMERIC_ABBREVIATION and classes[next_start] == DIGIT):
        return False
    item_start = skip_list_marker(symbols, classes, next_start)
    if item_start > next_start and classes[item_start] == UPPER:
        is_in_list = skip_list_marker(symbols, classes, sentence_start) > sentence_start
        return is_end or is_in_list or is_sentence_starter(lexicon, symbols, classes, item_start)
    return is_end


@kernel
def _mark_sentence_ends(
    graphemes: Graphemes,
    tokens: TokenSpans,
    hashes: UInt64Array,
    values: Int64Array,
    is_predicted_end: BoolArray,
) -> None:
    lexicon, symbols, classes = Lexicon(hashes, values), graphemes.symbols, graphemes.classes
    starts_sentence = starts_line = True
    sentence_start = line_start = marker_end = citation_end = 0
    for token in range(len(tokens.starts)):
        start, end, boundary = tokens.starts[token], tokens.ends[token], tokens.boundaries[token]
        if starts_sentence:
            sentence_start, marker_end = start, skip_list_marker(symbols, classes, start)
        if starts_line:
            line_start = start
        starts_sentence = starts_line = boundary == PARAGRAPH
        if boundary != TOKEN:
            continue
        is_end, has_space = is_predicted_end[token], tokens.has_space_after[token]
        if symbols[end + has_space] == ord("[") and end > citation_end and classes[start] == OTHER:
            citation_end = _find_citation_end(symbols, classes, sentence_start, end)
        if end < max(marker_end, citation_end):
            is_end = False
        elif has_space and end == citation_end:
            is_end = is_end or (classes[end + 1] in (UPPER, LETTER))
        elif has_space and classes[end - 1] == OTHER:
            is_end = _correct_prediction(graphemes, tokens, lexicon, token, sentence_start, is_end)
        if has_space and has_line_break(graphemes, end):
            starts_line = True
            if not is_end:
                is_nonfinal = get_span_value(lexicon, symbols, start, end) & NONFINAL != 0
                is_end = is_break_at_line_end(
                    graphemes, lexicon, sentence_start, line_start, end, is_nonfinal
                )
        if is_end:
            tokens.boundaries[token], starts_sentence = SENTENCE, True
