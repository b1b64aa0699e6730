"""The greedy decoder: apply the best legal transition until the configuration is terminal."""

from parser.kernels.arrays import Int32Array
from parser.kernels.jit import kernel
from parser.transition.configuration import init_configuration, read_tree
from parser.transition.scorer import DecoderState, TransitionScorer, predict_transition
from parser.transition.systems import apply_transition, get_legal_transitions


@kernel
def decode_greedy(
    scorer: TransitionScorer, state: DecoderState, heads: Int32Array, labels: Int32Array
) -> None:
    for sentence in range(len(state.offsets) - 1):
        start, end = state.offsets[sentence], state.offsets[sentence + 1]
        configuration = init_configuration(state.pool, state.word_ids[start:end])
        while get_legal_transitions(scorer.system, state.pool, configuration):
            legal_mask = get_legal_transitions(scorer.system, state.pool, configuration)
            transition_type, label = predict_transition(scorer, state, configuration, legal_mask)
            configuration = apply_transition(
                scorer.system, state.pool, configuration, transition_type, label
            )
        read_tree(state.pool, configuration, heads[start:end], labels[start:end])
