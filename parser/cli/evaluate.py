"""Score a model, or a file of predictions, against a gold treebank."""

import argparse
import json

from parser import evaluate
from parser.cli.options import MODEL_HELP, add_beam, add_device, write_stdout


def configure(command: argparse.ArgumentParser) -> None:
    command.add_argument("gold", metavar="GOLD")
    source = command.add_mutually_exclusive_group()
    source.add_argument("--model", help=MODEL_HELP)
    source.add_argument("--predicted", metavar="FILE", help="CoNLL-U from any parser")
    command.add_argument(
        "--from",
        dest="start",
        choices=("tags", "tokens", "text"),
        help="the part of GOLD that is the model's input (default: tags)",
    )
    add_beam(command)
    add_device(command)
    command.set_defaults(device=None)
    command.add_argument(
        "--enhanced", action="store_true", help="also score enhanced dependencies: ELAS and EULAS"
    )
    command.add_argument("--no-punct", action="store_true", help="exclude punctuation")
    command.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> None:
    scores = evaluate(
        arguments.gold,
        arguments.model,
        predicted=arguments.predicted,
        start=arguments.start,
        punctuation=not arguments.no_punct,
        enhanced=arguments.enhanced,
        beam=arguments.beam,
        device=arguments.device,
    )
    write_stdout(f"{json.dumps(scores.to_dict()) if arguments.json else scores}\n")
