"""The sentence splitter's training task."""

import msgspec
import numpy as np
import torch
from torch import Tensor

from parser.corpus.batch import Batch, Chunk
from parser.corpus.tokens import read_tokens
from parser.corpus.treebank_text import get_treebank_text
from parser.encoders.encoder import create_word_feature_extractor
from parser.engine.embeddings import FIRST_ENTRY
from parser.engine.weights import merge_with_prefixes
from parser.evaluation.scores import compare_segments
from parser.kernels.arrays import IntArray, WeightArray
from parser.kernels.string_array import expand_ranges
from parser.nn.embedders import StringEmbedder
from parser.nn.layers import apply_dropout, create_embedding_table, zero_null_row
from parser.nn.tensors import export_parameters, to_float16_array
from parser.nn.windows import WindowNetwork
from parser.pipeline.config import SegmentationConfig
from parser.segmentation.batch_builder import Numbering
from parser.segmentation.boundaries import PARAGRAPH, SENTENCE
from parser.segmentation.segmenter import Segmenter
from parser.segmentation.splitter import (
    ENDS_SENTENCE,
    IS_EXPANDED,
    SPACING_SHAPE,
    create_splitter_architecture,
    get_spacing_ids,
)
from parser.segmentation.tokenizer_rules import TokenizerRules
from parser.segmentation.tokens import find_tokens
from parser.training.segmentation.segmented_text import SegmentedText, join_texts
from parser.training.trainer import Step, TrainingTask

_NO_TARGET = -1


class SplitterTask(TrainingTask):
    name = "splitter"

    def __init__(
        self,
        config: SegmentationConfig,
        rules: TokenizerRules,
        tokenizer_weights: dict[str, WeightArray],
        gold_texts: list[SegmentedText],
        pseudo_labeled: SegmentedText,
        dev: Batch,
    ) -> None:
        super().__init__()
        self._config, self._tokenizer_weights, self._dev = config, tokenizer_weights, dev
        self._dev_text = get_treebank_text(dev, read_tokens(dev)).encode()
        text = join_texts([*gold_texts, pseudo_labeled])
        graphemes, boundaries, segment_starts, sentence_starts = text.align_graphemes()
        self.example_lengths = np.diff(text.get_sentence_offsets())
        self.gold_example_count = sum(gold.boundaries.count(SENTENCE) for gold in gold_texts)

        tokens = find_tokens(graphemes, boundaries)
        is_expanded = np.isin(tokens.starts, segment_starts[list(text.expansions)])
        self._targets = IS_EXPANDED * is_expanded + ENDS_SENTENCE * (tokens.boundaries >= SENTENCE)
        self._targets[(tokens.boundaries == PARAGRAPH) & ~is_expanded] = _NO_TARGET
        self._spacing_ids = get_spacing_ids(tokens)
        self._paragraph_offsets = tokens.get_paragraph_offsets()
        self._sentence_offsets = tokens.starts.searchsorted(sentence_starts)

        words, initial_range = config.splitter.words, config.training.initial_range
        self.embedder = StringEmbedder(
            tokens.get_forms(graphemes),
            create_word_feature_extractor(words),
            words.min_count,
            words.size,
            initial_range,
        )
        self.rules = msgspec.structs.replace(
            rules, common_words=self.embedder.entries[: words.cached]
        )
        self.network = WindowNetwork(create_splitter_architecture(config.splitter))
        self.spacing = create_embedding_table(*SPACING_SHAPE, initial_range)

    def compute_loss(self, items: IntArray, step: Step) -> Tensor:
        """Each sentence comes with as much of its paragraph as the window covers."""
        config, paragraph_offsets = self._config.splitter, self._paragraph_offsets
        starts, ends = self._sentence_offsets[items], self._sentence_offsets[items + 1]
        paragraphs = paragraph_offsets.searchsorted(starts, side="right")
        paragraphs = paragraphs.clip(max=len(paragraph_offsets) - 1)
        radius = max(map(abs, (*config.window, 1)))
        context_starts = np.maximum(starts - radius, paragraph_offsets[paragraphs - 1])
        context_ends = np.minimum(ends + radius, paragraph_offsets[paragraphs])
        ranges = np.column_stack([context_starts, context_ends]).ravel()
        tokens, offsets = expand_ranges(ranges, 2 * np.arange(len(items)))
        lengths = context_ends - context_starts
        is_target = (tokens >= np.repeat(starts, lengths)) & (tokens < np.repeat(ends, lengths))

        words = self.embedder(self.embedder.sample_ids(tokens, config.words.hide_rare, step.rng))
        spacing_ids = np.concatenate([range(FIRST_ENTRY), self._spacing_ids[tokens]])
        spacing = zero_null_row(self.spacing).index_select(
            0, torch.as_tensor(spacing_ids, device=words.device)
        )
        vectors = [apply_dropout(words, config.words.dropout, self.training), spacing]
        targets = np.where(is_target, self._targets[tokens], _NO_TARGET)
        return self.network.compute_window_loss(vectors, offsets, targets)[0]

    def export_weights(self) -> dict[str, WeightArray]:
        weights = merge_with_prefixes(
            splitter=export_parameters(self.network), words=self.embedder.export_weights()
        )
        return weights | {"spacing": to_float16_array(self.spacing)}

    def evaluate_weights(
        self, weights: dict[str, WeightArray], epoch: int
    ) -> tuple[float, dict[str, float]]:
        config, all_weights = self._config, self._tokenizer_weights | weights
        segmenter = Segmenter(config.tokenizer, config.splitter, self.rules, all_weights)
        rows = segmenter.segment_batch([self._dev_text], "text", Numbering())
        scores = compare_segments(self._dev, Batch(Chunk(rows.data)))
        words, sentences = scores["words"].f1, scores["sentences"].f1
        # A point of word F1 costs the parser far more than a point of sentence F1.
        return words + sentences / 10, {"words": words, "sentences": sentences}
