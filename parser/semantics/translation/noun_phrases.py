"""Noun phrases as quantifiers. Each calls a continuation with its term and its scope."""

import re

from parser.semantics.drs import ASKED, DEFINITE, DRS, ISA, TYPICAL, format_constant
from parser.semantics.nodes import Node
from parser.semantics.translation.coordination import get_connective, open_coordination
from parser.semantics.translation.plurals import EXISTENTIAL, GENERIC, KIND, UNIVERSAL
from parser.semantics.translation.state import (
    Continuation,
    Mention,
    TranslationState,
    UnsupportedError,
    format_words,
)
lazy from parser.semantics.translation import anaphora, descriptions, quantifiers

_NON_DESCRIPTIVE_RULES = frozenset(
    ["marker", "coordinator", "punctuation", "subject", "copula", "auxiliary"]
)
_INDEFINITE_PRONOUN = re.compile(r"(every|some|any|no)(one|body|thing)")
_PRONOUN_QUANTIFIERS = {"every": "every", "some": "some", "any": "any", "no": "none"}


def get_quantifier(state: TranslationState, node: Node) -> str:
    """Return the quantifier of `node`: "name", "the", "a", "bare", "every" and so on."""
    rules = state.rules
    if node.quantifier:
        is_one = node.quantifier == ("at_least", 1) and node.lemma != "one"
        return "some" if is_one else node.quantifier[0]
    if node.index in state.bindings:
        return "name"
    if match := _INDEFINITE_PRONOUN.fullmatch(node.lemma):
        return _PRONOUN_QUANTIFIERS[match[1]]
    lemmas = [word.lemma for word in node.get_children("determiner")]
    if state.is_question and any(lemma in rules.questions for lemma in [node.lemma, *lemmas]):
        return "wh"
    if node.tag in ("PRON", "NUM") and not lemmas:
        return "name"
    is_name = node.tag == "PROPN" and lemmas in ([], ["the"])
    if is_name and not (node.get_children("possessor") or node.is_plural()):
        return "name"
    if len(lemmas) > 1:
        return "unknown"
    if not lemmas:
        return "the" if node.get_children("possessor") else "bare"
    if lemmas[0] in ("a", "an", "another", "any"):
        return "any" if lemmas[0] == "any" else "a"
    word_lists = {
        "the": rules.definite,
        "every": rules.every,
        "none": rules.none,
        "some": rules.some,
    }
    return next((name for name, words in word_lists.items() if lemmas[0] in words), "unknown")


def consume_determiners(state: TranslationState, node: Node) -> None:
    """Consume the words that `get_quantifier` has accounted for."""
    state.consume(*node.get_children("quantifier"))
    determiners = node.get_children("determiner")
    if not node.quantifier:
        state.consume(*determiners)
    elif any(
        word.form in ("of", "all", "both", "each") for word in node.get_children("quantifier")
    ):
        state.consume(*[word for word in determiners if word.form == "the"])  # "All the guests."


def format_description(node: Node) -> str:
    """Return a constant that is the same for noun phrases with the same words."""
    children = [child for child in node.children if child.rule not in _NON_DESCRIPTIVE_RULES]
    return format_words(node.copy_with(children).get_subtree())


def translate_noun_phrase(
    state: TranslationState,
    node: Node,
    drs: DRS,
    continuation: Continuation,
    reading: str = EXISTENTIAL,
    tense: str | None = None,
) -> None:
    """Translate `node`. `reading` applies to a bare noun, and `tense` to a participle after it."""
    state.count_step()
    if node.index in state.bindings:
        state.consume(node)
        continuation(drs, state.bindings[node.index])
        return
    if node.is_clause() or node.tag not in ("NOUN", "PROPN", "PRON", "NUM", "ADJ"):
        raise UnsupportedError
    if only := node.find_children("adverb", ["only"]):
        state.consume(*only)
        quantifiers.translate_only(state, node.copy_without(only), drs, continuation)
        return
    if node.get_children("conjunct"):
        _translate_coordination(state, node, drs, continuation, reading)
        return
    for possessor in node.get_children("possessor"):
        if get_quantifier(state, possessor) not in ("name", "the"):
            _translate_quantified_possessor(state, node, possessor, drs, continuation)
            return
    quantifier = get_quantifier(state, node)
    if node.tag == "ADJ" and quantifier in ("bare", "the"):
        raise UnsupportedError
    if _is_measure(state, node, quantifier) or (quantifier == "bare" and reading == KIND):
        continuation(drs, format_description(node))
        for child in node.children:
            if child.rule not in _NON_DESCRIPTIVE_RULES:
                state.consume(*child.get_subtree())
        state.consume(node)
        return
    consume_determiners(state, node)
    if quantifier == "name" and node.tag == "PRON":
        anaphora.translate_pronoun(state, node, drs, continuation)
    elif quantifier == "name":
        continuation(drs, _translate_name(state, node, drs))
    elif quantifier == "the":
        _translate_definite(state, node, drs, continuation)
    elif quantifier in ("a", "bare") and reading in (GENERIC, UNIVERSAL):
        _translate_generic(state, node, drs, continuation, reading)
    elif quantifier in ("a", "bare", "some", "wh") or (quantifier == "any" and drs.licenses_any):
        if quantifier == "some" and drs.is_negated:
            raise UnsupportedError  # "Some" usually outscopes a negation.
        continuation(drs, _translate_indefinite(state, node, quantifier, drs, tense))
    else:
        quantifiers.translate_quantifier(state, node, quantifier, drs, continuation, tense)


def _is_measure(state: TranslationState, node: Node, quantifier: str) -> bool:
    """Return whether `node` is an amount, such as "two hours", and not a count of individuals."""
    is_unit = node.lemma in state.rules.units and node.rule != "duration"
    is_counted = node.quantifier and quantifier not in ("every", "none", "many")
    return is_unit and bool(is_counted or quantifier == "a")


def _translate_indefinite(
    state: TranslationState, node: Node, quantifier: str, drs: DRS, tense: str | None
) -> str:
    term = state.create_variable("x", drs)
    if node.find_children("determiner", ["another"]):
        drs.add_atom("Other", term)
        anaphora.distinguish_from_antecedents(state, node, drs, term)
    if quantifier == "wh":
        if not state.is_question:
            raise UnsupportedError
        drs.add_atom(ASKED, term)
    descriptions.describe_noun(state, node, drs, term, tense=tense)
    state.mentions.append(Mention(node, None if node.is_plural() else term))
    return term


def _translate_name(state: TranslationState, node: Node, drs: DRS) -> str:
    words = node.get_expression()
    for child in node.get_children("compound", "adjective"):
        words += child.get_subtree()
    for child in node.get_children("oblique"):  # "The Bank of England", "May 1994".
        marker = child.get_marker_text()
        if not marker or (marker == "of" and child.tag in ("PROPN", "NUM")):
            words += child.get_subtree()
    if any(word.text in state.rules.quantity_adjectives for word in words):
        raise UnsupportedError
    state.consume(*words)
    words.sort(key=lambda word: word.index)
    term = format_constant(" ".join([word.text for word in words]))
    if node.tag == "PROPN":
        state.mentions.append(Mention(node, term))
    if node.get_children("relative", "apposition"):
        presupposition = DRS(drs)
        presupposition.is_negated = presupposition.licenses_any = False
        descriptions.translate_supplements(state, node, presupposition, term)
        state.project(presupposition)
    return term


def _translate_definite(
    state: TranslationState, node: Node, drs: DRS, continuation: Continuation
) -> None:
    """Presuppose a referent. A plural is about its typical members, and allows exceptions."""
    presupposition, description = DRS(drs), format_description(node)
    presupposition.is_negated = presupposition.licenses_any = False
    term, unresolved_count = state.create_variable("x", presupposition), len(state.unresolved)
    mention_count = len(state.mentions)
    descriptions.describe_noun(state, node, presupposition, term)
    # "His car" or "her house" denotes different things in different sentences.
    has_anaphor = any(map(anaphora.is_anaphor, node.get_subtree())) or any(
        word.index in state.bindings for word in node.get_children("possessor")
    )
    if node.is_plural():
        presupposition.add_atom(TYPICAL, term, description)
    elif not has_anaphor:
        presupposition.add_atom(DEFINITE, term, description)
    else:
        presupposition.add_atom("Specific", term)
    state.project(presupposition, crosses_quantifiers=len(state.unresolved) == unresolved_count)
    if not node.is_plural():
        state.mentions.append(Mention(node, term))
        continuation(drs, term)
    elif drs.is_negated:  # "Did not see the dogs" is about all of them.
        del state.mentions[mention_count:]
        descriptions.describe_noun(state, node, drs, member := state.create_variable("x", drs))
        drs.add_atom(TYPICAL, member, description)
        state.mentions.append(Mention(node, None))
        continuation(drs, member)
    else:
        del state.mentions[mention_count:]
        _translate_generic(state, node, drs, continuation, GENERIC)


def _translate_generic(
    state: TranslationState, node: Node, drs: DRS, continuation: Continuation, reading: str
) -> None:
    restrictor, scope = drs.add_implication()
    descriptions.describe_noun(
        state, node, restrictor, term := state.create_variable("x", restrictor)
    )
    if reading == GENERIC:
        restrictor.add_atom(TYPICAL, term, format_description(node))
    state.mentions.append(Mention(node, None))
    continuation(scope, term)


def _translate_quantified_possessor(
    state: TranslationState, node: Node, possessor: Node, drs: DRS, continuation: Continuation
) -> None:
    """Translate "every student's dog" with the possessor's quantifier outermost."""

    def translate_possessed(scope: DRS, term: str) -> None:
        state.bindings[possessor.index] = term
        translate_noun_phrase(state, node, scope, continuation)
        state.bindings.pop(possessor.index, None)

    if get_quantifier(state, possessor) == "bare":
        raise UnsupportedError  # "Children's books."
    translate_noun_phrase(state, possessor, drs, translate_possessed)


def _translate_coordination(
    state: TranslationState, node: Node, drs: DRS, continuation: Continuation, reading: str
) -> None:
    conjuncts = node.get_children("conjunct")
    trailing = [
        child
        for child in node.get_children("oblique", "relative", "attribute", "exception")
        if child.index > conjuncts[-1].index
    ]
    first = node.copy_without(conjuncts)
    parts, connective = [first], get_connective(state, [first, *conjuncts])
    quantifier = get_quantifier(state, first)
    is_preconjunction = quantifier in ("both", "neither") or first.find_children(
        "determiner", ("either", "neither", "both")
    )
    for conjunct in conjuncts:
        if conjunct.get_marker_text() not in ("", node.get_marker_text()):
            raise UnsupportedError
        if conjunct.find_children("coordinator", ["but"]) and not conjunct.get_children(
            "determiner"
        ):
            raise UnsupportedError  # An exception, as in "every student but John".
        state.consume_markers(conjunct)
        part = conjunct.copy_with([*conjunct.children, *trailing])
        if get_quantifier(state, part) == "bare" and not is_preconjunction:
            # The determiner is shared. Whether modifiers are is ambiguous.
            modifiers = first.get_children("adjective", "compound", "possessor")
            if modifiers or conjunct.get_children("oblique", "relative", "attribute"):
                raise UnsupportedError
            if quantifier not in ("name", "bare"):
                if quantifier not in ("every", "none", "the", "some", "any", "a"):
                    raise UnsupportedError
                part = part.copy_with([*part.children, *first.get_children("determiner")])
                part.quantifier = first.quantifier
                if quantifier in ("every", "none"):  # "Every cat or dog" is about both.
                    connective = "and"
        parts.append(part)
    if connective == "and" and drs.is_negated:
        raise UnsupportedError  # "Did not see A and B" may deny both, or only their conjunction.
    if connective == "or" and reading in (GENERIC, UNIVERSAL) and quantifier == "bare":
        raise UnsupportedError
    terms: list[str] = []

    def translate_scope(scope: DRS, term: str) -> None:
        mention_count = len(state.mentions)
        terms.append(term if scope is state.top else "")
        continuation(scope, term)
        # The scope is translated once for each conjunct, so its referents are not unique.
        state.mentions[mention_count:] = [
            Mention(mention.node, None) for mention in state.mentions[mention_count:]
        ]

    for part, part_drs in open_coordination(state, parts, drs, connective):
        translate_noun_phrase(state, part, part_drs, translate_scope, reading)
    state.mentions.append(Mention(node, None, conjuncts=tuple(terms) if all(terms) else ()))


def add_pronoun_restriction(state: TranslationState, node: Node, drs: DRS, term: str) -> bool:
    """Restrict "everyone" and "no one" to people. Return whether `node` is such a pronoun."""
    is_no_one = node.lemma == "one" and get_quantifier(state, node) == "none"
    if is_no_one or (match := _INDEFINITE_PRONOUN.fullmatch(node.lemma)):
        if is_no_one or (match and match[2] != "thing"):
            drs.add_atom(ISA, term, "Person")
        return True
    return state.is_question and node.lemma in state.rules.questions
