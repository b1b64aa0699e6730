"""Opening files: standard streams, compressed input and atomic writes."""

import codecs
import collections
import contextlib
import gzip
import io
import os
import secrets
import shutil
import stat
import sys
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any
lazy import lzma

from parser.errors import InputError, Location
from parser.io.text_check import HEAD_BYTES, check_is_text

FilePath = str | os.PathLike[str]
_BLOCK_BYTES = 1 << 15
STANDARD_STREAM = "-"
COMPRESSION_SUFFIXES = ".gz", ".xz"


def to_path_list(paths: FilePath | Iterable[FilePath]) -> list[FilePath]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def get_display_name(path: FilePath) -> str:
    return "<stdin>" if path == STANDARD_STREAM else os.fsencode(path).decode(errors="replace")


def decode_utf8(data: bytes, name: str, first_line: int = 1) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = first_line + data.count(b"\n", 0, error.start)
        raise InputError(
            "this is not UTF-8; save the file as UTF-8", Location(name, line)
        ) from None


def check_utf8(data: bytes, name: str, first_line: int = 1) -> None:
    """Raise as `decode_utf8` does. Decoding in blocks keeps most of them on the ASCII fast path."""
    blocks = (data[start : start + _BLOCK_BYTES] for start in range(0, len(data), _BLOCK_BYTES))
    try:
        collections.deque(codecs.iterdecode(blocks, "utf-8"), maxlen=0)
    except UnicodeDecodeError:
        decode_utf8(data, name, first_line)


def is_gzip(path: FilePath) -> bool:
    return Path(path).suffix.lower() == ".gz"


def is_compressed(path: FilePath) -> bool:
    return Path(path).suffix.lower() in COMPRESSION_SUFFIXES


def is_pipe(stream: IO[Any] | io.IOBase) -> bool:
    """Return whether `stream` is a pipe, socket or device. Windows reports pipes as seekable."""
    stream_stat = _stat_stream(stream)
    return stream_stat is not None and not stat.S_ISREG(stream_stat.st_mode)


def _stat_stream(stream: IO[Any] | io.IOBase | None) -> os.stat_result | None:
    """Return None for a stream that is closed or in memory."""
    try:
        return None if stream is None else os.fstat(stream.fileno())
    except OSError, ValueError:
        return None


def _is_same_file(first: os.stat_result | None, second: os.stat_result | None) -> bool:
    """Only regular files count: a terminal or a socket can be both input and output."""
    return bool(
        first and second and stat.S_ISREG(first.st_mode) and os.path.samestat(first, second)
    )


@contextlib.contextmanager
def open_input(path: FilePath, *, is_text: bool = True) -> Iterator[io.BufferedIOBase]:
    """Open a file, a `.gz` or `.xz` file, or standard input, for reading bytes.

    Raises InputError if standard output is redirected to the file, or if `is_text` is set
    and the file is binary or UTF-16.
    """
    name = get_display_name(path)
    try:
        with _open_stream(path) as stream:
            input_stat = _stat_stream(stream)
            if (
                input_stat
                and input_stat.st_size
                and _is_same_file(input_stat, _stat_stream(sys.stdout))
            ):
                raise InputError("standard output is redirected to this input", name)
            if is_pipe(stream):
                head = stream.peek(HEAD_BYTES)[:HEAD_BYTES]
            else:
                head = stream.read(HEAD_BYTES)
                stream.seek(-len(head), os.SEEK_CUR)
            if is_text:
                check_is_text(head, name)
            yield stream if head else io.BytesIO()  # A terminal reports the end only once.
    except (gzip.BadGzipFile, lzma.LZMAError, EOFError, zlib.error) as error:
        if not is_compressed(path):
            raise
        raise InputError(
            f"truncated or invalid {'gzip' if is_gzip(path) else 'xz'} file ({error})", name
        ) from None


def _open_stream(path: FilePath) -> contextlib.AbstractContextManager[Any]:
    if path == STANDARD_STREAM:
        if sys.stdin is None:
            raise InputError("standard input is closed")
        return contextlib.nullcontext(sys.stdin.buffer)
    if is_compressed(path):
        return gzip.open(path) if is_gzip(path) else lzma.open(path)
    return open(path, "rb")


def read_text(path: FilePath) -> str:
    with open_input(path) as stream:
        return decode_utf8(stream.read(), get_display_name(path)).removeprefix("\ufeff")


def open_output(path: FilePath) -> contextlib.AbstractContextManager[IO[bytes]]:
    """Open standard output, or a file as `write_atomically` does."""
    return (
        contextlib.nullcontext(sys.stdout.buffer)
        if path == STANDARD_STREAM
        else write_atomically(path)
    )


@contextlib.contextmanager
def write_atomically(path: FilePath) -> Iterator[io.BufferedWriter]:
    """Write a temporary file, and rename it to `path` if the `with` block succeeds."""
    if os.path.exists(path) and not os.path.isfile(path):  # A device or FIFO.
        with open(path, "wb") as stream:
            yield stream
        return
    check_writable(path)
    real_path = Path(path).resolve()
    temporary_path = real_path.with_name(f".cubeparse-{secrets.token_hex(4)}.tmp")
    try:
        with open(temporary_path, "xb") as stream:
            if real_path.exists():
                shutil.copymode(real_path, temporary_path)
            yield stream
        os.replace(temporary_path, real_path)
    finally:
        temporary_path.unlink(missing_ok=True)


def check_writable(path: FilePath) -> None:
    real_path = Path(path).resolve()
    if real_path.is_dir():
        raise InputError("the output is a directory, expected a file name", path)
    if not real_path.parent.is_dir():
        raise InputError("the parent directory does not exist", path)
    if not os.access(real_path if real_path.exists() else real_path.parent, os.W_OK):
        raise InputError("no write permission", path)


def check_output_is_not_input(
    output_path: FilePath, input_paths: Iterable[FilePath | None]
) -> None:
    """Raise InputError if `output_path` is one of `input_paths`, or OSError if one is missing.

    `-` stands for the file to which standard output or standard input is redirected.
    """
    if output_path == STANDARD_STREAM:
        output_name, output_stat = "<stdout>", _stat_stream(sys.stdout)
    else:
        output_name = get_display_name(output_path)
        output_stat = os.stat(output_path) if os.path.exists(output_path) else None
    for path in input_paths:
        if path is not None:
            input_stat = _stat_stream(sys.stdin) if path == STANDARD_STREAM else os.stat(path)
            if _is_same_file(input_stat, output_stat):
                message = f"the output would overwrite an input, {get_display_name(path)}"
                raise InputError(message, output_name)
