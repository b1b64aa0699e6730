"""Formats a parse as a table of its steps."""

from collections.abc import Sequence

from parser.display.arcs import escape_unprintable
from parser.transition.trace import TraceStep

_MAX_DISPLAYED_WORDS = 5


def _abbreviate_words(words: list[str], keep_end: bool) -> str:
    if len(words) > _MAX_DISPLAYED_WORDS:
        words = (
            ["…", *words[-_MAX_DISPLAYED_WORDS:]]
            if keep_end
            else [*words[:_MAX_DISPLAYED_WORDS], "…"]
        )
    return " ".join(words)


def format_trace(steps: Sequence[TraceStep]) -> str:
    rows = [("step", "stack", "buffer", "move", "probability", "arc")]
    for step_number, step in enumerate(steps, 1):
        probability = "" if step.probability is None else f"{step.probability:.3f}"
        stack, buffer = (
            _abbreviate_words(step.stack, keep_end=True),
            _abbreviate_words(step.buffer, keep_end=False),
        )
        arc = " → ".join(step.arc) if step.arc else ""
        rows.append((str(step_number), stack, buffer, step.move, probability, arc))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)
    return "".join(escape_unprintable(line) + "\n" for line in lines)
