"""Parses files into one output: a file, or standard output."""

import logging
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
lazy import mimetypes

from parser.errors import InputError
from parser.formats.output import SUFFIXES, FormatName, Output, write_results
from parser.io.discovery import get_suffix
from parser.io.files import (
    STANDARD_STREAM,
    FilePath,
    check_output_is_not_input,
    is_gzip,
    open_output,
)
from parser.runner.jobs import FileError, FileTask, Runner
from parser.runner.sources import Source, read_source

log = logging.getLogger("cubeparse")

_FORMATS_BY_SUFFIX: dict[str, FormatName] = {suffix: name for name, suffix in SUFFIXES.items()}
_FORMATS_BY_SUFFIX |= {".json": "json", ".ndjson": "json", ".htm": "html", ".pq": "parquet"}
_UNSUPPORTED_COMPRESSION_SUFFIXES = ".xz", ".bz2", ".zst", ".lz4", ".zip", ".7z", ".tgz"
# Suffixes of data formats that `mimetypes` lacks.
_DATA_SUFFIXES = (
    *(".arrow", ".avro", ".feather", ".h5", ".npy", ".npz", ".orc", ".pickle", ".pkl", ".spacy"),
    *(".db", ".dot", ".duckdb", ".gv", ".sqlite", ".sqlite3", ".toml", ".ttl"),
)
_NEUTRAL_MEDIA_TYPES = None, "text/plain", "application/octet-stream"
_MAX_LISTED_PATHS = 5


def get_default_format(source: Source) -> FormatName:
    return "conllu" if source.text_field is None else "json"


def check_no_failures(failed_paths: list[str], file_count: int) -> None:
    if failed_paths:
        names = ", ".join(failed_paths[:_MAX_LISTED_PATHS])
        names += ", …" * (len(failed_paths) > _MAX_LISTED_PATHS)
        raise InputError(f"{len(failed_paths):,} of {file_count:,} files failed: {names}")


def _infer_format(path: FilePath) -> FormatName | None:
    """Return None for a neutral suffix, and raise InputError for that of an unsupported format."""
    suffix = get_suffix(path)
    if not suffix or suffix in _FORMATS_BY_SUFFIX:
        return _FORMATS_BY_SUFFIX.get(suffix)
    # A new instance has only Python's built-in table, which is the same on every machine.
    media_type = mimetypes.MimeTypes().types_map[True].get(suffix)
    if suffix in _DATA_SUFFIXES or media_type not in _NEUTRAL_MEDIA_TYPES:
        raise InputError(
            f"cannot write the format {suffix}; use one of {', '.join(SUFFIXES.values())}, "
            "or give --format",
            path,
        )
    return None


def _select_output(sources: list[Source], path: FilePath, format_name: FormatName | None) -> Output:
    if (suffix := Path(path).suffix.lower()) in _UNSUPPORTED_COMPRESSION_SUFFIXES:
        raise InputError(f"cannot write {suffix} files; use .gz for compressed output", path)
    default_format = get_default_format(sources[0]) if sources else "conllu"
    format_name = format_name or _infer_format(path) or default_format
    if format_name == "parquet" and is_gzip(path):
        raise InputError("Parquet is compressed already; remove .gz from the name", path)
    return Output(format_name, is_gzip(path))


def parse_to_stream(
    runner: Runner, sources: list[Source], path: FilePath, format_name: FormatName | None
) -> None:
    """An invalid input leaves an output file unchanged; standard output continues with the next."""
    output, failed_paths = _select_output(sources, path, format_name), list[str]()
    should_continue = path == STANDARD_STREAM and len(sources) > 1
    input_paths = [source.path for source in sources]
    if should_continue:  # A missing input is reported in its turn.
        input_paths = [
            name for name in input_paths if name == STANDARD_STREAM or os.path.exists(name)
        ]
    check_output_is_not_input(path, input_paths)
    if len(sources) > 1:
        sources = [
            source._replace(prefix=f"{index}-", needs_document_id=True)
            for index, source in enumerate(sources, 1)
        ]
    tasks = (
        FileTask(source, output, read_source(runner.processor.pipeline, source))
        for source in sources
    )

    def iterate_results() -> Iterator[Any]:
        is_terminal = path == STANDARD_STREAM and sys.stdout.isatty()
        for file_index, results in runner.run_tasks(tasks, quiet=is_terminal):
            try:
                yield from results
            except FileError as error:
                if not should_continue:
                    raise InputError(error.message, error.location) from None
                log.error("cubeparse: %s", error)
                failed_paths.append(sources[file_index].path)

    with open_output(path) as stream:
        write_results(iterate_results(), output, stream)
    check_no_failures(failed_paths, len(sources))
