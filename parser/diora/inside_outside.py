"""DIORA's network (Drozdov et al. 2019): inside and outside passes, one chart level at a time.

All sentences of a batch have the same length. The chart is [spans, sentences, size], with spans
sorted by width and then by start, so the words are first and the full sentence is last.
"""

import functools
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from parser.diora.config import DioraNetworkConfig


def get_span_index(length: int, start: int, end: int) -> int:
    return (end - start - 1) * (2 * length - end + start + 2) // 2 + start


@functools.lru_cache(1024)
def _get_child_indices(length: int, width: int) -> tuple[Tensor, Tensor]:
    """Return the left and the right children's indices, each [spans of `width`, splits]."""
    starts, offsets = torch.arange(length - width + 1)[:, None], torch.arange(1, width)
    to_index = functools.partial(get_span_index, length)
    return to_index(starts, starts + offsets), to_index(starts + offsets, starts + width)  # type: ignore[arg-type, return-value]


@functools.lru_cache(1024)
def _get_outside_indices(length: int, width: int) -> tuple[Tensor, Tensor, Tensor]:
    """Return sibling indices, parent indices and the widths of the parents' left children.

    Each is [spans of `width`, possible parents].
    """
    starts, offsets = torch.arange(length - width + 1)[:, None], torch.arange(length - width)
    ends, to_index = starts + width, functools.partial(get_span_index, length)
    is_left, parent_ends = offsets < starts, offsets + width + 1
    siblings = torch.where(is_left, to_index(offsets, starts), to_index(ends, parent_ends))  # type: ignore[arg-type]
    parents = torch.where(is_left, to_index(offsets, ends), to_index(starts, parent_ends))  # type: ignore[arg-type]
    return siblings, parents, torch.where(is_left, starts - offsets, width)


def _compute_branching_prior(branching_bias: float, left_widths: Tensor) -> Tensor:
    """Return each split's score offset. A positive `branching_bias` favors right-branching."""
    return -branching_bias * left_widths.log()[..., None]


class ChartCells(NamedTuple):
    vectors: Tensor  # L2-normalized.
    memories: Tensor  # TreeLSTM cell states; size 0 for the MLP.
    scores: Tensor


class Composition(nn.Module):
    """Composes two cells. Projections of a single cell are computed once, not once per pair."""

    def __init__(self, config: DioraNetworkConfig) -> None:
        super().__init__()
        size, self.is_lstm = config.size, config.composition == "treelstm"
        self.first = nn.Linear(size, 5 * size if self.is_lstm else size)
        self.second = nn.Linear(size, self.first.out_features, bias=False)
        self.output = nn.Identity() if self.is_lstm else nn.Linear(size, size)
        self.compatibility = nn.Linear(size, size, bias=False)
        self.memory_size = size * self.is_lstm

    def project_first(self, cells: ChartCells) -> list[Tensor]:
        vectors = cells.vectors
        return [self.first(vectors), self.compatibility(vectors), cells.memories, cells.scores]

    def project_second(self, cells: ChartCells) -> list[Tensor]:
        return [self.second(cells.vectors), cells.vectors, cells.memories, cells.scores]

    def forward(
        self, first: list[Tensor], second: list[Tensor], prior: Tensor
    ) -> tuple[ChartCells, Tensor]:
        """Map inputs of [spans, pairs, sentences, ...] to the spans' cells and the pair scores."""
        scores = torch.linalg.vecdot(first[1], second[1]) + first[3] + second[3]
        scores = scores + prior.to(scores)
        if self.is_lstm:
            gates, update = (first[0] + second[0]).split(4 * self.memory_size, -1)
            input_gate, output_gate, forget_first, forget_second = gates.chunk(4, -1)
            memories = input_gate.sigmoid() * update.tanh()
            memories = memories + (forget_first + 1).sigmoid() * first[2]
            memories = memories + (forget_second + 1).sigmoid() * second[2]
            vectors = output_gate.sigmoid() * memories.tanh()
        else:
            vectors, memories = self.output((first[0] + second[0]).relu_()).relu_(), first[2]
        weights = scores.softmax(1)
        vectors, memories = (
            functional.normalize((weights[..., None] * values).sum(1), dim=-1)
            for values in (vectors, memories)
        )
        return ChartCells(vectors, memories, (weights * scores).sum(1)), scores


def _gather_spans(chart: list[Tensor], spans: Tensor) -> list[Tensor]:
    flat = spans.flatten().to(chart[0].device)
    return [part.index_select(0, flat).unflatten(0, spans.shape) for part in chart]


def _concatenate_charts(*charts: list[Tensor] | ChartCells) -> list[Tensor]:
    return [torch.cat(parts) for parts in zip(*charts, strict=True)]


class DioraNetwork(nn.Module):
    def __init__(self, config: DioraNetworkConfig, word_size: int) -> None:
        super().__init__()
        self.leaves = nn.Linear(word_size, config.size)
        self.compose = Composition(config)
        self.root = nn.Parameter(torch.empty(config.size))
        self.targets = nn.Linear(word_size, config.size, bias=False)
        for name, parameter in self.named_parameters():
            # Cells have unit length, so a weight of about 1 keeps their products at about 1.
            nn.init.normal_(parameter, std=0 if "bias" in name else 1)

    def _create_leaf_cells(self, vectors: Tensor) -> ChartCells:
        memories = vectors.new_zeros(*vectors.shape[:-1], self.compose.memory_size)
        return ChartCells(functional.normalize(vectors, dim=-1), memories, vectors[..., 0] * 0)

    def run_inside_pass(
        self, words: Tensor, branching_bias: float = 0
    ) -> tuple[ChartCells, list[Tensor]]:
        """Map `words` [length, sentences, word size] to the chart and the split scores."""
        compose, levels, scores_by_level = (
            self.compose,
            [self._create_leaf_cells(self.leaves(words).tanh())],
            [],
        )
        first, second = compose.project_first(levels[0]), compose.project_second(levels[0])
        for width in range(2, len(words) + 1):
            left, right = _get_child_indices(len(words), width)
            prior = _compute_branching_prior(branching_bias, torch.arange(1, width))
            cells, scores = compose(_gather_spans(first, left), _gather_spans(second, right), prior)
            first = _concatenate_charts(first, compose.project_first(cells))
            second = _concatenate_charts(second, compose.project_second(cells))
            levels.append(cells)
            scores_by_level.append(scores)
        return ChartCells(*_concatenate_charts(*levels)), scores_by_level

    def run_outside_pass(
        self, inside: ChartCells, length: int, branching_bias: float = 0
    ) -> ChartCells:
        compose, (span_count, sentence_count) = self.compose, inside.scores.shape
        levels = [self._create_leaf_cells(self.root.expand(1, sentence_count, -1))]
        first, second = compose.project_first(inside), compose.project_second(levels[0])
        for width in range(length - 1, 0, -1):
            siblings, parents, left_widths = _get_outside_indices(length, width)
            pending_count = span_count - len(second[0])
            prior = _compute_branching_prior(branching_bias, left_widths)
            cells, _ = compose(
                _gather_spans(first, siblings),
                _gather_spans(second, parents - pending_count),
                prior,
            )
            second = _concatenate_charts(compose.project_second(cells), second)
            levels.append(cells)
        return ChartCells(*_concatenate_charts(*reversed(levels)))


def find_best_splits(
    scores_by_level: list[Tensor], sentence_count: int, branching_bias: float = 0
) -> Tensor:
    """Run CKY. Return [spans, sentences]: the left child's width in each best subtree."""
    length = len(scores_by_level) + 1
    totals, choices = (
        torch.zeros(length, sentence_count),
        [torch.zeros(length, sentence_count).long()],
    )
    for width, scores in enumerate(scores_by_level, 2):
        left, right = _get_child_indices(length, width)
        split_scores = scores.cpu() + _compute_branching_prior(
            branching_bias, torch.arange(1, width)
        )
        split_scores = split_scores - split_scores.amax(1, keepdim=True)
        best, choice = (split_scores + totals[left] + totals[right]).max(1)
        totals = torch.cat([totals, best])
        choices.append(choice + 1)
    return torch.cat(choices)
