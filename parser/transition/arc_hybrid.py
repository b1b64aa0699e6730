"""Arc-hybrid (Kuhlmann et al. 2011), with the dynamic oracle of Goldberg and Nivre (2013).

SHIFT      moves b1 to the stack
LEFT-ARC   removes s1, as a child of b1
RIGHT-ARC  removes s1, as a child of s2
ROOT-ARC   removes the last word, as the only child of ROOT
"""

from parser.kernels.arrays import Int32Array, RecordArray
from parser.kernels.jit import inlined
from parser.transition.configuration import (
    LEFT_ARC,
    NEXT,
    NULL_NODE,
    POSITION,
    RIGHT_ARC,
    ROOT_ARC,
    SHIFT,
    apply_shift,
    attach_to_buffer,
    attach_to_stack,
    get_field,
    get_top_nodes,
    is_word,
)

# Stack nodes that the oracle inspects per transition. The limit keeps its time linear.
_MAX_SEARCH_DEPTH = 64


@inlined
def get_legal_transitions(pool: Int32Array, configuration: int) -> int:
    s2, s1, b1 = get_top_nodes(pool, configuration)
    legal_mask = is_word(s2) << RIGHT_ARC
    if b1 != NULL_NODE:
        legal_mask |= 1 << SHIFT | is_word(s1) << LEFT_ARC
    elif is_word(s1) and not is_word(s2):
        legal_mask = 1 << ROOT_ARC
    return legal_mask


@inlined
def apply_transition(pool: Int32Array, configuration: int, transition_type: int, label: int) -> int:
    if transition_type == SHIFT:
        return apply_shift(pool, configuration)
    if transition_type == LEFT_ARC:
        return attach_to_buffer(pool, configuration, label)
    return attach_to_stack(pool, configuration, transition_type, label)


@inlined
def _has_shift_cost(pool: Int32Array, tree: RecordArray, s1: int, b1_position: int) -> bool:
    """A shifted word can no longer get a child from the stack, or a head from below s1."""
    head, first_child = tree[b1_position - 1].head, tree[b1_position - 1].first_child
    leftmost, node = min(head, first_child or b1_position), s1
    for _ in range(_MAX_SEARCH_DEPTH):
        position = get_field(pool, node, POSITION)
        if position < leftmost or not is_word(node):
            return False
        node = get_field(pool, node, NEXT)
        if tree[position - 1].head == b1_position or head == get_field(pool, node, POSITION):
            return True
    return True  # The word at `leftmost` is deeper still, unless an earlier error removed it.


@inlined
def get_oracle_transitions(
    pool: Int32Array, configuration: int, tree: RecordArray
) -> tuple[int, int]:
    """Return the transitions that lose no reachable gold arc, from any configuration."""
    s2, s1, b1 = get_top_nodes(pool, configuration)
    if not is_word(s1):
        return 1 << SHIFT, -1
    b1_position = get_field(pool, b1, POSITION) if b1 != NULL_NODE else len(tree) + 1
    s1_word, s2_position = tree[get_field(pool, s1, POSITION) - 1], get_field(pool, s2, POSITION)
    zero_cost_mask = (b1 != NULL_NODE and not _has_shift_cost(pool, tree, s1, b1_position)) << SHIFT
    if s1_word.last_child >= b1_position or s1_word.head > b1_position:
        return zero_cost_mask, -1
    if s1_word.head == b1_position:
        return zero_cost_mask | 1 << LEFT_ARC, s1
    if s1_word.head == s2_position:
        return zero_cost_mask | 1 << (RIGHT_ARC if s2_position else ROOT_ARC), s1
    # The gold head of s1 is already unreachable.
    return zero_cost_mask | 1 << LEFT_ARC | 1 << RIGHT_ARC | 1 << ROOT_ARC, -1
