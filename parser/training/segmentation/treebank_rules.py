"""Learns a treebank's tokenization conventions: affixes, multiword tokens and symbols."""

import itertools
import re
import unicodedata
from collections import Counter, defaultdict

from parser.segmentation.boundaries import MAX_AFFIX_LENGTH
from parser.segmentation.tokenizer_rules import TokenizerRules
from parser.training.segmentation.segmented_text import SegmentedText

_LETTER_RUN = re.compile(r"[^\W\d_]+(?:\0[^\W\d_]+)*")  # With NUL between adjacent segments.
_MIN_UNSPLIT_COUNT = 3
_MIN_PREFIX_COUNT = 10  # Rarer prefixes are open-class words, which do not generalize.
# Currency signs, dashes, brackets and quotation marks.
_STANDALONE_CATEGORIES = "Sc", "Pd", "Ps", "Pe", "Pi", "Pf"
_OTHER_STANDALONE_SYMBOLS = "[]`…•§¶†‡©®™±×÷≈≠≤≥←→↔⇒"
_WORD_INTERNAL_SYMBOLS = (
    "‘’“”‛\u2010\u2011\u058a\u05be\u30a0"  # Hyphens; quotes are folded to ASCII.
)
_INFIX_SYMBOLS = "-/,:&+="
_MAX_ATTACHED_FRACTION, _MAX_ONE_SIDED_FRACTION = 0.1, 0.05


def learn_treebank_rules(text: SegmentedText) -> TokenizerRules:
    prefixes, suffixes = _find_affixes(text)
    return TokenizerRules(
        spaces_in_words=any(len(form.split()) > 1 for form in text.forms),
        prefixes=prefixes,
        suffixes=suffixes,
        mwt_expansions=_find_expansions(text),
        common_words=[],
        unsplit_words=_find_unsplit_words(text),
        standalone_symbols=_find_standalone_symbols(text),
        infix_symbols=_find_infix_symbols(text),
    )


def _find_expansions(text: SegmentedText) -> dict[str, list[str]]:
    counts = defaultdict[str, Counter[tuple[str, ...]]](Counter)
    for index, words in text.expansions.items():
        counts[text.forms[index].lower()][tuple(map(str.lower, words))] += 1
    return {form: list(expansions.most_common(1)[0][0]) for form, expansions in counts.items()}


def _is_cased(character: str) -> bool:
    return character.islower() or character.isupper()


def _find_affixes(text: SegmentedText) -> tuple[list[str], list[str]]:
    """Return the strings before and after the boundaries inside runs of letters or digits."""
    prefixes, suffixes = Counter[str](), Counter[str]()
    for (left, right), separator in zip(
        itertools.pairwise(text.forms), text.separators, strict=False
    ):
        for is_in_run in () if separator else (str.isdecimal, _is_cased):
            if is_in_run(left[-1]) and is_in_run(right[0]):
                prefix = "".join(itertools.takewhile(is_in_run, left[::-1]))[::-1]
                suffix = "".join(itertools.takewhile(is_in_run, right))
                prefixes[prefix.lower()] += len(prefix) <= MAX_AFFIX_LENGTH
                suffixes[suffix.lower()] += len(suffix) <= MAX_AFFIX_LENGTH
    frequent_prefixes = [prefix for prefix, count in prefixes.items() if count >= _MIN_PREFIX_COUNT]
    return frequent_prefixes, [suffix for suffix, count in suffixes.items() if count]


def _delimit_segments(text: SegmentedText) -> str:
    """Return the text with NUL between the segments that have no space between them."""
    pairs = zip(text.forms, text.separators, strict=True)
    return "".join(form + (separator or "\0") for form, separator in pairs)


def _find_infix_symbols(text: SegmentedText) -> str:
    pattern = rf"(?<=[^\W_])(\0?)([{_INFIX_SYMBOLS}])(\0?)(?=[^\W_])"
    totals, one_sided = Counter[str](), Counter[str]()
    for left, symbol, right in re.findall(pattern, _delimit_segments(text)):
        totals[symbol] += 1
        one_sided[symbol] += left != right
    return "".join(
        symbol
        for symbol in _INFIX_SYMBOLS
        if one_sided[symbol] <= _MAX_ONE_SIDED_FRACTION * totals[symbol]
    )


def find_split_runs(text: SegmentedText) -> set[str]:
    """Return the runs of letters that contain a boundary, in lower case."""
    split_runs = set[str]()
    for run in _LETTER_RUN.findall(_delimit_segments(text).lower()):
        if "\0" in run:
            parts = run.split("\0")
            split_runs.update(map("".join, itertools.pairwise(parts)), ["".join(parts)])
    return split_runs


def _find_unsplit_words(text: SegmentedText) -> list[str]:
    """Return them with the most frequent first."""
    split_runs = find_split_runs(text)
    counts = Counter(
        form.lower() for form in text.forms if form.isalpha() and form.lower() != form.upper()
    )
    return [
        word
        for word, count in counts.most_common()
        if count >= _MIN_UNSPLIT_COUNT and word not in split_runs
    ]


def _find_standalone_symbols(text: SegmentedText) -> str:
    """A symbol that the treebank lacks follows the other symbols of its Unicode category."""
    categories = {chr(code): unicodedata.category(chr(code)) for code in range(0x80, 0x10000)}
    groups = {
        symbol: category
        for symbol, category in categories.items()
        if category in _STANDALONE_CATEGORIES and symbol not in _WORD_INTERNAL_SYMBOLS
    }
    groups |= {symbol: symbol * 3 for symbol in _OTHER_STANDALONE_SYMBOLS}
    totals, attached = Counter[str](), Counter[str]()  # By symbol and by group.
    for form, count in Counter(text.forms).items():
        for symbol in groups.keys() & set(form):
            for key in symbol, groups[symbol]:
                totals[key] += count
                attached[key] += count * any(map(str.isalnum, form))
    keys = {symbol: symbol if totals[symbol] else group for symbol, group in groups.items()}
    return "".join(
        symbol
        for symbol, key in keys.items()
        if attached[key] <= _MAX_ATTACHED_FRACTION * totals[key]
    )
