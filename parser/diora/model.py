"""`Diora`: trees, phrases and phrase vectors from a model trained on plain text."""

import heapq
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
lazy import torch

from parser.constituency.annotation import UNKNOWN, get_word_classes
from parser.constituency.grammar import to_word_list
from parser.constituency.trees import Tree, build_tree_from_spans
from parser.diora.config import DioraConfig
from parser.engine.weights import InvalidModelError, select_prefix, validate_weights
from parser.errors import InputError
from parser.io.files import FilePath
from parser.kernels.arrays import Float32Array, WeightArray
from parser.pipeline.model import read_model_file, write_model_file
lazy from parser.diora.inside_outside import DioraNetwork, find_best_splits, get_span_index

MAX_WORDS = 200
_MODEL_TYPE = "diora"
_BUFFER_SENTENCES, _MAX_BATCH_CELLS = 1000, 20_000

Words = str | Sequence[str]
WordRange = tuple[int, int]


class DioraMetadata(msgspec.Struct, frozen=True):
    config: DioraConfig
    words: list[str]
    tokenizer: str | None = "en"  # "unicode" or a language code; None if it was a model file.


class SentenceChart(NamedTuple):
    words: list[str]
    spans: list[WordRange]  # Constituents of two or more words, the root first.
    vectors: Float32Array  # [all spans, 2 * size]: inside and outside vectors.

    def get_vector(self, start: int, end: int) -> Float32Array:
        if not 0 <= start < end <= len(self.words):
            raise InputError(
                f"expected 0 <= start < end <= {len(self.words)}, got start={start} and end={end}"
            )
        vector: Float32Array = self.vectors[get_span_index(len(self.words), start, end)].copy()
        return vector


def get_word_id(word: str, ids: dict[str, int]) -> int:
    """Return the word's ID or, for a rare word, its class's."""
    word_id = ids.get(word.lower())
    return word_id or next((ids[name] for name in get_word_classes(word, False) if name in ids), 0)


class Diora:
    """An unsupervised constituency parser. Get one from `induce` or `Diora.load`."""

    def __init__(self, metadata: DioraMetadata, weights: dict[str, WeightArray]) -> None:
        self.metadata, self.weights, config = metadata, weights, metadata.config
        if metadata.words[:1] != [UNKNOWN]:
            raise InvalidModelError("its vocabulary lacks the <unknown> entry")
        if config.lean == "auto":
            raise InvalidModelError("its config.lean is 'auto', expected a number")
        self._branching_bias = config.lean
        self._ids = {word: index for index, word in enumerate(metadata.words)}
        shape = len(metadata.words), config.word_size
        self._vectors = torch.tensor(validate_weights(weights, {"words": shape})["words"])
        with torch.device("meta"):
            self.network = DioraNetwork(config.network, config.word_size)
        shapes = {name: tuple(tensor.shape) for name, tensor in self.network.named_parameters()}
        arrays = validate_weights(select_prefix(weights, "network"), shapes)
        self.network.load_state_dict(
            {name: torch.tensor(array) for name, array in arrays.items()}, assign=True
        )
        self.network.requires_grad_(False)

    @classmethod
    def load(cls, path: FilePath) -> Diora:
        """Load a model file.

        Args:
            path: A file written by `induce`.

        Returns:
            The model.

        Raises:
            InputError: If the file is not a valid DIORA model.
            OSError: If the file cannot be read.
        """
        try:
            return cls(*read_model_file(path, _MODEL_TYPE, DioraMetadata))
        except InvalidModelError as error:
            raise InputError(str(error), path) from None

    def save(self, path: FilePath) -> None:
        """Write the model file atomically.

        Args:
            path: The output file.

        Raises:
            InputError: If `path` is not writable.
        """
        write_model_file(path, _MODEL_TYPE, self.metadata, self.weights)

    def parse(self, sentence: Words) -> Tree:
        """Parse one sentence.

        Args:
            sentence: A list of words, or a string of space-separated words.

        Returns:
            A binary `nltk.Tree` with the label X on phrases and the tag W on words.

        Raises:
            InputError: If the sentence has no words or more than 200.
        """
        return next(self.pipe([sentence]))

    def pipe(self, sentences: Iterable[Words]) -> Iterator[Tree]:
        """Parse many sentences in batches.

        Args:
            sentences: Sentences, each as for `parse`.

        Returns:
            An iterator of trees, in input order.

        Raises:
            InputError: If a sentence has no words or more than 200.
        """
        return (
            build_tree_from_spans(chart.words, chart.spans)
            for chart in self.compute_charts(sentences, False)
        )

    def phrases(self, sentence: Words) -> list[str]:
        """List the phrases of a sentence's tree.

        Args:
            sentence: A list of words, or a string of space-separated words.

        Returns:
            The text of each phrase of two or more words, except the full sentence.

        Raises:
            InputError: If the sentence has no words or more than 200.
        """
        words, spans, _ = next(self.compute_charts([sentence], False))
        return [" ".join(words[start:end]) for start, end in spans[1:]]

    def vector(self, sentence: Words, start: int = 0, end: int | None = None) -> Float32Array:
        """Embed a span in its context.

        Args:
            sentence: A list of words, or a string of space-separated words.
            start: The index of the span's first word.
            end: The index after its last word. Default: the sentence's length.

        Returns:
            The inside vector concatenated with the outside vector.

        Raises:
            InputError: If the sentence has no words or more than 200, or the span is invalid.
        """
        chart = next(self.compute_charts([sentence]))
        return chart.get_vector(start, len(chart.words) if end is None else end)

    def similar(
        self, phrase: Words, sentences: Iterable[Words], k: int = 10
    ) -> list[tuple[float, str]]:
        """Find the phrases whose inside vectors are nearest to a given phrase's.

        Args:
            phrase: A list of words, or a string of space-separated words.
            sentences: The sentences to search, each in the same form.
            k: The maximum number of results.

        Returns:
            (cosine similarity, phrase) pairs, the most similar first.

        Raises:
            InputError: If `phrase` or a sentence has no words or more than 200.
        """
        if k < 0:
            raise InputError(f"k must not be negative, got {k}")
        size, similarities = self.metadata.config.network.size, dict[str, float]()
        query = self.vector(phrase)[:size]
        for chart in self.compute_charts(sentences):
            for start, end in chart.spans:
                similarities[" ".join(chart.words[start:end])] = float(
                    chart.get_vector(start, end)[:size] @ query
                )
            if len(similarities) > 2 * k + 1000:
                similarities = dict(heapq.nlargest(k, similarities.items(), lambda item: item[1]))
        return heapq.nlargest(k, ((score, text) for text, score in similarities.items()))

    def compute_charts(
        self, sentences: Iterable[Words], with_vectors: bool = True
    ) -> Iterator[SentenceChart]:
        """Run the network, batching sentences of equal length.

        Args:
            sentences: Sentences, each as for `parse`.
            with_vectors: Whether to run the outside pass and keep the span vectors.

        Yields:
            Each sentence's words, constituent spans and vectors, in input order.

        Raises:
            InputError: If a sentence has no words or more than 200.
        """
        word_lists = map(check_length, map(to_word_list, sentences))
        while buffer := list(itertools.islice(word_lists, _BUFFER_SENTENCES)):
            by_length, results = dict[int, list[int]](), dict[int, SentenceChart]()
            for index, words in enumerate(buffer):
                by_length.setdefault(len(words), []).append(index)
            for length, indices in by_length.items():
                batch_size = max(1, _MAX_BATCH_CELLS // length**2)
                for offset in range(0, len(indices), batch_size):
                    batch = indices[offset : offset + batch_size]
                    charts = self._compute_batch([buffer[index] for index in batch], with_vectors)
                    results.update(zip(batch, charts, strict=True))
            yield from (results[index] for index in range(len(buffer)))

    def _compute_batch(
        self, sentences: list[list[str]], with_vectors: bool
    ) -> Iterator[SentenceChart]:
        length = len(sentences[0])
        ids = np.array([[get_word_id(word, self._ids) for word in words] for words in sentences])
        inside, splits = self.network.run_inside_pass(self._vectors[ids.T])
        parts = (
            [inside.vectors, self.network.run_outside_pass(inside, length).vectors]
            if with_vectors
            else []
        )
        left_widths = find_best_splits(splits, len(sentences), self._branching_bias)
        for index, widths in enumerate(left_widths.T.tolist()):
            spans = [(0, length)]
            for start, end in spans:
                middle = start + widths[get_span_index(length, start, end)]
                spans += [
                    span for span in ((start, middle), (middle, end)) if span[1] - span[0] > 1
                ]
            vectors = np.hstack([part[:, index].numpy() for part in parts] or [np.empty(0)])
            yield SentenceChart(sentences[index], spans if length > 1 else [], vectors)


def check_length(words: list[str]) -> list[str]:
    if not 0 < len(words) <= MAX_WORDS:
        raise InputError(
            f"the sentence has {len(words):,} words, but DIORA requires 1 to {MAX_WORDS}"
        )
    return words
