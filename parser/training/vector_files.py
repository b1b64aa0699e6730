"""Reads word vectors in GloVe's text format and word2vec's text and binary formats."""

import codecs
import io
import itertools
import re
from collections.abc import Iterable, Iterator

import numpy as np

from parser.errors import InputError, Location
from parser.io.files import FilePath, get_display_name, open_input
from parser.io.text_check import HEAD_BYTES, check_is_text

_MAX_MAGNITUDE = 1e9
_MAX_WORD_BYTES, _BLOCK_BYTES = 10_000, 1 << 20
_HEADER = re.compile(rb"\s*(\d{1,18})[ \t]+(\d{1,18})[ \t]*(?:\r\n?|\n)")
_FASTTEXT_SIGNATURE = b"\xba\x16\x4f\x2f"

# A word, its values as text fields or as packed float32, and its line (0 in a binary file).
type _Row = tuple[bytes, list[bytes] | bytes, int]


def read_vectors(path: FilePath, size: int, vocabulary: set[str]) -> dict[str, list[float]]:
    """Return the first vector of each word of `vocabulary` that the file has.

    Words are compared as bytes, as word2vec truncates long ones in the middle of a character.
    """
    name, row_count = get_display_name(path), 0
    words_by_bytes = {word.encode(): word for word in vocabulary}
    vectors: dict[str, list[float]] = {}
    with open_input(path, is_text=False) as stream:
        head = stream.read(HEAD_BYTES).removeprefix(codecs.BOM_UTF8)
        if head.startswith(_FASTTEXT_SIGNATURE):
            raise InputError("this is a fastText model; use its .vec file instead", name)
        header = _HEADER.match(head)
        if header and int(header[2]) != size:
            message = (
                f"the vectors have size {int(header[2])}, but words.size or word_size is {size}"
            )
            raise InputError(message, Location(name, 1))
        body = head[header.end() :] if header else head
        if header and _is_binary(body, size):
            rows = _read_binary_rows(body, stream, size, name)
        else:
            check_is_text(head, name)
            lines = itertools.chain(io.BytesIO(body + stream.readline()), stream)
            rows = _read_text_rows(
                lines, 1 + len(header[0].splitlines() if header else ()), size, name
            )
        for word_bytes, values, line_number in rows:
            row_count += 1
            if (word := words_by_bytes.pop(word_bytes, None)) is not None:
                vectors[word] = _parse_vector(word, values, Location(name, line_number or None))
    if header and row_count != int(header[1]):
        raise InputError(
            f"the header declares {int(header[1]):,} vectors, but the file has {row_count:,}", name
        )
    return vectors


def _is_binary(body: bytes, size: int) -> bool:
    starts_as_text = re.match(rb"\s*\S+[ \t][-+.\deE \t]{%d}" % min(2 * size - 1, 100), body)
    return not starts_as_text and bool(
        re.search(rb"[\0-\x08\x80-\xff]", body.partition(b" ")[2][: 4 * size])
    )


def _read_text_rows(
    lines: Iterable[bytes], first_line: int, size: int, name: str
) -> Iterator[_Row]:
    is_first_row, split_lines = True, (line for data in lines for line in data.splitlines())
    for line_number, line in enumerate(split_lines, first_line):
        if fields := list(filter(None, line.replace(b"\t", b" ").split(b" "))):
            # Later words may contain spaces, as some in GloVe's files do.
            if len(fields) <= size or (is_first_row and len(fields) > size + 1):
                raise InputError(
                    f"expected a word and {size} numbers, found {len(fields) - 1}; "
                    "words.size or word_size must be the size of the vectors",
                    Location(name, line_number),
                )
            is_first_row = False
            yield b" ".join(fields[:-size]), fields[-size:], line_number


def _read_binary_rows(
    buffer: bytes, stream: io.BufferedIOBase, size: int, name: str
) -> Iterator[_Row]:
    row = re.compile(rb"\n?([^ ]{0,%d}) (.{%d})" % (_MAX_WORD_BYTES, 4 * size), re.DOTALL)
    while True:
        block = stream.read(_BLOCK_BYTES)
        buffer, offset = buffer + block, 0
        while match := row.match(buffer, offset):
            offset = match.end()
            yield match[1], match[2], 0
        buffer = buffer[offset:]
        if not block or len(buffer) > _BLOCK_BYTES:
            break
    if buffer.strip():
        raise InputError("this binary word2vec file is truncated or corrupt", name)


def _parse_vector(word: str, values: list[bytes] | bytes, location: Location) -> list[float]:
    try:
        vector: list[float] = (
            np.frombuffer(values, "<f4").tolist()
            if isinstance(values, bytes)
            else list(map(float, values))
        )
    except ValueError:
        vector = [np.nan]
    if not (np.abs(vector) < _MAX_MAGNITUDE).all():
        raise InputError(
            f"the vector of {word!r} must have numbers of magnitude below {_MAX_MAGNITUDE:g}",
            location,
        )
    return vector
