"""Comparisons of degree ("taller than") and of quantity ("more orders than")."""

from parser.semantics.drs import DRS, format_constant
from parser.semantics.nodes import Node
from parser.semantics.translation.normalization import COMPARATIVE_QUANTIFIERS
from parser.semantics.translation.state import Context, TranslationState, UnsupportedError
from parser.semantics.verb_groups import analyze_verb_group, is_verb
lazy from parser.semantics.translation import clauses, descriptions, noun_phrases

EXCEEDS = "Exceeds"


def translate_degree_comparison(
    state: TranslationState, node: Node, drs: DRS, subject: str, prefix: str
) -> None:
    """Translate with `Exceeds(x,y,Tall)`: the degree of x on that scale is above that of y."""
    standard, *others = node.get_children("standard")
    adverbs = [word for word in node.get_children("adverb") if word.form in ("more", "less", "as")]
    degree_word = adverbs[0].form if adverbs else "more"
    if others or len(adverbs) > 1 or (degree_word == "as") != (standard.get_marker_text() == "as"):
        raise UnsupportedError
    state.consume(node, *adverbs)
    state.consume_markers(standard)
    if standard.lemma == "be" and not prefix and standard.form in ("is", "are", "am"):
        state.consume(standard)  # "Taller than Mary is."
        (standard,) = standard.get_children("subject")[:1] or [standard]
    quantifier = noun_phrases.get_quantifier(state, standard)
    is_disjunction = any(
        conjunct.find_children("coordinator", state.rules.disjunctions)
        for conjunct in standard.get_children("conjunct")
    )
    if quantifier in ("bare", "a") or is_disjunction or standard.tag == "NUM":
        raise UnsupportedError  # "Taller than a horse" and "than A or B" are usually universal.
    scale = format_constant(node.lemma)

    def compare_degrees(scope: DRS, other: str) -> None:
        pair = (subject, other) if degree_word == "more" else (other, subject)
        scope = scope.add_negation() if degree_word == "as" else scope
        scope.add_atom(prefix + EXCEEDS, *pair, scale)

    noun_phrases.translate_noun_phrase(state, standard, drs, compare_degrees)


def translate_quantity_comparison(
    state: TranslationState, node: Node, drs: DRS, context: Context
) -> bool:
    """Translate a clause with "more N than" as a comparison of two sets, if it has one."""
    arguments = node.get_children("subject", "argument", "oblique")
    nouns = [
        noun
        for noun in arguments
        if noun.quantifier and noun.quantifier[0] in COMPARATIVE_QUANTIFIERS
    ]
    if not nouns:
        return False
    noun, group = nouns[0], analyze_verb_group(node, state.rules)
    others = [argument for argument in arguments if argument is not noun]
    standards = noun.get_children("standard")
    if len(standards) != 1 or group.negations or group.modals or context.link or context.gap:
        raise UnsupportedError
    if node.get_children("conjunct") or any(
        noun_phrases.get_quantifier(state, other) not in ("name", "the")
        or other.get_children("conjunct")
        for other in others
    ):
        raise UnsupportedError
    (standard,) = standards
    name, difference = noun.quantifier or ("", 0)
    state.consume(*noun.get_children("quantifier"))
    state.consume_markers(standard)
    standard = standard.copy_without(standard.get_children("marker"))
    noun = noun.copy_without(standards)
    noun.quantifier = None
    clause = node.copy_with([*others, noun, *(c for c in node.children if c not in arguments)])

    def build_set(counted: Node, predicate: Node) -> DRS:
        members, term = state.create_set(drs)
        descriptions.describe_noun(state, counted, members, term)
        state.bindings[noun.index] = term
        try:
            clauses.translate_clause_strictly(state, predicate, members, context)
        finally:
            del state.bindings[noun.index]
        return members

    first, second = (
        build_set(noun, clause),
        build_set(*_complete_standard(state, standard, noun, clause)),
    )
    if name == "more_by":
        drs.add_operator("MoreBy", str(difference), first, second)
    elif name == "as_many":
        drs.add_negation().add_operator("More", second, first)
    else:
        drs.add_operator("More", *((first, second) if name == "more" else (second, first)))
    return True


def _complete_standard(
    state: TranslationState, standard: Node, noun: Node, clause: Node
) -> tuple[Node, Node]:
    """Return the noun that is counted after "than", and the clause that it is counted in."""
    subjects = [subject for subject in clause.get_children("subject") if subject is not noun]
    is_bare = noun_phrases.get_quantifier(state, standard) == "bare"
    if is_bare and standard.is_plural() and not standard.is_clause():  # "More cats than dogs."
        return standard, clause
    if not subjects or noun.rule != "argument":
        raise UnsupportedError
    if standard.is_clause() and standard.lemma not in ("do", "have"):  # "Than APCOM lost."
        if not is_verb(standard) or standard.get_children("argument"):
            raise UnsupportedError
        return noun, standard.copy_with([*standard.children, noun])
    if standard.is_clause():  # "Than APCOM did."
        tenses = {analyze_verb_group(verb, state.rules).tense for verb in (standard, clause)}
        if len(tenses) > 1 or len(standard.get_children("subject")) != 1:
            raise UnsupportedError
        state.consume(standard)
        (standard,) = standard.get_children("subject")
    elif len(clause.get_children("argument", "oblique")) > 1:
        raise UnsupportedError  # The standard could replace any of the arguments.
    if noun_phrases.get_quantifier(state, standard) != "name" or standard.get_children("conjunct"):
        raise UnsupportedError
    subject = standard.copy_with(standard.children)
    subject.rule = "subject"
    return noun, clause.copy_with([*clause.copy_without(subjects).children, subject])
