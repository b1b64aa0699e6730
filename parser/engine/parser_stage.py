"""The parsing stage, for a transition-based or a graph-based decoder."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from parser.corpus.annotations import CONFIDENCE_DECIMALS
from parser.corpus.batch import Batch
from parser.corpus.scan import DEPREL
from parser.engine.calibration import predict_confidences
from parser.engine.embeddings import Encoding
from parser.engine.stage import Layer, StageAnnotations
from parser.kernels.arrays import Float64Array, FloatArray, Int32Array, IntArray
from parser.kernels.string_array import StringArray


class Trees(NamedTuple):
    """One tree per sentence, as the decoder built it: not yet deprojectivized."""

    heads: Int32Array
    labels: Int32Array
    probabilities: Float64Array | None = None  # Normalized over the beam; 0 if there is no tree.


class TreeDecoder(Protocol):
    relations: list[str]  # By label.

    @property
    def prior_weights(self) -> FloatArray:
        """The calibration weights to use without a dev set."""

    def decode_trees(
        self, batch: Batch, inputs: Sequence[Encoding], beam_size: int, rank_count: int = 1, /
    ) -> list[Trees]:
        """Return the `rank_count` best trees of each sentence."""

    def restore_heads(self, batch: Batch, trees: Trees, /) -> Int32Array:
        """Return the heads to output."""

    def extract_calibration_features(
        self, batch: Batch, inputs: Sequence[Encoding], trees: Trees, /
    ) -> FloatArray: ...


@dataclasses.dataclass
class ParserStage:
    decoder: TreeDecoder
    beam_size: int = 1
    n_best: int | None = None
    calibration_weights: FloatArray | None = None  # With these, arcs get confidences.

    requires = Layer.WORD_VECTORS | Layer.TAGS
    provides = Layer.TREE

    def __post_init__(self) -> None:
        relations = self.decoder.relations
        self._relations = StringArray.from_strings(relations)
        self._relation_ids = np.unique(relations, return_inverse=True)[1]

    def annotate(self, batch: Batch, annotations: StageAnnotations) -> None:
        inputs = annotations.parser_inputs
        # Deprojectivization can make two trees equal, so decode spare ranks.
        rank_count = min(self.beam_size, 2 * self.n_best) if self.n_best else 1
        ranked = self.decoder.decode_trees(batch, inputs, self.beam_size, rank_count)
        heads = [self.decoder.restore_heads(batch, trees) for trees in ranked]
        confidences = [self._predict_confidences(batch, inputs, trees) for trees in ranked]
        if self.n_best is None:
            annotations.heads, labels = heads[0], ranked[0].labels
            annotations.confidences = confidences[0]
        else:
            all_heads, all_labels = np.array(heads), np.array([trees.labels for trees in ranked])
            probabilities = np.array([trees.probabilities for trees in ranked])
            arcs = all_heads * len(self._relation_ids) + self._relation_ids[all_labels]
            sentences, beam_ranks = _select_distinct_trees(batch, arcs, probabilities, self.n_best)
            words = annotations.repeat_sentences(sentences)
            cells = beam_ranks.repeat(annotations.batch.lengths), words
            annotations.heads, labels = all_heads[cells], all_labels[cells]
            annotations.ranks = np.arange(1, len(sentences) + 1) - sentences.searchsorted(sentences)
            annotations.probabilities = probabilities[beam_ranks, sentences]
            if self.calibration_weights is not None:
                annotations.confidences = np.array(confidences)[cells]
        annotations.columns[DEPREL] = self._relations.take(labels)

    def _predict_confidences(
        self, batch: Batch, inputs: Sequence[Encoding], trees: Trees
    ) -> Float64Array | None:
        if self.calibration_weights is None:
            return None
        features = self.decoder.extract_calibration_features(batch, inputs, trees)
        confidences = predict_confidences(features, self.calibration_weights)
        return np.nan_to_num(confidences).astype(np.float64).round(CONFIDENCE_DECIMALS)


def _select_distinct_trees(
    batch: Batch, arcs: IntArray, probabilities: FloatArray, n_best: int
) -> tuple[IntArray, IntArray]:
    """Return the sentence and the beam rank of each tree to output. `arcs` is [ranks, words]."""
    is_selected = probabilities > 0
    is_selected[0] = True
    for rank in range(1, len(arcs)):
        differs = np.logical_or.reduceat(arcs[:rank] != arcs[rank], batch.offsets[:-1], axis=1)
        is_selected[rank] &= differs.all(axis=0)
    is_selected &= is_selected.cumsum(axis=0) <= n_best
    sentences, ranks = is_selected.T.nonzero()
    return sentences, ranks
