"""Renders dependency trees as SVG, standalone or in a self-contained HTML page."""

import html
import itertools
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from parser.display.arcs import (
    LABEL_SIZE,
    WORD_SIZE,
    Arc,
    DiagramEdge,
    DiagramNode,
    compute_word_spacing,
    escape_unprintable,
    stack_arcs,
)
from parser.errors import InputError

MAX_SVG_SENTENCES = 1000

_LEVEL_HEIGHT, _MARGIN, _ARC_SPACING = 24, 12, 5
TEXT_COLOR, ARC_COLOR, MUTED_COLOR = "#1b1f24", "#2b62b0", "#5c6570"
_EXTRA_EDGE_COLOR, _UNCERTAIN_COLOR, _HIGHLIGHT_COLOR = "#1a7f4b", "#c2410c", "#ffe58a"
_PAGE_START = """<!DOCTYPE html>
<html><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>cubeparse</title><style>
body { font: 16px/1.4 sans-serif; margin: 2em; color: #1b1f24; background: #fff }
figure { margin: 0 0 2em } figure div { overflow-x: auto }
</style></head><body>
"""


class Drawing(NamedTuple):
    body: str
    width: float
    height: float
    is_right_to_left: bool


def _escape_text(text: str) -> str:
    return html.escape(escape_unprintable(text))


def is_right_to_left(words: Iterable[str]) -> bool:
    bidi_classes = [unicodedata.bidirectional(character) for word in words for character in word]
    return bidi_classes.count("R") + bidi_classes.count("AL") > bidi_classes.count("L")


def create_text_element(x: float, y: float, text: str, size: int, color: str) -> str:
    is_label = color not in (TEXT_COLOR, MUTED_COLOR)
    halo = ' stroke="#fff" stroke-width="3" paint-order="stroke"' * is_label
    attributes = f'x="{x:.0f}" y="{y:.0f}" font-size="{size}" fill="{color}"'
    return f"<text {attributes}{halo}>{_escape_text(text)}</text>"


class _ArcLayer:
    """Arcs of one style. `side` is -1 for arcs above `baseline` and 1 for arcs below it."""

    def __init__(self, color: str, baseline: int, side: int = -1, attributes: str = "") -> None:
        self._color, self._baseline, self._side = color, baseline, side
        self._attributes = attributes
        self._lines: list[str] = []
        self._arrowheads: list[str] = []
        self._labels: list[str] = []

    def add_arc(self, start: float, end: float, level: int, relation: str) -> None:
        y, radius_y = self._baseline + self._side * level * _LEVEL_HEIGHT, 6 * self._side
        radius_x = 6 if end > start else -6
        self._lines.append(
            f"M{start:.0f} {self._baseline}V{y - radius_y}q0 {radius_y} {radius_x} {radius_y}"
            f"H{end - radius_x:.0f}q{radius_x} 0 {radius_x} {-radius_y}"
        )
        self._finish_arc((start + end) / 2, end, y, relation)

    def add_root_arc(self, x: float, level: int, relation: str) -> None:
        y = self._baseline + self._side * level * _LEVEL_HEIGHT
        self._lines.append(f"M{x:.0f} {y}")
        self._finish_arc(x, x, y, relation)

    def _finish_arc(self, label_x: float, end: float, y: int, relation: str) -> None:
        self._lines.append(f"V{self._baseline + 5 * self._side}")
        self._arrowheads.append(
            f"M{end:.0f} {self._baseline - self._side}l-3.5 {8 * self._side}h7z"
        )
        label_y = y - 4 if self._side < 0 else y + LABEL_SIZE
        self._labels.append(
            create_text_element(label_x, label_y, relation, LABEL_SIZE, self._color)
        )

    def render_paths(self) -> str:
        return bool(self._lines) * (
            f'<path d="{"".join(self._lines)}" fill="none" stroke="{self._color}"'
            f'{self._attributes}/><path d="{"".join(self._arrowheads)}" fill="{self._color}"/>'
        )

    def render_labels(self) -> str:
        return "".join(self._labels)


def _locate_arcs(arcs: list[Arc], centers: list[float]) -> Iterator[tuple[Arc, float, float]]:
    """Yield (arc, start x, end x). A head's lowest arc starts outermost, to avoid crossings."""
    outgoing_counts: defaultdict[tuple[int, int], int] = defaultdict(int)
    for arc in sorted(arcs, key=lambda arc: -arc.level):
        head_x, end = centers[arc.head], centers[arc.dependent]
        direction = 1 if end > head_x else -1
        outgoing_counts[arc.head, direction] += 1
        offset = _ARC_SPACING * min(outgoing_counts[arc.head, direction], 3)
        yield arc, head_x + direction * offset, end


def draw_arcs(
    nodes: Sequence[DiagramNode],
    *,
    highlighted_ids: Collection[int] = (),
    uncertain_ids: Collection[int] = (),
    extra_edges: Iterable[DiagramEdge] = (),
) -> Drawing:
    """Draw a dependency tree.

    Args:
        nodes: The words, in order.
        highlighted_ids: IDs (from 1) of words to mark with a `rect` of class `highlight`.
        uncertain_ids: IDs of words whose incoming arc is dashed, in a `path` of class `uncertain`.
        extra_edges: Edges to draw below the words, in a `path` of class `extra`. Edges from the
            root are omitted.
    """
    arcs, extra_arcs = stack_arcs(nodes), stack_arcs(nodes, extra_edges)
    widths, distances = compute_word_spacing(nodes, [*arcs, *extra_arcs])
    centers = list(itertools.accumulate(distances, initial=_MARGIN + widths[0] / 2))
    width = centers[-1] + widths[-1] / 2 + _MARGIN
    is_mirrored = is_right_to_left(node.form for node in nodes)
    centers = [width - x for x in centers] if is_mirrored else centers
    root_level = max((arc.level for arc in arcs), default=0) + 1
    baseline = _MARGIN + LABEL_SIZE + root_level * _LEVEL_HEIGHT
    form_y, tag_y = baseline + 19, baseline + 35

    basic = _ArcLayer(ARC_COLOR, baseline)
    uncertain = _ArcLayer(
        _UNCERTAIN_COLOR, baseline, -1, ' class="uncertain" stroke-dasharray="4 3"'
    )
    extra = _ArcLayer(_EXTRA_EDGE_COLOR, tag_y + 7, 1, ' class="extra"')
    for arc, start, end in _locate_arcs(arcs, centers):
        layer = uncertain if arc.dependent + 1 in uncertain_ids else basic
        layer.add_arc(start, end, arc.level, arc.relation)
    for arc, start, end in _locate_arcs(extra_arcs, centers):
        extra.add_arc(start, end, arc.level, arc.relation)
    words = []
    for word_id, (x, node) in enumerate(zip(centers, nodes, strict=True), 1):
        if node.head == 0:
            layer = uncertain if word_id in uncertain_ids else basic
            layer.add_root_arc(x, root_level, node.relation)
        if word_id in highlighted_ids:
            box_width = widths[word_id - 1] + 6
            words.append(
                f'<rect class="highlight" x="{x - box_width / 2:.0f}" y="{baseline + 3}" '
                f'width="{box_width:.0f}" height="21" rx="4" fill="{_HIGHLIGHT_COLOR}"/>'
            )
        words.append(create_text_element(x, form_y, node.form, WORD_SIZE, TEXT_COLOR))
        words.append(create_text_element(x, tag_y, node.tag, LABEL_SIZE, MUTED_COLOR))
    layers = basic, uncertain, extra
    body = [*map(_ArcLayer.render_paths, layers), *map(_ArcLayer.render_labels, layers), *words]
    bottom = tag_y + max(
        (arc.level * _LEVEL_HEIGHT + 7 + LABEL_SIZE for arc in extra_arcs), default=0
    )
    return Drawing("".join(body), width, bottom + _MARGIN, is_mirrored)


def to_svg(drawings: Iterable[Drawing]) -> str:
    """Return one SVG document with the drawings stacked vertically."""
    groups, width, height = [], 0.0, 0.0
    for index, (body, drawing_width, drawing_height, _) in enumerate(drawings):
        if index == MAX_SVG_SENTENCES:
            raise InputError(
                f"an SVG file supports at most {MAX_SVG_SENTENCES:,} trees; use --format html"
            )
        groups.append(f'<g transform="translate(0 {height:.0f})">{body}</g>\n')
        width, height = max(width, drawing_width), height + drawing_height
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" font-family="sans-serif" text-anchor="middle">\n'
        f'<rect width="100%" height="100%" fill="#fff"/>\n{"".join(groups)}</svg>\n'
    )


def to_html(figures: Iterable[tuple[str, Drawing]]) -> Iterator[str]:
    """Yield the fragments of an HTML page with a figure for each (caption, drawing)."""
    yield _PAGE_START
    for caption, drawing in figures:
        # In a right-to-left box, a wide diagram starts scrolled to its first word.
        direction = "rtl" if drawing.is_right_to_left else "ltr"
        caption_text = _escape_text(" ".join(caption.split()))
        yield f'<figure dir="{direction}"><figcaption>{caption_text}</figcaption>'
        yield f"<div>{to_svg([drawing])}</div></figure>\n"
    yield "</body></html>\n"
