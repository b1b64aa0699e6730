"""Turns any input into batches: CoNLL-U is scanned, and text is segmented."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Literal, get_args

import numpy as np

from parser.corpus import chunking
from parser.corpus.batch import NO_LINE_NUMBER, Batch, Chunk, TextOrigin
from parser.errors import InputError
from parser.io.files import decode_utf8
from parser.kernels.arrays import IntArray
from parser.pipeline.pipeline import Pipeline
from parser.segmentation.batch_builder import Numbering
from parser.segmentation.segmenter import TextFormat, segment_pretokenized
lazy from parser.segmentation.markup import Prose
lazy from parser.segmentation.markup_html import extract_html_prose
lazy from parser.segmentation.markup_markdown import extract_markdown_prose

MarkupFormat = Literal["markdown", "html"]
InputFormat = TextFormat | MarkupFormat | Literal["conllu"]
MARKUP_FORMATS = get_args(MarkupFormat)
INPUT_FORMATS = (*get_args(TextFormat), *MARKUP_FORMATS, "conllu")


def create_batches(
    pipeline: Pipeline,
    source: Chunk | Sequence[bytes],
    input_format: InputFormat,
    id_prefixes: Sequence[str] = (),
    name: str = "",
) -> Iterator[Batch]:
    """Yield the sentences of `source`: a chunk of a file, or whole documents in UTF-8.

    `id_prefixes` is empty or has one sentence id prefix per document. `name` is for errors.
    """
    if input_format == "markdown" or input_format == "html":
        if isinstance(source, Chunk):  # A whole file.
            name = source.name
            source = [source.data]
        for document, data in enumerate(source):
            prose = _extract_prose(data, input_format, name)
            prefixes = id_prefixes[document : document + 1]
            yield from _segment_prose(pipeline, prose, prefixes, document, name)
    elif isinstance(source, Chunk):
        if input_format == "conllu":
            yield Batch(source)
        else:
            yield _segment_chunk(pipeline, source, input_format, id_prefixes, 0)
    elif input_format == "conllu":
        for document, text in enumerate(source):
            batch = Batch(Chunk(text, name or "<string>"))
            document_ids = np.full(batch.sentence_count, document)
            batch.origin = TextOrigin(document_ids, range(document, document + 1))
            yield batch
    else:
        yield from _segment_documents(pipeline, source, input_format, id_prefixes, name)


def get_chunking_rules(pipeline: Pipeline, input_format: InputFormat) -> chunking.ChunkingRules:
    if input_format == "conllu":
        return chunking.SENTENCES
    if input_format == "markdown" or input_format == "html":
        return chunking.WHOLE_FILE
    if input_format in ("lines", "tokens"):
        return chunking.LINES
    rules = chunking.PARAGRAPHS if input_format == "text" else chunking.PARAGRAPH_LINES
    segmenter = pipeline.components.segmenter
    return rules._replace(
        find_sentence_end=lambda text: segmenter.find_safe_boundary(text, input_format)
    )


def _extract_prose(data: bytes, markup_format: MarkupFormat, name: str) -> Prose:
    if len(data) > (rules := chunking.WHOLE_FILE).limit << 20:
        raise InputError(rules.limit_message.format(rules.limit), name)
    extract = extract_markdown_prose if markup_format == "markdown" else extract_html_prose
    return extract(decode_utf8(data, name))


def _segment_prose(
    pipeline: Pipeline, prose: Prose, id_prefixes: Sequence[str], document: int, name: str
) -> Iterator[Batch]:
    chunks = chunking.split_text(prose.text.encode(), get_chunking_rules(pipeline, "text"))
    for chunk in chunks if prose.text else [Chunk(b"")]:
        code_spans = prose.get_code_byte_spans(chunk.offset, chunk.data.decode())
        chunk = chunk._replace(name=name)
        batch = _segment_chunk(pipeline, chunk, "text", id_prefixes, document, code_spans)
        if batch.origin:
            batch.origin = batch.origin._replace(source_spans={document: prose.source_spans})
        yield batch


def _segment_documents(
    pipeline: Pipeline,
    texts: Sequence[bytes],
    text_format: TextFormat,
    id_prefixes: Sequence[str],
    name: str,
) -> Iterator[Batch]:
    """Short documents share a batch, and a long one is chunked as a file would be."""
    is_long = [len(text) > chunking.TEXT_CHUNK_BYTES for text in texts]
    for are_long, group in itertools.groupby(range(len(texts)), is_long.__getitem__):
        documents = list(group)
        if are_long:
            for document in documents:
                prefixes = id_prefixes[document : document + 1]
                rules = get_chunking_rules(pipeline, text_format)
                for chunk in chunking.split_text(texts[document], rules):
                    chunk = chunk._replace(name=name)
                    yield _segment_chunk(pipeline, chunk, text_format, prefixes, document)
        else:
            start, end = documents[0], documents[-1] + 1
            numbering = Numbering(id_prefixes[start:end])
            origin = TextOrigin(np.arange(start, end), range(start, end))
            yield _segment_texts(pipeline, texts[start:end], text_format, numbering, name, origin)


def _segment_chunk(
    pipeline: Pipeline,
    chunk: Chunk,
    text_format: TextFormat,
    id_prefixes: Sequence[str],
    document: int,
    protected_spans: IntArray | None = None,
) -> Batch:
    decode_utf8(chunk.data, chunk.name, chunk.first_line)
    numbering = Numbering(id_prefixes, chunk.first_line, chunk.column, chunk.continues_paragraph)
    new_documents = range(document, document + (chunk.offset == 0))
    origin = TextOrigin(np.array([document]), new_documents, chunk.offset)
    return _segment_texts(
        pipeline, [chunk.data], text_format, numbering, chunk.name, origin, protected_spans
    )


def _segment_texts(
    pipeline: Pipeline,
    texts: Sequence[bytes],
    text_format: TextFormat,
    numbering: Numbering,
    name: str,
    origin: TextOrigin,
    protected_spans: IntArray | None = None,
) -> Batch:
    """`origin.document_ids` has one id per text."""
    if text_format == "tokens":
        pipeline.components.tagger  # noqa: B018  Raises early for a model that has none.
        data, index, sentence_counts = segment_pretokenized(texts, numbering)
    else:
        segmenter = pipeline.components.segmenter
        data, index, sentence_counts = segmenter.segment_batch(
            texts, text_format, numbering, protected_spans
        )
    origin = origin._replace(document_ids=origin.document_ids.repeat(sentence_counts))
    return Batch(Chunk(data, name, NO_LINE_NUMBER), index, origin)
