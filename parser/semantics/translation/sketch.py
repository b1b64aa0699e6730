"""The predicate-argument structure of an opaque clause, for people to read. It has no logic."""

from collections.abc import Callable, Mapping

from parser.semantics.drs import DRS, ISA, format_constant
from parser.semantics.nodes import CONTENT_TAGS, Node
from parser.semantics.verb_groups import is_verb


def add_sketch(
    drs: DRS,
    root: Node,
    subject: str | None,
    bindings: Mapping[float, str],
    create_variable: Callable[[str, DRS], str],
) -> None:
    """Add a term for each word under `root`, and an atom named after each dependency."""

    def add_term(node: Node) -> str:
        if node.index in bindings:
            return bindings[node.index]
        words = node.get_expression()
        is_modifier = node.rule in ("adverb", "adjective", "compound", "quantifier")
        if node.tag in ("PROPN", "NUM"):
            return format_constant(" ".join([word.text for word in words]))
        lemma = format_constant(" ".join([word.lemma for word in words]))
        if node is not root and (node.tag not in CONTENT_TAGS or is_modifier):
            return lemma
        term = create_variable("e" if is_verb(node) else "x", drs)
        drs.add_atom(ISA, term, lemma)
        return term

    def add_dependents(node: Node, term: str) -> None:
        subject_role = "Agent" if is_verb(node) else "Theme"
        if node is root and subject:
            is_passive = any(child.relation.endswith(":pass") for child in node.children)
            drs.add_atom("Patient" if is_passive else subject_role, term, subject)
        for word in node.get_expression():
            for child in word.children:
                if child.rule in ("name", "punctuation") and not child.get_children("subject"):
                    continue
                if child.rule == "marker" and node is not root and child.tag not in CONTENT_TAGS:
                    continue
                role = child.get_marker_text() if child.rule != "possessor" else ""
                role = role or child.predicate
                role = subject_role if child.relation == "nsubj" else role
                drs.add_atom(format_constant(role), term, dependent := add_term(child))
                add_dependents(child, dependent)

    add_dependents(root, add_term(root))
