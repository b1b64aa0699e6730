"""The features from which the tokenizer network classifies a boundary candidate."""

import numpy as np

from parser.kernels.arrays import Int64Array, IntArray, UInt64Array
from parser.kernels.hash_table import HashIndex
from parser.kernels.jit import inlined, kernel
from parser.kernels.string_array import hash_combine
from parser.kernels.unicode import DIGIT, EMOJI, SPACE
from parser.segmentation.boundaries import get_run_class
from parser.segmentation.dictionary import extract_dictionary_features
from parser.segmentation.graphemes import PARAGRAPH_SPACE, Graphemes

_SYMBOL_RADIUS, _RUN_RADIUS, _MAX_RUN_LENGTH = 4, 3, 16
# Ranges of the 8 symbols around a candidate, and of the 6 runs around it.
_SYMBOL_TEMPLATES = np.array(
    [(2, 3), (3, 4), (4, 5), (5, 6), (1, 3), (2, 4), (3, 5), (4, 6), (5, 7)]
    + [(1, 4), (2, 5), (3, 6), (4, 7)]
)
_RUN_TEMPLATES = np.array([(1, 2), (2, 3), (3, 4), (4, 5), (1, 3), (2, 4), (3, 5), (1, 4), (2, 5)])
_RUN_SHAPE_TEMPLATES = np.array([(2, 4), (1, 4), (2, 5), (1, 5), (0, 4), (2, 6), (0, 6)])
_SHAPE_FEATURE_COUNT, _MIXED_FEATURE_COUNT = 3, 4
_FEATURE_COUNT = (
    _SHAPE_FEATURE_COUNT
    + _MIXED_FEATURE_COUNT
    + sum(map(len, (_SYMBOL_TEMPLATES, _RUN_TEMPLATES, _RUN_SHAPE_TEMPLATES)))
)


def extract_boundary_features(
    graphemes: Graphemes, candidates: IntArray, dictionary: HashIndex
) -> UInt64Array:
    """Return feature hashes of shape [candidates, features]."""
    features = np.empty((len(candidates), _FEATURE_COUNT), np.uint64)
    _hash_features(graphemes, candidates, np.empty((5, 2 * _SYMBOL_RADIUS), np.int64), features)
    if len(dictionary):
        matches = extract_dictionary_features(dictionary, graphemes, candidates)
        return np.column_stack([features, matches])
    return features


@inlined
def _read_run(graphemes: Graphemes, index: int, step: int) -> tuple[np.int64, int, int]:
    """Return the hash, shape and end of the run of one class from `index` in direction `step`.

    The shape of letters or digits is their count and case; other characters are their own shape.
    """
    has_space = graphemes.classes[index] == SPACE
    start = index = index + step * has_space
    run_hash, run_class = np.uint64(1), get_run_class(graphemes.classes[index])
    for _ in range(_MAX_RUN_LENGTH if run_class < PARAGRAPH_SPACE else 0):
        if get_run_class(graphemes.classes[index]) != run_class:
            break
        run_hash, index = hash_combine(run_hash, graphemes.symbols[index]), index + step
    shape = min(run_class, PARAGRAPH_SPACE) + 16 * graphemes.symbols[start]
    if run_class <= DIGIT:
        cases = 4 * graphemes.classes[start] + graphemes.classes[index - step]
        shape = run_class + 16 * (min(abs(index - start), 5) + 8 * cases)
    return np.int64(run_hash), 2 * shape + has_space, index


@inlined
def _hash_range(seed: int, values: Int64Array, start: int, end: int) -> np.uint64:
    hash_value = hash_combine(np.uint64(1), seed << 32)
    for index in range(start, end):
        hash_value = hash_combine(hash_value, np.uint64(values[index]))
    return hash_value


@kernel
def _hash_features(
    graphemes: Graphemes, candidates: IntArray, context: Int64Array, features: UInt64Array
) -> None:
    symbols, classes, shapes = context[0], context[1], context[2]
    runs, run_shapes = context[3], context[4]
    for row in range(len(candidates)):
        has_space = 1 if graphemes.classes[candidates[row] - 1] == SPACE else 0
        for step in -1, 1:
            start = index = candidates[row] if step > 0 else candidates[row] - 1 - has_space
            for distance in range(_SYMBOL_RADIUS):
                position = _SYMBOL_RADIUS + (distance if step > 0 else -1 - distance)
                char_class = min(graphemes.classes[index], PARAGRAPH_SPACE)
                symbol = graphemes.symbols[index]
                symbols[position], classes[position] = symbol, char_class
                shapes[position] = symbol + PARAGRAPH_SPACE if char_class > EMOJI else char_class
                index += step * (char_class != PARAGRAPH_SPACE)  # Context ends with the paragraph.
            index = start
            for distance in range(_RUN_RADIUS):
                position = _RUN_RADIUS + (distance if step > 0 else -1 - distance)
                runs[position], run_shapes[position], index = _read_run(graphemes, index, step)
        inner_start, inner_end = _SYMBOL_RADIUS - 2, _SYMBOL_RADIUS + 2
        features[row, 0] = _hash_range(has_space, classes, inner_start, inner_end)
        features[row, 1] = _hash_range(2 + has_space, shapes, inner_start, inner_end)
        features[row, 2] = _hash_range(4 + has_space, shapes, 0, 2 * _SYMBOL_RADIUS)
        for run in range(1, 1 + _MIXED_FEATURE_COUNT):  # One run with the adjacent run shapes.
            shape_hash = _hash_range(4 + 2 * run + has_space, run_shapes, 2, 4)
            features[row, 2 + run] = hash_combine(shape_hash, runs[run])
        column = _SHAPE_FEATURE_COUNT + _MIXED_FEATURE_COUNT
        for values, templates in (
            (symbols, _SYMBOL_TEMPLATES),
            (runs, _RUN_TEMPLATES),
            (run_shapes, _RUN_SHAPE_TEMPLATES),
        ):
            for start, end in templates:
                features[row, column] = _hash_range(2 * column + has_space, values, start, end)
                column += 1
