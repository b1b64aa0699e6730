"""A transition system with the network that scores it: the input of every decoder."""

import math
from typing import NamedTuple

from parser.engine.feedforward import (
    Workspace,
    compute_hidden_layer,
    predict_class,
    score_classes,
)
from parser.engine.precompute import PrecomputedNetwork
from parser.kernels.arrays import Int32Array
from parser.kernels.jit import inlined
from parser.transition.configuration import LEFT_ARC, RIGHT_ARC, ROOT_ARC
from parser.transition.constraints import ConstraintTables, is_arc_excluded
from parser.transition.features import FeatureTemplates, extract_features
from parser.transition.systems import ARC_TRANSITIONS, get_arc_nodes, select_transition


class TransitionScorer(NamedTuple):
    """Each class of the network is a transition: a type (the coarse class) with a label."""

    system: int
    templates: FeatureTemplates
    network: PrecomputedNetwork
    transition_labels: Int32Array  # [transitions]
    arc_transitions: Int32Array  # [transition types, labels]: the transition id, or -1.
    is_global: bool  # Trained with a global loss, so transition scores are not normalized.
    constraints: ConstraintTables


class DecoderState(NamedTuple):
    """Sentences to parse, and one thread's scratch space."""

    word_ids: Int32Array  # [words, feature groups]
    offsets: Int32Array
    pool: Int32Array
    nodes: Int32Array
    workspace: Workspace


@inlined
def is_forced(scorer: TransitionScorer, legal_mask: int) -> bool:
    """Return whether exactly one labeled or unlabeled transition is legal."""
    if legal_mask == 1 << ROOT_ARC:
        return bool(scorer.network.output.groups[ROOT_ARC].size == 1)
    return legal_mask & (legal_mask - 1) == 0 and legal_mask & ARC_TRANSITIONS == 0


@inlined
def _compute_hidden_layer(
    scorer: TransitionScorer, state: DecoderState, configuration: int
) -> None:
    extract_features(scorer.templates, state.pool, configuration, state.nodes, state.workspace.ids)
    compute_hidden_layer(scorer.network, state.workspace)


@inlined
def violates_constraints(
    scorer: TransitionScorer, pool: Int32Array, configuration: int, transition_type: int, label: int
) -> bool:
    if not (len(scorer.constraints.siblings) and LEFT_ARC <= transition_type <= RIGHT_ARC):
        return False
    head, dependent = get_arc_nodes(scorer.system, pool, configuration, transition_type)
    return is_arc_excluded(scorer.constraints, pool, head, dependent, label)


@inlined
def _find_valid_label(
    scorer: TransitionScorer,
    state: DecoderState,
    configuration: int,
    transition_type: int,
    best: int,
) -> int:
    """Return the best-scoring label that violates no constraint, or else the label of `best`."""
    scores, group = state.workspace.scores, scorer.network.output.groups[transition_type]
    transition = best
    for _ in range(group.size):
        label: int = scorer.transition_labels[transition]
        if not violates_constraints(scorer, state.pool, configuration, transition_type, label):
            return label
        scores[transition] = -math.inf
        for candidate in range(group.start, group.start + group.size):
            transition = candidate if scores[candidate] > scores[transition] else transition
    return scorer.transition_labels[best]  # type: ignore[no-any-return]


@inlined
def predict_transition(
    scorer: TransitionScorer, state: DecoderState, configuration: int, legal_mask: int
) -> tuple[int, int]:
    """Return the type and the label of the best legal transition."""
    if is_forced(scorer, legal_mask):
        transition_type = select_transition(legal_mask)
        transition = scorer.network.output.groups[transition_type].start
        return transition_type, scorer.transition_labels[transition]
    _compute_hidden_layer(scorer, state, configuration)
    transition_type, transition = predict_class(scorer.network, state.workspace, legal_mask)
    label = _find_valid_label(scorer, state, configuration, transition_type, transition)
    return transition_type, label


@inlined
def score_transitions(
    scorer: TransitionScorer,
    state: DecoderState,
    configuration: int,
    legal_mask: int,
    normalize: bool,
) -> None:
    """Fill `state.workspace.scores` for the legal transitions. A forced one scores 0."""
    if is_forced(scorer, legal_mask):
        state.workspace.scores[
            scorer.network.output.groups[select_transition(legal_mask)].start
        ] = 0.0
    else:
        _compute_hidden_layer(scorer, state, configuration)
        score_classes(scorer.network, state.workspace, legal_mask, normalize)


@inlined
def get_transition_id(scorer: TransitionScorer, transition_type: int, label: int) -> int:
    transition: int = scorer.arc_transitions[transition_type, label] if label else -1
    return transition if transition >= 0 else scorer.network.output.groups[transition_type].start
