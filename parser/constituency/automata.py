"""Compiles one symbol's rules into a deterministic automaton over its children.

Each sequence of children then has one path, so a tree is counted once even if several rules or
optional parts match it.
"""

from collections.abc import Sequence
from typing import NamedTuple

from parser.constituency.notation import Group, Rule, Symbol
from parser.errors import InputError

_MAX_EXTRA_STATES = 10_000


class State(NamedTuple):
    transitions: dict[Symbol, int]
    rules: list[Rule]  # The rules that this state accepts.


def build_automaton(rules: Sequence[Rule]) -> list[State]:
    """Apply Glushkov's construction, then determinize. State 0 is the start and has no in-edges."""
    symbols, follow = [Symbol("")], [set[int]()]

    def link_positions(parts: Sequence[Symbol | Group], last_positions: set[int]) -> set[int]:
        """Append `parts` after `last_positions`, and return the positions where they can end."""
        for part in parts:
            if isinstance(part, Symbol):
                for last in last_positions:
                    follow[last].add(len(symbols))
                last_positions = {len(symbols)}
                symbols.append(part)
                follow.append(set())
                continue
            group_start = len(symbols)
            ends = set[int]().union(
                *[link_positions(alternative, last_positions) for alternative in part.alternatives]
            )
            first_positions = {
                position for position in follow[min(last_positions)] if position >= group_start
            }
            for end in ends if part.is_repeated else ():
                follow[end] |= first_positions
            last_positions = ends | last_positions if part.is_optional else ends
        return last_positions

    accepted_rules: dict[int, list[int]] = {}
    for rule_index, rule in enumerate(rules):
        for last in link_positions(rule.parts, {0}):
            accepted_rules.setdefault(last, []).append(rule_index)

    subsets, state_ids, states = [frozenset([0])], {frozenset([0]): 0}, []
    for subset in subsets:
        targets: dict[Symbol, set[int]] = {}
        for position in sorted(successor for member in subset for successor in follow[member]):
            targets.setdefault(symbols[position], set()).add(position)
        transitions = {}
        for symbol, positions in targets.items():
            transitions[symbol] = state_ids.setdefault(frozenset(positions), len(subsets))
            if transitions[symbol] == len(subsets):
                subsets.append(frozenset(positions))
        rule_indices = sorted(
            {rule_index for member in subset for rule_index in accepted_rules.get(member, ())}
        )
        states.append(State(transitions, [rules[rule_index] for rule_index in rule_indices]))
        if len(subsets) > len(symbols) + _MAX_EXTRA_STATES:
            raise InputError(
                f"the repeated parts of {rules[0].parent} need more than {_MAX_EXTRA_STATES:,} "
                "automaton states; move some of them to separate symbols",
                rules[0].location,
            )
    return states
