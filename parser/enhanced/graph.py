"""The enhancement rules of the UD guidelines, on one sentence. Words are indexed from 0."""

from typing import NamedTuple

import numpy as np

from parser.enhanced.features import (
    ADJECTIVE,
    ADVERBIAL,
    AUXILIARY,
    CASE_MARKER,
    CONJUNCT,
    COORDINATOR,
    COPULA,
    EXPLETIVE,
    IMPERATIVE,
    INDIRECT_OBJECT,
    IS_UNSHARED,
    NOUN,
    OBJECT,
    OPEN_COMPLEMENT,
    PASSIVE,
    PASSIVE_VOICE,
    RELATIVE_CLAUSE,
    RELATIVE_PRONOUN,
    SUBJECT,
    SUBORDINATOR,
    TAKES_CASE,
    TAKES_SUBORDINATOR,
    VERB,
)
from parser.kernels.arrays import Int32Array
from parser.kernels.jit import inlined

NONE = -1  # Also the head of the root.
MAX_EDGES = 64  # Per word. Nested coordination could otherwise make the graph quadratic.
_MAX_PRONOUN_DEPTH = 8

# An edge's fields. Its relation derives, by its TYPE, from the basic relation of the word SOURCE.
# MARKER is the word whose lemma extends the relation, and NOMINAL the word whose case does.
HEAD, TYPE, SOURCE, MARKER, NOMINAL = range(5)
COPIED, ACTIVE_SUBJECT, PASSIVE_SUBJECT, CONTROLLED_SUBJECT, CONTROLLED_PASSIVE = range(5)
REFERENT, OBLIQUE = range(5, 7)


class EnhancedGraph(NamedTuple):
    """A workspace for the longest sentence of a batch."""

    edges: Int32Array  # [words, MAX_EDGES, fields]: each word's incoming edges.
    edge_counts: Int32Array
    first_children: Int32Array
    next_siblings: Int32Array
    order: Int32Array  # Heads before their dependents.
    subjects: Int32Array  # Each predicate's own or inherited subject.
    child_flags: Int32Array  # The union of the flags of a word's dependents.


def create_graph(size: int) -> EnhancedGraph:
    edges = np.empty((size, MAX_EDGES, NOMINAL + 1), np.int32)
    return EnhancedGraph(edges, *(np.empty(size, np.int32) for _ in EnhancedGraph._fields[1:]))


@inlined
def build_graph(heads: Int32Array, flags: Int32Array, graph: EnhancedGraph) -> None:
    """`heads` has word ids, from 1."""
    _link_children(heads, flags, graph)
    for word in range(len(heads)):
        marker = _find_marker(flags, graph, word, flags[word])
        _add_edge(graph, word, heads[word] - 1, COPIED, word, marker, word)
    for index in range(len(heads)):
        _share_dependents(heads, flags, graph, graph.order[index])
    for index in range(len(heads)):
        _share_heads(heads, flags, graph, graph.order[index])
    for word in range(len(heads)):
        if flags[word] & RELATIVE_PRONOUN:
            _resolve_pronoun(heads, flags, graph, word)


@inlined
def _link_children(heads: Int32Array, flags: Int32Array, graph: EnhancedGraph) -> None:
    for word in range(len(heads)):
        graph.edge_counts[word], graph.child_flags[word] = 0, 0
        graph.first_children[word] = graph.next_siblings[word] = NONE
    for word in range(len(heads) - 1, -1, -1):
        head = heads[word] - 1
        if head == NONE:
            graph.order[0] = word
        else:
            graph.next_siblings[word], graph.first_children[head] = graph.first_children[head], word
            graph.child_flags[head] |= flags[word]
    count = 1
    for index in range(len(heads)):
        child = graph.first_children[graph.order[index]]
        while child != NONE:
            graph.order[count], count, child = child, count + 1, graph.next_siblings[child]


@inlined
def _find_child(
    flags: Int32Array, graph: EnhancedGraph, word: int, mask: int, is_last: bool
) -> int:
    result, child = NONE, graph.first_children[word] if graph.child_flags[word] & mask else NONE
    while child != NONE and (is_last or result == NONE):
        result = child if flags[child] & mask else result
        child = graph.next_siblings[child]
    return result


@inlined
def _find_marker(flags: Int32Array, graph: EnhancedGraph, word: int, relation_flags: int) -> int:
    """Return the function word under `word` whose lemma extends a relation, or NONE."""
    if relation_flags & CONJUNCT:  # In "A, B and C", B takes the coordinator of C.
        for _ in range(MAX_EDGES):
            if word == NONE or (flags[word] & CONJUNCT and graph.child_flags[word] & COORDINATOR):
                break
            word = graph.next_siblings[word]
        return NONE if word == NONE else _find_child(flags, graph, word, COORDINATOR, False)
    mask = CASE_MARKER if relation_flags & TAKES_CASE else 0
    if relation_flags & TAKES_SUBORDINATOR and graph.child_flags[word] & SUBORDINATOR:
        mask = SUBORDINATOR
    return _find_child(flags, graph, word, mask, False)


@inlined
def _add_edge(
    graph: EnhancedGraph,
    word: int,
    head: int,
    edge_type: int,
    source: int,
    marker: int,
    nominal: int,
) -> None:
    """Insert an edge in order of head, unless `word` has one from `head`."""
    edges, count = graph.edges[word], graph.edge_counts[word]
    index = 0
    while index < count and edges[index, HEAD] < head:
        index += 1
    if count == MAX_EDGES or head == word or (index < count and edges[index, HEAD] == head):
        return
    for row in range(count, index, -1):
        for field in range(NOMINAL + 1):
            edges[row, field] = edges[row - 1, field]
    edges[index, HEAD], edges[index, TYPE], edges[index, SOURCE] = head, edge_type, source
    edges[index, MARKER], edges[index, NOMINAL] = marker, nominal
    graph.edge_counts[word] = count + 1


@inlined
def _share_dependents(
    heads: Int32Array, flags: Int32Array, graph: EnhancedGraph, word: int
) -> None:
    """Give a conjunct or an open complement that has no subject the one that it implies."""
    head, word_flags, child_flags = heads[word] - 1, flags[word], graph.child_flags[word]
    graph.subjects[word] = _find_child(flags, graph, word, SUBJECT, True)
    if head == NONE or child_flags & (SUBJECT | EXPLETIVE):
        return
    is_passive = child_flags & PASSIVE or (
        word_flags & PASSIVE_VOICE and not child_flags & AUXILIARY
    )
    subject, edge_type = graph.subjects[head], COPIED
    if word_flags & OPEN_COMPLEMENT:
        if graph.child_flags[head] & (OBJECT | INDIRECT_OBJECT):
            mask = INDIRECT_OBJECT if graph.child_flags[head] & INDIRECT_OBJECT else OBJECT
            subject = _find_child(flags, graph, head, mask, False)
        edge_type = CONTROLLED_PASSIVE if child_flags & PASSIVE else CONTROLLED_SUBJECT
    elif word_flags & CONJUNCT and _is_shared_predicate(flags, graph, word, head):
        if flags[head] & OPEN_COMPLEMENT:
            edge_type = CONTROLLED_PASSIVE if is_passive else CONTROLLED_SUBJECT
        else:
            edge_type = PASSIVE_SUBJECT if is_passive else ACTIVE_SUBJECT
        _share_object(flags, graph, word, head)
    else:
        return
    graph.subjects[word] = subject
    if subject != NONE:
        _add_edge(graph, subject, word, edge_type, subject, NONE, subject)


@inlined
def _is_shared_predicate(flags: Int32Array, graph: EnhancedGraph, word: int, head: int) -> bool:
    is_imperative = (flags[word] | graph.child_flags[word]) & IMPERATIVE and not flags[
        head
    ] & IMPERATIVE
    is_predicate = flags[word] & (VERB | ADJECTIVE) or graph.child_flags[word] & COPULA
    return bool((is_predicate or graph.child_flags[head] & COPULA) and not is_imperative)


@inlined
def _share_object(flags: Int32Array, graph: EnhancedGraph, word: int, head: int) -> None:
    """In "washed and dried the dishes", the first verb's object follows the second verb."""
    shared = _find_child(flags, graph, head, OBJECT, True)
    if shared > word and flags[word] & VERB and not graph.child_flags[word] & OBJECT:
        _add_edge(graph, shared, word, COPIED, shared, NONE, shared)


@inlined
def _share_heads(heads: Int32Array, flags: Int32Array, graph: EnhancedGraph, word: int) -> None:
    """Give a conjunct the incoming edges of the first conjunct."""
    first = heads[word] - 1
    for index in range(graph.edge_counts[first] if flags[word] & CONJUNCT and first != NONE else 0):
        edge = graph.edges[first, index]
        if edge[HEAD] != NONE and not flags[edge[SOURCE]] & IS_UNSHARED:
            marker = _find_marker(flags, graph, word, flags[edge[SOURCE]])
            marker = edge[MARKER] if marker == NONE else marker
            _add_edge(graph, word, edge[HEAD], edge[TYPE], edge[SOURCE], marker, word)


@inlined
def _resolve_pronoun(
    heads: Int32Array, flags: Int32Array, graph: EnhancedGraph, pronoun: int
) -> None:
    """Move a relative pronoun's edges to its antecedent, and attach the pronoun by `ref`."""
    clause = pronoun
    for _ in range(_MAX_PRONOUN_DEPTH):
        if clause == NONE or flags[clause] & RELATIVE_CLAUSE:
            break
        clause = heads[clause] - 1
    if clause == NONE or clause == pronoun or not flags[clause] & RELATIVE_CLAUSE:
        return
    antecedent = heads[clause] - 1
    if antecedent == NONE:
        return
    for index in range(graph.edge_counts[pronoun]):
        edge = graph.edges[pronoun, index]
        # In "the town where we met", the noun is not an adverb.
        is_oblique = flags[edge[SOURCE]] & ADVERBIAL and flags[antecedent] & NOUN
        edge_type = OBLIQUE if is_oblique else edge[TYPE]
        _add_edge(
            graph, antecedent, edge[HEAD], edge_type, edge[SOURCE], edge[MARKER], edge[NOMINAL]
        )
    graph.edge_counts[pronoun] = 0
    _add_edge(graph, pronoun, antecedent, REFERENT, pronoun, NONE, pronoun)
