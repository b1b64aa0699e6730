"""Training text as a sequence of segments: the spans that the tokenizer should find."""

import dataclasses
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parser.corpus.batch import Batch
from parser.corpus.chunking import read_chunks
from parser.corpus.scan import FORM
from parser.corpus.tokens import read_tokens
from parser.corpus.treebank_text import PARAGRAPH_BREAK, get_token_separators
from parser.io.files import FilePath
from parser.kernels.arrays import Int64Array, UInt8Array
from parser.segmentation.boundaries import (
    NO_BOUNDARY,
    PARAGRAPH,
    SENTENCE,
    TOKEN,
    WORD,
    find_space_boundaries,
)
from parser.segmentation.graphemes import Graphemes, find_graphemes

_MAX_PRETOKENIZED_FRACTION = 0.02  # Of tokens without a space after them.


class AlignedText(NamedTuple):
    graphemes: Graphemes
    boundaries: UInt8Array  # The gold boundary type before each grapheme.
    segment_starts: Int64Array  # Grapheme indices.
    sentence_starts: Int64Array  # [sentences + 1], grapheme indices


@dataclasses.dataclass
class SegmentedText:
    """A segment is a word, or a multiword token that is not its words joined."""

    forms: list[str] = dataclasses.field(default_factory=list)
    separators: list[str] = dataclasses.field(default_factory=list)  # After each segment.
    boundaries: list[int] = dataclasses.field(default_factory=list)  # WORD, TOKEN or SENTENCE.
    expansions: dict[int, list[str]] = dataclasses.field(default_factory=dict)  # By index.

    def append_segment(self, form: str, separator: str, boundary: int) -> None:
        self.forms.append(form)
        self.separators.append(separator)
        self.boundaries.append(boundary)

    def append_text(self, other: SegmentedText) -> None:
        """Append `other` as a new paragraph."""
        if self.forms:
            self.separators[-1] = PARAGRAPH_BREAK
        self.expansions |= {
            len(self.forms) + index: words for index, words in other.expansions.items()
        }
        self.forms += other.forms
        self.separators += other.separators
        self.boundaries += other.boundaries

    def truncate_text(self, segment_count: int) -> SegmentedText:
        """Return the complete sentences among the first `segment_count` segments."""
        end = min(segment_count, len(self.forms))
        while end and self.boundaries[end - 1] != SENTENCE:
            end -= 1
        expansions = {index: words for index, words in self.expansions.items() if index < end}
        return SegmentedText(
            self.forms[:end], self.separators[:end], self.boundaries[:end], expansions
        )

    def get_sentence_offsets(self) -> Int64Array:
        return np.flatnonzero(np.array([SENTENCE, *self.boundaries]) == SENTENCE)

    def to_text(self) -> str:
        return "".join(map(str.__add__, self.forms, self.separators, strict=True))

    def align_graphemes(self) -> AlignedText:
        parts = list(map(str.encode, map(str.__add__, self.forms, self.separators, strict=True)))
        graphemes = find_graphemes([b"".join(parts)], 2)
        sizes = np.fromiter(map(len, parts), np.int64, len(parts))
        starts = graphemes.starts.searchsorted(np.cumsum(sizes) - sizes, side="right") - 1
        boundaries = np.zeros(len(graphemes.classes), np.uint8)
        boundaries[starts[1:]] = self.boundaries[:-1]
        boundaries[graphemes.symbols == ord(" ")] = NO_BOUNDARY  # A form may begin with a space.
        boundaries[find_space_boundaries(graphemes) == PARAGRAPH] = PARAGRAPH
        sentence_starts = np.append(starts, len(boundaries))[self.get_sentence_offsets()]
        return AlignedText(graphemes, boundaries, starts, sentence_starts)


def join_texts(texts: Sequence[SegmentedText]) -> SegmentedText:
    joined = SegmentedText()
    for text in texts:
        joined.append_text(text)
    return joined


def read_segmented_text(batch: Batch, rng: np.random.Generator | None = None) -> SegmentedText:
    """With `rng`, restore at random the natural spacing that some treebanks omit."""
    tokens, words = read_tokens(batch), batch.get_column(FORM).to_list()
    forms = batch.get_column(FORM, lines=tokens.lines).to_list()
    separators = get_token_separators(batch, tokens)
    last_tokens = tokens.first_words.searchsorted(batch.offsets[1:]) - 1
    if rng:
        _vary_spacing(forms, separators, last_tokens.tolist(), rng)
    boundaries = np.full(len(forms), TOKEN)
    boundaries[last_tokens] = SENTENCE
    text = SegmentedText()
    for form, separator, boundary, first, size in zip(
        forms,
        separators,
        boundaries.tolist(),
        tokens.first_words.tolist(),
        tokens.sizes.tolist(),
        strict=True,
    ):
        if size > 1:
            token_words = words[first : first + size]
            if "".join(token_words) == form and " " not in form:
                for word in token_words[:-1]:
                    text.append_segment(word, "", WORD)
                form = token_words[-1]
            else:
                text.expansions[len(text.forms)] = token_words
        text.append_segment(form, separator, boundary)
    return text


def sample_segmented_text(
    paths: Sequence[FilePath], word_limit: int, rng: np.random.Generator
) -> SegmentedText:
    """Read about `word_limit` words of CoNLL-U, in equal parts from the start of each file."""
    text = SegmentedText()
    for position, index in enumerate(rng.permutation(len(paths)).tolist()):
        quota = len(text.forms) + (word_limit - len(text.forms)) / (len(paths) - position)
        for chunk in filter(None, read_chunks(paths[index])):
            if len(text.forms) >= quota:
                break
            if (batch := Batch(chunk)).word_count:
                text.append_text(read_segmented_text(batch))
    return text


def is_unspaced_script(separators: list[str]) -> bool:
    return 2 * separators.count("") > len(separators)


def _vary_spacing(
    forms: list[str], separators: list[str], last_tokens: list[int], rng: np.random.Generator
) -> None:
    if is_unspaced_script(separators):  # Such text has a space between only some sentences.
        for token in last_tokens:
            if separators[token] != PARAGRAPH_BREAK:
                separators[token] = " " if rng.random() < 0.5 else ""
    elif separators.count("") < _MAX_PRETOKENIZED_FRACTION * len(separators):
        for token in np.flatnonzero(rng.random(len(forms) - 1) < 0.5).tolist():
            left, right = (unicodedata.category(form[0]) for form in forms[token : token + 2])
            if separators[token] == " " and (left in ("Ps", "Pi") or right in ("Po", "Pe", "Pf")):
                separators[token] = ""
