"""A binarized grammar: productions of at most two children, over integer item IDs.

An item is a nonterminal of the grammar or an intermediate symbol, which stands for the prefix of a
long rule or for a terminal among other children. Intermediate symbols never appear in trees.
"""

import collections
import graphlib
import math
from collections.abc import Hashable, Iterable
from typing import Any

from parser.constituency.automata import State
from parser.constituency.notation import Rule, Symbol

NO_CHILD = -1
# (parent, left child, right child, log probability); an absent child is NO_CHILD.
Production = tuple[int, int, int, float]


class BinaryGrammar:
    def __init__(self, start: str, automata: dict[str, list[State]]) -> None:
        self._item_ids: dict[Hashable, int] = {start: 0}
        self.lexicon: dict[str, dict[int, float]] = {}
        productions: list[Production] = []
        for parent, states in automata.items():
            productions += self._binarize(parent, states)
        self.labels = [key if isinstance(key, str) else None for key in self._item_ids]
        lexical = {item for entries in self.lexicon.values() for item in entries}
        self.productions = _filter_useful(
            [production for production in productions if production[3] > -math.inf], lexical
        )
        self.nullable = _find_derivable_items(self.productions, set())
        # (parent, child, sibling, weight, side): the sibling is absent or can be empty, so the
        # parent can have the same span as the child.
        self.unary_rules = [
            (parent, child, sibling, weight, side)
            for parent, left, right, weight in self.productions
            for side, (child, sibling) in enumerate([(left, right), (right, left)])
            if child != NO_CHILD and (sibling == NO_CHILD or sibling in self.nullable)
        ]

    def _get_item_id(self, key: Hashable) -> int:
        return self._item_ids.setdefault(key, len(self._item_ids))

    def _get_child_id(self, symbol: Symbol) -> int:
        if not symbol.is_terminal:
            return self._get_item_id(symbol.name)
        self.lexicon.setdefault(symbol.name, {})[self._get_item_id(symbol)] = 0.0
        return self._get_item_id(symbol)

    def _binarize(self, parent: str, states: list[State]) -> Iterable[Production]:
        in_degrees = collections.Counter(
            successor for state in states for successor in state.transitions.values()
        )
        # A state that only one first child leads to reuses that child's item.
        aliases = {
            successor: self._get_child_id(symbol)
            for symbol, successor in states[0].transitions.items()
            if in_degrees[successor] == 1 and states[successor].transitions
        }
        if states[0].rules:
            yield (
                self._get_item_id(parent),
                NO_CHILD,
                NO_CHILD,
                _compute_log_weight(states[0].rules),
            )
        for state_id, state in enumerate(states):
            for symbol, successor in state.transitions.items():
                targets = []
                if states[successor].rules:
                    targets.append(
                        (self._get_item_id(parent), _compute_log_weight(states[successor].rules))
                    )
                if states[successor].transitions and successor not in aliases:
                    targets.append((self._get_item_id((parent, successor, None)), 0.0))
                for target, weight in targets:
                    if state_id in aliases:
                        yield target, aliases[state_id], self._get_child_id(symbol), weight
                    elif state_id:
                        yield (
                            target,
                            self._get_item_id((parent, state_id, None)),
                            self._get_child_id(symbol),
                            weight,
                        )
                    elif symbol.is_terminal:
                        self.lexicon.setdefault(symbol.name, {})[target] = weight
                    else:
                        yield target, self._get_child_id(symbol), NO_CHILD, weight

    def sort_unary_items(self, zero_cost_only: bool = False) -> tuple[list[int], str]:
        """Return (items of the unary rules, children first; ""), or ([], a cycle's description).

        With `zero_cost_only`, rules whose probability is below 1 are ignored.
        """
        sorter = graphlib.TopologicalSorter[int]()
        for parent, child, _, weight, _ in self.unary_rules:
            if weight == 0 or not zero_cost_only:
                sorter.add(parent, child)
        try:
            return list(sorter.static_order()), ""
        except graphlib.CycleError as error:
            keys: list[Any] = list(self._item_ids)
            cycle = [keys[item] for item in error.args[1][:0:-1]]
        if names := [key for key in cycle if isinstance(key, str)]:
            return [], " -> ".join([*names, names[0]])
        return [], f"{cycle[0][0]} repeats a part that can be empty"


def _compute_log_weight(rules: list[Rule]) -> float:
    total = sum(1 if rule.probability is None else rule.probability for rule in rules)
    return math.log(min(total, 1)) if total else -math.inf


def _find_derivable_items(productions: list[Production], seed_items: set[int]) -> set[int]:
    """Return `seed_items` and all items that can be built from them bottom-up."""
    productions_by_child: dict[int, list[Production]] = {}
    for production in productions:
        for child in production[1:3]:
            productions_by_child.setdefault(child, []).append(production)
    derivable, queue = {NO_CHILD, *seed_items}, [NO_CHILD, *seed_items]
    for child in queue:
        for parent, left, right, _ in productions_by_child.get(child, ()):
            if parent not in derivable and left in derivable and right in derivable:
                derivable.add(parent)
                queue.append(parent)
    return derivable - {NO_CHILD}


def _filter_useful(productions: list[Production], lexical: set[int]) -> list[Production]:
    """Return the productions that occur in some tree; cycles among the others are harmless."""
    productive, by_parent = (
        _find_derivable_items(productions, lexical) | {NO_CHILD},
        dict[int, list[Production]](),
    )
    for production in productions:
        if production[1] in productive and production[2] in productive:
            by_parent.setdefault(production[0], []).append(production)
    useful = by_parent.pop(0, [])
    for _, left, right, _ in useful:
        useful += by_parent.pop(left, []) + by_parent.pop(right, [])
    return useful
