"""Training examples: the configurations on the paths to gold trees, and their targets."""

from typing import NamedTuple

import numpy as np

from parser.kernels.arrays import Float32Array, Int32Array, Int64Array, RecordArray
from parser.kernels.jit import inlined, kernel
from parser.transition.configuration import (
    TRANSITION_TYPE_COUNT,
    TRANSITIONS_PER_WORD,
    init_configuration,
)
from parser.transition.features import extract_features
from parser.transition.scorer import (
    DecoderState,
    TransitionScorer,
    get_transition_id,
    is_forced,
    predict_transition,
)
from parser.transition.systems import (
    ARC_TRANSITIONS,
    apply_transition,
    get_legal_transitions,
    get_oracle_transitions,
    select_transition,
)


class Examples(NamedTuple):
    ids: Int32Array  # [examples, input features]
    legal_masks: Int64Array
    zero_cost_masks: Int64Array  # Bit masks of transition types.
    transitions: Int64Array  # The labeled target, or -1 if any zero-cost transition is correct.
    weights: Float32Array

    @staticmethod
    def allocate(scorer: TransitionScorer, example_count: int) -> Examples:
        ids = np.empty((example_count, len(scorer.network.features)), np.int32)
        legal_masks, zero_cost_masks, transitions = np.empty((3, example_count), np.int64)
        return Examples(
            ids, legal_masks, zero_cost_masks, transitions, np.ones(example_count, np.float32)
        )

    def truncate(self, example_count: int) -> Examples:
        return Examples._make(array[:example_count] for array in self)


def follow_oracle(
    scorer: TransitionScorer,
    state: DecoderState,
    gold_words: RecordArray,
    noise: float | None,
    rng: np.random.Generator,
    static: bool = False,
) -> Examples:
    """Collect examples for the gold trees. With `noise`, explore by following the network.

    Gumbel noise on the scores samples each transition from their softmax at temperature `noise`.
    If `static`, only the selected transition is a target: a model trained without exploration
    must stay on the configurations that it was trained on.
    """
    examples = Examples.allocate(scorer, TRANSITIONS_PER_WORD * len(gold_words))
    sample_count = 0 if noise is None else 2 * len(gold_words)
    logit_biases = rng.gumbel(
        scale=noise or 0.0, size=(sample_count, TRANSITION_TYPE_COUNT)
    ).astype(np.float32)
    return examples.truncate(
        _collect_examples(scorer, state, gold_words, logit_biases, static, examples)
    )


@inlined
def record_example(
    scorer: TransitionScorer,
    state: DecoderState,
    configuration: int,
    examples: Examples,
    index: int,
) -> None:
    extract_features(scorer.templates, state.pool, configuration, state.nodes, examples.ids[index])
    examples.legal_masks[index] = get_legal_transitions(scorer.system, state.pool, configuration)


@kernel
def _collect_examples(
    scorer: TransitionScorer,
    state: DecoderState,
    gold_words: RecordArray,
    logit_biases: Float32Array,
    static: bool,
    examples: Examples,
) -> int:
    example_count = 0
    for sentence in range(len(state.offsets) - 1):
        start, end = state.offsets[sentence], state.offsets[sentence + 1]
        configuration = init_configuration(state.pool, state.word_ids[start:end])
        while get_legal_transitions(scorer.system, state.pool, configuration):
            legal_mask = get_legal_transitions(scorer.system, state.pool, configuration)
            zero_cost_mask, label = get_oracle_transitions(
                scorer.system, state.pool, configuration, gold_words[start:end]
            )
            if not zero_cost_mask:  # The tree exceeds SWAPS_PER_WORD: train on the prefix.
                break
            transition_type = select_transition(zero_cost_mask)
            if not is_forced(scorer, legal_mask):
                record_example(scorer, state, configuration, examples, example_count)
                examples.zero_cost_masks[example_count] = (
                    1 << transition_type if static else zero_cost_mask
                )
                examples.transitions[example_count] = (
                    get_transition_id(scorer, transition_type, label) if label else -1
                )
                if example_count < len(logit_biases):
                    for other_type in range(TRANSITION_TYPE_COUNT):
                        state.workspace.logit_bias[other_type] = logit_biases[
                            example_count, other_type
                        ]
                    transition_type, label = predict_transition(
                        scorer, state, configuration, legal_mask
                    )
                example_count += 1
            if label == 0 and ARC_TRANSITIONS >> transition_type & 1:
                label = scorer.transition_labels[get_transition_id(scorer, transition_type, 0)]
            configuration = apply_transition(
                scorer.system, state.pool, configuration, transition_type, label
            )
    return example_count
