"""What the stages predict for a batch, as arrays. Output formats serialize it once, at the end."""

import dataclasses
import functools
import re
from collections.abc import Sequence

import numpy as np

from parser.corpus.batch import Batch
from parser.corpus.columns import concatenate_columns, create_blank_column, replace_misc_items
from parser.corpus.comments import Comments
from parser.corpus.scan import DEPS, HEAD, MISC
from parser.corpus.trees import read_heads
from parser.kernels.arrays import Float64Array, Int32Array, IntArray
from parser.kernels.string_array import StringArray, expand_ranges

CONFIDENCE_KEY = "Confidence"
CONFIDENCE_DECIMALS = 3

_SENTENCE_ID = re.compile(r"^# *sent_id *= *\S+")
_NEW_SECTION = re.compile(r"# *new(doc|par)\b")
_RANK_LINES = re.compile(r"# rank = \d+\n# probability = [\d.e+-]+")


@dataclasses.dataclass(eq=False)
class Annotations:
    """A column that no stage predicted is read from `batch`, which never changes."""

    batch: Batch
    columns: dict[int, StringArray] = dataclasses.field(default_factory=dict)  # By CoNLL-U column.
    heads: Int32Array | None = None  # [words]
    confidences: Float64Array | None = None  # [words], rounded to CONFIDENCE_DECIMALS.
    # For the n best trees, where `batch` repeats a sentence once per tree.
    ranks: IntArray | None = None  # [sentences], from 1.
    probabilities: Float64Array | None = None  # [sentences]
    source_sentences: IntArray | None = None  # [sentences]: indices in the batch as it was read.

    def get_heads(self) -> Int32Array:
        """Return the predicted heads, or else the input's, which must form trees."""
        return read_heads(self.batch) if self.heads is None else self.heads

    def get_column(self, column: int) -> StringArray:
        """Return each word's value in a CoNLL-U column, as the output has it."""
        predicted = self.get_predicted_column(column)
        return self.batch.get_column(column) if predicted is None else predicted

    def get_predicted_column(self, column: int) -> StringArray | None:
        """Like `get_column`, but return None for a column that is the input's."""
        if column in self.columns or self.heads is None:
            return self.columns.get(column)
        if column == HEAD:
            return StringArray.from_integers(self.heads)
        if column == DEPS:  # The input's enhanced graph would contradict the new tree.
            return create_blank_column(self.batch.word_count)
        return self._get_predicted_misc() if column == MISC else None

    def get_comments(self) -> Comments:
        """Return the input's comments, with the ranks of these trees instead of earlier ones."""
        comments = Comments.from_batch(self.batch)
        has_stale_ranks = self.heads is not None and self.batch.has_substring(b"# rank = ")
        if self.ranks is None and not has_stale_ranks:
            return comments
        groups = list(map(_remove_rank_lines, comments.to_lists()))
        if self.ranks is not None and self.probabilities is not None:
            for lines, rank, probability in zip(
                groups, self.ranks, self.probabilities, strict=False
            ):
                if rank > 1:
                    lines[:] = [
                        _SENTENCE_ID.sub(rf"\g<0>.{rank}", line)
                        for line in lines
                        if not _NEW_SECTION.match(line)
                    ]
                lines[:0] = f"# rank = {rank}", f"# probability = {probability:.4g}"
        return Comments.from_lists(groups)

    def repeat_sentences(self, sentences: IntArray) -> IntArray:
        """Replace the batch by its sentences at these indices. Return their words' old indices."""
        words, _ = expand_ranges(self.batch.offsets, sentences)
        self.batch, self.source_sentences = self.batch.take_sentences(sentences), sentences
        self.columns = {index: column.take(words) for index, column in self.columns.items()}
        return words

    def _get_predicted_misc(self) -> StringArray | None:
        if self.confidences is not None:
            steps = np.rint(self.confidences * 10**CONFIDENCE_DECIMALS).astype(np.int32)
            values = _format_confidences().take(steps)
            return replace_misc_items(self.batch.get_column(MISC), CONFIDENCE_KEY, values)
        if self.batch.has_substring(CONFIDENCE_KEY.encode()):  # They describe the input's arcs.
            return replace_misc_items(self.batch.get_column(MISC), CONFIDENCE_KEY, None)
        return None


def concatenate_annotations(
    batch: Batch, parts: Sequence[Annotations], first_sentences: Sequence[int]
) -> Annotations:
    """Join the annotations of consecutive slices of `batch`, which start at `first_sentences`."""
    result = Annotations(batch)
    sources = [
        part.source_sentences + first
        for part, first in zip(parts, first_sentences, strict=True)
        if part.source_sentences is not None
    ]
    if sources:
        result.repeat_sentences(np.concatenate(sources))
    for column in {column for part in parts for column in part.columns}:
        result.columns[column] = concatenate_columns([part.get_column(column) for part in parts])
    for name in "heads", "confidences", "ranks", "probabilities":
        if getattr(parts[0], name) is not None:
            setattr(result, name, np.concatenate([getattr(part, name) for part in parts]))
    return result


@functools.cache
def _format_confidences() -> StringArray:
    scale = 10**CONFIDENCE_DECIMALS
    return StringArray.from_strings(
        f"{step / scale:.{CONFIDENCE_DECIMALS}f}" for step in range(scale + 1)
    )


def _remove_rank_lines(lines: list[str]) -> list[str]:
    """Remove the pair of lines that n-best output has. A lone `# rank` is the user's."""
    for index in range(len(lines) - 1):
        if _RANK_LINES.fullmatch(f"{lines[index]}\n{lines[index + 1]}"):
            return lines[:index] + lines[index + 2 :]
    return lines
