"""Groups sequences of similar length, to reduce padding."""

import numpy as np

from parser.kernels.arrays import IntArray


def group_by_length(lengths: IntArray, max_cells: int, max_padding: int) -> list[IntArray]:
    """Return groups of indices into `lengths`, each with its longest sequence first."""
    order, starts, padding = np.argsort(-lengths, kind="stable"), [0], 0
    sorted_lengths = lengths[order].tolist()
    for index, length in enumerate(sorted_lengths):
        max_length = sorted_lengths[starts[-1]]
        padding += max_length - length
        cell_count = (index - starts[-1] + 1) * max_length
        if index and (padding > max_padding or cell_count > max_cells):
            starts.append(index)
            padding = 0
    return np.split(order, starts[1:])
