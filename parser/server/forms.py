"""Decodes query strings and form bodies.

Starlette's form parser runs on the event loop, reads unescaped UTF-8 (as `curl --data` sends it)
as Latin-1, and accepts invalid UTF-8.
"""

import urllib.parse

from python_multipart import FormParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import Field, File, parse_options_header

from parser.errors import InputError
from parser.server.limits import MAX_QUERY_STRING_BYTES

_MAX_FIELDS = 32
_URL_ENCODED, _MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"


def decode_form(query_string: bytes, content_type: str, body: bytes) -> dict[str, bytes]:
    """Return the parameters. Those of `body` take precedence."""
    if len(query_string) > MAX_QUERY_STRING_BYTES:
        raise InputError(
            f"a query string may have at most {MAX_QUERY_STRING_BYTES >> 10} KB; use POST"
        )
    fields = _decode_url_encoded(query_string)
    media_type, options = parse_options_header(content_type)
    if media_type.lower() == _MULTIPART.encode():
        fields += _decode_multipart(body, options.get(b"boundary"))
    elif media_type.lower() == _URL_ENCODED.encode():
        fields += _decode_url_encoded(body)
    elif body:
        raise InputError(
            f"Content-Type must be {_URL_ENCODED} or {_MULTIPART}, got {content_type!r}"
        )
    return {name.decode(errors="replace"): value for name, value in fields}


def _decode_url_encoded(data: bytes) -> list[tuple[bytes, bytes]]:
    _check_field_count(data.count(b"&") + 1)
    return urllib.parse.parse_qsl(data, keep_blank_values=True)


def _decode_multipart(body: bytes, boundary: bytes | None) -> list[tuple[bytes, bytes]]:
    fields: list[tuple[bytes, bytes]] = []
    is_complete = False

    def add_part(part: Field | File) -> None:
        if isinstance(part, File):
            part.file_object.seek(0)
        value = part.file_object.read() if isinstance(part, File) else part.value
        fields.append((part.field_name or b"", value or b""))
        _check_field_count(len(fields))

    def mark_complete() -> None:
        nonlocal is_complete
        is_complete = True

    try:
        config = {"MAX_MEMORY_FILE_SIZE": len(body)}  # No upload is written to disk.
        parser = FormParser(_MULTIPART, add_part, add_part, mark_complete, boundary, config=config)
        parser.write(body)
    except FormParserError as error:
        raise InputError(f"the {_MULTIPART} body is malformed: {error}") from None
    if not is_complete:
        raise InputError(f"the {_MULTIPART} body has no final boundary")
    return fields


def _check_field_count(field_count: int) -> None:
    if field_count > _MAX_FIELDS:
        raise InputError(f"a form may have at most {_MAX_FIELDS} fields; write & in a value as %26")
