"""Encodes a batch for the networks: its words, its tags and their context."""

import functools
from collections.abc import Sequence
from typing import Protocol

from parser.corpus.batch import Batch
from parser.corpus.scan import COLUMNS, FORM
from parser.engine.config import WordConfig
from parser.engine.embeddings import Encoding, FeatureExtractor, Vocabulary
from parser.engine.feature_hashing import extract_tag_features, extract_word_features
from parser.kernels.arrays import Float32Array
from parser.kernels.string_array import StringArray


def create_word_feature_extractor(config: WordConfig) -> FeatureExtractor:
    return functools.partial(extract_word_features, attributes=config.attributes)


def create_tag_feature_extractor(columns: Sequence[str]) -> FeatureExtractor:
    return functools.partial(extract_tag_features, columns=columns)


def get_tag_strings(batch: Batch, columns: Sequence[str]) -> StringArray:
    return batch.get_column(COLUMNS.index(columns[0]), COLUMNS.index(columns[-1]))


class ContextEncoder(Protocol):
    """Computes contextual word vectors: the compiled BiLSTM, or a pretrained transformer."""

    cached_vectors: Float32Array

    def encode(self, batch: Batch, words: Encoding, cached_words: Float32Array) -> Encoding: ...


class Encoder:
    def __init__(self, words: Vocabulary, tags: Vocabulary, context: ContextEncoder | None) -> None:
        self.words, self.tags, self.context = words, tags, context

    @property
    def untagged_vectors(self) -> list[Float32Array]:
        """The cached vectors of the feature groups that `encode` returns."""
        return [group.cached_vectors for group in (self.words, self.context) if group]

    def encode(self, batch: Batch) -> list[Encoding]:
        """Encode the words, and their context if the model has a context encoder."""
        words = self.words.encode_strings(batch.get_column(FORM))
        if self.context is None:
            return [words]
        return [words, self.context.encode(batch, words, self.words.cached_vectors)]
