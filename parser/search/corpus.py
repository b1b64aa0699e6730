"""Searches files, chunk by chunk. What has no trees is parsed first."""

import dataclasses
import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from parser.corpus.annotations import Annotations
from parser.corpus.batch import Batch
from parser.corpus.scan import HEAD
from parser.errors import InputError
from parser.formats.base import ParsedChunk
from parser.formats.output import Output
from parser.io.files import STANDARD_STREAM, check_output_is_not_input
from parser.pipeline.options import ParseOptions
from parser.pipeline.pipeline import Pipeline
from parser.runner.corpus_job import CorpusJob
from parser.runner.jobs import ChunkProcessor, FileError, FileTask, Runner
from parser.runner.output_file import check_no_failures
from parser.runner.sources import read_source
from parser.search.matcher import BatchMatches, check_max_cost
from parser.search.plan import Plan
from parser.search.query import QueryCostError, ValueTest

log = logging.getLogger("cubeparse")

_UNUSED_OUTPUT = Output("conllu", False)


class SearchResult(NamedTuple):
    matches: BatchMatches
    chunk: ParsedChunk

    def get_document_ids(self) -> list[str]:
        """Return the id of each sentence's record, or empty strings unless it is JSON Lines."""
        batch, records = self.matches.annotations.batch, self.chunk.records
        if not (records and batch.origin):
            return [""] * batch.sentence_count
        return [self.chunk.get_record_id(records[index]) for index in batch.origin.document_ids]


class LazyPipeline(Pipeline):
    """Loads its model when an attribute is first read, which a search of trees never does."""

    def __init__(self, load_pipeline: Callable[[], Pipeline]) -> None:
        self._load_pipeline, self._lock = load_pipeline, threading.Lock()
        self._pipeline: Pipeline | None = None

    def __getattr__(self, name: str) -> Any:
        with self._lock:
            self._pipeline = self._pipeline or self._load_pipeline()
        return getattr(self._pipeline, name)


@dataclasses.dataclass(frozen=True)
class _SearchProcessor(ChunkProcessor):
    plan: Plan
    max_cost: int

    def check_language(self, batch: Batch, is_collection: bool) -> None:
        if batch.word_count and batch.get_column(HEAD).get_blank_mask().any():
            super().check_language(batch, is_collection)

    def annotate_batch(self, batch: Batch) -> list[Annotations]:
        return self.pipeline.annotate_unparsed(batch, self.options) if batch.word_count else []

    def render_chunk(self, chunk: ParsedChunk, output: Output) -> list[SearchResult] | InputError:
        try:
            return [
                SearchResult(BatchMatches(self.plan, part, self.max_cost), chunk)
                for part in chunk.parts
            ]
        except QueryCostError as error:  # If raised here, it would fail only this file.
            location = dataclasses.replace(error.location, path=chunk.file_name)
            return QueryCostError(error.message, location)


class _NoMatchHint:
    """Finds the tests that explain an empty result, which are often misspelled."""

    def __init__(self) -> None:
        self._failed_tests: set[ValueTest] | None = None

    def add_batch(self, matches: BatchMatches) -> None:
        tests = set() if matches.counts.any() else matches.graph.failed_tests
        self._failed_tests = tests if self._failed_tests is None else tests & self._failed_tests

    def log_failed_tests(self) -> None:
        if self._failed_tests:
            tests = ", ".join(sorted(map(str, self._failed_tests)))
            log.warning("cubeparse: no match; nothing in the input has %s", tests)


def search_files(
    job: CorpusJob, pipeline: Pipeline, plan: Plan, max_cost: int
) -> Iterator[SearchResult]:
    """Yield the results in order. Invalid files are logged, and raise InputError at the end."""
    check_max_cost(max_cost)
    sources, failed_paths = job.find_sources(pipeline), list[str]()
    existing_paths = [source.path for source in sources if os.path.exists(source.path)]
    check_output_is_not_input(STANDARD_STREAM, existing_paths)
    if len(sources) > 1:
        sources = [source._replace(prefix=f"{index}-") for index, source in enumerate(sources, 1)]
    runner = Runner(_SearchProcessor(pipeline, ParseOptions(), plan, max_cost), job.threads, None)
    tasks = (FileTask(source, _UNUSED_OUTPUT, read_source(pipeline, source)) for source in sources)
    hint = _NoMatchHint()
    for file_index, chunk_results in runner.run_tasks(tasks, quiet=sys.stdout.isatty()):
        try:
            for results in chunk_results:
                if isinstance(results, InputError):
                    raise results
                for result in results:
                    hint.add_batch(result.matches)
                    yield result
        except FileError as error:
            if len(sources) == 1:
                raise
            log.error("cubeparse: %s", error)
            failed_paths.append(sources[file_index].path)
    check_no_failures(failed_paths, len(sources))
    hint.log_failed_tests()
