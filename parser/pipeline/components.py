"""Builds a model's compiled components from its metadata and weights."""

import functools

from parser.corpus.scan import COLUMNS
from parser.encoders.bilstm import BiLSTMEncoder
from parser.encoders.encoder import (
    ContextEncoder,
    Encoder,
    create_tag_feature_extractor,
    create_word_feature_extractor,
)
from parser.engine.embeddings import FeatureEmbeddings, Vocabulary
from parser.engine.parser_stage import TreeDecoder
from parser.engine.weights import require_component, select_prefix, validate_weights
from parser.errors import InputError
from parser.kernels.arrays import FloatArray
from parser.pipeline.model import Model
from parser.segmentation.overrides import Overrides
from parser.segmentation.segmenter import BoundaryClassifier, Segmenter
from parser.tagging.lemmatizer import Lemmatizer
from parser.tagging.tagger import (
    Tagger,
    TagSet,
    cache_predicted_tag_vectors,
    create_tagger_architecture,
)
from parser.transition.architecture import ParserArchitecture
from parser.transition.stage import TransitionParser
lazy from parser.encoders.pretrained import TransformerEncoder
lazy from parser.graph.biaffine import BiaffineScorer
lazy from parser.graph.features import FeatureScorer
lazy from parser.graph.stage import GraphParser

CALIBRATION_WEIGHTS = "parser.confidence"


class Components:
    """Immutable once built, so that threads can share it. An unused component is never built."""

    def __init__(self, model: Model, device: str, overrides: Overrides | None) -> None:
        self._overrides = overrides
        self._metadata, self._weights = metadata, weights = model
        self._config, self._device = metadata.config, device
        self._boundary_classifier: BoundaryClassifier | None = None
        config = self._config
        word_size, tag_size = config.get_embedding_sizes()
        words = Vocabulary(
            metadata.words if config.is_linear else metadata.words[: config.words.cached],
            create_word_feature_extractor(config.words),
            FeatureEmbeddings(select_prefix(weights, "words"), word_size),
        )
        tags = Vocabulary(
            metadata.tags,
            create_tag_feature_extractor(metadata.tag_columns),
            FeatureEmbeddings(select_prefix(weights, "tags"), tag_size),
        )
        if config.tagger:  # This extends `tags`, so it precedes the decoder.
            self._tag_set = TagSet(metadata.tags, metadata.tag_columns)
            self._predicted_tag_ids = cache_predicted_tag_vectors(
                self._tag_set, tags, tag_size, select_prefix(weights, "tagger")
            )
        self.encoder = Encoder(words, tags, self._create_context_encoder())
        self.decoder = self._create_decoder()
        if overrides and overrides.lemmas and not metadata.lemmatizer_rules:
            raise InputError("the overrides have lemmas, but this model has no lemmatizer")
        if overrides and (overrides.tokens or overrides.abbreviations) and not config.text:
            raise InputError("the overrides have tokens, but this model has no tokenizer")

    @functools.cached_property
    def calibration_weights(self) -> FloatArray:
        shapes = {CALIBRATION_WEIGHTS: self.decoder.prior_weights.shape}
        return validate_weights(self._weights, shapes)[CALIBRATION_WEIGHTS]

    @functools.cached_property
    def tagger(self) -> Tagger:
        if not self._config.tagger:
            raise InputError("this model has no tagger; train one with --config fast or balanced")
        sizes = self._config.get_vector_sizes(with_tags=False)
        architecture = create_tagger_architecture(self._config.tagger, self._tag_set, sizes)
        weights = select_prefix(self._weights, "tagger")
        return Tagger(architecture, self._tag_set, self._predicted_tag_ids, weights, self.encoder)

    @functools.cached_property
    def lemmatizer(self) -> Lemmatizer | None:
        config, rules = self._config.lemmatizer, self._metadata.lemmatizer_rules
        if not (config and rules):
            return None
        weights = select_prefix(self._weights, "lemmatizer")
        overrides = self._overrides.lemmas if self._overrides else None
        return Lemmatizer(config, rules, weights, self.tagger.tags, overrides)

    @functools.cached_property
    def segmenter(self) -> Segmenter:
        config, rules = self._config.text, self._metadata.tokenizer_rules
        if not (config and rules):
            raise InputError(
                "this model has no tokenizer, so it cannot read raw text; "
                "give it CoNLL-U, or train one with --config fast or balanced"
            )
        weights = select_prefix(self._weights, "text")
        return Segmenter(
            config.tokenizer,
            config.splitter,
            rules,
            weights,
            self._boundary_classifier,
            self._overrides,
        )

    def _create_context_encoder(self) -> ContextEncoder | None:
        config, weights = self._config, select_prefix(self._weights, "context")
        if config.context:
            return BiLSTMEncoder(config.context, config.words.size, weights)
        if config.transformer:
            spec = require_component(self._metadata.encoder_spec)
            encoder = TransformerEncoder(config.transformer, spec, weights, self._device)
            if config.transformer.splitter_layers:
                self._boundary_classifier = encoder.predict_boundaries
            return encoder
        return None

    def _create_decoder(self) -> TreeDecoder:
        metadata, config = self._metadata, self._config
        weights, sizes = select_prefix(self._weights, "parser"), config.get_vector_sizes()
        vectors = [*self.encoder.untagged_vectors, self.encoder.tags.cached_vectors]
        if not config.graph:
            labels = require_component(metadata.label_inventory)
            tags = ["", "", *metadata.tags, *(self._tag_set.strings if config.tagger else ())]
            has_upos = metadata.tag_columns[0] == "upos"
            upos_by_tag = [tag.partition("\t")[0] for tag in tags if has_upos]
            architecture = ParserArchitecture(config.parser, labels, sizes)
            return TransitionParser(architecture, weights, vectors, upos_by_tag)
        relations = require_component(metadata.relations)
        label_count = len(relations.names)
        if config.is_linear:
            column = COLUMNS.index(metadata.tag_columns[0])
            linear_scorer = FeatureScorer(config.graph, label_count, column, weights)
            return GraphParser(config.graph, relations, linear_scorer)
        inputs = list(zip(vectors, sizes.values(), strict=True))
        scorer = BiaffineScorer(config.graph, label_count, inputs, weights, self._device)
        return GraphParser(config.graph, relations, scorer)
