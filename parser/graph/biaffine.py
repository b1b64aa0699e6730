"""The biaffine scorer of Dozat and Manning (2017), in PyTorch."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from parser.corpus.batch import Batch
from parser.corpus.scan import FORM
from parser.engine.embeddings import FIRST_ENTRY, ROOT, Encoding
from parser.engine.weights import Weights
from parser.graph.config import GraphConfig
from parser.graph.scorer import ScoredArcs
from parser.kernels.arrays import Float32Array, IntArray
from parser.kernels.hash_table import HashIndex
from parser.kernels.string_array import StringArray, expand_ranges
from parser.kernels.unicode import normalize_strings
from parser.nn.bilstm import BiLSTMNetwork
from parser.nn.bucketing import group_by_length
from parser.nn.classifier import MASKED_SCORE
from parser.nn.devices import choose_device, enter_inference_mode, load_weights
from parser.nn.layers import apply_dropout
from parser.nn.tensors import to_array

_CHARACTER_BUCKETS = 4093  # Code points are hashed modulo this prime.
_CHARACTER_SIZE, _MAX_CHARACTERS = 32, 12
_MAX_DISTANCE = 24
_DISTANCE_GAIN = 8  # Raises the effective learning rate of the distance biases.
_MAX_CELLS, _MAX_PADDING = 3000, 300


class Projections(NamedTuple):
    """Each word as a dependent and as a head: [2 + words, size], with NULL and ROOT first."""

    arc_dependent: Tensor
    arc_head: Tensor
    label_dependent: Tensor
    label_head: Tensor


class CharacterNetwork(nn.Module):
    """A trigram convolution over a word's first and last characters."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.letters = nn.Embedding(_CHARACTER_BUCKETS + 1, _CHARACTER_SIZE)
        self.filters = nn.Linear(3 * _CHARACTER_SIZE, size)

    def forward(self, forms: StringArray) -> Tensor:
        types, half = HashIndex(forms.compute_hashes()), _MAX_CHARACTERS // 2
        words = normalize_strings(forms.take(types.first_indices)).to_list()
        truncated = [f" {word[:half]}{word[half:][-half:]} " for word in words]
        codes = (
            np.array(truncated, f"U{_MAX_CHARACTERS + 2}")
            .view(np.int32)
            .reshape(len(truncated), -1)
        )
        device = self.letters.weight.device
        embedded = self.letters(
            torch.as_tensor(codes % _CHARACTER_BUCKETS + (codes > 0), device=device)
        )
        trigrams = torch.cat(
            [embedded[:, offset : offset + _MAX_CHARACTERS] for offset in range(3)], dim=2
        )
        vectors = 0.1 * self.filters(trigrams).amax(1).float()  # As small as word vectors are.
        by_word = vectors.index_select(0, torch.as_tensor(types.ids, device=device))
        return functional.pad(by_word, (0, 0, FIRST_ENTRY, 0))


class BiaffineNetwork(nn.Module):
    def __init__(self, config: GraphConfig, size: int, label_count: int) -> None:
        """`size` is the total width of a word's input vectors."""
        super().__init__()
        self.config = config
        self.characters = CharacterNetwork(config.characters) if config.characters else None
        size += config.characters or 0
        self.lstm = BiLSTMNetwork(config.lstm, size) if config.lstm else None
        arc, label = config.arc_size, config.label_size
        self._projection_sizes = [arc, arc, label, label]
        self.roles = nn.Linear(2 * config.lstm.units if config.lstm else size, 2 * (arc + label))
        self.arcs = nn.Linear(arc, arc)
        self.distances = nn.Parameter(torch.zeros(2 * _MAX_DISTANCE + 1))
        self.label_pairs = nn.Linear(label * label, label_count)
        self.label_singles = nn.Linear(2 * label, label_count, bias=False)
        nn.init.zeros_(self.arcs.weight)

    def forward(
        self, vectors: Sequence[Tensor], forms: StringArray, offsets: IntArray
    ) -> Projections:
        dropout_rate = self.config.dropout
        if self.characters:
            vectors = [*vectors, apply_dropout(self.characters(forms), dropout_rate, self.training)]
        joined = torch.cat(list(vectors), dim=1)
        states = self.lstm(joined, offsets) if self.lstm else joined
        projections = apply_dropout(
            functional.leaky_relu(self.roles(states), 0.1), dropout_rate, self.training
        )
        return Projections(*projections.split(self._projection_sizes, dim=1))

    def score_arcs(self, projections: Projections, offsets: IntArray) -> Tensor:
        """Return [sentences, dependents, heads], with the root at index 0 and padding masked."""
        lengths, device = np.diff(offsets), self.distances.device
        positions = np.arange(lengths.max() + 1)
        is_unpadded = positions <= lengths[:, None]
        rows = np.where(
            positions > 0, (offsets[:-1, None] + positions + FIRST_ENTRY - 1) * is_unpadded, ROOT
        )
        grid = torch.as_tensor(rows.ravel(), device=device)
        dependents, heads = (
            vectors.index_select(0, grid).unflatten(0, is_unpadded.shape)
            for vectors in (self.arcs(projections.arc_dependent), projections.arc_head)
        )
        distances = (positions - positions[:, None]).clip(-_MAX_DISTANCE, _MAX_DISTANCE) * (
            positions > 0
        )
        by_distance = self.distances[torch.as_tensor(distances + _MAX_DISTANCE, device=device)]
        products: Tensor = (dependents @ heads.mT).float() * self.config.arc_size**-0.25
        scores = products + _DISTANCE_GAIN * by_distance
        allowed = is_unpadded[:, None, :] & (positions != positions[:, None])
        return scores.masked_fill(torch.as_tensor(~allowed, device=device), MASKED_SCORE)

    def score_labels(self, projections: Projections, offsets: IntArray, heads: IntArray) -> Tensor:
        """Return [words, labels] for each word's arc from `heads`."""
        starts = np.repeat(offsets[:-1], np.diff(offsets))
        rows = np.where(heads > 0, starts + heads + FIRST_ENTRY - 1, ROOT)
        head = projections.label_head.index_select(
            0, torch.as_tensor(rows, device=self.distances.device)
        )
        dependent = projections.label_dependent[FIRST_ENTRY:]
        pairs = (dependent[:, :, None] * head[:, None, :]).flatten(1)
        singles = self.label_singles(torch.cat([dependent, head], dim=1))
        scores: Tensor = self.label_pairs(pairs).float() * self.config.label_size**-0.25 + singles
        return scores


class BiaffineScorer:
    def __init__(
        self,
        config: GraphConfig,
        label_count: int,
        input_tables: Sequence[tuple[Float32Array, int]],
        weights: Weights,
        device: str,
    ) -> None:
        """`input_tables` has each input encoding's cached vectors and vector size."""
        self._input_tables, self._device = input_tables, choose_device(device)
        with torch.device("meta"):
            self._network = BiaffineNetwork(
                config, sum(size for _, size in input_tables), label_count
            )
        load_weights(self._network, weights, self._device)

    def score(
        self, batch: Batch, inputs: Sequence[Encoding], offsets: IntArray
    ) -> Iterator[ScoredArcs]:
        for sentences in group_by_length(np.diff(offsets), _MAX_CELLS, _MAX_PADDING):
            yield self._score_group(
                batch.get_column(FORM), inputs, *expand_ranges(offsets, sentences)
            )

    def _score_group(
        self, forms: StringArray, inputs: Sequence[Encoding], words: IntArray, offsets: IntArray
    ) -> ScoredArcs:
        arrays = [
            np.concatenate([cached[:FIRST_ENTRY], encoded.gather_vectors(words, cached)])[:, :size]
            for encoded, (cached, size) in zip(inputs, self._input_tables, strict=True)
        ]
        with enter_inference_mode(self._device):
            vectors = [torch.as_tensor(array, device=self._device) for array in arrays]
            projections = self._network(vectors, forms.take(words), offsets)
            grids = to_array(self._network.score_arcs(projections, offsets))

        def score_labels(heads: IntArray) -> Float32Array:
            with enter_inference_mode(self._device):
                return to_array(self._network.score_labels(projections, offsets, heads))

        sizes = np.diff(offsets) + 1
        score_matrices = [grid[:size, :size] for grid, size in zip(grids, sizes, strict=True)]
        return ScoredArcs(words, score_matrices, score_labels)
