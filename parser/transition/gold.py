"""Per-word properties of gold trees, precomputed for the oracles."""

import numpy as np

from parser.kernels.arrays import BoolArray, Int32Array, IntArray, RecordArray
from parser.kernels.jit import inlined, kernel

GOLD_WORD = np.dtype(
    [
        ("head", np.int32),
        ("label", np.int32),
        ("child_count", np.int32),
        ("first_child", np.int32),  # Both are 0 for a leaf.
        ("last_child", np.int32),
        ("projective_index", np.int32),  # Its index in an in-order traversal of the tree.
        ("component", np.int32),  # The root of its maximal projective component.
    ]
)


def build_oracle_trees(heads: Int32Array, labels: IntArray, offsets: Int32Array) -> RecordArray:
    """Return a GOLD_WORD record for each word."""
    gold_words = np.zeros(len(heads), GOLD_WORD)
    gold_words["head"], gold_words["label"] = heads, labels
    _fill_gold_words(gold_words, offsets, np.empty((4, len(heads) + 2), np.int32))
    return gold_words


def find_nonprojective_sentences(heads: Int32Array, offsets: Int32Array) -> BoolArray:
    """Return a mask of the non-projective sentences."""
    positions = np.arange(len(heads)) - np.repeat(offsets[:-1], np.diff(offsets))
    is_reordered = (
        build_oracle_trees(heads, np.zeros_like(heads), offsets)["projective_index"] != positions
    )
    return np.logical_or.reduceat(is_reordered, offsets[:-1])


@inlined
def link_children(heads: Int32Array, first_child: Int32Array, next_sibling: Int32Array) -> None:
    """List each word's children from left to right. Positions start at 1; 0 ends a list."""
    for word in range(len(heads) + 1):
        first_child[word] = 0
    for word in range(len(heads), 0, -1):
        next_sibling[word] = first_child[heads[word - 1]]
        first_child[heads[word - 1]] = word


@inlined
def _assign_projective_order(
    tree: RecordArray, unvisited: Int32Array, next_sibling: Int32Array, is_visited: Int32Array
) -> None:
    """Traverse the tree, visiting each word between its left and its right children."""
    word, index = unvisited[0], 0
    is_visited[word] = False
    while word:
        child = unvisited[word]
        if not is_visited[word] and (child == 0 or child > word):
            tree[word - 1].projective_index, is_visited[word] = index, True
            index += 1
        if child:
            unvisited[word], is_visited[child] = next_sibling[child], False
        word = child if child else tree[word - 1].head


@inlined
def _find_components(
    tree: RecordArray, stack: Int32Array, missing_counts: Int32Array, attached: Int32Array
) -> None:
    """Find the maximal projective components (Nivre, Kuhlmann and Hall 2009)."""
    depth = attached_count = 0
    for word in range(1, len(tree) + 1):
        stack[depth], missing_counts[word], tree[word - 1].component = (
            word,
            tree[word - 1].child_count,
            word,
        )
        depth += 1
        while depth > 1:
            child, head = stack[depth - 2], stack[depth - 1]
            if tree[child - 1].head != head:
                child, head = head, child
            if tree[child - 1].head != head or missing_counts[child]:
                break
            missing_counts[head] -= 1
            stack[depth - 2], attached[attached_count] = head, child
            depth, attached_count = depth - 1, attached_count + 1
    for index in range(attached_count - 1, -1, -1):
        child = attached[index]
        tree[child - 1].component = tree[tree[child - 1].head - 1].component


@kernel
def _fill_gold_words(gold_words: RecordArray, offsets: Int32Array, scratch: Int32Array) -> None:
    for sentence in range(len(offsets) - 1):
        tree = gold_words[offsets[sentence] : offsets[sentence + 1]]
        heads = scratch[3, : len(tree)]
        for word in range(1, len(tree) + 1):
            head = heads[word - 1] = tree[word - 1].head
            if head:
                tree[head - 1].child_count += 1
                tree[head - 1].first_child = tree[head - 1].first_child or word
                tree[head - 1].last_child = word
        link_children(heads, scratch[0], scratch[1])
        _assign_projective_order(tree, scratch[0], scratch[1], scratch[2])
        _find_components(tree, scratch[0], scratch[1], scratch[2])
