"""The trainable counterpart of `WindowClassifier`."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor
from torch.nn import functional

from parser.engine.embeddings import FIRST_ENTRY
from parser.engine.windows import WindowArchitecture
from parser.kernels.arrays import Int32Array, IntArray
from parser.nn.feedforward import FeedForwardNetwork
from parser.nn.tensors import to_tensor


class WindowNetwork(FeedForwardNetwork):
    def __init__(self, window: WindowArchitecture) -> None:
        super().__init__(window.config, window.feature_groups, window.group_sizes)
        self.window = window

    def compute_window_loss(
        self, vectors: Sequence[Tensor], offsets: IntArray, targets: IntArray
    ) -> tuple[Tensor, Tensor]:
        """Return the summed loss and the scores, for the items whose target is not negative.

        `vectors` has a [2 + items, size] table for each feature group.
        """
        has_target, device = targets >= 0, self.group_ids.device
        ids = self.extract_window_ids(len(targets), offsets)[has_target]
        scores = self(ids, vectors)
        classes = to_tensor(targets[has_target].astype(np.int64), device)
        return functional.cross_entropy(scores, classes, reduction="sum"), scores

    def extract_window_ids(self, item_count: int, offsets: IntArray) -> Int32Array:
        """Return [items, input features]: rows of the [2 + items, size] tables."""
        rows = np.arange(FIRST_ENTRY, FIRST_ENTRY + item_count, dtype=np.int32)
        ids = np.repeat(rows[:, None], len(self.feature_groups), axis=1)
        return self.window.extract_features(ids, offsets.astype(np.int32))
