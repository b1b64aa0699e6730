"""The dependencies that a basic tree leaves implicit, read from the enhanced graph."""

from parser.semantics.nodes import Node
from parser.semantics.rules import SemanticRules

type Edges = list[tuple[int | str, str]]


class Propagation:
    """Shared dependents of conjuncts, controlled subjects and relative pronouns."""

    def __init__(self, rules: SemanticRules) -> None:
        self._rules = rules
        self._graphs: dict[int, list[Edges]] = {}  # Ellipsis mixes the words of two sentences.

    def _get_edges(self, node: Node) -> Edges:
        """Return the incoming edges of `node`; for a relative pronoun, with its antecedent's."""
        sentence = node.word.sentence
        if id(sentence) not in self._graphs:
            self._graphs[id(sentence)] = [word.deps for word in sentence.enhanced()]
        graph = self._graphs[id(sentence)]
        edges = graph[node.word.id - 1]
        antecedent_ids = [int(head) for head, relation in edges if relation == "ref"]
        return edges + [edge for head in antecedent_ids for edge in graph[head - 1]]

    def _has_edge(self, head: Node, dependent: Node, relation_prefix: str) -> bool:
        # Normalization makes "most" in "most of the students" a dependent of its noun.
        return any(
            head_id == head.word.id and relation.startswith(relation_prefix)
            for node in [dependent, *dependent.get_children("quantifier")]
            for head_id, relation in self._get_edges(node)
        )

    def get_shared_objects(self, conjunct: Node) -> list[Node]:
        """Return the first conjunct's objects that `conjunct` shares: "wash and dry the dishes"."""
        if conjunct.rule != "conjunct" or not conjunct.parent:
            return []
        objects = conjunct.parent.get_children("argument")
        return [node for node in objects if self._has_edge(conjunct, node, node.relation)]

    def get_controller(self, complement: Node) -> Node | None:
        """Return the object that is the subject of `complement`; None if the subject controls."""
        head = complement.parent
        if not head or head.lemma in self._rules.subject_control:
            return None
        for node in head.get_children("argument"):
            if complement.word.head == node.word.id or self._has_edge(complement, node, "nsubj"):
                return node
        return None

    def get_relative_pronoun(self, clause: Node) -> Node | None:
        """Return the word in the relative clause `clause` that stands for the modified noun."""
        words = [word for word in clause.get_subtree() if word.rule != "punctuation"]
        for word in words:
            if word.index < clause.index and (clause.word.head, "ref") in self._get_edges(word):
                return word
        # The graph has no edge if the tagger missed `PronType=Rel`.
        first = words[0] if words and words[0] is not clause and words[0].rule != "marker" else None
        return first if first and first.lemma in self._rules.relative_pronouns else None
