"""Arc-standard (Nivre 2004), the system of Chen and Manning, and its SWAP (Nivre 2009).

SHIFT      moves b1 to the stack
LEFT-ARC   removes s2, as a child of s1
RIGHT-ARC  removes s1, as a child of s2
ROOT-ARC   removes the last word, as the only child of ROOT
SWAP       returns s2 to the buffer, which allows non-projective arcs
"""

from parser.kernels.arrays import Int32Array, RecordArray
from parser.kernels.jit import inlined
from parser.transition.configuration import (
    LEFT_ARC,
    LEFT_COUNT,
    NEXT,
    NULL_NODE,
    POSITION,
    REMAINING_SWAPS,
    RIGHT_ARC,
    RIGHT_COUNT,
    ROOT_ARC,
    SHIFT,
    SWAP,
    add_child,
    apply_shift,
    attach_to_stack,
    create_successor,
    get_field,
    get_top_nodes,
    is_word,
    push_node,
    set_arc,
)


@inlined
def get_legal_transitions(pool: Int32Array, configuration: int, can_swap: bool) -> int:
    s2, s1, b1 = get_top_nodes(pool, configuration)
    legal_mask = (b1 != NULL_NODE) << SHIFT
    if is_word(s2):
        legal_mask |= 1 << LEFT_ARC | 1 << RIGHT_ARC
        if can_swap and get_field(pool, configuration, REMAINING_SWAPS):
            legal_mask |= (get_field(pool, s2, POSITION) < get_field(pool, s1, POSITION)) << SWAP
    elif is_word(s1) and b1 == NULL_NODE:
        legal_mask = 1 << ROOT_ARC
    return legal_mask


@inlined
def apply_transition(pool: Int32Array, configuration: int, transition_type: int, label: int) -> int:
    s2, s1, b1 = get_top_nodes(pool, configuration)
    if transition_type == SHIFT:
        return apply_shift(pool, configuration)
    if transition_type == LEFT_ARC:
        head = add_child(pool, s1, s2, label)
        pool[head, NEXT] = get_field(pool, s2, NEXT)
        return set_arc(
            pool, create_successor(pool, configuration, transition_type, head, b1), s1, s2, label
        )
    if transition_type == SWAP:
        stack = push_node(pool, s1, get_field(pool, s2, NEXT))
        successor = create_successor(
            pool, configuration, transition_type, stack, push_node(pool, s2, b1)
        )
        pool[successor, REMAINING_SWAPS] -= 1
        return successor
    return attach_to_stack(pool, configuration, transition_type, label)


@inlined
def _is_complete_child(pool: Int32Array, tree: RecordArray, child: int, head: int) -> bool:
    word = tree[get_field(pool, child, POSITION) - 1]
    child_count = get_field(pool, child, LEFT_COUNT) + get_field(pool, child, RIGHT_COUNT)
    return bool(word.head == get_field(pool, head, POSITION) and word.child_count == child_count)


@inlined
def get_oracle_transitions(
    pool: Int32Array, configuration: int, tree: RecordArray
) -> tuple[int, int]:
    """Attach as early as possible, and swap as late as possible."""
    s2, s1, b1 = get_top_nodes(pool, configuration)
    if not is_word(s2):
        return (1 << SHIFT, -1) if b1 != NULL_NODE else (1 << ROOT_ARC, s1)
    if _is_complete_child(pool, tree, s2, s1):
        return 1 << LEFT_ARC, s2
    if _is_complete_child(pool, tree, s1, s2):
        return 1 << RIGHT_ARC, s1
    s2_word, s1_word = (
        tree[get_field(pool, s2, POSITION) - 1],
        tree[get_field(pool, s1, POSITION) - 1],
    )
    can_postpone = (
        b1 != NULL_NODE and s1_word.component == tree[get_field(pool, b1, POSITION) - 1].component
    )
    return 1 << (
        SWAP if s2_word.projective_index > s1_word.projective_index and not can_postpone else SHIFT
    ), -1
