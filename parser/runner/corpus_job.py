"""A run over files: validates its options and chooses where its output goes."""

from pathlib import Path
from typing import NamedTuple

from parser.errors import InputError, check_choice
from parser.formats.output import OUTPUT_FORMATS, FormatName, load_format
from parser.io.discovery import find_files
from parser.io.files import STANDARD_STREAM, FilePath
from parser.pipeline.batches import INPUT_FORMATS, InputFormat
from parser.pipeline.options import ParseOptions
from parser.pipeline.pipeline import Pipeline
from parser.runner.jobs import ChunkProcessor, Runner
from parser.runner.output_file import parse_to_stream
from parser.runner.sources import Source, detect_source_format
lazy from parser.runner.output_directory import parse_to_directory


class CorpusJob(NamedTuple):
    paths: list[FilePath]
    input_format: InputFormat | None = None
    text_field: str | None = None
    id_field: str | None = None
    threads: int | None = None
    scheduler: str | None = None

    def find_sources(
        self, pipeline: Pipeline, excluded_directory: FilePath | None = None
    ) -> list[Source]:
        check_choice("input_format", self.input_format or "text", INPUT_FORMATS)
        sources = [
            detect_source_format(pipeline, path, self.input_format, self.text_field, self.id_field)
            for path in find_files(self.paths, excluded_directory)
        ]
        if self.id_field is not None and not any(source.text_field for source in sources):
            raise InputError("--id-field needs JSON Lines input; give --text-field too")
        return sources

    def parse_files(
        self,
        pipeline: Pipeline,
        options: ParseOptions,
        output: FilePath,
        output_directory: FilePath | None,
        format_name: FormatName | None,
    ) -> None:
        if output_directory is not None and output != STANDARD_STREAM:
            raise InputError("give output or output_dir, not both")
        if format_name is not None:
            check_choice("output_format", format_name, OUTPUT_FORMATS)
            load_format(format_name)  # Raises before any work if an extra is missing.
        sources = self.find_sources(pipeline, output_directory)
        if options.offsets and any(source.input_format == "conllu" for source in sources):
            raise InputError("--offsets needs text input, got CoNLL-U")
        runner = Runner(ChunkProcessor(pipeline, options), self.threads, self.scheduler)
        if output_directory is None:
            parse_to_stream(runner, sources, output, format_name)
        else:
            parse_to_directory(runner, sources, self.paths, Path(output_directory), format_name)
