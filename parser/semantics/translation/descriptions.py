"""What a noun and its modifiers say about a term."""

import functools

from parser.semantics.drs import CONTENT, DEFINITE, DRS, ISA, TOPIC, format_constant
from parser.semantics.nodes import Node, get_index
from parser.semantics.translation.state import Context, TranslationState, UnsupportedError
from parser.semantics.verb_groups import PRESENT, get_inflection, is_verb
lazy from parser.semantics.translation import adjectives, clauses, noun_phrases

# Quantifiers that do not take scope out of a noun phrase, unlike "a bell in every city".
_LOCAL_QUANTIFIERS = frozenset(["name", "the", "a", "bare", "some", "any"])


def get_singular(node: Node) -> str:
    """Return the lemma, without the plural ending that lemmatizers leave on "Europeans"."""
    if node.form == "people":
        return "person"
    is_inflected = node.tag == "PROPN" and node.is_plural() and node.lemma == node.form
    return node.lemma.removesuffix("s") if is_inflected else node.get_lemma_text()


def describe_noun(
    state: TranslationState,
    node: Node,
    drs: DRS,
    term: str,
    prefix: str = "",
    tense: str | None = None,
) -> None:
    """Add the conditions on `term`. `prefix` is the tense prefix of a predicate nominal."""
    rules = state.rules
    if node.lemma in rules.quantity_nouns and node.get_children("oblique"):
        raise UnsupportedError  # "A minority of voters."
    if any(
        word.form in rules.quantity_adjectives
        for word in [node, *node.get_children("adjective", "compound", "name")]
    ):
        raise UnsupportedError
    state.consume(*node.get_expression())
    modifiers = node.get_children("adjective", "compound")
    if any(modifier.relation == "nummod" for modifier in modifiers):
        raise UnsupportedError
    obliques, noun = node.get_children("oblique"), get_singular(node)
    privatives = [word.index for word in modifiers if adjectives.is_privative(state, word)]
    if privatives:  # A fake gun is no gun, and a former teacher in Paris need not be in Paris.
        absorbed = [word for word in modifiers if word.index >= privatives[0]] + obliques
        words = [word for child in absorbed for word in child.get_subtree()]
        state.consume(*words)
        words = sorted([*words, node], key=get_index)
        noun = " ".join(noun if word is node else word.form for word in words)
        modifiers, obliques = [word for word in modifiers if word not in absorbed], []
    category = format_constant(noun)
    if not noun_phrases.add_pronoun_restriction(state, node, drs, term) or privatives:
        if node.tag in ("PRON", "NUM") or node.lemma == "one":
            raise UnsupportedError
        drs.add_atom(prefix + ISA, term, category)
    for modifier in reversed(modifiers):
        if modifier.rule == "compound" and modifier.form not in rules.nationalities:
            words = modifier.get_subtree()
            drs.add_atom(
                prefix + modifier.predicate, term, state.consume_as_constant(words), category
            )
        else:
            adjectives.translate_attributive_adjective(
                state, modifier, node, drs, term, category, prefix
            )
    for modifier in node.get_children("possessor") + obliques:
        translate = functools.partial(
            _translate_nominal_modifier, state, modifier, node, drs, term, category, prefix
        )
        if not state.try_translation(drs, translate):
            if modifier.rule == "possessor" or prefix or not _is_restrictive(state, modifier):
                raise UnsupportedError
            state.add_opaque(drs, modifier, Context(term, gap=category))
    for clause in node.get_children("attribute"):
        _translate_attribute(state, clause, drs, term, tense)
    translate_supplements(state, node, drs, term)


def _is_restrictive(state: TranslationState, modifier: Node) -> bool:
    """Return whether a noun with this prepositional phrase is still an instance of the noun."""
    rules = state.rules
    if modifier.get_marker_text() not in rules.locative_prepositions | rules.event_prepositions:
        return False
    return not any(
        word.lemma in rules.fictions
        or word.lemma in rules.negations
        or word.form in rules.quantity_adjectives
        or noun_phrases.get_quantifier(state, word) not in _LOCAL_QUANTIFIERS
        for word in modifier.get_subtree()
    )


def _translate_nominal_modifier(
    state: TranslationState,
    modifier: Node,
    head: Node,
    drs: DRS,
    term: str,
    category: str,
    prefix: str,
) -> None:
    rules, quantifier = state.rules, noun_phrases.get_quantifier(state, modifier)
    is_possessor = modifier.rule == "possessor"
    preposition = modifier.predicate if is_possessor else modifier.get_marker_text()
    is_locative = preposition in rules.locative_prepositions or preposition == "without"
    if not (is_possessor or is_locative or preposition in rules.event_prepositions):
        raise UnsupportedError
    if quantifier not in _LOCAL_QUANTIFIERS and preposition != "with":
        raise UnsupportedError
    if modifier.lemma in rules.fictions or (is_possessor and modifier.get_children("conjunct")):
        raise UnsupportedError
    state.consume_markers(modifier)
    if preposition == "without":
        drs, preposition = drs.add_negation(), "with"
    elif quantifier not in ("name", "the") and not is_locative:
        # "A picture of a unicorn" does not say that there is a unicorn.
        if head.lemma in rules.intensional_nouns or preposition in ("about", "against"):
            drs = drs.add_proposition(TOPIC, term)
        elif preposition == "for":
            drs = drs.add_proposition(CONTENT, term)
    predicate = prefix + format_constant(preposition)
    # A friend of Bill who is a father is not therefore a father of Bill.
    relatum = [] if is_locative else [category]
    noun_phrases.translate_noun_phrase(
        state, modifier, drs, lambda scope, other: scope.add_atom(predicate, term, other, *relatum)
    )
    state.require_consumed(modifier)


def _translate_attribute(
    state: TranslationState, clause: Node, drs: DRS, term: str, tense: str | None
) -> None:
    """Translate "a man playing chess" as an event, and "the right to vote" by its text."""
    if clause.get_children("marker", "subject") or not is_verb(clause):
        words = clause.get_subtree()
        if any(word.index in state.bindings for word in words):
            raise UnsupportedError
        state.opaque_nodes += words
        drs.add_atom(clause.predicate, term, state.consume_as_constant(words))
        return
    is_passive = get_inflection(clause) != "ing"
    if is_passive and any(child.predicate == "Patient" for child in clause.children):
        raise UnsupportedError  # More probably a misparsed main verb.
    tense = None if is_passive else tense or (state.tenses[-1:] or [PRESENT])[0]
    _translate_modifier_clause(
        state, clause, drs, Context(term, tense=tense, is_passive=is_passive)
    )


def translate_supplements(state: TranslationState, node: Node, drs: DRS, term: str) -> None:
    """Translate the relative clauses and appositions of `node`."""
    for clause in node.get_children("relative"):
        has_comma = clause.get_subtree()[0].form == ","
        if has_comma and (node.quantifier or node.is_plural()):
            raise UnsupportedError  # A non-restrictive clause must not restrict the quantifier.
        pronoun = state.propagation.get_relative_pronoun(clause)
        if node.lemma in state.rules.content_nouns and not (pronoun and pronoun.rule == "subject"):
            raise UnsupportedError  # In "the rumor that Mary left", she need not have left.
        if pronoun:
            state.bindings[pronoun.index] = term
        _translate_modifier_clause(state, clause, drs, Context(gap=None if pronoun else term))
        if pronoun:
            state.bindings.pop(pronoun.index, None)
    for apposition in node.get_children("apposition"):
        quantifier = noun_phrases.get_quantifier(state, apposition)
        if node.quantifier or node.is_plural() or apposition.is_plural():
            raise UnsupportedError
        if quantifier == "name" and apposition.tag == "PROPN" and node.tag == "NOUN":
            if apposition.get_children("conjunct"):
                raise UnsupportedError
            noun_phrases.translate_noun_phrase(
                state, apposition, drs, lambda scope, name: scope.add_equality(term, name)
            )
        elif quantifier in ("a", "the") and node.tag == "PROPN":
            noun_phrases.consume_determiners(state, apposition)
            describe_noun(state, apposition, drs, term)
            if quantifier == "the" and not apposition.get_children("possessor"):
                drs.add_atom(DEFINITE, term, noun_phrases.format_description(apposition))


def _translate_modifier_clause(
    state: TranslationState, clause: Node, drs: DRS, context: Context
) -> None:
    was_negated, drs.is_negated = drs.is_negated, False
    try:
        clauses.translate_clause(state, clause, drs, context)
    finally:
        drs.is_negated = was_negated
