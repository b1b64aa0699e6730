"""The character offsets of words in their documents."""

from typing import NamedTuple

import numpy as np

from parser.corpus.annotations import Annotations
from parser.corpus.detokenize import detokenize_batch
from parser.kernels.arrays import Int64Array
from parser.kernels.string_array import StringArray


class TextOffsets(NamedTuple):
    texts: StringArray  # Each sentence, from its first token to its last.
    padded_texts: StringArray  # The same, with the surrounding white space.
    starts: Int64Array  # For each word, in its document; without one, in its padded text.
    ends: Int64Array
    local_starts: Int64Array  # For each word, in its sentence's text.
    local_ends: Int64Array


def compute_text_offsets(annotations: Annotations) -> TextOffsets:
    batch = annotations.batch
    text = detokenize_batch(batch)
    starts, ends = text.starts.astype(np.int64), text.ends.astype(np.int64)
    padding = starts.take(batch.offsets[:-1]).repeat(batch.lengths)
    local_starts, local_ends = starts - padding, ends - padding
    if batch.origin:
        document_ids, _, first_offset, source_spans = batch.origin
        # An alternative tree repeats the text of the sentence before it.
        is_new = True if annotations.ranks is None else annotations.ranks == 1
        sentence_starts = np.cumsum(text.lengths * is_new, dtype=np.int64) - text.lengths
        sentence_starts += first_offset - sentence_starts[document_ids.searchsorted(document_ids)]
        shifts = sentence_starts.repeat(batch.lengths)
        starts, ends = starts + shifts, ends + shifts
        for document, spans in source_spans.items():
            words = slice(*batch.offsets[document_ids.searchsorted([document, document + 1])])
            starts[words], ends[words] = spans[starts[words], 0], spans[ends[words] - 1, 1]
    return TextOffsets(text.texts, text.padded_texts, starts, ends, local_starts, local_ends)
