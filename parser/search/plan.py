"""Orders a query's clauses into the steps of a backtracking search."""

import functools
from typing import NamedTuple

import numpy as np

from parser.kernels.arrays import Int64Array
from parser.search.graph import DEPENDENT_END, HEAD_END
from parser.search.query import (
    UNBOUNDED,
    Attribute,
    Block,
    Comparison,
    Constraint,
    Distance,
    Dominance,
    Edge,
    Query,
    Test,
)
from parser.search.syntax import parse_query

# The first three operations bind `Step.variable`; the others check it against `Step.reference`.
SCAN_NODES, SCAN_EDGES, BIND_END, CHECK_END, CHECK_MASK = range(5)
CHECK_DELTA, CHECK_LENGTH, CHECK_ANCESTOR, CHECK_EQUAL, CHECK_UNEQUAL = range(5, 10)
NO_VARIABLE = -1


class Step(NamedTuple):
    """`first` and `second` are a range of distances, or two value tables; or `first` is an end."""

    operation: int
    variable: int
    reference: int = NO_VARIABLE
    first: int = 0
    second: int = 0
    mask: int = 0  # An index in `Plan.masks`.
    distinct_variables: int = 0  # A bit mask of those that must have other nodes.


class MaskSpec(NamedTuple):
    tests: tuple[Test, ...]
    is_on_edge: bool


class _Window(NamedTuple):
    """The range of distances from the variable `reference` in which `node` is searched."""

    node: str
    reference: int
    minimum: int
    maximum: int


class Plan(NamedTuple):
    query: Query
    variables: dict[str, int]  # The pattern's nodes, and then its edges.
    steps: Int64Array  # [steps, the fields of Step]
    blocks: Int64Array  # [blocks, 3]: start step, end step and whether negated; the pattern first.
    masks: list[MaskSpec]
    compared_attributes: list[Attribute]  # One for each value table.
    needs_edges: bool


def compile_query(text: str) -> Plan:
    """Raise InputError, with the position in `text`, if the query is invalid."""
    return (_compile_cached if isinstance(text, str) else _create_plan)(text)


def _create_plan(text: str) -> Plan:
    query, planner = parse_query(text), _Planner()
    variables = planner.add_block(query.pattern, {})
    for block in query.filters:
        planner.add_block(block, variables)
    return Plan(
        query,
        variables,
        np.array(planner.steps, np.int64).reshape(-1, len(Step._fields)),
        np.array(planner.blocks, np.int64),
        planner.masks,
        planner.compared_attributes,
        any(step.operation in (SCAN_EDGES, CHECK_ANCESTOR) for step in planner.steps),
    )


_compile_cached = functools.lru_cache(64)(_create_plan)


class _Planner:
    """Greedy: checks each constraint as early as possible, and follows edges before scanning."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.blocks: list[tuple[int, int, bool]] = []
        self.masks: list[MaskSpec] = []
        self.compared_attributes: list[Attribute] = []
        self._edge_names: set[str] = set()  # Of the pattern.

    def add_block(self, block: Block, outer_variables: dict[str, int]) -> dict[str, int]:
        """Return the index of each variable that is in scope."""
        names = [*outer_variables, *block.nodes, *(edge.name for edge in block.edges)]
        self._variables = {name: index for index, name in enumerate(names)}
        self._block, self._bound = block, set(outer_variables)
        self._edges_in_scope = self._edge_names | {edge.name for edge in block.edges}
        if not self.blocks:
            self._edge_names = self._edges_in_scope
        start, edges, constraints = len(self.steps), list(block.edges), list(block.constraints)
        for name, index in outer_variables.items():
            if block.tests.get(name):
                self.steps.append(Step(CHECK_MASK, index, mask=self._add_mask(name)))
        while True:
            for constraint in [item for item in constraints if self._bound >= set(item[:2])]:
                constraints.remove(constraint)
                self._add_check(constraint)
            window = self._select_window()
            # A node has few heads and one successor, but may have many dependents.
            adjacent = [edge for edge in edges if edge.dependent in self._bound]
            if not (window and window.minimum == window.maximum):
                adjacent += [edge for edge in edges if edge.head in self._bound]
            if adjacent:
                edges.remove(adjacent[0])
                self._add_edge(adjacent[0])
            elif window:
                self._bind_variable(SCAN_NODES, *window)
            else:
                self.blocks.append((start, len(self.steps), block.is_negated))
                return self._variables

    def _add_mask(self, name: str) -> int:
        tests = tuple(self._block.tests.get(name, ()))
        self.masks.append(MaskSpec(tests, name in self._edges_in_scope))
        return len(self.masks) - 1

    def _bind_variable(
        self, operation: int, name: str, reference: int, first: int, second: int = 0
    ) -> None:
        nodes = {node for node in self._bound - self._edges_in_scope if not node.endswith("$")}
        is_injective = operation != SCAN_EDGES and not name.endswith("$")
        distinct = sum(1 << self._variables[node] for node in nodes) * is_injective
        variable, mask = self._variables[name], self._add_mask(name)
        self.steps.append(Step(operation, variable, reference, first, second, mask, distinct))
        self._bound.add(name)

    def _add_edge(self, edge: Edge) -> None:
        nodes = {HEAD_END: edge.head, DEPENDENT_END: edge.dependent}
        near_end = DEPENDENT_END if edge.dependent in self._bound else HEAD_END
        far_end, edge_variable = 1 - near_end, self._variables[edge.name]
        self._bind_variable(SCAN_EDGES, edge.name, self._variables[nodes[near_end]], near_end)
        if nodes[far_end] in self._bound:
            variable = self._variables[nodes[far_end]]
            self.steps.append(Step(CHECK_END, variable, edge_variable, far_end))
        else:
            self._bind_variable(BIND_END, nodes[far_end], edge_variable, far_end)

    def _select_window(self) -> _Window | None:
        """Select the unbound node with the narrowest window, or else that with the most tests."""
        nodes = [name for name in self._block.nodes if name not in self._bound]
        if not nodes:
            return None
        most_tested = max(nodes, key=lambda name: len(self._block.tests.get(name, ())))
        windows = [(most_tested, NO_VARIABLE, -UNBOUNDED, UNBOUNDED)]
        for item in self._block.constraints:
            if isinstance(item, Distance):
                low, high = -item.maximum if item.is_absolute else item.minimum, item.maximum
                if item.first in self._bound and item.second in nodes:
                    windows.append((item.second, self._variables[item.first], low, high))
                elif item.second in self._bound and item.first in nodes:
                    windows.append((item.first, self._variables[item.second], -high, -low))
        return _Window(*min(windows, key=lambda window: window[3] - window[2]))

    def _add_check(self, constraint: Constraint) -> None:
        variables = self._variables[constraint.second], self._variables[constraint.first]
        match constraint:
            case Distance(_, _, minimum, maximum, is_absolute):
                operation = CHECK_LENGTH if is_absolute else CHECK_DELTA
                self.steps.append(Step(operation, *variables, minimum, maximum))
            case Dominance():
                self.steps.append(Step(CHECK_ANCESTOR, *variables))
            case Comparison(_, _, first_attribute, second_attribute, is_negated):
                table = len(self.compared_attributes)
                self.compared_attributes += first_attribute, second_attribute
                operation = CHECK_UNEQUAL if is_negated else CHECK_EQUAL
                self.steps.append(Step(operation, *variables, table, table + 1))
