"""First-order arc scores from indicator features, after MSTParser (McDonald et al. 2005).

Features are hashed to indices of one weight array. Each template yields two features: one
conjoined with the arc's direction, and one with its direction and length.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from parser.corpus.batch import Batch
from parser.corpus.scan import FORM
from parser.engine.embeddings import Encoding
from parser.engine.feature_hashing import extract_word_features
from parser.engine.weights import Weights, validate_weights
from parser.graph.config import GraphConfig
from parser.graph.scorer import ScoredArcs
from parser.kernels.arrays import Float32Array, IntArray, UInt64Array
from parser.kernels.jit import inlined, kernel
from parser.kernels.matmul import round_up_size
from parser.kernels.string_array import StringArray, expand_ranges, hash_combine
from parser.nn.bucketing import group_by_length

# Word attributes: w is the form, x the suffix, t the tag, - and + the previous and next tags.
_ATTRIBUTE_CODES = " wxt-+"
_WORD, _SUFFIX, _TAG, _PREVIOUS_TAG, _NEXT_TAG = range(1, 6)
# Up to two attributes of the head, a slash, and up to two of the dependent.
_TEMPLATES = np.array(
    [
        [_ATTRIBUTE_CODES.index(code) for side in template.split("/") for code in side.ljust(2)]
        for template in [
            "wt/",
            "w/",
            "t/",
            "/wt",
            "/w",
            "/t",
            "wt/wt",
            "t/wt",
            "w/wt",
            "wt/t",
            "wt/w",
            "w/w",
            "t/t",
            "xt/t",
            "t/xt",
            "xt/xt",
            "t+/-t",
            "-t/-t",
            "t+/t+",
            "-t/t+",
            "t+/t",
            "-t/t",
            "t/-t",
            "t/t+",
        ]
    ]
)
TEMPLATE_FEATURE_COUNT = 2 * len(_TEMPLATES)
_LENGTH_BUCKETS = np.array([0, 1, 2, 3, 4, 5, 6, 6, 6, 6, 6, 7])
_FOR_ARC, _FOR_LABEL, _BETWEEN = range(3)
_MAX_CELLS = 4000


def extract_word_hashes(forms: StringArray, tags: StringArray, offsets: IntArray) -> UInt64Array:
    """Return attribute hashes of shape [words + 1, attributes]. The last row is the root's."""
    hashes = np.zeros((forms.size + 1, len(_ATTRIBUTE_CODES)), np.uint64)
    hashes[:-1, _WORD : _SUFFIX + 1] = extract_word_features(forms, ["lower", "suffix2"])
    hashes[:-1, _TAG] = hashes[1:, _PREVIOUS_TAG] = tags.compute_hashes()
    hashes[:-1, _NEXT_TAG] = hashes[1:, _TAG]
    hashes[offsets, _PREVIOUS_TAG] = hashes[offsets[1:] - 1, _NEXT_TAG] = 0
    return hashes


def score_arcs(
    weights: Float32Array, table_size: int, hashes: UInt64Array, first: int, end: int
) -> Float32Array:
    """Return `scores[dependent, head]` for the sentence of the words in [first, end)."""
    scores = np.zeros((end - first + 1, end - first + 1), np.float32)
    indices = np.empty(TEMPLATE_FEATURE_COUNT + 2 * len(scores), np.int64)
    _fill_score_matrix(
        weights,
        table_size,
        hashes,
        first,
        _find_previous_same_tag(hashes[first:end]),
        indices,
        scores,
    )
    return scores


def extract_arc_features(
    table_size: int, hashes: UInt64Array, first: int, heads: IntArray, words: IntArray
) -> IntArray:
    """Return the weight indices of the arcs into `words`, in a sentence with `heads`."""
    indices = np.empty(len(words) * (TEMPLATE_FEATURE_COUNT + 2 * len(heads)), np.int64)
    previous_same_tag = _find_previous_same_tag(hashes[first : first + len(heads)])
    return indices[
        : _write_arc_features_of_words(
            table_size, hashes, first, previous_same_tag, heads, words, indices
        )
    ]


def extract_label_features(
    table_size: int, hashes: UInt64Array, offsets: IntArray, heads: IntArray
) -> IntArray:
    """Return [words, TEMPLATE_FEATURE_COUNT]: start indices of blocks of one weight per label."""
    rows = np.empty((len(heads), TEMPLATE_FEATURE_COUNT), np.int64)
    _write_label_features(table_size, hashes, offsets, heads, rows)
    return rows


def _find_previous_same_tag(hashes: UInt64Array) -> IntArray:
    """For each word ID of a sentence, return the last earlier ID with the same tag, or 0."""
    last: dict[int, int] = {}
    previous_same_tag = [0]
    for word, tag in enumerate(hashes[:, _TAG].tolist(), 1):
        previous_same_tag.append(last.get(tag, 0))
        last[tag] = word
    return np.array(previous_same_tag)


@inlined
def _write_feature_pair(
    table_size: int, key: np.uint64, distance: int, indices: IntArray, offset: int
) -> int:
    with_direction = hash_combine(key, distance > 0)
    with_length = hash_combine(
        with_direction, _LENGTH_BUCKETS[min(abs(distance), len(_LENGTH_BUCKETS) - 1)]
    )
    indices[offset] = (with_direction >> np.uint64(32)) * np.uint64(table_size) >> np.uint64(32)
    indices[offset + 1] = (with_length >> np.uint64(32)) * np.uint64(table_size) >> np.uint64(32)
    return offset + 2


@inlined
def _write_template_features(
    table_size: int,
    hashes: UInt64Array,
    first: int,
    head: int,
    word: int,
    purpose: int,
    indices: IntArray,
    offset: int,
) -> int:
    head_hashes, dependent_hashes = (
        hashes[first + head - 1 if head else len(hashes) - 1],
        hashes[first + word - 1],
    )
    for template_id in range(len(_TEMPLATES)):
        template, key = (
            _TEMPLATES[template_id],
            hash_combine(np.uint64(1), 4 * template_id + purpose),
        )
        key = hash_combine(hash_combine(key, head_hashes[template[0]]), head_hashes[template[1]])
        key = hash_combine(
            hash_combine(key, dependent_hashes[template[2]]), dependent_hashes[template[3]]
        )
        offset = _write_feature_pair(table_size, key, word - head, indices, offset)
    return offset


@inlined
def _write_arc_features(
    table_size: int,
    hashes: UInt64Array,
    first: int,
    previous_same_tag: IntArray,
    head: int,
    word: int,
    out: IntArray,
    offset: int,
) -> int:
    offset = _write_template_features(table_size, hashes, first, head, word, _FOR_ARC, out, offset)
    if head:
        left, right, tags = min(head, word), max(head, word), hashes[first:, _TAG]
        ends = hash_combine(
            hash_combine(hash_combine(np.uint64(1), _BETWEEN), tags[left - 1]), tags[right - 1]
        )
        for between in range(left + 1, right):
            if previous_same_tag[between] <= left:  # Each tag between the two counts once.
                offset = _write_feature_pair(
                    table_size, hash_combine(ends, tags[between - 1]), word - head, out, offset
                )
    return offset


@kernel
def _fill_score_matrix(
    weights: Float32Array,
    table_size: int,
    hashes: UInt64Array,
    first: int,
    previous_same_tag: IntArray,
    indices: IntArray,
    scores: Float32Array,
) -> None:
    for word in range(1, len(scores)):
        for head in range(len(scores)):
            score = 0.0
            for offset in range(
                _write_arc_features(
                    table_size, hashes, first, previous_same_tag, head, word, indices, 0
                )
            ):
                score += weights[np.uint64(indices[offset])]
            scores[word, head] = score


@kernel
def _write_arc_features_of_words(
    table_size: int,
    hashes: UInt64Array,
    first: int,
    previous_same_tag: IntArray,
    heads: IntArray,
    words: IntArray,
    out: IntArray,
) -> int:
    offset = 0
    for word in words:
        offset = _write_arc_features(
            table_size, hashes, first, previous_same_tag, heads[word], word + 1, out, offset
        )
    return offset


@kernel
def _write_label_features(
    table_size: int, hashes: UInt64Array, offsets: IntArray, heads: IntArray, rows: IntArray
) -> None:
    for sentence in range(len(offsets) - 1):
        first = offsets[sentence]
        for word in range(first, offsets[sentence + 1]):
            word_id = word - first + 1
            _write_template_features(
                table_size, hashes, first, heads[word], word_id, _FOR_LABEL, rows[word], 0
            )


@kernel
def _sum_label_weights(weights: Float32Array, rows: IntArray, scores: Float32Array) -> None:
    for word in range(len(rows)):
        for index in rows[word]:
            for label in range(scores.shape[1]):
                scores[word, label] += weights[np.uint64(index + label)]


class FeatureScorer:
    def __init__(
        self, config: GraphConfig, label_count: int, tag_column: int, weights: Weights
    ) -> None:
        self._table_size, self._label_count, self._tag_column = (
            config.weights,
            label_count,
            tag_column,
        )
        shapes: dict[str, tuple[int, ...]] = {
            "features": (self._table_size + round_up_size(label_count),)
        }
        self._weights = validate_weights(weights, shapes)["features"]

    def score(
        self, batch: Batch, inputs: Sequence[Encoding], offsets: IntArray
    ) -> Iterator[ScoredArcs]:
        forms, tags = batch.get_column(FORM), batch.get_column(self._tag_column)
        for sentences in group_by_length(np.diff(offsets), _MAX_CELLS, _MAX_CELLS):
            words, group_offsets = expand_ranges(offsets, sentences)
            yield self._score_group(
                words,
                extract_word_hashes(forms.take(words), tags.take(words), group_offsets),
                group_offsets,
            )

    def _score_group(self, words: IntArray, hashes: UInt64Array, offsets: IntArray) -> ScoredArcs:
        def score_labels(heads: IntArray) -> Float32Array:
            scores = np.zeros((len(heads), self._label_count), np.float32)
            _sum_label_weights(
                self._weights,
                extract_label_features(self._table_size, hashes, offsets, heads),
                scores,
            )
            return scores

        bounds = zip(offsets[:-1].tolist(), offsets[1:].tolist(), strict=True)
        score_matrices = [
            score_arcs(self._weights, self._table_size, hashes, *pair) for pair in bounds
        ]
        return ScoredArcs(words, score_matrices, score_labels)
