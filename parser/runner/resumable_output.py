"""One file of an output directory, written so that a run can be killed at any point and resumed.

The progress record identifies the temporary file's prefix and the output by their SHA-256
digests. Nothing on disk is therefore trusted because of its size or of the order of writes.
"""

import contextlib
import hashlib
import itertools
import logging
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import msgspec

from parser.corpus.batch import Chunk
from parser.errors import InputError
from parser.formats.output import APPENDABLE, Output, write_results
from parser.io.files import FilePath, write_atomically
from parser.pipeline.pipeline import Pipeline
from parser.runner.sources import Source, read_source

log = logging.getLogger("cubeparse")

STATE_DIRECTORY = ".cubeparse"
_SAVE_INTERVAL_SECONDS = 1.0
_BLOCK_BYTES = 1 << 20


class _Provenance(msgspec.Struct):
    input_path: bytes = b""
    key: str = ""  # A hash of the input's contents, the model and the options.


class _Checkpoint(msgspec.Struct):
    """The first `size` bytes of the temporary file are the results of `job_count` jobs."""

    key: str = ""
    job_count: int = 0
    size: int = 0
    digest: str = ""


class _ProgressRecord(msgspec.Struct):
    checkpoint: _Checkpoint = msgspec.field(default_factory=_Checkpoint)
    # By digest. Holds the old and the new output, as it is saved before the rename.
    outputs: dict[str, _Provenance] = {}


class _LegacyRecord(msgspec.Struct):
    """The progress record of cubeparse 0.1.0, which identifies an output only by its size."""

    source: bytes = b""
    outputs: list[int] = []


def _read_record[Record](path: Path, record_type: type[Record]) -> Record:
    with contextlib.suppress(FileNotFoundError, msgspec.DecodeError):
        return msgspec.json.decode(path.read_bytes(), type=record_type)
    return record_type()


def _hash_file(path: FilePath) -> str:
    with open(path, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


class _PrefixHasher:
    """Hashes ever longer prefixes of a growing file, reading each byte once."""

    def __init__(self, path: Path) -> None:
        self._path, self._hash, self._size = path, hashlib.sha256(), 0

    def hash_prefix(self, size: int) -> str:
        with open(self._path, "rb") as stream:
            stream.seek(self._size)
            while block := stream.read(min(_BLOCK_BYTES, size - self._size)):
                self._hash.update(block)
                self._size += len(block)
        return self._hash.hexdigest()


class ResumableOutput:
    """The output `directory / name` of `source`, with its temporary file and progress record."""

    def __init__(self, source: Source, output: Output, directory: Path, name: Path) -> None:
        self.source, self.output, self.path = source, output, directory / name
        stem = hashlib.sha256(os.fsencode(name)).hexdigest()[:32]
        self._name, self._state_path = name, directory / STATE_DIRECTORY / stem
        self._provenance = _Provenance(os.fsencode(os.path.realpath(source.path)))
        self._record = _ProgressRecord()
        self._hasher: _PrefixHasher | None = None

    @property
    def _temporary_path(self) -> Path:
        return self._state_path.with_suffix(".tmp")

    def read_remaining_chunks(self, pipeline: Pipeline, settings: bytes) -> Iterator[Chunk | None]:
        """Yield the input's chunks that no earlier run with the same `settings` has completed."""
        self._load_record()
        output_digest = self._check_replaceable()
        description = _hash_file(self.source.path), self.source._replace(path=""), self.output
        key = hashlib.sha256(settings + repr(description).encode()).hexdigest()
        self._provenance.key = key
        if self._record.outputs.get(output_digest, _Provenance()).key == key:
            self._remove_temporary_files()
            return
        checkpoint, self._hasher = self._record.checkpoint, _PrefixHasher(self._temporary_path)
        should_resume = (
            checkpoint.key == key
            and self._temporary_path.exists()
            and self._hasher.hash_prefix(checkpoint.size) == checkpoint.digest
        )
        if not should_resume:
            self._record.checkpoint, self._hasher = _Checkpoint(), None
        chunks = read_source(pipeline, self.source)
        yield from itertools.islice(chunks, self._record.checkpoint.job_count, None)

    def write_results(self, results: Iterator[Any]) -> None:
        """Append the results of the remaining chunks, and rename the file to `path`."""
        results = itertools.chain([next(results)], results)  # Fails before creating a file.
        hasher = self._hasher or _PrefixHasher(self._temporary_path)
        try:
            with open(self._temporary_path, "ab") as stream:
                stream.truncate(self._record.checkpoint.size)
                stream.seek(self._record.checkpoint.size)
                write_results(self._record_progress(results, stream, hasher), self.output, stream)
                stream.flush()
                os.fsync(stream.fileno())
            self._commit(hasher.hash_prefix(self._temporary_path.stat().st_size))
        except InputError:
            self._temporary_path.unlink()
            raise

    def archive_stale_output(self) -> None:
        """Move an earlier run's outdated output away, unless the user has modified it."""
        try:
            self._load_record()
            digest = self._check_replaceable()
        except InputError, OSError:  # It is not ours to move.
            return
        if digest and os.path.lexists(self.source.path):
            self._archive_output(digest)

    def _check_replaceable(self) -> str:
        """Return the existing output's digest, or "". Raise InputError if it must be preserved."""
        if not self.path.exists():
            return ""
        digest = _hash_file(self.path) if self.path.is_file() else ""
        provenance = self._record.outputs.get(digest) or self._get_legacy_provenance()
        if provenance is None:
            reason = "which another program wrote or changed"
        elif provenance.input_path != self._provenance.input_path and os.path.exists(
            provenance.input_path
        ):
            reason = f"which came from {os.fsdecode(provenance.input_path)}"
        else:
            return digest
        raise InputError(
            f"its output would replace {self.path}, {reason}; "
            "remove that file, or choose another output directory",
            self.source.path,
        )

    def _get_legacy_provenance(self) -> _Provenance | None:
        """Version 0.1.0 saved its record after the output, so a newer output has been edited."""
        record_path, output_stat = self._state_path.with_suffix(".note"), self.path.stat()
        record = _read_record(record_path, _LegacyRecord)
        is_unmodified = (
            self.path.is_file()
            and output_stat.st_size in record.outputs
            and output_stat.st_mtime_ns <= record_path.stat().st_mtime_ns
        )
        return _Provenance(record.source) if is_unmodified else None

    def _record_progress(
        self, results: Iterable[Any], stream: IO[bytes], hasher: _PrefixHasher
    ) -> Iterator[Any]:
        """A checkpoint is saved just before a result is written, so a rerun always has a job."""
        is_appendable, save_time = self.output.format_name in APPENDABLE, time.monotonic()
        for job_count, result in enumerate(results, self._record.checkpoint.job_count):
            if is_appendable and time.monotonic() - save_time > _SAVE_INTERVAL_SECONDS:
                stream.flush()
                os.fsync(stream.fileno())
                size, key = stream.tell(), self._provenance.key
                self._record.checkpoint = _Checkpoint(
                    key, job_count, size, hasher.hash_prefix(size)
                )
                self._save_record()
                save_time = time.monotonic()
            yield result

    def _commit(self, digest: str) -> None:
        old_digest = self._check_replaceable()  # The user may have edited it during the run.
        outputs = {digest: self._provenance}
        if old_digest in self._record.outputs:
            outputs.setdefault(old_digest, self._record.outputs[old_digest])
        elif old_digest not in ("", digest):  # A legacy record cannot rule out an edit.
            self._archive_output(old_digest)
        self._record.outputs = outputs
        self._save_record()
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            os.replace(self._temporary_path, self.path)
        except FileExistsError, IsADirectoryError, NotADirectoryError:
            message = f"its output {self.path} needs a directory that has the name of a file"
            raise InputError(message, self.source.path) from None
        self._remove_temporary_files()

    def _archive_output(self, digest: str) -> None:
        archive_path = self._state_path.parent / "stale" / digest[:12] / self._name
        archive_path.parent.mkdir(parents=True, exist_ok=True)
        os.replace(self.path, archive_path)
        log.warning("cubeparse: moved the earlier output %s to %s", self.path, archive_path)

    def _remove_temporary_files(self) -> None:
        for suffix in ".tmp", ".part", ".note":  # The last two are from version 0.1.0.
            self._state_path.with_suffix(suffix).unlink(missing_ok=True)

    def _load_record(self) -> None:
        self._record = _read_record(self._state_path.with_suffix(".json"), _ProgressRecord)

    def _save_record(self) -> None:
        with write_atomically(self._state_path.with_suffix(".json")) as stream:
            stream.write(msgspec.json.encode(self._record))
