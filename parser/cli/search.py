"""Search treebanks or text with a query in the request syntax of Grew."""

import argparse
import sys

from parser.cli.options import MODEL_HELP, add_input_format, add_threads, parse_positive_int
from parser.errors import InputError
from parser.formats.base import write_pieces
from parser.io.files import STANDARD_STREAM
from parser.pipeline.pipeline import Pipeline
from parser.runner.corpus_job import CorpusJob
from parser.search.corpus import LazyPipeline, search_files
from parser.search.matcher import DEFAULT_MAX_COST
from parser.search.plan import compile_query
lazy from parser import Parser
lazy from parser.search.counts import count_matches, format_counts, parse_count_key
lazy from parser.search.output import format_results


def configure(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("query", metavar="QUERY", help="such as 'pattern { V -[obj]-> O }'")
    add("files", nargs="*", metavar="FILE", help="files or directories (default: standard input)")
    add_count = command.add_mutually_exclusive_group().add_argument
    add_count("--count", action="store_true", help="print only the number of matches")
    add_count(
        "--count-by",
        action="extend",
        type=lambda text: text.split(","),
        default=[],
        metavar="NODE.ATTRIBUTE",
        help="count the matches by value, such as V.lemma; separate several keys by commas",
    )
    add("--format", choices=("kwic", "conllu", "json", "tsv", "html"), help="(default: kwic)")
    add("--model", help=f"for input without trees: {MODEL_HELP}")
    add("--overrides", metavar="FILE", help="your own tokens, abbreviations and lemmas")
    add_input_format(command)
    add("--text-field", metavar="NAME", help="read JSON Lines, with the text in this field")
    add("--id-field", metavar="NAME", help="the JSON Lines field that has the document id")
    add_threads(command)
    add(
        "--max-cost",
        type=parse_positive_int,
        default=DEFAULT_MAX_COST,
        metavar="N",
        help="the maximum number of search steps per word (default: %(default)s)",
    )


def run(arguments: argparse.Namespace) -> None:
    plan, is_counting = compile_query(arguments.query), arguments.count or arguments.count_by
    keys = [parse_count_key(text, plan) for text in arguments.count_by]
    if is_counting and arguments.format not in (None, "json", "tsv"):
        raise InputError(f"--format must be json or tsv for counts, got {arguments.format}")
    paths = arguments.files or [STANDARD_STREAM]
    if arguments.model is None and arguments.overrides is None:
        pipeline: Pipeline = LazyPipeline(lambda: Parser.load().pipeline)
    else:
        pipeline = Parser.load(arguments.model, overrides=arguments.overrides).pipeline
    job = CorpusJob(
        paths, arguments.input_format, arguments.text_field, arguments.id_field, arguments.threads
    )
    results = search_files(job, pipeline, plan, arguments.max_cost)
    if is_counting:
        counts = count_matches((result.matches for result in results), keys)
        sys.stdout.buffer.write(format_counts(counts, keys, arguments.format))
    else:
        pieces = format_results(results, plan.query, arguments.format or "kwic")
        write_pieces(pieces, sys.stdout.buffer)
