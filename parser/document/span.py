"""Consecutive words of one sentence."""

from typing import SupportsIndex, overload

from parser.document.word import Word


class Span(list[Word]):
    """A list of consecutive words: a slice of a `Sentence`, a subtree or a noun chunk.

    `start`, `end` and `root` raise IndexError for an empty span.
    """

    @property
    def words(self) -> list[Word]:
        """The words, as a plain list."""
        return list(self)

    @property
    def text(self) -> str:
        """The text from the first word to the last, as the input had it."""
        if not self:
            return ""
        sentence = self[0].sentence
        offsets, base = sentence.store.text_offsets, sentence.first_word - 1
        start, end = offsets.local_starts[base + self[0].id], offsets.local_ends[base + self[-1].id]
        return sentence.text[start:end]

    @property
    def start(self) -> int:
        """The offset of the first character in the document's text."""
        return self[0].start

    @property
    def end(self) -> int:
        """The offset after the last character."""
        return self[-1].end

    @property
    def root(self) -> Word:
        """The word whose head is outside the span; of several, the one nearest the tree's root."""
        ids = range(self[0].id, self[-1].id + 1)
        candidates = [word for word in self if word.head not in ids] or self.words
        return min(candidates, key=lambda word: len(word.ancestors))

    @overload
    def __getitem__(self, index: SupportsIndex) -> Word: ...
    @overload
    def __getitem__(self, index: slice) -> Span: ...
    def __getitem__(self, index: SupportsIndex | slice) -> Word | list[Word]:
        return (
            slice_words(self.words, index)
            if isinstance(index, slice)
            else super().__getitem__(index)
        )

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Span({self.text!r})"


def slice_words(words: list[Word], index: slice) -> list[Word]:
    """Return a `Span` if the words are consecutive, and otherwise a plain list."""
    return Span(words[index]) if index.step in (None, 1) else words[index]
