"""The input of every dependency diagram, and the layout that the renderers share."""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from parser.errors import InputError

MAX_WORDS = 2000
WORD_SIZE, LABEL_SIZE, WORD_GAP = 16, 11, 14  # In pixels.
_MIN_WORD_WIDTH, _LABEL_PADDING = 24, 30

# Characters that XML forbids, or that control a terminal or the text direction.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


class DiagramNode(NamedTuple):
    form: str
    tag: str
    head: int | None
    relation: str


class DiagramEdge(NamedTuple):
    """An edge between CoNLL-U word IDs, which count from 1; a `head` of 0 is the root."""

    head: int
    dependent: int
    relation: str


class Arc(NamedTuple):
    head: int  # `head` and `dependent` are word indices, from 0.
    dependent: int
    level: int  # From 1; higher than every shorter arc that it spans or crosses.
    relation: str


def escape_unprintable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def estimate_text_width(text: str, size: int) -> float:
    """Return a high estimate of the width in pixels, as the viewer's font is unknown."""
    return size * sum(
        1.05 if unicodedata.east_asian_width(char) in "WF" else 0.74 if char.isupper() else 0.6
        for char in text
        if not unicodedata.combining(char)
    )


def stack_arcs(
    nodes: Sequence[DiagramNode], edges: Iterable[DiagramEdge] | None = None
) -> list[Arc]:
    """Assign a level to each of `edges`, by default the basic tree's. Root edges are omitted."""
    if len(nodes) > MAX_WORDS:
        raise InputError(
            f"a sentence has {len(nodes):,} words, but a diagram supports at most {MAX_WORDS:,}; "
            "use --format conllu"
        )
    word_ids = range(1, len(nodes) + 1)
    if edges is None:
        edges = [
            DiagramEdge(node.head or 0, word_id, node.relation)
            for word_id, node in enumerate(nodes, 1)
        ]
    heights, arcs = [0] * len(nodes), []
    for head, dependent, relation in sorted(edges, key=lambda edge: abs(edge[0] - edge[1])):
        if head in word_ids and dependent in word_ids:
            left, right = sorted((head - 1, dependent - 1))
            level = 1 + max(heights[left:right], default=0)
            heights[left:right] = [level] * (right - left)
            arcs.append(Arc(head - 1, dependent - 1, level, relation))
    return arcs


def compute_word_spacing(
    nodes: Sequence[DiagramNode], arcs: Iterable[Arc]
) -> tuple[list[float], list[float]]:
    """Return each word's width, and distances between adjacent centers that fit the arc labels."""
    widths = [
        max(
            estimate_text_width(node.form, WORD_SIZE),
            estimate_text_width(node.tag, LABEL_SIZE),
            _MIN_WORD_WIDTH,
        )
        for node in nodes
    ]
    distances = [(left + right) / 2 + WORD_GAP for left, right in itertools.pairwise(widths)]
    for head, dependent, _, relation in arcs:
        left, right = sorted((head, dependent))
        label_width = estimate_text_width(relation, LABEL_SIZE) + _LABEL_PADDING
        if left < right:
            distances[left] += max(0, label_width - sum(distances[left:right]))
    return widths, distances
