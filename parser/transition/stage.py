"""The transition-based decoder of the parsing stage."""

from collections.abc import Sequence

import numpy as np

from parser.corpus.batch import Batch
from parser.engine.embeddings import Encoding
from parser.engine.parser_stage import Trees
from parser.engine.weights import Weights
from parser.kernels.arrays import Float64Array, FloatArray, Int32Array
from parser.transition import beam, confidence, greedy
from parser.transition.architecture import ParserArchitecture, create_decoder_state
from parser.transition.configuration import WORD_IDS
from parser.transition.constraints import build_constraint_tables
from parser.transition.gold import build_oracle_trees
from parser.transition.labels import Deprojectivizer

MAX_BEAM_CELLS = 2_000_000  # Sentence length times beam size. This bounds memory to a few GB.


class TransitionParser:
    prior_weights = np.zeros(confidence.CALIBRATION_FEATURE_COUNT)

    def __init__(
        self,
        architecture: ParserArchitecture,
        weights: Weights,
        cached_vectors: Sequence[FloatArray],
        upos_by_tag: Sequence[str] = (),
    ) -> None:
        """`upos_by_tag` has the UPOS of each cached tag id, if the model's tags include UPOS."""
        self.architecture = architecture
        self.scorer = architecture.create_scorer(weights, cached_vectors)
        inventory = architecture.label_inventory
        self.relations = ["_", *(label.relation for label in inventory.labels)]
        self._deprojectivizer = Deprojectivizer(inventory.labels)
        if inventory.constraints:
            is_lifted = [False, *(bool(label.original_head_relation) for label in inventory.labels)]
            tag_field = WORD_IDS + len(cached_vectors) - 1
            tables = build_constraint_tables(
                inventory.constraints, self.relations, np.array(is_lifted), upos_by_tag, tag_field
            )
            self.scorer = self.scorer._replace(constraints=tables)

    def decode_trees(
        self, batch: Batch, inputs: Sequence[Encoding], beam_size: int, rank_count: int = 1
    ) -> list[Trees]:
        """Return the `rank_count` best trees of each sentence. A `beam_size` of 1 is greedy."""
        heads, labels = np.zeros((2, rank_count, batch.word_count), np.int32)
        if beam_size == 1:
            state = create_decoder_state(self.scorer, inputs, batch.offsets)
            greedy.decode_greedy(self.scorer, state, heads[0], labels[0])
            return [Trees(heads[0], labels[0])]
        max_length = MAX_BEAM_CELLS // beam_size
        for sentence in np.flatnonzero(batch.lengths > max_length):
            raise batch.create_error(
                batch.offsets[sentence],
                f"a beam of {beam_size} allows at most {max_length:,} words per sentence, "
                f"got {batch.lengths[sentence]:,}; use a narrower beam",
            )
        state = create_decoder_state(self.scorer, inputs, batch.offsets, beam_size)
        scores = np.full((beam_size, batch.sentence_count), -np.inf)
        beam.decode_beam(self.scorer, state, beam.create_beam(beam_size), heads, labels, scores)
        weights = np.exp(scores - scores[0])
        probabilities = np.maximum(weights / weights.sum(axis=0), 1e-300) * (scores > -np.inf)
        return list(map(Trees, heads, labels, probabilities[:rank_count], strict=True))

    def restore_heads(self, batch: Batch, trees: Trees) -> Int32Array:
        return self._deprojectivizer.restore_heads(trees.heads, trees.labels, batch.offsets)

    def extract_calibration_features(
        self, batch: Batch, inputs: Sequence[Encoding], trees: Trees
    ) -> Float64Array:
        parsed_words = build_oracle_trees(trees.heads, trees.labels, batch.offsets)
        state = create_decoder_state(self.scorer, inputs, batch.offsets)
        return confidence.extract_calibration_features(self.scorer, state, parsed_words)
