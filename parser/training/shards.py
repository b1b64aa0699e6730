"""Streams a pseudo-labeled corpus from its shards, in bounded memory."""

import dataclasses
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from parser.corpus.annotations import Annotations
from parser.corpus.batch import Batch, Chunk
from parser.corpus.chunking import read_batch
from parser.corpus.scan import FORM
from parser.formats.conllu import format_conllu
from parser.kernels.arrays import IntArray
from parser.kernels.hash_table import HashIndex
from parser.kernels.string_array import StringArray
from parser.training.augmentation import augment_conllu

BLOCK_WORDS = 500_000  # About this many pseudo-labeled words are in memory, and shuffled, at once.
_MAX_COUNTED_FORMS = 1_000_000


class Shard(NamedTuple):
    path: Path  # Gzipped CoNLL-U, named by a hash of its source.
    word_count: int


class _ShardSlice(NamedTuple):
    shard: Shard
    start: float  # Both are fractions of the shard's sentences.
    end: float


@dataclasses.dataclass(frozen=True)
class PseudoLabeledCorpus:
    shards: Sequence[Shard] = ()
    augmentation_probability: float = 0.0
    seed: int = 0

    @property
    def word_count(self) -> int:
        return sum(shard.word_count for shard in self.shards)

    def count_forms(self, gold: Batch) -> tuple[StringArray, IntArray]:
        """Return the distinct forms of `gold` and the corpus, and their counts.

        To bound memory, the rarer half is dropped whenever there are too many.
        """
        counts = Counter[str]()
        for shard in self.shards:
            counts.update(_count_batch_forms(self._read_shard(shard)))
            if len(counts) > _MAX_COUNTED_FORMS:
                counts = Counter(dict(counts.most_common(_MAX_COUNTED_FORMS // 2)))
        counts.update(_count_batch_forms(gold))
        return StringArray.from_strings(counts), np.array(list(counts.values()))

    def read_blocks(
        self, gold: Batch, epoch: int, fraction: float, rng: np.random.Generator
    ) -> Iterator[tuple[Batch, float]]:
        """Yield an epoch's blocks, each with its fraction of the epoch.

        They contain all of `gold`, and the `fraction` of the corpus after the previous epoch's.
        """
        word_count = fraction * self.word_count
        if not word_count:
            yield gold, 1.0
            return
        block_count = math.ceil(word_count / BLOCK_WORDS)
        bounds = np.linspace(epoch * word_count, (epoch + 1) * word_count, block_count + 1)
        gold_parts = np.array_split(rng.permutation(gold.sentence_count), block_count)
        for start, end, sentences in zip(bounds, bounds[1:], gold_parts, strict=False):
            slices = self._find_slices(start, end)
            yield self._join_slices(gold.take_sentences(sentences), slices), 1 / block_count

    def _find_slices(self, start: float, end: float) -> Iterator[_ShardSlice]:
        """Yield a range of words in an endless sequence of shuffled passes over the corpus."""
        total = self.word_count
        for pass_index in range(int(start // total), math.ceil(end / total)):
            offset = pass_index * total
            for index in np.random.default_rng([self.seed, pass_index]).permutation(
                len(self.shards)
            ):
                shard = self.shards[index]
                first, last = ((bound - offset) / shard.word_count for bound in (start, end))
                if first < 1 and last > 0:
                    yield _ShardSlice(shard, max(first, 0), min(last, 1))
                offset += shard.word_count

    def _join_slices(self, gold: Batch, slices: Iterable[_ShardSlice]) -> Batch:
        parts = [format_conllu(Annotations(gold))]
        for shard, start, end in slices:
            batch = self._read_shard(shard)
            first, last = (round(bound * batch.sentence_count) for bound in (start, end))
            parts.append(format_conllu(Annotations(batch.take_sentences(np.arange(first, last)))))
        return Batch(Chunk(b"".join(parts), "<pseudo-labeled>"))

    def _read_shard(self, shard: Shard) -> Batch:
        chunk, seed = read_batch(shard.path).chunk, f"{self.seed} {shard.path.name}"
        return Batch(
            chunk._replace(data=augment_conllu(chunk.data, self.augmentation_probability, seed))
        )


def _count_batch_forms(batch: Batch) -> dict[str, int]:
    forms = batch.get_column(FORM)
    types = HashIndex(forms.compute_hashes())
    counts = types.count_occurrences().tolist()
    return dict(zip(forms.take(types.first_indices).to_list(), counts, strict=True))
