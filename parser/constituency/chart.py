"""The CKY chart. One kernel finds best scores and counts parses, using different semirings."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from parser.constituency.binary import NO_CHILD, BinaryGrammar
from parser.kernels.arrays import Float64Array, Int32Array, Int64Array
from parser.kernels.jit import inlined, kernel

# Semirings. Any greater value is a prime, and selects counting modulo that prime.
_VITERBI, _LOG_SUM = 0, 1
_LARGEST_PRIME = 1 << 26  # Keeps a product of two remainders exact in a float64.


class _RuleTables(NamedTuple):
    left_child_offsets: Int64Array  # [items + 1]: each left child's range of `binary_rules`.
    binary_rules: Int64Array  # [rules, 2]: the parent and the right child.
    binary_weights: Float64Array
    unary_rules: Int64Array  # [rules, 4]: parent, child, empty sibling, is_right_child.
    unary_weights: Float64Array
    is_cyclic: bool


class Chart:
    """Computes charts in which `values[start, end, item]` covers `words[start:end]`."""

    def __init__(self, grammar: BinaryGrammar) -> None:
        self._grammar, self.item_count = grammar, len(grammar.labels)
        order, self.cycle = grammar.sort_unary_items()
        ranks = {item: rank for rank, item in enumerate(order)}
        unary_rules = sorted(grammar.unary_rules, key=lambda rule: ranks.get(rule[0], 0))
        binary_rules = sorted(
            (rule for rule in grammar.productions if rule[2] != NO_CHILD), key=lambda rule: rule[1]
        )
        self._rules = _RuleTables(
            np.searchsorted([rule[1] for rule in binary_rules], np.arange(self.item_count + 1)),
            np.array([(rule[0], rule[2]) for rule in binary_rules], np.int64).reshape(-1, 2),
            np.array([rule[3] for rule in binary_rules], float),
            np.array([(*rule[:3], rule[4]) for rule in unary_rules], np.int64).reshape(-1, 4),
            np.array([rule[3] for rule in unary_rules], float),
            bool(self.cycle),
        )
        self._empty_weights = {
            rule[0]: rule[3] for rule in grammar.productions if rule[1] == NO_CHILD
        }

    def compute_best_scores(self, words: Sequence[str]) -> Float64Array:
        """Return the log probability of the best subtree for each span and item."""
        return self._compute_chart(words, _VITERBI)

    def count_parses(self, words: Sequence[str]) -> int:
        """Count exactly, by the Chinese remainder theorem; a float estimate bounds the modulus."""
        log_count = self._compute_chart(words, _LOG_SUM)[0, -1, 0]
        count, modulus, primes = 0, 1, _generate_primes()
        while math.log(modulus) < log_count + 1:
            prime = next(primes)
            remainder = int(self._compute_chart(words, prime)[0, -1, 0])
            count += modulus * ((remainder - count) * pow(modulus, -1, prime) % prime)
            modulus *= prime
        return count

    def _compute_chart(self, words: Sequence[str], semiring: int) -> Float64Array:
        zero, one = (0.0, 1.0) if semiring > _LOG_SUM else (-np.inf, 0.0)
        values, rules = np.empty((len(words) + 1, len(words) + 1, self.item_count)), self._rules
        if semiring != _VITERBI:
            rules = rules._replace(
                binary_weights=np.full_like(rules.binary_weights, one),
                unary_weights=np.full_like(rules.unary_weights, one),
            )
        seeds = [(values[0, 0], self._empty_weights)]
        seeds += [
            (values[index, index + 1], self._grammar.lexicon[word])
            for index, word in enumerate(words)
        ]
        for cell, entries in seeds:
            cell[:] = zero
            for item, weight in entries.items():
                cell[item] = weight if semiring == _VITERBI else one if weight > -np.inf else zero
        left_items = np.empty((len(values), self.item_count + 1), np.int32)
        _fill_chart(rules, semiring, zero, values, left_items)
        return values


def _generate_primes() -> Iterator[int]:
    divisors = np.arange(3, math.isqrt(_LARGEST_PRIME) + 1, 2)
    return (odd for odd in itertools.count(_LARGEST_PRIME - 1, -2) if (odd % divisors).all())


@inlined
def _multiply_weights(semiring: int, first: float, second: float) -> float:
    return first + second if semiring <= _LOG_SUM else float(np.int64(first * second) % semiring)


@inlined
def _add_weights(semiring: int, first: float, second: float) -> float:
    high, low = max(first, second), min(first, second)
    if semiring == _VITERBI or low == -np.inf:
        return high
    if semiring == _LOG_SUM:
        return high + math.log1p(math.exp(low - high))
    return high + low - semiring * (high + low >= semiring)


@inlined
def _apply_unary_rules(
    rules: _RuleTables,
    semiring: int,
    zero: float,
    cell: Float64Array,
    empty: Float64Array,
    is_empty: bool,
) -> None:
    """Close `cell` under the unary rules. In an empty span, a binary rule counts only once."""
    changed = True
    while changed:
        changed = False
        for unary_rule in range(len(rules.unary_rules)):
            parent, child, sibling, is_right_child = rules.unary_rules[unary_rule]
            if cell[child] != zero and not (is_empty and is_right_child):
                value = _multiply_weights(semiring, cell[child], rules.unary_weights[unary_rule])
                if sibling != NO_CHILD:
                    value = _multiply_weights(semiring, value, empty[sibling])
                value = _add_weights(semiring, cell[parent], value)
                changed |= rules.is_cyclic and value != cell[parent]
                cell[parent] = value


@inlined
def _apply_binary_rules(
    rules: _RuleTables,
    semiring: int,
    zero: float,
    left_items: Int32Array,
    left: Float64Array,
    right: Float64Array,
    cell: Float64Array,
) -> None:
    for index in range(1, left_items[0] + 1):
        item = left_items[index]
        for rule in range(rules.left_child_offsets[item], rules.left_child_offsets[item + 1]):
            second = right[np.uint64(rules.binary_rules[np.uint64(rule), 1])]
            if second != zero:
                value = _multiply_weights(semiring, left[item], second)
                value = _multiply_weights(semiring, value, rules.binary_weights[rule])
                parent = np.uint64(rules.binary_rules[rule, 0])
                cell[parent] = _add_weights(semiring, cell[parent], value)


@kernel
def _fill_chart(
    rules: _RuleTables, semiring: int, zero: float, values: Float64Array, left_items: Int32Array
) -> None:
    """Fill `values`. `left_items[end]` is a count, then the left children over [start, end)."""
    size, empty, offsets = len(values), values[0, 0], rules.left_child_offsets
    _apply_unary_rules(rules, semiring, zero, empty, empty, True)
    for start in range(size - 1, -1, -1):
        for item in range(len(empty)):
            values[start, start, item] = empty[item]
        for end in range(start + 1, size):
            cell = values[start, end]
            for item in range(len(cell) if end > start + 1 else 0):
                cell[item] = zero
            for middle in range(start + 1, end):
                left, right = values[start, middle], values[middle, end]
                _apply_binary_rules(rules, semiring, zero, left_items[middle], left, right, cell)
            _apply_unary_rules(rules, semiring, zero, cell, empty, False)
            left_items[end, 0] = 0
            for item in range(len(cell)):
                if cell[item] != zero and offsets[item] < offsets[item + 1]:
                    left_items[end, 0] += 1
                    left_items[end, left_items[end, 0]] = item
