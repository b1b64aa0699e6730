"""Learn trees from plain text with DIORA, and use them."""

import argparse
import itertools
import json
import logging
from collections.abc import Iterator

import yaml

from parser import Diora, InputError, evaluate_induced
from parser.cli.options import add_actions, parse_positive_int, write_stdout
from parser.cli.phrases import add_sentence_options, add_tree_format, write_trees
from parser.cli.train import add_run_options, call_trainer
from parser.diora.induction import induce
from parser.diora.model import check_length
from parser.diora.tokenization import TOKENIZED_FORMATS, UNICODE_TOKENIZER, read_sentences
from parser.io.files import STANDARD_STREAM

log = logging.getLogger("cubeparse")


def configure(command: argparse.ArgumentParser) -> None:
    train, parse, similar, evaluate = add_actions(command, _train, _parse, _similar, _evaluate)
    train.add_argument(
        "--text", required=True, nargs="+", metavar="FILE", help="files or directories"
    )
    train.add_argument("--config", metavar="FILE", help="(default: the built-in config)")
    add_run_options(train)
    for action in parse, similar, evaluate:
        action.add_argument("model", metavar="MODEL")
    similar.add_argument("phrase", metavar="PHRASE", help="space-separated words")
    similar.add_argument(
        "--best",
        type=parse_positive_int,
        default=10,
        metavar="K",
        help="phrases to list (default: 10)",
    )
    for action in parse, similar:
        action.add_argument("file", nargs="?", default=STANDARD_STREAM, metavar="FILE")
        add_sentence_options(action, "text", "the one that MODEL was trained with")
    add_sentence_options(train, "text", UNICODE_TOKENIZER)
    output_options = parse.add_mutually_exclusive_group()
    add_tree_format(output_options)
    output_options.add_argument("--phrases", action="store_true", help="print one phrase per line")
    evaluate.add_argument("gold", metavar="GOLD", help="Penn Treebank brackets")
    evaluate.add_argument("--json", action="store_true", help="print one JSON object")


def _read_input(
    arguments: argparse.Namespace, model: Diora, errors: list[InputError]
) -> Iterator[list[str]]:
    """Yield each sentence's words. For one that is too long, log an error and yield []."""
    tokenizer = arguments.tokenizer
    if tokenizer is None and arguments.input_format not in TOKENIZED_FORMATS:
        tokenizer = model.metadata.tokenizer
        if tokenizer is None:
            raise InputError(
                "the model was trained with a tokenizer file; pass it as --tokenizer",
                arguments.model,
            )
    for location, words in read_sentences([arguments.file], arguments.input_format, tokenizer):
        try:
            yield check_length(words)
        except InputError as error:
            log.error("cubeparse: %s: %s", location, error)
            errors.append(error)
            yield []


def _train(arguments: argparse.Namespace) -> None:
    """Learn a model from plain text."""
    call_trainer(induce, arguments, "text", "input_format", "tokenizer")


def _parse(arguments: argparse.Namespace) -> int:
    """Print each sentence's tree, or its phrases."""
    model, errors = Diora.load(arguments.model), list[InputError]()
    sentences, inputs = itertools.tee(_read_input(arguments, model, errors))
    if arguments.phrases:
        charts = model.compute_charts(filter(None, inputs), with_vectors=False)
        for words in sentences:
            spans = next(charts).spans[1:] if words else []
            write_stdout("".join(" ".join(words[start:end]) + "\n" for start, end in spans) + "\n")
    else:
        trees = model.pipe(filter(None, inputs))
        write_trees(([next(trees)] if words else [] for words in sentences), arguments.format)
    return int(bool(errors))


def _similar(arguments: argparse.Namespace) -> int:
    """Find the phrases in a text that are most similar to a given one."""
    model, errors = Diora.load(arguments.model), list[InputError]()
    sentences = filter(None, _read_input(arguments, model, errors))
    for score, text in model.similar(arguments.phrase, sentences, arguments.best):
        write_stdout(f"{score:.3f}\t{text}\n")
    return int(bool(errors))


def _evaluate(arguments: argparse.Namespace) -> None:
    """Score trees and phrase vectors against bracketed trees."""
    scores_json = json.dumps(evaluate_induced(arguments.gold, arguments.model))
    rounded = json.loads(scores_json, parse_float=lambda text: round(float(text), 1))
    write_stdout(f"{scores_json}\n" if arguments.json else yaml.safe_dump(rounded, sort_keys=False))
