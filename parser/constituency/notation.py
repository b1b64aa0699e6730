"""Reads NLTK's grammar notation, with optional and repeated parts and semantic attachments."""

import re
from typing import NamedTuple

from parser.errors import InputError, Location

_MAX_NESTING = 20
_TOKEN = re.compile(
    r"""\s*(?:
        (?P<word>"[^"]+"|'[^']+')
      | (?P<arrow>->|→)
      | (?P<name>[\w/](?:(?!->)[^\s"'|()\[\]{}*+?\#→])*)
      | \[(?P<probability>[^\]]*)\]
      | \{(?P<meaning>[^}]*)\}
      | (?P<operator>[|()*+?])
      | (?P<comment>\#.*)
      | (?P<stray>\S)
    )""",
    re.VERBOSE,
)


class Symbol(NamedTuple):
    name: str
    is_terminal: bool = False


class Group(NamedTuple):
    """Alternative sequences of symbols, in parentheses or under a quantifier."""

    alternatives: tuple[tuple[Symbol | Group, ...], ...]
    is_optional: bool = False
    is_repeated: bool = False


class Rule(NamedTuple):
    parent: str
    parts: tuple[Symbol | Group, ...]
    probability: float | None
    meaning: str | None
    location: Location


def read_rules(text: str, name: str) -> tuple[str, list[Rule]]:
    """Return the start symbol and the rules. `name` is the file name for error messages."""
    start, rules, continued_line = "", list[Rule](), ""
    for line_number, line in enumerate(
        [*re.split(r"\r\n?|\n", text.removeprefix("\ufeff")), ""], 1
    ):
        line, continued_line, location = (
            continued_line + line.strip(),
            "",
            Location(name, line_number),
        )
        if line.endswith("\\") and not any(token["comment"] for token in _TOKEN.finditer(line)):
            continued_line = line[:-1] + " "
        elif line.startswith("%"):
            if not (match := re.fullmatch(r"%\s*start\s+(\S+)\s*(#.*)?", line)):
                raise InputError(f"expected %start SYMBOL, got {line!r}", location)
            start = match[1]
        elif line and not line.startswith("#"):
            rules += _LineParser(line, location).parse_rules(rules[-1].parent if rules else None)
    if not rules:
        raise InputError("the grammar has no rules", name)
    return start or rules[0].parent, rules


class _LineParser:
    def __init__(self, line: str, location: Location) -> None:
        tokens = [
            (str(token.lastgroup), token[str(token.lastgroup)]) for token in _TOKEN.finditer(line)
        ]
        self._tokens = [
            ("end", ""),
            *(token for token in reversed(tokens) if token[0] != "comment"),
        ]
        self._location = location

    def parse_rules(self, previous_parent: str | None) -> list[Rule]:
        """Parse the line. One that begins with `|` adds alternatives to `previous_parent`."""
        is_continuation = self._accept_operator("|")
        parent = previous_parent if is_continuation else self._accept_token("name")
        if parent is None or not (is_continuation or self._accept_token("arrow")):
            raise InputError("expected a rule such as NP -> Det N | 'word'", self._location)
        rules = [self._parse_rule(parent)]
        while self._accept_operator("|"):
            rules.append(self._parse_rule(parent))
        if self._accept_token("end") is None:
            hint = "; a word needs plain quotes on both sides" * (self._tokens[-1][0] == "stray")
            raise InputError(f"unexpected {self._tokens[-1][1]!r}{hint}", self._location)
        return rules

    def _parse_rule(self, parent: str) -> Rule:
        parts, meaning = self._parse_sequence(0), self._accept_token("meaning")
        probability_text = self._accept_token("probability")
        if probability_text is None:
            return Rule(parent, parts, None, meaning, self._location)
        if (
            not re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)([eE]-?\d+)?\s*", probability_text)
            or float(probability_text) > 1
        ):
            raise InputError(
                f"[{probability_text}] is not a probability from 0 to 1", self._location
            )
        return Rule(
            parent,
            parts,
            float(probability_text),
            meaning or self._accept_token("meaning"),
            self._location,
        )

    def _parse_sequence(self, depth: int) -> tuple[Symbol | Group, ...]:
        parts: list[Symbol | Group] = []
        while part := self._parse_part(depth):
            if operator := self._accept_operator("*+?"):
                alternatives = part.alternatives if isinstance(part, Group) else ((part,),)
                part = Group(alternatives, is_optional=operator != "+", is_repeated=operator != "?")
            parts.append(part)
        return tuple(parts)

    def _parse_part(self, depth: int) -> Symbol | Group | None:
        if word := self._accept_token("word"):
            return Symbol(word[1:-1], is_terminal=True)
        if name := self._accept_token("name"):
            return Symbol(name)
        if not self._accept_operator("("):
            return None
        if depth == _MAX_NESTING:
            raise InputError(
                f"parentheses are nested more than {_MAX_NESTING} deep", self._location
            )
        alternatives = [self._parse_sequence(depth + 1)]
        while self._accept_operator("|"):
            alternatives.append(self._parse_sequence(depth + 1))
        if not self._accept_operator(")"):
            raise InputError("a parenthesis is not closed", self._location)
        return Group(tuple(alternatives), is_optional=True)

    def _accept_token(self, token_type: str) -> str | None:
        return self._tokens.pop()[1] if self._tokens[-1][0] == token_type else None

    def _accept_operator(self, operators: str) -> str | None:
        return self._accept_token("operator") if self._tokens[-1][1] in operators else None
