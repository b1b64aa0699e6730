"""Adjectives: intersective, subsective and privative, before a noun or after a copula."""

from parser.semantics.drs import DRS, ISA, format_constant
from parser.semantics.nodes import Node
from parser.semantics.translation.coordination import open_coordination
from parser.semantics.translation.normalization import is_comparative
from parser.semantics.translation.state import TranslationState, UnsupportedError, format_words
lazy from parser.semantics.translation import comparatives, noun_phrases

SUBSECTIVE = "AM"


def is_privative(state: TranslationState, modifier: Node) -> bool:
    """Return whether a noun with `modifier` may fail to describe its referent: "a fake gun"."""
    rules = state.rules
    return (
        any(
            word.lemma in rules.privatives or word.form in rules.privatives
            for word in modifier.get_subtree()
        )
        or modifier.lemma in rules.materials
    )


def translate_attributive_adjective(
    state: TranslationState, node: Node, noun: Node, drs: DRS, term: str, category: str, prefix: str
) -> None:
    """Translate the modifier `node` of `noun`, whose constant is `category`."""
    rules = state.rules
    if conjuncts := node.get_children("conjunct"):
        for part, scope in open_coordination(
            state, [node.copy_without(conjuncts), *conjuncts], drs
        ):
            translate_attributive_adjective(state, part, noun, scope, term, category, prefix)
        return
    if node.get_children("standard") or (node.index > noun.index and noun.tag != "PRON"):
        raise UnsupportedError
    words = [word for word in node.get_subtree() if word.form != ","]
    is_superlative = node.word.feats.get("Degree") == "Sup" or words[0].form in ("most", "least")
    if is_superlative or node.lemma in rules.ordinals or node.word.feats.get("NumType") == "Ord":
        # The tallest boy in Paris need not be the tallest boy.
        scope_rules = "adjective", "compound", "oblique", "relative", "attribute", "possessor"
        category = format_words(noun.copy_with(noun.get_children(*scope_rules)).get_subtree())
        drs.add_atom(prefix + SUBSECTIVE, term, state.consume_as_constant(words), category)
        return
    intensifiers = node.find_children("adverb", rules.intensifiers)
    has_other_dependents = len(words) > len(intensifiers) + 1
    if (
        has_other_dependents
        and any(
            word.lemma in rules.negations or word.form in rules.quantity_adjectives
            for word in words
        )
        and words[0].form not in ("more", "less")
    ):
        raise UnsupportedError
    is_intersective = (
        node.form in rules.absolutes
        or node.form in rules.colors
        or node.form in rules.nationalities
        or ("-" in node.form and node.form.endswith("ed"))
    )
    for phrase in [words] if has_other_dependents or not intensifiers else [[node], words]:
        if is_intersective and not has_other_dependents:
            drs.add_atom(prefix + ISA, term, state.consume_as_constant(phrase))
        else:  # A small elephant is small only for an elephant.
            drs.add_atom(prefix + SUBSECTIVE, term, state.consume_as_constant(phrase), category)


def translate_predicative_adjective(
    state: TranslationState, node: Node, drs: DRS, subject: str, prefix: str
) -> None:
    if node.get_children("standard"):
        comparatives.translate_degree_comparison(state, node, drs, subject, prefix)
        return
    if is_comparative(node) or node.form in state.rules.quantity_adjectives:
        raise UnsupportedError
    intensifiers = node.find_children("adverb", state.rules.intensifiers)
    match node.get_children("oblique"):
        case []:
            drs.add_atom(prefix + ISA, subject, state.consume_as_constant([node]))
            if intensifiers:
                drs.add_atom(
                    prefix + ISA, subject, state.consume_as_constant([*intensifiers, node])
                )
        case [complement] if complement.index > node.index:
            # One relation, because "free of sugar" does not entail "free".
            if noun_phrases.get_quantifier(state, complement) not in ("name", "the", "every"):
                raise UnsupportedError
            if complement.get_children("conjunct") or not complement.get_children("marker"):
                raise UnsupportedError
            state.consume(node)
            state.consume_markers(complement)
            relation = prefix + format_constant(f"{node.form} {complement.get_marker_text()}")
            noun_phrases.translate_noun_phrase(
                state, complement, drs, lambda scope, term: scope.add_atom(relation, subject, term)
            )
