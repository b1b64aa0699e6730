"""The losses of the graph-based parsers."""

import itertools
from collections.abc import Sequence

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from parser.corpus.batch import Batch
from parser.corpus.scan import DEPREL, FORM
from parser.corpus.trees import read_heads
from parser.engine.weights import Weights, require_component, select_prefix
from parser.graph import features
from parser.graph.biaffine import BiaffineNetwork
from parser.graph.config import GraphConfig
from parser.graph.stage import DECODERS, Relations
from parser.kernels.arrays import BoolArray, IntArray
from parser.kernels.hash_table import ABSENT
from parser.nn.classifier import MASKED_SCORE
from parser.nn.linear import LinearNetwork
from parser.nn.tensors import export_parameters, load_parameters, to_array, to_tensor
from parser.pipeline.model import Model
from parser.training.protocols import Minibatch
from parser.training.transition_parsers import create_fixed_relations_error

_LABEL_PARAMETERS = "label_pairs.weight", "label_pairs.bias", "label_singles.weight"


class _GraphParser(nn.Module):
    network: nn.Module

    def __init__(self, train: Batch, initial_model: Model | None) -> None:
        super().__init__()
        relations, _ = Relations.from_batch(train, read_heads(train))
        initial_ids = {}
        if initial_model:
            initial_ids = _index_labels(require_component(initial_model.metadata.relations))
        # Root labels come first.
        labels = sorted(initial_ids | _index_labels(relations), key=lambda label: not label[1])
        self.relations = Relations(
            [name for name, _ in labels], sum(on_root for _, on_root in labels)
        )
        self.initial_label_ids = np.array([initial_ids.get(label, ABSENT) for label in labels])
        self.metadata_fields = {"relations": self.relations}
        self.statistics: dict[str, int] = {}

    def load_examples(self, batch: Batch) -> BoolArray:
        self.forms, self.heads = batch.get_column(FORM), read_heads(batch)
        ids, relations = _index_labels(self.relations), batch.get_column(DEPREL).to_list()
        labels = zip(relations, (self.heads == 0).tolist(), strict=True)
        self.labels = np.array([ids[label] for label in labels])
        return np.ones(batch.sentence_count, bool)

    def export_weights(self) -> Weights:
        return export_parameters(self.network)


class BiaffineParser(_GraphParser):
    network: BiaffineNetwork

    def __init__(
        self, config: GraphConfig, size: int, train: Batch, initial_model: Model | None
    ) -> None:
        super().__init__(train, initial_model)
        self.network = BiaffineNetwork(config, size, len(self.relations.names))
        if initial_model:
            source_rows = dict.fromkeys(_LABEL_PARAMETERS, self.initial_label_ids)
            weights = select_prefix(initial_model.weights, "parser")
            load_parameters(self.network, weights, source_rows)

    def compute_loss(self, vectors: Sequence[Tensor], minibatch: Minibatch) -> Tensor:
        """Cross-entropy of each word's head, and of its label given the gold head."""
        words, offsets, heads = minibatch.words, minibatch.offsets, self.heads[minibatch.words]
        projections = self.network(vectors, self.forms.take(words), offsets)
        arc_scores = self.network.score_arcs(projections, offsets)
        label_scores = self.network.score_labels(projections, offsets, heads)
        positions, device = np.arange(arc_scores.shape[1]), arc_scores.device
        word_rows = np.flatnonzero((positions > 0) & (positions <= np.diff(offsets)[:, None]))
        arc_loss = functional.cross_entropy(
            arc_scores.flatten(0, 1).index_select(0, to_tensor(word_rows, device)),
            to_tensor(heads.astype(np.int64), device),
            reduction="sum",
        )
        invalid_mask = to_tensor(~self.relations.get_label_mask(heads), device)
        return arc_loss + functional.cross_entropy(
            label_scores.masked_fill(invalid_mask, MASKED_SCORE),
            to_tensor(self.labels[words], device),
            reduction="sum",
        )


class FeatureParser(_GraphParser):
    network: LinearNetwork

    def __init__(
        self, config: GraphConfig, tag_column: int, train: Batch, initial_model: Model | None
    ) -> None:
        super().__init__(train, initial_model)
        self._config, self._tag_column = config, tag_column
        self.network = LinearNetwork(config.weights, [len(self.relations.names)])
        if initial_model:
            if ABSENT in self.initial_label_ids:
                raise create_fixed_relations_error(train)
            load_parameters(self.network, select_prefix(initial_model.weights, "parser"))

    def load_examples(self, batch: Batch) -> BoolArray:
        self._tags = batch.get_column(self._tag_column)
        return super().load_examples(batch)

    def compute_loss(self, vectors: Sequence[Tensor], minibatch: Minibatch) -> Tensor:
        """Structured hinge loss, with the number of incorrect heads as the margin."""
        words, offsets, heads = minibatch.words, minibatch.offsets, self.heads[minibatch.words]
        size, weights = self._config.weights, self.network.features
        hashes = features.extract_word_hashes(
            self.forms.take(words), self._tags.take(words), offsets
        )
        weight_array, error_count = to_array(weights), 0
        predicted_ids, gold_ids = list[IntArray](), list[IntArray]()
        for start, end in itertools.pairwise(offsets.tolist()):
            gold_heads = heads[start:end]
            scores = features.score_arcs(weight_array, size, hashes, start, end)
            scores[np.arange(1, len(scores)), gold_heads] -= 1
            predicted_heads = DECODERS[self._config.decoder](scores)
            errors = np.flatnonzero(predicted_heads != gold_heads)
            for ids, tree in (predicted_ids, predicted_heads), (gold_ids, gold_heads):
                ids.append(features.extract_arc_features(size, hashes, start, tree, errors))
            error_count += len(errors)
        predicted_score, gold_score = (
            weights.gather(
                0, to_tensor(np.concatenate(ids), weights.device), sparse_grad=True
            ).sum()
            for ids in (predicted_ids, gold_ids)
        )
        label_inputs = (
            features.extract_label_features(size, hashes, offsets, heads),
            self.relations.get_label_mask(heads),
            np.arange(len(self.relations.names)) == self.labels[words, None],
        )
        label_loss = self.network.compute_loss(
            *(to_tensor(array, weights.device) for array in label_inputs)
        )
        return error_count + predicted_score - gold_score + label_loss


def _index_labels(relations: Relations) -> dict[tuple[str, bool], int]:
    """Map each pair of relation and whether it is on a root arc to its label id."""
    return {(name, index < relations.on_root): index for index, name in enumerate(relations.names)}
