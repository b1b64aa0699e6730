"""A column of strings, stored as offsets into one byte array."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from parser.kernels.arrays import BoolArray, Int32Array, IntArray, UInt8Array, UInt64Array
from parser.kernels.jit import inlined, kernel

INVALID_INTEGER = -1
_MAX_DIGITS = 9


class StringArray(NamedTuple):
    """String i is `data[starts[i]:ends[i]]`, in UTF-8."""

    data: UInt8Array
    starts: Int32Array
    ends: Int32Array

    @staticmethod
    def from_strings(strings: Iterable[str]) -> StringArray:
        encoded = [string.encode() for string in strings]
        lengths = np.fromiter(map(len, encoded), np.int32, len(encoded))
        ends = np.cumsum(lengths, dtype=np.int32)
        return StringArray(np.frombuffer(b"".join(encoded), np.uint8), ends - lengths, ends)

    @staticmethod
    def from_lines(text: str) -> StringArray:
        """Split `text` at newlines, without creating a Python object per string."""
        data = np.frombuffer(f"{text}\n".encode(), np.uint8)
        ends = (data == ord("\n")).nonzero()[0].astype(np.int32)
        return StringArray(data, np.concatenate([[0], ends[:-1] + 1], dtype=np.int32), ends)

    @staticmethod
    def from_integers(values: IntArray) -> StringArray:
        data = np.empty(len(values) * (_MAX_DIGITS + 1), np.uint8)
        starts, ends = np.empty((2, len(values)), np.int32)
        _write_integers(values, data, starts, ends)
        return StringArray(make_read_only(data), starts, ends)

    @property
    def size(self) -> int:
        return len(self.starts)

    def take(self, indices: IntArray) -> StringArray:
        return StringArray(self.data, self.starts.take(indices), self.ends.take(indices))

    def mask_strings(self, mask: BoolArray | bool) -> StringArray:
        """Replace each string whose `mask` is false by the empty string."""
        return StringArray(self.data, self.starts, np.where(mask, self.ends, self.starts))

    def compact_strings(self) -> StringArray:
        """Copy the strings into a contiguous buffer."""
        lengths = self.ends - self.starts
        ends = np.cumsum(lengths, dtype=np.int32)
        data = np.empty(lengths.sum(), np.uint8)
        _copy_strings(self, data)
        return StringArray(make_read_only(data), ends - lengths, ends)

    def get_string(self, index: int) -> str:
        return self.data[self.starts[index] : self.ends[index]].tobytes().decode()

    def to_list(self) -> list[str]:
        data = self.data.data
        ranges = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [str(data[start:end], "utf-8") for start, end in ranges]

    def compute_hashes(self) -> UInt64Array:
        """Return each string's 64-bit hash. Strings are compared by their hashes."""
        hashes = np.empty(self.size, np.uint64)
        _hash_strings(self, hashes)
        return hashes

    def parse_integers(self) -> Int32Array:
        """Return each string as a non-negative integer, or INVALID_INTEGER."""
        values = np.empty(self.size, np.int32)
        _read_integers(self, values)
        return values

    def get_blank_mask(self) -> BoolArray:
        """Return a mask of the strings that are `_`, the empty value of CoNLL-U."""
        is_blank: BoolArray = (self.ends - self.starts == 1) & (self.data[self.starts] == ord("_"))
        return is_blank


def make_read_only(data: UInt8Array) -> UInt8Array:
    """Numba specializes kernels on writability, so all text is passed as read-only."""
    data.flags.writeable = False
    return data


def encode_constant(text: str) -> UInt8Array:
    """Return `text` as UTF-8 bytes that a kernel can use as a global constant."""
    return np.frombuffer(text.encode(), np.uint8)


def expand_ranges(offsets: IntArray, range_indices: IntArray) -> tuple[IntArray, IntArray]:
    """Return the concatenated indices of the selected ranges, and the ranges' new offsets."""
    lengths = offsets[range_indices + 1] - offsets[range_indices]
    new_offsets = np.concatenate([[0], np.cumsum(lengths)], dtype=np.int32)
    return np.arange(new_offsets[-1]) + np.repeat(
        offsets[range_indices] - new_offsets[:-1], lengths
    ), new_offsets


def hash_pairs(hashes: UInt64Array, values: IntArray) -> UInt64Array:
    """Combine each hash with the corresponding integer."""
    pair_hashes: UInt64Array = hashes + values.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return pair_hashes


@inlined
def hash_combine(hash_value: np.uint64, value: int | np.uint64) -> np.uint64:
    """Fold a value into a hash. Model files hold these hashes, so this must never change."""
    hash_value = (np.uint64(hash_value) ^ np.uint64(value)) * np.uint64(0x9E3779B97F4A7C15)
    return hash_value ^ (hash_value >> np.uint64(32))


@inlined
def hash_bytes(data: UInt8Array, start: int, end: int) -> np.uint64:
    hash_value = hash_combine(np.uint64(0xCBF29CE484222325), end - start)
    while start + 8 <= end:
        chunk = np.uint64(0)
        for offset in range(8):
            chunk |= np.uint64(data[np.uint64(start + offset)]) << np.uint64(8 * offset)
        hash_value = hash_combine(hash_value, chunk)
        start += 8
    chunk = np.uint64(0)
    while start < end:
        chunk = chunk << np.uint64(8) | np.uint64(data[np.uint64(start)])
        start += 1
    return hash_combine(hash_value, chunk)


@inlined
def read_integer(data: UInt8Array, start: int, end: int) -> int:
    if not 0 < end - start <= _MAX_DIGITS:
        return INVALID_INTEGER
    value = 0
    for index in range(start, end):
        digit = np.int64(data[index]) - ord("0")
        if not 0 <= digit <= 9:
            return INVALID_INTEGER
        value = 10 * value + digit  # type: ignore[assignment]
    return value


@inlined
def write_integer(value: int, out: UInt8Array, offset: int) -> int:
    """Write `value` in decimal at `offset`, and return the end offset."""
    end, quotient = offset + 1, value // 10
    while quotient:
        end, quotient = end + 1, quotient // 10
    for index in range(end - 1, offset - 1, -1):
        out[index] = ord("0") + value % 10
        value //= 10
    return end


@inlined
def copy_bytes(data: UInt8Array, start: int, end: int, out: UInt8Array, offset: int) -> int:
    """Copy `data[start:end]` to `out[offset:]`, and return the end offset."""
    for index in range(end - start):
        out[np.uint64(offset + index)] = data[np.uint64(start + index)]
    return offset + end - start


@inlined
def write_bytes(text: UInt8Array, out: UInt8Array, offset: int) -> int:
    return copy_bytes(text, 0, len(text), out, offset)


@inlined
def write_byte(byte: int, out: UInt8Array, offset: int) -> int:
    out[np.uint64(offset)] = byte
    return offset + 1


@kernel
def _copy_strings(strings: StringArray, out: UInt8Array) -> None:
    offset = 0
    for index in range(len(strings.starts)):
        offset = copy_bytes(strings.data, strings.starts[index], strings.ends[index], out, offset)


@kernel
def _hash_strings(strings: StringArray, hashes: UInt64Array) -> None:
    for index in range(len(hashes)):
        hashes[index] = hash_bytes(strings.data, strings.starts[index], strings.ends[index])


@kernel
def _read_integers(strings: StringArray, values: IntArray) -> None:
    for index in range(len(values)):
        values[index] = read_integer(strings.data, strings.starts[index], strings.ends[index])


@kernel
def _write_integers(
    values: IntArray, data: UInt8Array, starts: Int32Array, ends: Int32Array
) -> None:
    offset = 0
    for index in range(len(values)):
        starts[index] = offset
        offset = write_integer(values[index], data, offset)
        ends[index] = offset
