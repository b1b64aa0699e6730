"""Describe a model: its stages, data, dev scores and recipe."""

import argparse
import json

import yaml

from parser import Parser
from parser.cli.options import MODEL_HELP, write_stdout


def configure(command: argparse.ArgumentParser) -> None:
    command.add_argument("model", nargs="?", metavar="MODEL", help=MODEL_HELP)
    command.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> None:
    facts = Parser.load(arguments.model).info()
    if arguments.json:
        write_stdout(json.dumps(facts) + "\n")
    else:
        write_stdout(
            yaml.safe_dump(facts, sort_keys=False, allow_unicode=True, default_flow_style=None)
        )
