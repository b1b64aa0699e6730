"""A parser's architecture: its input features and transitions, and its scorer for given weights."""

from collections.abc import Sequence

import numpy as np

from parser.engine.embeddings import Encoding, stack_ids
from parser.engine.feedforward import create_workspace
from parser.engine.precompute import (
    FeatureGroup,
    get_network_shapes,
    precompute_linear_model,
    precompute_network,
)
from parser.engine.weights import InvalidModelError, Shapes, Weights, validate_weights
from parser.kernels.arrays import FloatArray, Int32Array
from parser.kernels.matmul import pad_last_axis, round_up_size
from parser.transition.config import ParserConfig
from parser.transition.configuration import (
    LABEL,
    LEFT_ARC,
    RIGHT_ARC,
    ROOT_ARC,
    TRANSITION_NAMES,
    TRANSITION_TYPE_COUNT,
    VALENCY,
    VALENCY_COUNT,
    WORD_IDS,
    create_pool,
)
from parser.transition.constraints import NO_CONSTRAINTS
from parser.transition.features import DISTANCE_BUCKET_COUNT, compile_templates
from parser.transition.labels import LabelInventory
from parser.transition.scorer import DecoderState, TransitionScorer
from parser.transition.systems import SYSTEMS, UNLABELED_TRANSITIONS


class ParserArchitecture:
    def __init__(
        self, config: ParserConfig, label_inventory: LabelInventory, vector_sizes: dict[str, int]
    ) -> None:
        """`vector_sizes` has the size of each per-word feature group: words, context and tags."""
        self.config, self.label_inventory = config, label_inventory
        self.system = SYSTEMS.index(label_inventory.system)
        features = config.slots
        fields = {name: WORD_IDS + index for index, name in enumerate(vector_sizes)}
        fields |= {"labels": LABEL, "valency": VALENCY}
        field_features = [
            (position, field)
            for name, field in fields.items()
            for position in getattr(features, name)
        ]
        self._templates = compile_templates(field_features, list(features.distance))
        self.embedding_shapes: Shapes = {
            "labels": (len(label_inventory.labels) + 1, config.label_size),
            "valency": (VALENCY_COUNT, config.count_size),
            "distance": (DISTANCE_BUCKET_COUNT, config.count_size),
        }
        vector_sizes = vector_sizes | {
            name: shape[1] for name, shape in self.embedding_shapes.items()
        }
        self.feature_groups = [
            FeatureGroup(name, len(getattr(features, name)), vector_sizes[name])
            for name in vector_sizes
        ]

        labels_by_type = {
            transition_type: [0] for transition_type in UNLABELED_TRANSITIONS[self.system]
        }
        self.arc_transitions = np.full(
            (TRANSITION_TYPE_COUNT, len(label_inventory.labels) + 1), -1, np.int32
        )
        excluded_labels = {
            LEFT_ARC: label_inventory.right_only_labels,
            RIGHT_ARC: label_inventory.left_only_labels,
            ROOT_ARC: [],
        }
        for transition_type, excluded in excluded_labels.items():
            labels_by_type[transition_type] = [
                index
                for index, label in enumerate(label_inventory.labels, 1)
                if label.on_root == (transition_type == ROOT_ARC) and index not in excluded
            ]
            if not labels_by_type[transition_type]:
                raise InvalidModelError(
                    f"no label is available for {TRANSITION_NAMES[transition_type]}"
                )
        transitions = [
            (transition_type, label)
            for transition_type in range(TRANSITION_TYPE_COUNT)
            for label in labels_by_type.get(transition_type, [])
        ]
        self.group_sizes = [
            len(labels_by_type.get(transition_type, []))
            for transition_type in range(TRANSITION_TYPE_COUNT)
        ]
        self.transition_types, self.transition_labels = np.array(transitions, np.int32).T.copy()
        self.arc_transitions[self.transition_types, self.transition_labels] = range(
            len(transitions)
        )

    def create_scorer(
        self, weights: Weights, cached_vectors: Sequence[FloatArray]
    ) -> TransitionScorer:
        """`cached_vectors` has an array for each per-word feature group."""
        config = self.config
        if config.linear:
            shapes: Shapes = {
                "features": (config.linear.weights + round_up_size(len(self.transition_labels)),)
            }
            id_counts = [
                *map(len, cached_vectors),
                *(id_count for id_count, _ in self.embedding_shapes.values()),
            ]
            names = config.slots.names()
            conjunctions = [list(map(names.index, name.split())) for name in config.linear.features]
            network = precompute_linear_model(
                validate_weights(weights, shapes)["features"],
                np.array([(3 * features)[:3] for features in conjunctions]),
                np.repeat(
                    id_counts, [group.feature_count for group in self.feature_groups]
                ).tolist(),
                self.group_sizes,
            )
        else:
            architecture = config.network, self.feature_groups
            shapes = {f"embeddings.{name}": shape for name, shape in self.embedding_shapes.items()}
            vectors = [
                *cached_vectors,
                *map(pad_last_axis, validate_weights(weights, shapes).values()),
            ]
            weights = validate_weights(weights, get_network_shapes(*architecture, self.group_sizes))
            network = precompute_network(weights, *architecture, vectors, self.group_sizes)
        is_global = config.global_epochs > 0
        return TransitionScorer(
            self.system,
            self._templates,
            network,
            self.transition_labels,
            self.arc_transitions,
            is_global,
            NO_CONSTRAINTS,
        )


def create_decoder_state(
    scorer: TransitionScorer, inputs: Sequence[Encoding], offsets: Int32Array, path_count: int = 1
) -> DecoderState:
    nodes = np.empty(len(scorer.templates.paths), np.int32)
    workspace = create_workspace(scorer.network, [encoding.vectors for encoding in inputs])
    return DecoderState(
        stack_ids(inputs), offsets, create_pool(offsets, path_count), nodes, workspace
    )
