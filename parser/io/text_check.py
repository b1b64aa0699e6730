"""Recognizes input that is not UTF-8 text by its first bytes, to report the actual cause."""

import codecs
import re

from parser.errors import InputError, Location

HEAD_BYTES = 4096

_UTF16_MESSAGE = "this is not UTF-8 but UTF-16; save the file as UTF-8"
_MESSAGES_BY_SIGNATURE = {
    b"\x1f\x8b": "this is gzip data; decompress it, or read it from a file named *.gz",
    b"\xfd7zXZ": "this is xz data; decompress it, or read it from a file named *.xz",
    b"BZh91AY&SY": "this is bzip2 data; decompress it first",
    b"\x28\xb5\x2f\xfd": "this is Zstandard data; decompress it first",
    b"PK\x03\x04": "this is a zip archive or an office document; extract its text first",
    b"%PDF-": "this is a PDF file; extract its text first",
    codecs.BOM_UTF32_LE: "this is not UTF-8 but UTF-32; save the file as UTF-8",
    codecs.BOM_UTF16_LE: _UTF16_MESSAGE,
    codecs.BOM_UTF16_BE: _UTF16_MESSAGE,
}


def check_is_text(head: bytes, name: str) -> None:
    """Raise InputError if `head`, the start of the file `name`, is compressed, binary or UTF-16.

    Occasional NUL bytes in valid UTF-8 are accepted.
    """
    for signature, message in _MESSAGES_BY_SIGNATURE.items():
        if head.startswith(signature):
            raise InputError(message, Location(name, 1))
    if _is_utf16(head):
        raise InputError(_UTF16_MESSAGE, Location(name, 1))
    if 0 in head and (3 * head.count(0) > len(head) or not _is_utf8_prefix(head)):
        message = "this is binary data or UTF-16, not UTF-8 text: it contains NUL bytes"
        raise InputError(message, Location(name, 1))


def _is_utf16(head: bytes) -> bool:
    """In UTF-16, the high byte of most alphabets' letters is an ASCII control code."""
    return bytes(3) not in head and any(
        re.search(rb"[\0-\6]", high_bytes)
        and 3 * len(re.findall(rb"[\0-\x1f]", high_bytes)) > 2 * len(high_bytes)
        for high_bytes in (head[::2], head[1::2])
    )


def _is_utf8_prefix(data: bytes) -> bool:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(data)
    except UnicodeDecodeError:
        return False
    return True
