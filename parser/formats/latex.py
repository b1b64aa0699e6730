"""A LaTeX document of tikz-dependency diagrams."""

from collections.abc import Iterable
from typing import IO

from parser.display.latex import to_latex_document, to_tikz_dependency
from parser.formats.diagrams import Diagram, create_chunk_diagrams, write_diagrams

render_chunk = create_chunk_diagrams


def write_chunks(results: Iterable[list[Diagram]], stream: IO[bytes]) -> None:
    write_diagrams(results, stream, lambda diagrams: to_latex_document(map(format_latex, diagrams)))


def format_latex(diagram: Diagram) -> str:
    return to_tikz_dependency(diagram.nodes, extra_edges=diagram.extra_edges)
