"""Options and output that several commands share."""

import argparse
import sys
from collections.abc import Callable

from parser.pipeline.batches import INPUT_FORMATS

MODEL_HELP = "a language code or a model file (default: the built-in English model)"


def parse_positive_int(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive integer")
    return int(text)


def add_actions(
    command: argparse.ArgumentParser, *functions: Callable[[argparse.Namespace], int | None]
) -> list[argparse.ArgumentParser]:
    """Add a subcommand for each function, named without its leading underscore."""
    actions, added = command.add_subparsers(required=True, metavar="ACTION"), []
    for function in functions:
        added.append(
            actions.add_parser(
                function.__name__[1:], help=function.__doc__, description=function.__doc__
            )
        )
        added[-1].set_defaults(run=function)
    return added


def add_beam(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--beam",
        type=parse_positive_int,
        metavar="N",
        help="the beam size; 1 is greedy (default: the model's)",
    )


def add_threads(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--threads",
        type=parse_positive_int,
        metavar="N",
        help="(default: the cores that this process may use)",
    )


def add_device(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--device", default="cpu", metavar="D", help="for PyTorch, such as cuda (default: cpu)"
    )


def add_input_format(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--input-format",
        choices=INPUT_FORMATS,
        help="text: a blank line ends a paragraph; paragraphs, lines: a paragraph or a sentence a "
        "line; tokens: a sentence a line, split by spaces; markdown, html: their "
        "prose (default: by the file's suffix, else text)",
    )


def write_stdout(text: str, flush: bool = False) -> None:
    """Write UTF-8, whatever the locale."""
    sys.stdout.buffer.write(text.encode())
    if flush:
        sys.stdout.buffer.flush()
