"""A verb as an event, with its arguments, prepositional phrases and adverbs."""

from parser.semantics.drs import ASKED, CONTENT, DRS, ISA, TENSE, TOPIC, format_constant
from parser.semantics.nodes import Node
from parser.semantics.translation.plurals import EXISTENTIAL, KIND
from parser.semantics.translation.state import Context, TranslationState, UnsupportedError
from parser.semantics.verb_groups import PAST, PRESENT, VerbGroup, get_role
lazy from parser.semantics.translation import noun_phrases, subordination

_REFERENTIAL = frozenset(["name", "the"])
# The object of these need not exist: "wait for a bus", "talk about a unicorn".
_INTENSIONAL_PREPOSITIONS = frozenset(["for", "about", "of", "against"])


def translate_event(
    state: TranslationState, node: Node, drs: DRS, context: Context, group: VerbGroup
) -> None:
    """Translate the verb `node`. Its arguments take scope in the order of the words."""
    arguments = node.get_children("argument", "oblique")
    is_elliptical = node.lemma in ("do", "have") and not (arguments or context.gap)
    if node.tag == "AUX" or node.lemma == "be" or is_elliptical:
        raise UnsupportedError  # An unresolved ellipsis, or a misparsed copula.
    for argument in arguments:
        _check_argument(state, node, argument, drs)
        is_without = argument.get_marker_text() == "without"
        is_fronted = argument.get_marker_text() == "with" and argument.index < node.index
        if (is_without or is_fronted) and group.tense != PAST and not group.is_progressive:
            raise UnsupportedError  # "Without help, John will fail" is a conditional.
    operators = [(argument, _get_operator(state, node, argument, group)) for argument in arguments]
    extensional = [argument for argument, operator in operators if not operator]

    def translate_arguments(scope: DRS, terms: list[str]) -> None:
        if len(terms) < len(extensional):
            argument = extensional[len(terms)]
            is_kind = node.lemma in state.rules.kind_object_verbs and argument.rule == "argument"
            noun_phrases.translate_noun_phrase(
                state,
                argument,
                scope,
                lambda inner, term: translate_arguments(inner, [*terms, term]),
                KIND if is_kind else EXISTENTIAL,
            )
            return
        fillers = dict(zip(extensional, terms, strict=True))
        event = _add_event(state, node, scope, context, group, fillers)
        for argument, operator in operators:
            if operator:
                _translate_embedded_argument(state, argument, operator, scope, event, group)
        for adverb in node.get_children("adverb"):
            _translate_adverb(state, node, adverb, scope, event)
        objects = {argument.index: term for argument, term in fillers.items()}
        subordination.translate_subordinate_clauses(state, node, scope, context, event, objects)

    translate_arguments(drs, [])


def _check_argument(state: TranslationState, verb: Node, argument: Node, drs: DRS) -> None:
    rules, preposition = state.rules, argument.get_marker_text()
    if preposition in rules.circumstantial_prepositions:
        if drs.is_negated:
            raise UnsupportedError  # "Did not leave because of the rain."
    elif preposition and not (
        preposition in rules.locative_prepositions or preposition in rules.event_prepositions
    ):
        raise UnsupportedError
    if argument.rule == "oblique" and argument.lemma in rules.fictions:
        raise UnsupportedError  # "In his dreams."
    if argument.rule == "oblique" and argument.tag in ("ADJ", "ADV", "DET"):
        raise UnsupportedError  # "At most", "at best".
    is_duration = preposition == "for" and argument.lemma in rules.units
    if drs.is_negated and (is_duration or preposition == "without"):
        raise UnsupportedError  # "Did not sleep for two days."
    is_collective = verb.lemma in rules.collective_predicates - rules.reciprocal_verbs
    if is_collective and argument.get_children("conjunct"):
        raise UnsupportedError  # "Mixed oil and water."
    for conjunct in argument.get_children("conjunct"):
        others = [other for other in verb.get_children("oblique") if other is not argument]
        markers = [
            phrase.get_marker_text()
            for phrase in others
            + conjunct.get_children("oblique")
            + argument.get_children("oblique")
        ]
        is_interrupted = any(argument.index < other.index < conjunct.index for other in others)
        if is_interrupted or len({preposition, *markers}) <= len(markers):
            raise UnsupportedError  # "Sold a car to Mary and a bike to Sue."
    state.consume_markers(argument)


def _get_operator(
    state: TranslationState, verb: Node, argument: Node, group: VerbGroup
) -> str | None:
    """Return the operator that `argument` is interpreted under, or None if it is extensional."""
    rules, lemma, preposition = state.rules, verb.get_lemma_text(), argument.get_marker_text()
    if preposition == "without":
        return "-"
    if argument.index in state.bindings:
        return None
    quantifier = noun_phrases.get_quantifier(state, argument)
    if quantifier == "wh" or (quantifier in _REFERENTIAL and not argument.get_children("conjunct")):
        return None
    is_theme = get_role(argument, group.is_passive) not in ("Agent", "Circumstance")
    if is_theme and lemma in rules.nonmonotone_verbs:
        return TOPIC
    if quantifier in _REFERENTIAL or quantifier in ("every", "none"):
        is_disjunction = any(
            conjunct.find_children("coordinator", rules.disjunctions)
            for conjunct in argument.get_children("conjunct")
        )
        return TOPIC if is_disjunction and lemma in rules.intensional_verbs else None
    is_unfinished = group.is_progressive and lemma in rules.creation_verbs
    is_intensional = argument.rule == "argument" and (
        lemma in rules.intensional_verbs or is_unfinished
    )
    if is_intensional and verb.get_children("controlled"):
        raise UnsupportedError  # "Expects a unicorn to come."
    if preposition == "against":
        return TOPIC
    if (is_theme and is_intensional) or preposition in _INTENSIONAL_PREPOSITIONS:
        return CONTENT
    return None


def _translate_embedded_argument(
    state: TranslationState, argument: Node, operator: str, drs: DRS, event: str, group: VerbGroup
) -> None:
    if operator == "-":
        role, scope = "With", drs.add_negation()
    else:
        role = format_constant(get_role(argument, group.is_passive))
        scope = drs.add_proposition(operator, event)
    if (
        role == "For"
        and argument.lemma in state.rules.time_units
        and not argument.get_children("adjective")
    ):
        argument = argument.copy_with(argument.children)
        argument.rule = "duration"  # Whatever lasts two years lasts one year.
    noun_phrases.translate_noun_phrase(
        state, argument, scope, lambda inner, term: inner.add_atom(role, event, term)
    )


def _add_event(
    state: TranslationState,
    node: Node,
    drs: DRS,
    context: Context,
    group: VerbGroup,
    fillers: dict[Node, str],
) -> str:
    """Add the event with its tense and roles, in an order that is the same in both voices."""
    event, lemma = state.create_variable("e", drs), node.get_lemma_text()
    state.consume(*node.get_expression())
    # Wanting Mary to leave is not wanting Mary, whereas seeing her leave is seeing her.
    is_control = node.get_children("controlled") and lemma not in state.rules.perception_verbs - {
        "get"
    }
    drs.add_atom(ISA, event, format_constant(f"{lemma} to" if is_control else lemma))
    tense = PAST if group.is_perfect and group.tense in (PRESENT, None) else group.tense
    if group.is_progressive:  # "Was crossing" does not entail "crossed".
        tense = f"{tense}_Progressive" if tense else "Progressive"
    if tense:
        drs.add_atom(TENSE, event, tense)
    if group.is_perfect:
        drs.add_atom("Perfect", event, group.tense or PRESENT)
    roles = [(get_role(argument, group.is_passive), term) for argument, term in fillers.items()]
    objects = [child for child in node.get_children("argument") if child.predicate == "Patient"]
    if context.gap:
        if objects or node.get_children("complement", "controlled") or group.is_passive:
            raise UnsupportedError
        roles.append(("Patient", context.gap))
    if group.is_passive:  # The subject of "Mary was given a book" is the recipient.
        subject_role = "To" if objects else "Patient"
    else:  # "John broke the vase" does not entail "John broke".
        is_transitive = objects or context.gap or node.get_children("complement", "controlled")
        is_theme = not is_transitive and lemma in state.rules.ergative_verbs
        subject_role = "Theme" if is_theme else "Agent"
    roles = [(format_constant(role), term) for role, term in roles]
    roles.append((subject_role, context.subject or ""))
    if len({role for role, _ in roles if role in ("Agent", "Patient")}) < sum(
        role in ("Agent", "Patient") for role, _ in roles
    ):
        raise UnsupportedError
    order = state.rules.roles
    roles.sort(key=lambda pair: (order.index(pair[0]) if pair[0] in order else len(order), pair[0]))
    for role, term in roles:
        drs.add_atom(role, event, term)
    if context.link:
        context.link(drs, event)
    return event


def _translate_adverb(
    state: TranslationState, verb: Node, adverb: Node, drs: DRS, event: str
) -> None:
    """Translate an adverb that is known to describe the event. Any other is left unconsumed."""
    rules = state.rules
    if state.is_question and rules.questions.get(adverb.lemma):
        translate_wh_adverb(state, adverb, drs, event)
    elif adverb.index in state.bindings:  # "The city where Mary lives."
        state.consume(adverb)
        drs.add_atom(format_constant(adverb.lemma), event, state.bindings[adverb.index])
    elif adverb.form in rules.event_adverbs or _is_manner_adverb(state, verb, adverb):
        intensifiers = adverb.find_children("adverb", rules.intensifiers)
        drs.add_atom(adverb.predicate, event, state.consume_as_constant([adverb]))
        if intensifiers:
            drs.add_atom(
                adverb.predicate, event, state.consume_as_constant([*intensifiers, adverb])
            )


def _is_manner_adverb(state: TranslationState, verb: Node, adverb: Node) -> bool:
    """Return whether `adverb` ends in -ly and follows the verb without a comma."""
    if not adverb.form.endswith("ly") or adverb.lemma in state.rules.hedges:
        return False
    commas = [word.index for word in verb.get_subtree() if word.form == ","]
    return adverb.index > verb.index and adverb.index - 1 not in commas


def translate_wh_adverb(state: TranslationState, adverb: Node, drs: DRS, term: str) -> None:
    """Translate "where" or "when" as a disjunction of the roles that can answer it."""
    answer, roles = state.create_variable("x", drs), state.rules.questions[adverb.lemma]
    state.consume(adverb)
    drs.add_atom(ASKED, answer)
    for role, disjunct in zip(roles, drs.add_disjunction(len(roles)), strict=True):
        disjunct.add_atom(format_constant(role), term, answer)
