"""Discourse representation structures (DRS), and their text in NLTK's notation.

Building NLTK expressions for every sentence would be far slower than writing their text.
"""

import functools
import itertools
import re
import unicodedata
from collections import Counter
from typing import NamedTuple

# Predicates that the prover and the model checker interpret.
ISA, ASKED, OPAQUE, QUESTION = "Isa", "Asked", "Opaque", "Question"
DEFINITE, SALIENT, TYPICAL = "Definite", "Salient", "Typical"
CONTENT, TOPIC, TENSE = "Content", "Topic", "Tense"

_MAX_CONJUNCTS = 32  # In one pair of parentheses. Each counts towards NLTK's nesting limit.
_VARIABLE_NAME = re.compile(r"[A-Za-z]\d*")
_PLACEHOLDER = re.compile(r"\0([xe])\d+")
_ALPHANUMERIC_RUN = re.compile(r"[^\s\x00-/:-@\[-`{-\x9f]+")
# Punctuation that distinguishes meanings, as in -5, 3.5, 10%, C++ and a < b.
_SIGNIFICANT_SYMBOL = re.compile(r"[#$%*+<=>~^]|(?<=\d)[.:/](?=\d)|(?<!\w)[-.](?=\d)")


class DRS:
    """Variables, and conditions on them.

    Attributes:
        parent: The DRS whose variables are accessible from this one.
        restrictor: For the scope of a quantifier, the DRS that binds its variable.
        parameter: The variable that this DRS abstracts over, if it denotes a set.
        is_negated: Whether a negation of the current clause is in force.
        licenses_any: Whether "any" is existential here, as under a negation or "if".
        blocks_projection: Whether presuppositions stay inside, as in a conditional.
    """

    __slots__ = (
        "blocks_projection", "conditions", "is_negated", "licenses_any", "parameter", "parent",
        "restrictor", "variables",
    )  # fmt: skip

    def __init__(self, parent: DRS | None = None) -> None:
        self.variables: list[str] = []
        self.conditions: list[str | Operator] = []
        self.parent, self.blocks_projection = parent, False
        self.restrictor: DRS | None = None
        self.parameter: str | None = None
        self.is_negated: bool = bool(parent and parent.is_negated)
        self.licenses_any: bool = bool(parent and parent.licenses_any)

    def add_atom(self, predicate: str, *terms: str) -> None:
        self.conditions.append(f"{predicate}({','.join(terms)})")

    def add_equality(self, first: str, second: str) -> None:
        self.conditions.append(f"({first} = {second})")

    def add_operator(self, name: str, *arguments: str | DRS) -> None:
        self.conditions.append(Operator(name, arguments))

    def add_negation(self) -> DRS:
        """Return the negated DRS."""
        self.add_operator("-", negated := DRS(self))
        negated.is_negated = negated.licenses_any = True
        return negated

    def add_implication(self) -> tuple[DRS, DRS]:
        """Return the antecedent, whose variables are universal, and the consequent."""
        antecedent = DRS(self)
        consequent = DRS(antecedent)
        antecedent.licenses_any, antecedent.is_negated = True, False
        consequent.restrictor = antecedent
        self.add_operator("->", antecedent, consequent)
        return antecedent, consequent

    def add_disjunction(self, count: int) -> list[DRS]:
        """Return `count` disjuncts."""
        disjuncts = [DRS(self) for _ in range(count)]
        for disjunct in disjuncts:
            disjunct.blocks_projection = True
        self.add_operator("|", *disjuncts)
        return disjuncts

    def add_proposition(self, operator: str, event: str) -> DRS:
        """Return the DRS that `event` has as its CONTENT or TOPIC."""
        self.add_operator(operator, event, proposition := DRS(self))
        return proposition

    def can_access(self, other: DRS) -> bool:
        ancestor: DRS | None = self
        while ancestor and ancestor is not other:
            ancestor = ancestor.parent
        return ancestor is other


class Operator(NamedTuple):
    """A connective, or a predicate that has a DRS among its arguments."""

    name: str
    arguments: tuple[str | DRS, ...]


def format_placeholder(sort: str, index: int) -> str:
    """Return a variable that `write_formula` will name. `sort` is e for an event, otherwise x."""
    return f"\0{sort}{index}"


def format_variable(sort: str, index: int) -> str:
    return f"{sort}{index}" if index > 1 else sort


@functools.lru_cache(1 << 16)
def format_constant(text: str) -> str:
    """Return `text` as a name that NLTK reads neither as a reserved word nor as a variable."""
    text = unicodedata.normalize("NFC", text)
    text = _SIGNIFICANT_SYMBOL.sub(lambda match: f" {_get_symbol_name(match[0])} ", text)
    parts = _ALPHANUMERIC_RUN.findall(text) or [_get_symbol_name(symbol) for symbol in text[:3]]
    name = re.sub(r"[ -]", "_", "_".join(part[0].upper() + part[1:] for part in parts))
    return f"{name}_" if not name or _VARIABLE_NAME.fullmatch(name) else name


def _get_symbol_name(symbol: str) -> str:
    return unicodedata.name(symbol, "symbol").title()


def find_placeholders(drs: DRS) -> set[str]:
    return {match[0] for match in _PLACEHOLDER.finditer(_write_drs(drs))}


def write_formula(drs: DRS) -> str:
    """Name variables in order of appearance, so that equal structures have equal text."""
    names, counts = dict[str, str](), Counter[str]()

    def name_variable(match: re.Match[str]) -> str:
        if match[0] not in names:
            counts[match[1]] += 1
            names[match[0]] = format_variable(match[1], counts[match[1]])
        return names[match[0]]

    text = _PLACEHOLDER.sub(name_variable, _write_drs(drs))
    return text[1:-1] if text.startswith(("(exists ", "(all ")) else text


def _write_drs(drs: DRS) -> str:
    body = _write_conjunction(drs)
    body = f"(exists {' '.join(drs.variables)}.{body})" if drs.variables else body
    return f"\\{drs.parameter}.{body}" if drs.parameter else body


def _write_conjunction(drs: DRS) -> str:
    parts = [part if isinstance(part, str) else _write_operator(part) for part in drs.conditions]
    while len(parts) > _MAX_CONJUNCTS:
        groups = itertools.batched(parts, _MAX_CONJUNCTS, strict=False)
        parts = [f"({' & '.join(group)})" for group in groups]
    if len(parts) == 1:
        return parts[0]
    return f"({' & '.join(parts)})" if parts else "True"


def _write_operator(operator: Operator) -> str:
    match operator:
        case "->", (DRS() as antecedent, DRS() as consequent):
            body = f"({_write_conjunction(antecedent)} -> {_write_drs(consequent)})"
            variables = " ".join(antecedent.variables)
            return f"(all {variables}.{body})" if variables else body
    name, arguments = operator
    parts = [part if isinstance(part, str) else _write_drs(part) for part in arguments]
    if name == "-":
        return f"-{parts[0]}"
    return f"({' | '.join(parts)})" if name == "|" else f"{name}({','.join(parts)})"
