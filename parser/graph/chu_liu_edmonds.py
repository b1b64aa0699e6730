"""Chu-Liu-Edmonds: the maximum spanning tree, in quadratic time (Tarjan 1977).

Each node selects its best head. A cycle is contracted into one node, which selects again.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from parser.graph.arcs import validate_scores
from parser.kernels.arrays import Float64Array, IntArray
from parser.kernels.jit import inlined, kernel

_NEW, _ON_PATH, _ROOTED, _MERGED = range(4)


class _ContractedGraph(NamedTuple):
    """A contracted cycle reuses the matrix index of its first member, with a new node ID."""

    scores: Float64Array  # [size, size]
    arcs: IntArray  # [size, size]: the original arc, as dependent * size + head.
    nodes: IntArray  # [size]
    states: IntArray  # [size]
    path: IntArray
    selected_scores: Float64Array  # [size]: the score of the selected arc.
    selected_arcs: IntArray  # [nodes]
    contracted_into: IntArray  # [nodes]: the node into which each was contracted.


def chu_liu_edmonds(scores: ArrayLike) -> IntArray:
    """Return each word's head in the highest-scoring tree with a single root word."""
    matrix = validate_scores(scores)
    size = len(matrix)
    arcs, nodes = np.arange(size * size).reshape(size, size), np.arange(size)
    states, path, selected_arcs, contracted_into = np.zeros((4, 2 * size), np.int64)
    graph = _ContractedGraph(
        matrix, arcs, nodes, states, path, np.empty(size), selected_arcs, contracted_into
    )
    heads = np.zeros(size, np.int32)
    _expand_cycles(graph, _contract_cycles(graph), heads)
    return heads[1:]


@inlined
def _select_head(graph: _ContractedGraph, index: int) -> int:
    """Select the root only if no other node remains, so that it has one dependent."""
    scores, best = graph.scores[index], 0
    for head in range(1, len(scores)):
        is_candidate = head != index and graph.states[head] != _MERGED
        if is_candidate and (best == 0 or scores[head] > scores[best]):
            best = head
    graph.selected_scores[index], graph.selected_arcs[graph.nodes[index]] = (
        scores[best],
        graph.arcs[index, best],
    )
    return best


@inlined
def _merge_into_cycle(graph: _ContractedGraph, first: int, member: int) -> None:
    """Rescore each arc into `member` by its gain over the selected arc that it would replace."""
    scores, arcs = graph.scores, graph.arcs
    for other in range(len(scores)):
        gain = scores[member, other] - graph.selected_scores[member]
        if member == first or gain > scores[first, other]:
            scores[first, other], arcs[first, other] = gain, arcs[member, other]
        if scores[other, member] > scores[other, first]:
            scores[other, first], arcs[other, first] = scores[other, member], arcs[other, member]


@kernel
def _contract_cycles(graph: _ContractedGraph) -> int:
    """Follow best heads from each word to the root. Return the number of nodes."""
    states, path, node_count = graph.states, graph.path, len(graph.scores)
    states[0] = _ROOTED
    for word in range(1, len(graph.scores)):
        index, length = word, 0
        while states[index] == _NEW or states[index] == _ON_PATH:
            if states[index] == _ON_PATH:
                end = length
                while path[length - 1] != index:
                    length -= 1
                length -= 1
                for member in path[length:end]:
                    _merge_into_cycle(graph, index, member)
                    states[member], graph.contracted_into[graph.nodes[member]] = _MERGED, node_count
                graph.nodes[index], node_count = node_count, node_count + 1
            states[index], path[length], length = _ON_PATH, index, length + 1
            index = _select_head(graph, index)
        for index in path[:length]:
            states[index] = _ROOTED
    return node_count


@kernel
def _expand_cycles(graph: _ContractedGraph, node_count: int, heads: IntArray) -> None:
    """Expand from the outermost node: its arc replaces those of the nodes that it enters."""
    for node in range(node_count - 1, 0, -1):
        if graph.selected_arcs[node]:
            inner = graph.selected_arcs[node] // len(heads)
            heads[inner] = graph.selected_arcs[node] % len(heads)
            while inner != node:
                graph.selected_arcs[inner], inner = 0, graph.contracted_into[inner]
