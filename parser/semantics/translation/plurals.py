"""The readings of plurals: generic, collective and cumulative."""

from parser.semantics.drs import DRS
from parser.semantics.nodes import Node
from parser.semantics.translation.coordination import get_connective, open_coordination
from parser.semantics.translation.state import Context, TranslationState, UnsupportedError
from parser.semantics.verb_groups import PRESENT, analyze_verb_group, is_verb
lazy from parser.semantics.translation import descriptions, noun_phrases, predicates

# The readings of a noun without a determiner.
EXISTENTIAL, GENERIC, UNIVERSAL, KIND = "existential", "generic", "universal", "kind"


def get_subject_reading(state: TranslationState, subject: Node, predicate: Node) -> str:
    """Return the reading that `subject` has if it is bare, or an indefinite singular."""
    if subject.quantifier or subject.tag == "PRON":
        return EXISTENTIAL
    group = analyze_verb_group(predicate, state.rules)
    is_simple = not (group.is_progressive or group.is_perfect)
    is_copular = not is_verb(predicate) and not predicate.get_marker_text()
    if subject.get_children("determiner"):  # "A whale is a mammal."
        is_definition = is_copular and predicate.tag == "NOUN" and group.tense == PRESENT
        return GENERIC if is_definition or group.modals else EXISTENTIAL
    if predicate.lemma in state.rules.kind_predicates:
        return KIND
    if is_copular and predicate.lemma not in state.rules.temporary_states:
        is_law = group.tense == PRESENT and is_simple and subject.is_plural()
        is_classification = predicate.tag == "ADJ" or predicate.is_plural()
        return UNIVERSAL if is_law and is_classification else GENERIC
    if (
        group.modals
        or group.negations
        or (is_verb(predicate) and is_simple and group.tense == PRESENT)
    ):
        return GENERIC
    return EXISTENTIAL


def is_collective(state: TranslationState, subject: Node, predicate: Node) -> bool:
    """Return whether the predicate holds of a group, and not of each of its members."""
    is_coordinated = bool(subject.get_children("conjunct"))
    if not (is_coordinated or subject.quantifier or subject.is_plural()):
        return False
    if (
        is_coordinated
        and get_connective(state, [subject, *subject.get_children("conjunct")]) != "and"
    ):
        return False
    rules = state.rules
    if any(word.lemma in rules.collective_markers for word in predicate.get_subtree()):
        return True
    if predicate.lemma in rules.collective_predicates:
        objects = predicate.get_children("argument")
        return not objects or predicate.lemma not in rules.reciprocal_verbs
    is_singular_noun = predicate.tag in ("NOUN", "PROPN") and not predicate.is_plural()
    is_group = is_coordinated or subject.is_plural()
    return is_group and is_singular_noun and not predicate.get_marker_text()


def translate_cumulative_reading(
    state: TranslationState, subject: Node, predicate: Node, drs: DRS, context: Context
) -> bool:
    """Translate "A and B signed two contracts" as two in total. Return whether that applies."""
    conjuncts = subject.get_children("conjunct")
    is_group = bool(conjuncts) or (subject.is_plural() and subject.form not in ("we", "you"))
    if not is_group or noun_phrases.get_quantifier(state, subject) in ("every", "none", "most"):
        return False
    counted = [
        node
        for node in predicate.get_children("argument", "oblique")
        if node.quantifier and node.quantifier[1] and node.lemma not in state.rules.units
    ]
    members = [subject.copy_without(conjuncts), *conjuncts]
    if not counted or (conjuncts and get_connective(state, members) != "and"):
        return False
    if any(
        word.form in ("each", "both") for word in subject.get_children("quantifier", "coordinator")
    ):
        return False
    noun, group = counted[0], analyze_verb_group(predicate, state.rules)
    name, number = noun.quantifier or ("", 0)
    if not conjuncts or len(counted) > 1 or name != "at_least" or group.negations or group.modals:
        raise UnsupportedError
    if any(noun_phrases.get_quantifier(state, member) != "name" for member in members):
        raise UnsupportedError

    def translate_member(member: Node, scope: DRS, term: str) -> None:
        state.bindings[noun.index] = term
        noun_phrases.translate_noun_phrase(
            state,
            member,
            scope,
            lambda inner, agent: predicates.translate_predicates(
                state, predicate, inner, context._replace(subject=agent)
            ),
        )
        del state.bindings[noun.index]

    state.consume(*noun.get_children("quantifier"))
    description = noun.copy_without(noun.get_children("marker"))
    for member, _ in open_coordination(state, members, drs):
        descriptions.describe_noun(state, description, drs, term := state.create_variable("x", drs))
        translate_member(member, drs, term)
    total, term = state.create_set(drs)
    drs.add_operator("AtLeast", str(number), total)
    descriptions.describe_noun(state, description, total, term)
    for member, disjunct in open_coordination(state, members, total, "or"):
        translate_member(member, disjunct, term)
    return True
