"""Universal, negative, counting and proportional quantifiers, with "only" and "except"."""

from parser.semantics.drs import DRS
from parser.semantics.nodes import Node
from parser.semantics.translation.state import (
    Continuation,
    Mention,
    TranslationState,
    UnsupportedError,
)
lazy from parser.semantics.translation import descriptions, noun_phrases

# The operator on the set's size, and what to add to the number in the text.
_COUNTING = {
    "at_least": ("AtLeast", 0),
    "more_than": ("AtLeast", 1),
    "at_most": ("AtMost", 0),
    "fewer_than": ("AtMost", -1),
    "exactly": ("Exactly", 0),
}
VAGUE_NUMBERS = {"several": "Several", "a_few": "A_Few"}
_PROPORTIONAL = {"most": "Most", "many": "Many", "few": "Few"}


def translate_quantifier(
    state: TranslationState,
    node: Node,
    quantifier: str,
    drs: DRS,
    continuation: Continuation,
    tense: str | None,
) -> None:
    number = node.quantifier[1] if node.quantifier else 0
    is_pivot = node.rule == "subject"
    if drs.is_negated and quantifier not in ("every", "many") and not is_pivot:
        raise UnsupportedError  # Ambiguous in scope, or negative concord.
    if quantifier == "any" and (is_pivot or node.rule == "standard"):
        quantifier = "every"
    if quantifier == "not_every":
        quantifier, drs = "every", drs.add_negation()
        drs.is_negated = False
    if quantifier in ("both", "neither", "all_of"):
        members, term = state.create_set(presupposition := DRS(drs))
        descriptions.describe_noun(state, node, members, term)
        presupposition.add_operator("Exactly", str(number or 2), members)
        state.project(presupposition)
        quantifier = "none" if quantifier == "neither" else "every"
    if quantifier == "at_least" and not number:
        quantifier = "none"
    if quantifier in ("every", "none"):
        _translate_universal(state, node, quantifier == "none", drs, continuation, tense)
        return
    members, term = state.create_set(drs)
    members.is_negated = False
    descriptions.describe_noun(state, node, members, term, tense=tense)
    if quantifier in _PROPORTIONAL:
        scope, _ = state.create_set(drs, term)
        scope.is_negated, scope.licenses_any = False, quantifier == "few"
        drs.add_operator(_PROPORTIONAL[quantifier], members, scope)
        state.mentions.append(Mention(node, None))
        continuation(scope, term)
        return
    if quantifier in VAGUE_NUMBERS:
        operator, bound = "AtLeast", VAGUE_NUMBERS[quantifier]
    elif quantifier in _COUNTING and number + _COUNTING[quantifier][1] >= 0:
        operator, bound = _COUNTING[quantifier][0], str(number + _COUNTING[quantifier][1])
    else:
        raise UnsupportedError
    members.licenses_any = operator == "AtMost"
    drs.add_operator(operator, bound, members)
    continuation(members, term)
    state.mentions.append(Mention(node, None, members if operator != "AtMost" else None))


def _translate_universal(
    state: TranslationState,
    node: Node,
    is_negative: bool,
    drs: DRS,
    continuation: Continuation,
    tense: str | None,
) -> None:
    exceptions = node.get_children("exception")
    node = node.copy_without(exceptions)
    excepted: list[str] = []
    for exception in exceptions:
        state.consume_markers(exception)
        if (
            noun_phrases.get_quantifier(state, exception) not in ("name", "the")
            or exception.is_plural()
        ):
            raise UnsupportedError

        def add_exception(scope: DRS, term: str) -> None:
            if scope is not drs:
                raise UnsupportedError
            excepted.append(term)

        noun_phrases.translate_noun_phrase(state, exception, drs, add_exception)
    for term in excepted:
        descriptions.describe_noun(state, node, drs, term)
        exception_scope = drs if is_negative else drs.add_negation()
        exception_scope.is_negated = drs.is_negated
        continuation(exception_scope, term)
    if is_negative:
        restrictor = scope = drs.add_negation()
        restrictor.is_negated = False
    else:
        restrictor, scope = drs.add_implication()
    term = state.create_variable("x", restrictor)
    descriptions.describe_noun(state, node, restrictor, term, tense=tense)
    for other in excepted:
        restrictor.add_negation().add_equality(term, other)
    scope.is_negated = is_negative or drs.is_negated
    state.mentions.append(Mention(node, None if node.is_plural() else term))
    continuation(scope, term)


def translate_only(
    state: TranslationState, node: Node, drs: DRS, continuation: Continuation
) -> None:
    """Translate "only John" and "only students": nothing else satisfies the scope."""
    quantifier = noun_phrases.get_quantifier(state, node)
    is_individual = quantifier in ("name", "the") and not node.is_plural() and node.tag != "NUM"
    if (
        drs.is_negated
        or node.get_children("conjunct")
        or not (is_individual or quantifier == "bare")
    ):
        raise UnsupportedError
    if node.rule not in ("subject", "argument"):
        raise UnsupportedError

    def exclude_others(scope: DRS, term: str | None) -> None:
        antecedent, consequent = scope.add_implication()
        continuation(antecedent, other := state.create_variable("x", antecedent))
        if term:
            consequent.add_equality(other, term)
        else:
            descriptions.describe_noun(state, node, consequent, other)

    def translate_individual(scope: DRS, term: str) -> None:
        continuation(scope, term)
        exclude_others(scope, term)

    if is_individual:
        noun_phrases.translate_noun_phrase(state, node, drs, translate_individual)
    else:
        exclude_others(drs, None)
