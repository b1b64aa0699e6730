"""Print the stack, the buffer and the transition at each step of a parse."""

import argparse
import functools
from collections.abc import Callable, Iterable

from parser import InputError, Parser, Sentence, oracle_trace, read_conllu
from parser.cli.options import MODEL_HELP, add_input_format, write_stdout
from parser.display.trace import format_trace
from parser.errors import Location
from parser.io.files import get_display_name
from parser.pipeline.batches import InputFormat
from parser.transition.config import System
from parser.transition.systems import SYSTEMS
from parser.transition.trace import TraceStep


def configure(command: argparse.ArgumentParser) -> None:
    source = command.add_mutually_exclusive_group(required=True)
    source.add_argument("text", nargs="?", metavar="TEXT", help="text for the model to parse")
    source.add_argument("--conllu", metavar="FILE", help="sentences for the model to parse")
    source.add_argument("--oracle", metavar="FILE", help="gold trees for the oracle to build")
    command.add_argument("--model", help=MODEL_HELP)
    add_input_format(command)
    command.add_argument(
        "--system",
        choices=SYSTEMS,
        help=f"the oracle's transition system (default: {SYSTEMS[0]}); a model has a fixed one",
    )


def run(arguments: argparse.Namespace) -> None:
    path = arguments.conllu if arguments.oracle is None else arguments.oracle
    if path is not None and arguments.input_format not in (None, "conllu"):
        raise InputError(
            f"--input-format {arguments.input_format} applies only to TEXT; "
            "--conllu and --oracle read CoNLL-U"
        )
    trace: Callable[[Sentence], list[TraceStep]]
    sentences: Iterable[Sentence]
    if arguments.oracle is not None:
        if arguments.model is not None:
            raise InputError("the oracle needs no model; to trace a model on a file, use --conllu")
        system: System = arguments.system or "arc-standard"
        trace = functools.partial(oracle_trace, system=system)
        sentences = read_conllu(path)
    elif path is not None:
        trace, sentences = _load_parser(arguments).trace, read_conllu(path)
    else:
        nlp = _load_parser(arguments)
        input_format: InputFormat = arguments.input_format or "text"
        # The parser embeds predicted tags differently from input tags, so predict them again.
        retag = input_format != "conllu" and nlp.pipeline.config.tagger is not None
        trace = functools.partial(nlp.trace, retag=retag)
        sentences = nlp(arguments.text, input_format=input_format)
    for number, sentence in enumerate(sentences, 1):
        try:
            steps = trace(sentence)
        except InputError as error:
            location = Location(path and get_display_name(path), sentence_id=str(number))
            raise InputError(error.message, location) from None
        write_stdout("\n" * (number > 1) + format_trace(steps))


def _load_parser(arguments: argparse.Namespace) -> Parser:
    nlp = Parser.load(arguments.model)
    labels = nlp.model.metadata.label_inventory
    if labels and arguments.system not in (None, labels.system):
        raise InputError(
            f"--system {arguments.system} differs from the model's system, {labels.system}; "
            "to trace another system, pass gold trees with --oracle"
        )
    return nlp
