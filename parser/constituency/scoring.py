"""Labelled bracket scores, as evalb gives them with Collins's parameters."""

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from parser.constituency.trees import Tree, iterate_spans
from parser.errors import InputError

PUNCTUATION = frozenset([",", ":", "``", "''", "."])
_IGNORED_LABELS = frozenset(["ROOT", "TOP"])
_EQUIVALENT_LABELS = {"PRT": "ADVP"}


class BracketScores(NamedTuple):
    """`precision`, `recall`, `f1` and `exact` are percentages; the rest are sentence counts."""

    precision: float
    recall: float
    f1: float
    exact: float
    sentences: int
    unparsed: int


def get_scored_word_mask(gold: Tree, punctuation: frozenset[str] = PUNCTUATION) -> list[bool]:
    tags = {
        start: label for label, start, _, is_preterminal in iterate_spans(gold) if is_preterminal
    }
    return [tags.get(index) not in punctuation for index in range(len(gold.leaves()))]


def extract_brackets(tree: Tree, is_scored: list[bool]) -> list[tuple[str, int, int]]:
    """Return (label, start, end) for each phrase, counting only the scored words."""
    offsets = list(accumulate(is_scored, initial=0))
    return [
        (label, offsets[start], offsets[end])
        for label, start, end, is_preterminal in iterate_spans(tree)
        if not is_preterminal and label not in _IGNORED_LABELS and offsets[start] < offsets[end]
    ]


def _count_brackets(tree: Tree, is_scored: list[bool]) -> Counter[tuple[str, int, int]]:
    return Counter(
        (_EQUIVALENT_LABELS.get(label, label), start, end)
        for label, start, end in extract_brackets(tree, is_scored)
    )


def score_brackets(gold: Iterable[Tree], predicted: Iterable[Tree | None]) -> BracketScores:
    """Score labelled brackets as evalb does with Collins's parameters.

    Args:
        gold: The reference trees.
        predicted: A tree for each gold tree, or None for a sentence without a parse. Unlike in
            evalb, that sentence's brackets count as missed.

    Returns:
        `precision`, `recall`, `f1` and `exact` in percent, and the counts `sentences` and
        `unparsed`.

    Raises:
        InputError: If a predicted tree's words differ from the gold tree's.
        ValueError: If `gold` and `predicted` differ in length.
    """
    correct_count = predicted_count = gold_count = exact_count = unparsed_count = sentence_count = 0
    for sentence_count, (gold_tree, predicted_tree) in enumerate(
        zip(gold, predicted, strict=True), 1
    ):
        is_scored = get_scored_word_mask(gold_tree)
        if predicted_tree is not None and predicted_tree.leaves() != gold_tree.leaves():
            raise InputError(f"tree {sentence_count} does not have the gold tree's words")
        gold_brackets, predicted_brackets = (
            _count_brackets(gold_tree, is_scored),
            Counter() if predicted_tree is None else _count_brackets(predicted_tree, is_scored),
        )
        correct_count += (gold_brackets & predicted_brackets).total()
        predicted_count, gold_count = (
            predicted_count + predicted_brackets.total(),
            gold_count + gold_brackets.total(),
        )
        exact_count, unparsed_count = (
            exact_count + (gold_brackets == predicted_brackets),
            unparsed_count + (predicted_tree is None),
        )
    ratios = (
        (correct_count, predicted_count),
        (correct_count, gold_count),
        (2 * correct_count, predicted_count + gold_count),
        (exact_count, sentence_count),
    )
    precision, recall, f1, exact_match = (100 * part / max(total, 1) for part, total in ratios)
    return BracketScores(precision, recall, f1, exact_match, sentence_count, unparsed_count)
