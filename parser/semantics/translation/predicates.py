"""Predicates: their coordination, negation and modality, and predicates after a copula."""

from parser.semantics.drs import ASKED, CONTENT, DEFINITE, DRS, ISA, format_constant
from parser.semantics.nodes import Node
from parser.semantics.translation.coordination import get_connective, open_coordination
from parser.semantics.translation.state import Context, TranslationState, UnsupportedError
from parser.semantics.verb_groups import (
    PAST,
    PRESENT,
    VerbGroup,
    analyze_verb_group,
    find_negations,
    get_inflection,
    is_verb,
    shares_auxiliaries,
)
lazy from parser.semantics.translation import adjectives, descriptions, events, noun_phrases

# "Cannot" negates the modal, whereas "must not" negates the verb.
_MODALS_UNDER_NEGATION = frozenset(["can", "could"])
_SHAREABLE = frozenset(["name", "the", "every", "a", "bare", "some"])


def get_tense_prefix(tense: str | None) -> str:
    """Return the prefix of a stative predicate, as in `Past_Isa`. The present has none."""
    return "" if tense in (None, PRESENT) else f"{tense}_"


def translate_predicates(state: TranslationState, node: Node, drs: DRS, context: Context) -> None:
    """Translate `node` and its conjuncts as predicates of `context.subject`."""
    state.count_step()
    state.subjects.append(context.subject or "")
    conjuncts = node.get_children("conjunct")
    if not conjuncts:
        _translate_verb_group(state, [node], drs, context)
    elif context.link or any(conjunct.get_children("subject") for conjunct in conjuncts):
        raise UnsupportedError
    else:
        _translate_coordination(state, node, conjuncts, drs, context)
    state.subjects.pop()


def _translate_coordination(
    state: TranslationState, node: Node, conjuncts: list[Node], drs: DRS, context: Context
) -> None:
    first = node.copy_without(conjuncts)
    if context.gap or any(
        child.index < conjuncts[0].index for child in first.get_children("complement")
    ):
        raise UnsupportedError  # In "said that A sang and danced", either may have danced.
    # Modifiers before the auxiliaries or after the last conjunct apply to every conjunct.
    modifiers = [
        child
        for child in first.get_children(
            "oblique", "adverbial", "adverb", "controlled", "complement"
        )
        if child.index > conjuncts[-1].index
        or (child.rule != "adverb" and child.index < node.index)
    ]
    parts = [first]
    for conjunct in conjuncts:
        objects = state.propagation.get_shared_objects(conjunct)
        is_adjacent = is_verb(first) and conjunct.index - node.index <= 2
        if is_adjacent and conjunct.get_children("argument") and not first.get_children("argument"):
            if first.lemma not in state.rules.transitive_verbs or len(conjuncts) > 1:
                raise UnsupportedError  # In "sang and played a tune", the object may be shared.
            objects = conjunct.get_children("argument")
            parts[0] = first.copy_with([*first.children, *objects])
        if any(noun_phrases.get_quantifier(state, noun) not in _SHAREABLE for noun in objects):
            raise UnsupportedError  # "Wrote and sold few books" is not two statements.
        is_nominal = not is_verb(first) and not is_verb(conjunct) and conjunct.tag != "ADJ"
        has_marker = conjunct.get_children("marker", "copula")
        markers = first.get_children("marker") if is_nominal and not has_marker else []
        parts.append(conjunct.copy_with({*conjunct.children, *modifiers, *objects, *markers}))
    is_negated = bool(find_negations(first, state.rules))
    is_contrast = any(conjunct.find_children("coordinator", ["but"]) for conjunct in conjuncts)
    is_shared = [shares_auxiliaries(first, conjunct) for conjunct in conjuncts]
    if is_negated and not is_contrast:
        is_disjunction = get_connective(state, parts) == "or"
        has_auxiliary = bool(first.get_children("auxiliary", "copula"))
        if is_disjunction and not has_auxiliary:  # "Never ate or drank."
            is_shared = [not part.get_children("auxiliary", "copula") for part in conjuncts]
        elif not is_disjunction and (any(is_shared) or not has_auxiliary):
            raise UnsupportedError  # The scope of "not A and B" is ambiguous.
    if all(is_shared) and not (is_negated and is_contrast):
        _translate_verb_group(state, parts, drs, context)
        return
    if any(is_shared) and (len(conjuncts) > 1 or analyze_verb_group(first, state.rules).modals):
        raise UnsupportedError
    auxiliaries = first.get_children("auxiliary", "copula") if any(is_shared) else []
    for index, (part, part_drs) in enumerate(open_coordination(state, parts, drs)):
        if index and part.get_marker_text() == "to" and is_verb(part) and node.rule == "controlled":
            state.consume_markers(part)
        part = part.copy_with({*part.children, *auxiliaries})
        if index and first.get_children("auxiliary") and _is_nonfinite(state, part):
            raise UnsupportedError  # "May leave and be replaced."
        _translate_verb_group(state, [part], part_drs, context)


def _is_nonfinite(state: TranslationState, node: Node) -> bool:
    group = analyze_verb_group(node, state.rules)
    if group.auxiliaries:
        return not group.tense and not group.modals
    return get_inflection(node) in ("base", "ing")


def _translate_verb_group(
    state: TranslationState, parts: list[Node], drs: DRS, context: Context
) -> None:
    """Translate the negation and modal of `parts[0]`, and all of `parts` in their scope."""
    node, rules, subject = parts[0], state.rules, context.subject or ""
    group = analyze_verb_group(node, rules)
    is_finite = node.rule not in ("controlled", "attribute") and (
        bool(group.auxiliaries) or not context.is_passive
    )
    tense = group.tense if is_finite and group.tense else context.tense
    if is_finite and not (tense or group.modals or node.rule == "adverbial"):
        raise UnsupportedError
    if len(group.modals) > 1 or len(group.negations) > 1:
        raise UnsupportedError
    if (group.modals or group.negations) and context.link:
        raise UnsupportedError
    state.tenses += [tense] * (is_finite or bool(group.modals))
    state.consume(*group.auxiliaries)
    connectives = [
        adverb
        for adverb in node.find_children("adverb", rules.connective_adverbs)
        if adverb.form != "too" or adverb.index > node.index  # Not "too tired".
    ]
    for adverb in connectives:
        state.consume(adverb)
        drs.add_atom(adverb.predicate, subject, format_constant(adverb.lemma))
    if tense == PRESENT and not group.is_perfect:  # The tense says as much.
        connectives += node.find_children("adverb", ["now", "currently"])
        state.consume(*connectives)
    for operator in group.modals + group.negations:
        for adverb in node.get_children("adverb"):
            if adverb.index < operator.index and adverb not in connectives + group.negations:
                raise UnsupportedError  # "Deliberately did not leave."
    for negation in group.negations:
        if negation.form == "longer":
            state.consume(*negation.find_children("adverb", rules.none))
            drs.add_atom(negation.predicate, subject, "No_Longer")
        elif negation.lemma == "never":  # "Never" entails "not", but not conversely.
            drs.add_atom(negation.predicate, subject, "Never")
        state.consume(negation)
    drs = _open_operators(state, group, drs)
    parts = [node.copy_without(connectives + group.negations), *parts[1:]]
    group = group._replace(tense=tense, is_passive=group.is_passive or context.is_passive)
    scopes = open_coordination(state, parts, drs) if len(parts) > 1 else [(parts[0], drs)]
    for index, (part, part_drs) in enumerate(scopes):
        for negation in find_negations(part, rules) if index else ():  # "Rich but not happy."
            state.consume(negation)
            part, part_drs = part.copy_without([negation]), part_drs.add_negation()
        if is_verb(part):
            if index and not is_verb(node):
                group = group._replace(is_progressive=True)
            events.translate_event(state, part, part_drs, context._replace(tense=tense), group)
        elif context.link or group.is_progressive:
            raise UnsupportedError
        else:
            state_tense = f"{tense or PAST}_Perfect" if group.is_perfect else tense
            _translate_copular(state, part, part_drs, context._replace(tense=state_tense))


def _open_operators(state: TranslationState, group: VerbGroup, drs: DRS) -> DRS:
    """Return the DRS in the scope of the negation and the modal of `group`."""
    is_negation_outer = all(modal.lemma in _MODALS_UNDER_NEGATION for modal in group.modals)
    if group.negations and is_negation_outer:
        if group.modals and group.negations[0].index > group.modals[0].index + 1:
            raise UnsupportedError
        drs = drs.add_negation()
    for modal in group.modals:
        event = state.create_variable("e", drs)
        drs.add_atom(modal.predicate, event, format_constant(modal.lemma))
        drs = drs.add_proposition(CONTENT, event)
        drs.blocks_projection = modal.lemma == "would"
        drs.licenses_any = drs.is_negated
    return drs.add_negation() if group.negations and not is_negation_outer else drs


def _translate_copular(state: TranslationState, node: Node, drs: DRS, context: Context) -> None:
    subject, prefix = context.subject or "", get_tense_prefix(context.tense)
    node = node.copy_without(node.get_children("auxiliary", "copula"))
    if context.gap:
        raise UnsupportedError
    if node.get_children("marker"):
        translate_location(state, node, drs, context)
    elif state.is_question and node.lemma in state.rules.questions:
        _translate_wh_predicate(state, node, drs, subject)
    elif node.tag == "ADJ" and not (node.quantifier or node.get_children("determiner")):
        adjectives.translate_predicative_adjective(state, node, drs, subject, prefix)
    elif node.tag == "ADV" and node.lemma in state.rules.event_adverbs:
        state.consume(node)
        drs.add_atom(prefix + ISA, subject, format_constant(node.lemma))
    else:
        _translate_predicate_nominal(state, node, drs, subject, prefix)


def _translate_wh_predicate(state: TranslationState, node: Node, drs: DRS, subject: str) -> None:
    if state.rules.questions[node.lemma]:
        events.translate_wh_adverb(state, node, drs, subject)
        return
    state.consume(node)
    drs.add_atom(ASKED, answer := state.create_variable("x", drs))
    if subject in state.scopes:  # "Who is the chef?"
        drs.add_equality(subject, answer)
    else:  # "What is Sakura?"
        drs.add_atom(ISA, subject, answer)


def _translate_predicate_nominal(
    state: TranslationState, node: Node, drs: DRS, subject: str, prefix: str
) -> None:
    quantifier = noun_phrases.get_quantifier(state, node)
    if node.tag == "PRON" or node.lemma in state.rules.units:
        raise UnsupportedError
    if quantifier == "name":

        def add_identity(scope: DRS, term: str) -> None:
            if prefix or node.tag == "NUM":
                scope.add_atom(f"{prefix}Same", subject, term)
            else:
                scope.add_equality(subject, term)

        if node.rule == "conjunct" and not drs.blocks_projection:
            raise UnsupportedError  # "The team is John and Mary" is not two identities.
        noun_phrases.translate_noun_phrase(state, node, drs, add_identity)
        return
    is_one_of = node.quantifier == ("at_least", 1) and node.is_plural()
    if quantifier not in ("a", "bare", "the", "none") and not is_one_of:
        raise UnsupportedError
    drs = drs.add_negation() if quantifier == "none" else drs
    noun_phrases.consume_determiners(state, node)
    descriptions.describe_noun(state, node, drs, subject, prefix)
    if quantifier == "the" and not node.get_children("possessor"):
        if node.is_plural():
            raise UnsupportedError
        drs.add_atom(prefix + DEFINITE, subject, noun_phrases.format_description(node))


def translate_location(state: TranslationState, node: Node, drs: DRS, context: Context) -> None:
    """Translate the prepositional phrase `node` as a predicate of `context.subject`."""
    preposition = node.get_marker_text()
    if preposition not in state.rules.locative_prepositions or node.lemma in state.rules.fictions:
        raise UnsupportedError
    state.consume_markers(node)
    predicate = get_tense_prefix(context.tense) + format_constant(preposition)
    noun_phrases.translate_noun_phrase(
        state, node, drs, lambda scope, term: scope.add_atom(predicate, context.subject or "", term)
    )
