"""The spans between boundaries. Each is one word, or a multiword token that a table expands."""

from typing import NamedTuple

import numpy as np

from parser.kernels.arrays import BoolArray, Int32Array, UInt8Array
from parser.kernels.jit import kernel
from parser.kernels.string_array import StringArray
from parser.kernels.unicode import SPACE
from parser.segmentation.boundaries import NO_BOUNDARY, PARAGRAPH, TOKEN
from parser.segmentation.graphemes import PARAGRAPH_SPACE, Graphemes


class TokenSpans(NamedTuple):
    starts: Int32Array  # Grapheme indices.
    ends: Int32Array
    boundaries: UInt8Array  # The type after each span: WORD, TOKEN, SENTENCE or PARAGRAPH.
    has_space_after: BoolArray

    def get_forms(self, graphemes: Graphemes) -> StringArray:
        offsets = graphemes.normalized_starts
        return StringArray(graphemes.normalized, offsets.take(self.starts), offsets.take(self.ends))

    def get_paragraph_offsets(self) -> Int32Array:
        paragraph_ends = (self.boundaries == PARAGRAPH).nonzero()[0]
        offsets = np.zeros(len(paragraph_ends) + 1, np.int32)
        offsets[1:] = paragraph_ends + 1
        return offsets


def find_tokens(graphemes: Graphemes, boundaries: UInt8Array) -> TokenSpans:
    """`boundaries` has the boundary type before each grapheme."""
    count = np.count_nonzero(boundaries)
    starts, ends = np.empty((2, count), np.int32)
    tokens = TokenSpans(starts, ends, np.empty(count, np.uint8), np.empty(count, bool))
    _find_tokens(graphemes.classes, boundaries, *tokens)
    return tokens


@kernel
def _find_tokens(
    classes: UInt8Array,
    boundaries: UInt8Array,
    starts: Int32Array,
    ends: Int32Array,
    token_boundaries: UInt8Array,
    has_space_after: BoolArray,
) -> None:
    index = 0
    for token in range(len(starts)):
        while boundaries[index] == NO_BOUNDARY:
            index += 1
        starts[token], index = index, index + 1
        while boundaries[index] == NO_BOUNDARY and classes[index] < PARAGRAPH_SPACE:
            index += 1
        if classes[index] >= PARAGRAPH_SPACE:
            ends[token], token_boundaries[token], has_space_after[token] = index, PARAGRAPH, True
        else:
            has_space = classes[index - 1] == SPACE
            ends[token], has_space_after[token] = index - has_space, has_space
            # The words of a multiword token have no space between them.
            token_boundaries[token] = max(boundaries[index], TOKEN * has_space)
