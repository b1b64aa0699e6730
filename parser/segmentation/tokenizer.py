"""Finds the tokens of a text: rules first, then a network for the remaining candidates."""

import numpy as np

from parser.engine.embeddings import FIRST_ENTRY, Encoding, FeatureEmbeddings
from parser.engine.weights import Weights, select_prefix, validate_hashes
from parser.engine.windows import WindowArchitecture, WindowClassifier, WindowFeature
from parser.kernels.arrays import IntArray, UInt8Array
from parser.kernels.hash_table import HashIndex
from parser.kernels.unicode import SPACE
from parser.segmentation.addresses import protect_addresses
from parser.segmentation.boundaries import (
    NO_BOUNDARY,
    TOKEN,
    UNDECIDED,
    apply_boundary_rules,
    build_affix_filter,
)
from parser.segmentation.boundary_features import extract_boundary_features
from parser.segmentation.config import TokenizerConfig
from parser.segmentation.graphemes import PARAGRAPH_SPACE, Graphemes
from parser.segmentation.lexicon import Lexicon
from parser.segmentation.token_rules import apply_exceptions, apply_lexicon_rules, complete_infixes
from parser.segmentation.tokenizer_rules import TokenizerRules
from parser.segmentation.tokens import TokenSpans, find_tokens

_CANDIDATE_BATCH_SIZE = 1 << 13


def create_tokenizer_architecture(config: TokenizerConfig) -> WindowArchitecture:
    features = [WindowFeature("boundaries", config.size, [0])]
    return WindowArchitecture(config.network, features, [1] * (TOKEN + 1))


class Tokenizer:
    def __init__(
        self,
        config: TokenizerConfig,
        rules: TokenizerRules,
        weights: Weights,
        lexicon: Lexicon,
        exceptions: Lexicon,
    ) -> None:
        self._lexicon, self._exceptions = lexicon, exceptions
        self._spaces_in_words, self._affix_filter = rules.spaces_in_words, build_affix_filter(rules)
        self._embeddings = FeatureEmbeddings(select_prefix(weights, "boundaries"), config.size)
        self._dictionary = HashIndex(validate_hashes(select_prefix(weights, "dictionary")))
        self._classifier = WindowClassifier(
            create_tokenizer_architecture(config),
            select_prefix(weights, "tokenizer"),
            [self._embeddings.special],
        )

    def predict_tokens(self, graphemes: Graphemes, protected_spans: IntArray | None) -> TokenSpans:
        """`protected_spans` has the start and end byte offsets of spans that are single tokens."""
        boundaries = apply_boundary_rules(graphemes, self._spaces_in_words, self._affix_filter)
        apply_lexicon_rules(graphemes, self._lexicon, boundaries)
        addresses = protect_addresses(graphemes, boundaries)
        all_candidates = (boundaries == UNDECIDED).nonzero()[0]
        for start in range(0, len(all_candidates), _CANDIDATE_BATCH_SIZE):
            candidates = all_candidates[start : start + _CANDIDATE_BATCH_SIZE]
            features = extract_boundary_features(graphemes, candidates, self._dictionary)
            ids = np.arange(FIRST_ENTRY, FIRST_ENTRY + len(candidates), dtype=np.int32)
            inputs = [Encoding(ids, self._embeddings.embed_features(features))]
            offsets = np.array([0, len(candidates)], np.int32)
            boundaries[candidates] = self._classifier.predict_classes(inputs, offsets)
        if len(all_candidates):
            complete_infixes(graphemes, self._lexicon, boundaries)
        if len(self._exceptions.hashes):
            apply_exceptions(graphemes, self._exceptions, addresses, boundaries)
        if protected_spans is not None:
            _protect_spans(graphemes, protected_spans, boundaries)
        return find_tokens(graphemes, boundaries)


def _protect_spans(graphemes: Graphemes, byte_spans: IntArray, boundaries: UInt8Array) -> None:
    classes = graphemes.classes
    starts = graphemes.starts.searchsorted(byte_spans[:, 0], side="right") - 1
    ends = graphemes.starts.searchsorted(byte_spans[:, 1])
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        inner = boundaries[start + 1 : end]
        inner[inner <= TOKEN] = NO_BOUNDARY
        for edge in start, end:
            is_space = (
                edge == len(classes) or classes[edge] == SPACE or classes[edge] >= PARAGRAPH_SPACE
            )
            if not is_space and boundaries[edge] == NO_BOUNDARY:
                boundaries[edge] = TOKEN
