"""JSON Lines input: one object per line, with its text in one field."""

import json
import re
from typing import Any, NamedTuple

from parser.corpus.batch import Chunk
from parser.errors import InputError, Location
from parser.io.files import decode_utf8

RESULT_FIELD = "cubeparse"
MAX_NESTING_DEPTH = 500

# Crawled text has many lone surrogates, which JSON can represent and UTF-8 cannot.
_SURROGATE = re.compile("[\ud800-\udfff]")
_NEEDS_ESCAPE = re.compile("[\x85\u2028\u2029\ud800-\udfff]")  # They would break a line.
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|[][{}]')


class _Number(str):
    """A JSON number as it was written: converting it could round it or overflow."""


class Record(NamedTuple):
    line: int
    source: str
    fields: dict[str, Any]  # All but the text.
    text: bytes
    document_id: str | None  # From the id field.

    def format_fields(self) -> str:
        """Return `fields` as one line of JSON."""
        return _NEEDS_ESCAPE.sub(lambda match: f"\\u{ord(match[0]):04x}", _encode_json(self.fields))

    def format_with_result(self, sentences: list[bytes]) -> bytes:
        """Return the object exactly as it was written, with one more field."""
        parts = self.source[:-1].encode(), RESULT_FIELD.encode(), b",".join(sentences)
        return b'%b, "%b": [%b]}\n' % parts


def _read_constant(name: str) -> None:
    """Python writes NaN and Infinity, which JSON lacks. They are read as null."""


_decode_json = json.JSONDecoder(
    parse_float=_Number, parse_int=_Number, parse_constant=_read_constant
).decode
_encode_scalar = json.JSONEncoder(ensure_ascii=False).encode


def read_records(chunk: Chunk, text_field: str, id_field: str | None = None) -> list[Record]:
    records, lines = [], decode_utf8(*chunk[:3]).split("\n")
    for line_number, line in enumerate(lines, chunk.first_line):
        if source := line.removeprefix("\ufeff").strip():
            try:
                records.append(_read_record(line_number, source, text_field, id_field))
            except json.JSONDecodeError as error:
                message = f"each line must be one JSON object ({error.msg}: column {error.colno})"
                raise InputError(message, Location(chunk.name, line_number)) from None
            except InputError as error:
                raise InputError(error.message, Location(chunk.name, line_number)) from None
    return records


def _read_record(line: int, source: str, text_field: str, id_field: str | None) -> Record:
    _check_nesting_depth(source)
    fields = _decode_json(source)
    if not isinstance(fields, dict):
        raise InputError("each line must be one JSON object")
    for name, option in (text_field, "--text-field"), (id_field, "--id-field"):
        if name is not None and name not in fields:
            names = ", ".join(map(repr, list(fields)[:8])) or "none"
            raise InputError(f"there is no field {name!r} (found: {names}); give {option}")
    if RESULT_FIELD in fields:
        raise InputError(
            f"the field {RESULT_FIELD!r} is for the result; remove or rename it. "
            "Trees can be read back only from CoNLL-U"
        )
    document_id = None if id_field is None else _read_id(id_field, fields[id_field])
    text = fields.pop(text_field)
    if text is not None and type(text) is not str:
        raise InputError(f"the field {text_field!r} must be a string or null")
    return Record(line, source, fields, _SURROGATE.sub("\ufffd", text or "").encode(), document_id)


def _read_id(name: str, value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise InputError(f"the id field {name!r} must be a number or a non-blank string")
    return " ".join(_SURROGATE.sub("\ufffd", value).split())


def _check_nesting_depth(source: str) -> None:
    if source.count("[") + source.count("{") <= MAX_NESTING_DEPTH:
        return
    depth = 0
    for match in _STRING_OR_BRACKET.finditer(source):
        depth += (match[0] in "[{") - (match[0] in "]}")
        if depth > MAX_NESTING_DEPTH:
            raise InputError(f"the JSON is nested more than {MAX_NESTING_DEPTH} levels deep")


def _encode_json(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_encode_json, value))}]"
    if isinstance(value, dict):
        items = [f"{_encode_scalar(key)}: {_encode_json(item)}" for key, item in value.items()]
        return f"{{{', '.join(items)}}}"
    return value if isinstance(value, _Number) else _encode_scalar(value)
