"""Learns abbreviations and other word lists from unlabeled text.

As in Punkt (Kiss and Strunk 2006), an abbreviation is a short word that usually has a period, and
a sentence starter is a word whose capitalization shows that a sentence begins.
"""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec

from parser.errors import InputError, Location
from parser.io.files import FilePath, get_display_name, open_input
from parser.segmentation.boundaries import SENTENCE
from parser.segmentation.overrides import parse_abbreviations, read_entry_lines
from parser.segmentation.tokenizer_rules import TokenizerRules
from parser.training.segmentation.segmented_text import SegmentedText

_MAX_SAMPLE_BYTES, _BLOCK_BYTES = 256 << 20, 4 << 20
_LINE_END = "\0"
_QUOTES = "\"'“”‘’«»„"
_WORD = re.compile(rf"[{_QUOTES}(\[]*([^\W\d_]+(?:\.[^\W\d_]+)*)(\.(?!\.)|[?!])?\W*")
# A comma, or a lower-case subject, shows that the sentence continues after the quotation.
_SPEECH_TAG = re.compile(rf"([,?!])[{_QUOTES}],? ([^\W\d_]+) ([^\W\d_]+)[.,]")
_MAX_ABBREVIATION_LENGTH, _MAX_DOTTED_PART_LENGTH = 6, 3
_MAX_STARTER_COUNT = 2000


class _PeriodContexts(NamedTuple):
    """How often a word and its period come before each of these."""

    line_end: Counter[str]
    starter: Counter[str]
    digit: Counter[str]


class WordCounts:
    """Occurrences of lower-cased words, by their spelling and context."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.total, self.lowercase = Counter[str](), Counter[str]()
        self.capitalized, self.sentence_initial = Counter[str](), Counter[str]()
        self.before_period, self.before_terminal = Counter[str](), Counter[str]()
        self.in_speech_tag = Counter[str]()
        self.after_period = Counter[tuple[str, str]]()  # With the text after the period's space.
        self._add_texts(texts)

    def _add_texts(self, texts: Iterable[str]) -> None:
        chunk_counts, pair_counts = Counter[str](), Counter[tuple[str, str]]()
        for text in texts:
            chunks = [_LINE_END]
            for line in text.splitlines():
                if (line_chunks := line.split()) and not _is_title_case_heading(line_chunks):
                    chunks += [*line_chunks, _LINE_END]
            chunk_counts.update(chunks)
            endings = ".?!:" + _QUOTES + _LINE_END
            pair_counts.update(
                pair for pair in itertools.pairwise(chunks) if pair[0][-1] in endings
            )
            self.in_speech_tag.update(
                verb
                for mark, subject, verb in _SPEECH_TAG.findall(text)
                if verb.islower() and (mark == "," or subject.islower())
            )
        matches = {
            chunk: match.groups() for chunk in chunk_counts if (match := _WORD.fullmatch(chunk))
        }
        for chunk, (word, terminal) in matches.items():
            key, count = word.lower(), chunk_counts[chunk]
            self.total[key] += count
            self.lowercase[key] += count * word.islower()
            self.capitalized[key] += count * (word.istitle() and chunk[0] not in _QUOTES)
            self.before_period[key] += count * (terminal == ".")
            self.before_terminal[key] += count * bool(terminal)
        for (left, right), count in pair_counts.items():
            if right in matches and right[0].isupper() and matches[right][0].istitle():
                self.sentence_initial[matches[right][0].lower()] += count
            if left in matches and matches[left][1] == "." == left[-1]:
                self.after_period[matches[left][0].lower(), right] += count


def _is_title_case_heading(chunks: list[str]) -> bool:
    """Such lines capitalize the sentence starters in every position."""
    if len(chunks) < 4 or chunks[-1][-1] in ".?!":
        return False
    return 2 * sum(chunk[0].isupper() for chunk in chunks) > len(chunks)


def sample_plain_text(paths: Sequence[FilePath]) -> Iterator[str]:
    """Yield blocks of complete lines: an equal quota of bytes from the start of each file."""
    remaining_bytes = _MAX_SAMPLE_BYTES
    for position, path in enumerate(paths):
        quota = remaining_bytes // (len(paths) - position)
        with open_input(path) as stream:
            while quota > 0 and (block := stream.read(min(quota, _BLOCK_BYTES))):
                block += stream.readline(_BLOCK_BYTES)
                quota, remaining_bytes = quota - len(block), remaining_bytes - len(block)
                yield block.decode(errors="ignore")  # A very long line may end inside a character.


def read_abbreviations(path: FilePath) -> list[str]:
    abbreviations = []
    for line_number, line in read_entry_lines(path):
        try:
            abbreviations += parse_abbreviations(line)
        except InputError as error:
            raise InputError(error.message, Location(get_display_name(path), line_number)) from None
    return abbreviations


def add_word_lists(
    rules: TokenizerRules, gold: SegmentedText, counts: WordCounts, listed_abbreviations: list[str]
) -> TokenizerRules:
    """Return `rules` with the word lists that `counts` give and `gold` does not contradict."""
    starters = _find_sentence_starters(counts)
    contexts = _count_period_contexts(counts, starters)
    abbreviations, numeric_abbreviations = _find_abbreviations(counts, contexts)
    attached, detached = _count_period_tokens(gold)
    if sum(detached[form] - attached[form] for form in abbreviations) > 0:
        abbreviations = numeric_abbreviations = set()  # This treebank detaches their periods.
    contradicted = {form for form, count in detached.items() if count > max(1, attached[form])}
    abbreviations = abbreviations - contradicted | set(map(str.lower, listed_abbreviations))
    return msgspec.structs.replace(
        rules,
        abbreviations=sorted(abbreviations),
        numeric_abbreviations=sorted(numeric_abbreviations - contradicted - abbreviations),
        nonfinal_words=_find_nonfinal_words(counts, contexts, abbreviations),
        sentence_starters=starters,
        speech_verbs=sorted(
            verb
            for verb, count in counts.in_speech_tag.items()
            if count >= max(2, 0.005 * counts.total[verb])
        ),
    )


def _find_sentence_starters(counts: WordCounts) -> list[str]:
    starters = [
        word
        for word, count in counts.sentence_initial.most_common()
        if count >= max(3, 0.85 * counts.capitalized[word])
        and counts.lowercase[word] >= max(3, 0.2 * count)
    ]
    return sorted(starters[:_MAX_STARTER_COUNT])


def _count_period_contexts(counts: WordCounts, starters: list[str]) -> _PeriodContexts:
    contexts = _PeriodContexts(Counter(), Counter(), Counter())
    capitalized_starters = {word.title() for word in starters}
    for (word, following), count in counts.after_period.items():
        contexts.line_end[word] += count * (following == _LINE_END)
        contexts.starter[word] += count * (following.strip(_QUOTES + "(,") in capitalized_starters)
        contexts.digit[word] += count * following[0].isdecimal()
    return contexts


def _find_abbreviations(counts: WordCounts, contexts: _PeriodContexts) -> tuple[set[str], set[str]]:
    """Return the abbreviations, and the words that are abbreviations only before a number."""
    abbreviations, numeric_abbreviations = set[str](), set[str]()
    # Without capitalized sentence starters, a sentence-final verb would look like an abbreviation.
    has_case_evidence = contexts.starter.total() > 0.1 * (
        counts.before_period.total() - contexts.line_end.total()
    )
    for word, period_count in counts.before_period.items():
        if _has_abbreviation_length(word) and (has_case_evidence or "." in word):
            nonfinal_count = period_count - contexts.line_end[word] - contexts.starter[word]
            if period_count >= 0.6 * counts.total[word] and nonfinal_count >= max(
                4, 0.5 * period_count
            ):
                abbreviations.add(word + ".")
            elif contexts.digit[word] >= max(5, 0.2 * period_count):
                numeric_abbreviations.add(word + ".")
    return abbreviations, numeric_abbreviations


def _find_nonfinal_words(
    counts: WordCounts, contexts: _PeriodContexts, abbreviations: set[str]
) -> list[str]:
    min_count = max(50, counts.total.total() // 5000)
    words = [
        word
        for word, total in counts.total.items()
        if total >= min_count and counts.before_terminal[word] <= 0.015 * total
    ]
    for abbreviation in abbreviations:
        word = abbreviation.removesuffix(".")
        period_count = counts.before_period[word]
        if (
            period_count >= 100
            and not contexts.line_end[word]
            and contexts.starter[word] <= 0.005 * period_count
        ):
            words.append(abbreviation)
    return sorted(words)


def _has_abbreviation_length(word: str) -> bool:
    max_length = _MAX_DOTTED_PART_LENGTH if "." in word else _MAX_ABBREVIATION_LENGTH
    return all(len(part) <= max_length for part in word.split("."))


def _count_period_tokens(gold: SegmentedText) -> tuple[Counter[str], Counter[str]]:
    """Count the words inside sentences that keep their period, and those that do not."""
    attached, detached = Counter[str](), Counter[str]()
    for index, form in enumerate(gold.forms[:-1]):
        if form.endswith(".") and gold.boundaries[index] != SENTENCE:
            if form != ".":
                attached[form.lower()] += 1
            elif not gold.separators[index - 1] and gold.separators[index] == " ":
                detached[gold.forms[index - 1].lower() + "."] += 1
    return attached, detached
