"""The network that finds sentence ends and selects the multiword tokens to expand."""

from collections.abc import Callable

import numpy as np

from parser.encoders.encoder import create_word_feature_extractor
from parser.engine.embeddings import FIRST_ENTRY, Encoding, FeatureEmbeddings, Vocabulary
from parser.engine.feature_hashing import extract_word_features
from parser.engine.weights import Weights, select_prefix, validate_weights
from parser.engine.windows import (
    ClassConstraints,
    WindowArchitecture,
    WindowClassifier,
    WindowFeature,
)
from parser.kernels.arrays import BoolArray, Int32Array, IntArray, UInt64Array
from parser.kernels.hash_table import ABSENT, HashIndex
from parser.kernels.matmul import pad_last_axis
from parser.kernels.string_array import StringArray, expand_ranges
from parser.segmentation.batch_builder import Expansions
from parser.segmentation.boundaries import TOKEN, WORD
from parser.segmentation.config import SplitterConfig
from parser.segmentation.tokenizer_rules import TokenizerRules
from parser.segmentation.tokens import TokenSpans

# From token forms and the offsets of their passages to whether a sentence ends after each token.
BoundaryClassifier = Callable[[StringArray, Int32Array], BoolArray]

SPACING_SHAPE = (FIRST_ENTRY + 3, 8)  # What follows a span: the same token, another one, a space.
ENDS_SENTENCE, IS_EXPANDED = 1, 2  # The bits of a class.
_CLASS_COUNT = 4
_CLASS_MASKS = np.array([0b0011, 0b1111])  # For a token without and with an expansion.
_UNCERTAINTY_BIAS = 5.0 * (np.arange(_CLASS_COUNT) & ENDS_SENTENCE)  # In log-odds.
_RESCORER_RADIUS = 20


def create_splitter_architecture(config: SplitterConfig) -> WindowArchitecture:
    features = [
        WindowFeature("words", config.words.size, config.window),
        WindowFeature("spacing", SPACING_SHAPE[1], [-1, 0, 1]),
    ]
    return WindowArchitecture(config.network, features, [1] * _CLASS_COUNT)


def get_spacing_ids(tokens: TokenSpans) -> Int32Array:
    ids: Int32Array = (tokens.boundaries != WORD).astype(np.int32)
    ids += tokens.has_space_after
    ids += FIRST_ENTRY
    return ids


def _hash_lowercase(forms: StringArray) -> UInt64Array:
    return extract_word_features(forms, ["lower"])[:, 0]


class Splitter:
    def __init__(
        self,
        config: SplitterConfig,
        rules: TokenizerRules,
        weights: Weights,
        rescorer: BoundaryClassifier | None,
    ) -> None:
        self._rescorer = rescorer
        embeddings = FeatureEmbeddings(select_prefix(weights, "words"), config.words.size)
        extract_features = create_word_feature_extractor(config.words)
        self._vocabulary = Vocabulary(rules.common_words, extract_features, embeddings)
        spacing = pad_last_axis(validate_weights(weights, {"spacing": SPACING_SHAPE})["spacing"])
        self._no_spacing_vectors = spacing[:0]
        self._classifier = WindowClassifier(
            create_splitter_architecture(config),
            select_prefix(weights, "splitter"),
            [self._vocabulary.cached_vectors, spacing],
        )
        mwt_forms = StringArray.from_strings(rules.mwt_expansions)
        self._mwt_index = HashIndex(_hash_lowercase(mwt_forms))
        expansions = list(rules.mwt_expansions.values())
        self.expansions = Expansions.from_lists(
            [expansions[index] for index in self._mwt_index.first_indices]
        )
        self._allowed_classes = np.ones((len(_CLASS_MASKS), _CLASS_COUNT), bool)

    def predict_splits(
        self, tokens: TokenSpans, forms: StringArray, should_rescore: bool
    ) -> tuple[BoolArray, Int32Array]:
        """Return whether each token ends a sentence, and its index in `expansions` or ABSENT."""
        if len(self._mwt_index):
            expansion_ids = self._mwt_index.find_ids(_hash_lowercase(forms))
        else:
            expansion_ids = np.full(forms.size, ABSENT, np.int32)
        inputs = [
            self._vocabulary.encode_strings(forms),
            Encoding(get_spacing_ids(tokens), self._no_spacing_vectors),
        ]
        has_expansion = (expansion_ids != ABSENT).astype(np.int32)
        constraints = ClassConstraints(has_expansion, _CLASS_MASKS, self._allowed_classes)
        offsets = tokens.get_paragraph_offsets()
        classes = self._classifier.predict_classes(inputs, offsets, constraints)
        expansion_ids[classes < IS_EXPANDED] = ABSENT
        ends_sentence = (classes & ENDS_SENTENCE).astype(bool)
        if self._rescorer and should_rescore:
            with_positive_bias, with_negative_bias = (
                self._classifier.predict_classes(inputs, offsets, constraints, bias) & ENDS_SENTENCE
                for bias in (_UNCERTAINTY_BIAS, -_UNCERTAINTY_BIAS)
            )
            is_candidate = tokens.has_space_after & (tokens.boundaries == TOKEN)
            uncertain = np.flatnonzero(is_candidate & (with_positive_bias != with_negative_bias))
            if len(uncertain):
                ends_sentence[uncertain] = _rescore_boundaries(
                    self._rescorer, forms, offsets, uncertain
                )
        return ends_sentence, expansion_ids


def _rescore_boundaries(
    rescorer: BoundaryClassifier,
    forms: StringArray,
    paragraph_offsets: Int32Array,
    uncertain: IntArray,
) -> BoolArray:
    """Return the predictions of `rescorer` for the `uncertain` tokens, each in its context."""
    paragraphs = paragraph_offsets.searchsorted(uncertain, side="right")
    starts = np.maximum(uncertain - _RESCORER_RADIUS, paragraph_offsets[paragraphs - 1])
    ends = np.minimum(uncertain + 1 + _RESCORER_RADIUS, paragraph_offsets[paragraphs])
    is_disjoint = starts[1:] >= ends[:-1]  # Overlapping contexts are merged.
    passages = np.column_stack(
        [starts[np.append(True, is_disjoint)], ends[np.append(is_disjoint, True)]]
    )
    indices, offsets = expand_ranges(passages.ravel(), 2 * np.arange(len(passages)))
    return rescorer(forms.take(indices), offsets.astype(np.int32))[indices.searchsorted(uncertain)]
