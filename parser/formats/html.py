"""A self-contained HTML page of tree diagrams."""

from collections.abc import Iterable, Iterator
from typing import IO

from parser.display.svg import draw_arcs, to_html
from parser.formats.diagrams import Diagram, create_chunk_diagrams, write_diagrams

render_chunk = create_chunk_diagrams


def write_chunks(results: Iterable[list[Diagram]], stream: IO[bytes]) -> None:
    write_diagrams(results, stream, format_html)


def format_html(diagrams: Iterable[Diagram]) -> Iterator[str]:
    return to_html(
        (diagram.text, draw_arcs(diagram.nodes, extra_edges=diagram.extra_edges))
        for diagram in diagrams
    )
