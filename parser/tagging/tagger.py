"""The tagger: a classifier over the training set's combinations of UPOS, XPOS and FEATS.

Tag columns that the input provides constrain the prediction of the others.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from parser.corpus.batch import Batch
from parser.corpus.scan import COLUMNS, FEATS, UPOS
from parser.encoders.encoder import Encoder, get_tag_strings
from parser.engine.embeddings import Encoding, Vocabulary
from parser.engine.weights import InvalidModelError, Weights, validate_weights
from parser.engine.windows import (
    SKIP,
    ClassConstraints,
    WindowArchitecture,
    WindowClassifier,
    WindowFeature,
)
from parser.kernels.arrays import BoolArray, Int32Array
from parser.kernels.hash_table import ABSENT, HashIndex
from parser.kernels.matmul import pad_last_axis
from parser.kernels.string_array import StringArray
from parser.tagging.config import TaggerConfig


class TagSet:
    """Tags sorted by their first column, which is the coarse class (group) of the classifier."""

    def __init__(self, tags: list[str], columns: Sequence[str]) -> None:
        self.columns = columns
        self.strings = sorted(tags, key=lambda tag: tag.split("\t"))
        self.spans = StringArray.from_strings(self.strings)
        self._first_column = COLUMNS.index(columns[0])
        column_count = COLUMNS.index(columns[-1]) - self._first_column + 1
        rows = [tag.split("\t") for tag in self.strings]
        if not rows or any(len(row) != column_count for row in rows):
            raise InvalidModelError(f"metadata.tags does not match tag_columns {columns}")
        self.group_sizes = list(Counter(row[0] for row in rows).values())
        self.groups = np.repeat(np.arange(len(self.group_sizes)), self.group_sizes)
        self.values = {
            column: [self.get_value(row, column) for row in rows]
            for column in range(UPOS, FEATS + 1)
        }

    def find_ids(self, batch: Batch) -> Int32Array:
        """Return the class of each word's tag in the input, or ABSENT."""
        hashes = get_tag_strings(batch, self.columns).compute_hashes()
        return HashIndex(self.spans.compute_hashes()).find_ids(hashes)

    def get_value(self, row: list[str], column: int) -> str:
        return row[column - self._first_column] if COLUMNS[column] in self.columns else "_"


def create_tagger_architecture(
    config: TaggerConfig, tags: TagSet, sizes: dict[str, int]
) -> WindowArchitecture:
    features = [WindowFeature(name, size, getattr(config, name)) for name, size in sizes.items()]
    return WindowArchitecture(config.network, features, tags.group_sizes)


def cache_predicted_tag_vectors(
    tags: TagSet, vocabulary: Vocabulary, size: int, weights: Weights
) -> Int32Array:
    """Cache a separate vector for each tag as a prediction, and return the vectors' ids."""
    scale, shift = pad_last_axis(
        validate_weights(weights, {"predicted_tag_affine": (2, size)})["predicted_tag_affine"]
    )
    return vocabulary.append_cached_vectors(
        vocabulary.embed_strings(tags.spans) * (1 + scale) + shift
    )


class Tagger:
    def __init__(
        self,
        architecture: WindowArchitecture,
        tags: TagSet,
        predicted_tag_ids: Int32Array,
        weights: Weights,
        encoder: Encoder,
    ) -> None:
        self.tags, self._predicted_tag_ids, self._vocabulary = tags, predicted_tag_ids, encoder.tags
        self._provided_tag_ids = encoder.tags.encode_strings(tags.spans).ids
        self._classifier = WindowClassifier(architecture, weights, encoder.untagged_vectors)
        self._values = {
            column: np.array(values)
            for column, values in tags.values.items()
            if COLUMNS[column] in tags.columns
        }
        self._known_features = {
            feature for value in tags.values[FEATS] for feature in value.split("|")
        }

    def predict_tags(self, batch: Batch, inputs: Sequence[Encoding]) -> tuple[Encoding, Int32Array]:
        """Return the parser's tag input and each word's class, ignoring the input's tags."""
        classes = self._classifier.predict_classes(inputs, batch.offsets)
        return Encoding(
            self._predicted_tag_ids.take(classes), self._vocabulary.cached_vectors[:0]
        ), classes

    def complete_tags(
        self, batch: Batch, inputs: Sequence[Encoding]
    ) -> tuple[Encoding, Int32Array]:
        """Like `predict_tags`, constrained by the input. A fully tagged word has class ABSENT."""
        provided_tags = get_tag_strings(batch, self.tags.columns)
        encoded = self._vocabulary.encode_strings(provided_tags)
        # A blank FEATS is a value only in a sentence that has some features.
        lacks_features = np.zeros(batch.word_count, bool)
        if FEATS in self._values:
            is_featureless_sentence = (
                batch.count_by_sentence(~batch.get_column(FEATS).get_blank_mask()) == 0
            )
            lacks_features = np.repeat(is_featureless_sentence, batch.lengths)
        is_unknown = encoded.ids >= len(self._vocabulary.cached_vectors)
        candidate_words = (lacks_features | is_unknown).nonzero()[0]
        constraint_ids = np.full(batch.word_count, SKIP, np.int32)
        if not len(candidate_words):
            return encoded, constraint_ids
        tag_types = HashIndex(
            (2 * encoded.ids[candidate_words] + lacks_features[candidate_words]).astype(np.uint64)
        )
        example_words = candidate_words[tag_types.first_indices]
        allowed_classes = np.array(
            [
                self._find_allowed_classes(provided_tags.get_string(word), lacks_features[word])
                for word in example_words
            ]
        )
        type_constraint_ids = np.where(
            allowed_classes.any(axis=1), np.arange(len(example_words)), SKIP
        )
        constraint_ids[candidate_words] = type_constraint_ids[tag_types.ids]
        group_bits = np.where(allowed_classes, 1 << self.tags.groups.clip(max=63), 0)
        group_masks = np.bitwise_or.reduce(group_bits, axis=1)
        classes = self._classifier.predict_classes(
            inputs, batch.offsets, ClassConstraints(constraint_ids, group_masks, allowed_classes)
        )
        # If the input determines the group, the parser treats the completed tag as provided.
        has_single_group = (group_masks & (group_masks - 1) == 0).take(constraint_ids)
        completed = np.where(
            has_single_group,
            self._provided_tag_ids.take(classes),
            self._predicted_tag_ids.take(classes),
        )
        ids = np.where(constraint_ids == SKIP, encoded.ids, completed)
        return Encoding(ids, encoded.vectors), np.where(constraint_ids == SKIP, ABSENT, classes)

    def _find_allowed_classes(self, tag: str, lacks_features: bool) -> BoolArray:
        """Return a mask of the classes that best match `tag`; all false if `tag` is complete."""
        row = tag.split("\t")
        agreement, is_complete = np.zeros(len(self.tags.groups), np.int64), True
        for column, values in self._values.items():
            value = self.tags.get_value(row, column)
            is_match = values == value
            if column == FEATS:
                is_known = not lacks_features and not self._known_features.isdisjoint(
                    value.split("|")
                )
            else:
                is_known = bool(is_match.any())
            agreement = 2 * agreement + (is_match & is_known)
            is_complete &= is_known
        allowed_classes: BoolArray = (agreement == agreement.max()) & (not is_complete)
        return allowed_classes
