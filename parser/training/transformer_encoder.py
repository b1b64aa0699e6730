"""Fine-tunes a pretrained encoder, partly on passages, so that it learns sentence boundaries."""

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from parser.corpus.batch import Batch
from parser.corpus.scan import FORM
from parser.corpus.tokens import read_tokens
from parser.corpus.treebank_text import PARAGRAPH_BREAK, get_token_separators
from parser.encoders.config import TransformerConfig
from parser.encoders.pretrained import build_empty_network, load_pretrained_encoder
from parser.engine.weights import Weights, require_component, select_prefix
from parser.kernels.arrays import IntArray
from parser.nn.tensors import export_parameters, load_parameters, to_tensor
from parser.pipeline.model import Model
from parser.training.protocols import Minibatch

_JOIN_PROBABILITY = 0.4  # That a run of sentences is one passage in an epoch.
_PASSAGE_WORDS = 70  # A passage ends with the sentence that reaches this length.
_BOUNDARY_LOSS_WEIGHT = 3.0


class TrainableTransformer(nn.Module):
    def __init__(self, config: TransformerConfig, initial_model: Model | None) -> None:
        super().__init__()
        self._config = config
        if initial_model:
            spec = require_component(initial_model.metadata.encoder_spec)
            self.network = build_empty_network(config, spec).train()
            load_parameters(self.network, select_prefix(initial_model.weights, "context"))
        else:
            self.network, spec = load_pretrained_encoder(config)
        self.metadata_fields = {"encoder_spec": spec}

    def load_examples(self, batch: Batch, rng: np.random.Generator) -> IntArray:
        tokens = read_tokens(batch)
        is_break = np.array([gap == PARAGRAPH_BREAK for gap in get_token_separators(batch, tokens)])
        starts_paragraph = is_break[tokens.first_words.searchsorted(batch.offsets[:-1]) - 1]
        probability = _JOIN_PROBABILITY if self._config.splitter_layers else 0
        starts, is_joined, word_count = [], [], 0
        for sentence, length in enumerate(batch.lengths.tolist()):
            if not sentence or starts_paragraph[sentence] or word_count >= _PASSAGE_WORDS:
                is_joining, word_count = rng.random() < probability, 0
            if not (is_joining and word_count):
                starts.append(sentence)
            is_joined.append(is_joining)
            word_count += length
        self._forms, self._is_joined = batch.get_column(FORM), np.repeat(is_joined, batch.lengths)
        self._ends_sentence = np.zeros(batch.word_count, np.float32)
        self._ends_sentence[batch.offsets[1:] - 1] = 1
        return np.array([*starts, batch.sentence_count])

    def compute_loss(self, word_vectors: Tensor, minibatch: Minibatch) -> tuple[Tensor, Tensor]:
        network, words, offsets = self.network, minibatch.words, minibatch.passage_offsets
        lower_states, top_states = network.encode_words(
            network.encoder, self._forms.take(words), offsets, [self._config.splitter_layers, -1]
        )
        weights = self._is_joined[words] * np.float32(_BOUNDARY_LOSS_WEIGHT)
        weights[offsets[1:] - 1] = 0
        loss = functional.binary_cross_entropy_with_logits(
            network.score_boundaries(lower_states),
            to_tensor(self._ends_sentence[words], top_states.device),
            to_tensor(weights, top_states.device),
            reduction="sum",
        )
        return loss, network.project_states(top_states)

    def get_learning_rates(self) -> dict[nn.Parameter, float]:
        return self.network.get_learning_rates()

    def export_weights(self) -> Weights:
        return export_parameters(self.network)
