"""The interfaces of the components that `SentenceTask` trains jointly."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from torch import Tensor, nn

from parser.corpus.batch import Batch
from parser.engine.weights import Weights
from parser.kernels.arrays import BoolArray, IntArray
from parser.training.trainer import Step


class Minibatch(NamedTuple):
    words: IntArray  # Indices into the batch of the last `load_examples` call.
    offsets: IntArray  # The sentence boundaries in `words`.
    passage_offsets: IntArray  # The passage boundaries in `words`.
    step: Step


class Trainable(Protocol):
    """Vectors have the shape [2 + words, size], with NULL and ROOT first.

    Each implementation's constructor takes the initial model, if any, and starts from its weights.
    """

    metadata_fields: dict[str, Any]  # The component's fields of `ModelMetadata`.

    def export_weights(self) -> Weights:
        """Return the weights as the model file stores them."""


class TrainableEncoder(Trainable, Protocol):
    def load_examples(self, batch: Batch, rng: np.random.Generator) -> IntArray:
        """Return the boundaries, in sentences, of the passages that are encoded as a unit."""

    def compute_loss(self, word_vectors: Tensor, minibatch: Minibatch) -> tuple[Tensor, Tensor]:
        """Return the encoder's summed auxiliary loss, and the context vectors."""

    def get_learning_rates(self) -> dict[nn.Parameter, float]: ...


class TrainableParser(Trainable, Protocol):
    statistics: dict[str, int]

    def load_examples(self, batch: Batch) -> BoolArray:
        """Return a mask of the sentences that the parser can train on."""

    def compute_loss(self, vectors: Sequence[Tensor], minibatch: Minibatch) -> Tensor:
        """Return the summed loss. `vectors` has a table for each per-word feature group."""
