"""The file of patterns and their meanings, and the grammar that composes them."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from parser.config.loader import load_yaml_config
from parser.config.types import BaseConfig
from parser.constituency.grammar import Grammar
from parser.errors import InputError
from parser.io.files import FilePath
from parser.semantics.questions.tokens import NAME, SLOT_SYMBOLS

QUESTION, ENTITY = "QUESTION", "E"
_TERM = r"(?:\?\w+|[A-Z]+\d?)"
_MEANING_ITEM = re.compile(
    r"\s*(?:\((?P<triple>[^(),]+,[^(),]+,[^(),]+)\)"
    rf"|\[(?P<condition>(?:amount )?\?\w+ [A-Z]+\d? {_TERM}|[A-Z]+\d? (?:amount )?\?\w+)\]"
    r"|(?P<kind>count|yes/no)"
    r"|(?P<directive>(?:is|about)(?: [A-Z]+\d?)+|same(?: [A-Z]+\d?){2}))"
)
_SLOT = re.compile(r"\b([A-Z]+)\d?\b")
# A match is more probable if it spells out more words, and composes fewer patterns.
_PATTERN_WEIGHT, _CLASS_WEIGHT, _UNUSED_SLOT_WEIGHT = 0.1, 0.5, 0.001


class PatternSet(BaseConfig, frozen=True):
    """The schema of `patterns.yaml`, which documents the fields."""

    questions: dict[str, str]
    parts: dict[str, dict[str, str]] = {}  # noqa: RUF012
    classes: dict[str, list[str]] = {}  # noqa: RUF012
    anything: frozenset[str] = frozenset()
    lower: frozenset[str] = frozenset()
    transitive: frozenset[str] = frozenset()
    quantities: dict[str, list[str]] = {}  # noqa: RUF012
    labels: dict[str, list[str]] = {}  # noqa: RUF012
    inverse_labels: dict[str, list[str]] = {}  # noqa: RUF012


class MeaningItem(NamedTuple):
    item_type: str  # A group name of _MEANING_ITEM.
    fields: list[str]


class Pattern(NamedTuple):
    category: str
    text: str
    meaning: list[MeaningItem]

    @property
    def name(self) -> str:
        return self.text if self.category == QUESTION else f"{self.category}: {self.text}"


def load_patterns(path: FilePath | None) -> tuple[PatternSet, list[Pattern]]:
    path = Path(__file__).with_name("patterns.yaml") if path is None else path
    pattern_set, patterns = load_yaml_config(PatternSet, path, None), []
    categories = {*SLOT_SYMBOLS, *pattern_set.parts, *pattern_set.classes, ENTITY, "I"}
    for category, meanings in {QUESTION: pattern_set.questions, **pattern_set.parts}.items():
        for text, meaning in meanings.items():
            slots = set(_SLOT.findall(text))
            if unknown := (slots - categories) | (set(_SLOT.findall(meaning)) - slots):
                raise InputError(f"{text}: {min(unknown)} is not one of its slots", path)
            if remainder := _MEANING_ITEM.sub("", meaning).strip():
                raise InputError(f"{text}: {remainder!r} is not a triple or a condition", path)
            items = list(map(_parse_item, _MEANING_ITEM.finditer(meaning)))
            patterns.append(Pattern(category, text, items))
    return pattern_set, patterns


def _parse_item(match: re.Match[str]) -> MeaningItem:
    item_type = str(match.lastgroup)
    fields = match[item_type].split("," if item_type == "triple" else None)
    return MeaningItem(item_type, [field.strip() for field in fields])


def build_grammar(
    pattern_set: PatternSet, patterns: list[Pattern], use_counts: Mapping[str, int]
) -> Grammar:
    """Return a grammar in which `patterns[i]` is the symbol _i. Frequent ones weigh more."""
    expansions: dict[str, dict[str, float]] = {QUESTION: {}, ENTITY: {NAME: 1.0}}
    max_count = max([1, *use_counts.values()])
    for index, pattern in enumerate(patterns):
        frequency = max(0, use_counts.get(pattern.name, 0)) / max_count
        weight = _PATTERN_WEIGHT * (1 + frequency) * 0.999**index  # The earlier one wins a tie.
        weight *= _UNUSED_SLOT_WEIGHT if _has_unused_slot(pattern) else 1
        expansions.setdefault(pattern.category, {})[f"_{index}"] = weight
        expansions[f"_{index}"] = {re.sub(r"[^\s()]+", _format_symbol, pattern.text): 1.0}
    expansions |= {symbol: {f'"<{symbol}>"': 1.0} for symbol in SLOT_SYMBOLS}
    for name, words in pattern_set.classes.items():
        expansions[name] = {f'"{word}"': _CLASS_WEIGHT for word in words}
    rules = (
        f"{parent} -> {children} [{weight:.12f}]"
        for parent, weights in expansions.items()
        for children, weight in weights.items()
    )
    return Grammar("\n".join(rules), "the patterns", check_sums=False)


def _has_unused_slot(pattern: Pattern) -> bool:
    """Return whether a required content word of `pattern` is missing from its meaning."""
    if any(item.fields[0] == "is" for item in pattern.meaning):
        return False  # The other words describe the entity, as in "the river Seine".
    required = Counter(word for word in pattern.text.split() if word in (*SLOT_SYMBOLS, ENTITY))
    names = set(re.findall(r"\b[A-Z]+\d?\b", str([item.fields for item in pattern.meaning])))
    return bool(required - Counter(name.rstrip("0123456789") for name in names))


def _format_symbol(match: re.Match[str]) -> str:
    slot = _SLOT.fullmatch(match[0])
    return slot[1] if slot and match[0] != "I" else f'"{match[0]}"'
