"""Validates matrices of arc scores."""

import numpy as np
from numpy.typing import ArrayLike

from parser.errors import InputError
from parser.kernels.arrays import Float64Array

MAX_WORDS = 2000
_MAX_MAGNITUDE = 1e100


def validate_scores(scores: ArrayLike) -> Float64Array:
    """Return a float64 copy in which a forbidden arc costs more than any tree can gain."""
    shape = np.shape(scores)
    if len(shape) != 2 or shape[0] != shape[1] or not 2 <= shape[0] <= MAX_WORDS + 1:
        raise InputError(
            f"scores must have the shape [words + 1, words + 1], for 1 to {MAX_WORDS:,} words, "
            f"got {list(shape)}"
        )
    copy = np.array(scores, np.float64, order="C")
    copy[0] = copy.flat[:: len(copy) + 1] = 0
    forbidden = copy == -np.inf
    copy[forbidden] = 0
    largest = np.abs(copy).max()
    if not largest < _MAX_MAGNITUDE:
        raise InputError(
            f"each score must be -inf or have a magnitude below {_MAX_MAGNITUDE:g}, got {largest:g}"
        )
    copy[forbidden] = -(2 * len(copy) * largest + 1000)
    return copy
