"""Trains the BiLSTM encoder, which learns only from the tagger's and the parser's losses."""

from typing import Any

import numpy as np
from torch import Tensor, nn

from parser.corpus.batch import Batch
from parser.engine.config import BiLSTMConfig
from parser.engine.weights import select_prefix
from parser.kernels.arrays import IntArray
from parser.nn.bilstm import BiLSTMNetwork
from parser.pipeline.model import Model
from parser.training.protocols import Minibatch


class TrainableBiLSTM(BiLSTMNetwork):
    def __init__(self, config: BiLSTMConfig, size: int, initial_model: Model | None) -> None:
        super().__init__(config, size)
        self.metadata_fields: dict[str, Any] = {}
        if initial_model:
            self.load_weights(select_prefix(initial_model.weights, "context"))

    def load_examples(self, batch: Batch, rng: np.random.Generator) -> IntArray:
        return np.arange(batch.sentence_count + 1)

    def compute_loss(self, word_vectors: Tensor, minibatch: Minibatch) -> tuple[Tensor, Tensor]:
        return word_vectors.new_zeros(()), self(word_vectors, minibatch.offsets)

    def get_learning_rates(self) -> dict[nn.Parameter, float]:
        return {}
