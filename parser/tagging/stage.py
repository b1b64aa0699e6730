"""The tagging and lemmatization stages."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from parser.corpus.batch import Batch
from parser.corpus.columns import merge_columns
from parser.corpus.scan import FEATS, FORM, LEMMA, UPOS
from parser.encoders.encoder import get_tag_strings
from parser.engine.embeddings import UNKNOWN, Vocabulary, get_embedding_ids
from parser.engine.stage import Layer, StageAnnotations
from parser.kernels.arrays import BoolArray
from parser.kernels.string_array import StringArray
from parser.tagging.lemmatizer import Lemmatizer
from parser.tagging.tagger import Tagger, TagSet

_BLANK_COLUMNS = StringArray.from_strings(["_\t_\t_\t_"])


@dataclasses.dataclass
class TaggerStage:
    """A sentence that has UPOS keeps its columns; any other gets its blank ones filled."""

    tagger: Tagger
    retag: bool = False

    requires = Layer.WORD_VECTORS
    provides = Layer.TAGS

    def __post_init__(self) -> None:
        values = self.tagger.tags.values
        self._values = {column: StringArray.from_strings(values[column]) for column in values}
        self._blank_hash = _BLANK_COLUMNS.compute_hashes()

    def annotate(self, batch: Batch, annotations: StageAnnotations) -> None:
        inputs = annotations.word_encodings
        if self.retag or batch.is_from_text or self._is_untagged(batch):
            encoding, classes = self.tagger.predict_tags(batch, inputs)
            annotations.is_predicted = annotations.overwrites_input = True
        else:
            encoding, classes = self.tagger.complete_tags(batch, inputs)
            is_untagged = batch.count_by_sentence(~batch.get_column(UPOS).get_blank_mask()) == 0
            annotations.is_predicted = is_untagged.any() and is_untagged.repeat(batch.lengths)
        annotations.tag_encoding, annotations.tag_classes = encoding, classes
        if np.any(annotations.is_predicted):
            for column, values in self._values.items():
                _fill_column(annotations, column, values.take(classes), classes >= 0)

    def _is_untagged(self, batch: Batch) -> bool:
        return bool((batch.get_column(LEMMA, FEATS).compute_hashes() == self._blank_hash).all())


@dataclasses.dataclass
class LemmatizerStage:
    lemmatizer: Lemmatizer
    tags: TagSet

    requires = Layer.TAGS
    provides = Layer.LEMMAS

    def annotate(self, batch: Batch, annotations: StageAnnotations) -> None:
        if np.any(annotations.is_predicted):
            classes = annotations.tag_classes
            if not annotations.overwrites_input:  # The tagger skips a word whose tag is complete.
                classes = np.where(classes >= 0, classes, self.tags.find_ids(batch).clip(min=0))
            lemmas = self.lemmatizer.predict_lemmas(batch.get_column(FORM), classes, batch.offsets)
            _fill_column(annotations, LEMMA, lemmas, True)


@dataclasses.dataclass
class InputTagsStage:
    """Encodes the input's tags, for a model without a tagger."""

    vocabulary: Vocabulary
    columns: Sequence[str]
    rejects_blank: bool  # Reject a sentence without tags.
    rejects_unknown: bool  # Reject a sentence whose tags are mostly unknown.

    requires = Layer.FORMS
    provides = Layer.TAGS

    def annotate(self, batch: Batch, annotations: StageAnnotations) -> None:
        strings = get_tag_strings(batch, self.columns)
        annotations.tag_encoding = self.vocabulary.encode_strings(strings)
        is_uncached = annotations.tag_encoding.ids >= len(self.vocabulary.cached_vectors)
        if self.rejects_blank and is_uncached.any():
            self._check_tags(batch, strings, is_uncached)

    def _check_tags(self, batch: Batch, strings: StringArray, is_uncached: BoolArray) -> None:
        words, is_unknown = is_uncached.nonzero()[0], is_uncached.copy()
        features = self.vocabulary.extract_features(strings.take(words))
        ids = get_embedding_ids(self.vocabulary.embeddings.features, features)
        required_count = max(1, sum(column != "feats" for column in self.columns))
        is_unknown[words] = (ids[:, :required_count] <= UNKNOWN).any(axis=1)
        is_rejected = (
            batch.count_by_sentence(is_unknown & strings.get_blank_mask()) == batch.lengths
        )
        if self.rejects_unknown:
            is_rejected |= 2 * batch.count_by_sentence(is_unknown) > np.maximum(batch.lengths, 4)
        for start in batch.offsets[:-1][is_rejected]:
            word = start + is_unknown[start:].argmax()
            names, tag = " and ".join(self.columns).upper(), strings.get_string(word)
            problem = (
                "has none" if tag == "_" else f"has tags that it has never seen, such as {tag!r}"
            )
            raise batch.create_error(
                word,
                f"the model needs {names} tags, and this sentence {problem}; "
                "tag the input as its treebank was, or use a model with a tagger",
            )


def _fill_column(
    annotations: StageAnnotations, column: int, values: StringArray, is_valid: BoolArray | bool
) -> None:
    if not annotations.overwrites_input:
        provided = annotations.batch.get_column(column)
        mask = provided.get_blank_mask() & annotations.is_predicted & is_valid
        values = merge_columns(mask, values, provided)
    annotations.columns[column] = values
