"""A sentence: a view of one sentence's annotations, which creates its words on first use."""

import copy
import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, overload

lazy import conllu

from parser.corpus.annotations import Annotations
from parser.corpus.batch import Batch, Chunk
from parser.document.noun_chunks import find_noun_chunks
from parser.document.span import Span, slice_words
from parser.document.store import SentenceStore, WordOffsets
from parser.document.values import parse_probability
from parser.document.word import Token, Word
from parser.errors import InputError
lazy from parser.formats.diagrams import Diagram
lazy from parser.formats.latex import format_latex
lazy from parser.formats.svg import format_svg
lazy from parser.formats.tree import format_tree
lazy from parser.search import Match, search_sentences

_JSON_FIELDS = "id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "start", "end"


class Sentence(Sequence[Word]):
    """A read-only sequence of words: `sentence[0]` has the id 1, and a slice is a `Span`."""

    def __init__(self, store: SentenceStore, index: int) -> None:
        self.store, self.store_index, self.first_word = store, index, store.word_offsets[index]

    @staticmethod
    def from_conllu(text: str) -> Sentence:
        """Read one sentence.

        Args:
            text: The sentence in CoNLL-U.

        Returns:
            The sentence, with whatever columns `text` has.

        Raises:
            InputError: `text` is not CoNLL-U, or does not have exactly one sentence.
        """
        batch = Batch(Chunk(text.encode(), "<string>"))
        if batch.sentence_count != 1:
            raise InputError(f"expected one sentence, got {batch.sentence_count}")
        return Sentence(SentenceStore(Annotations(batch)), 0)

    @functools.cached_property
    def words(self) -> list[Word]:
        """The words, as a plain list."""
        start, end = self.first_word, self.store.word_offsets[self.store_index + 1]
        columns = [column[start:end] for column in self.store.columns]
        return list(map(Word, itertools.repeat(self), itertools.count(1), *columns))

    @property
    def tokens(self) -> list[Token]:
        """The surface tokens. A multiword token has several words."""
        return list(dict.fromkeys(self.tokens_by_word))

    @property
    def multiword_tokens(self) -> list[Token]:
        """The tokens that have several words."""
        return [token for token in self.tokens if len(token.words) > 1]

    @functools.cached_property
    def tokens_by_word(self) -> list[Token]:
        tokens: list[Token] = []
        while (index := len(tokens)) < len(self):
            word = self.words[index]
            row = self.store.multiword_rows.get(self.first_word + index)
            last_id, form, misc = row or (word.id, word.form, word.misc)
            tokens += [Token(form, tuple(self.words[index:last_id]), misc)] * (last_id - index)
        return tokens

    @functools.cached_property
    def dependents(self) -> dict[int | None, list[Word]]:
        dependents: dict[int | None, list[Word]] = {}
        for word in self.words:
            dependents.setdefault(word.head, []).append(word)
        return dependents

    @property
    def text(self) -> str:
        """The sentence's text: for raw text, exactly as the input had it."""
        return self.store.texts[self.store_index]

    @property
    def start(self) -> int:
        """The offset of the first character in the document's text."""
        return self.store.starts[self.first_word]

    @property
    def end(self) -> int:
        """The offset after the last character."""
        return self.store.ends[self.first_word + len(self) - 1]

    @property
    def span(self) -> Span:
        """The `Span` of all the words."""
        return Span(self.words)

    @property
    def root(self) -> Word:
        """The root of the tree. Raises InputError if the sentence is not parsed."""
        if 0 not in self.dependents:
            raise InputError("the sentence has not been parsed")
        return self.dependents[0][0]

    @property
    def noun_chunks(self) -> list[Span]:
        """The base noun phrases. Raises InputError if the sentence is not parsed."""
        _ = self.root
        tags, relations = [word.upos for word in self], [word.deprel for word in self]
        ranges = find_noun_chunks(tags, [(word.head or 0) - 1 for word in self], relations)
        return [self[start:end] for start, end in ranges]

    @property
    def metadata(self) -> dict[str, str]:
        """The comment lines, such as `sent_id`, as a read-only dict."""
        return self.store.metadata[self.store_index]

    @property
    def probability(self) -> float | None:
        """For one of the n best trees, its probability, normalized over the beam."""
        probabilities = self.store.annotations.probabilities
        if probabilities is None:  # CoNLL-U input may have one.
            return parse_probability(self.metadata.get("probability"))
        return float(probabilities[self.store_index])

    def enhanced(self) -> Sentence:
        """Derive enhanced dependencies from the basic tree, without parsing again.

        Returns:
            A copy whose words have `deps`.

        Raises:
            InputError: The sentence has no valid tree.
        """
        try:
            return Sentence(self.store.enhanced, self.store_index)
        except InputError:  # The invalid tree may be that of another sentence in the batch.
            sentence = copy.copy(self)
            return Sentence(sentence.store.enhanced, 0)

    def search(self, query: str) -> list[Match]:
        """Find the matches of a query in Grew's request syntax.

        Args:
            query: Such as `pattern { V -[obj]-> O }`.

        Returns:
            The matches, in order. `match["V"]` is the `Word` of the node V.

        Raises:
            InputError: The query is invalid, unsupported or too costly.
        """
        return search_sentences([self], query)

    def to_conllu(self) -> str:
        """Return the sentence in CoNLL-U, with its final blank line."""
        return self.store.conllu_sentences[self.store_index].decode() + "\n\n"

    def to_tokenlist(self) -> conllu.TokenList:
        """Return an editable copy, as a `TokenList` of the `conllu` package."""
        return conllu.parse(self.to_conllu())[0]

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--format json` writes."""
        words = [
            {name: getattr(word, name) for name in _JSON_FIELDS}
            | {"feats": dict(word.feats), "misc": dict(word.misc)}
            | ({"deps": list(map(list, word.deps))} if word.deps else {})
            for word in self
        ]
        tokens = [
            {"ids": [token.words[0].id, token.words[-1].id], "form": token.form}
            | {"start": token.start, "end": token.end, "misc": dict(token.misc)}
            for token in self.multiword_tokens
        ]
        result = {"text": self.text, "metadata": dict(self.metadata), "words": words}
        return result | {"multiword_tokens": tokens} if tokens else result

    def to_tree(self) -> str:
        """Return a diagram of the tree for a terminal."""
        return format_tree(self.get_diagram())

    def to_svg(self) -> str:
        """Return a diagram of the tree in SVG."""
        return format_svg([self.get_diagram()])

    def to_latex(self) -> str:
        """Return a `dependency` environment for the LaTeX package tikz-dependency."""
        return format_latex(self.get_diagram())

    def get_diagram(self) -> Diagram:
        return self.store.diagrams[self.store_index]

    def get_document_spans(self) -> WordOffsets | None:
        """Return the words' offsets, unless the sentence's own text determines them."""
        if not (self.store.annotations.batch.origin or self.store_index in self.store.known_spans):
            return None
        words = slice(self.first_word, self.first_word + len(self))
        return WordOffsets(self.store.starts[words], self.store.ends[words])

    def _repr_svg_(self) -> str:
        return self.to_svg()

    @overload
    def __getitem__(self, index: int) -> Word: ...
    @overload
    def __getitem__(self, index: slice) -> Span: ...
    def __getitem__(self, index: int | slice) -> Word | list[Word]:
        return slice_words(self.words, index) if isinstance(index, slice) else self.words[index]

    def __len__(self) -> int:
        return self.store.word_offsets[self.store_index + 1] - self.first_word

    def __iter__(self) -> Iterator[Word]:
        return iter(self.words)

    def __reduce__(self) -> tuple[Any, ...]:
        # The store has a whole batch, which would make the pickle many times too large.
        return _restore_sentence, (self.to_conllu(), self.get_document_spans())

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Sentence({self.text!r})"


def create_sentences(store: SentenceStore) -> list[Sentence]:
    return [Sentence(store, index) for index in range(len(store.word_offsets) - 1)]


def _restore_sentence(text: str, spans: WordOffsets | None) -> Sentence:
    annotations = Annotations(Batch(Chunk(text.encode())))
    return Sentence(SentenceStore(annotations, {0: spans} if spans else {}), 0)
