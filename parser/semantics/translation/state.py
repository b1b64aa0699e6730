"""The state that the translation rules share, with backtracking."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from parser.semantics.drs import (
    DRS,
    OPAQUE,
    find_placeholders,
    format_constant,
    format_placeholder,
    write_formula,
)
from parser.semantics.nodes import Node, get_index
from parser.semantics.propagation import Propagation
from parser.semantics.rules import SemanticRules
from parser.semantics.translation.sketch import add_sketch

# Receives a noun phrase's term, and translates the phrase's scope into the DRS.
type Continuation = Callable[[DRS, str], None]

_NEUTRAL_PUNCTUATION = re.compile(r"[.,!?;-]+")
_STEPS_PER_WORD, _MIN_STEPS = 20, 500


class UnsupportedError(Exception):
    """No rule gives the construction's truth conditions."""


class StepLimitError(Exception):
    """Coordination or backtracking has multiplied the work beyond the sentence's budget."""


class Context(NamedTuple):
    """What a clause inherits.

    Attributes:
        subject: The term of the subject, if it is outside the clause or already translated.
        gap: The term of the modified noun, in a relative clause without a relative pronoun.
        tense: The tense of a nonfinite clause, or of the verb group being translated.
        link: Relates the clause's event to the enclosing clause.
        is_passive: Whether a participle without an auxiliary is passive.
    """

    subject: str | None = None
    gap: str | None = None
    tense: str | None = None
    link: Continuation | None = None
    is_passive: bool = False


class Mention(NamedTuple):
    """A possible antecedent. `term` is None if no pronoun can be bound to it."""

    node: Node
    term: str | None
    members: DRS | None = None  # For a counted plural: the set that "them" refers to.
    conjuncts: tuple[str, ...] = ()  # For a coordination: the terms that "them" refers to.


class TranslationState:
    """The translation of one text.

    Attributes:
        bindings: The terms of words translated elsewhere, such as relative pronouns, by index.
        subjects: The subject terms of the enclosing clauses, innermost last.
        scopes: The DRS that declares each variable.
        tenses: The tense of each finite clause.
        opaque_nodes: The words inside `Opaque` atoms.
        unresolved: The anaphors that have no unique antecedent.
    """

    def __init__(self, rules: SemanticRules) -> None:
        self.rules, self.top, self.propagation = rules, DRS(), Propagation(rules)
        self.is_question = False
        self.bindings: dict[float, str] = {}
        self.subjects: list[str] = []
        self.scopes: dict[str, DRS] = {}
        self.mentions: list[Mention] = []
        self.tenses: list[str | None] = []
        self.opaque_nodes: list[Node] = []
        self.unresolved: list[Node] = []
        self._consumed: dict[float, None] = {}  # An ordered set, so that it can be rolled back.
        self._projections: list[tuple[DRS, DRS]] = []
        self._variable_indices, self._remaining_steps = itertools.count(), 0

    def start_sentence(self, word_count: int, is_question: bool) -> None:
        self.is_question, self.bindings, self._consumed = is_question, {}, {}
        self._remaining_steps = _MIN_STEPS + _STEPS_PER_WORD * word_count

    def count_step(self) -> None:
        self._remaining_steps -= 1
        if self._remaining_steps < 0:
            raise StepLimitError

    def create_variable(self, sort: str, drs: DRS) -> str:
        variable = format_placeholder(sort, next(self._variable_indices))
        drs.variables.append(variable)
        self.scopes[variable] = drs
        return variable

    def create_set(self, parent: DRS, variable: str | None = None) -> tuple[DRS, str]:
        """Return a DRS that abstracts over `variable`, or over a new one, and that variable."""
        members = DRS(parent)
        members.parameter = variable or format_placeholder("x", next(self._variable_indices))
        self.scopes[members.parameter] = members
        return members, members.parameter

    def consume(self, *nodes: Node) -> None:
        for node in nodes:
            self._consumed[node.index] = None

    def consume_markers(self, node: Node) -> None:
        for marker in node.get_children("marker"):
            self.consume(*marker.get_expression())

    def consume_as_constant(self, nodes: Iterable[Node]) -> str:
        """Return a constant that spells out `nodes`."""
        nodes = sorted(nodes, key=get_index)
        self.consume(*nodes)
        return format_words(nodes)

    def require_consumed(self, node: Node) -> None:
        """Raise UnsupportedError if a word under `node` is unaccounted for."""
        nodes = [node]
        for descendant in nodes:
            nodes += descendant.children
            if descendant.index not in self._consumed and not is_neutral(descendant):
                raise UnsupportedError

    def add_opaque(self, drs: DRS, node: Node, context: Context) -> None:
        """Translate `node` as one atom of its text, the terms that it depends on, and a sketch."""
        nodes = node.get_subtree()
        self.opaque_nodes += nodes
        self.tenses.append(None)
        self.mentions += [Mention(noun, None) for noun in nodes if noun.tag in ("NOUN", "PROPN")]
        bound = [self.bindings[word.index] for word in nodes if word.index in self.bindings]
        terms = [term for term in (context.subject, context.gap, context.tense, *bound) if term]
        add_sketch(sketch := DRS(drs), node, context.subject, self.bindings, self.create_variable)
        sketch.conditions = sketch.conditions or [f"Mentioned({format_words(nodes)})"]
        drs.add_operator(OPAQUE, self.consume_as_constant(nodes), *terms, sketch)

    def try_translation(self, drs: DRS, translate: Callable[[], None]) -> bool:
        """Call `translate`. If it raises UnsupportedError, undo its changes and return False."""
        logs: tuple[list[Any], ...] = (
            drs.variables, drs.conditions, self.subjects, self.mentions, self.tenses,
            self.opaque_nodes, self._projections,
        )  # fmt: skip
        lengths, consumed_count = list(map(len, logs)), len(self._consumed)
        try:
            self.count_step()
            translate()
        except UnsupportedError:
            for log, length in zip(logs, lengths, strict=True):
                del log[length:]
            while len(self._consumed) > consumed_count:
                self._consumed.popitem()
            return False
        return True

    def project(self, presupposition: DRS, crosses_quantifiers: bool = True) -> DRS:
        """Move `presupposition` outwards as far as its free variables allow; return its new DRS."""
        target = presupposition.parent or self.top
        variables = find_placeholders(presupposition) if target.parent else ()
        binders = {self.scopes[variable] for variable in variables}
        while target.parent and not target.blocks_projection:
            if target in binders or target.restrictor in binders:
                break
            if not crosses_quantifiers and (
                target.variables or target.parameter or target.restrictor
            ):
                break
            target = target.restrictor.parent or self.top if target.restrictor else target.parent
        self.scopes |= dict.fromkeys(presupposition.variables, target)
        self._projections.append((target, presupposition))
        return target

    def write_formula(self) -> str:
        # Inner presuppositions come first, and their target may be an outer presupposition.
        merged_counts = Counter[DRS]()
        for target, presupposition in self._projections:
            offset = merged_counts[target]
            target.variables[:0] = presupposition.variables
            target.conditions[offset:offset] = presupposition.conditions
            merged_counts[target] += len(presupposition.conditions)
        return write_formula(self.top)


def is_neutral(node: Node) -> bool:
    """Return whether `node` is punctuation that cannot change a sentence's truth conditions."""
    return node.rule == "punctuation" and bool(_NEUTRAL_PUNCTUATION.fullmatch(node.form))


def format_words(nodes: Iterable[Node]) -> str:
    return format_constant(" ".join([node.form for node in nodes]).rstrip(" .") or ".")
