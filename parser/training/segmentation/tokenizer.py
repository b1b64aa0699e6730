"""The tokenizer's training task."""

import msgspec
import numpy as np
from torch import Tensor

from parser.engine.weights import merge_with_prefixes
from parser.kernels.arrays import BoolArray, IntArray, UInt64Array, WeightArray
from parser.kernels.hash_table import HashIndex
from parser.kernels.string_array import expand_ranges
from parser.nn.embedders import Embedder
from parser.nn.tensors import export_parameters
from parser.nn.windows import WindowNetwork
from parser.pipeline.config import SegmentationConfig
from parser.segmentation.addresses import protect_addresses
from parser.segmentation.boundaries import (
    TOKEN,
    UNDECIDED,
    apply_boundary_rules,
    build_affix_filter,
)
from parser.segmentation.boundary_features import extract_boundary_features
from parser.segmentation.dictionary import build_dictionary, hash_dictionary_words
from parser.segmentation.graphemes import Graphemes, find_graphemes
from parser.segmentation.lexicon import build_lexicon, build_word_lexicon
from parser.segmentation.tokenizer import (
    Tokenizer,
    create_tokenizer_architecture,
)
from parser.segmentation.tokenizer_rules import TokenizerRules
from parser.segmentation.tokens import TokenSpans, find_tokens
from parser.training.segmentation.pruning import prune_features
from parser.training.segmentation.segmented_text import SegmentedText, join_texts
from parser.training.trainer import Step, TrainingTask

_FOLD_COUNT = 10


class TokenizerTask(TrainingTask):
    name = "tokenizer"

    def __init__(
        self,
        config: SegmentationConfig,
        rules: TokenizerRules,
        gold: SegmentedText,
        augmented: SegmentedText,
        pseudo_labeled: SegmentedText,
        dev: SegmentedText,
        rng: np.random.Generator,
    ) -> None:
        super().__init__()
        self._config, self._rules, self._dev = config.tokenizer, rules, dev.align_graphemes()
        self._lexicon, parts = build_word_lexicon(rules), [gold, augmented, pseudo_labeled]
        text = join_texts(parts)
        graphemes, boundaries, _, sentence_starts = text.align_graphemes()
        self.example_lengths = np.diff(text.get_sentence_offsets())
        sentence_counts = np.cumsum([0, *(len(part.get_sentence_offsets()) - 1 for part in parts)])
        self.gold_example_count, part_starts = (
            int(sentence_counts[2]),
            sentence_starts[sentence_counts],
        )

        # The gold text also trains on frequent words, which are examples of what not to split.
        is_candidate = _find_candidates(graphemes, rules)
        without_filter = msgspec.structs.replace(rules, unsplit_words=[])
        is_candidate[: part_starts[1]] = _find_candidates(graphemes, without_filter)[
            : part_starts[1]
        ]
        candidates = np.flatnonzero(is_candidate)
        self._targets = np.minimum(boundaries[candidates], TOKEN).astype(np.int64)
        self._candidate_offsets = candidates.searchsorted(sentence_starts)

        tokens = find_tokens(graphemes, boundaries)
        word_hashes = hash_dictionary_words(graphemes, tokens.starts, tokens.ends)
        word_index = HashIndex(word_hashes)
        is_singleton = word_index.count_occurrences()[word_index.ids] == 1
        word_hashes[is_singleton & (tokens.starts >= part_starts[2])] = 0  # Likely teacher errors.
        self._dictionary = build_dictionary(word_hashes)
        features = _extract_features_in_folds(
            graphemes,
            candidates,
            _assign_folds(candidates, part_starts),
            word_hashes,
            _assign_folds(tokens.starts, part_starts),
        )
        gold_count = int(candidates.searchsorted(part_starts[1]))
        prune_features(features, self._targets, gold_count, self._config, rng)
        self.embedder = Embedder(
            features,
            np.arange(len(candidates)),
            self._config.min_count,
            self._config.size,
            config.training.initial_range,
        )
        self.network = WindowNetwork(create_tokenizer_architecture(self._config))
        self.network.get_parameter("classes").data.zero_()  # With no examples, nothing is split.

    def compute_loss(self, items: IntArray, step: Step) -> Tensor:
        candidates, _ = expand_ranges(self._candidate_offsets, items)
        ids = self.embedder.sample_ids(candidates, 0, step.rng)
        # Feature dropout keeps the rare, specific features from doing all the work.
        ids[:, 1:] *= step.rng.random(ids[:, 1:].shape, np.float32) >= self._config.dropout
        offsets = np.array([0, len(candidates)])
        return self.network.compute_window_loss(
            [self.embedder(ids)], offsets, self._targets[candidates]
        )[0]

    def export_weights(self) -> dict[str, WeightArray]:
        return merge_with_prefixes(
            tokenizer=export_parameters(self.network),
            boundaries=self.embedder.export_weights(),
            dictionary={"keys": self._dictionary.hashes},
        )

    def evaluate_weights(
        self, weights: dict[str, WeightArray], epoch: int
    ) -> tuple[float, dict[str, float]]:
        tokenizer = Tokenizer(self._config, self._rules, weights, self._lexicon, build_lexicon({}))
        predicted = tokenizer.predict_tokens(self._dev.graphemes, None)
        score = _compute_span_f1(find_tokens(self._dev.graphemes, self._dev.boundaries), predicted)
        return score, {"tokens": score}

    def add_unsplit_words(
        self, weights: dict[str, WeightArray], words: list[str]
    ) -> TokenizerRules:
        """Add the `words` that the network leaves intact to the rules, so that they bypass it."""
        graphemes = find_graphemes([" ".join(words).encode()], 1)
        tokenizer = Tokenizer(self._config, self._rules, weights, self._lexicon, build_lexicon({}))
        forms = set(tokenizer.predict_tokens(graphemes, None).get_forms(graphemes).to_list())
        unsplit_words = dict.fromkeys(
            [*self._rules.unsplit_words, *filter(forms.__contains__, words)]
        )
        return msgspec.structs.replace(self._rules, unsplit_words=list(unsplit_words))


def _find_candidates(graphemes: Graphemes, rules: TokenizerRules) -> BoolArray:
    """The lexicon rules are omitted, so that known abbreviations are examples for unknown ones."""
    boundaries = apply_boundary_rules(graphemes, rules.spaces_in_words, build_affix_filter(rules))
    protect_addresses(graphemes, boundaries)
    is_candidate: BoolArray = boundaries == UNDECIDED
    return is_candidate


def _assign_folds(indices: IntArray, part_starts: IntArray) -> IntArray:
    """Folds divide each part alike, so a sentence and its augmented copy usually share one."""
    parts = part_starts.searchsorted(indices, side="right") - 1
    folds: IntArray = (indices - part_starts[parts]) * _FOLD_COUNT // np.diff(part_starts)[parts]
    return folds


def _extract_features_in_folds(
    graphemes: Graphemes,
    candidates: IntArray,
    candidate_folds: IntArray,
    word_hashes: UInt64Array,
    word_folds: IntArray,
) -> UInt64Array:
    """Each fold's dictionary has the words of the other folds, so it has unknown words."""
    dictionary = build_dictionary(word_hashes)
    feature_count = extract_boundary_features(graphemes, candidates[:0], dictionary).shape[1]
    features = np.zeros((len(candidates), feature_count), np.uint64)
    for fold in range(_FOLD_COUNT):
        dictionary, is_in_fold = (
            build_dictionary(word_hashes[word_folds != fold]),
            candidate_folds == fold,
        )
        fold_features = extract_boundary_features(graphemes, candidates[is_in_fold], dictionary)
        features[is_in_fold, : fold_features.shape[1]] = fold_features
    return features


def _compute_span_f1(gold: TokenSpans, predicted: TokenSpans) -> float:
    gold_spans, predicted_spans = (
        tokens.starts.astype(np.int64) << 32 | tokens.ends for tokens in (gold, predicted)
    )
    return (
        200
        * len(np.intersect1d(gold_spans, predicted_spans))
        / (len(gold_spans) + len(predicted_spans))
    )
