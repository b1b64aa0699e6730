"""Calibration features for arc confidences.

The oracle replays the parse, and each word accumulates the negative log-likelihood (NLL) of the
decisions that involved it. `engine.calibration` maps these features to a probability.
"""

import math

import numpy as np

from parser.engine.feedforward import is_group_allowed
from parser.kernels.arrays import Float64Array, RecordArray
from parser.kernels.jit import kernel
from parser.transition.configuration import (
    DEPENDENT,
    POSITION,
    TRANSITION_TYPE_COUNT,
    get_field,
    get_top_nodes,
    init_configuration,
)
from parser.transition.scorer import (
    DecoderState,
    TransitionScorer,
    get_transition_id,
    score_transitions,
)
from parser.transition.systems import (
    apply_transition,
    get_legal_transitions,
    get_oracle_transitions,
    select_transition,
)

_AS_S2, _AS_S1, _AS_B1, _OF_ARC, _OF_LABEL = range(5)
_NLL_COUNT = 5
CALIBRATION_FEATURE_COUNT = 2 * _NLL_COUNT + 7
_EPSILON = 1e-4


def extract_calibration_features(
    scorer: TransitionScorer, state: DecoderState, parsed_words: RecordArray
) -> Float64Array:
    """Return [words, CALIBRATION_FEATURE_COUNT] for the result of `build_oracle_trees`."""
    nlls = np.zeros((len(parsed_words), _NLL_COUNT))
    _replay_parses(scorer, state, parsed_words, nlls)
    lengths = np.diff(state.offsets)
    starts, heads = np.repeat(state.offsets[:-1], lengths), parsed_words["head"]
    word_indices = np.arange(len(parsed_words))
    head_indices = np.where(heads > 0, starts + heads - 1, word_indices)
    word_nlls = nlls.sum(axis=1)
    sentence_means = np.repeat(np.add.reduceat(word_nlls, state.offsets[:-1]) / lengths, lengths)
    log_features = np.log(
        np.column_stack([nlls, nlls[head_indices], word_nlls, sentence_means]) + _EPSILON
    )
    log_distances = np.log1p(np.abs(head_indices - word_indices))
    other_features = [
        np.minimum(word_nlls, 2),
        log_distances,
        heads == 0,
        head_indices < word_indices,
        np.ones(len(word_indices)),
    ]
    return np.column_stack([log_features, *other_features])


@kernel
def _replay_parses(
    scorer: TransitionScorer, state: DecoderState, parsed_words: RecordArray, nlls: Float64Array
) -> None:
    pool, scores = state.pool, state.workspace.scores
    for sentence in range(len(state.offsets) - 1):
        start, end = state.offsets[sentence], state.offsets[sentence + 1]
        configuration = init_configuration(pool, state.word_ids[start:end])
        while get_legal_transitions(scorer.system, pool, configuration):
            legal_mask = get_legal_transitions(scorer.system, pool, configuration)
            zero_cost_mask, label = get_oracle_transitions(
                scorer.system, pool, configuration, parsed_words[start:end]
            )
            if not zero_cost_mask:
                break
            score_transitions(scorer, state, configuration, legal_mask, True)
            transition_type, zero_cost_mass, type_mass = (
                select_transition(zero_cost_mask),
                1e-9,
                1e-9,
            )
            for other_type in range(TRANSITION_TYPE_COUNT):
                group = scorer.network.output.groups[other_type]
                for transition in range(
                    group.start,
                    group.start + group.size * is_group_allowed(zero_cost_mask, other_type),
                ):
                    zero_cost_mass += math.exp(scores[transition])
                    type_mass += math.exp(scores[transition]) * (other_type == transition_type)
            nll = max(0.0, -math.log(zero_cost_mass))
            for role, node in enumerate(get_top_nodes(pool, configuration)):
                if get_field(pool, node, POSITION):
                    nlls[start + get_field(pool, node, POSITION) - 1, role] += nll
            configuration = apply_transition(
                scorer.system, pool, configuration, transition_type, label
            )
            dependent = get_field(pool, configuration, DEPENDENT)
            if dependent:
                label_nll = (
                    math.log(type_mass) - scores[get_transition_id(scorer, transition_type, label)]
                )
                nlls[start + dependent - 1, _OF_ARC] = nll
                nlls[start + dependent - 1, _OF_LABEL] = max(0.0, label_nll)
