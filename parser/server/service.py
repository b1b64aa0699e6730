"""Runs a request's input through the chunk processor that `cubeparse parse` uses."""

import codecs
import dataclasses
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from parser.corpus import chunking
from parser.corpus.batch import Batch, Chunk
from parser.formats.output import Output
from parser.pipeline.batches import get_chunking_rules
from parser.runner.jobs import ChunkJob, ChunkProcessor
from parser.runner.sources import Source, check_inferred_format
from parser.runner.threads import submit_in_order
from parser.server.models import ModelRegistry


@dataclasses.dataclass(frozen=True)
class RequestProcessor(ChunkProcessor):
    has_named_model: bool

    def check_language(self, batch: Batch, is_collection: bool) -> None:
        if not self.has_named_model:
            super().check_language(batch, is_collection)


class Service:
    """The state that all requests share. Its methods block, so they run on worker threads."""

    def __init__(self, registry: ModelRegistry) -> None:
        self.registry = registry
        self._thread_count = os.process_cpu_count() or 1
        self._pool = ThreadPoolExecutor(self._thread_count, "cubeparse-chunk")

    def process_input(
        self, processor: ChunkProcessor, source: Source, output: Output, data: bytes
    ) -> Iterator[Any]:
        """Yield each chunk's result. Errors have `source.path` as the file name."""
        rules = chunking.RECORDS
        if source.text_field is None:
            rules = get_chunking_rules(processor.pipeline, source.input_format)
        chunks = list(chunking.split_text(data.removeprefix(codecs.BOM_UTF8), rules))
        jobs = [
            ChunkJob(0, source, output, chunk._replace(name=source.path))
            for chunk in chunks or [Chunk(b"")]
        ]
        if source.is_format_inferred:
            check_inferred_format(source, jobs[0].chunk)
        if len(jobs) == 1:  # A short input does not wait behind the chunks of long ones.
            results = iter([processor(jobs[0])])
        else:
            results = submit_in_order(
                lambda job: self._pool.submit(processor, job), jobs, lambda: 2 * self._thread_count
            )
        for result in results:
            if result.error:
                raise result.error
            yield result.result
