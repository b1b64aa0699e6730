"""Formats a match as a line of a concordance (KWIC)."""

import re
import unicodedata
from collections.abc import Iterable

from parser.display.arcs import escape_unprintable

CONTEXT_WIDTH = 30  # In terminal columns.

_MAX_GAP = 2 * CONTEXT_WIDTH  # Characters between two matched words that are shown in full.
_WHITE_SPACE = re.compile(r"\s+")


def format_concordance_line(text: str, nodes: Iterable[tuple[str, int, int]]) -> str:
    """Mark each (name, start, end) in `text`, and align the first mark after its left context."""
    names_by_span: dict[tuple[int, int], list[str]] = {}  # A multiword token's words share one.
    for name, start, end in nodes:
        names_by_span.setdefault((start, end), []).append(name)
    if not names_by_span:
        return _normalize_text(text)
    pieces, offset = list[str](), 0
    for (start, end), names in sorted(names_by_span.items()):
        if not pieces:
            left, width = _truncate_text(text[max(start - _MAX_GAP, 0) : start][::-1])
            pieces.append(" " * (CONTEXT_WIDTH - width) + left[::-1])
        elif start - offset > _MAX_GAP + 1:
            half = _MAX_GAP // 2
            pieces.append(
                _normalize_text(f"{text[offset : offset + half]}…{text[start - half : start]}")
            )
        else:
            pieces.append(_normalize_text(text[offset:start]))
        pieces.append(f"[{','.join(names)} {_normalize_text(text[start:end])}]")
        offset = end
    return "".join([*pieces, _truncate_text(text[offset : offset + _MAX_GAP])[0]])


def _normalize_text(text: str) -> str:
    return text if text.isprintable() else escape_unprintable(_WHITE_SPACE.sub(" ", text))


def _truncate_text(text: str) -> tuple[str, int]:
    """Return the start of `text` that fits in CONTEXT_WIDTH, and its width."""
    text, width = _normalize_text(text), 0
    if text.isascii() and len(text) < CONTEXT_WIDTH:
        return text, len(text)
    if text.isascii():
        return f"{text[: CONTEXT_WIDTH - 1]}…", CONTEXT_WIDTH
    for index, character in enumerate(text):
        character_width = _get_character_width(character)
        if width + character_width >= CONTEXT_WIDTH:
            return f"{text[:index]}…", width + 1
        width += character_width
    return text, width


def _get_character_width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
