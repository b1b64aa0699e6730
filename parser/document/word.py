"""A syntactic word, and the surface token that holds it."""

import operator
from typing import Any

import msgspec

from parser.corpus.annotations import CONFIDENCE_KEY
from parser.document.values import parse_deps, parse_probability
from parser.errors import InputError
lazy from parser.document.sentence import Sentence
lazy from parser.document.span import Span


class Word(msgspec.Struct, frozen=True, eq=False):
    """One syntactic word: a row of CoNLL-U. It is read-only.

    Attributes:
        sentence: The `Sentence` that has this word.
        id: The position in the sentence, from 1.
        form: The word as written.
        lemma: The lemma, or None.
        upos: The universal part-of-speech tag, or None.
        xpos: The treebank's own part-of-speech tag, or None.
        feats: The morphological features, such as `{"Number": "Plur"}`.
        head: The head's id: 0 for the root, None if the sentence is not parsed.
        deprel: The relation to the head, or None.
        misc: The items of the MISC column.
    """

    sentence: Sentence
    id: int
    form: str
    lemma: str | None
    upos: str | None
    xpos: str | None
    feats: dict[str, str]
    head: int | None
    deprel: str | None
    misc: dict[str, str]

    @property
    def start(self) -> int:
        """The offset of the word's first character in the document's text."""
        return self.sentence.store.starts[self.sentence.first_word + self.id - 1]

    @property
    def end(self) -> int:
        """The offset after the word's last character."""
        return self.sentence.store.ends[self.sentence.first_word + self.id - 1]

    @property
    def confidence(self) -> float | None:
        """The probability that both head and relation are correct, if it was requested."""
        confidences = self.sentence.store.annotations.confidences
        if confidences is None:  # CoNLL-U input may have one.
            return parse_probability(self.misc.get(CONFIDENCE_KEY))
        return float(confidences[self.sentence.first_word + self.id - 1])

    @property
    def deps(self) -> list[tuple[int | str, str]]:
        """The (head id, relation) pairs of the enhanced graph; empty if there is none."""
        return parse_deps(self.sentence.store.deps[self.sentence.first_word + self.id - 1])

    @property
    def parent(self) -> Word | None:
        """The head, or None for the root."""
        if self.head and self.head > len(self.sentence):
            raise InputError(f"HEAD must be from 0 to {len(self.sentence)}, got {self.head}")
        return self.sentence.words[self.head - 1] if self.head else None

    @property
    def children(self) -> list[Word]:
        """The dependents, in sentence order."""
        return list(self.sentence.dependents.get(self.id, ()))

    @property
    def subtree(self) -> list[Word]:
        """The word and its descendants, in sentence order."""
        words = [self]
        for word in words:
            words += [child for child in word.children if child is not self]
        return sorted(words, key=operator.attrgetter("id"))

    @property
    def span(self) -> Span:
        """The `Span` from the first word of `subtree` to the last."""
        subtree = self.subtree
        return Span(self.sentence.words[subtree[0].id - 1 : subtree[-1].id])

    @property
    def token(self) -> Token:
        """The surface `Token` that has this word."""
        return self.sentence.tokens_by_word[self.id - 1]

    @property
    def ancestors(self) -> list[Word]:
        """The words from the parent up to the root."""
        ancestors, word = list[Word](), self.parent
        while word is not None:
            if len(ancestors) == len(self.sentence):
                raise InputError("the sentence's heads form a cycle")
            ancestors.append(word)
            word = word.parent
        return ancestors

    def path_to(self, other: Word) -> list[Word]:
        """Find the dependency path to another word.

        Args:
            other: A word of the same sentence.

        Returns:
            The words from this one up to the lowest common ancestor, and down to `other`.

        Raises:
            InputError: The two words are not in one tree.
        """
        upward, downward = [self, *self.ancestors], [other, *other.ancestors]
        if upward[-1] is not downward[-1]:
            raise InputError("the two words are not in one tree")
        while len(upward) > 1 and len(downward) > 1 and upward[-2] is downward[-2]:
            del upward[-1], downward[-1]
        return upward + downward[-2::-1]

    def __reduce__(self) -> tuple[Any, ...]:
        return operator.getitem, (self.sentence, self.id - 1)

    def __str__(self) -> str:
        return self.form

    def __repr__(self) -> str:
        return f"Word({self.id}, {self.form!r}, {self.upos}, head={self.head}, {self.deprel})"


class Token(msgspec.Struct, frozen=True, eq=False):
    """A surface token. A multiword token, such as French *du*, has several words.

    Attributes:
        form: The token as written.
        words: Its syntactic words.
        misc: The items of its MISC column.
    """

    form: str
    words: tuple[Word, ...]
    misc: dict[str, str]

    @property
    def start(self) -> int:
        """The offset of the token's first character in the document's text."""
        return self.words[0].start

    @property
    def end(self) -> int:
        """The offset after the token's last character."""
        return self.words[-1].end

    def __str__(self) -> str:
        return self.form

    def __repr__(self) -> str:
        return f"Token({self.form!r}, {[word.form for word in self.words]})"
