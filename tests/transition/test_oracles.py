import functools
import time

import numba
import numpy as np
import pytest
from hypothesis import given

from parser import InputError, oracle_trace
from parser.transition import systems
from parser.transition.configuration import (
    TRANSITION_TYPE_COUNT,
    create_pool,
    init_configuration,
    read_tree,
)
from parser.transition.gold import build_oracle_trees, find_nonprojective_sentences
from parser.transition.pseudo_projective import deprojectivize_heads, lift_arcs
from tests.support import all_trees, ancestors, is_projective, is_tree, sentence_of, trees

PROJECTIVE_SYSTEMS = ["arc-standard", "arc-hybrid", "arc-eager"]


def rebuild_tree(heads, system):
    arcs = {}
    for step in oracle_trace(sentence_of(heads), system):
        if step.arc:
            head, dependent = step.arc
            assert step.move.endswith(f"(r{dependent[1:]})")
            arcs[int(dependent[1:])] = 0 if head == "ROOT" else int(head[1:])
    return [arcs[word] for word in sorted(arcs)]


def lift_heads(heads):
    return lift_arcs(np.array(heads, np.int32), np.array([0, len(heads)], np.int32)).tolist()


@pytest.mark.parametrize("system", systems.SYSTEMS)
def test_oracle_rebuilds_every_derivable_small_tree(system):
    for heads in (tree for size in range(1, 6) for tree in all_trees(size)):
        if system == "swap" or is_projective(heads):
            assert rebuild_tree(heads, system) == list(heads)
        else:
            with pytest.raises(InputError, match="non-projective"):
                rebuild_tree(heads, system)


@pytest.mark.parametrize("system", PROJECTIVE_SYSTEMS)
@given(trees(20))
def test_the_oracle_rebuilds_any_projective_tree(system, heads):
    assert rebuild_tree(lift_heads(heads), system) == lift_heads(heads)


@given(trees(7))  # Up to 7 words, even a full reversal is within the cap on swaps.
def test_the_swap_oracle_rebuilds_any_tree_and_swaps_only_for_crossings(heads):
    assert rebuild_tree(heads, "swap") == heads
    transitions = [step.move for step in oracle_trace(sentence_of(heads), "swap")]
    assert ("SWAP" in transitions) != is_projective(heads)


def test_lazy_oracle_swaps_complete_phrases():
    # "A hearing is scheduled on the issue today ." takes 6 eager swaps, and 2 lazy ones.
    steps = oracle_trace(sentence_of([2, 3, 0, 3, 2, 7, 5, 4, 3]), "swap")
    assert [step.move for step in steps].count("SWAP") == 2


@given(trees())
def test_lifting_removes_crossings_by_moving_heads_upwards(heads):
    offsets = np.array([0, len(heads)], np.int32)
    assert find_nonprojective_sentences(np.array(heads, np.int32), offsets)[0] != is_projective(
        heads
    )
    result = lift_heads(heads)
    assert is_tree(result)
    assert is_projective(result)
    assert all(head in ancestors(heads, word) for word, head in enumerate(result, 1))
    decorations = np.where(np.array(result) != heads, heads, 0)
    restored = deprojectivize_heads(
        np.array(result, np.int32), np.arange(1, len(heads) + 1), decorations, offsets
    )
    assert is_tree(restored.tolist())
    if np.count_nonzero(decorations) == 1:
        assert restored.tolist() == heads


@numba.njit
def run_transitions(system, size, pool, transitions, gold):
    """Return the legal and zero-cost masks after `transitions`, and the current heads."""
    configuration = init_configuration(pool, np.empty((size, 0), np.int32))
    for transition_type in transitions:
        configuration = systems.apply_transition(system, pool, configuration, transition_type, 1)
    heads = np.full(size, -1, np.int32)
    read_tree(pool, configuration, heads, np.empty(size, np.int32))
    legal_mask = systems.get_legal_transitions(system, pool, configuration)
    zero_cost_mask = (
        systems.get_oracle_transitions(system, pool, configuration, gold)[0]
        if legal_mask and len(gold)
        else 0
    )
    return legal_mask, zero_cost_mask, heads


def create_runner(system, heads, with_oracle):
    offsets = np.array([0, len(heads)], np.int32)
    pool, gold = create_pool(offsets), build_oracle_trees(np.array(heads), np.array(heads), offsets)
    gold = gold if with_oracle else gold[:0]
    return lambda transitions: run_transitions(
        system, len(heads), pool, np.array(transitions, np.int64), gold
    )


@numba.njit
def derive_tree(system, pool, gold):
    configuration = init_configuration(pool, np.empty((len(gold), 0), np.int32))
    while systems.get_legal_transitions(system, pool, configuration):
        mask, label = systems.get_oracle_transitions(system, pool, configuration, gold)
        transition_type = systems.select_transition(mask)
        configuration = systems.apply_transition(
            system, pool, configuration, transition_type, label
        )
    heads = np.empty(len(gold), np.int32)
    read_tree(pool, configuration, heads, np.empty(len(gold), np.int32))
    return heads


@pytest.mark.parametrize("system", range(len(systems.SYSTEMS)))
def test_oracles_take_linear_time_on_deep_stacks(system):
    """A stack scan per transition needs over a minute for these trees."""
    size = 200_000
    positions, offsets = np.arange(1, size + 1, dtype=np.int32), np.array([0, size], np.int32)
    left_star, chain = np.where(positions < size, size, 0 * positions), positions - 1
    chain_under_first = np.where(positions < size, chain, 1)
    chain_under_last = np.concatenate([[size], chain[1:-1], [0]], dtype=np.int32)
    cpu_times = []
    for heads in left_star, left_star, chain, chain_under_first, chain_under_last:
        start_time = time.process_time()
        gold = build_oracle_trees(heads, heads, offsets)
        assert np.array_equal(derive_tree(system, create_pool(offsets), gold), heads)
        cpu_times.append(time.process_time() - start_time)
    assert max(cpu_times[1:]) < 5  # The first call compiles.


def list_transition_types(mask):
    return [
        transition_type
        for transition_type in range(TRANSITION_TYPE_COUNT)
        if mask >> transition_type & 1
    ]


@pytest.mark.parametrize("system", systems.SYSTEMS)
def test_legal_paths_derive_exactly_the_expected_trees(system):
    run = create_runner(systems.SYSTEMS.index(system), (0, 1, 1, 1), False)
    reachable, pending = set(), [()]
    while pending:
        transitions = pending.pop()
        legal_mask, _, heads = run(transitions)
        pending += [
            (*transitions, transition_type) for transition_type in list_transition_types(legal_mask)
        ]
        if not legal_mask:
            reachable.add(tuple(heads.tolist()))
    assert reachable == {tree for tree in all_trees(4) if system == "swap" or is_projective(tree)}


@pytest.mark.parametrize("size", [3, 5])
def test_dynamic_oracle_returns_exactly_the_zero_cost_transitions(size):
    for tree in filter(is_projective, all_trees(size)):
        run = create_runner(systems.ARC_HYBRID, tree, True)

        @functools.cache
        def count_reachable_arcs(transitions, run=run, tree=tree):
            legal_mask, zero_cost_mask, heads = run(transitions)
            if not legal_mask:
                return int((heads == tree).sum())
            arc_counts = {
                transition_type: count_reachable_arcs((*transitions, transition_type))
                for transition_type in list_transition_types(legal_mask)
            }
            assert list_transition_types(zero_cost_mask) == [
                transition_type
                for transition_type in arc_counts
                if arc_counts[transition_type] == max(arc_counts.values())
            ]
            return max(arc_counts.values())

        assert count_reachable_arcs(()) == size
