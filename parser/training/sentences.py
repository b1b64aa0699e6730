"""Jointly trains the components that read whole sentences: encoder, tagger and parser."""

import logging
import math
from collections.abc import Iterator
from pathlib import Path
from typing import cast

import msgspec
import numpy as np
import torch
from torch import Tensor, nn

from parser.corpus.annotations import Annotations
from parser.corpus.batch import Batch
from parser.corpus.scan import COLUMNS, FORM
from parser.encoders.encoder import (
    create_tag_feature_extractor,
    create_word_feature_extractor,
    get_tag_strings,
)
from parser.engine.config import TagColumn
from parser.engine.weights import merge_with_prefixes, select_prefix
from parser.evaluation.scores import Scores, compare_annotations
from parser.kernels.arrays import IntArray, WeightArray
from parser.kernels.string_array import expand_ranges
from parser.nn.embedders import StringEmbedder
from parser.nn.layers import apply_dropout
from parser.pipeline.config import Config
from parser.pipeline.model import Model, ModelMetadata
from parser.pipeline.options import ParseOptions
from parser.pipeline.pipeline import Pipeline
from parser.training.bilstm_encoder import TrainableBiLSTM
from parser.training.context import TrainingContext
from parser.training.graph_parsers import BiaffineParser, FeatureParser
from parser.training.protocols import Minibatch, TrainableEncoder, TrainableParser
from parser.training.tagger import TrainableTagger
from parser.training.trainer import Step, TrainingTask
from parser.training.transformer_encoder import TrainableTransformer
from parser.training.transition_parsers import LinearParser, NeuralParser
from parser.training.treebanks import find_filled_tag_columns
from parser.training.vectors import load_word_vectors

log = logging.getLogger("cubeparse")

# In fine-tuning, a smaller dev set is too noisy to select an epoch, so the last one is kept.
_MIN_SELECTION_WORDS = 5000


def train_parser(context: TrainingContext, initial_model: Model | None = None) -> Model:
    """Return a model that has only an encoder, a tagger and a parser."""
    train, pseudo_labeled_count = context.train, context.pseudo_labeled.word_count
    statistics = {"sentences": train.sentence_count, "words": train.word_count}
    message = f"{train.sentence_count:,} sentences, {train.word_count:,} words"
    if pseudo_labeled_count:
        statistics["taught_words"] = pseudo_labeled_count
        message += f", and {pseudo_labeled_count:,} pseudo-labeled words"
    log.info("%s", message)
    torch.manual_seed(context.seed)
    task = SentenceTask(context, initial_model)
    best = context.fit_task(task, context.config.training)
    statistics |= task.parser.statistics | {"seed": context.seed, "best_epoch": best.epoch}
    scores = {name: round(score, 2) for name, score in best.scores.items()}
    metadata = msgspec.structs.replace(task.metadata, training_statistics=statistics, scores=scores)
    return Model(metadata, best.weights)


class SentenceTask(TrainingTask):
    """An example is a passage: a sentence or, for a pretrained encoder, a run of sentences."""

    name = "parser"

    def __init__(self, context: TrainingContext, initial_model: Model | None = None) -> None:
        super().__init__()
        self._context, config, train = context, context.config, context.train
        self._keeps_last_epoch = (
            bool(initial_model) and context.dev.word_count < _MIN_SELECTION_WORDS
        )
        columns = (
            initial_model.metadata.tag_columns
            if initial_model
            else _choose_tag_columns(config, train)
        )
        self.words, self.tags = _create_embedders(context, columns, initial_model)
        self.metadata = ModelMetadata(
            config=_remove_local_paths(config),
            tag_columns=columns,
            words=self.words.entries,
            tags=self.tags.entries,
        )
        if initial_model:
            self.metadata = msgspec.structs.replace(
                initial_model.metadata,
                config=self.metadata.config,
                words=self.words.entries,
                tags=self.tags.entries,
                lemmatizer_rules=None,
                tokenizer_rules=None,
            )
        self.encoder = _create_encoder(config, initial_model)
        self.parser = _create_parser(config, self.metadata, train, initial_model)
        self.tagger = None
        if config.tagger:
            sizes = config.get_vector_sizes(with_tags=False)
            self.tagger = TrainableTagger(config.tagger, self.tags, columns, sizes, initial_model)
        for component in filter(None, (self.encoder, self.parser)):
            self.metadata = msgspec.structs.replace(self.metadata, **component.metadata_fields)

        self.buckets_by_length = bool(self.encoder or config.graph)
        fraction = config.training.get_pseudo_labeled_fraction(0)
        self.streamed_word_count = math.ceil(fraction * context.pseudo_labeled.word_count)
        self._load_examples(train, np.random.default_rng(context.seed))

    def get_learning_rates(self) -> dict[nn.Parameter, float]:
        return self.encoder.get_learning_rates() if self.encoder else {}

    def get_new_rows(self) -> dict[nn.Parameter, IntArray]:
        tagger_rows = self.tagger.new_rows if self.tagger else {}
        return self.words.new_rows | self.tags.new_rows | tagger_rows

    def load_blocks(self, epoch: int, rng: np.random.Generator) -> Iterator[float]:
        context = self._context
        fraction = context.config.training.get_pseudo_labeled_fraction(epoch)
        blocks = context.pseudo_labeled.read_blocks(context.train, epoch, fraction, rng)
        for batch, block_fraction in blocks:
            self._load_examples(batch, rng)
            yield block_fraction

    def _load_examples(self, batch: Batch, rng: np.random.Generator) -> None:
        tags = get_tag_strings(batch, self.metadata.tag_columns)
        self.words.load_examples(batch.get_column(FORM))
        self.tags.load_examples(tags)
        if self.tagger:
            self.tagger.load_examples(tags)
        self._offsets = batch.offsets
        self._passage_offsets: IntArray = np.arange(batch.sentence_count + 1)
        if self.encoder:
            self._passage_offsets = self.encoder.load_examples(batch, rng)
        is_usable = np.logical_and.reduceat(
            self.parser.load_examples(batch), self._passage_offsets[:-1]
        )
        self.example_lengths = np.diff(batch.offsets[self._passage_offsets]) * is_usable
        self.gold_example_count = len(self.example_lengths)  # `read_blocks` does the sampling.

    def compute_loss(self, examples: IntArray, step: Step) -> Tensor:
        sentences, passage_offsets = expand_ranges(self._passage_offsets, examples)
        words, offsets = expand_ranges(self._offsets, sentences)
        minibatch = Minibatch(words, offsets, offsets[passage_offsets], step)
        loss, vectors = self.encode_words(minibatch)
        return loss + self.parser.compute_loss(vectors, minibatch)

    def encode_words(self, minibatch: Minibatch) -> tuple[Tensor, list[Tensor]]:
        """Return the encoder's and the tagger's summed loss, and the parser's input vectors."""
        config, words, rng = self._context.config, minibatch.words, minibatch.step.rng
        word_vectors = self.words(self.words.sample_ids(words, config.words.hide_rare, rng))
        vectors = [apply_dropout(word_vectors, config.words.dropout, self.training)]
        loss = word_vectors.new_zeros(())
        if self.encoder:
            loss, context_vectors = self.encoder.compute_loss(vectors[0], minibatch)
            vectors.append(context_vectors)
        tag_vectors = self.tags(self.tags.sample_ids(words, config.words.hide_rare, rng))
        if self.tagger:
            class_vectors = self.tags(self.tagger.class_embedding_ids)
            tagger_loss, tag_vectors = self.tagger.compute_loss(
                vectors, tag_vectors, class_vectors, minibatch
            )
            loss = loss + tagger_loss
        return loss, [*vectors, apply_dropout(tag_vectors, config.tags.dropout, self.training)]

    def export_weights(self) -> dict[str, WeightArray]:
        return merge_with_prefixes(
            words=self.words.export_weights(),
            tags=self.tags.export_weights(),
            context=self.encoder.export_weights() if self.encoder else {},
            tagger=self.tagger.export_weights() if self.tagger else {},
            parser=self.parser.export_weights(),
        )

    def evaluate_weights(
        self, weights: dict[str, WeightArray], epoch: int
    ) -> tuple[float, dict[str, float]]:
        config, dev = self._context.config, self._context.dev
        pipeline = Pipeline(
            Model(self.metadata, weights), str(self._context.device), trust_tags=True
        )
        global_epochs = config.parser.global_epochs
        precedes_global_epochs = global_epochs and epoch < config.training.epochs - global_epochs
        beam_size = 1 if precedes_global_epochs else config.parser.beam

        def score_dev_set(retag: bool) -> Scores:
            predictions = pipeline.annotate(dev, ParseOptions(beam_size, retag))
            return compare_annotations(Annotations(dev), predictions)

        with_gold_tags = score_dev_set(retag=False)
        scores = {"uas": with_gold_tags.uas, "las": with_gold_tags.las}
        selection_score = with_gold_tags.uas
        if self.tagger:
            retagged = score_dev_set(retag=True)
            scores |= {"upos": retagged.metrics["upos"].f1, "las_own_tags": retagged.las}
            selection_score = with_gold_tags.las + retagged.las
        return -1 if precedes_global_epochs or self._keeps_last_epoch else selection_score, scores


def _remove_local_paths(config: Config) -> Config:
    """Return the config to save in a model file, which may be shared."""
    transformer = config.transformer
    if transformer and Path(transformer.name).exists():
        transformer = msgspec.structs.replace(transformer, name=Path(transformer.name).name)
    words = msgspec.structs.replace(config.words, vectors=None)
    return msgspec.structs.replace(config, words=words, transformer=transformer)


def _choose_tag_columns(config: Config, train: Batch) -> tuple[TagColumn, ...]:
    """Return the columns of `tags.columns` that the treebank fills, or else UPOS or XPOS."""
    filled = find_filled_tag_columns(train)
    columns = [name for name in filled if name in config.tags.columns] or filled[:1] or ["upos"]
    return cast(tuple[TagColumn, ...], tuple(columns))


def _create_embedders(
    context: TrainingContext, columns: tuple[str, ...], initial_model: Model | None
) -> tuple[StringEmbedder, StringEmbedder]:
    config, train = context.config, context.train
    (word_size, tag_size), limit = config.get_embedding_sizes(), config.training.initial_range
    forms, frequencies = context.pseudo_labeled.count_forms(train)
    words = StringEmbedder(
        forms,
        create_word_feature_extractor(config.words),
        config.words.min_count,
        word_size,
        limit,
        frequencies=frequencies,
        max_features=config.training.max_embeddings,
    )
    extract_tag_features = create_tag_feature_extractor(columns)
    tags = StringEmbedder(get_tag_strings(train, columns), extract_tag_features, 1, tag_size, limit)
    if initial_model:
        metadata, weights = initial_model
        words.load_weights(select_prefix(weights, "words"), metadata.words)
        tags.load_weights(select_prefix(weights, "tags"), metadata.tags)
    elif config.words.vectors:
        load_word_vectors(config.words.vectors, words)
    return words, tags


def _create_encoder(config: Config, initial_model: Model | None) -> TrainableEncoder | None:
    if config.transformer:
        return TrainableTransformer(config.transformer, initial_model)
    if config.context:
        return TrainableBiLSTM(config.context, config.words.size, initial_model)
    return None


def _create_parser(
    config: Config, metadata: ModelMetadata, train: Batch, initial_model: Model | None
) -> TrainableParser:
    if config.graph and config.is_linear:
        tag_column = COLUMNS.index(metadata.tag_columns[0])
        return FeatureParser(config.graph, tag_column, train, initial_model)
    if config.graph:
        size = sum(config.get_vector_sizes().values())
        return BiaffineParser(config.graph, size, train, initial_model)
    if config.is_linear:
        return LinearParser(config, metadata, train, initial_model)
    return NeuralParser(config, train, initial_model)
