"""Builds each sentence's enhanced graph, and writes it as the DEPS column."""

from typing import NamedTuple

import numpy as np

from parser.corpus.annotations import Annotations
from parser.corpus.columns import count_bytes, is_blank, write_value
from parser.corpus.scan import DEPREL, FORM, LEMMA
from parser.enhanced.features import (
    FIXED,
    NOUN,
    SUBJECT,
    TAKES_CASE,
    VERB,
    extract_cases,
    extract_flags,
)
from parser.enhanced.graph import (
    COPIED,
    HEAD,
    MARKER,
    NOMINAL,
    NONE,
    REFERENT,
    SOURCE,
    TYPE,
    EnhancedGraph,
    build_graph,
    create_graph,
)
from parser.kernels.arrays import Int32Array, UInt8Array
from parser.kernels.jit import inlined, kernel
from parser.kernels.string_array import StringArray, make_read_only, write_byte, write_integer
from parser.kernels.unicode import (
    DIGIT,
    MARK,
    SPACE,
    CharacterTables,
    get_char_class,
    get_character_tables,
    map_character,
    read_character,
    write_character,
)

# By edge type. A clausal subject's relation has "c" in place of the "n".
_RELATIONS = StringArray.from_strings(
    ["", "nsubj", "nsubj:pass", "nsubj:xsubj", "nsubj:pass:xsubj", "ref", "obl"]
)
_MAX_MARKER_BYTES, _MAX_CASE_BYTES = 64, 16
_EDGE_BYTES = 4 * _MAX_MARKER_BYTES  # Bounds all of an edge but its basic relation.


class _Words(NamedTuple):
    heads: Int32Array
    flags: Int32Array
    relations: StringArray
    forms: StringArray
    lemmas: StringArray
    cases: StringArray


def compute_deps(annotations: Annotations) -> StringArray:
    """Return the DEPS column for the basic trees of `annotations`."""
    batch = annotations.batch
    relations, forms, lemmas = map(annotations.get_column, (DEPREL, FORM, LEMMA))
    flags, cases = extract_flags(annotations), extract_cases(annotations)
    words = _Words(annotations.get_heads(), flags, relations, forms, lemmas, cases)
    graph = create_graph(int(batch.lengths.max(initial=0)))
    capacity = count_bytes(relations) + 16 * batch.word_count + 2 * _EDGE_BYTES
    starts, ends = np.empty(batch.word_count, np.int32), np.empty(batch.word_count, np.int32)
    while True:
        result = StringArray(np.empty(capacity, np.uint8), starts, ends)
        if _write_deps(words, batch.offsets, graph, _RELATIONS, get_character_tables(), result):
            make_read_only(result.data)
            return result
        capacity *= 4


@inlined
def _write_lemma(
    words: _Words, word: int, tables: CharacterTables, out: UInt8Array, offset: int
) -> int:
    """Write the lemma in lower case, or return NONE if a relation cannot contain it."""
    # A verb as an adposition keeps its inflection: "including".
    uses_form = is_blank(words.lemmas, word) or words.flags[word] & VERB
    column = words.forms if uses_form else words.lemmas
    start, end = column.starts[word], column.ends[word]
    if end - start > _MAX_MARKER_BYTES:
        return NONE
    while start < end:
        code, start = read_character(column.data, start)
        char_class = get_char_class(tables, code)
        if char_class == SPACE or char_class == DIGIT or char_class > MARK:
            return NONE
        offset = write_character(map_character(tables.lower, code), out, offset)
    return offset


@inlined
def _write_marker(
    words: _Words,
    graph: EnhancedGraph,
    first: int,
    marker: int,
    tables: CharacterTables,
    out: UInt8Array,
    offset: int,
) -> int:
    """Write `:lemma`, with any words that are fixed to the marker, as in `:because_of`."""
    end, word, child = offset, marker, graph.first_children[marker]
    while word != NONE and end - offset < _MAX_MARKER_BYTES:
        end = write_byte(ord(":") if word == marker else ord("_"), out, end)
        end = _write_lemma(words, first + word, tables, out, end)
        if end == NONE:
            return offset
        while child != NONE and not words.flags[first + child] & FIXED:
            child = graph.next_siblings[child]
        word, child = child, NONE if child == NONE else graph.next_siblings[child]
    return end


@inlined
def _write_relation(
    words: _Words,
    graph: EnhancedGraph,
    first: int,
    edge: Int32Array,
    names: StringArray,
    tables: CharacterTables,
    out: UInt8Array,
    offset: int,
) -> int:
    source = first + edge[SOURCE]
    if edge[TYPE] != COPIED:
        end = write_value(names, edge[TYPE], out, offset)
        if edge[TYPE] < REFERENT and words.flags[source] & SUBJECT:
            out[offset] = words.relations.data[words.relations.starts[source]]
        return end
    offset = write_value(words.relations, source, out, offset)
    if edge[MARKER] != NONE:
        offset = _write_marker(words, graph, first, edge[MARKER], tables, out, offset)
    nominal = first + edge[NOMINAL]
    takes_case = words.flags[source] & TAKES_CASE and words.flags[nominal] & NOUN
    if takes_case and 0 < words.cases.ends[nominal] - words.cases.starts[nominal] < _MAX_CASE_BYTES:
        offset = write_value(words.cases, nominal, out, write_byte(ord(":"), out, offset))
    return offset


@kernel
def _write_deps(
    words: _Words,
    offsets: Int32Array,
    graph: EnhancedGraph,
    names: StringArray,
    tables: CharacterTables,
    out: StringArray,
) -> bool:
    """Return False if `out.data` is too small."""
    offset = 0
    for sentence in range(len(offsets) - 1):
        first, end = offsets[sentence], offsets[sentence + 1]
        build_graph(words.heads[first:end], words.flags[first:end], graph)
        for word in range(end - first):
            out.starts[first + word] = offset
            for index in range(graph.edge_counts[word]):
                edge = graph.edges[word, index]
                source = first + edge[SOURCE]
                size = words.relations.ends[source] - words.relations.starts[source] + _EDGE_BYTES
                if offset + size > len(out.data):
                    return False
                offset = write_byte(
                    ord(":"), out.data, write_integer(edge[HEAD] + 1, out.data, offset)
                )
                offset = _write_relation(words, graph, first, edge, names, tables, out.data, offset)
                offset = write_byte(ord("|"), out.data, offset)
            offset -= 1
            out.ends[first + word] = offset
    return True
