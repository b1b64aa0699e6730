"""Pronouns. One is resolved only if exactly one earlier noun phrase agrees with it."""

from parser.semantics.drs import DRS, SALIENT, format_constant
from parser.semantics.nodes import Node
from parser.semantics.translation.state import (
    Continuation,
    Mention,
    TranslationState,
    UnsupportedError,
)

_FORMS = {
    "I": "i me my myself",
    "We": "we us our ourselves",
    "You": "you your yourself yourselves",
    "He": "he him his himself",
    "She": "she her herself",
    "It": "it its itself",
    "They": "they them their themselves",
    "This": "this",
    "That": "that",
    "These": "these",
    "Those": "those",
}
_PRONOUNS = {form: name for name, forms in _FORMS.items() for form in forms.split()}
_THIRD_PERSON = frozenset(["He", "She", "It", "They"])


def is_anaphor(node: Node) -> bool:
    return node.tag == "PRON" and _PRONOUNS.get(node.form) in _THIRD_PERSON


def translate_pronoun(
    state: TranslationState, node: Node, drs: DRS, continuation: Continuation
) -> None:
    if node.form not in _PRONOUNS:
        raise UnsupportedError
    state.consume(node)
    name = _PRONOUNS[node.form]
    if node.form.endswith(("self", "selves")):
        if not state.subjects or node.rule == "subject":
            raise UnsupportedError
        continuation(drs, state.subjects[-1])
        return
    antecedent = _find_antecedent(state, node, name) if name in _THIRD_PERSON else None
    if antecedent and antecedent.term and drs.can_access(state.scopes.get(antecedent.term, drs)):
        if state.scopes.get(antecedent.term) is state.top is drs:
            drs.add_atom(SALIENT, antecedent.term)  # "The meeting" can now refer to it.
        continuation(drs, antecedent.term)
    elif antecedent and antecedent.conjuncts and not drs.is_negated and node.rule != "possessor":
        for term in antecedent.conjuncts:
            continuation(drs, term)
    elif antecedent and (members := antecedent.members) and members.parent is state.top is drs:
        # "GFI owns several computers. ITEL maintains them": all that GFI owns.
        restrictor, scope = drs.add_implication()
        restrictor.variables += [members.parameter or "", *members.variables]
        restrictor.conditions += members.conditions
        continuation(scope, members.parameter or "")
    else:
        if name in _THIRD_PERSON:
            state.unresolved.append(node)
            state.mentions.append(Mention(node, None))
        continuation(drs, format_constant(name))


def _find_antecedent(state: TranslationState, pronoun: Node, name: str) -> Mention | None:
    # "John saw him" is not about John, whereas "John saw his dog" can be.
    is_object = pronoun.rule in ("argument", "oblique")
    excluded = state.subjects[-1] if is_object and state.subjects else ""
    head = pronoun.parent
    if (
        name == "It"
        and pronoun.rule == "subject"
        and head
        and head.lemma in state.rules.impersonals
    ):
        return None
    candidates = {
        mention.term or (mention.node.word.sentence.text, mention.node.index): mention
        for mention in state.mentions
        if mention.term != excluded and _can_agree(state, mention.node, name)
    }
    if is_object and any(mention.node.is_plural() for mention in candidates.values()):
        # "Them" prefers a plural to an organization.
        candidates = {
            key: mention for key, mention in candidates.items() if not mention.node.text.isupper()
        }
    if len(candidates) != 1:
        return None
    (candidate,) = candidates.values()
    is_person = candidate.node.tag != "NOUN" or candidate.node.lemma in state.rules.person_nouns
    if name in ("He", "She") and not is_person and candidate.node.rule != "subject":
        return None
    return candidate


def _can_agree(state: TranslationState, noun: Node, name: str) -> bool:
    rules = state.rules
    if is_anaphor(noun):
        return _PRONOUNS[noun.form] == name
    is_acronym = noun.tag == "PROPN" and noun.text.isupper()  # An organization is "it" or "they".
    if name == "They":
        return is_acronym or noun.is_plural() or bool(noun.get_children("conjunct"))
    if noun.is_plural() or noun.get_children("conjunct"):
        return False
    is_male, is_female = noun.lemma in rules.male_words, noun.lemma in rules.female_words
    if name == "It":
        return not (is_male or is_female or noun.lemma in rules.person_nouns)
    verb = noun.parent if noun.relation == "obj" else None
    is_thing = is_acronym or (verb and verb.lemma in rules.inanimate_object_verbs)
    return not (is_thing or (is_female if name == "He" else is_male))


def distinguish_from_antecedents(state: TranslationState, noun: Node, drs: DRS, term: str) -> None:
    """State that "another contract" differs from the contract that was mentioned last."""
    state.unresolved.append(noun)
    for mention in reversed(state.mentions):
        if mention.node.lemma == noun.lemma:
            if mention.term and drs.can_access(state.scopes.get(mention.term, drs)):
                drs.add_negation().add_equality(term, mention.term)
            return
