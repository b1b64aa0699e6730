"""A linear model over hashed features."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from parser.kernels.matmul import round_up_size
from parser.nn.classifier import MASKED_SCORE, Classifier


class LinearNetwork(Classifier):
    """A weight for each pair of hashed feature and class, trained as a multi-class SVM."""

    def __init__(self, size: int, group_sizes: Sequence[int]) -> None:
        super().__init__(group_sizes)
        self.features = nn.Parameter(torch.zeros(size + round_up_size(sum(group_sizes))))

    def compute_loss(self, rows: Tensor, legal_mask: Tensor, target_mask: Tensor) -> Tensor:
        """Return the summed hinge loss. `rows` is [examples, features]: offsets of weights."""
        with torch.no_grad():
            windows = self.features.unfold(0, len(self.group_ids), 1)
            scores = sum(windows.index_select(0, column) for column in rows.T)
            correct = torch.where(target_mask, scores, MASKED_SCORE).max(1)
            incorrect = torch.where(legal_mask & ~target_mask, scores, MASKED_SCORE).max(1)
            violates_margin = correct.values < incorrect.values + 1
        class_pairs = torch.stack([correct.indices, incorrect.indices], dim=1)[violates_margin]
        indices = rows[violates_margin][:, None, :] + class_pairs[:, :, None]
        weights = self.features.gather(0, indices.reshape(-1), sparse_grad=True)
        pair_scores = weights.view(indices.shape).sum(2)
        return (1 + pair_scores[:, 1] - pair_scores[:, 0]).sum()
