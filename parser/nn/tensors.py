"""Conversions between tensors, arrays and a model file's weights."""

import torch
from torch import Tensor, nn

from parser.engine.weights import Weights, validate_weights
from parser.kernels.arrays import Float32Array, FloatArray, IntArray, WeightArray
from parser.kernels.hash_table import ABSENT


def to_tensor(array: WeightArray, device: torch.device) -> Tensor:
    """Copy `array` to `device` without waiting for the device's queued work."""
    return torch.as_tensor(array).to(device, non_blocking=True)


def to_array(tensor: Tensor) -> Float32Array:
    return tensor.detach().float().cpu().numpy()


def to_float16_array(tensor: Tensor) -> FloatArray:
    """Model files store weights in half precision."""
    return tensor.detach().half().cpu().numpy()


def export_parameters(module: nn.Module) -> dict[str, WeightArray]:
    return {name: to_float16_array(value) for name, value in module.named_parameters()}


def load_parameters(
    module: nn.Module, weights: Weights, source_rows: dict[str, IntArray] | None = None
) -> None:
    """The inverse of `export_parameters`.

    For a parameter that has gained rows, `source_rows` has each row's index in `weights`.
    A new row, marked ABSENT, is initialized to the mean of the others.
    """
    for name, parameter in module.named_parameters():
        array = weights[name]
        if source_rows and name in source_rows:
            rows = source_rows[name]
            array, mean = array[rows], array.mean(axis=0, dtype="float32")
            array[rows == ABSENT] = mean
        values = validate_weights({name: array}, {name: tuple(parameter.shape)})[name]
        parameter.data.copy_(torch.tensor(values))
