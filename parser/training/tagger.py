"""Trains the tagger, and samples its predictions as the parser's input."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from parser.engine.embeddings import FIRST_ENTRY, get_embedding_ids
from parser.engine.weights import Weights, select_prefix
from parser.kernels.arrays import IntArray
from parser.kernels.hash_table import ABSENT, HashIndex
from parser.kernels.string_array import StringArray
from parser.nn.embedders import StringEmbedder
from parser.nn.tensors import export_parameters, load_parameters, to_float16_array, to_tensor
from parser.nn.windows import WindowNetwork
from parser.pipeline.model import Model
from parser.tagging.config import TaggerConfig
from parser.tagging.tagger import TagSet, create_tagger_architecture
from parser.training.protocols import Minibatch


class TrainableTagger(nn.Module):
    def __init__(
        self,
        config: TaggerConfig,
        embedder: StringEmbedder,
        columns: Sequence[str],
        vector_sizes: dict[str, int],
        initial_model: Model | None,
    ) -> None:
        """`embedder` embeds tags, and its entries are the tagger's classes."""
        super().__init__()
        self._config, tag_set = config, TagSet(embedder.entries, columns)
        self._class_index = HashIndex(tag_set.spans.compute_hashes())
        self.class_embedding_ids = get_embedding_ids(
            embedder.features, embedder.extract_features(tag_set.spans)
        )
        self.network = WindowNetwork(create_tagger_architecture(config, tag_set, vector_sizes))
        self.predicted_tag_affine = nn.Parameter(torch.zeros(2, embedder.embeddings.shape[1]))
        self.new_rows: dict[nn.Parameter, IntArray] = {}
        if initial_model:
            self._load_weights(initial_model, tag_set)

    def _load_weights(self, model: Model, tag_set: TagSet) -> None:
        weights = select_prefix(model.weights, "tagger")
        initial_tags = TagSet(model.metadata.tags, tag_set.columns)
        source_rows = {
            "classes": _find_indices(tag_set.strings, initial_tags.strings),
            "groups": _find_indices(_list_groups(tag_set), _list_groups(initial_tags)),
        }
        load_parameters(self.network, weights, source_rows)
        for name, parameter in self.network.named_parameters():
            if name in source_rows:
                self.new_rows[parameter] = np.flatnonzero(source_rows[name] == ABSENT)
        self.predicted_tag_affine.data.copy_(torch.tensor(weights["predicted_tag_affine"]))

    def load_examples(self, tags: StringArray) -> None:
        """A tag that is not a class, as a teacher may predict, has no loss."""
        self._classes = self._class_index.find_ids(tags.compute_hashes())

    def compute_loss(
        self,
        vectors: Sequence[Tensor],
        gold_vectors: Tensor,
        class_vectors: Tensor,
        minibatch: Minibatch,
    ) -> tuple[Tensor, Tensor]:
        """Return the summed loss, and the tag vectors for the parser.

        These are `gold_vectors`, except in a fraction `feeds_parser` of the sentences, where
        they are the `class_vectors` of tags sampled from the tagger, errors included.
        """
        offsets, classes = minibatch.offsets, self._classes[minibatch.words]
        is_scored, device = classes >= 0, gold_vectors.device
        ids = self.network.extract_window_ids(len(classes), offsets)[is_scored]
        hidden = self.network.compute_hidden_layer(ids, vectors)
        targets = to_tensor(classes[is_scored].astype(np.int64), device)
        loss = self.network.compute_cross_entropy(hidden, targets)
        probability = self._config.feeds_parser if self.training else 0
        is_predicted = minibatch.step.rng.random(len(offsets) - 1) < probability
        is_predicted = is_predicted.repeat(np.diff(offsets))
        hidden_rows = to_tensor(np.flatnonzero(is_predicted[is_scored]), device)
        word_rows = to_tensor(FIRST_ENTRY + np.flatnonzero(is_predicted & is_scored), device)
        scale, shift = self.predicted_tag_affine
        predicted_vectors = (class_vectors[FIRST_ENTRY:] * (1 + scale) + shift).index_select(
            0, self.network.sample_classes(hidden.detach().index_select(0, hidden_rows))
        )
        return loss, gold_vectors.index_copy(0, word_rows, predicted_vectors)

    def export_weights(self) -> Weights:
        affine = to_float16_array(self.predicted_tag_affine)
        return export_parameters(self.network) | {"predicted_tag_affine": affine}


def _list_groups(tag_set: TagSet) -> list[str]:
    return list(dict.fromkeys(tag.partition("\t")[0] for tag in tag_set.strings))


def _find_indices(items: list[str], known_items: list[str]) -> IntArray:
    indices = {item: index for index, item in enumerate(known_items)}
    return np.array([indices.get(item, ABSENT) for item in items])
