"""Named arrays, and their validation before any kernel reads them."""

from collections.abc import Mapping

import numpy as np

from parser.errors import InputError
from parser.kernels.arrays import UInt64Array, WeightArray

Weights = Mapping[str, WeightArray]
Shapes = dict[str, tuple[int, ...]]


class InvalidModelError(InputError):
    """A model's metadata and weights are inconsistent."""

    def __str__(self) -> str:
        return f"the model is corrupt: {self.message}"


def require_component[Component](value: Component | None) -> Component:
    if value is None:
        raise InvalidModelError("its metadata lacks a component that its config requires")
    return value


def select_prefix(weights: Weights, name: str) -> dict[str, WeightArray]:
    """Return the weights whose names start with `name` and a dot, without that prefix."""
    prefix = name + "."
    return {key[len(prefix) :]: array for key, array in weights.items() if key.startswith(prefix)}


def merge_with_prefixes(**components: Weights) -> dict[str, WeightArray]:
    return {
        f"{name}.{key}": array
        for name, weights in components.items()
        for key, array in weights.items()
    }


def validate_weights(weights: Weights, shapes: Shapes) -> dict[str, WeightArray]:
    """Return the weights in `shapes` as float32. Kernels rely on this check for their bounds."""
    for name, shape in shapes.items():
        if name not in weights or weights[name].shape != shape:
            raise InvalidModelError(f"its weights {name!r} do not have the shape {shape}")
    floats = {name: weights[name].astype(np.float32, copy=False) for name in shapes}
    for name, array in floats.items():
        if not np.isfinite(array).all():
            raise InvalidModelError(f"its weights {name!r} are not all finite")
    return floats


def validate_hashes(weights: Weights) -> UInt64Array:
    hashes = weights.get("keys")
    if hashes is None or hashes.dtype != np.uint64 or hashes.ndim != 1:
        raise InvalidModelError("its weights 'keys' are not a vector of uint64 hashes")
    return hashes
