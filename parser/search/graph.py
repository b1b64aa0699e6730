"""A batch's sentences as one graph in arrays, and the evaluation of tests on it.

As in Grew, each sentence has an anchor node before its words, which is the head of its root.
"""

import functools
import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from parser.corpus.annotations import Annotations
from parser.corpus.columns import (
    count_bytes,
    decode_columns,
    find_byte,
    has_prefix,
    is_blank,
    merge_columns,
)
from parser.corpus.scan import COLUMNS, DEPREL, DEPS, EMPTY_NODE, FEATS, FORM, MISC, WORD, read_id
from parser.kernels.arrays import BoolArray, Int32Array, UInt8Array
from parser.kernels.hash_table import HashIndex
from parser.kernels.jit import kernel
from parser.kernels.string_array import INVALID_INTEGER, StringArray, encode_constant
from parser.search.query import AbsenceTest, Attribute, Disjunction, IncidenceTest, Test, ValueTest
from parser.search.regexes import RegexMatcher

ANCHOR_FORM = "__0__"
HEAD_END, DEPENDENT_END = 0, 1

_COLUMN_ATTRIBUTES = "form", "lemma", "upos", "xpos", "deprel"
_LAYERED_FEATURE = re.compile(r"(\w+)__(\w+)")


class EncodedValues(NamedTuple):
    """An attribute of each node or edge. The empty string stands for no value."""

    ids: Int32Array  # Indices in `values`.
    values: list[str]


class Edges(NamedTuple):
    """The basic edges, one for each word in order, and then the enhanced ones."""

    ends: Int32Array  # [2, edges]: the nodes at HEAD_END and DEPENDENT_END.
    labels: EncodedValues


class Graph:
    def __init__(self, annotations: Annotations, has_enhanced_edges: bool) -> None:
        self.annotations, self._has_enhanced_edges = annotations, has_enhanced_edges
        batch = annotations.batch
        # Sentence i has the nodes from its anchor, `offsets[i]`, up to `offsets[i + 1]`.
        self.offsets: Int32Array = batch.offsets.copy()
        self.offsets += np.arange(batch.sentence_count + 1, dtype=np.int32)
        self.node_count = int(self.offsets[-1])
        self._word_nodes = np.arange(batch.word_count, dtype=np.int32)
        self._word_nodes += np.arange(1, len(self.offsets), dtype=np.int32).repeat(batch.lengths)
        self._values: dict[Attribute, EncodedValues] = {}
        self.failed_tests: set[ValueTest] = set()  # Those that no value passes.
        self._regex_matcher = RegexMatcher()

    @functools.cached_property
    def edges(self) -> Edges:
        annotations = self.annotations
        anchors = self.offsets[:-1].repeat(annotations.batch.lengths)
        ends = np.stack([anchors + annotations.get_heads(), self._word_nodes])
        labels = _encode_strings(annotations.get_column(DEPREL))
        if not self._has_enhanced_edges:
            return Edges(ends, labels)
        heads, words, relations = _read_enhanced_edges(annotations)
        ids, values = _encode_strings(relations)
        return Edges(
            np.hstack([ends, np.stack([anchors[words] + heads, self._word_nodes[words]])]),
            EncodedValues(
                np.concatenate([labels.ids, ids + len(labels.values)]),
                labels.values + [f"E:{value}" for value in values],
            ),
        )

    def get_values(self, attribute: Attribute) -> EncodedValues:
        if attribute not in self._values:
            if attribute.is_on_edge:
                ids, labels = self.edges.labels
                values = [_split_label(label).get(attribute.name, "") for label in labels]
            else:
                word_ids, values = self._encode_word_values(attribute.name)
                ids = np.full(self.node_count, len(values), np.int32)
                ids[self._word_nodes] = word_ids
                values.append(ANCHOR_FORM if attribute.name == "form" else "")
            self._values[attribute] = EncodedValues(ids, values)
        return self._values[attribute]

    def evaluate_tests(self, tests: Iterable[Test], is_on_edge: bool) -> BoolArray:
        """Return a mask of the nodes, or the edges, that pass all of `tests`."""
        mask = np.ones(self.edges.ends.shape[1] if is_on_edge else self.node_count, bool)
        for test in tests:
            mask &= self._evaluate_test(test)
        return mask

    def _evaluate_test(self, test: Test) -> BoolArray:
        if isinstance(test, Disjunction | IncidenceTest):
            mask = np.zeros(self.node_count, bool)
            if isinstance(test, IncidenceTest):
                nodes = self.edges.ends[DEPENDENT_END if test.is_incoming else HEAD_END]
                mask[nodes[self.evaluate_tests(test.tests, True)]] = True
            else:
                for tests in test.alternatives:
                    mask |= self.evaluate_tests(tests, False)
            return mask
        ids, values = self.get_values(test.attribute)
        is_present = np.fromiter(map(bool, values), bool, len(values))
        if isinstance(test, AbsenceTest):
            return (~is_present).take(ids)
        passes = is_present & self._test_values(test, values)
        if not passes.any():
            self.failed_tests.add(test)
        return passes.take(ids)

    def _test_values(self, test: ValueTest, values: list[str]) -> BoolArray:
        mask = np.fromiter(map(test.literals.__contains__, values), bool, len(values))
        for pattern in test.regexes:
            mask |= np.array(self._regex_matcher.match_values(pattern, values), bool)
        return ~mask if test.is_negated else mask

    def _encode_word_values(self, name: str) -> EncodedValues:
        get_column = self.annotations.get_column
        if name in _COLUMN_ATTRIBUTES:
            ids, values = _encode_strings(get_column(COLUMNS.index(name)))
            if name != "form" and "_" in values:
                is_absent = ids == values.index("_")
                if name == "lemma":  # An underscore is its own lemma.
                    is_absent &= ~get_column(FORM).get_blank_mask()
                ids[is_absent] = len(values)
                values.append("")
            return EncodedValues(ids, values)
        if layered := _LAYERED_FEATURE.fullmatch(name):
            name = f"{layered[1]}[{layered[2]}]"
        feats, misc = (_get_item_values(get_column(column), name) for column in (FEATS, MISC))
        return _encode_strings(merge_columns(feats.ends > feats.starts, feats, misc))


def _encode_strings(strings: StringArray) -> EncodedValues:
    index = HashIndex(strings.compute_hashes())
    return EncodedValues(index.ids, decode_columns((strings.take(index.first_indices),))[0])


@functools.lru_cache(4096)
def _split_label(label: str) -> dict[str, str]:
    """Return the edge features of a label such as `E:obl:in`."""
    relation, _, deep = label.removeprefix("E:").partition("@")
    features = {str(index): part for index, part in enumerate(relation.split(":", 2), 1)}
    return features | {"label": label, "deep": deep, "enhanced": "yes" * label.startswith("E:")}


def _get_item_values(column: StringArray, key: str) -> StringArray:
    values = StringArray(column.data, column.starts.copy(), column.ends.copy())
    _narrow_to_item(values, encode_constant(f"{key}="))
    return values


def _read_enhanced_edges(annotations: Annotations) -> tuple[Int32Array, Int32Array, StringArray]:
    """Return each edge's head id, word index and relation, except for edges from empty nodes."""
    batch, deps = annotations.batch, annotations.get_column(DEPS)
    heads, words, starts, ends = np.empty((4, count_bytes(deps) // 3), np.int32)
    relations = StringArray(deps.data, starts, ends)
    count, word = _split_deps(deps, batch.lengths.repeat(batch.lengths), heads, words, relations)
    if word >= 0:
        message = "DEPS must be head:relation pairs, with heads in the sentence"
        raise batch.create_error(word, f"{message}, got {deps.get_string(word)!r}")
    return heads[:count], words[:count], relations.take(np.arange(count))


@kernel
def _narrow_to_item(column: StringArray, prefix: UInt8Array) -> None:
    """Narrow each `a=1|b=2` to what follows `prefix` in its item, or to the empty string."""
    for row in range(len(column.starts)):
        start, end = column.starts[row], column.ends[row]
        while start < end and not has_prefix(column.data, start, end, prefix):
            start = find_byte(column.data, start, end, ord("|")) + 1
        start = min(start + len(prefix), end)
        column.starts[row], column.ends[row] = start, find_byte(column.data, start, end, ord("|"))


@kernel
def _split_deps(
    deps: StringArray,
    max_heads: Int32Array,
    heads: Int32Array,
    words: Int32Array,
    relations: StringArray,
) -> tuple[int, int]:
    """Return the edge count, and the index of the first invalid word or -1."""
    count = 0
    for word in range(len(deps.starts)):
        start, end = deps.starts[word], deps.ends[word]
        while start < end and not is_blank(deps, word):
            stop = find_byte(deps.data, start, end, ord("|"))
            colon = find_byte(deps.data, start, stop, ord(":"))
            head_type, head, _ = read_id(deps.data, start, colon)
            if colon + 1 >= stop or head == INVALID_INTEGER or head > max_heads[word]:
                return count, word
            if head_type == WORD:
                heads[count], words[count] = head, word
                relations.starts[count], relations.ends[count] = colon + 1, stop
                count += 1
            elif head_type != EMPTY_NODE:
                return count, word
            start = stop + 1
    return count, -1
