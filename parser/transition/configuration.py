"""Configurations: a stack, a buffer and the arcs so far.

Configurations are immutable. A transition creates a successor that shares structure with its
predecessor, so it takes constant time, in a beam too. Each record is a row of one array, the pool:

- a *node* is a word with its current children, linked to the next node of the stack or buffer;
- a *configuration* points to its stack and its buffer, and records the transition that led to it.
"""

import numpy as np

from parser.engine.embeddings import ROOT
from parser.kernels.arrays import Int32Array
from parser.kernels.jit import inlined
from parser.kernels.matmul import allocate_aligned
from parser.kernels.simd import NARROW_WIDTH, load_narrow_vector, store_vector

# Transition types. ROOT_ARC is the RIGHT-ARC from ROOT, which has a separate label set.
SHIFT, LEFT_ARC, RIGHT_ARC, ROOT_ARC, SWAP, REDUCE, UNSHIFT = range(7)
TRANSITION_NAMES = ("SHIFT", "LEFT-ARC", "RIGHT-ARC", "ROOT-ARC", "SWAP", "REDUCE", "UNSHIFT")
TRANSITION_TYPE_COUNT = len(TRANSITION_NAMES)

# A node's fields. An attached child's NEXT is the sibling that was attached before it.
POSITION, NEXT, LEFT1, LEFT2, RIGHT1, RIGHT2, LAST_CHILD, LEFT_COUNT, RIGHT_COUNT = range(9)
LABEL, VALENCY, WORD_IDS = range(9, 12)  # Feature ids, which are zero in NULL_NODE.
# A configuration's fields. DEPENDENT is zero if the transition added no arc.
(
    STACK,
    BUFFER,
    REMAINING_SWAPS,
    BUFFER_EXHAUSTED,
    PREVIOUS,
    TRANSITION_TYPE,
    HEAD,
    DEPENDENT,
    ARC_LABEL,
) = range(9)
FIELD_COUNT = NARROW_WIDTH  # A row is copied as one vector.

NULL_NODE = 0  # The target of every missing link. All its links point to itself.
ROOT_NODE = 1  # Word i starts as row i + 1.
ROW_COUNT = FIELD_COUNT - 1  # An unused field of NULL_NODE stores the number of allocated rows.

MAX_VALENCY = 3
VALENCY_COUNT = 1 + (MAX_VALENCY + 1) ** 2
SWAPS_PER_WORD = 3  # Without a limit, SWAP could take quadratic time.
TRANSITIONS_PER_WORD = 2 + 2 * SWAPS_PER_WORD
_ROWS_PER_TRANSITION = 3


def create_pool(offsets: Int32Array, path_count: int = 1) -> Int32Array:
    """Allocate the rows to parse any one sentence along `path_count` paths."""
    max_length = int((offsets[1:] - offsets[:-1]).max(initial=0))
    row_count = (max_length + 4) * (1 + TRANSITIONS_PER_WORD * _ROWS_PER_TRANSITION * path_count)
    return allocate_aligned((row_count, FIELD_COUNT), np.int32)


@inlined
def init_configuration(pool: Int32Array, word_ids: Int32Array) -> int:
    """Put ROOT on the stack and the words in the buffer. `word_ids` is [words, feature groups]."""
    word_count = len(word_ids)
    configuration = word_count + 2
    for row in range(configuration + 1):
        for field in range(FIELD_COUNT):
            pool[row, field] = 0
    for group in range(word_ids.shape[1]):
        pool[ROOT_NODE, WORD_IDS + group] = ROOT
        for word in range(word_count):
            pool[word + 2, WORD_IDS + group] = word_ids[word, group]
    for position in range(1, word_count + 1):
        pool[position + 1, POSITION] = position
        pool[position + 1, NEXT] = position + 2 if position < word_count else NULL_NODE
        pool[position + 1, VALENCY] = 1
    pool[configuration, STACK], pool[configuration, BUFFER] = ROOT_NODE, ROOT_NODE + 1
    pool[configuration, REMAINING_SWAPS] = SWAPS_PER_WORD * word_count
    pool[NULL_NODE, ROW_COUNT] = configuration + 1
    return configuration


@inlined
def get_field(pool: Int32Array, row: int, field: int) -> int:
    # Unsigned indices avoid Numba's check for negative indices.
    return pool[np.uint32(row), np.uint32(field)]  # type: ignore[no-any-return]


@inlined
def get_top_nodes(pool: Int32Array, configuration: int) -> tuple[int, int, int]:
    """Return the nodes s2, s1 and b1."""
    s1 = get_field(pool, configuration, STACK)
    return get_field(pool, s1, NEXT), s1, get_field(pool, configuration, BUFFER)


@inlined
def is_word(node: int) -> bool:
    return node > ROOT_NODE


@inlined
def _copy_row(pool: Int32Array, row: int) -> int:
    new_row: int = pool[NULL_NODE, ROW_COUNT]
    pool[NULL_NODE, ROW_COUNT] = new_row + 1
    store_vector(pool, new_row * FIELD_COUNT, load_narrow_vector(pool, row * FIELD_COUNT))
    return new_row


@inlined
def push_node(pool: Int32Array, node: int, next_node: int) -> int:
    """Return a stack or buffer with `node` in front of `next_node`."""
    new_row = _copy_row(pool, node)
    pool[new_row, NEXT] = next_node
    return new_row


@inlined
def add_child(pool: Int32Array, head: int, child: int, label: int) -> int:
    """Return a copy of `head` with `child` as its outermost child on that side."""
    labeled_child, new_row = _copy_row(pool, child), _copy_row(pool, head)
    pool[labeled_child, LABEL], pool[labeled_child, NEXT] = label, pool[new_row, LAST_CHILD]
    pool[new_row, LAST_CHILD] = labeled_child
    if get_field(pool, child, POSITION) < get_field(pool, head, POSITION):
        pool[new_row, LEFT1], pool[new_row, LEFT2] = labeled_child, pool[new_row, LEFT1]
        pool[new_row, LEFT_COUNT] += 1
    else:
        pool[new_row, RIGHT1], pool[new_row, RIGHT2] = labeled_child, pool[new_row, RIGHT1]
        pool[new_row, RIGHT_COUNT] += 1
    left_count, right_count = (
        min(pool[new_row, LEFT_COUNT], MAX_VALENCY),
        min(pool[new_row, RIGHT_COUNT], MAX_VALENCY),
    )
    pool[new_row, VALENCY] = 1 + left_count * (MAX_VALENCY + 1) + right_count
    return new_row


@inlined
def create_successor(
    pool: Int32Array, configuration: int, transition_type: int, stack: int, buffer: int
) -> int:
    """Return the configuration that a transition leads to."""
    new_row = _copy_row(pool, configuration)
    pool[new_row, STACK], pool[new_row, BUFFER] = stack, buffer
    pool[new_row, PREVIOUS], pool[new_row, TRANSITION_TYPE], pool[new_row, DEPENDENT] = (
        configuration,
        transition_type,
        0,
    )
    return new_row


@inlined
def set_arc(pool: Int32Array, configuration: int, head: int, dependent: int, label: int) -> int:
    pool[configuration, HEAD] = get_field(pool, head, POSITION)
    pool[configuration, DEPENDENT] = get_field(pool, dependent, POSITION)
    pool[configuration, ARC_LABEL] = label
    return configuration


@inlined
def apply_shift(pool: Int32Array, configuration: int) -> int:
    """Move b1 to the stack."""
    _, s1, b1 = get_top_nodes(pool, configuration)
    return create_successor(
        pool, configuration, SHIFT, push_node(pool, b1, s1), get_field(pool, b1, NEXT)
    )


@inlined
def attach_to_stack(pool: Int32Array, configuration: int, transition_type: int, label: int) -> int:
    """Pop s1, as a child of s2."""
    s2, s1, b1 = get_top_nodes(pool, configuration)
    head = add_child(pool, s2, s1, label) if is_word(s2) else s2  # ROOT stays in its own row.
    return set_arc(
        pool, create_successor(pool, configuration, transition_type, head, b1), s2, s1, label
    )


@inlined
def attach_to_buffer(pool: Int32Array, configuration: int, label: int) -> int:
    """Pop s1, as a child of b1."""
    s2, s1, b1 = get_top_nodes(pool, configuration)
    new_row = create_successor(pool, configuration, LEFT_ARC, s2, add_child(pool, b1, s1, label))
    return set_arc(pool, new_row, b1, s1, label)


@inlined
def read_tree(pool: Int32Array, configuration: int, heads: Int32Array, labels: Int32Array) -> None:
    while configuration != NULL_NODE:
        dependent = get_field(pool, configuration, DEPENDENT)
        if dependent:
            heads[dependent - 1] = get_field(pool, configuration, HEAD)
            labels[dependent - 1] = get_field(pool, configuration, ARC_LABEL)
        configuration = get_field(pool, configuration, PREVIOUS)
