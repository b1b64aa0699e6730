"""A dependency tree whose words are labelled with the rule for their relation."""

import operator
from collections.abc import Container, Iterable

from parser.document.sentence import Sentence
from parser.document.word import Word
from parser.errors import InputError
from parser.semantics.drs import format_constant
from parser.semantics.rules import SemanticRules

MAX_WORDS, MAX_DEPTH = 2000, 60
CONTENT_TAGS = frozenset(["NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM"])
NOMINAL_TAGS = frozenset(["NOUN", "PROPN", "PRON", "NUM"])
UNKNOWN_RULE = "unknown"

get_index = operator.attrgetter("index")


class Node:
    """A word and its dependents.

    Attributes:
        index: The word's id. Words copied into an ellipsis site have fractional indices.
        rule: The rule for the word's relation, such as `subject`.
        predicate: The predicate that the rule writes, such as `Agent`.
        form: The word in lower case.
        quantifier: The name and number of a noun's quantifier, after normalization.
    """

    __slots__ = (
        "children", "form", "index", "lemma", "parent", "predicate", "quantifier", "relation",
        "rule", "tag", "text", "word",
    )  # fmt: skip

    def __init__(self, word: Word, rules: SemanticRules) -> None:
        self.word, self.tag, self.text = word, word.upos, word.form
        self.index: float = word.id
        self.form, self.lemma = word.form.lower(), (word.lemma or word.form).lower()
        self.relation = relation = word.deprel or "dep"
        entry = rules.relations.get(relation) or rules.relations.get(relation.partition(":")[0])
        self.rule: str = entry[0] if entry else UNKNOWN_RULE
        self.predicate: str = format_constant((entry and entry[1]) or relation)
        self.children: list[Node] = []
        self.parent: Node | None = None
        self.quantifier: tuple[str, int] | None = None

    def get_children(self, *rules: str) -> list[Node]:
        return [child for child in self.children if child.rule in rules]

    def find_children(self, rule: str, lemmas: Container[str]) -> list[Node]:
        return [child for child in self.children if child.rule == rule and child.lemma in lemmas]

    def get_subtree(self) -> list[Node]:
        """Return this node and its descendants, in sentence order."""
        nodes = [self]
        for node in nodes:
            nodes += node.children
        return sorted(nodes, key=get_index)

    def get_expression(self) -> list[Node]:
        """Return the words of the name, phrasal verb or fixed expression headed by this node."""
        nodes = [self]
        for node in nodes:
            nodes += node.get_children("name")
        return sorted(nodes, key=get_index)

    def get_lemma_text(self) -> str:
        return " ".join([node.lemma for node in self.get_expression()])

    def get_marker_text(self) -> str:
        """Return the preposition or subordinator, or an empty string."""
        markers = self.get_children("marker")
        return " ".join([node.form for marker in markers for node in marker.get_expression()])

    def is_plural(self) -> bool:
        return self.word.feats.get("Number") in ("Plur", "Ptan")

    def is_clause(self) -> bool:
        return self.tag in ("VERB", "AUX") or bool(self.get_children("copula", "subject"))

    def copy_with(self, children: Iterable[Node]) -> Node:
        """Return a shallow copy that has `children`. Their `parent` is not changed."""
        node = Node.__new__(Node)
        node.word, node.tag, node.text, node.index = self.word, self.tag, self.text, self.index
        node.form, node.lemma, node.relation = self.form, self.lemma, self.relation
        node.rule, node.predicate, node.parent = self.rule, self.predicate, self.parent
        node.quantifier, node.children = self.quantifier, sorted(children, key=get_index)
        return node

    def copy_without(self, excluded: Container[Node]) -> Node:
        return self.copy_with([child for child in self.children if child not in excluded])

    def detach(self) -> None:
        if self.parent:
            self.parent.children.remove(self)
        self.parent = None

    def attach_to(self, parent: Node, rule: str | None = None) -> None:
        self.detach()
        self.parent, self.rule = parent, rule or self.rule
        parent.children.append(self)
        parent.children.sort(key=get_index)

    def replace_with(self, node: Node) -> None:
        """Give `node` this node's parent and relation, and detach this node."""
        node.detach()
        node.relation, node.predicate, node.rule = self.relation, self.predicate, self.rule
        if self.parent:
            node.attach_to(self.parent)
        self.detach()


def build_tree(sentence: Sentence, rules: SemanticRules) -> Node:
    """Return the root node of `sentence`."""
    if len(sentence) > MAX_WORDS:
        raise InputError(f"a formula allows at most {MAX_WORDS:,} words, got {len(sentence):,}")
    nodes, depths = [Node(sentence.root, rules)], [0]
    for node, depth in zip(nodes, depths, strict=True):
        if depth > MAX_DEPTH:
            raise InputError(f"a formula allows a tree depth of at most {MAX_DEPTH}")
        for word in node.word.children:
            child = Node(word, rules)
            child.parent = node
            node.children.append(child)
            nodes.append(child)
            depths.append(depth + 1)
    if len(nodes) < len(sentence):
        raise InputError("the sentence's heads do not form one tree")
    return nodes[0]
