"""The protocol between an arc scorer and the graph-based stage."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

from parser.corpus.batch import Batch
from parser.engine.embeddings import Encoding
from parser.kernels.arrays import Float32Array, IntArray


class ScoredArcs(NamedTuple):
    """Scores for a group of a batch's sentences."""

    words: IntArray  # The words' indices in the batch.
    score_matrices: list[Float32Array]  # For each sentence, `scores[dependent, head]`.
    score_labels: Callable[[IntArray], Float32Array]  # Maps the words' heads to [words, labels].


class ArcScorer(Protocol):
    def score(
        self, batch: Batch, inputs: Sequence[Encoding], offsets: IntArray
    ) -> Iterator[ScoredArcs]:
        """Score each range of words that `offsets` delimit as one sentence."""
