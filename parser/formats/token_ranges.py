"""UDPipe's `TokenRange=START:END` item of MISC."""

import numpy as np

from parser.corpus.annotations import Annotations
from parser.corpus.columns import join_rows, replace_misc_items
from parser.corpus.offsets import TextOffsets, compute_text_offsets
from parser.corpus.scan import MISC, NEWLINE
from parser.corpus.tokens import read_tokens
from parser.kernels.arrays import Int64Array
from parser.kernels.string_array import StringArray, make_read_only

_KEY = "TokenRange"


def add_token_ranges(annotations: Annotations) -> tuple[StringArray, StringArray]:
    """Return MISC for the words and for the multiword tokens. Only a token has a range."""
    batch, offsets = annotations.batch, compute_text_offsets(annotations)
    tokens = read_tokens(batch)
    starts = offsets.starts[tokens.first_words]
    ends = offsets.ends[tokens.first_words + tokens.sizes - 1]
    ranges = _format_ranges(starts, ends)
    word_tokens = np.arange(len(tokens.sizes)).repeat(tokens.sizes)
    word_ranges = ranges.take(word_tokens).mask_strings(~tokens.is_multiword[word_tokens])
    multiword_misc = batch.get_column(MISC, lines=tokens.lines[tokens.is_multiword])
    return (
        replace_misc_items(annotations.get_column(MISC), _KEY, word_ranges),
        replace_misc_items(multiword_misc, _KEY, ranges.take(tokens.is_multiword.nonzero()[0])),
    )


def add_word_ranges(annotations: Annotations, offsets: TextOffsets) -> StringArray:
    """Return MISC for a table, which has no rows for multiword tokens."""
    ranges = _format_ranges(offsets.starts, offsets.ends)
    return replace_misc_items(annotations.get_column(MISC), _KEY, ranges)


def _format_ranges(starts: Int64Array, ends: Int64Array) -> StringArray:
    columns = StringArray.from_integers(starts), StringArray.from_integers(ends)
    data = make_read_only(join_rows(columns, ord(":"), NEWLINE))
    line_ends = np.flatnonzero(data == NEWLINE).astype(np.int32)
    return StringArray(data, np.append(np.int32(0), line_ends + 1)[:-1], line_ends)
