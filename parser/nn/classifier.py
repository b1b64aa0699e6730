"""The class masks that the feed-forward network and the linear model share."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

MASKED_SCORE = -1e9


class Classifier(nn.Module):
    """Its classes are partitioned into groups (coarse classes), which bit masks select."""

    group_ids: Tensor  # [classes]

    def __init__(self, group_sizes: Sequence[int]) -> None:
        super().__init__()
        self.group_sizes = list(group_sizes)
        group_ids = torch.repeat_interleave(torch.tensor(self.group_sizes))
        self.register_buffer("group_ids", group_ids, persistent=False)

    def get_class_mask(self, group_masks: Tensor) -> Tensor:
        """Return [examples, classes]: whether each class's group is in `group_masks`."""
        groups = torch.arange(len(self.group_sizes), device=group_masks.device).clamp(max=63)
        return (group_masks[:, None] >> groups & 1).bool().index_select(1, self.group_ids)

    def get_target_mask(self, group_masks: Tensor, classes: Tensor) -> Tensor:
        """Like `get_class_mask`, but a non-negative `classes[i]` excludes the rest of its group."""
        class_ids = torch.arange(len(self.group_ids), device=classes.device)
        is_sibling = (self.group_ids[classes][:, None] == self.group_ids) & (
            classes[:, None] != class_ids
        )
        return self.get_class_mask(group_masks) & ~(is_sibling & (classes >= 0)[:, None])
