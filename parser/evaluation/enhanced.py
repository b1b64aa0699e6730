"""Compares the enhanced graphs in the DEPS column, as `udeval` does for ELAS and EULAS.

Like that scorer, it ignores empty nodes and the edges that they head.
"""

import re
from collections import Counter

import numpy as np

from parser.corpus.annotations import Annotations
from parser.corpus.scan import DEPS
from parser.kernels.arrays import BoolArray, IntArray

ROOT = -1

type Edge = tuple[int, int, str]  # Dependent and head as word indices in the batch, and relation.

_EDGE = re.compile(r"(\d{1,9})(\.\d+)?:(.+)")
_SUBTYPES = re.compile(r":[^>]*")  # `>` separates the steps of a path through empty nodes.


def read_enhanced_edges(annotations: Annotations) -> list[Edge]:
    """Return the edges between words, or [] if DEPS has no graph (as in CoNLL-X)."""
    batch, column = annotations.batch, annotations.get_column(DEPS)
    words = np.flatnonzero(~column.get_blank_mask())
    values = column.take(words).to_list()
    if not any(":" in value for value in values):
        return []
    sentences = batch.offsets.searchsorted(words, "right") - 1
    starts, lengths = batch.offsets[sentences].tolist(), batch.lengths[sentences].tolist()
    edges = []
    for word, value, start, length in zip(words.tolist(), values, starts, lengths, strict=True):
        for item in value.split("|"):
            match = _EDGE.fullmatch(item)
            if not match or (head := int(match[1])) > length:
                message = (
                    f"DEPS item must be HEAD:RELATION with HEAD from 0 to {length}, got {item!r}"
                )
                raise batch.create_error(word, message)
            if not match[2]:
                edges.append((word, start + head - 1 if head else ROOT, match[3]))
    return edges


def count_edges(
    edges: list[Edge], gold_indices: IntArray, is_scored: BoolArray, with_subtypes: bool
) -> Counter[Edge]:
    """Count the edges into scored words, with both ends mapped by `gold_indices`."""
    indices, scored = gold_indices.tolist(), is_scored.tolist()
    return Counter(
        (indices[word], indices[head], relation if with_subtypes else _SUBTYPES.sub("", relation))
        for word, head, relation in edges
        if scored[word]
    )
