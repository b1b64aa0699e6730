"""`/models` and `/process`, as in UDPipe's REST API."""

import codecs
import dataclasses
import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

import msgspec

from parser.api.inputs import add_required_comments, format_word_rows
from parser.corpus.annotations import Annotations
from parser.corpus.batch import Batch, Chunk
from parser.corpus.scan import DEPREL
from parser.document.sentence import create_sentences
from parser.document.store import SentenceStore
from parser.errors import InputError, check_choice
from parser.formats.base import ParsedChunk
from parser.formats.output import Output
from parser.io.files import decode_utf8
from parser.pipeline.batches import InputFormat
from parser.pipeline.options import ParseOptions
from parser.runner.sources import Source
from parser.server.limits import check_beam_size
from parser.server.service import RequestProcessor, Service

TOKENIZER_OPTIONS = "normalized_spaces", "presegmented", "ranges"
PARSER_OPTIONS = ("beam_search",)
INPUT_OPTIONS = {"conllu": ["v2"], "horizontal": [], "vertical": [], "tokenizer": TOKENIZER_OPTIONS}
OUTPUT_OPTIONS = {
    "conllu": ["v2"],
    "horizontal": ["paragraphs"],
    "plaintext": ["normalized_spaces"],
    "vertical": ["paragraphs"],
}

_PARAMETERS = "data", "model", "tokenizer", "input", "tagger", "parser", "output"
_CACHE_BUSTER = "_"  # jQuery adds this parameter.
_FLAG_VALUES = "", "1", "on", "true", "yes"  # Clients send these to turn a component on.
_SPACING_KEYS = b"SpacesAfter=", b"SpacesBefore=", b"SpacesInToken="
_MISC_WITH_SPACING = re.compile(rb"\t(?=[^\t\n]*+\n)(?=[^\n]*?Spaces)([^\n]*)")
_PARAGRAPH_KEYS = {"newpar", "newpar id", "newdoc", "newdoc id"}
_HORIZONTAL_WORD = re.compile(r"[^ \t]+")
_LINE_BREAK = re.compile(r"\r\n?|\n")
_NO_BREAK_SPACE = "\xa0"  # Stands for a space inside a word, in the horizontal format.


class ModelsResponse(msgspec.Struct):
    """Each model's components, and the model of a request that names none."""

    models: dict[str, list[str]]
    default_model: str


class ProcessResponse(msgspec.Struct):
    """`result` is the processed data, in the `output` format."""

    model: str
    acknowledgements: list[str]
    result: str


class _Format(NamedTuple):
    name: str
    options: dict[str, str]


@dataclasses.dataclass(frozen=True)
class _UDPipeProcessor(RequestProcessor):
    """`options.retag` says whether the request has `tagger`."""

    has_parser: bool
    normalizes_spaces: bool
    output_format: _Format

    def annotate_batch(self, batch: Batch) -> list[Annotations]:
        if not (self.options.retag or self.has_parser):
            return [Annotations(batch)]
        annotations = self.pipeline.annotate(batch, self.options)
        columns = {
            column: values
            for column, values in annotations.columns.items()
            if (self.has_parser if column == DEPREL else self.options.retag)
        }
        return [Annotations(batch, columns, annotations.heads if self.has_parser else None)]

    def render_chunk(self, chunk: ParsedChunk, output: Output) -> bytes:
        """Return the content of a JSON string, so that the escaping runs in parallel."""
        conllu: bytes = super().render_chunk(chunk, output)
        if self.normalizes_spaces:
            conllu = _MISC_WITH_SPACING.sub(_remove_spacing_items, conllu)
        if self.output_format.name == "conllu":
            return msgspec.json.encode(conllu.decode())[1:-1]
        text = _format_text(conllu, self.output_format, chunk.is_file_start)
        return msgspec.json.encode(text)[1:-1]


def describe_models(service: Service) -> ModelsResponse:
    models = {name: model.components for name, model in service.registry.models.items()}
    return ModelsResponse(models, service.registry.default.name)


def process_form(service: Service, form: Mapping[str, bytes]) -> bytes:
    """Return a `ProcessResponse` in JSON."""
    for name in form.keys() - {_CACHE_BUSTER}:
        check_choice("a parameter", name[:100], _PARAMETERS)
    if "data" not in form:
        raise InputError("the parameter 'data' is required")
    parameters = {name: decode_utf8(value, name) for name, value in form.items() if name != "data"}
    # With `tokenizer`, UDPipe ignores `input`, which its client always sends.
    input_value = parameters.get("input") or "conllu"
    if "tokenizer" in parameters:
        input_value = f"tokenizer={parameters['tokenizer']}"
    input_name, input_options = _parse_format("input", input_value, INPUT_OPTIONS)
    output_format = _parse_format("output", parameters.get("output") or "conllu", OUTPUT_OPTIONS)
    _parse_options("tagger", parameters.get("tagger", ""), ())
    beam_size = _parse_beam_size(parameters.get("parser", ""))

    model = service.registry.get_model(parameters.get("model"))
    pipeline = model.load_parser().pipeline
    processor = _UDPipeProcessor(
        pipeline,
        ParseOptions(beam_size, "tagger" in parameters, offsets="ranges" in input_options),
        has_named_model=bool(parameters.get("model")),
        has_parser="parser" in parameters,
        normalizes_spaces="normalized_spaces" in input_options,
        output_format=output_format,
    )
    data = form["data"]
    input_format: InputFormat = "conllu"
    if input_name == "tokenizer":
        input_format = "lines" if "presegmented" in input_options else "text"
    elif input_name != "conllu":
        data = _convert_words(decode_utf8(data.removeprefix(codecs.BOM_UTF8), "data"), input_name)
    elif data.strip() and b"\t" not in data:
        raise InputError("data is not CoNLL-U; for plain text, add the parameter 'tokenizer'")
    source = Source("data", input_format, None, is_format_inferred=False)
    results = service.process_input(processor, source, Output("conllu", False), data)
    credits = [pipeline.config.credit] if pipeline.config.credit else []
    prefix = msgspec.json.encode(ProcessResponse(model.name, credits, "")).removesuffix(b'"}')
    return b"".join([prefix, *results, b'"}'])


def _parse_options(name: str, value: str, supported: Collection[str]) -> dict[str, str]:
    """Parse `key;key=value;…`."""
    if value.lower() in _FLAG_VALUES:
        return {}
    options = dict(item.partition("=")[::2] for item in value.split(";") if item)
    for key in options.keys() - supported:
        raise InputError(
            f"the {name} option {key[:100]!r} is not supported "
            f"(supported: {', '.join(supported) or 'none'})"
        )
    return options


def _parse_format(parameter: str, value: str, formats: Mapping[str, Collection[str]]) -> _Format:
    name, _, options = value.partition("=")
    check_choice(parameter, name[:100], list(formats))
    return _Format(name, _parse_options(name, options, formats[name]))


def _parse_beam_size(parser_options: str) -> int | None:
    value = _parse_options("parser", parser_options, PARSER_OPTIONS).get("beam_search")
    try:
        beam_size = None if value is None else int(value)
    except ValueError:
        raise InputError(f"beam_search must be an integer, got {str(value)[:100]!r}") from None
    check_beam_size("beam_search", beam_size)
    return beam_size


def _convert_words(text: str, format_name: str) -> bytes:
    """Convert the horizontal or the vertical format to CoNLL-U."""
    sentences: list[list[str]] = [[]]  # An empty one separates paragraphs.
    for line in _LINE_BREAK.split(text):
        if format_name == "horizontal":
            words = _HORIZONTAL_WORD.findall(line)
            sentences.append([word.replace(_NO_BREAK_SPACE, " ") for word in words])
        elif line.strip():
            sentences[-1].append(line.partition("\t")[0])
        else:
            sentences.append([])
    blocks, starts_paragraph = list[bytes](), True
    for sentence in sentences:
        if words := list(filter(None, map(str.strip, sentence))):
            block = add_required_comments(format_word_rows(words), words, len(blocks) + 1)
            blocks.append(b"# newpar\n" * starts_paragraph + block + b"\n\n")
        starts_paragraph = not (words and blocks)
    return b"".join(blocks)


def _remove_spacing_items(match: re.Match[bytes]) -> bytes:
    items = [item for item in match[1].split(b"|") if not item.startswith(_SPACING_KEYS)]
    return b"\t" + (b"|".join(items) or b"_")


def _format_text(conllu: bytes, output_format: _Format, is_file_start: bool) -> str:
    store, (name, options) = SentenceStore(Annotations(Batch(Chunk(conllu)))), output_format
    if name == "plaintext":
        if "normalized_spaces" in options:
            return "".join([" ".join(text.split()) + "\n" for text in store.texts])
        return "".join(store.text_offsets.padded_texts.to_list())
    lines = []
    for index, sentence in enumerate(create_sentences(store)):
        is_first = is_file_start and index == 0
        if "paragraphs" in options and not is_first and _PARAGRAPH_KEYS & sentence.metadata.keys():
            lines.append("")
        if name == "horizontal":
            lines.append(" ".join([word.form.replace(" ", _NO_BREAK_SPACE) for word in sentence]))
        else:
            lines += [*(word.form for word in sentence), ""]
    return "".join([f"{line}\n" for line in lines])
