"""JSON Lines output: one object per sentence or, for JSON Lines input, per record."""

from typing import NamedTuple

import numpy as np

from parser.corpus.annotations import Annotations
from parser.corpus.columns import count_bytes, find_byte, is_blank, write_value
from parser.corpus.offsets import TextOffsets, compute_text_offsets
from parser.corpus.scan import (
    DEPREL,
    DEPS,
    END,
    FEATS,
    FORM,
    HEAD,
    ID,
    LEMMA,
    MISC,
    MULTIWORD,
    read_id,
)
from parser.formats.base import ParsedChunk, write_pieces
from parser.formats.token_ranges import add_token_ranges
from parser.kernels.arrays import Int32Array, Int64Array, UInt8Array
from parser.kernels.jit import inlined, kernel
from parser.kernels.string_array import (
    INVALID_INTEGER,
    StringArray,
    encode_constant,
    read_integer,
    write_byte,
    write_bytes,
    write_integer,
)

write_chunks = write_pieces

_TEXT, _METADATA, _WORDS, _MULTIWORDS = map(
    encode_constant, ('{"text":', ',"metadata":{', '},"words":[', '],"multiword_tokens":[')
)
_ID, _IDS, _START, _END = map(encode_constant, ('{"id":', '{"ids":[', ',"start":', ',"end":'))
_NULL, _CLOSE, _UNICODE, _HEX = map(encode_constant, ("null", "]}\n", "\\u", "0123456789abcdef"))
_NAMES = "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"
_KEYS = StringArray.from_strings(["", *(f',"{name}":' for name in _NAMES)])
_BYTES_PER_ROW, _BYTES_PER_BYTE = 200, 6  # Upper bounds: an escape has six bytes.


class _Metadata(NamedTuple):
    keys: StringArray
    values: StringArray
    offsets: Int64Array


class _Multiwords(NamedTuple):
    first_words: Int64Array
    ids: StringArray
    forms: StringArray
    misc: StringArray


def render_chunk(chunk: ParsedChunk) -> bytes:
    texts = [
        format_json(part, compute_text_offsets(part), chunk.has_token_ranges)
        for part in chunk.parts
    ]
    if chunk.records is None:
        return b"".join(texts)
    sentences: list[list[bytes]] = [[] for _ in chunk.records]
    for part, text in zip(chunk.parts, texts, strict=True):
        documents = part.batch.origin.document_ids.tolist() if part.batch.origin else []
        for document, line in zip(documents, text.split(b"\n")[:-1], strict=True):
            sentences[document].append(line)
    pairs = zip(chunk.records, sentences, strict=True)
    return b"".join([record.format_with_result(lines) for record, lines in pairs])


def format_json(
    annotations: Annotations, offsets: TextOffsets, has_token_ranges: bool = False
) -> bytes:
    """Serialize `annotations` as one line per sentence."""
    batch, comments = annotations.batch, annotations.get_comments()
    columns = [annotations.get_column(column) for column in range(END)]
    lines = batch.find_lines(MULTIWORD)
    ids, forms, misc = (batch.get_column(column, lines=lines) for column in (ID, FORM, MISC))
    if has_token_ranges:
        columns[MISC], misc = add_token_ranges(annotations)
    multiwords = _Multiwords(batch.index.word_lines.searchsorted(lines), ids, forms, misc)
    size = count_bytes(*columns, offsets.texts, comments.lines, forms, misc) * _BYTES_PER_BYTE
    out = np.empty(size + _BYTES_PER_ROW * len(batch.index.line_types), np.uint8)
    metadata = _Metadata(*comments.split_lines(), comments.offsets)
    size = _write_sentences(
        tuple(columns), batch.offsets, offsets, metadata, multiwords, _KEYS, out
    )
    return out[:size].tobytes()


@inlined
def _get_line_separator(data: UInt8Array, offset: int) -> int:
    """JSON allows U+0085, U+2028 and U+2029 in a string, but line readers split at them."""
    if data[offset] == 0xC2:
        return 0x85 if data[offset + 1] == 0x85 else 0
    is_separator = (
        data[offset] == 0xE2 and data[offset + 1] == 0x80 and data[offset + 2] | 1 == 0xA9
    )
    return 0x2028 + (data[offset + 2] & 1) if is_separator else 0


@inlined
def _write_string(data: UInt8Array, start: int, end: int, out: UInt8Array, offset: int) -> int:
    offset = write_byte(ord('"'), out, offset)
    while start < end:
        byte = data[np.uint64(start)]
        separator = _get_line_separator(data, start) if byte >= 0xC2 else 0
        start += 1
        if byte < 0x20 or separator:
            offset, code = write_bytes(_UNICODE, out, offset), separator if separator else byte
            for shift in range(12, -4, -4):
                offset = write_byte(_HEX[code >> shift & 15], out, offset)
            start += (byte >= 0xC2) + (byte >= 0xE2)
        elif byte == ord('"') or byte == ord("\\"):
            offset = write_byte(byte, out, write_byte(ord("\\"), out, offset))
        else:
            offset = write_byte(byte, out, offset)
    return write_byte(ord('"'), out, offset)


@inlined
def _write_cell(column: StringArray, row: int, out: UInt8Array, offset: int) -> int:
    return _write_string(column.data, column.starts[row], column.ends[row], out, offset)


@inlined
def _write_items(column: StringArray, row: int, is_deps: bool, out: UInt8Array, offset: int) -> int:
    """Write `key=value|…` as an object, or DEPS as a list of [head, relation] pairs."""
    data, start, end = column.data, column.starts[row], column.ends[row]
    offset = write_byte(ord("[") if is_deps else ord("{"), out, offset)
    while start <= end and not is_blank(column, row):
        stop = find_byte(data, start, end, ord("|"))
        middle = find_byte(data, start, stop, ord(":") if is_deps else ord("="))
        head = read_integer(data, start, middle) if is_deps else INVALID_INTEGER
        if start > column.starts[row]:
            offset = write_byte(ord(","), out, offset)
        if is_deps:
            offset = write_byte(ord("["), out, offset)
        if head == INVALID_INTEGER:
            offset = _write_string(data, start, middle, out, offset)
        else:
            offset = write_integer(head, out, offset)
        offset = write_byte(ord(",") if is_deps else ord(":"), out, offset)
        offset = _write_string(data, min(middle + 1, stop), stop, out, offset)
        if is_deps:
            offset = write_byte(ord("]"), out, offset)
        start = stop + 1
    return write_byte(ord("]") if is_deps else ord("}"), out, offset)


@inlined
def _write_range(start: int, end: int, out: UInt8Array, offset: int) -> int:
    offset = write_integer(start, out, write_bytes(_START, out, offset))
    return write_integer(end, out, write_bytes(_END, out, offset))


@inlined
def _write_word(
    columns: tuple[StringArray, ...],
    word: int,
    offsets: TextOffsets,
    keys: StringArray,
    out: UInt8Array,
    offset: int,
) -> int:
    for index in range(FORM, END):
        column = columns[index]
        if index == DEPS and is_blank(column, word):
            continue
        if index == MISC:
            offset = _write_range(offsets.starts[word], offsets.ends[word], out, offset)
        offset = write_value(keys, index, out, offset)
        if index == FEATS or index > DEPREL:
            offset = _write_items(column, word, index == DEPS, out, offset)
        elif index == HEAD:
            head = read_integer(column.data, column.starts[word], column.ends[word])
            if head == INVALID_INTEGER:
                offset = write_bytes(_NULL, out, offset)
            else:
                offset = write_integer(head, out, offset)
        elif is_blank(column, word) and not (index <= LEMMA and is_blank(columns[FORM], word)):
            offset = write_bytes(_NULL, out, offset)
        else:
            offset = _write_cell(column, word, out, offset)
    return write_byte(ord("}"), out, offset)


@inlined
def _write_multiword(
    tokens: _Multiwords,
    token: int,
    offsets: TextOffsets,
    keys: StringArray,
    out: UInt8Array,
    offset: int,
) -> int:
    _, first_id, last_id = read_id(
        tokens.ids.data, tokens.ids.starts[token], tokens.ids.ends[token]
    )
    offset = write_integer(first_id, out, write_bytes(_IDS, out, offset))
    offset = write_integer(last_id, out, write_byte(ord(","), out, offset))
    offset = write_value(keys, FORM, out, write_byte(ord("]"), out, offset))
    offset, word = _write_cell(tokens.forms, token, out, offset), tokens.first_words[token]
    offset = _write_range(
        offsets.starts[word], offsets.ends[word + last_id - first_id], out, offset
    )
    offset = _write_items(tokens.misc, token, False, out, write_value(keys, MISC, out, offset))
    return write_byte(ord("}"), out, offset)


@kernel
def _write_sentences(
    columns: tuple[StringArray, ...],
    word_offsets: Int32Array,
    offsets: TextOffsets,
    metadata: _Metadata,
    multiwords: _Multiwords,
    keys: StringArray,
    out: UInt8Array,
) -> int:
    offset = token = 0
    for sentence in range(len(word_offsets) - 1):
        offset = _write_cell(offsets.texts, sentence, out, write_bytes(_TEXT, out, offset))
        offset = write_bytes(_METADATA, out, offset)
        for line in range(metadata.offsets[sentence], metadata.offsets[sentence + 1]):
            if line > metadata.offsets[sentence]:
                offset = write_byte(ord(","), out, offset)
            offset = write_byte(ord(":"), out, _write_cell(metadata.keys, line, out, offset))
            offset = _write_cell(metadata.values, line, out, offset)
        offset = write_bytes(_WORDS, out, offset)
        start, end = word_offsets[sentence], word_offsets[sentence + 1]
        for word in range(start, end):
            offset = write_integer(word - start + 1, out, write_bytes(_ID, out, offset))
            offset = write_byte(
                ord(","), out, _write_word(columns, word, offsets, keys, out, offset)
            )
        offset, first_token = offset - 1, token
        while token < len(multiwords.first_words) and multiwords.first_words[token] < end:
            if token == first_token:
                offset = write_bytes(_MULTIWORDS, out, offset)
            else:
                offset = write_byte(ord(","), out, offset)
            offset, token = (
                _write_multiword(multiwords, token, offsets, keys, out, offset),
                token + 1,
            )
        offset = write_bytes(_CLOSE, out, offset)
    return offset
