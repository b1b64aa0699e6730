"""Parses each input file into a separate file of an output directory."""

import collections
import contextlib
import logging
import os
import urllib.parse
from collections.abc import Iterator, Sequence
from pathlib import Path

lazy import filelock

from parser import __version__
from parser.errors import InputError
from parser.formats.output import SUFFIXES, FormatName, Output
from parser.io.discovery import get_suffix, remove_compression_suffix
from parser.io.files import STANDARD_STREAM, FilePath, is_compressed
from parser.pipeline.model import compute_fingerprint
from parser.runner.jobs import FileError, FileTask, Runner
from parser.runner.output_file import check_no_failures, get_default_format
from parser.runner.resumable_output import STATE_DIRECTORY, ResumableOutput
from parser.runner.sources import KNOWN_SUFFIXES, Source

log = logging.getLogger("cubeparse")


def parse_to_directory(
    runner: Runner,
    sources: list[Source],
    input_paths: Sequence[FilePath],
    directory: Path,
    format_name: FormatName | None,
) -> None:
    """Write a file for each of `sources`, which are the files in or under `input_paths`."""
    for path in input_paths or [STANDARD_STREAM]:
        if path == STANDARD_STREAM or Path(path).is_fifo():
            raise InputError("an output directory needs files or directories as input, not a pipe")
        if Path(path).resolve() == directory.resolve():
            raise InputError("the output directory cannot also be an input", directory)
    files, superseded = _plan_outputs(
        sources, _find_common_root(input_paths), directory, format_name
    )
    _check_no_collisions(files)
    pipeline, options = runner.processor.pipeline, runner.processor.options
    settings = (
        compute_fingerprint(pipeline.model)
        + repr((__version__, options, pipeline.overrides)).encode()
    )
    tasks = (
        FileTask(file.source, file.output, file.read_remaining_chunks(pipeline, settings))
        for file in files
    )
    failed_paths, parsed_count = [], 0
    with _lock_directory(directory):
        for file in superseded:
            file.archive_stale_output()
        for file_index, results in runner.run_tasks(tasks):
            file = files[file_index]
            try:
                file.write_results(results)
                parsed_count += 1
            except InputError as error:
                has_path = isinstance(error, FileError) or error.location.path
                log.error("cubeparse: %s", error if has_path else f"{file.source.path}: {error}")
                failed_paths.append(file.source.path)
                file.archive_stale_output()
    skipped_count = len(files) - parsed_count - len(failed_paths)
    log.info(
        "files parsed: %d, done earlier: %d; %s", parsed_count, skipped_count, runner.format_speed()
    )
    check_no_failures(failed_paths, len(files))


def _find_common_root(input_paths: Sequence[FilePath]) -> str:
    """Return the deepest directory that contains all inputs. The output directory mirrors it."""
    roots = [path if os.path.isdir(path) else os.path.dirname(path) for path in input_paths]
    try:
        return os.path.commonpath([os.path.abspath(root) for root in roots])
    except ValueError:
        raise InputError(
            "the inputs are on different drives; use an output directory for each drive"
        ) from None


def _plan_outputs(
    sources: list[Source], root: str, directory: Path, format_name: FormatName | None
) -> tuple[list[ResumableOutput], list[ResumableOutput]]:
    """Return the outputs to write, and the names that the same inputs no longer have."""
    sources_by_name = {Path(os.path.relpath(source.path, root)): source for source in sources}
    stems = {name: _remove_known_suffixes(name) for name in sources_by_name}
    stem_counts, files, superseded = collections.Counter(stems.values()), [], []
    for name, source in sources_by_name.items():
        file_format = format_name or get_default_format(source)
        output = Output(file_format, is_compressed(name) and file_format != "parquet")
        stem = stems[name] if stem_counts[stems[name]] == 1 else name.as_posix()
        prefix = urllib.parse.quote(os.fsencode(stem)).replace("/", ":") + "-"
        output_name = Path(stem + SUFFIXES[file_format] + ".gz" * output.gzipped)
        files.append(
            ResumableOutput(source._replace(prefix=prefix), output, directory, output_name)
        )
        if stem != stems[name]:  # An earlier run may have had only one input with this stem.
            short_name = Path(stems[name] + SUFFIXES[file_format] + ".gz" * output.gzipped)
            superseded.append(ResumableOutput(source, output, directory, short_name))
    paths = {file.path for file in files}
    return files, [file for file in superseded if file.path not in paths]


def _remove_known_suffixes(name: Path) -> str:
    stem = remove_compression_suffix(name)
    return (stem.with_suffix("") if get_suffix(name) in KNOWN_SUFFIXES else stem).as_posix()


def _check_no_collisions(files: list[ResumableOutput]) -> None:
    input_paths = {os.path.realpath(file.source.path) for file in files}
    output_counts = collections.Counter(os.path.realpath(file.path) for file in files)
    for path, count in output_counts.items():
        if path in input_paths or count > 1:
            other = "an input" if path in input_paths else "another output"
            raise InputError(f"the output would overwrite {other}; choose another directory", path)


@contextlib.contextmanager
def _lock_directory(directory: Path) -> Iterator[None]:
    (directory / STATE_DIRECTORY).mkdir(parents=True, exist_ok=True)
    try:
        with filelock.FileLock(directory / STATE_DIRECTORY / "lock", timeout=0):
            yield
    except filelock.Timeout:
        raise InputError("another run is writing to this directory", directory) from None
