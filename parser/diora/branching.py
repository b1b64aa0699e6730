"""Estimates from unlabelled text whether a language branches to the right or to the left."""

from collections.abc import Sequence

import msgspec
import numpy as np

from parser.diora.config import DioraConfig
from parser.kernels.arrays import IntArray

# The biases for full right-branching, tuned on English.
_EARLY_LEAN, _LEAN = 0.7, 0.3
# The asymmetry is 0.4 to 0.7 in nine head-initial treebanks, 0.2 in Chinese, -0.7 in Japanese.
_FULL_ASYMMETRY = 0.3


def estimate_branching_direction(
    word_types: Sequence[str], type_ids: IntArray, offsets: IntArray
) -> float:
    """Return a value from -1 (left-branching) to 1 (right-branching).

    Function words are frequent. They open the phrases of a right-branching language and close
    those of a left-branching one, so compare the frequencies of each sentence's first and last
    words. `type_ids` index `word_types`, and `offsets` delimit the sentences.
    """
    lowercase_ids: dict[str, int] = {}
    to_lowercase_id = [
        lowercase_ids.setdefault(word.lower(), len(lowercase_ids)) for word in word_types
    ]
    is_word = np.array([any(map(str.isalnum, word)) for word in word_types])
    positions = np.flatnonzero(is_word[type_ids])
    ids, bounds = (
        np.array(to_lowercase_id, np.int32)[type_ids[positions]],
        positions.searchsorted(offsets),
    )
    sentences = np.flatnonzero(np.diff(bounds) >= 3)
    counts = np.bincount(ids)
    votes = np.sign(counts[ids[bounds[sentences]]] - counts[ids[bounds[sentences + 1] - 1]])
    return float(np.clip(votes.sum() / max(len(votes), 1) / _FULL_ASYMMETRY, -1, 1))


def resolve_branching_bias(config: DioraConfig, direction: float) -> DioraConfig:
    """Replace each `auto` bias of `config` by a number proportional to `direction`."""
    biases = {
        name: round(full_bias * direction, 2)
        for name, full_bias in (("early_lean", _EARLY_LEAN), ("lean", _LEAN))
        if getattr(config, name) == "auto"
    }
    return msgspec.structs.replace(config, **biases)
