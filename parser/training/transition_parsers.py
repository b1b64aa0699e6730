"""The losses of the transition-based parsers."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
from torch import Tensor, nn

from parser.corpus.batch import Batch
from parser.corpus.scan import FORM
from parser.corpus.trees import read_heads
from parser.encoders.encoder import get_tag_strings
from parser.engine.embeddings import FIRST_ENTRY, Encoding
from parser.engine.feedforward import hash_conjunctions
from parser.engine.weights import Weights, merge_with_prefixes, require_component, select_prefix
from parser.errors import InputError
from parser.kernels.arrays import BoolArray, IntArray
from parser.kernels.hash_table import ABSENT, HashIndex
from parser.kernels.matmul import pad_last_axis
from parser.kernels.string_array import StringArray
from parser.nn.classifier import Classifier
from parser.nn.feedforward import FeedForwardNetwork
from parser.nn.layers import create_embedding_table, zero_null_row
from parser.nn.linear import LinearNetwork
from parser.nn.tensors import export_parameters, load_parameters, to_array, to_tensor
from parser.pipeline.config import Config
from parser.pipeline.model import Model, ModelMetadata
from parser.training.oracle_trees import encode_trees, extend_inventory
from parser.training.protocols import Minibatch
from parser.transition.architecture import ParserArchitecture, create_decoder_state
from parser.transition.examples import Examples, follow_oracle
from parser.transition.global_loss import compute_beam_gradients
from parser.transition.gold import find_nonprojective_sentences
from parser.transition.labels import build_training_trees
from parser.transition.scorer import TransitionScorer
from parser.transition.systems import ARC_HYBRID

log = logging.getLogger("cubeparse")

_SCORER_REFRESH_INTERVAL = 16  # The steps for which exploration reuses the compiled weights.


class _TransitionParser(nn.Module):
    def __init__(self, config: Config, train: Batch, initial_model: Model | None) -> None:
        super().__init__()
        heads = read_heads(train)
        if initial_model:
            initial_inventory = require_component(initial_model.metadata.label_inventory)
            inventory = extend_inventory(initial_inventory, train)
        else:
            inventory, *_ = build_training_trees(train, heads, config.parser)
        self.architecture = ParserArchitecture(config.parser, inventory, config.get_vector_sizes())
        self.metadata_fields: dict[str, Any] = {"label_inventory": inventory}
        nonprojective_count = int(find_nonprojective_sentences(heads, train.offsets).sum())
        self.statistics = {
            "crossing_sentences": nonprojective_count,
            "skipped_sentence_count": int((~encode_trees(train, inventory)[1]).sum()),
        }
        log.info(
            "system %s; %s non-projective sentences (%s)",
            *(inventory.system, f"{nonprojective_count:,}", inventory.crossing),
        )

    def load_examples(self, batch: Batch) -> BoolArray:
        self.gold_words, is_usable = encode_trees(batch, self.architecture.label_inventory)
        return is_usable


class NeuralParser(_TransitionParser):
    def __init__(self, config: Config, train: Batch, initial_model: Model | None) -> None:
        super().__init__(config, train, initial_model)
        architecture, limit = self.architecture, config.training.initial_range
        self._first_global_epoch = config.training.epochs - config.parser.global_epochs
        self._first_exploration_epoch = 0 if initial_model else 1
        self.network = FeedForwardNetwork(
            config.parser.network, architecture.feature_groups, architecture.group_sizes
        )
        self.embeddings = nn.ParameterDict()
        for name, (row_count, size) in architecture.embedding_shapes.items():
            self.embeddings[name] = create_embedding_table(row_count, size, limit)
        self._scorer: TransitionScorer
        if initial_model:
            self._load_weights(initial_model)

    def _load_weights(self, model: Model) -> None:
        inventory, config = require_component(model.metadata.label_inventory), model.metadata.config
        initial = ParserArchitecture(config.parser, inventory, config.get_vector_sizes())
        label_rows = np.arange(len(self.embeddings["labels"]))
        label_rows[len(inventory.labels) + 1 :] = ABSENT
        labels = label_rows[self.architecture.transition_labels]
        class_rows = initial.arc_transitions[self.architecture.transition_types, labels]
        weights = select_prefix(model.weights, "parser")
        load_parameters(
            self.network, weights, {"classes": np.where(labels == ABSENT, ABSENT, class_rows)}
        )
        load_parameters(
            self.embeddings, select_prefix(weights, "embeddings"), {"labels": label_rows}
        )

    def export_weights(self) -> Weights:
        embeddings = merge_with_prefixes(embeddings=export_parameters(self.embeddings))
        return export_parameters(self.network) | embeddings

    def get_tables(self, vectors: Sequence[Tensor]) -> list[Tensor]:
        """Return the table of each feature group."""
        return [*vectors, *map(zero_null_row, self.embeddings.values())]

    def compute_loss(self, vectors: Sequence[Tensor], minibatch: Minibatch) -> Tensor:
        """Exploration decodes from these same `vectors`, dropout included.

        So it still makes errors to learn from on sentences that the network has memorized.
        """
        config, step = self.architecture.config, minibatch.step
        gold_words = self.gold_words[minibatch.words]
        is_global = step.epoch >= self._first_global_epoch
        can_explore = (
            self.architecture.system == ARC_HYBRID and step.epoch >= self._first_exploration_epoch
        )
        noise = config.exploration if can_explore and not is_global else None
        is_stale = is_global or (noise is not None and step.number % _SCORER_REFRESH_INTERVAL == 0)
        if is_stale or step.number == 0:
            self._refresh_scorer(vectors)
        inputs = _encode_inputs(vectors, needs_scores=is_global or noise is not None)
        path_count = config.beam + 1 if is_global else 1
        offsets = minibatch.offsets.astype(np.int32)
        state = create_decoder_state(self._scorer, inputs, offsets, path_count)
        is_static = config.exploration is None
        examples = follow_oracle(self._scorer, state, gold_words, noise, step.rng, is_static)
        tables = self.get_tables(vectors)
        hidden = self.network.compute_hidden_layer(examples.ids, tables)
        # Arc confidences use the transitions' local probabilities, so this loss always applies.
        loss = self.network.compute_loss(
            hidden, examples.legal_masks, examples.zero_cost_masks, examples.transitions
        )
        if not is_global:
            return loss
        beam_examples = compute_beam_gradients(self._scorer, state, gold_words, config.beam)
        scores: Tensor = self.network(beam_examples.ids, tables)
        transitions = to_tensor(beam_examples.transitions, scores.device)
        gradients = to_tensor(beam_examples.weights, scores.device)
        return loss + (scores.gather(1, transitions[:, None])[:, 0] * gradients).sum()

    def _refresh_scorer(self, vectors: Sequence[Tensor]) -> None:
        weights = {
            name.removeprefix("network."): np.nan_to_num(to_array(parameter))
            for name, parameter in self.named_parameters()
        }
        special_vectors = [pad_last_axis(to_array(table[:FIRST_ENTRY])) for table in vectors]
        self._scorer = self.architecture.create_scorer(weights, special_vectors)


class LinearParser(_TransitionParser):
    def __init__(
        self, config: Config, metadata: ModelMetadata, train: Batch, initial_model: Model | None
    ) -> None:
        """`metadata` has the vocabulary of words and tags."""
        super().__init__(config, train, initial_model)
        size = require_component(config.parser.linear).weights
        self.network = LinearNetwork(size, self.architecture.group_sizes)
        if initial_model:
            initial_labels = require_component(initial_model.metadata.label_inventory).labels
            if initial_labels != self.architecture.label_inventory.labels:
                raise create_fixed_relations_error(train)
            load_parameters(self.network, select_prefix(initial_model.weights, "parser"))
            metadata = initial_model.metadata  # The hashed features depend on its ids.
            self.metadata_fields |= {"words": metadata.words, "tags": metadata.tags}
        self._metadata = metadata
        self._scorer = self.architecture.create_scorer(
            self.export_weights(),
            [
                np.empty((FIRST_ENTRY + len(entries), 0))
                for entries in (metadata.words, metadata.tags)
            ],
        )

    def export_weights(self) -> Weights:
        return export_parameters(self.network)

    def load_examples(self, batch: Batch) -> BoolArray:
        metadata = self._metadata
        self._entry_ids = [
            _find_entry_ids(metadata.words, batch.get_column(FORM)),
            _find_entry_ids(metadata.tags, get_tag_strings(batch, metadata.tag_columns)),
        ]
        return super().load_examples(batch)

    def compute_loss(self, vectors: Sequence[Tensor], minibatch: Minibatch) -> Tensor:
        scorer, words, no_vectors = self._scorer, minibatch.words, np.empty((0, 0), np.float32)
        inputs = [Encoding(ids[words], no_vectors) for ids in self._entry_ids]
        state = create_decoder_state(scorer, inputs, minibatch.offsets.astype(np.int32))
        examples = follow_oracle(
            scorer, state, self.gold_words[words], None, minibatch.step.rng, static=True
        )
        rows = np.empty((len(examples.ids), len(scorer.network.conjunctions)), np.int64)
        hash_conjunctions(scorer.network, examples.ids, rows)
        return self.network.compute_loss(
            to_tensor(rows, self.network.group_ids.device),
            *_get_class_masks(self.network, examples),
        )


def create_fixed_relations_error(train: Batch) -> InputError:
    message = "the treebank has new relations, which a linear model cannot add; train a new model"
    return InputError(message, train.chunk.name)


def _encode_inputs(vectors: Sequence[Tensor], needs_scores: bool) -> list[Encoding]:
    """The oracle alone reads only ids, so the vectors then stay on their device."""
    ids = np.arange(FIRST_ENTRY, len(vectors[0]))
    if not needs_scores:
        return [
            Encoding(ids, pad_last_axis(np.empty((0, table.shape[1]), np.float32)))
            for table in vectors
        ]
    return [Encoding(ids, pad_last_axis(to_array(table[FIRST_ENTRY:]))) for table in vectors]


def _get_class_masks(network: Classifier, examples: Examples) -> tuple[Tensor, Tensor]:
    """Return the masks of the legal and of the target transitions."""
    legal_masks, zero_cost_masks, transitions = (
        to_tensor(array, network.group_ids.device)
        for array in (examples.legal_masks, examples.zero_cost_masks, examples.transitions)
    )
    return network.get_class_mask(legal_masks), network.get_target_mask(
        zero_cost_masks, transitions
    )


def _find_entry_ids(entries: list[str], strings: StringArray) -> IntArray:
    index = HashIndex(StringArray.from_strings(entries).compute_hashes())
    ids = index.find_ids(strings.compute_hashes())
    return FIRST_ENTRY + np.where(ids == ABSENT, len(entries), ids)
