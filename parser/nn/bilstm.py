"""The trainable counterpart of `BiLSTMEncoder`."""

import numpy as np
import torch
from torch import Tensor, nn

from parser.engine.config import BiLSTMConfig
from parser.engine.embeddings import FIRST_ENTRY
from parser.engine.weights import Weights, select_prefix
from parser.kernels.arrays import IntArray, WeightArray
from parser.nn.layers import apply_dropout, create_embedding_table, zero_null_row
from parser.nn.tensors import export_parameters, load_parameters, to_tensor

# Word vectors are small, to suit the cube activation; an LSTM learns faster from larger ones.
_INPUT_GAIN = 4.0


class BiLSTMNetwork(nn.Module):
    """Each direction is a separate LSTM, so that padding never precedes a word."""

    def __init__(self, config: BiLSTMConfig, size: int) -> None:
        super().__init__()
        self.config = config
        sizes = [size] + [2 * config.units] * (config.layers - 1)
        self.lstms = nn.ModuleList(nn.LSTM(size, config.units) for size in sizes for _ in range(2))
        self.special = create_embedding_table(FIRST_ENTRY, 2 * config.units, 0.1)

    def forward(self, vectors: Tensor, offsets: IntArray) -> Tensor:
        """The input and the output are [2 + words, size], with NULL and ROOT first."""
        lengths = np.diff(offsets)
        sentences = np.repeat(np.arange(len(lengths)), lengths)
        positions = np.arange(offsets[-1]) - offsets[sentences]
        # oneDNN compiles code for each distinct shape.
        step_count, width = _round_up_coarsely(int(lengths.max())), _round_up_coarsely(len(lengths))
        cells_by_direction = [
            to_tensor(steps * width + sentences, vectors.device)
            for steps in (positions, lengths[sentences] - 1 - positions)
        ]
        vectors = vectors[FIRST_ENTRY:] * _INPUT_GAIN
        for layer in range(self.config.layers):
            outputs = []
            for direction, cells in enumerate(cells_by_direction):
                grid = vectors.new_zeros(step_count * width, vectors.shape[1])
                grid = grid.index_copy(0, cells, vectors).view(step_count, width, -1)
                states, _ = self.lstms[2 * layer + direction](grid)
                outputs.append(states.view(step_count * width, -1).index_select(0, cells))
            vectors = apply_dropout(
                torch.cat(outputs, 1).float(), self.config.dropout, self.training
            )
        return torch.cat([zero_null_row(self.special), vectors])

    def export_weights(self) -> dict[str, WeightArray]:
        parameters = export_parameters(self)
        weights = {"special": parameters["special"]}
        for index in range(len(self.lstms)):
            lstm = select_prefix(parameters, f"lstms.{index}")
            weights[f"{index}.input"] = lstm["weight_ih_l0"] * _get_input_gain(index)
            weights[f"{index}.state"] = lstm["weight_hh_l0"]
            weights[f"{index}.bias"] = lstm["bias_ih_l0"] + lstm["bias_hh_l0"]
        return weights

    def load_weights(self, weights: Weights) -> None:
        """The inverse of `export_weights`."""
        parameters = {"special": weights["special"]}
        for index in range(len(self.lstms)):
            bias, prefix = weights[f"{index}.bias"], f"lstms.{index}"
            parameters |= {
                f"{prefix}.weight_ih_l0": weights[f"{index}.input"] / _get_input_gain(index),
                f"{prefix}.weight_hh_l0": weights[f"{index}.state"],
                f"{prefix}.bias_ih_l0": bias,
                f"{prefix}.bias_hh_l0": np.zeros_like(bias),
            }
        load_parameters(self, parameters)


def _round_up_coarsely(size: int) -> int:
    """Round up to four significant bits."""
    unit = 1 << max(0, size.bit_length() - 4)
    return -(-size // unit) * unit


def _get_input_gain(lstm_index: int) -> float:
    return _INPUT_GAIN if lstm_index < 2 else 1.0
