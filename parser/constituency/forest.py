"""Lazily enumerates the trees of a filled chart, best first."""

import heapq
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from parser.constituency.binary import NO_CHILD, BinaryGrammar
from parser.constituency.trees import CLOSE, OPEN, WORD, Event
from parser.kernels.arrays import Float64Array, Int64Array

ChartNode = tuple[int, int, int]  # (item, start, end)
Hyperedge = tuple[float, tuple[ChartNode | str, ...]]  # (cost over the node's best, children)
LinkedList = Any  # (first, rest) or None. Lets partial trees share structure.


class Forest:
    def __init__(self, grammar: BinaryGrammar) -> None:
        self._grammar, by_parent = grammar, dict[int, list[Any]]()
        for production in grammar.productions:
            by_parent.setdefault(production[0], []).append(production[1:])
        self._rules = {
            parent: _group_by_arity(np.array(productions))
            for parent, productions in by_parent.items()
        }

    def iterate_trees(
        self, words: Sequence[str], best_scores: Float64Array
    ) -> Iterator[tuple[float, list[Event]]]:
        """Yield (log probability, events). A tree is an earlier one with one next-best edge."""
        edges_by_node, counter = dict[ChartNode, list[Hyperedge]](), itertools.count()
        score, root = float(best_scores[0, -1, 0]), (0, 0, len(words))
        # Ties pop the newest entry, which keeps the heap small for a grammar without weights.
        heap: list[tuple[float, int, int, LinkedList, LinkedList]] = [
            (0.0, 0, 0, (root, None), None)
        ]
        while heap and score > -np.inf:
            cost, _, edge_rank, agenda, events = heapq.heappop(heap)
            while agenda:
                node, rest = agenda
                if not isinstance(node, tuple):
                    agenda, events = rest, ((WORD, node) if node else (CLOSE, ""), events)
                    continue
                if node not in edges_by_node:
                    edges_by_node[node] = self._list_hyperedges(node, words, best_scores)
                edges = edges_by_node[node]
                if edge_rank + 1 < len(edges):
                    next_cost = cost + edges[edge_rank + 1][0] - edges[edge_rank][0]
                    heapq.heappush(heap, (next_cost, -next(counter), edge_rank + 1, agenda, events))
                if label := self._grammar.labels[node[0]]:
                    rest, events = (None, rest), ((OPEN, label), events)
                for child in reversed(edges[edge_rank][1]):
                    rest = child, rest
                agenda, edge_rank = rest, 0
            event_list = []
            while events:
                event, events = events
                event_list.append(event)
            yield score - cost, event_list[::-1]

    def _list_hyperedges(
        self, node: ChartNode, words: Sequence[str], best_scores: Float64Array
    ) -> list[Hyperedge]:
        (item, start, end), edges = node, list[Hyperedge]()
        if end == start + 1 and item in (entries := self._grammar.lexicon[words[start]]):
            edges.append((entries[item], (words[start],)))
        if item in self._rules:
            (_, _, empty), (children, _, weights), binary_rules = self._rules[item]
            lefts, rights, binary_weights = binary_rules
            edges += [(weight, ()) for weight in empty.tolist() if start == end]
            scores = best_scores[start, end, children] + weights
            for rule in np.flatnonzero(scores > -np.inf).tolist():
                edges.append((scores[rule], ((int(children[rule]), start, end),)))
            middles = slice(start, end + 1)
            scores = (
                best_scores[start, middles][:, lefts]
                + best_scores[middles, end][:, rights]
                + binary_weights
            )
            splits, rules = (scores > -np.inf).nonzero()
            columns = scores[splits, rules], lefts[rules], rights[rules], splits + start
            rows = zip(*(column.tolist() for column in columns), strict=True)
            for score, left, right, middle in rows:
                edges.append((score, ((left, start, middle), (right, middle, end))))
        edges.sort(key=lambda edge: -edge[0])
        return [(edges[0][0] - score, children) for score, children in edges if score > -np.inf]


def _group_by_arity(rows: Float64Array) -> list[tuple[Int64Array, Int64Array, Float64Array]]:
    lefts, rights = rows[:, :2].astype(np.int64).T
    arities = np.count_nonzero(rows[:, :2] != NO_CHILD, axis=1)
    return [(lefts[mask], rights[mask], rows[mask, 2]) for mask in arities == np.arange(3)[:, None]]
