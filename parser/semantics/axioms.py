"""Meaning postulates: what a problem's comparatives, temporal order and word classes imply."""

import itertools
import re
from collections.abc import Iterator

from parser.semantics.drs import format_constant
from parser.semantics.rules import SemanticRules

_PRONOUNS = frozenset(["I", "We", "You", "He", "She"])
_TRANSITIVE_BEFORE = "all x y z.((Before(x,y) & Before(y,z)) -> Before(x,z))"


def generate_axioms(text: str, rules: SemanticRules) -> Iterator[str]:
    """Yield the axioms that are relevant to the formulas in `text`."""
    names = set(re.findall(r"[(, ]([^\W\d][\w]*)(?=[,) ])", text))
    if re.search(r"\bBefore\(e\d*,e\d*\)", text):
        yield from (_TRANSITIVE_BEFORE, "all x.-Before(x,x)")
    antonyms = [tuple(map(format_constant, pair)) for pair in rules.antonyms.items()]
    antonyms = [pair for pair in antonyms if names.issuperset(pair)]
    for prefix, scale in sorted(set(re.findall(r"(\w*)Exceeds\(\w+,\w+,(\w+)\)", text))):
        yield from _generate_scale_axioms(prefix, scale, antonyms)
    for positive, negative in antonyms:
        yield f"all x.-(Isa(x,{positive}) & Isa(x,{negative}))"
        yield f"all x k.-(AM(x,{positive},k) & AM(x,{negative},k))"
    first_names = sorted(
        name
        for name in names
        if name.lower() in rules.male_words | rules.female_words
        and name.lower() not in rules.person_nouns
        and not re.search(rf"\b{name} = [A-Z]|[a-z]{{2}} = {name}\b", text)
    )
    if re.search(r" = |AtLeast|AtMost|Exactly", text):
        yield from (
            f"-({first} = {second})" for first, second in itertools.combinations(first_names, 2)
        )
    if "Person" in names:
        agents = set(re.findall(r"\bAgent\(e\d*,([A-Z][a-z]\w*)\)", text)) - {
            "It",
            "They",
            "This",
            "That",
            "These",
            "Those",
        }
        for name in sorted(agents.union(first_names, names & _PRONOUNS)):
            yield f"Isa({name},Person)"
        for noun in sorted(name for name in names if name.lower() in rules.person_nouns):
            yield f"all x.(Isa(x,{noun}) -> Isa(x,Person))"


def _generate_scale_axioms(
    prefix: str, scale: str, antonyms: list[tuple[str, ...]]
) -> Iterator[str]:
    """Yield that degrees are totally ordered, and that the positive form has a threshold."""

    def exceeds(first: str, second: str, adjective: str = scale) -> str:
        return f"{prefix}Exceeds({first},{second},{adjective})"

    yield f"all x y.-({exceeds('x', 'y')} & {exceeds('y', 'x')})"
    yield f"all x y z.({exceeds('x', 'z')} -> ({exceeds('x', 'y')} | {exceeds('y', 'z')}))"
    opposites = [other for pair in antonyms if scale in pair for other in pair if other != scale]
    for opposite in opposites:
        yield f"all x y.({exceeds('x', 'y')} <-> {exceeds('y', 'x', opposite)})"
    for adjective in scale, *opposites:
        for template in "{0}Isa({1},{2})", "{0}AM({1},{2},k)":
            first, second = (template.format(prefix, variable, adjective) for variable in "xy")
            yield f"all x y k.(({first} & -{second}) -> {exceeds('x', 'y', adjective)})"
