"""Lists the steps of one parse: a model's greedy parse, or an oracle's."""

import math
from typing import NamedTuple

import numpy as np

from parser.kernels.arrays import Float64Array, Int32Array, RecordArray
from parser.kernels.jit import kernel
from parser.transition.configuration import (
    ARC_LABEL,
    BUFFER,
    DEPENDENT,
    HEAD,
    NEXT,
    NULL_NODE,
    POSITION,
    PREVIOUS,
    STACK,
    TRANSITION_NAMES,
    TRANSITION_TYPE,
    TRANSITIONS_PER_WORD,
    create_pool,
    init_configuration,
)
from parser.transition.scorer import (
    DecoderState,
    TransitionScorer,
    get_transition_id,
    predict_transition,
    score_transitions,
)
from parser.transition.systems import (
    apply_transition,
    get_legal_transitions,
    get_oracle_transitions,
    select_transition,
)


class TraceStep(NamedTuple):
    """A configuration, and the transition applied to it.

    Attributes:
        stack: The forms on the stack, from ROOT to the top.
        buffer: The forms in the buffer, from the front.
        move: The transition, with its label if it adds an arc, as in `LEFT-ARC(nsubj)`.
        probability: The model's probability of the transition, or None for an oracle.
        arc: The forms of the new arc's head and dependent, or None.
    """

    stack: list[str]
    buffer: list[str]
    move: str
    probability: float | None
    arc: tuple[str, str] | None


def trace_model(
    scorer: TransitionScorer, state: DecoderState, forms: list[str], labels: list[str]
) -> list[TraceStep]:
    probabilities = np.empty(TRANSITIONS_PER_WORD * len(forms))
    terminal = _run_model(scorer, state, probabilities)
    return _list_steps(state.pool, terminal, forms, labels, probabilities)


def trace_oracle(
    system: int, gold_words: RecordArray, forms: list[str], labels: list[str]
) -> list[TraceStep]:
    """`gold_words` is from `build_oracle_trees`, for a tree that `system` can derive."""
    pool = create_pool(np.array([0, len(gold_words)]))
    terminal = _run_oracle(system, pool, np.empty((len(gold_words), 0), np.int32), gold_words)
    return _list_steps(pool, terminal, forms, labels, None)


def _list_steps(
    pool: Int32Array,
    terminal: int,
    forms: list[str],
    labels: list[str],
    probabilities: Float64Array | None,
) -> list[TraceStep]:
    position_forms, path = ["ROOT", *forms], [terminal]
    while pool[path[-1], PREVIOUS] != NULL_NODE:
        path.append(pool[path[-1], PREVIOUS])

    def get_forms(node: int) -> list[str]:
        node_forms = []
        while node != NULL_NODE:
            node_forms.append(position_forms[pool[node, POSITION]])
            node = pool[node, NEXT]
        return node_forms

    steps = []
    for index, successor in enumerate(pool[path[-2::-1]]):
        predecessor, transition, arc = (
            pool[successor[PREVIOUS]],
            TRANSITION_NAMES[successor[TRANSITION_TYPE]],
            None,
        )
        if successor[DEPENDENT]:
            transition += f"({labels[successor[ARC_LABEL]]})"
            arc = position_forms[successor[HEAD]], position_forms[successor[DEPENDENT]]
        probability = None if probabilities is None else float(probabilities[index])
        steps.append(
            TraceStep(
                get_forms(predecessor[STACK])[::-1],
                get_forms(predecessor[BUFFER]),
                transition,
                probability,
                arc,
            )
        )
    return steps


@kernel
def _run_model(scorer: TransitionScorer, state: DecoderState, probabilities: Float64Array) -> int:
    configuration = init_configuration(state.pool, state.word_ids)
    for step in range(len(probabilities)):
        legal_mask = get_legal_transitions(scorer.system, state.pool, configuration)
        if not legal_mask:
            break
        transition_type, label = predict_transition(scorer, state, configuration, legal_mask)
        score_transitions(scorer, state, configuration, legal_mask, True)
        probabilities[step] = math.exp(
            state.workspace.scores[get_transition_id(scorer, transition_type, label)]
        )
        configuration = apply_transition(
            scorer.system, state.pool, configuration, transition_type, label
        )
    return configuration


@kernel
def _run_oracle(
    system: int, pool: Int32Array, word_ids: Int32Array, gold_words: RecordArray
) -> int:
    configuration = init_configuration(pool, word_ids)
    while get_legal_transitions(system, pool, configuration):
        zero_cost_mask, label = get_oracle_transitions(system, pool, configuration, gold_words)
        if not zero_cost_mask:
            break
        configuration = apply_transition(
            system, pool, configuration, select_transition(zero_cost_mask), label
        )
    return configuration
