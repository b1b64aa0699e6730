"""Input and output options that the constituency commands share."""

import argparse
import sys
from collections.abc import Iterable
from decimal import Decimal

from parser.cli.options import write_stdout
from parser.constituency.trees import Tree, to_brackets
from parser.display.phrases import draw_phrases, format_outline
from parser.display.svg import to_html, to_svg
from parser.pipeline.batches import INPUT_FORMATS


def add_sentence_options(
    command: argparse.ArgumentParser, default_format: str, default_tokenizer: str
) -> None:
    command.add_argument(
        "--input-format",
        choices=INPUT_FORMATS,
        default=default_format,
        help="as for parse; tokens is one sentence per line, with spaces between words "
        f"(default: {default_format})",
    )
    command.add_argument(
        "--tokenizer",
        metavar="MODEL",
        help="for raw text: a language code, a model file, or unicode for language-independent "
        f"rules (default: {default_tokenizer})",
    )


def add_tree_format(command: argparse._ActionsContainer) -> None:
    command.add_argument(
        "--format",
        choices=("brackets", "tree", "svg", "html"),
        help="(default: tree at a terminal, otherwise brackets)",
    )


def write_trees(
    trees_by_sentence: Iterable[Iterable[Tree]],
    output_format: str | None,
    with_probabilities: bool = False,
) -> None:
    """Write to standard output. In the text formats, a blank line ends each sentence's trees."""

    def format_probability(tree: Tree, suffix: str = "") -> str:
        # A long sentence's probability underflows a float.
        return f"{Decimal(2) ** Decimal(tree.logprob()):.3e}{suffix}" if with_probabilities else ""

    output_format = output_format or ("tree" if sys.stdout.isatty() else "brackets")
    all_trees = (tree for trees in trees_by_sentence for tree in trees)
    if output_format == "svg":
        write_stdout(to_svg(draw_phrases(tree, format_probability(tree)) for tree in all_trees))
    elif output_format == "html":
        for fragment in to_html(
            (format_probability(tree), draw_phrases(tree)) for tree in all_trees
        ):
            write_stdout(fragment)
    else:
        for trees in trees_by_sentence:
            for tree in trees:
                if output_format == "tree":
                    write_stdout(format_probability(tree, " ") + format_outline(tree))
                else:
                    write_stdout(format_probability(tree, "\t") + to_brackets(tree) + "\n")
            write_stdout("\n", flush=True)
