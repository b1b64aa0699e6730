"""Train a fast model on a treebank and on plain text that a slow, accurate model labels."""

import argparse

from parser.cli.options import add_input_format
from parser.cli.train import TRAINING_OPTIONS, add_training_options, call_trainer
lazy from parser.training.api import distill


def configure(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--teacher", metavar="CODE|FILE", help="omit it if --text is CoNLL-U that has trees")
    add("--text", required=True, nargs="+", action="extend", metavar="FILE", help="plain or .gz")
    add_input_format(command)
    add("--labelled", metavar="DIR", help="keep the labeled text here, for other students")
    add_training_options(command)


def run(arguments: argparse.Namespace) -> None:
    call_trainer(distill, arguments, "teacher", "input_format", "labelled", *TRAINING_OPTIONS)
