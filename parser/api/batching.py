"""Parses many texts or sentences in one batch, and splits the results up again."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from parser.api.inputs import add_required_comments, encode_text, format_word_rows, hash_content
from parser.api.tokenlists import format_tokenlist_rows, is_tokenlist, update_tokenlist
from parser.corpus.annotations import Annotations
from parser.corpus.batch import Batch, Chunk
from parser.document.document import Document
from parser.document.sentence import Sentence, create_sentences
from parser.document.store import SentenceStore
from parser.errors import InputError
from parser.pipeline.batches import MARKUP_FORMATS, InputFormat, create_batches
from parser.pipeline.options import ParseOptions
from parser.pipeline.pipeline import Pipeline

_TEXT_GROUP_BYTES = 1 << 16
_CONLLU_GROUP_BYTES = 1 << 18


class ItemGroup(NamedTuple):
    """Consecutive texts, or consecutive sentences."""

    items: list[Any]
    encoded: list[bytes]
    first_number: int = 0  # The first item's position in a collection, from 1; 0 for a lone item.
    document_id: str | None = None  # Of a lone item.

    def get_ids(self) -> list[str]:
        if not self.first_number:
            if self.document_id is None:
                return [hash_content(self.encoded[0])]
            return ["_".join(str(self.document_id).split())]
        return list(map(str, range(self.first_number, self.first_number + len(self.items))))


def group_items(items: Iterable[Any]) -> Iterator[ItemGroup]:
    first_number = 1
    for is_text, run in itertools.groupby(items, lambda item: isinstance(item, str)):
        group, size = ItemGroup([], [], first_number), 0
        for item in run:
            number = group.first_number + len(group.items)
            try:
                encoded = encode_text(item) if is_text else encode_sentence(item, number)
            except InputError as error:
                raise InputError(f"item {number}: {error}") from None
            group.items.append(item)
            group.encoded.append(encoded)
            size, first_number = size + len(encoded) + 8, number + 1
            if size >= (_TEXT_GROUP_BYTES if is_text else _CONLLU_GROUP_BYTES):
                yield group
                group, size = ItemGroup([], [], first_number), 0
        if group.items:
            yield group


def encode_sentence(item: Any, sentence_id: int | None, *columns: Sequence[Any] | None) -> bytes:
    """Return CoNLL-U for what `Parser.parse` takes. `columns` are those of `format_word_rows`."""
    if not (isinstance(item, Sentence) or is_tokenlist(item)):
        return add_required_comments(format_word_rows(item, *columns), item, sentence_id)
    if any(column is not None for column in columns):
        raise InputError(
            f"lemmas, upos, xpos and feats go with a list of words, got a {type(item).__name__}"
        )
    if isinstance(item, Sentence):
        return item.store.conllu_sentences[item.store_index]
    return format_tokenlist_rows(item)


def parse_texts(
    pipeline: Pipeline, group: ItemGroup, input_format: InputFormat, options: ParseOptions | None
) -> list[Document]:
    """With no `options`, only segment."""
    ids = group.get_ids()
    # The words do not reconstruct markup, nor a text that is all white space.
    documents = [
        Document(
            (), name or None, text if input_format in MARKUP_FORMATS or text.isspace() else None
        )
        for name, text in zip(ids, group.items, strict=True)
    ]
    batches = create_batches(
        pipeline, group.encoded, input_format, [name and f"{name}-" for name in ids]
    )
    for batch_index, batch in enumerate(batches):
        if batch_index == 0:
            _check_language(pipeline, group, batch)
        annotations = pipeline.annotate(batch, options) if options else Annotations(batch)
        origin = annotations.batch.origin
        sentences = create_sentences(SentenceStore(annotations))
        for index, sentence in zip(
            origin.document_ids.tolist() if origin else (), sentences, strict=True
        ):
            documents[index].append(sentence)
    return documents


def parse_sentences(pipeline: Pipeline, group: ItemGroup, options: ParseOptions) -> list[Any]:
    """Return one result per item or, with `options.n_best`, one per tree."""
    chunk = Chunk(b"\n\n".join([*group.encoded, b""]), "", group.first_number or 1)
    batch = Batch(chunk)
    _check_language(pipeline, group, batch)
    annotations = pipeline.annotate(batch, options)
    items = group.items
    if annotations.source_sentences is not None:
        items = [items[index] for index in annotations.source_sentences]
    known_spans = {
        index: spans
        for index, item in enumerate(items)
        if isinstance(item, Sentence) and (spans := item.get_document_spans())
    }
    sentences = create_sentences(SentenceStore(annotations, known_spans))
    return [
        update_tokenlist(item, sentence, options.retag) if is_tokenlist(item) else sentence
        for item, sentence in zip(items, sentences, strict=True)
    ]


def _check_language(pipeline: Pipeline, group: ItemGroup, batch: Batch) -> None:
    if group.first_number <= 1:
        pipeline.check_language(batch, is_collection=group.first_number == 1)
