"""Trainable feature embeddings."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from parser.engine.embeddings import (
    FIRST_ENTRY,
    FIRST_FEATURE,
    NULL,
    UNKNOWN,
    FeatureExtractor,
    get_embedding_ids,
)
from parser.engine.feature_hashing import NO_FEATURE
from parser.engine.weights import Weights
from parser.kernels.arrays import Int32Array, IntArray, UInt64Array, WeightArray
from parser.kernels.hash_table import ABSENT, HashIndex
from parser.kernels.string_array import StringArray
from parser.nn.layers import create_embedding_table
from parser.nn.tensors import to_array, to_tensor

_PRETRAINED_COUNT = 100  # Stands in for a feature's count in an initial model's training set.


class Embedder(nn.Module):
    """The trainable counterpart of `FeatureEmbeddings`. An example is an index into `type_ids`."""

    def __init__(
        self,
        hashes: UInt64Array,
        type_ids: IntArray,
        min_count: int,
        size: int,
        limit: float,
        *,
        frequencies: IntArray | None = None,
        max_features: int | None = None,
    ) -> None:
        """`hashes` is [types, features]. `frequencies` weights each example in the counts."""
        super().__init__()
        self._type_counts = np.bincount(type_ids, frequencies, len(hashes))
        is_present = hashes != NO_FEATURE
        seen = HashIndex(hashes[is_present])
        counts = np.bincount(seen.ids, self._type_counts.repeat(is_present.sum(axis=1)))
        selected = _select_most_frequent(counts, min_count)[:max_features]
        self.features = HashIndex(seen.hashes[selected])
        self.embeddings = create_embedding_table(FIRST_FEATURE + len(selected), size, limit)
        self._is_identity = np.isin(self.features.hashes, hashes[:, 0])
        self._set_types(hashes, type_ids)
        id_counts = self._type_counts.repeat(self._ids.shape[1])
        self._counts = np.bincount(self._ids.ravel(), id_counts, len(self.embeddings))

    def _set_types(self, hashes: UInt64Array, type_ids: IntArray) -> None:
        ids = get_embedding_ids(self.features, hashes)
        self._type_ids = type_ids
        self._ids = ids[:, : np.flatnonzero(ids.any(axis=0)).max(initial=0) + 1]

    def sample_ids(
        self, examples: IntArray, hide_rare: float, rng: np.random.Generator
    ) -> Int32Array:
        """Return embedding ids, with some rare features masked so that UNKNOWN is trained."""
        ids: Int32Array = self._ids[self._type_ids[examples]]
        if self.training and hide_rare:
            # One sample per row: a masked word's rare affixes would otherwise identify it.
            is_masked = rng.random((len(ids), 1)) < hide_rare / (hide_rare + self._counts[ids])
            ids[is_masked] = NULL
            ids[is_masked[:, 0], 0] = UNKNOWN
        return ids

    def forward(self, ids: Int32Array) -> Tensor:
        """Return [2 + rows, size]: the vectors of NULL, of ROOT and of each row of `ids`."""
        special_ids = np.zeros((FIRST_ENTRY, ids.shape[1]), ids.dtype)
        special_ids[:, 0] = range(FIRST_ENTRY)
        bags = to_tensor(np.concatenate([special_ids, ids]), self.embeddings.device)
        return functional.embedding_bag(bags, self.embeddings, mode="sum", padding_idx=NULL)

    def export_weights(self) -> dict[str, WeightArray]:
        """Embeddings dominate a model's size, so they are stored in int8 with a scale per row."""
        table = to_array(self.embeddings)
        scales = (np.abs(table).max(axis=1, initial=0) / 127 + 1e-7).astype(np.float16)
        quantized = np.nan_to_num(np.rint(table / scales[:, None])).clip(-127, 127).astype(np.int8)
        return {"embeddings": quantized, "scales": scales, "keys": self.features.hashes}


class StringEmbedder(Embedder):
    """The trainable counterpart of `Vocabulary`. An example is an index into `strings`."""

    def __init__(
        self,
        strings: StringArray,
        extract_features: FeatureExtractor,
        min_count: int,
        size: int,
        limit: float,
        *,
        frequencies: IntArray | None = None,
        max_features: int | None = None,
    ) -> None:
        types = HashIndex(strings.compute_hashes())
        type_strings = strings.take(types.first_indices)
        super().__init__(
            extract_features(type_strings),
            types.ids,
            min_count,
            size,
            limit,
            frequencies=frequencies,
            max_features=max_features,
        )
        self.extract_features = extract_features
        self.new_rows: dict[nn.Parameter, IntArray] = {}  # Those that an initial model lacks.
        selected = _select_most_frequent(self._type_counts, min_count)[:max_features]
        self.entries = type_strings.take(selected).to_list()

    def load_examples(self, strings: StringArray) -> None:
        """Replace the examples. The vocabulary does not change."""
        types = HashIndex(strings.compute_hashes())
        self._set_types(self.extract_features(strings.take(types.first_indices)), types.ids)

    def load_weights(self, weights: Weights, entries: Sequence[str]) -> None:
        """Extend an initial model's vocabulary by this one. Call `load_examples` afterwards.

        A new feature starts with the vector that the initial model used in its place.
        """
        table = weights["embeddings"] * weights["scales"][:, None].astype(np.float32)
        initial_ids = HashIndex(weights["keys"]).find_ids(self.features.hashes)
        is_new, counts = initial_ids == ABSENT, self._counts[FIRST_FEATURE:]
        new_rows = self._is_identity[is_new, None] * table[UNKNOWN]
        self.features = HashIndex(np.concatenate([weights["keys"], self.features.hashes[is_new]]))
        self.embeddings = nn.Parameter(torch.tensor(np.concatenate([table, new_rows])))
        self.new_rows = {self.embeddings: np.arange(len(table), len(self.embeddings))}
        self._counts = np.concatenate([np.full(len(table), _PRETRAINED_COUNT), counts[is_new]])
        self._counts[FIRST_FEATURE + initial_ids[~is_new]] += counts[~is_new]
        self.entries = list(dict.fromkeys([*entries, *self.entries]))


def _select_most_frequent(counts: WeightArray, min_count: int) -> IntArray:
    return np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]
