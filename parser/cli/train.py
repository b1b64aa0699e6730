"""Train a model on a treebank, or fine-tune an existing one."""

import argparse
import logging
from collections.abc import Callable

from parser.cli.options import add_device
from parser.config.loader import list_builtin_configs, parse_override
from parser.pipeline.config import DEFAULT_CONFIG
lazy from parser.training.api import train

TRAINING_OPTIONS = "train", "dev", "init_model", "stages", "text", "lexicon", "abbreviations"


def configure(command: argparse.ArgumentParser) -> None:
    add_training_options(command)
    command.add_argument(
        "--text",
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help="plain text, from which the lemmatizer and the tokenizer take word counts",
    )


def add_training_options(command: argparse.ArgumentParser) -> None:
    """Add the options that `train` and `distill` share."""
    add = command.add_argument
    add("--train", required=True, metavar="FILE", help="CoNLL-U or CoNLL-X")
    add("--dev", metavar="FILE", help="selects the best epoch (default: a tenth of --train)")
    add(
        "--config",
        metavar="NAME|FILE",
        help=f"{', '.join(list_builtin_configs())} or a YAML file (default: {DEFAULT_CONFIG})",
    )
    add("--init-model", metavar="CODE|FILE", help="start from this model")
    add(
        "--stages",
        metavar="LIST",
        help="the stages of --init-model to train, separated by commas: parser (the default) "
        "fine-tunes the tagger and the parser; lemmatizer and tokenizer train a new one",
    )
    add("--lexicon", metavar="FILE", help="forms, lemmas and UPOS tags, for the lemmatizer")
    add("--abbreviations", metavar="FILE", help="abbreviations, one per line, for the tokenizer")
    add_run_options(command)


def add_run_options(command: argparse.ArgumentParser) -> None:
    """Add the options of every command that trains."""
    add = command.add_argument
    add("--output", required=True, metavar="MODEL", help="the model file to write")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="as in training.epochs=5")
    add("--seed", type=int, default=1, metavar="N", help="the random seed (default: 1)")
    add("--resume", action="store_true", help="continue from the last completed epoch")
    add_device(command)


def run(arguments: argparse.Namespace) -> None:
    call_trainer(train, arguments, *TRAINING_OPTIONS)


def call_trainer(
    function: Callable[..., object], arguments: argparse.Namespace, *names: str
) -> None:
    """Call `function` with the options of `add_run_options`, `--config`, and those in `names`."""
    try:
        function(
            **{name: getattr(arguments, name) for name in names},
            output=arguments.output,
            config=arguments.config,
            overrides=dict(map(parse_override, arguments.set)),
            seed=arguments.seed,
            resume=arguments.resume,
            device=arguments.device,
        )
    except KeyboardInterrupt:
        logging.getLogger("cubeparse").info("interrupted; add --resume to the command to continue")
        raise
