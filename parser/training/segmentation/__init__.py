"""Trains the tokenizer and the sentence splitter."""

import itertools
from typing import NamedTuple

import numpy as np
import torch

from parser.engine.weights import require_component
from parser.kernels.arrays import WeightArray
from parser.segmentation.tokenizer_rules import TokenizerRules
from parser.training.context import TrainingContext
from parser.training.segmentation.augmentation import augment_text, remove_sentence_cues
from parser.training.segmentation.segmented_text import read_segmented_text, sample_segmented_text
from parser.training.segmentation.splitter import SplitterTask
from parser.training.segmentation.tokenizer import TokenizerTask
from parser.training.segmentation.treebank_rules import find_split_runs, learn_treebank_rules
from parser.training.segmentation.word_lists import (
    WordCounts,
    add_word_lists,
    read_abbreviations,
    sample_plain_text,
)

_MAX_UNSPLIT_WORDS, _MIN_UNSPLIT_COUNT = 15_000, 10


class TrainedSegmenter(NamedTuple):
    rules: TokenizerRules
    weights: dict[str, WeightArray]  # Without the prefix `text.` that they have in a model file.
    dev_scores: dict[str, float]


def train_segmenter(context: TrainingContext) -> TrainedSegmenter:
    config, rng = require_component(context.config.text), np.random.default_rng(context.seed)
    abbreviations = (
        read_abbreviations(context.abbreviations_path) if context.abbreviations_path else []
    )
    gold = read_segmented_text(context.train, rng)
    word_limit = max(config.tokenizer.pseudo_labeled_words, config.splitter.pseudo_labeled_words)
    pseudo_labeled = sample_segmented_text(context.pseudo_labeled_paths, word_limit, rng)
    plain_texts = (
        sample_plain_text(context.text_paths) if context.text_paths else [pseudo_labeled.to_text()]
    )
    word_counts = WordCounts(itertools.chain([gold.to_text()], plain_texts))
    rules = add_word_lists(learn_treebank_rules(gold), gold, word_counts, abbreviations)
    augmented = augment_text(gold, rules.abbreviations, rng)

    torch.manual_seed(context.seed)
    tokenizer = TokenizerTask(
        config,
        rules,
        gold,
        augmented,
        pseudo_labeled.truncate_text(config.tokenizer.pseudo_labeled_words),
        read_segmented_text(context.dev),
        rng,
    )
    tokenizer_weights = context.fit_task(tokenizer, config.training).weights
    split_runs = find_split_runs(gold)
    frequent_words = [
        word
        for word, count in word_counts.total.most_common(_MAX_UNSPLIT_WORDS)
        if count >= _MIN_UNSPLIT_COUNT
        and word.isalpha()
        and word.islower()
        and word not in split_runs
    ]
    rules = tokenizer.add_unsplit_words(tokenizer_weights, frequent_words)

    torch.manual_seed(context.seed)
    splitter = SplitterTask(
        config,
        rules,
        tokenizer_weights,
        [gold, augmented],
        remove_sentence_cues(
            pseudo_labeled.truncate_text(config.splitter.pseudo_labeled_words), rng
        ),
        context.dev,
    )
    best = context.fit_task(splitter, config.training)
    return TrainedSegmenter(splitter.rules, tokenizer_weights | best.weights, best.scores)
