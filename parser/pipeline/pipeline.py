"""The pipeline: a list of stages, and the loop that runs them."""

import functools
import itertools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from parser.corpus.annotations import Annotations, concatenate_annotations
from parser.corpus.batch import Batch
from parser.corpus.scan import HEAD
from parser.encoders.stage import EncoderStage
from parser.engine.parser_stage import ParserStage
from parser.engine.stage import Layer, Stage, StageAnnotations
from parser.pipeline.components import Components
from parser.pipeline.model import Model
from parser.pipeline.options import ParseOptions
from parser.segmentation.overrides import Overrides
from parser.tagging.stage import InputTagsStage, LemmatizerStage, TaggerStage
lazy from parser.enhanced.stage import EnhancedStage
lazy from parser.pipeline.language_check import LanguageCheck

SLICE_WORDS = 8192  # The stages run on this many words at a time, whose vectors fit in the cache.


type SliceMapper = Callable[
    [Callable[[Batch], Annotations], Iterable[Batch]], Iterable[Annotations]
]


class Pipeline:
    """Threads can share one, and it can be pickled."""

    def __init__(
        self,
        model: Model,
        device: str = "cpu",
        trust_tags: bool = False,
        overrides: Overrides | None = None,
    ) -> None:
        """With `trust_tags`, as for a dev set, unseen input tags are rare ones, not an error."""
        self.model, self.config, self.device = model, model.metadata.config, device
        self.components = Components(model, device, overrides)
        self.overrides = overrides
        self.expects_english = False  # Set for the default model, which the user did not choose.
        self._trust_tags = trust_tags
        self._stages: dict[ParseOptions, list[Stage]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        state = {"expects_english": self.expects_english}
        return type(self), (self.model, self.device, self._trust_tags, self.overrides), state

    @property
    def uses_pytorch(self) -> bool:
        return bool(self.config.graph and not self.config.is_linear)

    def check_language(self, batch: Batch, is_collection: bool) -> None:
        """Raise InputError if an input's first `batch` is plainly not in the expected language."""
        if self.expects_english:
            self._language_check.check_batch(batch, is_collection)

    @functools.cached_property
    def _language_check(self) -> LanguageCheck:
        return LanguageCheck(self.model.metadata.words)

    def annotate(
        self, batch: Batch, options: ParseOptions, map_slices: SliceMapper = map
    ) -> Annotations:
        """Run the stages that `options` call for. `map_slices` may spread the work over threads."""
        if not batch.word_count:
            return Annotations(batch)
        if batch.word_count <= SLICE_WORDS:
            return self.run_stages(batch, options).drop_intermediates()
        starts = np.flatnonzero(np.diff(batch.offsets[:-1] // SLICE_WORDS, prepend=-1)).tolist()
        bounds = itertools.pairwise([*starts, batch.sentence_count])
        slices = (batch.take_sentences(np.arange(start, end)) for start, end in bounds)
        parts = map_slices(lambda part: self.run_stages(part, options).drop_intermediates(), slices)
        return concatenate_annotations(batch, list(parts), starts)

    def annotate_unparsed(self, batch: Batch, options: ParseOptions) -> list[Annotations]:
        """Like `annotate`, but sentences that have trees keep them. Return consecutive parts."""
        if batch.is_from_text or not batch.word_count:
            return [self.annotate(batch, options)]
        is_unparsed = batch.count_by_sentence(batch.get_column(HEAD).get_blank_mask()) > 0
        runs = np.split(np.arange(batch.sentence_count), np.flatnonzero(np.diff(is_unparsed)) + 1)
        parts = map(batch.take_sentences, runs) if len(runs) > 1 else [batch]
        return [
            self.annotate(part, options) if is_unparsed[run[0]] else Annotations(part)
            for part, run in zip(parts, runs, strict=True)
        ]

    def run_stages(self, batch: Batch, options: ParseOptions) -> StageAnnotations:
        """Like `annotate` for a batch that has words, but keep the intermediate values."""
        annotations = StageAnnotations(batch)
        for stage in self.get_stages(options):
            stage.annotate(annotations.batch, annotations)
        return annotations

    def get_stages(self, options: ParseOptions) -> list[Stage]:
        if options not in self._stages:
            self._stages[options] = _check_order(self._create_stages(options))
        return self._stages[options]

    def _create_stages(self, options: ParseOptions) -> list[Stage]:
        config, components = self.config, self.components
        stages: list[Stage] = [EncoderStage(components.encoder)]
        if config.tagger or options.retag:
            stages.append(TaggerStage(components.tagger, options.retag))
            if components.lemmatizer:
                stages.append(LemmatizerStage(components.lemmatizer, components.tagger.tags))
        else:
            columns, uses_tags = self.model.metadata.tag_columns, bool(config.parser.slots.tags)
            stages.append(
                InputTagsStage(components.encoder.tags, columns, uses_tags, not self._trust_tags)
            )
        beam_size = options.get_beam_size(config.parser.beam)
        weights = components.calibration_weights if options.confidence else None
        stages.append(ParserStage(components.decoder, beam_size, options.n_best, weights))
        if options.enhanced:
            stages.append(EnhancedStage())
        return stages


def _check_order(stages: list[Stage]) -> list[Stage]:
    provided = Layer.FORMS
    for stage in stages:
        if missing := stage.requires & ~provided:
            raise TypeError(
                f"{type(stage).__name__} requires {missing}, which no earlier stage has"
            )
        provided |= stage.provides
    return stages
