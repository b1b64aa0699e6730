"""Download a Universal Dependencies treebank, and print its directory."""

import argparse

from parser import fetch
from parser.io.fetch import DEFAULT_RELEASE, DEFAULT_SOURCE


def configure(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("treebank", metavar="TREEBANK", help="such as English-EWT or Wolof-WTB")
    add("--release", default=DEFAULT_RELEASE, help=f"(default: {DEFAULT_RELEASE})")
    add("--cache", metavar="DIR", help="the cache directory (default: the user's)")
    add(
        "--source",
        default=DEFAULT_SOURCE,
        metavar="URL",
        help=f"a mirror (default: {DEFAULT_SOURCE})",
    )


def run(arguments: argparse.Namespace) -> None:
    print(
        fetch(arguments.treebank, arguments.release, cache=arguments.cache, source=arguments.source)
    )
