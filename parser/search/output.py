"""The formats that list matches. Only sentences that have a match become Python objects."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

from parser.corpus.comments import Comments
from parser.corpus.scan import COLUMNS, DEPS, FORM, MISC
from parser.display.arcs import escape_unprintable
from parser.display.svg import Drawing, draw_arcs, to_html
from parser.document.store import SentenceStore
from parser.formats.conllu import format_conllu
from parser.formats.delimited import format_rows
from parser.search.concordance import format_concordance_line
from parser.search.corpus import SearchResult
from parser.search.graph import ANCHOR_FORM
from parser.search.matcher import BatchMatches, MatchGroup, take_annotations
from parser.search.query import EDGE_LABEL, Attribute, Query

_NODE_ATTRIBUTES = "form", "lemma", "upos", "deprel"
_JSON_FIELDS = COLUMNS[FORM:DEPS] + COLUMNS[MISC:]  # Those of `WordColumns`.
_CAPTION_MATCHES = 20
_MATCHES_COMMENT = "# matches = "


class _Source(NamedTuple):
    """Where a sentence is from. A field that does not apply is None."""

    file: str
    line: int | None
    doc_id: str | None
    sent_id: str | None

    def __str__(self) -> str:
        position = f"{self.file}:{self.line}" if self.line else self.file
        return " ".join(filter(None, (position, self.doc_id, self.sent_id)))


class _Page:
    """A group of matches, with the sentences that have them."""

    def __init__(self, result: SearchResult, group: MatchGroup) -> None:
        self._result, self._group = result, group
        self.query = result.matches.plan.query
        self.store = SentenceStore(take_annotations(result.matches.annotations, group.sentences))
        self.match_sentences: list[int] = group.match_sentences.tolist()
        self.word_ids = result.matches.get_word_ids(group)

    @functools.cached_property
    def sources(self) -> list[_Source]:
        batch, document_ids = self.store.annotations.batch, self._result.get_document_ids()
        sentence_ids = Comments.from_batch(batch).get_values("sent_id").to_list()
        return [
            _Source(
                self._result.chunk.file_name,
                None if batch.is_from_text else batch.get_location(first_word).line,
                document_ids[sentence] or None,
                sentence_id or None,
            )
            for sentence, first_word, sentence_id in zip(
                self._group.sentences, self.store.word_offsets[:-1], sentence_ids, strict=True
            )
        ]

    def get_values(self, variable: str, attribute: Attribute) -> list[str]:
        return self._result.matches.get_values(self._group, variable, attribute)

    def iterate_spans(self) -> Iterator[list[tuple[str, int, int]]]:
        """For each match, yield each word's node name and offsets in the sentence's text."""
        offsets = self.store.text_offsets
        starts, ends = offsets.local_starts.data, offsets.local_ends.data
        for sentence, ids in zip(self.match_sentences, self.word_ids, strict=True):
            origin = self.store.word_offsets[sentence] - 1
            yield [
                (name, starts[origin + word_id], ends[origin + word_id])
                for name, word_id in zip(self.query.pattern.nodes, ids, strict=True)
                if word_id
            ]

    def iterate_sentences(self) -> Iterator[list[list[int]]]:
        """For each sentence, yield the word ids of its matches."""
        pairs = zip(self.match_sentences, self.word_ids, strict=True)
        for _, group in itertools.groupby(pairs, lambda pair: pair[0]):
            yield [ids for _, ids in group]

    def format_matches(self, matches: list[list[int]], format_id: Callable[[int], str]) -> str:
        names = self.query.pattern.nodes
        return "; ".join(
            " ".join(map("{}={}".format, names, map(format_id, ids), strict=True))
            for ids in matches
        )


def format_results(
    results: Iterable[SearchResult], query: Query, format_name: str
) -> Iterator[bytes]:
    iterate_groups = BatchMatches.iterate_groups
    if format_name in ("conllu", "html"):
        iterate_groups = BatchMatches.iterate_sentence_groups
    pages: Iterator[_Page] = (
        _Page(result, group) for result in results for group in iterate_groups(result.matches)
    )
    # An error in the first input should come before any header.
    pages = itertools.chain(list(itertools.islice(pages, 1)), pages)
    if format_name == "html":
        yield from map(str.encode, to_html(itertools.chain.from_iterable(map(_draw_page, pages))))
        return
    if format_name == "tsv":
        yield format_rows([_get_tsv_header(query)], "\t")
    yield from map(_PAGE_FORMATTERS[format_name], pages)


def _format_kwic(page: _Page) -> bytes:
    sources, texts = [escape_unprintable(str(item)) for item in page.sources], page.store.texts
    return "".join(
        f"{format_concordance_line(texts[sentence], spans)}\t{sources[sentence]}\n"
        for sentence, spans in zip(page.match_sentences, page.iterate_spans(), strict=True)
    ).encode()


def _get_tsv_header(query: Query) -> list[str]:
    return [
        *_Source._fields,
        *(f"{node}.{name}" for node in query.pattern.nodes for name in ("id", *_NODE_ATTRIBUTES)),
        *(f"{edge}.label" for edge in query.edge_names),
        "text",
    ]


def _format_tsv(page: _Page) -> bytes:
    columns: list[Iterable[str]] = []
    for index, node in enumerate(page.query.pattern.nodes):
        columns.append([str(ids[index]) for ids in page.word_ids])
        columns += [page.get_values(node, Attribute(name)) for name in _NODE_ATTRIBUTES]
    columns += [page.get_values(edge, EDGE_LABEL) for edge in page.query.edge_names]
    sources = [[str(value or "") for value in source] for source in page.sources]
    texts = [" ".join(text.split()) for text in page.store.texts]
    rows = [
        [*sources[sentence], *values, texts[sentence]]
        for sentence, *values in zip(page.match_sentences, *columns, strict=True)
    ]
    return format_rows(rows, "\t")


def _format_json(page: _Page) -> bytes:
    query, store = page.query, page.store
    objects: list[dict[str, Any]] = [
        page.sources[sentence]._asdict()
        | {"text": store.texts[sentence], "nodes": dict.fromkeys(query.pattern.nodes), "edges": {}}
        for sentence in page.match_sentences
    ]
    columns, offsets = store.columns, store.text_offsets
    for item, sentence, ids in zip(objects, page.match_sentences, page.word_ids, strict=True):
        for name, word_id in zip(query.pattern.nodes, ids, strict=True):
            if word_id:
                word = store.word_offsets[sentence] + word_id - 1
                values = (column[word] for column in columns)
                item["nodes"][name] = (
                    {"id": word_id}
                    | dict(zip(_JSON_FIELDS, values, strict=True))
                    | {"start": int(offsets.local_starts[word])}
                    | {"end": int(offsets.local_ends[word])}
                )
    for name in query.edge_names:
        for item, label in zip(objects, page.get_values(name, EDGE_LABEL), strict=True):
            item["edges"][name] = label
    return msgspec.json.Encoder().encode_lines(objects)


def _format_conllu(page: _Page) -> bytes:
    annotations = page.store.annotations
    groups = annotations.get_comments().to_lists()
    for lines, source, matches in zip(groups, page.sources, page.iterate_sentences(), strict=False):
        lines[:] = [line for line in lines if not line.startswith(_MATCHES_COMMENT)]
        if source.doc_id:
            lines.append(f"# doc_id = {source.doc_id}")
        if page.query.pattern.nodes:
            lines.append(_MATCHES_COMMENT + page.format_matches(matches, str))
    return format_conllu(annotations, Comments.from_lists(groups))


def _draw_page(page: _Page) -> Iterator[tuple[str, Drawing]]:
    for diagram, source, matches in zip(
        page.store.diagrams, page.sources, page.iterate_sentences(), strict=True
    ):
        forms = [ANCHOR_FORM, *(node.form for node in diagram.nodes)]
        summary = page.format_matches(matches[:_CAPTION_MATCHES], forms.__getitem__)
        summary += "; …" * (len(matches) > _CAPTION_MATCHES)
        drawing = draw_arcs(
            diagram.nodes,
            highlighted_ids=set(itertools.chain.from_iterable(matches)),
            extra_edges=diagram.extra_edges,
        )
        yield " | ".join(filter(None, (diagram.text, summary, str(source)))), drawing


_PAGE_FORMATTERS = {
    "kwic": _format_kwic,
    "conllu": _format_conllu,
    "json": _format_json,
    "tsv": _format_tsv,
}
