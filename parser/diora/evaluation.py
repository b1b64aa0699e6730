"""Scores unlabelled trees and phrase vectors, as Drozdov et al. (2019) do."""

import random
import statistics
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from parser.constituency.scoring import PUNCTUATION, extract_brackets, get_scored_word_mask
from parser.constituency.trees import Tree, build_tree_from_spans, read_trees
from parser.diora.model import Diora, WordRange
from parser.errors import InputError
from parser.io.files import FilePath

_PUNCTUATION = PUNCTUATION | {"-LRB-", "-RRB-", "HYPH", "NFP"}
_RANKS = 1, 10, 100
_MAX_COMPARED = 10_000
_REPORTED_LABEL_COUNT = 8


def _extract_phrases(tree: Tree, is_scored: list[bool]) -> list[tuple[str, int, int]]:
    return [
        bracket
        for bracket in extract_brackets(tree, is_scored)
        if 1 < bracket[2] - bracket[1] < sum(is_scored)
    ]


def _compute_f1(gold_spans: set[WordRange], predicted_spans: set[WordRange]) -> float:
    return 200 * len(gold_spans & predicted_spans) / (len(gold_spans) + len(predicted_spans))


def _build_baseline_spans(choose_split: Callable[[int, int], int], length: int) -> set[WordRange]:
    spans = [(0, length)]
    for start, end in spans:
        middle = choose_split(start, end)
        spans += [span for span in ((start, middle), (middle, end)) if span[1] - span[0] > 1]
    return set(spans[1:])


def evaluate_induced(gold: FilePath, model: Diora | FilePath) -> dict[str, Any]:
    """Score a DIORA model's unlabelled trees and phrase vectors.

    Args:
        gold: A file of Penn Treebank brackets.
        model: A model, or its file.

    Returns:
        The count `sentences`, and percentages: `f1`, the F1 of each of the `baselines`, `recall`
        by label, and `precision_at` by k.

    Raises:
        InputError: If a file is invalid, or no gold tree has a phrase to score.
    """
    model, rng = model if isinstance(model, Diora) else Diora.load(model), random.Random(1)
    baselines: dict[str, Callable[[int, int], int]] = {
        "right-branching": lambda start, _: start + 1,
        "left-branching": lambda _, end: end - 1,
        "balanced": lambda start, end: (start + end + 1) // 2,
        "random": lambda start, end: rng.randrange(start + 1, end),
    }
    trees = [
        tree
        for tree in read_trees(gold)
        if _extract_phrases(tree, get_scored_word_mask(tree, _PUNCTUATION))
    ]
    if not trees:
        raise InputError("no tree has a phrase that is shorter than its sentence", gold)
    scores: dict[str, list[float]] = {name: [] for name in ("", *baselines)}
    gold_counts, correct_counts, labels, vectors = Counter[str](), Counter[str](), list[str](), []
    for tree, chart in zip(
        trees, model.compute_charts(tree.leaves() for tree in trees), strict=True
    ):
        is_scored = get_scored_word_mask(tree, _PUNCTUATION)
        phrases = _extract_phrases(tree, is_scored)
        gold_spans = {phrase[1:] for phrase in phrases}
        predicted_spans = {
            phrase[1:]
            for phrase in _extract_phrases(
                build_tree_from_spans(chart.words, chart.spans), is_scored
            )
        }
        scores[""].append(_compute_f1(gold_spans, predicted_spans))
        for name, choose_split in baselines.items():
            scores[name].append(
                _compute_f1(gold_spans, _build_baseline_spans(choose_split, sum(is_scored)))
            )
        gold_counts.update(phrase[0] for phrase in phrases)
        correct_counts.update(phrase[0] for phrase in phrases if phrase[1:] in predicted_spans)
        # Of several nodes with the same span, the lowest gives the label.
        for span, label in {
            phrase[1:]: phrase[0]
            for phrase in _extract_phrases(tree, [True] * len(is_scored))[::-1]
        }.items():
            labels.append(label)
            vectors.append(chart.get_vector(*span))
    means = {name: statistics.fmean(values) for name, values in scores.items()}
    return {
        "f1": means.pop(""),
        "sentences": len(trees),
        "baselines": means,
        "recall": {
            name: 100 * correct_counts[name] / count
            for name, count in gold_counts.most_common(_REPORTED_LABEL_COUNT)
        },
        "precision_at": _compute_precision_at_k(labels[:_MAX_COMPARED], vectors[:_MAX_COMPARED]),
    }


def _compute_precision_at_k(labels: list[str], vectors: Iterable[Any]) -> dict[int, float]:
    """Return the percentage of a phrase's k nearest neighbors that have its label, by k."""
    matrix, label_ids = np.array(vectors), np.unique(labels, return_inverse=True)[1]
    ranks, precisions = [rank for rank in _RANKS if rank < len(labels)], []
    for index, vector in enumerate(matrix):
        distances = -(matrix @ vector)
        distances[index] = np.inf
        nearest = np.argpartition(distances, [rank - 1 for rank in ranks] or 0)
        precisions.append(
            [np.mean(label_ids[nearest[:rank]] == label_ids[index]) for rank in ranks]
        )
    return dict(zip(ranks, (100 * np.mean(precisions, axis=0)).tolist(), strict=True))
