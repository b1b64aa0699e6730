"""Clauses: conditionals, clause coordination, subjects and existential "there"."""

from parser.semantics.drs import DRS
from parser.semantics.nodes import UNKNOWN_RULE, Node
from parser.semantics.translation.coordination import open_coordination
from parser.semantics.translation.state import Context, TranslationState, UnsupportedError
from parser.semantics.verb_groups import (
    PRESENT,
    analyze_verb_group,
    find_negations,
    get_inflection,
    is_verb,
)
lazy from parser.semantics.translation import comparatives, noun_phrases, plurals, predicates

# Subjects over which a predicate distributes, even if it is not understood.
_DISTRIBUTIVE_QUANTIFIERS = frozenset(["name", "the", "every", "none", "some", "most"])


def translate_clause(state: TranslationState, node: Node, drs: DRS, context: Context) -> None:
    """Translate the clause `node`, as an opaque atom if it is not understood."""
    if not state.try_translation(drs, lambda: translate_clause_strictly(state, node, drs, context)):
        if context.link:
            raise UnsupportedError
        state.add_opaque(drs, node, context)


def translate_clause_strictly(
    state: TranslationState, node: Node, drs: DRS, context: Context
) -> None:
    """Translate the clause `node`, or raise UnsupportedError."""
    conjuncts = [
        conjunct for conjunct in node.get_children("conjunct") if conjunct.get_children("subject")
    ]
    conditions = [
        clause
        for clause in node.get_children("adverbial")
        if clause.find_children("marker", state.rules.conditions)
        # A condition between two conjuncts applies to the first only.
        and not (conjuncts and node.index < clause.index < conjuncts[-1].index)
    ]
    if (conditions or conjuncts) and context.link:
        raise UnsupportedError
    if conditions:
        _translate_conditional(state, node, conditions[0], drs, context)
    elif conjuncts:
        _translate_coordination(state, node, conjuncts, drs, context)
    elif node.get_children("expletive"):
        _translate_expletive_clause(state, node, drs, context)
    elif not comparatives.translate_quantity_comparison(state, node, drs, context):
        _translate_subject(state, node, drs, context)
    state.require_consumed(node)


def _translate_conditional(
    state: TranslationState, node: Node, condition: Node, drs: DRS, context: Context
) -> None:
    marker = condition.find_children("marker", state.rules.conditions)[0]
    # The "only" of "only if" may be attached to either clause.
    adverbs = node.get_children("adverb") + condition.get_children("adverb")
    only = [word for word in adverbs if word.lemma == "only" and word.index == marker.index - 1]
    then = node.find_children("adverb", ["then"])
    state.consume(marker, *only, *then)
    main = node.copy_without([condition, *only, *then])
    if condition.get_marker_text() != marker.form or any(
        word.index < marker.index for word in condition.get_children("adverb") if word not in only
    ):
        raise UnsupportedError  # "As if", "even if".
    if condition.index > node.index and (
        node.lemma in state.rules.interrogative_verbs or _has_quantified_subject(state, node)
    ):
        raise UnsupportedError  # "Ask if" is no conditional; a quantifier may outscope "if".
    condition = condition.copy_without([marker, *only])
    antecedent, consequent = drs.add_implication()
    antecedent.blocks_projection = consequent.blocks_projection = True
    if only:
        translate_clause(state, main, antecedent, context)
        translate_clause(state, condition, consequent, Context())
    else:
        is_unless = marker.lemma == "unless"
        translate_clause(
            state, condition, antecedent.add_negation() if is_unless else antecedent, Context()
        )
        translate_clause(state, main, consequent, context)


def _has_quantified_subject(state: TranslationState, node: Node) -> bool:
    return any(
        noun_phrases.get_quantifier(state, subject) not in ("name", "the", "bare", "every")
        for subject in node.get_children("subject")
    )


def _translate_coordination(
    state: TranslationState, node: Node, conjuncts: list[Node], drs: DRS, context: Context
) -> None:
    first = node.copy_without(conjuncts)
    subjects = first.get_children("subject")
    if not subjects or context.gap:
        raise UnsupportedError
    words = node.get_subtree()
    boundary = conjuncts[0].get_subtree()[0].index
    has_comma = any(word.form == "," and abs(word.index - boundary) <= 1 for word in words)
    if not has_comma and (
        first.get_children("complement")
        or any(
            clause.index > conjuncts[-1].index
            for clause in conjuncts[-1].get_children("adverbial")
            if clause.find_children("marker", state.rules.conditions)
        )
    ):
        raise UnsupportedError  # "A said that B and C" and "A and B if C" have two groupings.
    for child in first.get_children("oblique", "adverbial", "adverb", UNKNOWN_RULE):
        if not subjects[0].index < child.index < boundary:
            raise UnsupportedError  # The modifier may apply to every conjunct.
    for subject in subjects:  # In "Either A left or B left", the parser may attach it to A.
        if not subject.get_children("conjunct") and (
            either := subject.find_children("coordinator", ["either"])
            + subject.find_children("determiner", ["either"] * (subject.tag == "PROPN"))
        ):
            others = first.copy_without([subject]).children
            first = first.copy_with([*others, subject.copy_without(either)])
            state.consume(*either)
    parts = open_coordination(state, [first, *conjuncts], drs)
    for index, (conjunct, conjunct_drs) in enumerate(parts):
        that = conjunct.find_children("marker", ["that"] * (node.rule == "complement"))
        state.consume(*that)
        # An operator that is not understood in the first conjunct may govern the others.
        translate = translate_clause if index else translate_clause_strictly
        translate(state, conjunct.copy_without(that), conjunct_drs, Context(tense=context.tense))


def _translate_subject(state: TranslationState, node: Node, drs: DRS, context: Context) -> None:
    subjects = node.get_children("subject")
    if not subjects:
        if not (term := context.subject or context.gap):
            raise UnsupportedError  # An imperative or a fragment.
        gap = context.gap if context.subject else None
        predicates.translate_predicates(state, node, drs, context._replace(subject=term, gap=gap))
        return
    if len(subjects) > 1 or not (is_verb(node) or node.get_children("copula")):
        raise UnsupportedError
    subject, predicate = subjects[0], node.copy_without(subjects)
    quantifier = noun_phrases.get_quantifier(state, subject)
    _check_subject_scope(state, subject, quantifier, predicate)
    if plurals.translate_cumulative_reading(state, subject, predicate, drs, context):
        return
    allows_opaque_predicate = (
        quantifier in _DISTRIBUTIVE_QUANTIFIERS
        and not (context.link or subject.get_children("conjunct"))
        and not predicate.get_children(UNKNOWN_RULE)
        and predicate.get_subtree()[0].index > subject.index
    )

    def translate_predicate(scope: DRS, term: str) -> None:
        def translate() -> None:
            predicates.translate_predicates(state, predicate, scope, context._replace(subject=term))
            state.require_consumed(predicate)

        if not state.try_translation(scope, translate):
            if not allows_opaque_predicate:
                raise UnsupportedError
            state.add_opaque(scope, predicate, context._replace(subject=term))

    reading = plurals.get_subject_reading(state, subject, predicate)
    noun_phrases.translate_noun_phrase(state, subject, drs, translate_predicate, reading)


def _check_subject_scope(
    state: TranslationState, subject: Node, quantifier: str, predicate: Node
) -> None:
    """Raise UnsupportedError unless the subject takes scope over its predicate."""
    rules, group = state.rules, analyze_verb_group(predicate, state.rules)
    if plurals.is_collective(state, subject, predicate):
        raise UnsupportedError
    for child in predicate.get_children("oblique", "argument", "adverbial"):
        if subject.index < child.index < predicate.index and not state.is_question:
            raise UnsupportedError  # More probably a misattached modifier of the subject.
    is_singular = subject.word.feats.get("Number") == "Sing" and subject.form not in ("i", "you")
    if (
        (
            is_singular
            and is_verb(predicate)
            and not (group.auxiliaries or subject.get_children("conjunct"))
        )
        and get_inflection(predicate) == "base"
        and not subject.quantifier
    ):
        raise UnsupportedError  # An imperative or a subjunctive: "Everyone stand up."
    if quantifier in ("name", "the"):
        return
    if quantifier == "every" and group.negations:
        raise UnsupportedError  # "All that glitters is not gold."
    for child in predicate.get_children("oblique"):
        is_fronted = child.index < subject.index
        if is_fronted and noun_phrases.get_quantifier(state, child) not in ("name", "the", "bare"):
            raise UnsupportedError  # "In every city a bell rang."
    if quantifier in ("every", "none"):
        return
    lemma = predicate.get_lemma_text()
    is_intensional = lemma in rules.intensional_verbs or lemma in rules.nonmonotone_verbs
    if (
        lemma in rules.raising_predicates
        or lemma in rules.privatives
        or (group.is_passive and (is_intensional or predicate.get_children("controlled")))
        or (group.is_passive and group.is_progressive and lemma in rules.creation_verbs)
        or (quantifier in ("a", "bare") and any(modal.lemma != "can" for modal in group.modals))
    ):
        raise UnsupportedError  # "A solution is needed" does not say that there is one.


def _translate_expletive_clause(
    state: TranslationState, node: Node, drs: DRS, context: Context
) -> None:
    expletive, *others = node.get_children("expletive")
    arguments = node.get_children("subject", "complement")
    group = analyze_verb_group(node, state.rules)
    if others or len(arguments) != 1 or group.modals or context.link or context.gap:
        raise UnsupportedError
    (argument,) = arguments
    if group.is_perfect or any(word.lemma != "not" for word in group.negations):
        raise UnsupportedError
    state.consume(node, expletive, *group.auxiliaries, *group.negations)
    for _ in find_negations(node, state.rules):
        drs = drs.add_negation()
    if node.lemma in ("true", "false", "case") and argument.get_marker_text() == "that":
        state.consume(*node.find_children("determiner", ["the"]))
        state.consume_markers(argument)
        clause = argument.copy_without(argument.get_children("marker"))
        if group.tense != PRESENT:
            raise UnsupportedError
        drs = drs.add_negation() if node.lemma == "false" else drs
        drs.licenses_any = drs.is_negated = False
        translate_clause(state, clause, drs, Context())
    elif node.lemma == "be" and expletive.lemma == "there":
        _translate_existential(state, argument, node.get_children("oblique"), drs, group.tense)
    else:
        raise UnsupportedError


def _translate_existential(
    state: TranslationState, noun: Node, locations: list[Node], drs: DRS, tense: str | None
) -> None:
    """Translate "there is a dog in the garden" as "a dog is in the garden"."""
    locations = locations + [
        child
        for child in noun.get_children("oblique")
        if child.get_marker_text() in state.rules.locative_prepositions
    ]
    noun = noun.copy_without(locations)
    if noun_phrases.get_quantifier(state, noun) in ("name", "the", "every", "most"):
        raise UnsupportedError
    if tense != PRESENT and not (locations or noun.get_children("relative", "attribute")):
        raise UnsupportedError  # "There was a king" does not say that there is one.
    state.tenses.append(tense)

    def translate_locations(scope: DRS, term: str) -> None:
        for location in locations:
            predicates.translate_location(state, location, scope, Context(term, tense=tense))

    noun_phrases.translate_noun_phrase(state, noun, drs, translate_locations, tense=tense)
