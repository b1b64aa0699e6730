"""Runs a plan on a batch's graph, by backtracking in a kernel."""

import dataclasses
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from parser.corpus.annotations import Annotations
from parser.corpus.columns import merge_columns
from parser.corpus.scan import DEPS
from parser.errors import InputError
from parser.kernels.arrays import BoolArray, Int32Array, Int64Array, IntArray
from parser.kernels.jit import inlined, kernel
from parser.kernels.string_array import expand_ranges
from parser.search.graph import DEPENDENT_END, HEAD_END, Graph
from parser.search.plan import (
    BIND_END,
    CHECK_ANCESTOR,
    CHECK_DELTA,
    CHECK_END,
    CHECK_EQUAL,
    CHECK_LENGTH,
    CHECK_MASK,
    NO_VARIABLE,
    SCAN_EDGES,
    SCAN_NODES,
    Plan,
)
from parser.search.query import Attribute, QueryCostError
from parser.search.syntax import MAX_VARIABLES
lazy from parser.enhanced.stage import enhance_annotations

DEFAULT_MAX_COST = 20_000  # Search steps per word of a sentence.

_MAX_CHARGED_WORDS = 500  # A longer sentence gets no more steps, which bounds its match count.
_MAX_COST_LIMIT = 10**12
_GROUP_MATCHES, _GROUP_WORDS = 1 << 13, 1 << 21
_NO_EDGE, _NO_VALUE = -1, 0


class _Tables(NamedTuple):
    offsets: Int32Array  # [sentences + 1], in nodes.
    masks: BoolArray  # [masks, nodes or edges]
    values: Int32Array  # [value tables, nodes or edges]. Equal strings have equal ids.
    edge_ends: Int32Array  # [2, edges]
    first_edges: Int32Array  # [2, nodes]: by end, the start of each node's linked list of edges.
    next_edges: Int32Array  # [2, edges]


class MatchGroup(NamedTuple):
    """The matches in some sentences, ordered by the positions of their nodes."""

    sentences: IntArray  # Indices in the batch, ascending.
    match_sentences: IntArray  # [matches]: indices in `sentences`.
    bindings: Int32Array  # [matches, variables]: nodes and edges of the graph.


def check_max_cost(max_cost: int) -> None:
    if not (isinstance(max_cost, int) and 1 <= max_cost <= _MAX_COST_LIMIT):
        raise InputError(
            f"max_cost must be an integer from 1 to {_MAX_COST_LIMIT:,}, got {max_cost!r}"
        )


class BatchMatches:
    """Counts a batch's matches at once, and lists them on demand, so that memory stays bounded."""

    def __init__(self, plan: Plan, annotations: Annotations, max_cost: int) -> None:
        """Raise QueryCostError if a sentence needs more than `max_cost` steps per word."""
        if plan.query.uses_enhanced:
            annotations = _add_missing_deps(annotations)
        self.plan, self.annotations, self._max_cost = plan, annotations, max_cost
        self.graph = Graph(annotations, plan.query.uses_enhanced)
        self._tables = _create_tables(plan, self.graph)
        self.counts = self._run_kernel(np.arange(annotations.batch.sentence_count), 0)[0]

    def iterate_groups(self) -> Iterator[MatchGroup]:
        """Yield groups of bounded size, which may split a sentence's matches."""
        lengths = self.annotations.batch.lengths
        for sentences, indices, bindings in self.iterate_sentence_groups():
            # An output row may repeat its sentence's text.
            size = min(_GROUP_MATCHES, _GROUP_WORDS // int(lengths[sentences].max()) + 1)
            for start in range(0, len(indices), size):
                part = indices[start : start + size]
                part_sentences = sentences[part[0] : part[-1] + 1]
                yield MatchGroup(part_sentences, part - part[0], bindings[start : start + size])

    def iterate_sentence_groups(self) -> Iterator[MatchGroup]:
        """Yield groups that have all the matches of their sentences."""
        matched = np.flatnonzero(self.counts)
        if not len(matched):
            return
        group_ids = self.counts[matched].cumsum() // _GROUP_MATCHES
        for sentences in np.split(matched, np.flatnonzero(np.diff(group_ids)) + 1):
            counts, bindings = self._run_kernel(sentences, int(self.counts[sentences].sum()))
            if bindings.size:  # A later sentence has higher nodes, so sentences stay in order.
                bindings = bindings[np.lexsort(bindings.T[::-1])]
            yield MatchGroup(sentences, np.arange(len(sentences)).repeat(counts), bindings)

    def get_word_ids(self, group: MatchGroup) -> list[list[int]]:
        """Return the word id of each node of each match; that of the anchor is 0."""
        anchors = self.graph.offsets[group.sentences[group.match_sentences]]
        nodes = group.bindings[:, : len(self.plan.query.pattern.nodes)]
        word_ids: list[list[int]] = (nodes - anchors[:, None]).tolist()
        return word_ids

    def get_values(self, group: MatchGroup, variable: str, attribute: Attribute) -> list[str]:
        ids, values = self.graph.get_values(attribute)
        value_ids = ids[group.bindings[:, self.plan.variables[variable]]]
        return list(map(values.__getitem__, value_ids.tolist()))

    def _run_kernel(self, sentences: IntArray, capacity: int) -> tuple[Int64Array, Int32Array]:
        plan, batch = self.plan, self.annotations.batch
        counts = np.zeros(len(sentences), np.int64)
        matches = np.empty((capacity, len(plan.variables)), np.int32)
        bindings = np.zeros(MAX_VARIABLES, np.int64)
        sentence = _match_sentences(
            plan.steps, plan.blocks, self._tables, sentences, self._max_cost, bindings, counts,
            matches,
        )  # fmt: skip
        if sentence >= 0:
            raise QueryCostError(
                f"the query needs more than {self._max_cost:,} steps per word on this sentence of "
                f"{batch.lengths[sentence]:,} words; connect its nodes with edges or restrict them",
                batch.get_location(batch.offsets[sentence]),
            )
        return counts, matches


def take_annotations(annotations: Annotations, sentences: IntArray) -> Annotations:
    """Return the annotations of the sentences at these indices, without their ranks."""
    words, _ = expand_ranges(annotations.batch.offsets, sentences)
    return Annotations(
        annotations.batch.take_sentences(sentences),
        {index: column.take(words) for index, column in annotations.columns.items()},
        None if annotations.heads is None else annotations.heads[words],
        None if annotations.confidences is None else annotations.confidences[words],
    )


def _add_missing_deps(annotations: Annotations) -> Annotations:
    """Compute the enhanced graph of each sentence that has none."""
    batch, deps = annotations.batch, annotations.get_column(DEPS)
    has_deps = batch.count_by_sentence(~deps.get_blank_mask()) > 0
    if not has_deps.all():
        computed = enhance_annotations(annotations).get_column(DEPS)
        deps = merge_columns(has_deps.repeat(batch.lengths), deps, computed)
    return dataclasses.replace(annotations, columns=annotations.columns | {DEPS: deps})


def _create_tables(plan: Plan, graph: Graph) -> _Tables:
    edge_ends = graph.edges.ends if plan.needs_edges else np.empty((2, 0), np.int32)
    size = max(graph.node_count, edge_ends.shape[1])
    masks = np.empty((len(plan.masks), size), bool)
    for row, spec in zip(masks, plan.masks, strict=True):
        mask = graph.evaluate_tests(*spec)
        row[: len(mask)] = mask
    tables, shared_ids = np.empty((len(plan.compared_attributes), size), np.int32), {"": _NO_VALUE}
    for row, attribute in zip(tables, plan.compared_attributes, strict=True):
        ids, values = graph.get_values(attribute)
        mapping = [shared_ids.setdefault(value, len(shared_ids)) for value in values]
        row[: len(ids)] = np.take(mapping, ids)
    first_edges = np.full((2, graph.node_count), _NO_EDGE, np.int32)
    next_edges = np.empty_like(edge_ends)
    _link_edges(edge_ends, first_edges, next_edges)
    return _Tables(graph.offsets, masks, tables, edge_ends, first_edges, next_edges)


@kernel
def _link_edges(edge_ends: Int32Array, first_edges: Int32Array, next_edges: Int32Array) -> None:
    """Each list is ascending, so a word's first incoming edge is that of the basic tree."""
    for end in range(2):
        for edge in range(edge_ends.shape[1] - 1, -1, -1):
            node = edge_ends[end, edge]
            next_edges[end, edge], first_edges[end, node] = first_edges[end, node], edge


@inlined
def _is_unbound(node: int, variable_mask: int, bindings: Int64Array) -> bool:
    variable = 0
    while variable_mask >> variable:
        if variable_mask >> variable & 1 and bindings[variable] == node:
            return False
        variable += 1
    return True


@inlined
def _run_step(
    step: Int64Array, is_retry: bool, tables: _Tables, sentence: int, bindings: Int64Array
) -> tuple[bool, int]:
    """Bind the step's first candidate or, on a retry, its next. Return success and cost."""
    operation, variable, reference, first, second = step[0], step[1], step[2], step[3], step[4]
    mask, distinct_variables, anchor = step[5], step[6], tables.offsets[sentence]
    value, other, cost = bindings[variable], bindings[reference], 1
    if operation == SCAN_NODES:
        origin = anchor if reference == NO_VARIABLE else other
        start = value + 1 if is_retry else max(origin + first, anchor)
        for node in range(start, min(origin + second + 1, tables.offsets[sentence + 1])):
            if tables.masks[mask, node] and _is_unbound(node, distinct_variables, bindings):
                bindings[variable] = node
                return True, cost
            cost += 1
        return False, cost
    if operation == SCAN_EDGES:
        edge = tables.next_edges[first, value] if is_retry else tables.first_edges[first, other]
        while edge != _NO_EDGE and not tables.masks[mask, edge]:
            edge, cost = tables.next_edges[first, edge], cost + 1
        bindings[variable] = edge
        return edge != _NO_EDGE, cost
    if is_retry:
        return False, 0
    if operation == BIND_END:
        node = bindings[variable] = tables.edge_ends[first, other]
        return tables.masks[mask, node] and _is_unbound(node, distinct_variables, bindings), cost
    if operation == CHECK_END:
        return tables.edge_ends[first, other] == value, cost
    if operation == CHECK_MASK:
        return tables.masks[mask, value], cost
    if operation == CHECK_DELTA:
        return first <= value - other <= second, cost
    if operation == CHECK_LENGTH:
        return first <= abs(value - other) <= second, cost
    if operation == CHECK_ANCESTOR:
        while value != anchor:
            value = tables.edge_ends[HEAD_END, tables.first_edges[DEPENDENT_END, value]]
            if value == other:
                return True, cost
            cost += 1
        return False, cost
    left, right = tables.values[first, other], tables.values[second, value]
    is_defined = left != _NO_VALUE and right != _NO_VALUE
    return is_defined and (left == right) == (operation == CHECK_EQUAL), cost


@inlined
def _find_solution(
    steps: Int64Array,
    block: Int64Array,
    is_retry: bool,
    tables: _Tables,
    sentence: int,
    bindings: Int64Array,
    budget: int,
) -> tuple[bool, int]:
    """Find a block's first solution or, on a retry, its next. Also return the remaining budget."""
    start, end = block[0], block[1]
    index = end - 1 if is_retry else start
    while start <= index < end and budget >= 0:
        is_success, cost = _run_step(steps[index], is_retry, tables, sentence, bindings)
        index, is_retry, budget = index + (1 if is_success else -1), not is_success, budget - cost
    return index == end, budget


@kernel
def _match_sentences(
    steps: Int64Array,
    blocks: Int64Array,
    tables: _Tables,
    sentences: IntArray,
    max_cost: int,
    bindings: Int64Array,
    counts: Int64Array,
    matches: Int32Array,
) -> int:
    """Count all matches and store those that fit. Return the sentence over the limit, or -1."""
    row = 0
    for index in range(len(sentences)):
        sentence = sentences[index]
        word_count = tables.offsets[sentence + 1] - tables.offsets[sentence] - 1
        budget, block, is_retry = max_cost * min(word_count, _MAX_CHARGED_WORDS), 0, False
        while True:
            is_solved, budget = _find_solution(
                steps, blocks[block], is_retry, tables, sentence, bindings, budget
            )
            if budget < 0:
                return int(sentence)
            if block == 0 and not is_solved:
                break
            block = block + 1 if is_solved != blocks[block, 2] else 0
            if block == len(blocks):
                if row < len(matches):
                    for variable in range(matches.shape[1]):
                        matches[row, variable] = bindings[variable]
                counts[index] += 1
                row, block = row + 1, 0
            is_retry = block == 0
    return -1
