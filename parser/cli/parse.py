"""Parse text or CoNLL-U."""

import argparse
import sys

from parser import Parser
from parser.cli.options import (
    MODEL_HELP,
    add_beam,
    add_device,
    add_input_format,
    add_threads,
    parse_positive_int,
)
from parser.formats.output import OUTPUT_FORMATS, FormatName
from parser.io.files import STANDARD_STREAM, check_output_is_not_input
from parser.pipeline.lookup import find_model


def configure(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("files", nargs="*", metavar="FILE", help="files or directories (default: standard input)")
    add("--model", help=MODEL_HELP)
    add("--overrides", metavar="FILE", help="your own tokens, abbreviations and lemmas")
    add_output = command.add_mutually_exclusive_group().add_argument
    add_output(
        "--output", default=STANDARD_STREAM, metavar="FILE", help="(default: standard output)"
    )
    add_output("--output-dir", metavar="DIR", help="one output file per input; a rerun resumes")
    add_input_format(command)
    add("--text-field", metavar="NAME", help="read JSON Lines, with the text in this field")
    add("--id-field", metavar="NAME", help="the JSON Lines field that has the document id")
    add(
        "--format",
        choices=OUTPUT_FORMATS,
        help="(default: tree at a terminal, else by the output's suffix, else conllu)",
    )
    add("--retag", action="store_true", help="predict tags and lemmas even where they are given")
    add_beam(command)
    add("--n-best", type=parse_positive_int, metavar="N", help="write up to N trees per sentence")
    add("--confidence", action="store_true", help="add each arc's confidence to MISC")
    add("--enhanced", action="store_true", help="add enhanced dependencies to DEPS")
    add("--offsets", action="store_true", help="add each token's TokenRange to MISC")
    add_threads(command)
    add("--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address")
    add_device(command)


def run(arguments: argparse.Namespace) -> None:
    check_output_is_not_input(arguments.output, [find_model(arguments.model), arguments.overrides])
    is_stdout = arguments.output == STANDARD_STREAM and arguments.output_dir is None
    needs_columns = arguments.enhanced or arguments.offsets or arguments.id_field
    default_format: FormatName | None = (
        "tree" if is_stdout and sys.stdout.isatty() and not needs_columns else None
    )
    Parser.load(
        arguments.model, overrides=arguments.overrides, device=arguments.device
    ).parse_files(
        arguments.files or [STANDARD_STREAM],
        arguments.output,
        output_dir=arguments.output_dir,
        input_format=arguments.input_format,
        text_field=arguments.text_field,
        id_field=arguments.id_field,
        output_format=arguments.format or default_format,
        offsets=arguments.offsets,
        threads=arguments.threads,
        scheduler=arguments.scheduler,
        n_best=arguments.n_best,
        beam=arguments.beam,
        retag=arguments.retag,
        confidence=arguments.confidence,
        enhanced=arguments.enhanced,
    )
