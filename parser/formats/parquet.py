"""Parquet output and Arrow tables, with one row per word."""

import itertools
from collections.abc import Iterable, Iterator
from typing import IO, Any

import numpy as np

from parser.errors import import_extra
from parser.formats.table import IdCounter, WordTable, create_chunk_tables, take_strings
from parser.kernels.arrays import BoolArray, IntArray
from parser.kernels.string_array import INVALID_INTEGER, StringArray

pyarrow: Any = import_extra("pyarrow", "parquet")

render_chunk = create_chunk_tables

_ROWS_PER_GROUP = 1 << 17
_INTEGER_TYPES = dict.fromkeys(("id", "head", "paragraph_id", "sentence_id"), "int32")
_INTEGER_TYPES |= dict.fromkeys(("sentence", "start", "end"), "int64")
_SHARED_TYPE = pyarrow.dictionary("int32", "string")  # Stores a long, repeated value once.
_SCHEMA = pyarrow.schema(
    (name, _SHARED_TYPE if name in ("file", "fields") else _INTEGER_TYPES.get(name, "string"))
    for name in (
        *("file", "sentence", "sent_id", "id", "form", "lemma", "upos", "xpos", "feats", "head"),
        *("deprel", "misc", "start", "end", "fields", "deps", "doc_id", "paragraph_id"),
        "sentence_id",
    )
)


def write_chunks(results: Iterable[list[WordTable]], stream: IO[bytes]) -> None:
    parquet = import_extra("pyarrow.parquet", "parquet")
    with parquet.ParquetWriter(
        stream, _SCHEMA, compression="zstd", store_schema=False, write_statistics=[*_INTEGER_TYPES]
    ) as writer:
        pending = []
        for table in _convert_tables(itertools.chain.from_iterable(results)):
            pending.append(table)
            if sum(map(len, pending)) >= _ROWS_PER_GROUP:
                writer.write_table(pyarrow.concat_tables(pending).unify_dictionaries())
                pending.clear()
        if pending:
            writer.write_table(pyarrow.concat_tables(pending).unify_dictionaries())


def create_arrow_table(tables: Iterable[WordTable]) -> Any:
    """Return one `pyarrow.Table`, without the columns that only a corpus job fills."""
    table = pyarrow.concat_tables(list(_convert_tables(tables)) or [_SCHEMA.empty_table()])
    return table.drop_columns(["file", "fields"])


def _convert_tables(tables: Iterable[WordTable]) -> Iterator[Any]:
    counter, sentence_count = IdCounter(), 0
    for table in tables:
        rows, words, is_present = table.get_row_indices()
        document_ids, paragraph_ids, sentence_ids = counter.assign_ids(table)
        counts = np.cumsum([row.sentence is not None for row in table.sentences])
        strings = {
            name: take_strings(table.get_values(name), words, is_present) for name in table.columns
        }
        integers = {
            "sentence": (counts + sentence_count - 1)[rows],
            "id": strings["id"].parse_integers(),
            "head": strings["head"].parse_integers(),
            "start": np.append(table.starts, 0)[words],
            "end": np.append(table.ends, 0)[words],
            "paragraph_id": paragraph_ids[rows],
            "sentence_id": sentence_ids[rows],
        }
        columns = {
            name: _convert_integers(name, values, is_present & (values != INVALID_INTEGER))
            for name, values in integers.items()
        }
        sent_ids = [row.sent_id for row in table.sentences]
        for name, texts in ("sent_id", sent_ids), ("doc_id", document_ids):
            strings[name] = StringArray.from_strings(texts).take(rows)
        for name in strings.keys() - columns.keys():
            columns[name] = _convert_strings(
                strings[name], strings[name].ends > strings[name].starts
            )
        columns["file"] = _convert_shared([table.file_name], np.zeros_like(rows))
        columns["fields"] = _convert_shared([row.fields for row in table.sentences], rows)
        sentence_count += int(counts[-1])
        yield pyarrow.Table.from_arrays([columns[name] for name in _SCHEMA.names], schema=_SCHEMA)


def _wrap_buffers(is_valid: BoolArray, *arrays: np.ndarray) -> list[Any]:
    """`pyarrow.array` would import pandas, which takes longer than parsing a book."""
    return list(map(pyarrow.py_buffer, (np.packbits(is_valid, bitorder="little"), *arrays)))


def _convert_integers(name: str, values: IntArray, is_valid: BoolArray) -> Any:
    buffers = _wrap_buffers(is_valid, values.astype(_INTEGER_TYPES[name]))
    return pyarrow.Array.from_buffers(_SCHEMA.field(name).type, len(values), buffers)


def _convert_strings(column: StringArray, is_valid: BoolArray) -> Any:
    compact = column.mask_strings(is_valid).compact_strings()
    buffers = _wrap_buffers(is_valid, np.append(np.int32(0), compact.ends), compact.data)
    return pyarrow.Array.from_buffers(pyarrow.string(), column.size, buffers)


def _convert_shared(values: list[str], rows: IntArray) -> Any:
    """Return `values[row]` for each of `rows`, with null for the empty string."""
    ids = {value: index for index, value in enumerate(dict.fromkeys(values))}
    indices = np.array([ids[value] for value in values], np.int32)[rows]
    dictionary = _convert_strings(StringArray.from_strings(ids), np.ones(len(ids), bool))
    buffers = _wrap_buffers(indices != ids.get("", -1), indices)
    return pyarrow.DictionaryArray.from_buffers(_SHARED_TYPE, len(indices), buffers, dictionary)
