"""Rewrites a treebank with the tokens, typography and casing that it has too few examples of.

Where treebanks differ, as on splitting at a hyphen, the rewritten text follows the treebank.
"""

import itertools
import random
import re
import string
from collections import Counter
from collections.abc import Callable

import numpy as np

from parser.corpus.treebank_text import PARAGRAPH_BREAK
from parser.segmentation.boundaries import TOKEN, WORD
from parser.training.segmentation.segmented_text import SegmentedText, is_unspaced_script

type Replacement = list[str]  # Segments with no space between them, or " " for a space.

_UNITS = """
    mg g kg t oz lb lbs nm µm mm cm m km ft mi ml mL l L ms min h hr hrs Hz kHz MHz GHz KB MB GB TB
    W kW MW kWh V mAh dB px mph rpm kcal
""".split()  # noqa: SIM905
_FREQUENT_UNITS = "g", "kg", "m", "km", "ml"
_ENCLOSURES = "<>", "<>", "()", "[]", "{}", "``", "**", "«»", "“”"
_TYPOGRAPHY = {"...": "…", "--": "—", "-": "–", ",": "—"}
_DIGITS = re.compile(r"\d+")
_WORD_RATE, _NUMBER_RATE, _TYPOGRAPHY_RATE = 0.05, 0.7, 0.1
_UPPERCASE_RATE, _LOWERCASE_RATE = 0.04, 0.08  # Of paragraphs.
_JOINED_PARAGRAPH_RATE, _DROPPED_PERIOD_RATE = 0.05, 0.005
_LIST_MARKER_RATE = 0.02
_MIN_WORD_LENGTH = 4


class _Substitutions:
    """Generates replacements for a word or a number."""

    def __init__(self, text: SegmentedText, abbreviations: list[str], rng: random.Random) -> None:
        self._rng, self._abbreviations = rng, abbreviations
        self._words = [form for form in text.forms if form.isalpha()]
        self._numbers = [
            form for form in text.forms if form[0].isdecimal() and not form.isdecimal()
        ]
        joined, split = Counter[str](), Counter[str]()  # By separator, and by the word before it.
        for index, form in enumerate(text.forms[:-1]):
            if match := re.match(r"([^\W\d]+)([-/])[^\W\d]", form):
                joined.update([match[2], match[0][:-1].lower()])
            elif (match := re.fullmatch(r"\d+(\D+)", form)) and match[1] in _UNITS:
                joined["unit"] += 1
            elif not text.separators[index]:
                if (
                    form in "-/"
                    and not text.separators[index - 1]
                    and text.forms[index + 1].isalpha()
                ):
                    split.update([form, text.forms[index - 1].lower() + form])
                split["unit"] += form.isdecimal() and text.forms[index + 1] in _UNITS
        self._joined, self._split = joined, split

    def replace_word(self, word: str) -> Replacement:
        generators: list[Callable[[str], Replacement]] = [
            lambda _: [self._create_name()],
            lambda _: [self._create_name()],
            lambda _: self._join_words(self._create_name(), "/", self._create_name()),
            lambda word: self._join_words(self._rng.choice(self._words), "-", word),
            lambda word: [self._create_identifier(word)],
            lambda word: (
                [word.capitalize() + self._rng.choice(self._words).capitalize()]
                if word.istitle()
                else self.replace_number("0")
            ),
            lambda _: self.replace_number("0"),
            self._enclose_word,
            self._add_abbreviation,
        ]
        return self._rng.choice(generators)(word)

    def replace_number(self, number: str) -> Replacement:
        if self._rng.random() < 0.5:
            quantity = str(int(10 ** self._rng.uniform(0, 3)) * self._rng.choice([1, 1, 10]))
            quantity += self._rng.choice(["", "", "", ".5"])
            unit = self._rng.choice(self._rng.choice([_UNITS, _UNITS, _FREQUENT_UNITS]))
            return [quantity + unit] if self._is_joined("unit") else [quantity, unit]
        template = self._rng.choice(self._numbers) if self._numbers else number
        return [_DIGITS.sub(lambda match: self._resample_digits(match[0]), template)]

    def _resample_digits(self, digits: str) -> str:
        length = self._rng.randint(1, 2) if len(digits) <= 2 else len(digits)
        return "".join(self._rng.choices(string.digits, k=length))

    def _is_joined(self, key: str) -> bool:
        return self._joined[key] > self._split[key]

    def _create_letters(self, min_length: int, max_length: int) -> str:
        length = self._rng.randint(min_length, max_length)
        return "".join(self._rng.choices(string.ascii_lowercase, k=length))

    def _create_name(self) -> str:
        """Return an alphanumeric name, such as BRCA1, x86 or H2O."""
        case = self._rng.choice([str.upper, str.upper, str.lower, str.capitalize])
        stem = self._rng.choice(
            [
                self._create_letters(1, 1),
                self._create_letters(1, 4),
                self._rng.choice(self._words)[-6:],
            ]
        )
        suffix = self._create_letters(1, 2) if self._rng.random() < 0.3 else ""
        return case(f"{stem}{int(10 ** self._rng.uniform(0, 2.5 + len(suffix)))}{suffix}")

    def _create_identifier(self, word: str) -> str:
        """Return a file name with any extension, a name in snake case, or a version."""
        if self._rng.random() < 0.4:
            return f"{word.lower()}.{self._create_letters(2, 4)}"
        if self._rng.random() < 0.7:
            return "_".join(
                [word, *self._rng.choices(self._words, k=self._rng.randint(1, 2))]
            ).lower()
        version = (str(self._rng.randrange(13)) for _ in range(self._rng.randint(2, 3)))
        return self._rng.choice(["v", ""]) + ".".join(version)

    def _join_words(self, left: str, separator: str, right: str) -> Replacement:
        key = left.lower() + separator
        is_joined = self._is_joined(key if self._joined[key] + self._split[key] else separator)
        return [left + separator + right] if is_joined else [left, separator, right]

    def _enclose_word(self, word: str) -> Replacement:
        enclosure = self._rng.choice(_ENCLOSURES)
        return [enclosure[0], word, enclosure[1]]

    def _add_abbreviation(self, word: str) -> Replacement:
        if not self._abbreviations:
            return [word]
        abbreviation = self._rng.choice(self._abbreviations)
        return [abbreviation.capitalize() if word.istitle() else abbreviation, " ", word]


def augment_text(
    text: SegmentedText, abbreviations: list[str], generator: np.random.Generator
) -> SegmentedText:
    """Return a rewritten copy of `text`, or no text for a script without spaces."""
    augmented = SegmentedText()
    if is_unspaced_script(text.separators) or not any(map(str.isalpha, text.forms)):
        return augmented
    rng = random.Random(int(generator.integers(1 << 62)))
    substitutions = _Substitutions(text, abbreviations, rng)
    change_case: Callable[[str], str] = str
    for start, end in itertools.pairwise(text.get_sentence_offsets().tolist()):
        if text.separators[start - 1] == PARAGRAPH_BREAK or rng.random() < 0.2:
            change_case = _sample_case(rng)
        if rng.random() < _LIST_MARKER_RATE:
            label = rng.choice(
                [str(rng.randint(1, 20)), rng.choice([*"abcdef", "ii", "iii", "iv"])]
            )
            augmented.append_segment(label, "", TOKEN)
            augmented.append_segment(rng.choice("..)"), " ", TOKEN)
        for index in range(start, end):
            form, replacement = text.forms[index], [text.forms[index]]
            if index in text.expansions:
                augmented.expansions[len(augmented.forms)] = text.expansions[index]
            elif index and text.separators[index - 1] and text.boundaries[index] != WORD:
                if (
                    form.isalpha()
                    and len(form) >= _MIN_WORD_LENGTH
                    and index > start
                    and rng.random() < _WORD_RATE
                ):
                    replacement = substitutions.replace_word(form)
                elif form.isdecimal() and text.separators[index] and rng.random() < _NUMBER_RATE:
                    replacement = substitutions.replace_number(form)
            if form in _TYPOGRAPHY and rng.random() < _TYPOGRAPHY_RATE:
                replacement = [_TYPOGRAPHY[form]]
            for part in replacement:
                if part == " ":
                    augmented.separators[-1] = " "
                else:
                    augmented.append_segment(change_case(part), "", TOKEN)
            augmented.separators[-1] = text.separators[index]
            augmented.boundaries[-1] = text.boundaries[index]
        _vary_sentence_end(augmented, end - start, rng)
    return augmented


def remove_sentence_cues(text: SegmentedText, generator: np.random.Generator) -> SegmentedText:
    """Return `text` with some paragraphs as people type: in one case, or without final periods.

    A teacher has labeled the clean text, so its sentence ends are reliable without those cues.
    """
    rng, result = random.Random(int(generator.integers(1 << 62))), SegmentedText()
    change_case: Callable[[str], str] = str
    for start, end in itertools.pairwise(text.get_sentence_offsets().tolist()):
        if start == 0 or text.separators[start - 1] == PARAGRAPH_BREAK:
            change_case = _sample_case(rng)
        for index in filter(text.expansions.__contains__, range(start, end)):
            result.expansions[len(result.forms) + index - start] = text.expansions[index]
        result.forms += map(change_case, text.forms[start:end])
        result.separators += text.separators[start:end]
        result.boundaries += text.boundaries[start:end]
        _vary_sentence_end(result, end - start, rng)
    return result


def _sample_case(rng: random.Random) -> Callable[[str], str]:
    weights = _UPPERCASE_RATE, _LOWERCASE_RATE, 1 - _UPPERCASE_RATE - _LOWERCASE_RATE
    conversions: list[Callable[[str], str]] = [str.upper, str.lower, str]
    return rng.choices(conversions, weights)[0]


def _vary_sentence_end(text: SegmentedText, sentence_length: int, rng: random.Random) -> None:
    """A paragraph end without its blank line is an example of an unmarked sentence end."""
    if text.separators[-1] == PARAGRAPH_BREAK and rng.random() < _JOINED_PARAGRAPH_RATE:
        text.separators[-1] = " "
    if text.forms[-1] == "." and sentence_length > 1 and rng.random() < _DROPPED_PERIOD_RATE:
        del text.forms[-1], text.separators[-2], text.boundaries[-2]
        text.separators[-1] = text.separators[-1] or " "
