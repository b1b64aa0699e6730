"""Translates a sequence of sentences, with ellipsis and pronouns resolved across them."""

from collections.abc import Sequence
from typing import NamedTuple

from parser.document.sentence import Sentence
from parser.semantics.drs import QUESTION
from parser.semantics.nodes import Node, build_tree
from parser.semantics.rules import SemanticRules
from parser.semantics.translation.clauses import translate_clause_strictly
from parser.semantics.translation.ellipsis import is_elliptical, resolve_ellipsis
from parser.semantics.translation.normalization import normalize_tree
from parser.semantics.translation.state import (
    Context,
    StepLimitError,
    TranslationState,
    UnsupportedError,
)
from parser.semantics.verb_groups import PAST, is_question


class Translation(NamedTuple):
    """The result of `translate_sentences`.

    Attributes:
        formula: The text, in NLTK's notation.
        opaque_indices: The ids of the words inside `Opaque` atoms.
        is_past: Whether every finite clause is in the past tense.
        needs_context: Whether an earlier sentence could resolve a pronoun or an ellipsis.
    """

    formula: str
    opaque_indices: set[float]
    is_past: bool
    needs_context: bool


def translate_sentences(sentences: Sequence[Sentence], rules: SemanticRules) -> Translation:
    state, needs_context = TranslationState(rules), False
    previous: Node | None = None
    for sentence in sentences:
        root = build_tree(sentence, rules)
        state.start_sentence(len(sentence), is_question(root))
        root = resolve_ellipsis(normalize_tree(root, rules), previous, rules)
        needs_context = needs_context or is_elliptical(root)
        _translate_root(state, root)
        previous = root
    formula = state.write_formula()
    return Translation(
        f"{QUESTION}({formula})" if state.is_question else formula,
        {node.index for node in state.opaque_nodes},
        set(state.tenses) == {PAST},
        needs_context or bool(state.unresolved),
    )


def _translate_root(state: TranslationState, root: Node) -> None:
    def translate() -> None:
        initial = root.find_children("coordinator", ("and", "but"))
        state.consume(*initial)
        try:
            translate_clause_strictly(state, root.copy_without(initial), state.top, Context())
        except StepLimitError, RecursionError:
            raise UnsupportedError from None

    if not state.try_translation(state.top, translate):
        state.add_opaque(state.top, root, Context())
