"""Parameter initialization and dropout."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from parser.engine.embeddings import NULL


def create_uniform_parameter(shape: Sequence[int], limit: float) -> nn.Parameter:
    return nn.Parameter(torch.empty(*shape).uniform_(-limit, limit))


def create_embedding_table(row_count: int, size: int, limit: float) -> nn.Parameter:
    table = create_uniform_parameter((row_count, size), limit)
    table.data[NULL] = 0
    return table


def zero_null_row(table: Tensor) -> Tensor:
    """Keep NULL's vector at zero, so that the decoder can skip absent input features."""
    return functional.pad(table[1:], (0, 0, 1, 0))


def apply_dropout(values: Tensor, rate: float, training: bool) -> Tensor:
    """Dropout from random bytes, which on a CPU is several times as fast as PyTorch's."""
    if not training or rate == 0:
        return values
    if not values.is_cpu:
        return functional.dropout(values, rate)
    threshold = round(rate * 256)
    noise = torch.empty(-(-values.numel() // 8), dtype=torch.int64, device=values.device)
    noise = noise.random_(-(2**63), None).view(torch.uint8)[: values.numel()].view(values.shape)
    scale = np.float32(256 / max(1, 256 - threshold))
    return values * torch.from_numpy((noise.numpy() >= threshold) * scale).to(values.dtype)
