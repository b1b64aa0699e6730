"""Constraints on arcs, learned from a treebank: structures that it (almost) never has.

A pair, such as two sibling relations, is excluded if it would be frequent were its two members
independent, yet is nearly absent. Decoders avoid such a label whenever they have an alternative.
"""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from parser.corpus.batch import Batch
from parser.corpus.scan import DEPREL, UPOS
from parser.corpus.trees import read_heads
from parser.kernels.arrays import BoolArray, Int32Array, IntArray
from parser.kernels.jit import inlined
from parser.transition.configuration import LABEL, LAST_CHILD, NEXT, NULL_NODE, get_field

_MIN_EXPECTED_COUNT = 10
_MAX_OBSERVED_FRACTION = 0.002  # Of the expected count. This tolerates annotation errors.
# A relation marks function words if it excludes, as children, this fraction of all words.
_MIN_LEAF_FRACTION = 0.5
_MAX_SIBLINGS = 32  # Compared with each arc. The limit keeps the time linear.


class ArcConstraints(msgspec.Struct, frozen=True):
    """For each relation, the values that it excludes."""

    sibling_relations: dict[str, list[str]]
    child_relations: dict[str, list[str]]
    dependent_upos: dict[str, list[str]]


class ConstraintTables(NamedTuple):
    """`ArcConstraints` by id. With no rows, nothing is excluded."""

    siblings: BoolArray  # [labels, labels]
    children: BoolArray  # [labels, labels]
    tags: BoolArray  # [labels, cached tags]
    tag_field: int  # The field of a node that holds its tag's id.


_EMPTY_TABLE = np.zeros((0, 0), bool)
NO_CONSTRAINTS = ConstraintTables(_EMPTY_TABLE, _EMPTY_TABLE, _EMPTY_TABLE, 0)


def learn_constraints(batch: Batch) -> ArcConstraints:
    """Find the excluded pairs of gold trees. Pseudo-labeled trees would hide them with errors."""
    heads = read_heads(batch)
    dependents = np.flatnonzero(heads)
    head_words = (np.repeat(batch.offsets[:-1], batch.lengths) + heads - 1)[dependents]
    order = head_words.argsort(kind="stable")
    dependents, head_words = dependents[order], head_words[order]
    relations, relation_ids = np.unique(batch.get_column(DEPREL).to_list(), return_inverse=True)
    tags, tag_ids = np.unique(batch.get_column(UPOS).to_list(), return_inverse=True)
    pairs = [
        np.stack([dependents[:-gap], dependents[gap:]])[:, head_words[:-gap] == head_words[gap:]]
        for gap in range(1, _MAX_SIBLINGS)
    ]
    siblings = np.concatenate([*pairs, *(pair[::-1] for pair in pairs)], axis=1)

    relation_counts = np.bincount(relation_ids)

    def find_excluded(words: IntArray, other_words: IntArray, value_ids: IntArray) -> BoolArray:
        expected = np.outer(relation_counts, np.bincount(value_ids)) / batch.word_count
        observed = np.zeros(expected.shape)
        np.add.at(observed, (relation_ids[words], value_ids[other_words]), 1)
        return (expected >= _MIN_EXPECTED_COUNT) & (observed <= _MAX_OBSERVED_FRACTION * expected)

    def list_excluded(is_excluded: BoolArray, values: NDArray[np.str_]) -> dict[str, list[str]]:
        rows = zip(relations.tolist(), is_excluded & (values != "_"), strict=True)
        return {relation: values[row].tolist() for relation, row in rows if row.any()}

    # Other absent pairs are rare rather than invalid, and excluding them lowers accuracy.
    functions = np.array([name.partition(":")[0].replace("csubj", "nsubj") for name in relations])
    is_competing = functions[:, None] == functions
    children = find_excluded(head_words, dependents, relation_ids)
    is_leaf = (children @ relation_counts > _MIN_LEAF_FRACTION * batch.word_count)[:, None]
    return ArcConstraints(
        list_excluded(
            find_excluded(siblings[0], siblings[1], relation_ids) & is_competing, relations
        ),
        list_excluded(children & is_leaf, relations),
        list_excluded(find_excluded(dependents, dependents, tag_ids) & is_leaf, tags),
    )


def build_constraint_tables(
    constraints: ArcConstraints,
    relations: Sequence[str],
    is_lifted: BoolArray,
    upos_by_tag: Sequence[str],
    tag_field: int,
) -> ConstraintTables:
    """`relations` and `is_lifted` are by label. A lifted arc's final head is not yet known."""

    def build_table(excluded: dict[str, list[str]], values: Sequence[str]) -> BoolArray:
        distinct_values, value_ids = np.unique(np.array(values, str), return_inverse=True)
        names = distinct_values.tolist()
        sets = (set(excluded.get(relation, ())) for relation in relations)
        table = np.array([[name in row for name in names] for row in sets], bool)
        return table.take(value_ids, axis=1)

    return ConstraintTables(
        build_table(constraints.sibling_relations, relations) & ~(is_lifted[:, None] | is_lifted),
        build_table(constraints.child_relations, relations) & ~is_lifted,
        build_table(constraints.dependent_upos, upos_by_tag),
        tag_field,
    )


@inlined
def _has_excluded_child(table: BoolArray, label: int, pool: Int32Array, node: int) -> bool:
    child, count, is_excluded = get_field(pool, node, LAST_CHILD), 0, False
    while child != NULL_NODE and count < _MAX_SIBLINGS:
        is_excluded |= table[np.uint32(label), np.uint32(get_field(pool, child, LABEL))]
        child, count = get_field(pool, child, NEXT), count + 1
    return is_excluded


@inlined
def is_arc_excluded(
    tables: ConstraintTables, pool: Int32Array, head: int, dependent: int, label: int
) -> bool:
    """Return whether an arc between the nodes `head` and `dependent` would violate a constraint."""
    tag = get_field(pool, dependent, tables.tag_field)
    return bool(
        (tag < tables.tags.shape[1] and tables.tags[label, tag])
        or tables.children[get_field(pool, head, LABEL), label]  # Arc-eager labels heads early.
        or _has_excluded_child(tables.siblings, label, pool, head)
        or _has_excluded_child(tables.children, label, pool, dependent)
    )
