"""The logical structure of a coordination, whatever its conjuncts are."""

from parser.semantics.drs import DRS
from parser.semantics.nodes import Node
from parser.semantics.translation.state import TranslationState, UnsupportedError

_PRECONJUNCTIONS = frozenset(["both", "either", "neither"])


def get_connective(state: TranslationState, conjuncts: list[Node]) -> str:
    """Return "and", "or" or "nor". Raise UnsupportedError for another word, or for a mixture."""
    lemmas = {word.lemma for node in conjuncts[1:] for word in node.get_children("coordinator")}
    if lemmas and lemmas <= {"and", "but", "&"}:
        return "and"
    if len(lemmas) == 1 and lemmas <= state.rules.disjunctions:
        return "nor" if "nor" in lemmas else "or"
    raise UnsupportedError


def open_coordination(
    state: TranslationState, conjuncts: list[Node], drs: DRS, connective: str | None = None
) -> list[tuple[Node, DRS]]:
    """Return each conjunct without its coordinator, and the DRS to translate it into."""
    connective = connective or get_connective(state, conjuncts)
    preconjunctions = [
        word
        for word in conjuncts[0].get_children("coordinator", "determiner", "adverb", "quantifier")
        if word.lemma in _PRECONJUNCTIONS or (word.lemma == "all" and not conjuncts[0].quantifier)
    ]
    if (connective == "nor") != any(word.lemma == "neither" for word in preconjunctions):
        raise UnsupportedError
    coordinators = [word for node in conjuncts[1:] for word in node.get_children("coordinator")]
    coordinators += preconjunctions
    state.consume(*coordinators)
    nodes = [node.copy_without(coordinators) for node in conjuncts]
    if preconjunctions and nodes[0].quantifier in (("both", 0), ("neither", 0)):
        nodes[0].quantifier = None
    if connective == "and":
        if sum(node.lemma in state.rules.colors for node in nodes) > 1:
            raise UnsupportedError  # A black and white cat is not white.
        return [(node, drs) for node in nodes]
    drs = drs.add_negation() if connective == "nor" else drs
    return list(zip(nodes, drs.add_disjunction(len(nodes)), strict=True))
