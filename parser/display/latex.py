"""Renders dependency trees as LaTeX source for the tikz-dependency package."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from parser.display.arcs import (
    WORD_GAP,
    DiagramEdge,
    DiagramNode,
    compute_word_spacing,
    escape_unprintable,
    stack_arcs,
)
from parser.errors import InputError

_POINTS_PER_PIXEL = 0.625  # The layout assumes words of 16 px, and LaTeX sets them in 10 pt.
_LEVEL_POINTS = 16
_MAX_POINTS = 16_000  # TeX's largest dimension is 16,383 pt.
_PREAMBLE = r"""% For scripts other than Latin, add \setmainfont{...} and run lualatex or xelatex.
\documentclass[multi=dependency,border=4pt]{standalone}
\usepackage{iftex}
\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}\else\usepackage{fontspec}\fi
\usepackage{tikz-dependency}
\begin{document}
"""
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%_{}"}
    | {
        "\\": r"\textbackslash{}",
        "&": r"\symbol{38}",  # In deptext, \& is the column separator.
        "[": "{[}",  # At the start of a cell, it would open an optional argument.
        "]": "{]}",
        "|": r"\textbar{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        '"': r"\textquotedbl{}",
        "`": r"\textasciigrave{}",
        "\ufffd": "?",  # pdfLaTeX has no glyph for it.
    }
)
_LIGATURE_START = re.compile(r"([-',])(?=\1)")


def _escape_text(text: str) -> str:
    text = escape_unprintable(unicodedata.normalize("NFC", text)).translate(_ESCAPES)
    return _LIGATURE_START.sub(r"\1\\kern0pt", text)


def to_tikz_dependency(
    nodes: Sequence[DiagramNode], *, extra_edges: Iterable[DiagramEdge] = ()
) -> str:
    """Return a `dependency` environment for one sentence, with `extra_edges` below the words.

    Raises:
        InputError: If the diagram would exceed TeX's largest dimension.
    """
    arcs, extra_arcs = stack_arcs(nodes), stack_arcs(nodes, extra_edges)
    widths, distances = compute_word_spacing(nodes, [*arcs, *extra_arcs])
    root_level = max((arc.level for arc in arcs), default=0) + 1
    level_count = root_level + max((arc.level for arc in extra_arcs), default=0)
    width = (sum(distances) + max(widths)) * _POINTS_PER_PIXEL
    if (size := max(width, level_count * _LEVEL_POINTS)) > _MAX_POINTS:
        raise InputError(
            f"the diagram of a sentence of {len(nodes):,} words is too large for LaTeX "
            f"({size:,.0f} pt, at most {_MAX_POINTS:,}); use --format svg"
        )
    forms = _escape_text(nodes[0].form)
    for index, distance in enumerate(distances):
        extra_pixels = distance - (widths[index] + widths[index + 1]) / 2 - WORD_GAP
        extra_points = round(extra_pixels * _POINTS_PER_PIXEL)
        separator = rf"\&[{extra_points}pt]" if extra_points else r"\&"
        forms += f" {separator} {_escape_text(nodes[index + 1].form)}"
    lines = [
        r"\begin{deptext}[column sep=0.6em, row 2/.style={font=\scriptsize}]",
        rf"  {forms} \\",
    ]
    if any(node.tag for node in nodes):
        lines.append("  " + r" \& ".join(_escape_text(node.tag) for node in nodes) + r" \\")
    lines.append(r"\end{deptext}")
    lines += [
        rf"\deproot[edge height={root_level * _LEVEL_POINTS}pt]"
        f"{{{word_id}}}{{{_escape_text(node.relation)}}}"
        for word_id, node in enumerate(nodes, 1)
        if node.head == 0
    ]
    for options, side_arcs in ("", arcs), ("edge below, ", extra_arcs):
        lines += [
            rf"\depedge[{options}edge height={level * _LEVEL_POINTS}pt]"
            f"{{{head + 1}}}{{{dependent + 1}}}{{{_escape_text(relation)}}}"
            for head, dependent, level, relation in sorted(side_arcs, key=lambda arc: arc.dependent)
        ]
    body = "".join(f"  {line}\n" for line in lines)
    return f"\\begin{{dependency}}\n{body}\\end{{dependency}}\n"


def to_latex_document(environments: Iterable[str]) -> Iterator[str]:
    """Yield the fragments of a standalone document with one cropped page per environment."""
    yield _PREAMBLE
    yield from environments
    yield "\\end{document}\n"
