"""The input of the diagram formats: each sentence's nodes and edges."""

import itertools
from collections.abc import Callable, Iterable
from typing import IO, NamedTuple

from parser.corpus.annotations import Annotations
from parser.corpus.columns import decode_columns
from parser.corpus.detokenize import detokenize_batch
from parser.corpus.scan import DEPREL, DEPS, FORM, HEAD, UPOS
from parser.display.arcs import DiagramEdge, DiagramNode
from parser.formats.base import ParsedChunk, write_pieces


class Diagram(NamedTuple):
    text: str
    title: str  # Of one of the n best trees; otherwise empty.
    nodes: list[DiagramNode]
    extra_edges: list[DiagramEdge]  # Predicted enhanced edges that the basic tree lacks.


def create_diagrams(annotations: Annotations) -> list[Diagram]:
    batch = annotations.batch
    forms, tags, heads, relations = decode_columns(
        tuple(map(annotations.get_column, (FORM, UPOS, HEAD, DEPREL)))
    )
    labels = ["" if relation == "_" else relation for relation in relations]
    if annotations.confidences is not None:
        labels = list(map("{} {:.2f}".format, labels, annotations.confidences, strict=True))
    nodes = [
        DiagramNode(form, "" if tag == "_" else tag, int(head) if head.isdecimal() else None, label)
        for form, tag, head, label in zip(forms, tags, heads, labels, strict=True)
    ]
    titles = [""] * batch.sentence_count
    if annotations.ranks is not None and annotations.probabilities is not None:
        format_title = "rank {}, probability {:.4g}".format
        titles = list(map(format_title, annotations.ranks, annotations.probabilities, strict=True))
    deps = annotations.columns[DEPS].to_list() if DEPS in annotations.columns else []
    texts, bounds = detokenize_batch(batch).texts.to_list(), batch.offsets.tolist()
    return [
        Diagram(
            text,
            title,
            nodes[words],
            _find_extra_edges(deps[words], heads[words], relations[words]),
        )
        for text, title, words in zip(
            texts, titles, itertools.starmap(slice, itertools.pairwise(bounds)), strict=True
        )
    ]


def create_chunk_diagrams(chunk: ParsedChunk) -> list[Diagram]:
    return [diagram for part in chunk.parts for diagram in create_diagrams(part)]


def _find_extra_edges(deps: list[str], heads: list[str], relations: list[str]) -> list[DiagramEdge]:
    return [
        DiagramEdge(int(head), word, relation)
        for word, (items, *basic_edge) in enumerate(zip(deps, heads, relations, strict=False), 1)
        for head, _, relation in (item.partition(":") for item in items.split("|"))
        if head.isdecimal() and int(head) and [head, relation] != basic_edge
    ]


def write_diagrams(
    results: Iterable[list[Diagram]],
    stream: IO[bytes],
    format_document: Callable[[Iterable[Diagram]], Iterable[str]],
) -> None:
    """Write the pieces of one document, or nothing if there are no sentences."""
    diagrams = itertools.chain.from_iterable(results)
    if first := next(diagrams, None):
        write_pieces(map(str.encode, format_document(itertools.chain([first], diagrams))), stream)
