"""Complement clauses and adverbial clauses. A clause is asserted only if a rule says so."""

from parser.semantics.drs import CONTENT, DRS, TOPIC, format_constant
from parser.semantics.nodes import Node
from parser.semantics.translation.state import (
    Context,
    TranslationState,
    UnsupportedError,
    format_words,
)
from parser.semantics.verb_groups import PAST, get_inflection, is_verb
lazy from parser.semantics.translation import clauses

BEFORE = "Before"


def translate_subordinate_clauses(
    state: TranslationState,
    verb: Node,
    drs: DRS,
    context: Context,
    event: str,
    objects: dict[float, str],
) -> None:
    """Translate the clauses under `verb`. `objects` has its arguments' terms, by word index."""
    for clause in verb.get_children("complement"):
        _translate_complement(state, verb, clause, drs, event)
    for clause in verb.get_children("controlled"):
        controller = state.propagation.get_controller(clause)
        subject = objects.get(controller.index) if controller else context.subject
        has_object = any(child.predicate != "Agent" for child in verb.get_children("argument"))
        is_uncertain = (
            has_object and not controller and verb.lemma not in state.rules.subject_control
        )
        if not subject or is_uncertain:
            raise UnsupportedError
        _translate_controlled(
            state, verb, clause, drs, Context(subject, tense=context.tense), event
        )
    for clause in verb.get_children("adverbial"):
        _translate_adverbial(state, verb, clause, drs, context, event)


def _remove_markers(state: TranslationState, clause: Node, lemmas: tuple[str, ...]) -> Node:
    markers = clause.find_children("marker", lemmas)
    state.consume(*markers)
    return clause.copy_without(markers)


def _open_attitude(state: TranslationState, verb: Node, drs: DRS, event: str) -> DRS:
    is_monotone = verb.get_lemma_text() in state.rules.monotone_attitudes
    proposition = drs.add_proposition(CONTENT if is_monotone else TOPIC, event)
    proposition.blocks_projection = True
    proposition.is_negated = proposition.licenses_any = False
    return proposition


def _translate_complement(
    state: TranslationState, verb: Node, clause: Node, drs: DRS, event: str
) -> None:
    rules, words = state.rules, clause.get_subtree()
    is_interrogative = any(
        word.lemma in ("if", "whether")
        or (word.lemma in rules.questions and word.index <= words[0].index + 1)
        for word in words
    )
    if is_interrogative or clause.index < verb.index or not clause.get_children("subject"):
        state.opaque_nodes += words
        drs.add_atom("About", event, state.consume_as_constant(words))
        return
    if drs.is_negated and verb.lemma in rules.factives:
        raise UnsupportedError  # The complement is presupposed, not negated.
    clause = _remove_markers(state, clause, ("that",))
    clauses.translate_clause(state, clause, _open_attitude(state, verb, drs, event), Context())
    if verb.get_lemma_text() in rules.factives and not verb.get_children("argument"):
        clauses.translate_clause(state, clause, drs, Context())


def _translate_controlled(
    state: TranslationState, verb: Node, clause: Node, drs: DRS, context: Context, event: str
) -> None:
    rules, lemma = state.rules, verb.get_lemma_text()
    is_infinitive = clause.is_clause() and bool(clause.find_children("marker", ["to"]))
    clause = _remove_markers(state, clause, ("to",) * is_infinitive)
    is_participle = is_verb(clause) and not is_infinitive and get_inflection(clause) == "ed"
    context = context._replace(is_passive=is_participle and lemma in ("get", "have"))
    is_completed = get_inflection(verb) != "ing"
    if is_verb(clause) and not is_infinitive and lemma in rules.perception_verbs and is_completed:

        def link_events(scope: DRS, perceived: str) -> None:
            scope.add_atom("Stimulus", event, perceived)

        if is_participle and not context.is_passive and clause.form != clause.lemma:
            raise UnsupportedError
        conjuncts = [
            node for node in clause.get_children("conjunct") if node.get_children("subject")
        ]
        if conjuncts and all(node.find_children("coordinator", ["and"]) for node in conjuncts):
            for conjunct in conjuncts:
                drs.add_atom("About", event, state.consume_as_constant(conjunct.get_subtree()))
            clause = clause.copy_without(conjuncts)
        clauses.translate_clause_strictly(state, clause, drs, context._replace(link=link_events))
        return
    proposition = _open_attitude(state, verb, drs, event)
    clauses.translate_clause(state, clause, proposition, context._replace(tense=None))
    if is_infinitive and is_completed and not drs.is_negated:
        if lemma in rules.implicatives:
            clauses.translate_clause(state, clause, drs, context)
        elif lemma in rules.negative_implicatives:
            clauses.translate_clause(state, clause, drs.add_negation(), context)


def _translate_adverbial(
    state: TranslationState, verb: Node, clause: Node, drs: DRS, context: Context, event: str
) -> None:
    rules = state.rules
    words = [word for word in clause.get_subtree() if word.rule != "punctuation"] or [clause]
    when = [word for word in clause.find_children("adverb", ["when"]) if word is words[0]]
    marker = "when" if when else clause.get_marker_text()
    if drs.is_negated or (words[0].rule == "adverb" and not when):
        raise UnsupportedError  # "Did not leave because it rained", "only after it rained".
    body = clause.copy_without([*when, *clause.get_children("marker")])
    has_subject = bool(body.get_children("subject"))
    inner = Context(None if has_subject else context.subject, tense=context.tense)
    state.consume_markers(clause)
    state.consume(*when)
    is_episodic = context.tense == PAST
    if marker == "without" and not has_subject and is_verb(body):
        body.form, body.rule = body.lemma, "controlled"  # Nonfinite, and not a progressive.
        drs.add_atom("Without", event, format_constant(body.lemma))
        clauses.translate_clause(state, body, drs.add_negation(), inner)
    elif (
        marker in ("before", "after")
        and is_episodic
        and has_subject
        and _is_telic(state, verb)
        and _is_telic(state, body)
    ):
        _translate_temporal(state, verb, body, marker, drs, context, event)
    elif has_subject and (
        marker in rules.factive_markers
        or (is_episodic and marker in ("when", "while", "after", "since"))
    ):
        drs.add_atom(format_constant(marker), event, format_words(body.get_subtree()))
        clauses.translate_clause(state, body, drs, Context())
    elif marker in rules.unreal_markers and (is_episodic or marker in ("to", "in order to")):
        state.opaque_nodes += words
        drs.add_atom(format_constant(marker), event, state.consume_as_constant(body.get_subtree()))
    else:
        raise UnsupportedError


def _is_telic(state: TranslationState, verb: Node) -> bool:
    """Return whether the event has an end point. Activities and states can overlap in time."""
    is_bounded = verb.get_children("argument") or verb.lemma in state.rules.punctual_verbs
    return is_verb(verb) and get_inflection(verb) != "ing" and bool(is_bounded)


def _translate_temporal(
    state: TranslationState,
    verb: Node,
    clause: Node,
    marker: str,
    drs: DRS,
    context: Context,
    event: str,
) -> None:
    """Order `event` after some event of `clause`, or before each one, if there is any."""

    def order_after(scope: DRS, earlier: str) -> None:
        scope.add_atom(BEFORE, earlier, event)
        if len(verb.get_children("argument", "oblique", "adverb", "adverbial", "auxiliary")) == 1:
            # A bare punctual verb refers to one event, which is then also the first of its kind.
            bare_verb = verb.copy_with(verb.get_children("name"))
            _order_before_each(state, bare_verb, scope, Context(context.subject), earlier)

    if marker == "after":
        clauses.translate_clause_strictly(state, clause, drs, Context(link=order_after))
    else:
        _order_before_each(state, clause, drs, Context(), event)


def _order_before_each(
    state: TranslationState, clause: Node, drs: DRS, context: Context, event: str
) -> None:
    # Without this atom, every event would be before one that never happens.
    drs.add_atom(BEFORE, event, state.create_variable("x", drs))
    counterexample = drs.add_negation()
    counterexample.is_negated, counterexample.blocks_projection = False, True

    def deny_precedence(scope: DRS, other: str) -> None:
        if scope is not counterexample:
            raise UnsupportedError
        scope.add_negation().add_atom(BEFORE, event, other)

    context = context._replace(link=deny_precedence)
    clauses.translate_clause_strictly(state, clause, counterexample, context)
