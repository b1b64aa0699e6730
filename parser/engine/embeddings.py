"""Maps strings to the ids and vectors that a network reads."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from parser.engine.weights import (
    InvalidModelError,
    Weights,
    validate_hashes,
    validate_weights,
)
from parser.kernels.arrays import Float32Array, Int8Array, Int32Array, IntArray, UInt64Array
from parser.kernels.hash_table import ABSENT, HashIndex, create_table, find_bucket
from parser.kernels.jit import kernel
from parser.kernels.matmul import QuantizedVectors, allocate_aligned, pad_last_axis, round_up_size
from parser.kernels.simd import NARROW_WIDTH, load_narrow_vector, store_vector, to_float32
from parser.kernels.string_array import StringArray

# The ids that every feature group reserves, which are also the first rows of every embedding table.
NULL, ROOT, UNKNOWN = 0, 1, 2
FIRST_ENTRY = 2
FIRST_FEATURE = 3

FeatureExtractor = Callable[[StringArray], UInt64Array]


class Encoding(NamedTuple):
    """An id for each word. The ids after the cached ones index `vectors`, in order."""

    ids: IntArray
    vectors: Float32Array | QuantizedVectors

    def gather_vectors(self, words: IntArray, cached_vectors: Float32Array) -> Float32Array:
        ids = self.ids[words]
        vectors = cached_vectors.take(ids, axis=0, mode="clip")
        uncached = (ids >= len(cached_vectors)).nonzero()[0]
        if len(uncached):
            rows, source = ids[uncached] - len(cached_vectors), self.vectors
            if isinstance(source, QuantizedVectors):
                vectors[uncached] = source.dequantize(rows)[:, : vectors.shape[1]]
            else:
                vectors[uncached] = source[rows]
        return vectors


def stack_ids(inputs: Sequence[Encoding]) -> Int32Array:
    """Return ids of shape [words, feature groups]."""
    ids = np.empty((len(inputs[0].ids), len(inputs)), np.int32)
    for group, encoding in enumerate(inputs):
        ids[:, group] = encoding.ids
    return ids


def get_embedding_ids(features: HashIndex, hashes: UInt64Array) -> Int32Array:
    """Look up `hashes`, [strings, features]. An unseen one is UNKNOWN in column 0, else NULL."""
    ids = features.find_ids(hashes)
    ids += FIRST_FEATURE
    is_absent = ids == ABSENT + FIRST_FEATURE
    ids[is_absent] = NULL
    ids[is_absent[:, 0], 0] = UNKNOWN
    return ids


class FeatureEmbeddings:
    """A vector for each hashed feature, kept in int8 with a scale, as in the model file."""

    def __init__(self, weights: Weights, size: int) -> None:
        hashes = validate_hashes(weights)
        self.features = HashIndex(hashes)
        row_count, table = FIRST_FEATURE + len(hashes), weights.get("embeddings")
        if table is None or table.shape != (row_count, size) or table.dtype != np.int8:
            raise InvalidModelError(f"its embeddings are not int8 of shape {(row_count, size)}")
        self._scales = validate_weights(weights, {"scales": (row_count,)})["scales"].copy()
        self._table = allocate_aligned((row_count, round_up_size(size, NARROW_WIDTH)), np.int8)
        self._table[:, :size], self._table[:, size:] = table, 0
        self.special = pad_last_axis(self._scales[:FIRST_ENTRY, None] * table[:FIRST_ENTRY])

    def embed_features(self, hashes: UInt64Array) -> Float32Array:
        """Return the sum of the vectors for each row of `hashes`."""
        vectors = np.zeros((len(hashes), self.special.shape[1]), np.float32)
        _sum_embeddings(self.features.find_ids(hashes), self._table, self._scales, vectors)
        return vectors


class Vocabulary:
    """Its entries, the most frequent training strings, have fixed ids and cached vectors."""

    def __init__(
        self, entries: list[str], extract_features: FeatureExtractor, embeddings: FeatureEmbeddings
    ) -> None:
        self.extract_features, self.embeddings = extract_features, embeddings
        strings = StringArray.from_strings(entries)
        self._entries = HashIndex(strings.compute_hashes())
        entry_vectors = self.embed_strings(strings.take(self._entries.first_indices))
        self.cached_vectors = np.concatenate([embeddings.special, entry_vectors])

    def append_cached_vectors(self, vectors: Float32Array) -> Int32Array:
        """Assign fixed ids to vectors that have no string. Call it before `precompute_network`."""
        start = len(self.cached_vectors)
        self.cached_vectors = np.concatenate([self.cached_vectors, vectors])
        return np.arange(start, len(self.cached_vectors), dtype=np.int32)

    def embed_strings(self, strings: StringArray) -> Float32Array:
        return self.embeddings.embed_features(self.extract_features(strings))

    def encode_strings(self, strings: StringArray) -> Encoding:
        ids, uncached_words = np.empty(strings.size, np.int32), np.empty(strings.size, np.int32)
        hashes, entries = strings.compute_hashes(), self._entries
        type_count = _assign_ids(
            hashes,
            entries.table,
            entries.hashes,
            len(self.cached_vectors),
            create_table(strings.size // 2),
            ids,
            uncached_words,
        )
        if not type_count:
            return Encoding(ids, self.cached_vectors[:0])
        return Encoding(ids, self.embed_strings(strings.take(uncached_words[:type_count])))


@kernel
def _assign_ids(
    hashes: UInt64Array,
    entry_table: Int32Array,
    entry_hashes: UInt64Array,
    cached_count: int,
    type_table: Int32Array,
    ids: Int32Array,
    uncached_words: Int32Array,
) -> int:
    """Fill `ids`, list the first word of each uncached type, and return the count of those.

    `type_table` is an empty hash table, in which a type is stored as the index of its first word.
    """
    type_count = 0
    for word in range(len(hashes)):
        entry = entry_table[find_bucket(hashes[word], entry_table, entry_hashes)]
        ids[word] = FIRST_ENTRY + entry
        if entry == ABSENT:
            bucket = find_bucket(hashes[word], type_table, hashes)
            if type_table[bucket] == ABSENT:
                type_table[bucket] = uncached_words[type_count] = word
                ids[word] = cached_count + type_count
                type_count += 1
            ids[word] = ids[type_table[bucket]]
    return type_count


@kernel
def _sum_embeddings(
    ids: Int32Array, table: Int8Array, scales: Float32Array, vectors: Float32Array
) -> None:
    width = table.shape[1]
    for row in range(len(ids)):
        for offset in range(0, width, NARROW_WIDTH):
            start = row * vectors.shape[1] + offset
            sums = load_narrow_vector(vectors, start)
            for column in range(ids.shape[1]):
                feature_id, default_id = ids[row, column], NULL if column else UNKNOWN
                index = np.uint32(
                    default_id if feature_id == ABSENT else feature_id + FIRST_FEATURE
                )
                values = to_float32(load_narrow_vector(table, index * width + offset))
                sums = sums + values * scales[index]
            store_vector(vectors, start, sums)
