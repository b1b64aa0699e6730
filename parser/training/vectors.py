"""Pretrained word vectors: read from a word2vec or GloVe file, or computed from co-occurrences."""

import logging

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from parser.engine.embeddings import UNKNOWN, get_embedding_ids
from parser.errors import InputError
from parser.io.files import FilePath
from parser.kernels.arrays import IntArray
from parser.kernels.string_array import StringArray
from parser.nn.embedders import StringEmbedder
from parser.training.vector_files import read_vectors

log = logging.getLogger("cubeparse")

_CONTEXT_WORD_COUNT = 400
_TARGET_STD = 0.1  # The cube activation is sensitive to scale, which varies between files.


def load_word_vectors(path: FilePath, embedder: StringEmbedder) -> None:
    """Initialize each training word's embedding from its form or, failing that, its lower case."""
    words = embedder.entries
    pretrained = read_vectors(path, embedder.embeddings.shape[1], {*words, *map(str.lower, words)})
    covered = [word for word in words if word in pretrained or word.lower() in pretrained]
    if not covered:
        raise InputError("no training word has a vector in this file", path)
    vectors = np.array(
        [pretrained.get(word) or pretrained[word.lower()] for word in covered], np.float32
    )
    vectors -= vectors.mean(axis=0)
    vectors *= _TARGET_STD / max(float(vectors.std()), 1e-6)
    # Forms that share an embedding take the vector of the most frequent one.
    hashes = embedder.extract_features(StringArray.from_strings(covered))
    ids, first = np.unique(get_embedding_ids(embedder.features, hashes)[:, 0], return_index=True)
    embedder.embeddings.data[ids[ids > UNKNOWN]] = torch.from_numpy(vectors[first[ids > UNKNOWN]])
    log.info("%s: vectors for %d of %d words", path, len(covered), len(words))


def compute_cooccurrence_vectors(
    ids: IntArray, offsets: IntArray, vocabulary_size: int, size: int
) -> Tensor:
    """Return the truncated SVD of smoothed PMI with frequent words at offsets -2 to 2.

    `ids` must be ranks by frequency.
    """
    context_count, sentence_ids = (
        min(vocabulary_size, _CONTEXT_WORD_COUNT),
        np.repeat(range(len(offsets) - 1), np.diff(offsets)),
    )
    blocks = []
    for shift, weight in (-2, 0.5), (-1, 1.0), (1, 1.0), (2, 0.5):
        context_ids = (
            np.where(np.roll(sentence_ids, shift) == sentence_ids, np.roll(ids, shift), -1) + 1
        )
        pairs = (ids * context_count + context_ids)[context_ids < context_count]
        counts = (
            torch.tensor(np.bincount(pairs, minlength=vocabulary_size * context_count))
            .view(vocabulary_size, -1)
            .float()
        )
        context_weights = counts.sum(0) ** 0.75
        expected = counts.sum(1, keepdim=True) * context_weights / context_weights.sum()
        blocks.append(weight * functional.normalize(torch.log1p(counts / (expected + 1e-9)), dim=1))
    matrix = torch.cat(blocks, dim=1)
    bases, singular_values, _ = torch.svd_lowrank(
        matrix - matrix.mean(0), min(size, vocabulary_size), niter=3
    )
    return functional.pad(bases * singular_values.sqrt(), (0, size - len(singular_values)))
