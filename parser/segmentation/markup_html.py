"""Extracts the prose of an HTML document."""

import html
import re
from collections import Counter
from collections.abc import Callable
from html.parser import HTMLParser

from parser.segmentation.markup import BLOCK_SEPARATOR, LINE_SEPARATOR, Prose, ProseBuilder

SKIPPED_ELEMENTS = frozenset(
    "script style pre template svg math noscript iframe textarea select canvas rt rp".split()  # noqa: SIM905
)
CODE_ELEMENTS = frozenset(["code", "kbd", "samp", "tt"])
_BLOCK_ELEMENTS = frozenset(
    """
    address article aside blockquote body button caption center dd details dialog div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html legend li main menu
    nav ol option p pre section summary table tbody td tfoot th thead title tr ul
    """.split()  # noqa: SIM905
)
_LINE = re.compile(r"[^\n]*\n?")


def extract_html_prose(source: str) -> Prose:
    builder = ProseBuilder()
    start = int(source.startswith("\ufeff"))
    HtmlReader(builder).read_fragment(source[start:], lambda offset: start + offset)
    return builder.build_prose()


class HtmlReader(HTMLParser):
    """Adds the text of HTML fragments to a builder. Open elements carry over between fragments."""

    def __init__(self, builder: ProseBuilder) -> None:
        super().__init__(convert_charrefs=False)
        self._builder, self._open_elements, self._open_counts = builder, list[str](), Counter[str]()
        self._skipped_count = 0

    @property
    def is_skipping(self) -> bool:
        return self._skipped_count > 0

    def close_element(self, tag: str) -> None:
        """Close the innermost open `tag`, and the elements that are still open inside it."""
        while self._open_counts[tag]:
            closed = self._open_elements.pop()
            self._open_counts[closed] -= 1
            self._skipped_count -= closed in SKIPPED_ELEMENTS
            if closed == tag:
                break

    def read_fragment(self, fragment: str, get_source_offset: Callable[[int], int]) -> None:
        self._fragment, self._get_source_offset = fragment, get_source_offset
        self._line_starts = [line.start() for line in _LINE.finditer(fragment)]
        self.reset()
        self.feed(fragment)
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._open_elements.append(tag)
        self._open_counts[tag] += 1
        self._skipped_count += tag in SKIPPED_ELEMENTS
        if tag in _BLOCK_ELEMENTS:
            self._builder.add_separator(BLOCK_SEPARATOR)
        elif tag in CODE_ELEMENTS:
            self._builder.begin_code()
        elif tag == "br" and not self.is_skipping:
            self._builder.add_separator(LINE_SEPARATOR)

    def handle_endtag(self, tag: str) -> None:
        self.close_element(tag)
        if tag in _BLOCK_ELEMENTS:
            self._builder.add_separator(BLOCK_SEPARATOR)
        elif tag in CODE_ELEMENTS:
            self._builder.end_code()

    def handle_data(self, data: str) -> None:
        if not self.is_skipping:
            offset = self._get_offset()
            for line in _LINE.finditer(data):  # In Markdown, each line has its own prefix.
                indent = 0 if line[0].isspace() else len(line[0]) - len(line[0].lstrip())
                source_start = self._get_source_offset(offset + line.start() + indent) - indent
                self._builder.add_text(line[0], source_start)

    def handle_entityref(self, name: str) -> None:
        start = self._get_offset()
        end = start + 1 + len(name)
        reference = self._fragment[start : end + self._fragment.startswith(";", end)]
        if (decoded := html.unescape(reference)) == reference:
            self.handle_data(reference)
        elif not self.is_skipping:
            source_start = self._get_source_offset(start)
            self._builder.add_decoded_text(decoded, source_start, source_start + len(reference))

    def handle_charref(self, name: str) -> None:
        self.handle_entityref("#" + name)

    def _get_offset(self) -> int:
        line_number, column = self.getpos()
        return self._line_starts[line_number - 1] + column
