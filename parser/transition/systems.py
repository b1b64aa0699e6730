"""The one interface to the transition systems, for oracles, training and every decoder.

A set of transitions is a bit mask of their types. A configuration is terminal when none is legal.
"""

from parser.kernels.arrays import Int32Array, RecordArray
from parser.kernels.jit import inlined
from parser.transition import arc_eager, arc_hybrid, arc_standard
from parser.transition.configuration import (
    LEFT_ARC,
    POSITION,
    REDUCE,
    RIGHT_ARC,
    ROOT_ARC,
    SHIFT,
    SWAP,
    TRANSITION_TYPE_COUNT,
    UNSHIFT,
    get_field,
    get_top_nodes,
)

SYSTEMS = ("arc-standard", "swap", "arc-hybrid", "arc-eager")
ARC_STANDARD, ARC_STANDARD_SWAP, ARC_HYBRID, ARC_EAGER = range(4)
UNLABELED_TRANSITIONS = ((SHIFT,), (SHIFT, SWAP), (SHIFT,), (SHIFT, REDUCE, UNSHIFT))
ARC_TRANSITIONS = 1 << LEFT_ARC | 1 << RIGHT_ARC | 1 << ROOT_ARC


@inlined
def get_legal_transitions(system: int, pool: Int32Array, configuration: int) -> int:
    if system == ARC_HYBRID:
        return arc_hybrid.get_legal_transitions(pool, configuration)
    if system == ARC_EAGER:
        return arc_eager.get_legal_transitions(pool, configuration)
    return arc_standard.get_legal_transitions(pool, configuration, system == ARC_STANDARD_SWAP)


@inlined
def apply_transition(
    system: int, pool: Int32Array, configuration: int, transition_type: int, label: int
) -> int:
    if system == ARC_HYBRID:
        return arc_hybrid.apply_transition(pool, configuration, transition_type, label)
    if system == ARC_EAGER:
        return arc_eager.apply_transition(pool, configuration, transition_type, label)
    return arc_standard.apply_transition(pool, configuration, transition_type, label)


@inlined
def get_arc_nodes(
    system: int, pool: Int32Array, configuration: int, transition_type: int
) -> tuple[int, int]:
    """Return the head and the dependent that LEFT_ARC or RIGHT_ARC would join."""
    s2, s1, b1 = get_top_nodes(pool, configuration)
    if transition_type == LEFT_ARC:
        return (b1, s1) if system >= ARC_HYBRID else (s1, s2)
    return (s1, b1) if system == ARC_EAGER else (s2, s1)


@inlined
def get_oracle_transitions(
    system: int, pool: Int32Array, configuration: int, tree: RecordArray
) -> tuple[int, int]:
    """Return the legal zero-cost transitions, and the label of the gold arc that one adds, or 0."""
    if system == ARC_HYBRID:
        zero_cost_mask, child = arc_hybrid.get_oracle_transitions(pool, configuration, tree)
    elif system == ARC_EAGER:
        zero_cost_mask, child = arc_eager.get_oracle_transitions(pool, configuration, tree)
    else:
        zero_cost_mask, child = arc_standard.get_oracle_transitions(pool, configuration, tree)
    zero_cost_mask &= get_legal_transitions(system, pool, configuration)
    if child < 0 or not zero_cost_mask & ARC_TRANSITIONS:
        return zero_cost_mask, 0
    return zero_cost_mask, tree[get_field(pool, child, POSITION) - 1].label


@inlined
def select_transition(mask: int) -> int:
    """Select one transition type from `mask`, SHIFT last, so that words attach early."""
    for transition_type in range(SHIFT + 1, TRANSITION_TYPE_COUNT):
        if mask >> transition_type & 1:
            return transition_type
    return SHIFT
