"""Tense, aspect, voice, modality and negation, read from a predicate and its auxiliaries."""

from typing import NamedTuple

from parser.semantics.nodes import Node
from parser.semantics.rules import SemanticRules

PAST, PRESENT, FUTURE = "Past", "Present", "Future"
_FUTURE_FORMS = frozenset(["will", "wo", "'ll", "’ll", "ll"])
_PAST_FORMS = frozenset(["was", "were", "had", "did", "got"])
_NONFINITE_FORMS = frozenset(["be", "been", "being", "having", "getting"])
_TENSE_AUXILIARIES = frozenset(["be", "have", "do", "get"])


class VerbGroup(NamedTuple):
    """`tense` is None for a nonfinite predicate, and under a modal."""

    tense: str | None
    is_perfect: bool
    is_progressive: bool
    is_passive: bool
    modals: list[Node]
    negations: list[Node]
    auxiliaries: list[Node]  # Those that the other fields account for.


def is_verb(node: Node) -> bool:
    return node.tag in ("VERB", "AUX") and not node.get_children("copula")


def get_inflection(node: Node) -> str:
    """Return "base", "s", "ing" or "ed". The form decides, as taggers confuse the tags."""
    if node.lemma == "be":
        return "ed" if node.form in ("was", "were", "been") else "s"
    if node.form == node.lemma:
        return "ed" if node.word.feats.get("Tense") == "Past" else "base"
    return "ing" if node.form.endswith("ing") else "s" if node.form.endswith("s") else "ed"


def find_negations(node: Node, rules: SemanticRules) -> list[Node]:
    """Return the dependents "not", "never" and "no longer"."""
    return [
        adverb
        for adverb in node.get_children("adverb")
        if adverb.lemma in rules.negations
        or (adverb.form == "longer" and adverb.find_children("adverb", rules.none))
    ]


def analyze_verb_group(node: Node, rules: SemanticRules) -> VerbGroup:
    auxiliaries = node.get_children("auxiliary", "copula")
    modals = [auxiliary for auxiliary in auxiliaries if auxiliary.lemma in rules.modals]
    known = [
        auxiliary
        for auxiliary in auxiliaries
        if auxiliary in modals
        or auxiliary.lemma in _TENSE_AUXILIARIES
        or auxiliary.form in _FUTURE_FORMS
    ]
    lemmas = [auxiliary.lemma for auxiliary in auxiliaries]
    inflection = get_inflection(node) if is_verb(node) else ""
    tense: str | None
    if modals or node.find_children("marker", ["to"] if node.is_clause() else []):
        tense = None
        if not modals and auxiliaries and not is_verb(node):  # "The letter is to John."
            tense = _get_auxiliary_tense(auxiliaries[0])
    elif auxiliaries:
        tense = _get_auxiliary_tense(auxiliaries[0])
    else:
        tense = {"ed": PAST, "s": PRESENT, "base": PRESENT}.get(inflection)
    has_passive_relation = any(
        child.relation.endswith((":pass", ":agent")) for child in node.children
    )
    is_passive = is_verb(node) and inflection != "ing" and lemmas[-1:] != ["have"]
    return VerbGroup(
        tense,
        "have" in lemmas,
        inflection == "ing" or any(auxiliary.form == "being" for auxiliary in auxiliaries),
        is_passive and (lemmas[-1:] in (["be"], ["get"]) or has_passive_relation),
        modals,
        find_negations(node, rules),
        known,
    )


def _get_auxiliary_tense(auxiliary: Node) -> str | None:
    if auxiliary.form in _FUTURE_FORMS:
        return FUTURE
    if auxiliary.form in _NONFINITE_FORMS:
        return None
    return PAST if auxiliary.form in _PAST_FORMS or auxiliary.form[-1] == "d" else PRESENT


def shares_auxiliaries(first: Node, conjunct: Node) -> bool:
    """Return whether `conjunct` is under the auxiliaries of `first`: "will eat and drink"."""
    if conjunct.get_children("subject", "auxiliary", "copula"):
        return False
    if not is_verb(conjunct):
        return True
    if not first.get_children("auxiliary", "copula"):
        return False
    expected = [get_inflection(first)] if is_verb(first) else ["ing"]
    return get_inflection(conjunct) in expected


def get_role(argument: Node, is_passive: bool) -> str:
    """Return the predicate that relates an event to `argument`, in words."""
    if argument.rule == "subject":
        return "Patient" if is_passive else "Agent"
    preposition = argument.get_marker_text()
    if preposition == "by" and is_passive:
        return "Agent"
    return preposition or argument.predicate


def is_question(root: Node) -> bool:
    """Return whether the sentence has a question mark, or starts with an inverted auxiliary."""
    if any("?" in child.form for child in root.get_children("punctuation")):
        return True
    words = root.get_subtree()
    is_inverted = words[0].rule in ("auxiliary", "copula") and words[0].parent is root
    return is_inverted or "?" in words[-1].form
