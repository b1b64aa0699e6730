"""Extracts the prose of a Markdown document: CommonMark, with tables and YAML front matter."""

import bisect
import functools
import re
from collections.abc import Callable

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from parser.errors import InputError, Location
from parser.segmentation.markup import (
    BLOCK_SEPARATOR,
    LINE_SEPARATOR,
    WORD_SEPARATOR,
    Prose,
    ProseBuilder,
)
from parser.segmentation.markup_html import CODE_ELEMENTS, SKIPPED_ELEMENTS, HtmlReader

_LINE_BREAK = re.compile(r"\r\n?|\n")
_PREAMBLE = re.compile(
    r"\ufeff?(?:---[ \t]*\r?\n(?=[\w#])(?:.*\n)*?(?:---|\.\.\.)[ \t\r]*$)?", re.MULTILINE
)
# Footnote labels, task list boxes and GitHub alerts.
_MARKER = re.compile(r"\[\^[^\s\]]{1,100}\](?::(?=\s))?|\A\[[ xX]\](?=\s)|\A\[![A-Z]+\]")
_START_TAG, _END_TAG = re.compile(r"<(\w+)(?![^>]*/>)"), re.compile(r"</(\w+)")
_MAX_NESTING = 100  # markdown-it drops deeper text. A list and its item are a level each.
_CONTENT_RUN = re.compile(r"[^\s|](?:[^\n|]*[^\s|])?|\|")


def extract_markdown_prose(source: str) -> Prose:
    start = preamble.end() if (preamble := _PREAMBLE.match(source)) else 0
    source = source.replace("\0", "\ufffd")  # As markdown-it does.
    line_starts = [
        start,
        *(match.end() for match in _LINE_BREAK.finditer(source, start)),
        len(source),
    ]
    builder = ProseBuilder()
    html_reader, cursor = HtmlReader(builder), start
    last_end_tags = _find_last_end_tags(source)
    for token in _create_markdown_parser().parse(source[start:]):
        if token.level + 1 >= _MAX_NESTING and token.map:
            line_number = source.count("\n", 0, line_starts[token.map[0]]) + 1
            message = f"Markdown blocks must be nested fewer than {_MAX_NESTING} levels deep"
            raise InputError(message, Location(line=line_number))
        if token.type in ("inline", "html_block") and token.map and token.content:
            first_line, end_line = token.map
            cursor, end = max(cursor, line_starts[first_line]), line_starts[end_line]
            get_source_offset = _align_content(token.content, source, cursor, end)
            builder.add_separator(BLOCK_SEPARATOR)
            if token.type == "html_block":
                html_reader.read_fragment(token.content, get_source_offset)
                for tag in SKIPPED_ELEMENTS:  # One that is never closed ends with its block.
                    if last_end_tags.get(tag, 0) < end:
                        html_reader.close_element(tag)
            else:
                _add_inline_tokens(token, builder, html_reader, get_source_offset)
            cursor = get_source_offset(len(token.content.rstrip()) - 1) + 1
    return builder.build_prose()


def _find_last_end_tags(text: str) -> dict[str, int]:
    return {match[1].lower(): match.start() for match in _END_TAG.finditer(text)}


@functools.cache
def _create_markdown_parser() -> MarkdownIt:
    markdown = (
        MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING})
        .enable(["table", "strikethrough"])
        .disable("text_join")
    )
    markdown.inline.ruler.before("text", "position", _push_position)
    markdown.inline.ruler.before("link", "marker", _skip_marker)
    return markdown


def _push_position(state: StateInline, silent: bool) -> bool:
    """An inline rule that matches nothing. markdown-it's inline tokens have no positions."""
    if not silent:
        state.push("position", "", 0).meta["offset"] = state.pos
    return False


def _skip_marker(state: StateInline, silent: bool) -> bool:
    if match := _MARKER.match(state.src, state.pos, state.posMax):
        state.pos = match.end()
    return match is not None


def _align_content(content: str, source: str, start: int, end: int) -> Callable[[int], int]:
    """Return a function from offsets in a block's `content` to offsets in `source`.

    The content is `source[start:end]` without its line prefixes and the escapes of table pipes.
    """
    content_starts, shifts = [0], [start]
    for run in _CONTENT_RUN.finditer(content):
        start = max(start, source.find(run[0], start, end))
        content_starts.append(run.start())
        shifts.append(start - run.start())
        start += len(run[0])
    return lambda offset: offset + shifts[bisect.bisect(content_starts, offset) - 1]


def _add_inline_tokens(
    block: Token,
    builder: ProseBuilder,
    html_reader: HtmlReader,
    get_source_offset: Callable[[int], int],
) -> None:
    def add_range(start: int, end: int) -> None:
        for run in _CONTENT_RUN.finditer(content, start, end):
            if run.start() > start:
                builder.add_separator(WORD_SEPARATOR)
            builder.add_text(run[0], get_source_offset(run.start()))
            start = run.end()
        if start < end:
            builder.add_separator(WORD_SEPARATOR)

    content, offset, is_autolink = block.content, 0, False
    last_end_tags = _find_last_end_tags(content)
    for token in block.children or ():
        if token.type == "position":
            offset = token.meta["offset"]
        elif token.type == "html_inline":
            tag = match[1].lower() if (match := _START_TAG.match(token.content)) else ""
            is_closed = last_end_tags.get(tag, -1) > offset
            if is_closed or not (tag in SKIPPED_ELEMENTS or tag in CODE_ELEMENTS):
                html_reader.read_fragment(token.content, get_source_offset)  # A tag has no text.
            elif not html_reader.is_skipping:  # The prose only mentions this element.
                builder.begin_code()
                add_range(offset, offset + len(token.content))
                builder.end_code()
        elif html_reader.is_skipping:
            continue
        elif token.markup == "autolink":  # Its text token is percent-decoded.
            if is_autolink := token.type == "link_open":
                add_range(offset + 1, content.index(">", offset))
        elif token.type == "text" and not is_autolink:
            start = max(offset, content.find(token.content, offset))
            offset = start + len(token.content)
            add_range(start, offset)
        elif token.type == "text_special":
            start = get_source_offset(offset)
            end = get_source_offset(offset + len(token.markup) - 1) + 1
            builder.add_decoded_text(token.content, start, end)
        elif token.type == "code_inline":
            start = offset + len(token.markup)
            closing = re.compile(f"(?<!`){token.markup}(?!`)").search(content, start)
            code = content[start : closing.start() if closing else start]
            builder.begin_code()
            add_range(start + len(code) - len(code.lstrip()), start + len(code.rstrip()))
            builder.end_code()
        elif token.type in ("softbreak", "hardbreak", "image"):
            is_hard = token.type == "hardbreak" or content.endswith("  ", 0, offset)
            builder.add_separator(LINE_SEPARATOR if is_hard else WORD_SEPARATOR)
