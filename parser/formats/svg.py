"""One SVG image with all the sentences."""

from collections.abc import Iterable
from typing import IO

from parser.display.svg import draw_arcs, to_svg
from parser.formats.diagrams import Diagram, create_chunk_diagrams, write_diagrams

render_chunk = create_chunk_diagrams


def write_chunks(results: Iterable[list[Diagram]], stream: IO[bytes]) -> None:
    write_diagrams(results, stream, lambda diagrams: [format_svg(diagrams)])


def format_svg(diagrams: Iterable[Diagram]) -> str:
    return to_svg(draw_arcs(diagram.nodes, extra_edges=diagram.extra_edges) for diagram in diagrams)
