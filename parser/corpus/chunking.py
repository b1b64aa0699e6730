"""Splits files into chunks that can be parsed independently, in bounded memory."""

import codecs
import io
import os
import re
import select
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from parser.corpus.batch import Batch, Chunk
from parser.corpus.scan import NEWLINE
from parser.errors import InputError, Location
from parser.io.files import FilePath, get_display_name, is_pipe, open_input
from parser.kernels.byte_masks import ALL_BITS, count_matching_bytes
from parser.kernels.unicode import BLANKS

TEXT_CHUNK_BYTES = 1 << 18
MAX_TREEBANK_BYTES = 1 << 30  # Offsets in a batch are 32-bit integers.

_LAST_ROW = rb"[0-9][^\n]*+\n[ \t\r]*\n"
_ASCII_BLANKS = re.escape("".join(filter(str.isascii, BLANKS)).encode())
_BLANK = b"|".join(
    [b"[%b]" % _ASCII_BLANKS, *(blank.encode() for blank in BLANKS if not blank.isascii())]
)
# Text is split just before a word, as the white space up to there belongs to the previous word.
_BEFORE_WORD = rb"(?:%b){0,80}+(?!%b)(?=[\x00-\x7f]|...)" % (_BLANK, _BLANK)
_VISIBLE_ASCII = re.compile(rb"[!-~]")  # A quick test for content, which avoids decoding.
_MAX_CHARACTER_BYTES = 4
# With `surrogateescape`, the bytes of a truncated character decode to the second range.
_TRAILING_BLANKS = "".join([*BLANKS, *map(chr, range(0xDC80, 0xDD00))])
_OVERLAP_BYTES = 4096
_PAUSE_SECONDS = 0.02


class ChunkingRules(NamedTuple):
    """Where one input format may be split. A pattern matches up to the last such boundary."""

    boundary: bytes
    final_boundary: bytes  # One at the very end, which suffices when a pipe pauses.
    size: int  # The usual chunk size, in bytes.
    limit: int  # The maximum distance between boundaries, in MB.
    limit_message: str
    # Returns the last offset in a paragraph at which a sentence is certain to end, or 0.
    find_sentence_end: Callable[[bytes], int] | None = None


_LAST_SENTENCE = rb"(?:.*\n|\A)" + _LAST_ROW
_LAST_WORD = rb".*\s" + _BEFORE_WORD

SENTENCES = ChunkingRules(
    _LAST_SENTENCE,
    _LAST_SENTENCE,
    1 << 20,
    32,
    "a sentence may have at most {} MB; a blank line must follow each one",
)
RECORDS = ChunkingRules(rb".*\n", rb".*\n\Z", TEXT_CHUNK_BYTES, 64, "a line may have at most {} MB")
LINES = RECORDS._replace(
    boundary=rb".*[\n\r]" + _BEFORE_WORD,
    limit=2,
    limit_message="a sentence may have at most {} MB; "
    "to have it split, use --input-format paragraphs",
)
PARAGRAPH_LINES = LINES._replace(
    limit_message="a word or a run of white space may have at most {} MB"
)
PARAGRAPHS = PARAGRAPH_LINES._replace(
    boundary=rb".*\n[ \t\r]{0,80}\n" + _BEFORE_WORD, final_boundary=rb".*\n[ \t\r]{0,80}\n\Z"
)
WHOLE_FILE = ChunkingRules(
    rb"(?!)", rb"(?!)", 1 << 22, 64, "a Markdown or HTML document may have at most {} MB"
)


def read_chunks(path: FilePath, rules: ChunkingRules = SENTENCES) -> Iterator[Chunk | None]:
    """None stands for a pause in a pipe: the output for all earlier chunks is now due."""
    with open_input(path) as stream:
        yield from _split_stream(stream, get_display_name(path), rules, codecs.BOM_UTF8)


def split_text(text: bytes, rules: ChunkingRules) -> Iterator[Chunk]:
    return filter(None, _split_stream(io.BytesIO(text), "<text>", rules, b""))


def read_batch(path: FilePath) -> Batch:
    """Read a whole CoNLL-U file, for training or scoring."""
    with open_input(path) as stream:
        data = stream.read(MAX_TREEBANK_BYTES + 1)
    if len(data) > MAX_TREEBANK_BYTES:
        raise InputError(f"a treebank may have at most {MAX_TREEBANK_BYTES >> 30} GB", path)
    return Batch(Chunk(data, get_display_name(path)))


def _split_stream(
    stream: io.BufferedIOBase, name: str, rules: ChunkingRules, bom: bytes
) -> Iterator[Chunk | None]:
    position, pending, searched = Chunk(b"", name), bytearray(), 0
    can_pause = is_pipe(stream)
    while data := stream.read1(rules.size) if can_pause else stream.read(rules.size):
        pending += data
        is_paused = can_pause and _has_paused(stream)
        if is_paused or len(pending) - searched >= rules.size:
            start = max(0, searched - _OVERLAP_BYTES)
            end, is_in_paragraph = _find_boundary(pending, start, rules, is_paused)
            data = bytes(memoryview(pending)[:end])
            if _VISIBLE_ASCII.search(data) or _find_content_end(data):
                data, bom = data.removeprefix(bom), b""
                del pending[:end]
                yield position._replace(data=data)
                position = _advance_position(position, data, is_in_paragraph)
            elif len(pending) > rules.limit << 20:
                message = rules.limit_message.format(rules.limit)
                raise InputError(message, Location(name, position.first_line))
            searched = len(pending)
        if is_paused:
            yield None
    if pending:
        yield position._replace(data=bytes(pending).removeprefix(bom))


def _has_paused(stream: io.BufferedIOBase) -> bool:
    # On Windows, `select` takes only sockets.
    return os.name == "nt" or not select.select([stream], [], [], _PAUSE_SECONDS)[0]


def _find_boundary(
    pending: bytearray, start: int, rules: ChunkingRules, is_paused: bool
) -> tuple[int, bool]:
    """Return the last offset at which to split, or 0, and whether it is inside a paragraph."""
    end = is_paused and _match_end(rules.final_boundary, pending, start)
    end = end or _match_end(rules.boundary, pending, start)
    if not rules.find_sentence_end or (end and not is_paused):
        return end, False
    overflows = not end and len(pending) > rules.limit << 20
    start = 0 if overflows else max(end, len(pending) - _OVERLAP_BYTES)
    sentence_end = rules.find_sentence_end(bytes(pending[start:]))
    # Near a window's start, the predictions lack their left context.
    if sentence_end > (0 if start == end else _OVERLAP_BYTES // 8):
        return start + sentence_end, True
    if overflows and (word_start := _match_end(_LAST_WORD, pending, 0)):
        return word_start, True
    return end, False


def _match_end(pattern: bytes, data: bytearray, start: int) -> int:
    end = len(data)
    if pattern.endswith(_BEFORE_WORD):  # It would scan ahead from each trailing blank in turn.
        end = start + _find_content_end(data[start:]) + _MAX_CHARACTER_BYTES
    match = re.compile(pattern, re.DOTALL).match(data, start, end)
    return match.end() if match else 0


def _find_content_end(data: bytes | bytearray) -> int:
    """Return the offset after the last complete character that is not blank."""
    text = data.decode(errors="surrogateescape")
    trailer = text[len(text.rstrip(_TRAILING_BLANKS)) :]
    return len(data) - len(trailer.encode(errors="surrogateescape"))


def _count_characters(data: bytes) -> int:
    """Count the bytes other than UTF-8 continuation bytes."""
    return len(data) - count_matching_bytes(np.frombuffer(data, np.uint8), 0x80, 0xC0)


def _advance_position(position: Chunk, data: bytes, is_in_paragraph: bool) -> Chunk:
    line_count = count_matching_bytes(np.frombuffer(data, np.uint8), NEWLINE, ALL_BITS)
    last_line = data[data.rfind(b"\n") + 1 :]
    return position._replace(
        first_line=position.first_line + line_count,
        column=(1 if line_count else position.column) + _count_characters(last_line),
        offset=position.offset + _count_characters(data),
        continues_paragraph=is_in_paragraph,
    )
