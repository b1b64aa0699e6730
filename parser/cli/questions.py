"""Turn questions into patterns, triples and SPARQL, and answer them from an RDF file."""

import argparse
import json
import logging
from collections.abc import Callable

from parser import InputError, Parser, Questions
from parser.cli.options import MODEL_HELP, add_actions, write_stdout
from parser.io.files import STANDARD_STREAM, check_output_is_not_input, check_writable
from parser.semantics.questions.api import read_questions
from parser.semantics.questions.rdf import load_graph

log = logging.getLogger("cubeparse")
_NO_MATCH = "no match"
_PRINTED_PATTERN_COUNT = 15


def configure(command: argparse.ArgumentParser) -> None:
    actions = add_actions(command, _pattern, _train, _query, _answer)
    _, train, query, answer = actions
    answer.add_argument("data", metavar="RDF", help="Turtle, N-Triples or RDF/XML")
    for action in actions:
        add = action.add_argument
        add(
            "file", nargs="?", default=STANDARD_STREAM, metavar="FILE", help="one question per line"
        )
        add("--model", help=MODEL_HELP)
        action.set_defaults(counts=None, patterns=None)
    for action in train, query, answer:
        action.add_argument("--patterns", metavar="FILE", help="patterns and their meanings")
    for action in query, answer:
        action.add_argument("--counts", metavar="FILE", help="the output of `questions train`")
    train.add_argument("--output", required=True, metavar="FILE", help="for the counts, as JSON")
    query.add_argument("--format", choices=("text", "json", "sparql"), default="text")


def _load_questions(arguments: argparse.Namespace) -> Questions:
    return Questions(arguments.patterns, arguments.counts, Parser.load(arguments.model))


def _print_results(path: str, format_result: Callable[[str], str]) -> int:
    """Print a result for each question, or a blank line if it fails. Return the exit status."""
    exit_status = 0
    for location, question in read_questions(path):
        try:
            result = format_result(question)
        except InputError as error:
            log.error("cubeparse: %s: %s", location, error.message)
            result, exit_status = "", 1
        write_stdout(result + "\n", flush=True)
    return exit_status


def _pattern(arguments: argparse.Namespace) -> int:
    """Print each question's pattern."""
    return _print_results(arguments.file, _load_questions(arguments).pattern)


def _train(arguments: argparse.Namespace) -> None:
    """Count the patterns in a file of questions, and print the most frequent ones."""
    check_writable(arguments.output)
    input_paths = [arguments.file, arguments.patterns, arguments.model]
    check_output_is_not_input(arguments.output, input_paths)
    questions = _load_questions(arguments)
    counts = questions.train(question for _, question in read_questions(arguments.file))
    questions.save_counts(arguments.output)
    frequent = list(counts.patterns.items())[:_PRINTED_PATTERN_COUNT]
    write_stdout("".join(f"{count}\t{pattern}\n" for pattern, count in frequent))


def _query(arguments: argparse.Namespace) -> int:
    """Print each question's kind, triples and the patterns used."""
    questions = _load_questions(arguments)

    def format_query(question: str) -> str:
        if arguments.format == "sparql":
            return (questions.sparql(question) or f"# {_NO_MATCH}") + "\n"
        query = questions.query(question)
        if arguments.format == "json":
            return json.dumps({"question": question, "query": query and query.to_dict()})
        if not query:
            return _NO_MATCH
        items = [f"({', '.join(triple)})" for triple in query.triples]
        items += [f"[{condition}]" for condition in query.conditions]
        return "\t".join([query.kind, " ".join(items), " + ".join(query.patterns_used)])

    return _print_results(arguments.file, format_query)


def _answer(arguments: argparse.Namespace) -> int:
    """Answer each question from an RDF file."""
    graph, questions = load_graph(arguments.data), _load_questions(arguments)

    def format_answers(question: str) -> str:
        answers = questions.answer(question, graph)
        return _NO_MATCH if answers is None else " ".join(", ".join(answers).split()) or "none"

    return _print_results(arguments.file, format_answers)
