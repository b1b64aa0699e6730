"""Measure how well arc confidences predict correct arcs (head and relation) on a gold file.

Usage: python scripts/calibration.py GOLD MODEL...
"""

import sys

import numpy as np

from parser import Parser, Word, read_conllu

BIN_COUNT = 10


def get_arc(word: Word) -> tuple[int | None, str]:
    return word.head, (word.deprel or "").split(":")[0]


def main(gold_path: str, *models: str) -> None:
    gold = list(read_conllu(gold_path))
    for model in models:
        parsed = Parser.load(model).pipe(gold, confidence=True)
        pairs = [
            pair
            for sentences in zip(parsed, gold, strict=True)
            for pair in zip(*sentences, strict=True)
        ]
        confidence = np.array([word.confidence for word, _ in pairs])
        is_correct = np.array([get_arc(word) == get_arc(expected) for word, expected in pairs])
        bins = np.minimum(confidence * BIN_COUNT, BIN_COUNT - 1).astype(int)
        error = np.abs(np.bincount(bins, confidence - is_correct)).sum() / len(is_correct)
        error_confidences = np.sort(confidence[~is_correct])
        ranks = (
            sum(
                error_confidences.searchsorted(confidence[is_correct], side)
                for side in ("left", "right")
            )
            / 2
        )
        print(f"{model}: ECE {error:.3f}  AUROC {np.mean(ranks) / len(error_confidences):.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
