"""Inspect a model's nearest neighbors, embeddings and hidden units."""

import argparse

from parser import InputError, Parser
from parser.cli.options import MODEL_HELP, parse_positive_int, write_stdout
from parser.evaluation import inspection

_EMBEDDING_TYPES: tuple[inspection.EmbeddingType, ...] = ("word", "tag", "label")
_OVERVIEW_SIZE, _DEFAULT_COUNT = 3, 8


def configure(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("model", nargs="?", metavar="MODEL", help=MODEL_HELP)
    for name in _EMBEDDING_TYPES:
        add(f"--{name}", action="append", default=[], help=f"list this {name}'s nearest neighbors")
    add(
        "--count",
        type=parse_positive_int,
        metavar="N",
        help=f"neighbors to list (default: {_DEFAULT_COUNT})",
    )
    add("--units", action="store_true", help="list each hidden unit's highest-weighted features")
    add(
        "--threshold",
        type=float,
        help=f"the minimum weight for --units (default: {inspection.DEFAULT_WEIGHT_THRESHOLD})",
    )
    add("--plot", metavar="FILE", help="plot the tag and label embeddings: .png, .svg or .pdf")


def run(arguments: argparse.Namespace) -> None:
    queries = [
        (embedding_type, name)
        for embedding_type in _EMBEDDING_TYPES
        for name in getattr(arguments, embedding_type)
    ]
    is_overview = not (queries or arguments.units or arguments.plot is not None)
    if arguments.count and not (queries or is_overview):
        raise InputError("--count has no effect without --word, --tag or --label")
    threshold = arguments.threshold
    if threshold is None:
        threshold = inspection.DEFAULT_WEIGHT_THRESHOLD
    elif not (arguments.units or is_overview):
        raise InputError("--threshold has no effect without --units")
    elif not threshold >= 0:
        raise InputError(f"--threshold must be a non-negative number, got {threshold}")

    nlp = Parser.load(arguments.model)
    if is_overview:
        queries = [
            (embedding_type, name)
            for embedding_type in _EMBEDDING_TYPES
            for name in inspection.get_embeddings(nlp, embedding_type)[0][:_OVERVIEW_SIZE]
        ]
    for embedding_type, name in queries:
        neighbors = inspection.find_neighbors(
            nlp, name, embedding_type, arguments.count or _DEFAULT_COUNT
        )
        write_stdout(f"{embedding_type} {name}: {_format_pairs(neighbors)}\n")
    if arguments.units or is_overview:
        units = inspection.find_strong_features(nlp, threshold)
        for index, features in enumerate(units[:_OVERVIEW_SIZE] if is_overview else units):
            write_stdout(f"unit {index}: {_format_pairs(features)}\n")
    if arguments.plot is not None:
        inspection.plot_embeddings(nlp, arguments.plot)


def _format_pairs(pairs: list[tuple[str, float]]) -> str:
    return "  ".join(f"{name} ({value:.2f})" for name, value in pairs) or "none"
