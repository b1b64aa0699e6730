"""Converts a batch's annotations to Python lists, each on first use and for all its sentences."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from parser.corpus.annotations import Annotations
from parser.corpus.columns import decode_columns
from parser.corpus.offsets import TextOffsets, compute_text_offsets
from parser.corpus.scan import (
    DEPREL,
    DEPS,
    FEATS,
    FORM,
    HEAD,
    ID,
    LEMMA,
    MISC,
    MULTIWORD,
    UPOS,
    XPOS,
)
from parser.document.values import ItemCache, ReadOnlyDict, parse_items
from parser.formats.conllu import format_conllu
lazy from parser.enhanced.stage import enhance_annotations
lazy from parser.formats.diagrams import Diagram, create_diagrams
lazy from parser.formats.table import WordTable, create_word_table

_BLANK_AS_NONE: dict[str, str | None] = {"_": None}


class WordColumns(NamedTuple):
    """In the order of the fields of `Word`."""

    forms: list[str]
    lemmas: list[str | None]
    upos: list[str | None]
    xpos: list[str | None]
    feats: list[ReadOnlyDict]
    heads: list[int | None]
    deprels: list[str | None]
    misc: list[ReadOnlyDict]


class WordOffsets(NamedTuple):
    starts: Sequence[int]
    ends: Sequence[int]


class MultiwordRow(NamedTuple):
    last_id: int
    form: str
    misc: ReadOnlyDict


class SentenceStore:
    def __init__(
        self, annotations: Annotations, known_spans: Mapping[int, WordOffsets] = frozendict()
    ) -> None:
        """`known_spans` has the words' offsets for sentences that came from another document."""
        self.annotations, self.known_spans = annotations, known_spans
        self.word_offsets: list[int] = annotations.batch.offsets.tolist()

    @functools.cached_property
    def columns(self) -> WordColumns:
        annotations, parse_cached = self.annotations, ItemCache().__getitem__
        indices = FORM, LEMMA, UPOS, XPOS, FEATS, DEPREL, MISC
        forms, lemmas, upos, xpos, feats, deprels, misc = decode_columns(
            tuple(map(annotations.get_column, indices))
        )
        optional_lemmas = _replace_blanks(lemmas)
        if "_" in forms:  # An underscore is its own lemma.
            pairs = zip(forms, optional_lemmas, strict=True)
            optional_lemmas = [lemma or (form if form == "_" else None) for form, lemma in pairs]
        heads: list[Any]
        if annotations.heads is None:
            numbers = annotations.get_column(HEAD).parse_integers().tolist()
            heads = [None if head < 0 else head for head in numbers]
        else:
            heads = annotations.heads.tolist()
        return WordColumns(
            forms,
            optional_lemmas,
            _replace_blanks(upos),
            _replace_blanks(xpos),
            list(map(parse_cached, feats)),
            heads,
            _replace_blanks(deprels),
            list(map(parse_cached, misc)),
        )

    @functools.cached_property
    def enhanced(self) -> SentenceStore:
        return SentenceStore(enhance_annotations(self.annotations), self.known_spans)

    @functools.cached_property
    def deps(self) -> list[str]:
        return self.annotations.get_column(DEPS).to_list()

    @functools.cached_property
    def text_offsets(self) -> TextOffsets:
        offsets = compute_text_offsets(self.annotations)
        for sentence, spans in self.known_spans.items():
            words = slice(*self.word_offsets[sentence : sentence + 2])
            offsets.starts[words], offsets.ends[words] = spans
        return offsets

    @functools.cached_property
    def texts(self) -> list[str]:
        return self.text_offsets.texts.to_list()

    @functools.cached_property
    def starts(self) -> list[int]:
        return list(self.text_offsets.starts.data)

    @functools.cached_property
    def ends(self) -> list[int]:
        return list(self.text_offsets.ends.data)

    @functools.cached_property
    def multiword_rows(self) -> dict[int, MultiwordRow]:
        """By the index of the token's first word."""
        batch = self.annotations.batch
        lines = batch.find_lines(MULTIWORD)
        columns = (batch.get_column(column, lines=lines).to_list() for column in (ID, FORM, MISC))
        words = batch.index.word_lines.searchsorted(lines).tolist()
        return {
            word: MultiwordRow(int(ids.partition("-")[2]), form, ReadOnlyDict(parse_items(misc)))
            for word, ids, form, misc in zip(words, *columns, strict=True)
        }

    @functools.cached_property
    def metadata(self) -> list[ReadOnlyDict]:
        comments = self.annotations.get_comments()
        items = list(zip(*(part.to_list() for part in comments.split_lines()), strict=True))
        offsets = comments.offsets.tolist()
        return [ReadOnlyDict(items[start:end]) for start, end in itertools.pairwise(offsets)]

    @functools.cached_property
    def conllu_sentences(self) -> list[bytes]:
        """Each sentence, without its final line breaks."""
        return format_conllu(self.annotations).split(b"\n\n")

    @functools.cached_property
    def diagrams(self) -> list[Diagram]:
        return create_diagrams(self.annotations)

    @functools.cached_property
    def word_table(self) -> WordTable:
        return create_word_table(self.annotations, self.text_offsets, "")


def _replace_blanks(values: list[str]) -> list[str | None]:
    return list(map(_BLANK_AS_NONE.get, values, values, strict=True))
