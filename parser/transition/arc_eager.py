"""Arc-eager (Nivre 2003), with the UNSHIFT of Nivre and Fernández-González (2014).

SHIFT      moves b1 to the stack
LEFT-ARC   removes s1, as a child of b1
RIGHT-ARC  moves b1 to the stack, as a child of s1
REDUCE     removes s1, which has its head
UNSHIFT    once the buffer is exhausted, returns a headless s1 to it, so that the result is a tree
ROOT-ARC   removes the last word, as the only child of ROOT
"""

from parser.kernels.arrays import Int32Array, RecordArray
from parser.kernels.jit import inlined
from parser.transition.configuration import (
    BUFFER_EXHAUSTED,
    LABEL,
    LEFT_ARC,
    NEXT,
    NULL_NODE,
    POSITION,
    REDUCE,
    RIGHT_ARC,
    ROOT_ARC,
    SHIFT,
    STACK,
    UNSHIFT,
    add_child,
    apply_shift,
    attach_to_buffer,
    attach_to_stack,
    create_successor,
    get_field,
    get_top_nodes,
    is_word,
    push_node,
    set_arc,
)


@inlined
def get_legal_transitions(pool: Int32Array, configuration: int) -> int:
    s2, s1, b1 = get_top_nodes(pool, configuration)
    if not is_word(s1):
        return (b1 != NULL_NODE) << SHIFT
    has_head = get_field(pool, s1, LABEL) != 0
    if b1 == NULL_NODE:
        return 1 << (REDUCE if has_head else UNSHIFT if is_word(s2) else ROOT_ARC)
    legal_mask = 1 << RIGHT_ARC | 1 << (REDUCE if has_head else LEFT_ARC)
    return legal_mask | (get_field(pool, configuration, BUFFER_EXHAUSTED) == 0) << SHIFT


@inlined
def apply_transition(pool: Int32Array, configuration: int, transition_type: int, label: int) -> int:
    s2, s1, b1 = get_top_nodes(pool, configuration)
    if transition_type == SHIFT:
        return apply_shift(pool, configuration)
    if transition_type == LEFT_ARC:
        return attach_to_buffer(pool, configuration, label)
    if transition_type == RIGHT_ARC:
        successor = create_successor(
            pool, configuration, transition_type, push_node(pool, b1, s1), get_field(pool, b1, NEXT)
        )
        pool[get_field(pool, successor, STACK), LABEL] = label
        return set_arc(pool, successor, s1, b1, label)
    if (
        transition_type == REDUCE
    ):  # The child is added to its head's node only when its subtree is complete.
        return create_successor(
            pool,
            configuration,
            transition_type,
            add_child(pool, s2, s1, get_field(pool, s1, LABEL)),
            b1,
        )
    if transition_type == UNSHIFT:
        successor = create_successor(
            pool, configuration, transition_type, s2, push_node(pool, s1, NULL_NODE)
        )
        pool[successor, BUFFER_EXHAUSTED] = 1
        return successor
    return attach_to_stack(pool, configuration, transition_type, label)


@inlined
def get_oracle_transitions(
    pool: Int32Array, configuration: int, tree: RecordArray
) -> tuple[int, int]:
    """Attach eagerly, and reduce only when b1 has an arc to something deeper in the stack."""
    s2, s1, b1 = get_top_nodes(pool, configuration)
    if b1 == NULL_NODE:
        return (1 << REDUCE, -1) if is_word(s2) else (1 << ROOT_ARC, s1)
    if not is_word(s1):
        return 1 << SHIFT, -1
    s1_position, b1_position = get_field(pool, s1, POSITION), get_field(pool, b1, POSITION)
    b1_word = tree[b1_position - 1]
    if tree[s1_position - 1].head == b1_position:
        return 1 << LEFT_ARC, s1
    if b1_word.head == s1_position:
        return 1 << RIGHT_ARC, b1
    # On the gold path, a head or a child of b1 that precedes s1 is still on the stack.
    has_deeper_arc = 0 < b1_word.head < s1_position or 0 < b1_word.first_child < s1_position
    return 1 << (REDUCE if has_deeper_arc else SHIFT), -1
