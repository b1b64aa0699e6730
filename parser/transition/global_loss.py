"""The gradient of the globally normalized loss of Andor et al. (2016).

The loss is the negative log of the gold path's probability, normalized over the beam. Its gradient
for a transition's score is the probability of the paths through it, minus one on the gold path.
When the gold path is pruned, the loss is computed there (early update) and the search resumes from
the gold configuration.
"""

import math

import numpy as np

from parser.kernels.arrays import Float32Array, Int32Array, RecordArray
from parser.kernels.jit import inlined, kernel
from parser.transition.beam import (
    FINISHED,
    Beam,
    advance_beam,
    create_beam,
    find_duplicate,
    hash_arcs,
    set_hypothesis,
)
from parser.transition.configuration import (
    ARC_LABEL,
    DEPENDENT,
    PREVIOUS,
    TRANSITION_TYPE,
    TRANSITIONS_PER_WORD,
    get_field,
    init_configuration,
)
from parser.transition.examples import Examples, record_example
from parser.transition.scorer import (
    DecoderState,
    TransitionScorer,
    get_transition_id,
    is_forced,
    score_transitions,
)
from parser.transition.systems import (
    apply_transition,
    get_legal_transitions,
    get_oracle_transitions,
    select_transition,
)

_MIN_GRADIENT = 0.01


def compute_beam_gradients(
    scorer: TransitionScorer, state: DecoderState, gold_words: RecordArray, beam_size: int
) -> Examples:
    """Return transitions weighted by gradient. `state` must hold `beam_size + 1` paths."""
    examples = Examples.allocate(scorer, TRANSITIONS_PER_WORD * (beam_size + 1) * len(gold_words))
    gradients = np.zeros(len(state.pool), np.float32)
    return examples.truncate(
        _search_beams(scorer, state, create_beam(beam_size), gold_words, gradients, examples)
    )


@inlined
def _add_path_gradient(
    pool: Int32Array, gradients: Float32Array, end: int, origin: int, amount: float
) -> None:
    while end != origin:
        gradients[end] += amount
        end = get_field(pool, end, PREVIOUS)


@inlined
def _record_path(
    scorer: TransitionScorer,
    state: DecoderState,
    gradients: Float32Array,
    end: int,
    origin: int,
    examples: Examples,
    example_count: int,
) -> int:
    """Record a path's transitions, and zero their gradients so that each is recorded once."""
    while end != origin:
        previous = get_field(state.pool, end, PREVIOUS)
        legal_mask = get_legal_transitions(scorer.system, state.pool, previous)
        if abs(gradients[end]) > _MIN_GRADIENT and not is_forced(scorer, legal_mask):
            record_example(scorer, state, previous, examples, example_count)
            transition_type = get_field(state.pool, end, TRANSITION_TYPE)
            label = (
                get_field(state.pool, end, ARC_LABEL)
                if get_field(state.pool, end, DEPENDENT)
                else 0
            )
            examples.zero_cost_masks[example_count], examples.weights[example_count] = (
                1 << transition_type,
                gradients[end],
            )
            examples.transitions[example_count] = get_transition_id(scorer, transition_type, label)
            example_count += 1
        gradients[end] = 0.0
        end = previous
    return example_count


@inlined
def _accumulate_gradients(
    pool: Int32Array,
    hypotheses: RecordArray,
    gradients: Float32Array,
    origin: int,
    gold_configuration: int,
    gold_score: float,
    is_gold_pruned: bool,
) -> None:
    max_score = max(hypotheses[0].score, gold_score)
    gold_mass = math.exp(gold_score - max_score) if is_gold_pruned else 0.0
    total_mass = gold_mass
    for hypothesis in hypotheses:
        total_mass += math.exp(hypothesis.score - max_score)
    for hypothesis in hypotheses:
        probability = math.exp(hypothesis.score - max_score) / total_mass
        _add_path_gradient(pool, gradients, hypothesis.configuration, origin, probability)
    _add_path_gradient(pool, gradients, gold_configuration, origin, gold_mass / total_mass - 1.0)


@kernel
def _search_beams(
    scorer: TransitionScorer,
    state: DecoderState,
    beam: Beam,
    gold_words: RecordArray,
    gradients: Float32Array,
    examples: Examples,
) -> int:
    pool, system, example_count = state.pool, scorer.system, 0
    for sentence in range(len(state.offsets) - 1):
        start, end = state.offsets[sentence], state.offsets[sentence + 1]
        origin = gold_configuration = init_configuration(pool, state.word_ids[start:end])
        score, arc_hash, hypothesis_count = 0.0, np.uint64(0), 1
        set_hypothesis(beam.hypotheses[0], gold_configuration, score, arc_hash)
        while True:
            legal_mask = get_legal_transitions(system, pool, gold_configuration)
            if legal_mask:
                zero_cost_mask, label = get_oracle_transitions(
                    system, pool, gold_configuration, gold_words[start:end]
                )
                if not zero_cost_mask:
                    break
                score_transitions(scorer, state, gold_configuration, legal_mask, False)
                score += state.workspace.scores[
                    get_transition_id(scorer, select_transition(zero_cost_mask), label)
                ]
                gold_configuration = apply_transition(
                    system, pool, gold_configuration, select_transition(zero_cost_mask), label
                )
                arc_hash = hash_arcs(pool, gold_configuration, arc_hash)
            next_count = advance_beam(scorer, state, beam, hypothesis_count)
            hypothesis_count = hypothesis_count if next_count == FINISHED else next_count
            gold_index = find_duplicate(
                pool, beam.hypotheses, hypothesis_count, gold_configuration, arc_hash
            )
            if gold_index >= 0:
                gold_configuration, score = (
                    beam.hypotheses[gold_index].configuration,
                    beam.hypotheses[gold_index].score,
                )
            if gold_index < 0 or next_count == FINISHED:
                _accumulate_gradients(
                    pool,
                    beam.hypotheses[:hypothesis_count],
                    gradients,
                    origin,
                    gold_configuration,
                    score,
                    gold_index < 0,
                )
                for index in range(hypothesis_count + 1):
                    path_end = (
                        beam.hypotheses[index].configuration
                        if index < hypothesis_count
                        else gold_configuration
                    )
                    example_count = _record_path(
                        scorer, state, gradients, path_end, origin, examples, example_count
                    )
                if not get_legal_transitions(system, pool, gold_configuration):
                    break
                origin, hypothesis_count = gold_configuration, 1
                set_hypothesis(beam.hypotheses[0], gold_configuration, score, arc_hash)
    return example_count
