"""A job is one chunk of one file. Threads and cluster workers process it in the same way."""

import dataclasses
import itertools
import sys
import time
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

lazy from tqdm import tqdm

from parser.corpus.annotations import Annotations
from parser.corpus.batch import Batch, Chunk
from parser.errors import InputError, Location, format_error
from parser.formats.base import ParsedChunk
from parser.formats.output import Output, check_format_options, render_result
from parser.pipeline.options import ParseOptions
from parser.pipeline.pipeline import Pipeline
from parser.runner.sources import Source, read_batches
from parser.runner.threads import map_in_order
lazy from parser.runner.cluster import map_on_cluster  # Needs Dask, an extra.


class FileError(InputError):
    """An error in one file, which need not stop the others."""


class ChunkJob(NamedTuple):
    file_index: int
    source: Source
    output: Output
    chunk: Chunk
    error: FileError | None = None  # Why the file could not be read any further.


class ChunkResult(NamedTuple):
    file_index: int
    result: Any = None
    byte_count: int = 0  # Of the input.
    word_count: int = 0
    error: FileError | None = None


class FileTask(NamedTuple):
    """One file to parse. Its chunks are read lazily."""

    source: Source
    output: Output
    chunks: Iterable[Chunk | None]


@dataclasses.dataclass(frozen=True)
class ChunkProcessor:
    """Reads, annotates and renders one chunk."""

    pipeline: Pipeline
    options: ParseOptions

    def __call__(self, job: ChunkJob) -> ChunkResult:
        if job.error:
            return ChunkResult(job.file_index, error=job.error)
        chunk, source = job.chunk, job.source
        try:
            batches, records = read_batches(self.pipeline, source, chunk)
            parts: list[Annotations] = []
            for batch in batches:
                if chunk.offset == 0 and not parts:
                    self.check_language(batch, is_collection=records is not None)
                parts += self.annotate_batch(batch)
            parsed = ParsedChunk(
                parts,
                chunk.name,
                source.prefix,
                records,
                chunk.offset == 0,
                self.options.offsets,
                source.needs_document_id,
            )
            result = self.render_chunk(parsed, job.output)
        except InputError as error:
            location = dataclasses.replace(error.location, path=chunk.name)
            return ChunkResult(job.file_index, error=FileError(error.message, location))
        word_count = sum(part.batch.word_count for part in parts)
        return ChunkResult(job.file_index, result, len(chunk.data), word_count)

    def check_output(self, output: Output) -> None:
        options = self.options
        check_format_options(
            output.format_name, options.offsets, options.enhanced, bool(options.n_best)
        )

    def check_language(self, batch: Batch, is_collection: bool) -> None:
        self.pipeline.check_language(batch, is_collection)

    def annotate_batch(self, batch: Batch) -> list[Annotations]:
        return [self.pipeline.annotate(batch, self.options)]

    def render_chunk(self, chunk: ParsedChunk, output: Output) -> Any:
        return render_result(chunk, output)


class Runner:
    def __init__(
        self, processor: ChunkProcessor, threads: int | None, scheduler: str | None
    ) -> None:
        if threads is not None and scheduler is not None:
            raise InputError("--threads does not go with --scheduler; set the workers' threads")
        self.processor, self._threads, self._scheduler = processor, threads, scheduler
        self._failed_files: set[int] = set()
        self._start_time, self._word_count = time.perf_counter(), 0

    def format_speed(self) -> str:
        return f"{self._word_count / (time.perf_counter() - self._start_time):,.0f} words/s"

    def run_tasks(
        self, tasks: Iterable[FileTask], quiet: bool = False
    ) -> Iterator[tuple[int, Iterator[Any]]]:
        """Yield each task's index and results. A bad file's results end in a FileError."""
        jobs = self._create_jobs(tasks)
        if self._scheduler is None:
            results = map_in_order(self.processor, jobs, self._threads)
        else:
            results = map_on_cluster(self.processor, jobs, self._scheduler)
        if not quiet and sys.stderr and sys.stderr.isatty():
            results = self._show_progress(results)
        for file_index, group in itertools.groupby(results, lambda result: result.file_index):
            yield file_index, self._unwrap_results(group)

    def _create_jobs(self, tasks: Iterable[FileTask]) -> Iterator[ChunkJob | None]:
        for file_index, (source, output, chunks) in enumerate(tasks):
            self.processor.check_output(output)
            try:
                for chunk in chunks:
                    if file_index in self._failed_files:
                        break
                    yield chunk and ChunkJob(file_index, source, output, chunk)
            except InputError as error:
                file_error = FileError(error.message, error.location)
                yield ChunkJob(file_index, source, output, Chunk(b""), file_error)
            except OSError as error:
                message = error.strerror or format_error(error)
                file_error = FileError(message, Location(str(error.filename or source.path)))
                yield ChunkJob(file_index, source, output, Chunk(b""), file_error)

    def _unwrap_results(self, results: Iterable[ChunkResult]) -> Iterator[Any]:
        for result in results:
            if result.error:
                self._failed_files.add(result.file_index)
                raise result.error
            self._word_count += result.word_count
            yield result.result

    def _show_progress(self, results: Iterable[ChunkResult]) -> Iterator[ChunkResult]:
        with tqdm(unit="B", unit_scale=True, leave=False, delay=0.5) as bar:
            for result in results:
                yield result
                status = f"{self.format_speed()}, file {result.file_index + 1:,}"
                bar.set_postfix_str(status, refresh=False)
                bar.update(result.byte_count)
