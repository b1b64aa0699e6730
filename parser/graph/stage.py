"""Graph-based decoding: finds each sentence's best tree from a scorer's arc scores."""

from collections.abc import Sequence

import msgspec
import numpy as np

from parser.corpus.batch import Batch
from parser.corpus.scan import DEPREL, FORM
from parser.engine.embeddings import Encoding
from parser.engine.parser_stage import Trees
from parser.engine.weights import InvalidModelError
from parser.errors import InputError
from parser.graph.chu_liu_edmonds import chu_liu_edmonds
from parser.graph.config import GraphConfig
from parser.graph.eisner import eisner
from parser.graph.long_sentences import get_window_heads, join_window_trees, split_long_sentences
from parser.graph.marginals import arc_marginals
from parser.graph.scorer import ArcScorer
from parser.kernels.arrays import BoolArray, FloatArray, Int32Array, IntArray
from parser.kernels.hash_table import HashIndex

DECODERS = {"eisner": eisner, "chu-liu-edmonds": chu_liu_edmonds}
_EPSILON = 1e-6


class Relations(msgspec.Struct, frozen=True):
    """The label inventory. The first `on_root` labels are for the root's arc only."""

    names: list[str]
    on_root: int

    @staticmethod
    def from_batch(batch: Batch, heads: IntArray) -> tuple[Relations, IntArray]:
        """Return the inventory and each word's label ID."""
        column, names = batch.get_column(DEPREL), list[str]()
        labels = np.empty(batch.word_count, np.int64)
        for words in np.flatnonzero(heads == 0), np.flatnonzero(heads):
            types, first = HashIndex(column.take(words).compute_hashes()), len(names)
            labels[words] = first + types.ids
            names += column.take(words[types.first_indices]).to_list()
        if len(names) == first:
            raise batch.create_error(
                0, "every sentence has only one word, so there are no arcs to learn"
            )
        return Relations(names, first), labels

    def get_label_mask(self, heads: IntArray) -> BoolArray:
        """Return [words, labels]: the labels that each word's head allows."""
        allowed: BoolArray = (np.arange(len(self.names)) < self.on_root) == (heads == 0)[:, None]
        return allowed


class GraphParser:
    prior_weights = np.array([0, 0, -1, 1, 0])  # These weights give the model's own probability.

    def __init__(self, config: GraphConfig, relations: Relations, scorer: ArcScorer) -> None:
        if not 0 < relations.on_root < len(relations.names):
            raise InvalidModelError("its parser needs a root label and a non-root label")
        self._decoder, self._relations, self._scorer = DECODERS[config.decoder], relations, scorer
        self.relations = relations.names
        label_ids = {
            name: index for index, name in enumerate(relations.names) if index >= relations.on_root
        }
        self._joining_label = label_ids.get("parataxis", label_ids.get("dep", relations.on_root))

    def decode_trees(
        self, batch: Batch, inputs: Sequence[Encoding], beam_size: int, rank_count: int = 1
    ) -> list[Trees]:
        if beam_size > 1:
            raise InputError(
                "beam and n_best require a transition-based model; "
                "a graph-based model finds its single best tree exactly"
            )
        offsets = split_long_sentences(batch.get_column(FORM), batch.offsets)
        heads, labels = np.zeros((2, batch.word_count), np.int32)
        for words, score_matrices, score_labels in self._scorer.score(batch, inputs, offsets):
            group_heads = np.concatenate(
                [self._decoder(np.nan_to_num(matrix)) for matrix in score_matrices]
            )
            label_scores = self._mask_label_scores(score_labels(group_heads), group_heads)
            heads[words], labels[words] = group_heads, label_scores.argmax(axis=1)
        labels[join_window_trees(heads, offsets, batch.offsets)] = self._joining_label
        return [Trees(heads, labels)]

    def _mask_label_scores(self, scores: FloatArray, heads: IntArray) -> FloatArray:
        return np.where(self._relations.get_label_mask(heads), np.nan_to_num(scores), -np.inf)

    def restore_heads(self, batch: Batch, trees: Trees) -> Int32Array:
        return trees.heads

    def extract_calibration_features(
        self, batch: Batch, inputs: Sequence[Encoding], trees: Trees
    ) -> FloatArray:
        """Return [words, features], from each arc's marginal and its label's probability."""
        offsets = split_long_sentences(batch.get_column(FORM), batch.offsets)
        window_heads, is_joining_arc = get_window_heads(trees.heads, offsets, batch.offsets)
        arcs, labels = np.zeros((2, batch.word_count))
        for words, score_matrices, score_labels in self._scorer.score(batch, inputs, offsets):
            heads = window_heads[words]
            rows = (
                row for matrix in score_matrices for row in arc_marginals(np.nan_to_num(matrix))[1:]
            )
            arcs[words] = [row[head] for row, head in zip(rows, heads, strict=True)]
            scores = self._mask_label_scores(score_labels(heads), heads).astype(np.float64)
            labels[words] = 1 / np.exp(scores - scores.max(axis=1, keepdims=True)).sum(axis=1)
        arcs[is_joining_arc] = 0  # No model scored these.
        joint = arcs * labels
        log_complements = np.log(1 + _EPSILON - np.column_stack([arcs, labels, joint]))
        return np.column_stack(
            [log_complements, np.log(joint + _EPSILON), np.ones(batch.word_count)]
        )
