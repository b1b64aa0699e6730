"""Tree diagrams for a terminal."""

from parser.display.terminal import draw_tree
from parser.formats.base import ParsedChunk, write_pieces
from parser.formats.diagrams import Diagram, create_chunk_diagrams

write_chunks = write_pieces


def render_chunk(chunk: ParsedChunk) -> bytes:
    return "".join([f"{format_tree(item)}\n" for item in create_chunk_diagrams(chunk)]).encode()


def format_tree(diagram: Diagram) -> str:
    return (diagram.title and f"{diagram.title}\n") + draw_tree(diagram.nodes)
