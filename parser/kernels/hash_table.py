"""An open-addressing hash table that assigns ids to 64-bit hashes."""

import numpy as np

from parser.kernels.arrays import Int32Array, Int64Array, UInt64Array
from parser.kernels.jit import inlined, kernel

ABSENT = -1


def create_table(capacity: int) -> Int32Array:
    table = np.empty(4 << capacity.bit_length(), np.int32)
    table.fill(ABSENT)
    return table


class HashIndex:
    """Assigns ids to the distinct hashes of an array, in order of first appearance."""

    def __init__(self, hashes: UInt64Array) -> None:
        self.table = create_table(len(hashes))
        self.ids = np.empty(len(hashes), np.int32)
        """The id of each item of `hashes`."""
        first_indices = np.empty(len(hashes), np.int32)
        distinct_hashes = np.empty(len(hashes), np.uint64)
        size = _insert_hashes(hashes, self.table, distinct_hashes, self.ids, first_indices)
        self.hashes = distinct_hashes[:size]
        self.first_indices = first_indices[:size]
        """The index of each distinct hash's first occurrence."""

    def __len__(self) -> int:
        return len(self.hashes)

    def find_ids(self, hashes: UInt64Array) -> Int32Array:
        """Return the id of each hash, or ABSENT."""
        ids = np.empty(hashes.shape, np.int32)
        _find_hashes(hashes.ravel(), self.table, self.hashes, ids.ravel())
        return ids

    def count_occurrences(self) -> Int64Array:
        return np.bincount(self.ids, minlength=len(self))


@inlined
def find_bucket(
    hash_value: np.uint64, table: Int32Array, distinct_hashes: UInt64Array
) -> np.uint64:
    mask = np.uint64(len(table) - 1)
    bucket = hash_value & mask
    while table[bucket] != ABSENT and distinct_hashes[table[bucket]] != hash_value:
        bucket = (bucket + np.uint64(1)) & mask
    return bucket


@kernel
def _insert_hashes(
    hashes: UInt64Array,
    table: Int32Array,
    distinct_hashes: UInt64Array,
    ids: Int32Array,
    first_indices: Int32Array,
) -> int:
    size = 0
    for index in range(len(hashes)):
        bucket = find_bucket(hashes[index], table, distinct_hashes)
        if table[bucket] == ABSENT:
            table[bucket], distinct_hashes[size], first_indices[size] = size, hashes[index], index
            size += 1
        ids[index] = table[bucket]
    return size


@kernel
def _find_hashes(
    hashes: UInt64Array, table: Int32Array, distinct_hashes: UInt64Array, ids: Int32Array
) -> None:
    # This pass has no branches, so its cache misses overlap.
    for index in range(len(hashes)):
        ids[index] = table[hashes[index] & np.uint64(len(table) - 1)]
    for index in range(len(hashes) if len(distinct_hashes) else 0):
        candidate = ids[index]
        if (candidate != ABSENT) & (distinct_hashes[np.uint32(max(candidate, 0))] != hashes[index]):
            ids[index] = table[find_bucket(hashes[index], table, distinct_hashes)]
