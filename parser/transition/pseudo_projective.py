"""Pseudo-projective parsing (Nivre and Nilsson 2005).

Before training, each non-projective arc is lifted to its head's head until the tree is projective,
and its label is decorated with the relation of its original head. After parsing, a decorated arc is
reattached to the nearest descendant of its head that has that relation.
"""

import numpy as np

from parser.kernels.arrays import Int32Array, Int64Array
from parser.kernels.jit import inlined, kernel
from parser.transition.gold import find_nonprojective_sentences, link_children

_MAX_CANDIDATES = 256  # Candidate heads per arc. The limit keeps the time linear.


def lift_arcs(heads: Int32Array, offsets: Int32Array) -> Int32Array:
    """Return the heads of the projectivized trees."""
    lifted = heads.copy()
    for sentence in np.flatnonzero(find_nonprojective_sentences(heads, offsets)):
        tree = lifted[offsets[sentence] : offsets[sentence + 1]]
        while word := _find_shortest_nonprojective_arc(tree):
            tree[word - 1] = tree[tree[word - 1] - 1]
    return lifted


def deprojectivize_heads(
    heads: Int32Array, relations: Int64Array, decorations: Int64Array, offsets: Int32Array
) -> Int32Array:
    """Return heads with lifted arcs restored. Each word has a relation, and a decoration or 0."""
    restored = heads.copy()
    _deprojectivize(
        restored, relations, decorations, offsets, np.empty((3, len(heads) + 1), np.int32)
    )
    return restored


@kernel
def _find_shortest_nonprojective_arc(heads: Int32Array) -> int:
    """Return the dependent of the shortest non-projective arc, or 0."""
    best_word, best_length = 0, len(heads)
    for word in range(1, len(heads) + 1):
        head = heads[word - 1]
        if head and abs(head - word) < best_length:
            for between in range(min(head, word) + 1, max(head, word)):
                ancestor = between
                while ancestor and ancestor != head:
                    ancestor = heads[ancestor - 1]
                if ancestor == 0:
                    best_word, best_length = word, abs(head - word)
                    break
    return best_word


@inlined
def _restore_head(
    word: int, heads: Int32Array, relations: Int64Array, decoration: int, scratch: Int32Array
) -> None:
    """Search breadth first under the word's head, skipping its subtree to avoid a cycle."""
    first_child, next_sibling, queue = scratch[0], scratch[1], scratch[2]
    queue[0], queue_start, queue_end, candidate_count = heads[word - 1], 0, 1, 0
    while queue_start < queue_end:
        child = first_child[queue[queue_start]]
        while child and candidate_count < _MAX_CANDIDATES:
            if child != word and heads[child - 1] == queue[queue_start]:
                if relations[child - 1] == decoration:
                    heads[word - 1] = child
                    return
                queue[queue_end] = child
                queue_end += 1
            child, candidate_count = next_sibling[child], candidate_count + 1
        queue_start += 1


@kernel
def _deprojectivize(
    heads: Int32Array,
    relations: Int64Array,
    decorations: Int64Array,
    offsets: Int32Array,
    scratch: Int32Array,
) -> None:
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        link_children(heads[start:end], scratch[0], scratch[1])
        for word in range(1, end - start + 1):
            if decorations[start + word - 1]:
                decoration = decorations[start + word - 1]
                _restore_head(word, heads[start:end], relations[start:end], decoration, scratch)
