"""Extracts features of words and tags, such as "ends in -ing" or "Case=Gen".

A feature is a 64-bit hash. A string's vector is the sum of its features' embeddings.
"""

from collections.abc import Sequence
from typing import get_args

import numpy as np

from parser.corpus.scan import COLUMNS, FEATS, TAB
from parser.engine.config import WordFeature
from parser.kernels.arrays import Int64Array, UInt64Array
from parser.kernels.jit import inlined, kernel
from parser.kernels.string_array import StringArray, hash_bytes, hash_combine
from parser.kernels.unicode import (
    OTHER,
    CharacterTables,
    fold_character,
    get_char_class,
    get_character_tables,
    read_composed,
)

NO_FEATURE = 0
MAX_TAG_FEATURES = 24

_NAMES = get_args(WordFeature)
_FORM, _LOWER, _SUFFIX1, _SUFFIX2, _SUFFIX3, _SUFFIX4, _PREFIX1, _PREFIX3, _SHAPE = range(9)
_MAX_CHARACTERS = 64
_MAX_SHAPE_RUNS = 4


def extract_word_features(forms: StringArray, attributes: Sequence[str]) -> UInt64Array:
    """Return hashes of shape [words, features]."""
    feature_types = np.array([_NAMES.index(name) for name in attributes])
    hashes = np.empty((forms.size, len(feature_types)), np.uint64)
    _hash_word_features(
        forms, get_character_tables(), feature_types, np.empty(_MAX_CHARACTERS, np.int64), hashes
    )
    return hashes


def extract_tag_features(tags: StringArray, columns: Sequence[str]) -> UInt64Array:
    """Return a hash for each column and each morphological feature, padded with NO_FEATURE.

    A tag string is the CoNLL-U text from the first of the columns to the last.
    """
    column_indices = [COLUMNS.index(name) for name in columns]
    width = MAX_TAG_FEATURES if FEATS in column_indices else len(column_indices)
    hashes = np.zeros((tags.size, width), np.uint64)
    _hash_tag_features(tags, column_indices[0], sum(1 << index for index in column_indices), hashes)
    return hashes


@inlined
def _hash_folded(
    tables: CharacterTables, feature_type: int, codes: Int64Array, start: int, end: int
) -> np.uint64:
    hash_value = hash_combine(np.uint64(1), feature_type << 8)
    for index in range(start, end):
        hash_value = hash_combine(hash_value, fold_character(tables, codes[index]))
    return hash_value


@inlined
def _hash_shape(tables: CharacterTables, codes: Int64Array, length: int) -> np.uint64:
    """Hash the runs of character classes: "Paris" and "Rome" are both Xxx, "1984" is 00."""
    hash_value = hash_combine(np.uint64(1), _SHAPE << 8)
    run_count, repeat_count, previous = 0, 0, -1
    for index in range(length):
        symbol = get_char_class(tables, codes[index])
        if symbol == OTHER:
            symbol += fold_character(tables, codes[index])
        repeat_count = repeat_count + 1 if symbol == previous else 0
        run_count += repeat_count == 0
        if repeat_count < 2 and run_count <= _MAX_SHAPE_RUNS:
            hash_value = hash_combine(hash_value, symbol)
        previous = symbol
    return hash_value


@kernel
def _hash_word_features(
    forms: StringArray,
    tables: CharacterTables,
    feature_types: Int64Array,
    codes: Int64Array,
    hashes: UInt64Array,
) -> None:
    for word in range(len(hashes)):
        offset, end, length = forms.starts[word], forms.ends[word], 0
        while offset < end and length < _MAX_CHARACTERS:
            codes[length], offset = read_composed(tables, forms.data, offset, end)
            length += 1
        for column in range(len(feature_types)):
            feature_type = feature_types[column]
            if feature_type == _FORM:
                hashes[word, column] = hash_bytes(forms.data, forms.starts[word], end)
            elif feature_type == _SHAPE:
                hashes[word, column] = _hash_shape(tables, codes, length)
            else:
                first, last = 0, length
                if _SUFFIX1 <= feature_type <= _SUFFIX4:
                    first = max(0, length - (feature_type - _SUFFIX1 + 1))
                elif feature_type != _LOWER:
                    last = min(length, 1 if feature_type == _PREFIX1 else 3)
                hashes[word, column] = _hash_folded(tables, feature_type, codes, first, last)


@kernel
def _hash_tag_features(
    tags: StringArray, first_column: int, column_mask: int, hashes: UInt64Array
) -> None:
    for tag in range(len(hashes)):
        start, end = tags.starts[tag], tags.ends[tag]
        column, feature_count = first_column, 0
        for offset in range(start, end + 1):
            ends_column = offset == end or tags.data[offset] == TAB
            if ends_column or (column == FEATS and tags.data[offset] == ord("|")):
                is_empty_feats = (
                    column == FEATS and offset == start + 1 and tags.data[start] == ord("_")
                )
                if (
                    column_mask >> column & 1
                    and feature_count < hashes.shape[1]
                    and not (feature_count and is_empty_feats)
                ):
                    hashes[tag, feature_count] = hash_combine(
                        hash_bytes(tags.data, start, offset), column
                    )
                    feature_count += 1
                column += ends_column
                start = offset + 1
