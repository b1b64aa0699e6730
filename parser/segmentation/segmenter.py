"""From text to CoNLL-U rows: the tokenizer finds the words, and the splitter the sentences."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from parser.engine.weights import Weights
from parser.kernels.arrays import Int32Array, IntArray
from parser.kernels.hash_table import ABSENT
from parser.segmentation.batch_builder import Expansions, Numbering, SegmentedRows, write_rows
from parser.segmentation.boundaries import SENTENCE, find_space_boundaries
from parser.segmentation.config import SplitterConfig, TokenizerConfig
from parser.segmentation.graphemes import PARAGRAPH_SPACE, Graphemes, find_graphemes
from parser.segmentation.lexicon import build_word_lexicon
from parser.segmentation.line_breaks import MAX_LINE_LENGTH
from parser.segmentation.overrides import Overrides
from parser.segmentation.sentence_rules import mark_sentence_ends
from parser.segmentation.splitter import BoundaryClassifier as BoundaryClassifier
from parser.segmentation.splitter import Splitter
from parser.segmentation.token_rules import build_exception_lexicon
from parser.segmentation.tokenizer import Tokenizer
from parser.segmentation.tokenizer_rules import TokenizerRules
from parser.segmentation.tokens import TokenSpans, find_tokens

TextFormat = Literal["text", "paragraphs", "lines", "tokens"]

_MAX_BOUNDARY_ATTEMPTS = 4
_MAX_MARKER_LENGTH = 10
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))
_NO_EXPANSIONS = Expansions.from_lists([])


def segment_pretokenized(texts: Sequence[bytes], numbering: Numbering) -> SegmentedRows:
    """Read UTF-8 documents in the `tokens` format, which needs no model."""
    graphemes = find_graphemes(texts, 1)
    tokens = find_tokens(graphemes, find_space_boundaries(graphemes))
    expansion_ids = np.full(len(tokens.starts), ABSENT, np.int32)
    return write_rows(graphemes, tokens, _NO_EXPANSIONS, expansion_ids, numbering)


def _find_last_cut_offset(text: bytes) -> int:
    """Return the last offset whose line, and the next, are visible to the line break rule."""
    graphemes = find_graphemes([text], 1)
    line_ends = np.flatnonzero(graphemes.classes[:-1] == PARAGRAPH_SPACE)
    # The rule also reads the list marker at the start of a third line.
    by_length = len(graphemes.classes) - 2 * MAX_LINE_LENGTH - _MAX_MARKER_LENGTH
    by_lines = line_ends[-3] if len(line_ends) >= 3 else 0
    return int(graphemes.starts[max(by_length, by_lines)])


class Segmenter:
    def __init__(
        self,
        tokenizer_config: TokenizerConfig,
        splitter_config: SplitterConfig,
        rules: TokenizerRules,
        weights: Weights,
        rescorer: BoundaryClassifier | None = None,
        overrides: Overrides | None = None,
    ) -> None:
        """`rescorer` is a slower, more accurate classifier for uncertain sentence ends."""
        overrides = overrides or Overrides()
        self._lexicon = build_word_lexicon(rules, overrides.abbreviations)
        # A user's abbreviation keeps its period at the end of a sentence too.
        exceptions = {form: (form,) for form in overrides.abbreviations} | dict(overrides.tokens)
        self._tokenizer = Tokenizer(
            tokenizer_config, rules, weights, self._lexicon, build_exception_lexicon(exceptions)
        )
        self._splitter = Splitter(splitter_config, rules, weights, rescorer)
        # The number of tokens whose predictions a chunk boundary can change.
        self._context_size = 2 * max(map(abs, (*splitter_config.window, 1))) + 4

    def segment_batch(
        self,
        texts: Sequence[bytes],
        input_format: TextFormat,
        numbering: Numbering,
        protected_spans: IntArray | None = None,
    ) -> SegmentedRows:
        """Split UTF-8 documents into sentences and words.

        `protected_spans` has shape [spans, 2]: the start and end of each span that must be one
        token, as byte offsets into the concatenated `texts`.
        """
        graphemes, tokens, expansion_ids = self._predict_segments(
            texts, input_format, protected_spans
        )
        return write_rows(graphemes, tokens, self._splitter.expansions, expansion_ids, numbering)

    def find_safe_boundary(self, text: bytes, input_format: TextFormat) -> int:
        """Return a late sentence end at which splitting `text` changes no prediction, or 0.

        `text` is part of a longer text, and may begin or end inside a character.
        """
        start = len(text) - len(text.lstrip(_CONTINUATION_BYTES))
        text = text[start:].rstrip(_CONTINUATION_BYTES)[:-1]
        try:
            text.decode()
        except UnicodeDecodeError:
            return start + len(text)  # Decoding the chunk will report the line.
        expected = self._summarize_segments([text], input_format)
        sentence_ends = np.flatnonzero(expected[1, : -self._context_size] == SENTENCE)
        if input_format == "text":
            sentence_ends = sentence_ends[
                expected[0, sentence_ends + 1] <= _find_last_cut_offset(text)
            ]
        for token in sentence_ends[::-1][:_MAX_BOUNDARY_ATTEMPTS]:
            offset = int(expected[0, token + 1])
            if text[offset - 1] <= ord(" ") or text[offset - 1] >= 0x80:  # Never inside a long URL.
                actual = self._summarize_segments([text[:offset], text[offset:]], input_format)
                actual[1, actual[0].searchsorted(offset) - 1] = SENTENCE
                if np.array_equal(expected, actual):
                    return start + offset
        return 0

    def _summarize_segments(self, texts: Sequence[bytes], input_format: TextFormat) -> IntArray:
        """Return three rows: each token's byte offset, boundary type and expansion id."""
        graphemes, tokens, expansion_ids = self._predict_segments(texts, input_format)
        return np.stack([graphemes.starts[tokens.starts], tokens.boundaries, expansion_ids])

    def _predict_segments(
        self,
        texts: Sequence[bytes],
        input_format: TextFormat,
        protected_spans: IntArray | None = None,
    ) -> tuple[Graphemes, TokenSpans, Int32Array]:
        graphemes = find_graphemes(texts, 2 if input_format == "text" else 1)
        tokens = self._tokenizer.predict_tokens(graphemes, protected_spans)
        should_split = input_format != "lines"
        ends_sentence, expansion_ids = self._splitter.predict_splits(
            tokens, tokens.get_forms(graphemes), should_split
        )
        if should_split:
            mark_sentence_ends(graphemes, tokens, self._lexicon, ends_sentence)
        return graphemes, tokens, expansion_ids
