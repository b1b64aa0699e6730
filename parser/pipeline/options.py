"""The options that decide which stages run, and how."""

import dataclasses

import numpy as np

from parser.errors import InputError
from parser.transition.beam import MAX_BEAM_SIZE

_MIN_N_BEST_BEAM_SIZE = 8


@dataclasses.dataclass(frozen=True)
class ParseOptions:
    beam: int | None = None
    retag: bool = False
    confidence: bool = False
    n_best: int | None = None
    enhanced: bool = False
    offsets: bool = False  # Whether the output has TokenRange.

    def __post_init__(self) -> None:
        for name, value in ("beam", self.beam), ("n_best", self.n_best):
            is_valid = isinstance(value, int | np.integer) and 1 <= value <= MAX_BEAM_SIZE
            if value is not None and not is_valid:
                raise InputError(
                    f"{name} must be an integer from 1 to {MAX_BEAM_SIZE}, got {value!r}"
                )

    def get_beam_size(self, default: int) -> int:
        if self.n_best is None:
            return int(self.beam or default)
        return int(max(self.beam or max(default, _MIN_N_BEST_BEAM_SIZE), self.n_best, 2))
