"""The lemmatizer's tables, which are keyed by hashes and hold no word forms.

An *operation* produces a lemma from a form: an id below the script count applies that edit
script, and a higher id copies a literal lemma. An *entry* is `CASE_COUNT * operation + case`,
or `FIRST_RULE_ENTRY - rule` for a context rule.
"""

from collections.abc import Collection
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from parser.engine.config import WordFeature
from parser.engine.weights import InvalidModelError, Weights
from parser.kernels.arrays import Int32Array, IntArray, UInt8Array, UInt64Array, WeightArray
from parser.kernels.hash_table import ABSENT
from parser.kernels.jit import inlined
from parser.kernels.string_array import StringArray, copy_bytes
from parser.tagging.edit_scripts import EditScript, ScriptTable, apply_script, create_script_table

CASE_COUNT = 3
FIRST_RULE_ENTRY = -2
TAG_KEY, GROUP_KEY = range(2)
CONTEXT_OFFSETS = (-1, 1, 2, 3)  # The words whose tags a context rule reads.

# A key is a string's hash paired with a qualifier. In the lookup table the qualifier is
# `2 * tag`, `2 * group + 1` as a back-off, or `LEXICON_QUALIFIER + group` for a lexicon's form.
# In the evidence table it is TEXT_QUALIFIER, or `1 + group` for a lemma of that group.
LEXICON_QUALIFIER = 1 << 24
TEXT_QUALIFIER = 0
_QUALIFIER_MULTIPLIER = 0x9E3779B97F4A7C15
_TABLE_TYPES = (np.uint64, np.int32), (np.uint32, np.int8)  # Of keys and values.

# An evidence code is the sum of two flags, a case class and a frequency class.
IS_LEXICON_LEMMA, IS_TREEBANK_LEMMA = 1, 2
CASE_CLASS_STRIDE, FREQUENCY_CLASS_STRIDE, EVIDENCE_CODE_COUNT = 4, 16, 128


class LemmatizerRules(msgspec.Struct, frozen=True):
    """The lemmatizer's part of the model metadata."""

    scripts: Annotated[list[EditScript], msgspec.Meta(min_length=1)]  # The first is the identity.
    lookup_lemmas: str  # The literal lemmas, one per line.
    word_features: Annotated[tuple[WordFeature, ...], msgspec.Meta(min_length=1)]
    context_entries: list[tuple[int, int]] = []  # Each rule's default and alternative entry.


class SortedTable(NamedTuple):
    """A map from hashes to integers that is usable without being rehashed at load time."""

    keys: IntArray  # Ascending, and then a sentinel.
    values: IntArray
    bucket_starts: Int32Array  # Indexed by `key >> bucket_shift`.
    bucket_shift: int
    key_shift: int  # The number of low bits that the stored keys omit.


class LemmaTables(NamedTuple):
    lookup: SortedTable
    evidence: SortedTable
    scripts: ScriptTable
    literals: StringArray
    # [tags, 2]: the ids of each tag and of its group in the keys. They differ from the tag set's
    # ids if fine-tuning added tags.
    tag_keys: Int32Array


def export_table(
    name: str, keys: UInt64Array, values: WeightArray, key_type: type[np.unsignedinteger]
) -> dict[str, WeightArray]:
    """Sort a table for the model file. A 32-bit `key_type` keeps the high bits of each key."""
    fingerprints = (keys >> np.uint64(64 - np.iinfo(key_type).bits)).astype(key_type)
    fingerprints, indices = np.unique(fingerprints, return_index=True)
    return {f"{name}_keys": fingerprints, f"{name}_values": values[indices]}


def load_table(name: str, weights: Weights, value_range: range) -> SortedTable:
    keys, values = weights.get(f"{name}_keys"), weights.get(f"{name}_values")
    if (
        keys is None
        or values is None
        or (keys.dtype.type, values.dtype.type) not in _TABLE_TYPES
        or not keys.shape == values.shape == (keys.size,)
    ):
        raise InvalidModelError(f"lemmatizer.{name}_keys and {name}_values do not form a table")
    if values.size and not value_range.start <= values.min() <= values.max() < value_range.stop:
        raise InvalidModelError(f"lemmatizer.{name}_values has values outside {value_range}")
    key_bits, bucket_bits = 8 * keys.itemsize, max(1, len(keys).bit_length())
    if keys.dtype == np.uint32:  # A larger table gains more from fitting in the CPU's cache.
        bucket_bits = max(1, bucket_bits - 2)
    buckets = (keys >> (key_bits - bucket_bits)).astype(np.int64)
    bucket_starts = np.cumulative_sum(
        np.bincount(buckets, minlength=1 << bucket_bits), dtype=np.int32, include_initial=True
    )
    keys = np.append(keys, keys.dtype.type(2**key_bits - 1))
    values = np.append(values, values.dtype.type(ABSENT))
    return SortedTable(keys, values, bucket_starts, key_bits - bucket_bits, 64 - key_bits)


def load_lemma_tables(rules: LemmatizerRules, weights: Weights, tag_count: int) -> LemmaTables:
    literals = StringArray.from_lines(rules.lookup_lemmas)
    entry_count = CASE_COUNT * (len(rules.scripts) + literals.size)
    if not all(0 <= entry < entry_count for pair in rules.context_entries for entry in pair):
        raise InvalidModelError(f"context_entries has entries outside range({entry_count})")
    entry_range = range(FIRST_RULE_ENTRY + 1 - len(rules.context_entries), entry_count)
    tag_keys = weights.get("tag_keys")
    if tag_keys is None or tag_keys.shape != (tag_count, 2) or tag_keys.dtype != np.int32:
        raise InvalidModelError(f"lemmatizer.tag_keys is not int32 of shape {(tag_count, 2)}")
    return LemmaTables(
        load_table("lookup", weights, entry_range),
        load_table("evidence", weights, range(EVIDENCE_CODE_COUNT)),
        create_script_table(rules.scripts),
        literals,
        tag_keys,
    )


def create_tag_keys(groups: IntArray) -> Int32Array:
    return np.column_stack([np.arange(len(groups)), groups]).astype(np.int32)


def compute_keys(pairs: Collection[tuple[str, int]]) -> UInt64Array:
    """Return the key under which `find_value` finds each pair of a string and a qualifier."""
    hashes = StringArray.from_strings(string for string, _ in pairs).compute_hashes()
    qualifiers = [qualifier for _, qualifier in pairs]
    return hashes + np.array(qualifiers, np.uint64) * np.uint64(_QUALIFIER_MULTIPLIER)


@inlined
def find_value(table: SortedTable, string_hash: np.uint64, qualifier: int) -> int:
    """Return the value for a string and a qualifier, or ABSENT."""
    key = string_hash + np.uint64(qualifier) * np.uint64(_QUALIFIER_MULTIPLIER)
    key >>= np.uint64(table.key_shift)
    bucket = key >> np.uint64(table.bucket_shift)
    index = np.uint64(table.bucket_starts[bucket])
    while table.keys[index] < key:
        index += np.uint64(1)
    if table.keys[index] == key:
        return int(table.values[index])
    return ABSENT


@inlined
def find_entry(tables: LemmaTables, form_hash: np.uint64, tag: int) -> int:
    """Look a form up with its full tag, and then with the tag's group."""
    entry = find_value(tables.lookup, form_hash, 2 * tables.tag_keys[tag, TAG_KEY])
    if entry == ABSENT:
        return find_value(tables.lookup, form_hash, 2 * tables.tag_keys[tag, GROUP_KEY] + 1)
    return entry


@inlined
def apply_operation(
    tables: LemmaTables, operation: int, data: UInt8Array, start: int, end: int, out: UInt8Array
) -> int:
    """Write the lemma of `data[start:end]` to `out`, before any case change. Return its size."""
    literals, literal = tables.literals, operation - len(tables.scripts.records)
    if literal < 0:
        return apply_script(tables.scripts, operation, data, start, end, out)
    return copy_bytes(literals.data, literals.starts[literal], literals.ends[literal], out, 0)
