"""Eisner's (1996) algorithm: the best projective tree, in cubic time."""

import numpy as np
from numpy.typing import ArrayLike

from parser.graph.arcs import validate_scores
from parser.kernels.arrays import Float64Array, Int32Array
from parser.kernels.jit import inlined, kernel

# A span [head, end] is complete if the head takes no more words on that side. It is incomplete
# if `end` is a dependent of the head that has not yet taken its outer dependents.
_COMPLETE, _INCOMPLETE, _COMPLETE_BY_END = range(3)  # The last is the first, transposed.


def eisner(scores: ArrayLike) -> Int32Array:
    """Return each word's head in the highest-scoring projective tree with a single root word."""
    arcs = validate_scores(scores)
    size = len(arcs)
    heads, splits = np.zeros(size, np.int32), np.zeros((2, size, size), np.int32)
    root = _fill_chart(arcs, np.zeros((3, size, size)), splits)
    _backtrack(splits, root, np.empty((2 * size, 3), np.int32), heads)
    return heads[1:]


@inlined
def _find_best_split(
    first: Float64Array, second: Float64Array, start: int, end: int, shift: int
) -> tuple[float, int]:
    best, split = -np.inf, start
    for index in range(start, end):
        score = first[np.uint64(index)] + second[np.uint64(index + shift)]
        if score > best:
            best, split = score, index
    return best, split


@kernel
def _fill_chart(arcs: Float64Array, chart: Float64Array, splits: Int32Array) -> int:
    complete, incomplete, by_end = chart[_COMPLETE], chart[_INCOMPLETE], chart[_COMPLETE_BY_END]
    last = len(arcs) - 1
    for width in range(1, last):
        for left in range(1, last - width + 1):
            right = left + width
            inside, split = _find_best_split(complete[left], complete[right], left, right, 1)
            for head, end in (left, right), (right, left):
                incomplete[head, end], splits[_INCOMPLETE, head, end] = (
                    inside + arcs[end, head],
                    split,
                )
                first = left + (head == left)
                score, dependent = _find_best_split(
                    incomplete[head], by_end[end], first, first + width, 0
                )
                complete[head, end] = by_end[end, head] = score
                splits[_COMPLETE, head, end] = dependent
    # The root is not in the chart, so that it has exactly one dependent.
    best, root = -np.inf, 1
    for word in range(1, last + 1):
        score = arcs[word, 0] + complete[word, 1] + complete[word, last]
        if score > best:
            best, root = score, word
    return root


@inlined
def _push_span(agenda: Int32Array, size: int, span_type: int, head: int, end: int) -> int:
    agenda[size, 0], agenda[size, 1], agenda[size, 2] = span_type, head, end
    return size + (head != end)


@kernel
def _backtrack(splits: Int32Array, root: int, agenda: Int32Array, heads: Int32Array) -> None:
    size = _push_span(agenda, 0, _COMPLETE, root, 1)
    size = _push_span(agenda, size, _COMPLETE, root, len(heads) - 1)
    while size:
        size -= 1
        span_type, head, end = agenda[size, 0], agenda[size, 1], agenda[size, 2]
        split = splits[span_type, head, end]
        if span_type == _INCOMPLETE:
            heads[end] = head
            size = _push_span(agenda, size, _COMPLETE, min(head, end), split)
            size = _push_span(agenda, size, _COMPLETE, max(head, end), split + 1)
        else:
            size = _push_span(agenda, size, _INCOMPLETE, head, split)
            size = _push_span(agenda, size, _COMPLETE, split, end)
