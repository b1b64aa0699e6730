"""`/parse`: the options and the results of `cubeparse parse`, in JSON."""

import dataclasses
import io
from collections.abc import Buffer
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from parser.corpus.detokenize import detokenize_batch
from parser.corpus.jsonl import Record
from parser.errors import InputError
from parser.formats.base import ParsedChunk
from parser.formats.output import Output, write_results
from parser.pipeline.batches import InputFormat
from parser.pipeline.options import ParseOptions
from parser.runner.sources import detect_source_format
from parser.server.limits import MAX_BEAM_SIZE, check_beam_size, check_result_size
from parser.server.service import RequestProcessor, Service

_TEXT_FIELD = "text"


class ParseRequest(msgspec.Struct, forbid_unknown_fields=True):
    """One `text` or a list of `texts`. The other fields are the options of `cubeparse parse`."""

    text: str | None = None
    texts: list[str] | None = None
    model: str | None = None
    input_format: InputFormat | None = None
    format: Literal["json", "conllu", "csv", "tsv", "svg", "html"] = "json"
    beam: Annotated[
        int | None, msgspec.Meta(extra_json_schema={"minimum": 1, "maximum": MAX_BEAM_SIZE})
    ] = None
    retag: bool = False
    confidence: bool = False
    enhanced: bool = False
    offsets: bool = False


class ParseResponse(msgspec.Struct):
    """In the format json, `sentences` for `text` and `documents` for `texts`; else `result`."""

    model: str
    sentences: list[dict[str, Any]] | msgspec.UnsetType = msgspec.UNSET
    documents: list[list[dict[str, Any]]] | msgspec.UnsetType = msgspec.UNSET
    result: str | msgspec.UnsetType = msgspec.UNSET


class _TextRecord(Record):
    def format_with_result(self, sentences: list[bytes]) -> bytes:
        return b"[%b]\n" % b",".join(sentences)


class _ResultBuffer(io.BytesIO):
    def write(self, data: Buffer, /) -> int:
        check_result_size(self.tell() + memoryview(data).nbytes)
        return super().write(data)


@dataclasses.dataclass(frozen=True)
class _ParseProcessor(RequestProcessor):
    def render_chunk(self, chunk: ParsedChunk, output: Output) -> Any:
        if output.format_name in ("csv", "tsv"):  # Each row repeats the text of its sentence.
            for batch in (part.batch for part in chunk.parts):
                text_lengths = detokenize_batch(batch).lengths.astype(np.int64)
                check_result_size(int(text_lengths @ batch.lengths))
        if chunk.records:
            chunk = chunk._replace(records=list(map(_TextRecord._make, chunk.records)))
        result = super().render_chunk(chunk, output)
        return result.replace(b"\n", b",") if output.format_name == "json" else result


def parse_request(service: Service, request: ParseRequest) -> ParseResponse | bytes:
    """Return a `ParseResponse`, which in the format json is already encoded."""
    if (request.text is None) == (request.texts is None):
        raise InputError("the request must have exactly one of text and texts")
    if request.texts is not None and request.input_format == "conllu":
        raise InputError("texts cannot have the input_format conllu; concatenate them as text")
    check_beam_size("beam", request.beam)
    model = service.registry.get_model(request.model)
    pipeline, output = model.load_parser().pipeline, Output(request.format, False)
    options = ParseOptions(
        request.beam,
        request.retag,
        request.confidence,
        enhanced=request.enhanced,
        offsets=request.offsets,
    )
    processor = _ParseProcessor(pipeline, options, has_named_model=bool(request.model))
    processor.check_output(output)
    if request.text is not None:
        source = detect_source_format(pipeline, "text", request.input_format)
        data = request.text.encode()
    else:  # The texts are read as the records of a JSON Lines file.
        source = detect_source_format(pipeline, "texts", request.input_format, _TEXT_FIELD)
        records = ({_TEXT_FIELD: text} for text in request.texts or ())
        data = msgspec.json.Encoder().encode_lines(records)
    results, stream = service.process_input(processor, source, output, data), _ResultBuffer()
    if request.format != "json":
        write_results(results, output, stream)
        return ParseResponse(model.name, result=stream.getvalue().decode())
    field = "documents" if request.text is None else "sentences"
    stream.write(msgspec.json.encode({"model": model.name, field: []}).removesuffix(b"]}"))
    items_start = stream.tell()
    write_results(results, output, stream)
    stream.seek(max(items_start, stream.tell() - 1))  # Overwrite the last item's comma.
    stream.write(b"]}")
    return stream.getvalue()
