"""Beam search: keep the highest-scoring configurations at each step."""

from typing import NamedTuple

import numpy as np

from parser.engine.feedforward import is_group_allowed
from parser.kernels.arrays import Float64Array, Int32Array, RecordArray
from parser.kernels.jit import inlined, kernel
from parser.kernels.string_array import hash_combine
from parser.transition.configuration import (
    ARC_LABEL,
    DEPENDENT,
    HEAD,
    NULL_NODE,
    POSITION,
    ROW_COUNT,
    TRANSITION_TYPE_COUNT,
    get_field,
    get_top_nodes,
    init_configuration,
    read_tree,
)
from parser.transition.scorer import (
    DecoderState,
    TransitionScorer,
    score_transitions,
    violates_constraints,
)
from parser.transition.systems import apply_transition, get_legal_transitions

MAX_BEAM_SIZE = 256
FINISHED = -1
_VIOLATION_PENALTY = 1e4  # Finite, so that a hypothesis survives if all violate a constraint.

# `arc_hash` does not depend on the order in which the arcs were added.
HYPOTHESIS = np.dtype([("configuration", np.int64), ("score", np.float64), ("arc_hash", np.uint64)])
_CANDIDATE = np.dtype(
    [
        ("parent", np.int32),
        ("transition_type", np.int32),
        ("label", np.int32),
        ("score", np.float64),
    ],
    align=True,
)


class Beam(NamedTuple):
    hypotheses: RecordArray  # In descending order of score.
    successors: RecordArray
    candidates: RecordArray


def create_beam(beam_size: int) -> Beam:
    # Twice as many candidates as hypotheses, since some candidates are duplicates.
    return Beam(
        np.empty(beam_size, HYPOTHESIS),
        np.empty(beam_size, HYPOTHESIS),
        np.empty(2 * beam_size, _CANDIDATE),
    )


@inlined
def set_hypothesis(
    hypothesis: RecordArray, configuration: int, score: float, arc_hash: np.uint64
) -> None:
    hypothesis["configuration"], hypothesis["score"] = configuration, score
    hypothesis["arc_hash"] = arc_hash


@inlined
def hash_arcs(pool: Int32Array, configuration: int, previous_hash: np.uint64) -> np.uint64:
    dependent = get_field(pool, configuration, DEPENDENT)
    if dependent == 0:
        return previous_hash
    arc_key = hash_combine(
        hash_combine(np.uint64(1), dependent << 8), get_field(pool, configuration, HEAD)
    )
    return previous_hash ^ hash_combine(arc_key, get_field(pool, configuration, ARC_LABEL))


@inlined
def find_duplicate(
    pool: Int32Array,
    hypotheses: RecordArray,
    hypothesis_count: int,
    configuration: int,
    arc_hash: np.uint64,
) -> int:
    """Return the index of the hypothesis that has the same configuration, or -1."""
    _, s1, b1 = get_top_nodes(pool, configuration)
    for index in range(hypothesis_count):
        if hypotheses[index].arc_hash == arc_hash:
            _, other_s1, other_b1 = get_top_nodes(pool, hypotheses[index].configuration)
            has_same_s1 = get_field(pool, s1, POSITION) == get_field(pool, other_s1, POSITION)
            if has_same_s1 and get_field(pool, b1, POSITION) == get_field(pool, other_b1, POSITION):
                return index
    return -1


@inlined
def _can_insert(candidates: RecordArray, candidate_count: int, score: float) -> bool:
    return candidate_count < len(candidates) or bool(score > candidates[candidate_count - 1].score)


@inlined
def _insert_candidate(
    candidates: RecordArray,
    candidate_count: int,
    parent: int,
    transition_type: int,
    label: int,
    score: float,
) -> int:
    """Insert in order of score, dropping the last candidate if full. Returns the new count."""
    if candidate_count == len(candidates):
        if not _can_insert(candidates, candidate_count, score):
            return candidate_count
        candidate_count -= 1
    index = candidate_count
    while index and score > candidates[index - 1].score:
        candidates[index] = candidates[index - 1]
        index -= 1
    candidate = candidates[index]
    candidate.parent, candidate.score = parent, score
    candidate.transition_type, candidate.label = transition_type, label
    return candidate_count + 1


@inlined
def advance_beam(
    scorer: TransitionScorer, state: DecoderState, beam: Beam, hypothesis_count: int
) -> int:
    """Advance by one transition. Returns the new count, or FINISHED if all are terminal."""
    pool, candidate_count, has_transitions = state.pool, 0, False
    for index in range(hypothesis_count):
        configuration, score = beam.hypotheses[index].configuration, beam.hypotheses[index].score
        legal_mask = get_legal_transitions(scorer.system, pool, configuration)
        if legal_mask == 0:
            candidate_count = _insert_candidate(
                beam.candidates, candidate_count, index, FINISHED, 0, score
            )
            continue
        has_transitions = True
        score_transitions(scorer, state, configuration, legal_mask, not scorer.is_global)
        for transition_type in range(TRANSITION_TYPE_COUNT):
            group = scorer.network.output.groups[transition_type]
            size = group.size * is_group_allowed(legal_mask, transition_type)
            for transition in range(group.start, group.start + size):
                total = score + state.workspace.scores[np.uint64(transition)]
                if _can_insert(beam.candidates, candidate_count, total):
                    label = scorer.transition_labels[transition]
                    if violates_constraints(scorer, pool, configuration, transition_type, label):
                        total -= _VIOLATION_PENALTY
                    candidate_count = _insert_candidate(
                        beam.candidates, candidate_count, index, transition_type, label, total
                    )
    if not has_transitions:
        return FINISHED
    hypothesis_count = 0
    for index in range(candidate_count):
        candidate, row_count = beam.candidates[index], pool[NULL_NODE, ROW_COUNT]
        parent = beam.hypotheses[candidate.parent]
        configuration, arc_hash = parent.configuration, parent.arc_hash
        if candidate.transition_type != FINISHED:
            transition_type, label = candidate.transition_type, candidate.label
            configuration = apply_transition(
                scorer.system, pool, configuration, transition_type, label
            )
            arc_hash = hash_arcs(pool, configuration, arc_hash)
        if find_duplicate(pool, beam.successors, hypothesis_count, configuration, arc_hash) >= 0:
            pool[NULL_NODE, ROW_COUNT] = row_count
            continue
        set_hypothesis(beam.successors[hypothesis_count], configuration, candidate.score, arc_hash)
        hypothesis_count += 1
        if hypothesis_count == len(beam.hypotheses):
            break
    for index in range(hypothesis_count):
        beam.hypotheses[index] = beam.successors[index]
    return hypothesis_count


@kernel
def decode_beam(
    scorer: TransitionScorer,
    state: DecoderState,
    beam: Beam,
    heads: Int32Array,
    labels: Int32Array,
    scores: Float64Array,
) -> None:
    """Write the best trees to `heads` and `labels`, [ranks, words], and score all hypotheses.

    `scores` is [beam size, sentences]. A rank without a tree keeps its score and repeats the best.
    """
    for sentence in range(len(state.offsets) - 1):
        start, end = state.offsets[sentence], state.offsets[sentence + 1]
        set_hypothesis(
            beam.hypotheses[0],
            init_configuration(state.pool, state.word_ids[start:end]),
            0.0,
            np.uint64(0),
        )
        hypothesis_count = 1
        while True:
            next_count = advance_beam(scorer, state, beam, hypothesis_count)
            if next_count == FINISHED:
                break
            hypothesis_count = next_count
        for rank in range(hypothesis_count):
            scores[rank, sentence] = beam.hypotheses[rank].score
        for rank in range(len(heads)):
            configuration = beam.hypotheses[rank if rank < hypothesis_count else 0].configuration
            read_tree(state.pool, configuration, heads[rank, start:end], labels[rank, start:end])
