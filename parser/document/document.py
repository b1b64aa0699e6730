"""A document: the sentences of one text."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any, SupportsIndex, overload

lazy import conllu

from parser.document.sentence import Sentence
from parser.document.span import Span
lazy from parser.formats.delimited import format_word_tables
lazy from parser.formats.html import format_html
lazy from parser.formats.parquet import create_arrow_table
lazy from parser.formats.svg import format_svg
lazy from parser.formats.table import WordTable
lazy from parser.search import Match, search_sentences

_NOTEBOOK_SENTENCES = 100


class Document(list[Sentence]):
    """A list of sentences.

    Args:
        sentences: The sentences, from any parses or files.
        id: The `doc_id` of the document's tables.
        source: The input, where the sentences do not reconstruct it, as with markup.
    """

    def __init__(
        self, sentences: Iterable[Sentence] = (), id: str | None = None, source: str | None = None
    ) -> None:
        super().__init__(sentences)
        self.id, self._source = id, source

    @property
    def text(self) -> str:
        """The sentences' text: for the result of a parse, the input that offsets refer to."""
        if self._source is not None:
            return self._source
        return "".join(
            sentence.store.text_offsets.padded_texts.get_string(sentence.store_index)
            for sentence in self
        )

    @property
    def noun_chunks(self) -> list[Span]:
        """The base noun phrases of all the sentences."""
        return [chunk for sentence in self for chunk in sentence.noun_chunks]

    def search(self, query: str) -> list[Match]:
        """Find the matches of a query in Grew's request syntax.

        Args:
            query: Such as `pattern { V -[obj]-> O }`.

        Returns:
            The matches, in order. `match["V"]` is the `Word` of the node V.

        Raises:
            InputError: The query is invalid, unsupported or too costly.
        """
        return search_sentences(self, query)

    def to_conllu(self) -> str:
        """Return the sentences in CoNLL-U."""
        return "".join([sentence.to_conllu() for sentence in self])

    def to_tokenlists(self) -> list[conllu.TokenList]:
        """Return editable copies of the sentences, as `TokenList`s of the `conllu` package."""
        return [sentence.to_tokenlist() for sentence in self]

    def to_arrow(self) -> Any:
        """Return a `pyarrow.Table` with one row per word, for pandas, Polars or DuckDB.

        Raises:
            ImportError: The extra `[parquet]` is not installed.
        """
        return create_arrow_table(self._iterate_tables())

    def to_csv(self, separator: str = ",") -> str:
        """Return what `--format csv` writes.

        Args:
            separator: A comma, a semicolon or a tab.

        Raises:
            InputError: `separator` is another string.
        """
        return b"".join(format_word_tables(self._iterate_tables(), separator)).decode()

    def to_tree(self) -> str:
        """Return diagrams of the trees for a terminal."""
        return "\n".join(sentence.to_tree() for sentence in self)

    def to_svg(self) -> str:
        """Return one SVG image of all the trees."""
        return format_svg(sentence.get_diagram() for sentence in self)

    def to_html(self) -> str:
        """Return a self-contained HTML page of the trees."""
        return "".join(format_html(sentence.get_diagram() for sentence in self))

    @overload
    def __getitem__(self, index: SupportsIndex) -> Sentence: ...
    @overload
    def __getitem__(self, index: slice) -> Document: ...
    def __getitem__(self, index: SupportsIndex | slice) -> Sentence | Document:
        if isinstance(index, slice):
            return Document(super().__getitem__(index), self.id)
        return super().__getitem__(index)

    def _repr_svg_(self) -> str:
        return self[:_NOTEBOOK_SENTENCES].to_svg()

    def _iterate_tables(self) -> Iterator[WordTable]:
        for index, (store, group) in enumerate(itertools.groupby(self, lambda item: item.store)):
            rows = [store.word_table.sentences[sentence.store_index] for sentence in group]
            if index == 0 and not rows[0].new_document_id:
                rows[0] = rows[0]._replace(new_document_id=self.id)
            yield store.word_table.take_rows(rows)
