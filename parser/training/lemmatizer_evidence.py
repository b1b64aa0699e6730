"""Reads the lemmatizer's optional evidence: a lexicon, and word counts from plain text."""

import functools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from parser.errors import InputError, Location
from parser.io.files import FilePath, get_display_name, open_input, read_text
from parser.kernels.casing import LOWER_CASE, SAME_CASE
from parser.kernels.string_array import StringArray
from parser.kernels.unicode import (
    DIGIT,
    LETTER,
    LOWER,
    MARK,
    UPPER,
    get_character_tables,
    normalize_strings,
)
from parser.tagging.lemma_tables import CASE_CLASS_STRIDE, FREQUENCY_CLASS_STRIDE

_UPOS_TAGS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
_BLOCK_SIZE = 1 << 22
_MAX_TEXT_WORDS = 100_000  # The most frequent words, which take 5 bytes each in a model file.
_MAX_FREQUENCY_CLASS = 7
_FREQUENCY_CLASS_RATIO = 3
_MOSTLY_LOWER, _SOMETIMES_LOWER, _MOSTLY_TITLE, _MOSTLY_UPPER = range(4)


class LexiconEntry(NamedTuple):
    form: str
    lemma: str
    upos: str


@functools.cache
def _get_case_maps() -> tuple[list[int], list[int]]:
    tables = get_character_tables()
    return tables.lower.tolist(), tables.upper.tolist()


def change_case(string: str, case: int = LOWER_CASE) -> str:
    """Match the kernels, which unlike `str.lower` map each character independently."""
    if case == SAME_CASE:
        return string
    lower, upper = _get_case_maps()
    if case == LOWER_CASE:
        return string.translate(lower)
    return string[:1].translate(upper) + string[1:].translate(lower)


def normalize_words(words: Iterable[str]) -> list[str]:
    return normalize_strings(StringArray.from_strings(words)).to_list()


def _unquote_field(field: str) -> str:
    """Undo a spreadsheet's quoting. A CSV reader would misread a form that is one quote mark."""
    is_quoted = len(field) > 2 and field[0] == field[-1] == '"'
    return field[1:-1].replace('""', '"') if is_quoted else field


def read_lexicon(path: FilePath, treebank_upos: Iterable[str] = ()) -> list[LexiconEntry]:
    """Read lines of tab-separated form, lemma and UPOS. A header row may give another order."""
    valid_upos, rows = {*_UPOS_TAGS.split(), *treebank_upos}, list[LexiconEntry]()
    column_indices = list(range(len(LexiconEntry._fields)))
    for line_number, line in enumerate(re.split(r"\r\n?|\n", read_text(path)), 1):
        if not line.strip() or (line.startswith("#") and "\t" not in line):
            continue
        fields = [_unquote_field(field.strip()) for field in line.split("\t")]
        if not rows and {*LexiconEntry._fields} <= {*(names := list(map(str.lower, fields)))}:
            column_indices = list(map(names.index, LexiconEntry._fields))
            continue
        form, lemma, upos = (fields[i] if i < len(fields) else "" for i in column_indices)
        if not (form and lemma and upos):
            message = f"expected form, lemma and UPOS, separated by tabs, got {line!r}"
            raise InputError(message, Location(get_display_name(path), line_number))
        if upos.upper() not in valid_upos:
            message = f"UPOS must be one of {_UPOS_TAGS}, got {upos!r}"
            raise InputError(message, Location(get_display_name(path), line_number))
        rows.append(LexiconEntry(form, lemma, upos.upper()))
    if not rows:
        raise InputError("the lexicon has no entries", get_display_name(path))
    columns = map(normalize_words, zip(*rows, strict=True))
    return list(map(LexiconEntry, *columns, strict=True))


def count_words(paths: Sequence[FilePath]) -> Counter[str]:
    """Count the maximal runs of letters and marks, other than those that adjoin a digit."""
    token_counts: Counter[bytes] = Counter()
    for path in paths:
        with open_input(path) as stream:
            while block := stream.read(_BLOCK_SIZE) + stream.readline():
                token_counts.update(block.split())
    word_classes = (LOWER, UPPER, LETTER, MARK, DIGIT)
    word_characters = [
        code if char_class in word_classes else ord(" ")
        for code, char_class in enumerate(get_character_tables().classes.tolist())
    ]
    tokens = normalize_words(token.decode(errors="replace") for token in token_counts)
    word_counts: Counter[str] = Counter()
    for token, count in zip(tokens, token_counts.values(), strict=True):
        for word in token.translate(word_characters).split():
            word_counts[word] += count
    return Counter({word: n for word, n in word_counts.items() if not re.search(r"\d", word)})


def compute_text_evidence(word_counts: Counter[str], min_count: int) -> dict[str, int]:
    """Map each lower-cased word to the code of its frequency class and its usual case."""
    case_counts: defaultdict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
    for word, count in word_counts.items():
        lower = change_case(word)
        case_counts[lower][0 if word == lower else 1 if word[1:] == lower[1:] else 2] += count
    evidence = {}
    ranked = sorted(case_counts.items(), key=lambda item: -sum(item[1]))
    for word, (lower_count, title_count, upper_count) in ranked[:_MAX_TEXT_WORDS]:
        if (count := lower_count + title_count + upper_count) < min_count:
            break
        if lower_count >= 0.1 * count:
            case_class = _MOSTLY_LOWER if lower_count >= 0.5 * count else _SOMETIMES_LOWER
        else:
            case_class = _MOSTLY_TITLE if title_count >= upper_count else _MOSTLY_UPPER
        frequency_class = 1 + int(math.log(count / min_count, _FREQUENCY_CLASS_RATIO))
        evidence[word] = (
            FREQUENCY_CLASS_STRIDE * min(frequency_class, _MAX_FREQUENCY_CLASS)
            + CASE_CLASS_STRIDE * case_class
        )
    return evidence
