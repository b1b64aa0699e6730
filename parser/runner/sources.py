"""What a run reads: each file's format, its chunks, and each chunk's batches."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from parser.corpus import chunking
from parser.corpus.batch import Batch, Chunk
from parser.corpus.jsonl import Record, read_records
from parser.errors import InputError, Location
from parser.io.discovery import get_suffix
from parser.io.files import get_display_name
from parser.pipeline.batches import InputFormat, create_batches, get_chunking_rules
from parser.pipeline.pipeline import Pipeline

_CONLLU_SUFFIXES = ".conllu", ".conll", ".conllx"
RECORD_SUFFIXES = ".jsonl", ".ndjson", ".json"
_MARKUP_SUFFIXES: dict[str, InputFormat] = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
}
KNOWN_SUFFIXES = (".txt", *_MARKUP_SUFFIXES, *_CONLLU_SUFFIXES, *RECORD_SUFFIXES)
_DEFAULT_TEXT_FIELD = "text"
_FIRST_CONLLU_ROW = re.compile(rb"\s*(?:#[^\n]*\n\s*)*+1(?:-\d+)?(?:\t[^\t\n]+){9}\s*\n")
_FIRST_RECORD = re.compile(rb'\s*\{\s*"[^"\n]*"\s*:[^\n]*\}\s*(?:\n|\Z)')


class Source(NamedTuple):
    path: str
    input_format: InputFormat
    text_field: str | None  # For JSON Lines, the field that has the text.
    is_format_inferred: bool
    id_field: str | None = None
    prefix: str = ""  # Distinguishes this file's sentence ids from those of other files.
    needs_document_id: bool = False  # Whether other files share its output.


def detect_source_format(
    pipeline: Pipeline,
    path: str,
    input_format: InputFormat | None,
    text_field: str | None = None,
    id_field: str | None = None,
) -> Source:
    """The file's suffix decides what the options leave open."""
    suffix = get_suffix(path)
    if text_field is not None and input_format == "conllu":
        raise InputError("--text-field reads text, so --input-format conllu does not go with it")
    if text_field is None and suffix in RECORD_SUFFIXES and input_format != "conllu":
        text_field = _DEFAULT_TEXT_FIELD
    is_inferred = input_format is None and text_field is None
    is_conllu = is_inferred and (suffix in _CONLLU_SUFFIXES or not pipeline.config.text)
    default: InputFormat = "conllu" if is_conllu else _MARKUP_SUFFIXES.get(suffix, "text")
    return Source(path, input_format or default, text_field, is_inferred, id_field)


def read_source(pipeline: Pipeline, source: Source) -> Iterator[Chunk | None]:
    """Yield at least one chunk, and None at each pause in a pipe."""
    rules = chunking.RECORDS
    if source.text_field is None:
        rules = get_chunking_rules(pipeline, source.input_format)
    is_empty = True
    for chunk in chunking.read_chunks(source.path, rules):
        if chunk and is_empty and source.is_format_inferred:
            check_inferred_format(source, chunk)
        is_empty = is_empty and not chunk
        yield chunk
    if is_empty:
        yield Chunk(b"", get_display_name(source.path))


def read_batches(
    pipeline: Pipeline, source: Source, chunk: Chunk
) -> tuple[Iterator[Batch], list[Record] | None]:
    """Return the batches of one chunk of `source` and, for JSON Lines, its records."""
    if source.text_field is None:
        return create_batches(pipeline, chunk, source.input_format, [source.prefix]), None
    records = read_records(chunk, source.text_field, source.id_field)
    texts = [record.text for record in records]
    prefixes = [f"{source.prefix}{record.line}-" for record in records]
    return create_batches(pipeline, texts, source.input_format, prefixes, chunk.name), records


def check_inferred_format(source: Source, chunk: Chunk) -> None:
    is_text, data = source.input_format == "text", chunk.data
    lacks_tokenizer = (
        source.input_format == "conllu" and get_suffix(source.path) not in _CONLLU_SUFFIXES
    )
    if is_text and _FIRST_CONLLU_ROW.match(data):
        message = "this looks like CoNLL-U; give --input-format conllu, or text to read it as text"
    elif is_text and _FIRST_RECORD.match(data):
        message = "this looks like JSON Lines; give --text-field, or --input-format text"
    elif lacks_tokenizer and data.strip() and b"\t" not in data:
        message = (
            "this is not CoNLL-U, and the model cannot read raw text; "
            "train one with --config fast or balanced"
        )
    else:
        return
    raise InputError(message, Location(chunk.name, 1))
