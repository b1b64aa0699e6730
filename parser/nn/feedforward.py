"""The trainable counterpart of `PrecomputedNetwork`."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from parser.engine.config import NetworkConfig
from parser.engine.precompute import FeatureGroup, get_network_shapes
from parser.kernels.arrays import IntArray
from parser.nn.classifier import MASKED_SCORE, Classifier
from parser.nn.layers import apply_dropout, create_uniform_parameter
from parser.nn.tensors import to_tensor

ACTIVATION_FUNCTIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "cube": lambda x: x * x * x,
    "tanh": torch.tanh,
    "sigmoid": torch.sigmoid,
    "relu": torch.relu,
    "identity": lambda x: x,
}


class FeedForwardNetwork(Classifier):
    group_biases: Tensor  # [groups, classes]: masks the classes outside each group.

    def __init__(
        self,
        config: NetworkConfig,
        feature_groups: Sequence[FeatureGroup],
        group_sizes: Sequence[int],
    ) -> None:
        super().__init__(group_sizes)
        self.config, self.feature_groups = config, feature_groups
        is_outside = torch.arange(len(group_sizes))[:, None] != self.group_ids
        self.register_buffer("group_biases", MASKED_SCORE * is_outside, persistent=False)
        input_size = sum(feature_count * size for _, feature_count, size in feature_groups)
        for name, shape in get_network_shapes(config, feature_groups, group_sizes).items():
            fan_in = shape[1] if name in ("classes", "groups") else input_size
            self.register_parameter(
                name, create_uniform_parameter(shape, config.initial_gain * fan_in**-0.5)
            )

    def compute_hidden_layer(self, ids: IntArray, vectors: Sequence[Tensor]) -> Tensor:
        """`ids` is [examples, input features]; `vectors` has a table per feature group.

        As in the decoder, each vector is projected once, however many examples read it.
        """
        sums: Tensor = self.get_parameter("bias")
        start, hidden_size = 0, self.config.hidden
        for (name, count, size), table in zip(self.feature_groups, vectors, strict=True):
            if count:
                weights = self.get_parameter(name).view(hidden_size, count, size).transpose(0, 1)
                projections = _multiply_rows(table, weights.reshape(-1, size))
                rows = ids[:, start : start + count].astype(np.int64) * count + np.arange(count)
                sums = sums + _SumRows.apply(projections.reshape(-1, hidden_size), rows)
                start += count
        activations = ACTIVATION_FUNCTIONS[self.config.activation](sums)
        return apply_dropout(activations, self.config.dropout, self.training)

    def forward(self, ids: IntArray, vectors: Sequence[Tensor]) -> Tensor:
        """Return unnormalized scores of shape [examples, classes], like `score_classes`."""
        hidden = self.compute_hidden_layer(ids, vectors)
        scores = self._score_fine_classes(hidden)
        if self.config.output == "flat":
            return scores
        fine_scores = [group.log_softmax(1) for group in scores.split(self.group_sizes, dim=1)]
        return torch.cat(fine_scores, 1) + self._score_groups(hidden).index_select(
            1, self.group_ids
        )

    def compute_loss(
        self, hidden: Tensor, legal_masks: IntArray, target_masks: IntArray, classes: IntArray
    ) -> Tensor:
        """Return the summed negative log-probability of the targets among the legal classes.

        The masks are bit masks of groups, and `classes` is as for `get_target_mask`.
        """
        device = hidden.device
        if self.config.output == "flat":
            scores = self._score_fine_classes(hidden)
            is_legal = self.get_class_mask(to_tensor(legal_masks, device))
            is_target = self.get_target_mask(
                *(to_tensor(a, device) for a in (target_masks, classes))
            )
            return _compute_set_loss(scores, is_legal, scores, is_target)
        bits = (np.array(self.group_sizes) > 0) << np.arange(len(self.group_sizes))
        is_legal, is_target = (
            to_tensor(masks[:, None] & bits > 0, device) for masks in (legal_masks, target_masks)
        )
        rows = np.flatnonzero(classes >= 0)
        row_ids, class_ids = to_tensor(rows, device), to_tensor(classes[rows], device)
        fine_losses = self._compute_fine_losses(hidden.index_select(0, row_ids), class_ids)
        scores = self._score_groups(hidden)
        indices = row_ids, self.group_ids[class_ids]
        target_scores = scores - torch.zeros_like(scores).index_put(indices, fine_losses)
        return _compute_set_loss(scores, is_legal, target_scores, is_target)

    def compute_cross_entropy(self, hidden: Tensor, classes: Tensor) -> Tensor:
        """Like `compute_loss`, where every class is legal and one is the target."""
        if self.config.output == "flat":
            scores = self._score_fine_classes(hidden)
            return functional.cross_entropy(scores, classes, reduction="sum")
        scores, groups = self._score_groups(hidden), self.group_ids[classes]
        coarse_loss = functional.cross_entropy(scores, groups, reduction="sum")
        return coarse_loss + self._compute_fine_losses(hidden, classes).sum()

    @torch.no_grad()
    def sample_classes(self, hidden: Tensor) -> Tensor:
        scores = self._score_fine_classes(hidden)
        if self.config.output == "two-step":
            scores += self.group_biases.index_select(0, _sample_rows(self._score_groups(hidden)))
        return _sample_rows(scores)

    def _compute_fine_losses(self, hidden: Tensor, classes: Tensor) -> Tensor:
        """Return the negative log-probability of each class within its group."""
        biases = self.group_biases.index_select(0, self.group_ids[classes])
        scores = self._score_fine_classes(hidden) + biases
        return functional.cross_entropy(scores, classes, reduction="none")

    def _score_fine_classes(self, hidden: Tensor) -> Tensor:
        return _multiply_rows(hidden[:, : self.config.member_units], self.get_parameter("classes"))

    def _score_groups(self, hidden: Tensor) -> Tensor:
        return _multiply_rows(hidden, self.get_parameter("groups"))


def _multiply_rows(inputs: Tensor, weights: Tensor) -> Tensor:
    if not (inputs.is_cpu and torch.is_autocast_enabled("cpu")):
        return functional.linear(inputs, weights).float()
    # In bfloat16, oneDNN compiles code for each distinct shape.
    padded = functional.pad(inputs, (0, 0, 0, -len(inputs) % 64))
    return functional.linear(padded, weights)[: len(inputs)].float()


def _compute_set_loss(
    scores: Tensor, is_legal: Tensor, target_scores: Tensor, is_target: Tensor
) -> Tensor:
    return (_sum_log_space(scores, is_legal) - _sum_log_space(target_scores, is_target)).sum()


def _sum_log_space(scores: Tensor, mask: Tensor) -> Tensor:
    """Equals a masked logsumexp, which is slow on a CPU for very small terms."""
    masked = scores.masked_fill(~mask, MASKED_SCORE)
    return (masked - masked.log_softmax(1)).gather(1, masked.argmax(1, keepdim=True))


def _sample_rows(scores: Tensor) -> Tensor:
    """Sample from each row's softmax. `torch.multinomial` is far slower on a CPU."""
    cumulative = scores.softmax(1).cumsum(1)
    thresholds = torch.rand(len(cumulative), 1, device=scores.device)
    return torch.searchsorted(cumulative, thresholds).clamp(max=scores.shape[1] - 1)[:, 0]


class _SumRows(torch.autograd.Function):
    """`embedding_bag`, with a backward pass that is also one, and several times as fast."""

    @staticmethod
    def forward(context: Any, table: Tensor, rows: IntArray) -> Tensor:
        context.rows, context.row_count = rows, len(table)
        return functional.embedding_bag(to_tensor(rows, table.device), table, mode="sum")

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        rows, gradient = context.rows, gradients[0].contiguous()
        # Sorting row and example as one integer is faster than a stable argsort.
        pairs = np.sort(rows << 32 | np.arange(len(rows))[:, None], axis=None)
        counts = np.bincount(rows.ravel(), minlength=context.row_count)
        examples, offsets = (
            to_tensor(array, gradient.device)
            for array in (pairs & 0xFFFFFFFF, counts.cumsum() - counts)
        )
        return functional.embedding_bag(examples, gradient, offsets, mode="sum"), None
