"""A pretrained Hugging Face transformer as the context encoder."""

import re
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from parser.encoders.config import TransformerConfig
from parser.encoders.subwords import build_subword_windows
from parser.engine.embeddings import FIRST_ENTRY
from parser.kernels.arrays import IntArray
from parser.kernels.string_array import StringArray, expand_ranges
from parser.nn.bucketing import group_by_length
from parser.nn.layers import apply_dropout, create_embedding_table, zero_null_row

# (max_cells, max_padding) of a batch. Padding is costly on a CPU, and small batches on a GPU.
_CPU_BATCH_LIMITS, _GPU_BATCH_LIMITS = (2048, 40), (32768, 8192)
_LAYER_NUMBER = re.compile(r"\.(\d+)\.")


class _FastDropout(nn.Module):
    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, values: Tensor) -> Tensor:
        return apply_dropout(values, self.rate, self.training)


class TransformerNetwork(nn.Module):
    def __init__(self, config: TransformerConfig, encoder: Any, tokenizer: Any) -> None:
        super().__init__()
        self.config, self.encoder, self.tokenizer = config, encoder, tokenizer
        width = encoder.config.hidden_size
        self.projection = nn.Linear(width, config.size, bias=False)
        self.special = create_embedding_table(FIRST_ENTRY, config.size, 0.5)
        self.splitter = nn.Sequential(nn.Linear(2 * width, 128), nn.GELU(), nn.Linear(128, 1))
        for module in list(encoder.modules()):
            for name, child in module.named_children():
                if type(child) is nn.Dropout and name == "dropout":
                    dropout = _FastDropout(config.dropout)
                    # Attention reads the rate from here; without dropout it has a fused kernel.
                    dropout.p = 0.0  # type: ignore[assignment]
                    setattr(module, name, dropout)

    def get_learning_rates(self) -> dict[nn.Parameter, float]:
        """Return rates that decay from the top layer down, and freeze `frozen_layers`."""
        config = self.config
        rates = dict.fromkeys(self.projection.parameters(), config.learning_rate)
        for name, parameter in self.encoder.named_parameters():
            layer = int(match[1]) if (match := _LAYER_NUMBER.search(name)) else -1
            parameter.requires_grad_(layer >= config.frozen_layers)
            depth = config.layers - 1 - layer
            rates[parameter] = config.learning_rate * config.layer_decay**depth
        return rates

    def encode_words(
        self, encoder: Any, forms: StringArray, offsets: IntArray, layers: list[int]
    ) -> list[Tensor]:
        """Return [words, width] for each of `layers`: the mean of the first and last subword."""
        windows = build_subword_windows(self.tokenizer, forms, offsets, self.config.window)
        lengths, device = np.diff(windows.offsets), self.special.device
        rows, outputs, row_count = np.empty(len(windows.ids), np.int64), [], 0
        for group in group_by_length(
            lengths, *(_CPU_BATCH_LIMITS if device.type == "cpu" else _GPU_BATCH_LIMITS)
        ):
            is_unpadded = np.arange(lengths[group[0]]) < lengths[group, None]
            subwords = expand_ranges(windows.offsets, group)[0]
            ids = np.full(is_unpadded.shape, encoder.config.pad_token_id or 0)
            ids[is_unpadded], rows[subwords] = (
                windows.ids[subwords],
                row_count + np.flatnonzero(is_unpadded),
            )
            result = encoder(
                input_ids=torch.as_tensor(ids, device=device),
                attention_mask=torch.as_tensor(is_unpadded, device=device).long(),
                output_hidden_states=layers != [-1],
            )
            states = result.hidden_states or [result.last_hidden_state]
            outputs.append([states[layer].flatten(0, 1) for layer in layers])
            row_count += is_unpadded.size
        indices = torch.as_tensor(rows[windows.word_indices].ravel(), device=device)
        return [
            torch.cat(layer_states).index_select(0, indices).unflatten(0, (-1, 2)).mean(1)
            for layer_states in zip(*outputs, strict=True)
        ]

    def project_states(self, top_layer: Tensor) -> Tensor:
        """[2 + words, size], with NULL and ROOT first."""
        vectors = self.projection(apply_dropout(top_layer, self.config.dropout, self.training))
        return torch.cat([zero_null_row(self.special), vectors.float()])

    def score_boundaries(self, states: Tensor) -> Tensor:
        """[words]: the log-odds that a sentence ends between each word and the next."""
        scores: Tensor = self.splitter(torch.cat([states, states.roll(-1, 0)], dim=1))
        return scores[:, 0].float()
