"""Compile the kernels in advance, so that the first parse starts quickly."""

import argparse

from parser import Parser
from parser.api.warm_up import fill_kernel_cache
from parser.cli.options import MODEL_HELP, write_stdout
from parser.kernels.cache import get_cache_directory


def configure(command: argparse.ArgumentParser) -> None:
    command.add_argument("--model", help=MODEL_HELP)


def run(arguments: argparse.Namespace) -> None:
    fill_kernel_cache(Parser.load(arguments.model))
    write_stdout(f"compiled the kernels into {get_cache_directory()}\n")
