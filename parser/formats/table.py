"""A table with one row per word, which the Parquet, CSV and TSV formats share."""

import dataclasses
from typing import NamedTuple

import numpy as np

from parser.corpus.annotations import Annotations
from parser.corpus.offsets import TextOffsets, compute_text_offsets
from parser.corpus.scan import COLUMNS, MISC
from parser.formats.base import ParsedChunk
from parser.formats.token_ranges import add_word_ranges
from parser.kernels.arrays import BoolArray, Int64Array, IntArray
from parser.kernels.string_array import StringArray, expand_ranges


class SentenceRow(NamedTuple):
    """The values that a sentence's words share. A record without words has one such row."""

    sentence: int | None  # Its index in the annotations.
    sent_id: str = ""
    text: str = ""
    new_document_id: str | None = None  # None if the previous document continues.
    starts_paragraph: bool = False
    is_alternative: bool = False  # Whether it is a further tree for the previous sentence.
    fields: str = ""


class WordTable(NamedTuple):
    file_name: str
    sentences: list[SentenceRow]
    word_offsets: IntArray
    columns: dict[str, StringArray]  # By CoNLL-U column name.
    starts: Int64Array
    ends: Int64Array

    def take_rows(self, rows: list[SentenceRow]) -> WordTable:
        """Return a table of only these sentences, whose cost does not depend on the others."""
        words, offsets = expand_ranges(self.word_offsets, np.array([row.sentence for row in rows]))
        return WordTable(
            self.file_name,
            [row._replace(sentence=index) for index, row in enumerate(rows)],
            offsets,
            {name: column.take(words) for name, column in self.columns.items()},
            self.starts[words],
            self.ends[words],
        )

    def get_values(self, name: str) -> StringArray:
        """Return a column with the empty string where CoNLL-U has `_` for no value."""
        has_value = ~self.columns[name].get_blank_mask()
        if name in ("form", "lemma"):  # The word may be an underscore.
            has_value |= self.columns["form"].get_blank_mask()
        return self.columns[name].mask_strings(has_value)

    def get_row_indices(self) -> tuple[IntArray, IntArray, BoolArray]:
        """For each row: its index in `sentences`, its word's index, and whether it has a word."""
        # An extra sentence, whose one word is past the last, stands for a record without words.
        offsets = np.append(self.word_offsets, self.word_offsets[-1] + 1)
        indices = [
            len(offsets) - 2 if row.sentence is None else row.sentence for row in self.sentences
        ]
        words, row_offsets = expand_ranges(offsets, np.array(indices, np.int64))
        return np.arange(len(indices)).repeat(np.diff(row_offsets)), words, words < offsets[-2]


@dataclasses.dataclass
class IdCounter:
    """Numbers paragraphs and sentences from 1 in each document, across consecutive tables."""

    document_id: str = ""
    paragraph_id: int = 0
    sentence_id: int = 0

    def assign_ids(self, table: WordTable) -> tuple[list[str], Int64Array, Int64Array]:
        """Return the document, paragraph and sentence id of each of `table.sentences`."""
        document_ids, counts = list[str](), list[int]()
        for row in table.sentences:
            if not row.is_alternative:
                if row.new_document_id is not None:
                    self.document_id, self.paragraph_id, self.sentence_id = (
                        row.new_document_id,
                        0,
                        0,
                    )
                self.paragraph_id += row.starts_paragraph or not self.paragraph_id
                self.sentence_id += 1
            document_ids.append(self.document_id)
            counts += self.paragraph_id, self.sentence_id
        paragraph_ids, sentence_ids = np.array(counts, np.int64).reshape(-1, 2).T
        return document_ids, paragraph_ids, sentence_ids


def create_word_table(annotations: Annotations, offsets: TextOffsets, file_name: str) -> WordTable:
    comments, count = annotations.get_comments(), annotations.batch.sentence_count
    sentences, document_ids = comments.find_values("newdoc id", "newdoc")
    names = (name or file_name for name in document_ids.to_list())
    new_documents = dict(zip(sentences.tolist(), names, strict=True))
    paragraph_starts = set(comments.find_values("newpar id", "newpar")[0].tolist())
    ranks = [1] * count if annotations.ranks is None else annotations.ranks.tolist()
    values = zip(
        comments.get_values("sent_id").to_list(), offsets.texts.to_list(), ranks, strict=True
    )
    rows = [
        SentenceRow(
            index, sent_id, text, new_documents.get(index), index in paragraph_starts, rank > 1
        )
        for index, (sent_id, text, rank) in enumerate(values)
    ]
    columns = {name: annotations.get_column(index) for index, name in enumerate(COLUMNS)}
    return WordTable(
        file_name, rows, annotations.batch.offsets, columns, offsets.starts, offsets.ends
    )


def create_chunk_tables(chunk: ParsedChunk) -> list[WordTable]:
    tables, is_file_start = [], chunk.is_file_start
    for part in chunk.parts:
        offsets = compute_text_offsets(part)
        table = create_word_table(part, offsets, chunk.file_name)
        if chunk.has_token_ranges:
            table.columns[COLUMNS[MISC]] = add_word_ranges(part, offsets)
        rows = table.sentences
        if chunk.records is not None:
            rows[:] = _add_records(chunk, part, rows)
        if rows and is_file_start and rows[0].new_document_id is None:
            rows[0] = rows[0]._replace(new_document_id=chunk.file_name)
        if rows:
            tables.append(table)
            is_file_start = False
    return tables


def take_strings(column: StringArray, words: IntArray, is_present: BoolArray) -> StringArray:
    """Like `column.take`, with the empty string wherever `is_present` is False."""
    starts, ends = np.zeros((2, len(words)), np.int32)
    starts[is_present], ends[is_present] = column.take(words[is_present])[1:]
    return StringArray(column.data, starts, ends)


def _add_records(
    chunk: ParsedChunk, part: Annotations, rows: list[SentenceRow]
) -> list[SentenceRow]:
    if not (chunk.records and part.batch.origin):
        return rows
    documents = part.batch.origin.document_ids.tolist()
    fields = {document: chunk.records[document].format_fields() for document in set(documents)}
    groups = [[row._replace(fields=fields[doc])] for row, doc in zip(rows, documents, strict=True)]
    empty_rows: list[list[SentenceRow]] = [[] for _ in range(len(rows) + 1)]
    for sentence, record, is_empty in chunk.iterate_new_records(part):
        document_id = chunk.get_record_id(record)
        if is_empty:
            row = SentenceRow(None, new_document_id=document_id, fields=record.format_fields())
            empty_rows[sentence].append(row)
        else:
            groups[sentence] = [groups[sentence][0]._replace(new_document_id=document_id)]
    pairs = zip(empty_rows, [*groups, []], strict=True)
    return [row for empty, group in pairs for row in empty + group]
