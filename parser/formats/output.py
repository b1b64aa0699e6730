"""The table of output formats, and gzip compression for any of them."""

import gzip
import importlib
from collections.abc import Iterable
from typing import IO, Any, Literal, NamedTuple, get_args

from parser.errors import InputError
from parser.formats.base import OutputFormat, ParsedChunk, write_pieces

FormatName = Literal["conllu", "json", "parquet", "csv", "tsv", "tree", "svg", "html", "latex"]
OUTPUT_FORMATS: tuple[FormatName, ...] = get_args(FormatName)
SUFFIXES: dict[FormatName, str] = {name: f".{name}" for name in OUTPUT_FORMATS}
SUFFIXES |= {"json": ".jsonl", "latex": ".tex"}
APPENDABLE = "conllu", "json", "tree"  # A file is the concatenation of its chunks' results.

_DIAGRAM_FORMATS = "tree", "svg", "html", "latex"
_GZIP_LEVEL = 1


class Output(NamedTuple):
    format_name: FormatName
    gzipped: bool


def load_format(name: FormatName) -> OutputFormat:
    return importlib.import_module(f"parser.formats.{name}")


def check_format_options(
    name: FormatName, has_offsets: bool, has_enhanced: bool, has_ranks: bool
) -> None:
    """Reject an option whose result the format cannot show."""
    if has_offsets and name in _DIAGRAM_FORMATS:
        raise InputError(f"the format {name} cannot show --offsets; use --format conllu")
    if has_enhanced and name == "tree":
        raise InputError("the format tree cannot show --enhanced; use --format conllu or svg")
    if has_ranks and name in ("csv", "tsv"):
        raise InputError(f"the format {name} cannot show --n-best; use --format conllu or json")


def render_result(chunk: ParsedChunk, output: Output) -> Any:
    result = load_format(output.format_name).render_chunk(chunk)
    if output.gzipped and output.format_name in APPENDABLE:
        # A gzip file may have many members. Without a timestamp, equal runs give equal bytes.
        return gzip.compress(result, _GZIP_LEVEL, mtime=0)
    return result


def write_results(results: Iterable[Any], output: Output, stream: IO[bytes]) -> None:
    write_chunks = load_format(output.format_name).write_chunks
    if not output.gzipped:
        write_chunks(results, stream)
    elif output.format_name in APPENDABLE:
        write_pieces(results, stream)
    else:
        with gzip.GzipFile("", "wb", _GZIP_LEVEL, stream, mtime=0) as compressed:
            write_chunks(results, compressed)  # type: ignore[arg-type]
