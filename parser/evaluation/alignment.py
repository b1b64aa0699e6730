"""Aligns the words of two analyses of one text, as the CoNLL 2018 shared task defines it.

Both must have the same characters, ignoring whitespace. Words are aligned if they have the same
span or, around multiword tokens, by the longest common subsequence of their forms.
"""

from typing import NamedTuple

import numpy as np

from parser.corpus.batch import Batch
from parser.corpus.scan import FORM
from parser.corpus.tokens import read_tokens
from parser.errors import InputError, Location
from parser.kernels.arrays import BoolArray, IntArray, UInt8Array
from parser.kernels.jit import kernel
from parser.kernels.string_array import StringArray, copy_bytes
from parser.kernels.unicode import (
    SPACE,
    CharacterTables,
    get_char_class,
    get_character_tables,
    read_character,
)

_MAX_REGION_WORDS = 2000


class CharacterSpans(NamedTuple):
    """The text without whitespace, and spans in it, each of shape [count, 2]."""

    text: UInt8Array
    tokens: IntArray
    sentences: IntArray
    words: IntArray  # A word of a multiword token has the token's span.
    in_multiword: BoolArray


def compute_character_spans(batch: Batch) -> CharacterSpans:
    tokens = read_tokens(batch)
    text, ends = np.empty(len(batch.data), np.uint8), np.zeros(len(tokens.lines) + 1, np.int64)
    _join_without_spaces(
        batch.get_column(FORM, lines=tokens.lines), get_character_tables(), text, ends
    )
    token_spans = np.column_stack([ends[:-1], ends[1:]])
    words = np.repeat(token_spans, tokens.sizes, axis=0)
    sentences = np.column_stack([words[batch.offsets[:-1], 0], words[batch.offsets[1:] - 1, 1]])
    in_multiword = np.repeat(tokens.is_multiword, tokens.sizes)
    return CharacterSpans(text[: ends[-1]], token_spans, sentences, words, in_multiword)


def check_same_text(
    gold: Batch, predicted: Batch, gold_spans: CharacterSpans, predicted_spans: CharacterSpans
) -> None:
    if np.array_equal(gold_spans.text, predicted_spans.text):
        return
    common_length = min(len(gold_spans.text), len(predicted_spans.text))
    offset = np.append(
        gold_spans.text[:common_length] != predicted_spans.text[:common_length], True
    ).argmax()

    def describe_word(batch: Batch, spans: CharacterSpans) -> tuple[Location, str]:
        word = int(np.searchsorted(spans.words[:, 1], offset, side="right"))
        if word == batch.word_count:
            return batch.get_location(word - 1) if word else Location(
                batch.chunk.name
            ), "no more words"
        return batch.get_location(word), repr(batch.get_column(FORM).get_string(word))

    (gold_location, expected), (location, actual) = (
        describe_word(gold, gold_spans),
        describe_word(predicted, predicted_spans),
    )
    raise InputError(
        f"the files do not match: {actual} here, {expected} at {gold_location}", location
    )


def count_matching_spans(gold: IntArray, predicted: IntArray) -> int:
    gold_keys, predicted_keys = (spans[:, 0] << 32 | spans[:, 1] for spans in (gold, predicted))
    return len(np.intersect1d(gold_keys, predicted_keys))


def align_words(
    gold: Batch, predicted: Batch, gold_spans: CharacterSpans, predicted_spans: CharacterSpans
) -> IntArray:
    """Return [pairs, 2]: the indices of each gold word and its predicted word."""
    pairs, regions = (
        np.empty((gold.word_count, 2), np.int64),
        np.empty((gold.word_count + 1, 4), np.int64),
    )
    pair_count, region_count = _align_by_span(gold_spans, predicted_spans, pairs, regions)
    region_pairs, forms = [], (gold.get_column(FORM), predicted.get_column(FORM))
    for gold_start, gold_end, predicted_start, predicted_end in regions[:region_count].tolist():
        if max(gold_end - gold_start, predicted_end - predicted_start) > _MAX_REGION_WORDS:
            raise gold.create_error(
                gold_start, f"multiword tokens overlap for more than {_MAX_REGION_WORDS} words"
            )
        left = [_normalize_form(forms[0], gold_spans, word) for word in range(gold_start, gold_end)]
        right = [
            _normalize_form(forms[1], predicted_spans, word)
            for word in range(predicted_start, predicted_end)
        ]
        region_pairs += [
            (gold_start + i, predicted_start + j) for i, j in _find_common_subsequence(left, right)
        ]
    return np.concatenate([pairs[:pair_count], np.array(region_pairs, np.int64).reshape(-1, 2)])


def _normalize_form(forms: StringArray, spans: CharacterSpans, word: int) -> str:
    form = forms.get_string(word).lower()
    return form if spans.in_multiword[word] else "".join(form.split())


def _find_common_subsequence(left: list[str], right: list[str]) -> list[tuple[int, int]]:
    if left == right:
        return [(index, index) for index in range(len(left))]
    lcs_lengths = [[0] * (len(right) + 1) for _ in range(len(left) + 1)]
    for i in reversed(range(len(left))):
        for j in reversed(range(len(right))):
            matched = lcs_lengths[i + 1][j + 1] + (left[i] == right[j])
            lcs_lengths[i][j] = max(matched, lcs_lengths[i + 1][j], lcs_lengths[i][j + 1])
    pairs, i, j = [], 0, 0
    while i < len(left) and j < len(right):
        if left[i] == right[j]:
            pairs.append((i, j))
            i, j = i + 1, j + 1
        elif lcs_lengths[i][j] == lcs_lengths[i + 1][j]:
            i += 1
        else:
            j += 1
    return pairs


@kernel
def _join_without_spaces(
    forms: StringArray, table: CharacterTables, text: UInt8Array, ends: IntArray
) -> None:
    length = 0
    for token in range(len(forms.starts)):
        offset = forms.starts[token]
        while offset < forms.ends[token]:
            code, next_offset = read_character(forms.data, offset)
            if get_char_class(table, code) != SPACE:
                length = copy_bytes(forms.data, offset, next_offset, text, length)
            offset = next_offset
        ends[token + 1] = length


@kernel
def _is_within(spans: CharacterSpans, word: int, end: int) -> bool:
    if word >= len(spans.words):
        return False
    return bool(
        spans.words[word, 0] < end if spans.in_multiword[word] else spans.words[word, 1] <= end
    )


@kernel
def _align_by_span(
    gold_spans: CharacterSpans, predicted_spans: CharacterSpans, pairs: IntArray, regions: IntArray
) -> tuple[int, int]:
    """Align words outside multiword tokens, and list the regions of overlapping ones."""
    gold_word = predicted_word = pair_count = region_count = 0
    while gold_word < len(gold_spans.words) and predicted_word < len(predicted_spans.words):
        start_difference = gold_spans.words[gold_word, 0] - predicted_spans.words[predicted_word, 0]
        if (
            not gold_spans.in_multiword[gold_word]
            and not predicted_spans.in_multiword[predicted_word]
        ):
            is_same_span = (
                start_difference == 0
                and gold_spans.words[gold_word, 1] == predicted_spans.words[predicted_word, 1]
            )
            pairs[pair_count, 0], pairs[pair_count, 1] = gold_word, predicted_word
            pair_count, gold_word, predicted_word = (
                pair_count + is_same_span,
                gold_word + (start_difference <= 0),
                predicted_word + (is_same_span or start_difference > 0),
            )
            continue
        if gold_spans.in_multiword[gold_word]:
            end = gold_spans.words[gold_word, 1]
            predicted_word += (
                not predicted_spans.in_multiword[predicted_word] and start_difference > 0
            )
        else:
            end = predicted_spans.words[predicted_word, 1]
            gold_word += start_difference < 0
        gold_start, predicted_start = gold_word, predicted_word
        while _is_within(gold_spans, gold_word, end) or _is_within(
            predicted_spans, predicted_word, end
        ):
            is_gold_next = gold_word < len(gold_spans.words) and (
                predicted_word == len(predicted_spans.words)
                or gold_spans.words[gold_word, 0] <= predicted_spans.words[predicted_word, 0]
            )
            spans, word = (
                (gold_spans, gold_word) if is_gold_next else (predicted_spans, predicted_word)
            )
            if spans.in_multiword[word]:
                end = max(end, spans.words[word, 1])
            gold_word, predicted_word = (
                gold_word + is_gold_next,
                predicted_word + (not is_gold_next),
            )
        if gold_word > gold_start and predicted_word > predicted_start:
            for column, word in enumerate((gold_start, gold_word, predicted_start, predicted_word)):
                regions[region_count, column] = word
            region_count += 1
        elif (
            gold_word == gold_start and predicted_word == predicted_start
        ):  # A token of only whitespace.
            gold_word += 1
    return pair_count, region_count
