"""Turn sentences into first-order formulas, check them against facts, or prove them."""

import argparse
import functools
import logging
import sys
from collections.abc import Callable, Sequence

from parser import Facts, Grammar, InputError, Meaning, Parser, Sentence, entails, readings
from parser.api.readers import read_parsed
from parser.cli.options import MODEL_HELP, add_input_format, parse_positive_int, write_stdout
from parser.formats.delimited import format_rows
from parser.io.files import STANDARD_STREAM
from parser.semantics.drs import ASKED
from parser.semantics.entailment import DEFAULT_TIMEOUT
from parser.semantics.rules import load_rules
lazy from parser.semantics.triples import Triple

log = logging.getLogger("cubeparse")
type Interpreter = Callable[[Sentence], Sequence[object]]
type Formatter = Callable[[str, object], str]  # From a location and a formula to output lines.
_ENTAILMENT_LABELS = {True: "follows", False: "does not follow", None: "unknown"}


def configure(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("files", nargs="*", metavar="FILE", help="files or directories (default: standard input)")
    add_input_format(command)
    add("--model", help=MODEL_HELP)
    add_source = command.add_mutually_exclusive_group().add_argument
    add_source("--rules", metavar="FILE", help="rules and word classes to replace built-in ones")
    add_source("--grammar", help="a grammar with attachments, or meaning for the built-in one")
    add_task = command.add_mutually_exclusive_group().add_argument
    add_task("--format", choices=("formula", "triples"), help="(default: formula)")
    add_task("--facts", metavar="FILE", help="check each sentence, or answer it, from these facts")
    add_task("--given", metavar="TEXT", help="say whether each sentence follows from this text")
    add(
        "--seconds",
        type=parse_positive_int,
        metavar="N",
        help=f"timeout per sentence, with --facts or --given (default: {DEFAULT_TIMEOUT:g})",
    )


def run(arguments: argparse.Namespace) -> int:
    has_grammar, writes_triples = arguments.grammar is not None, arguments.format == "triples"
    if has_grammar and writes_triples:
        raise InputError("--format triples needs dependency trees, so it cannot take --grammar")
    if arguments.seconds and arguments.facts is None and arguments.given is None:
        raise InputError(f"--seconds {arguments.seconds} needs --facts or --given")
    nlp, rules = Parser.load(arguments.model), load_rules(arguments.rules)
    grammar = Grammar.load(arguments.grammar) if has_grammar else None

    def interpret_sentence(sentence: Sentence) -> Sequence[object]:
        if grammar is None:
            return [Meaning(sentence, rules)]
        if formulas := readings(grammar, [word.form for word in sentence]):
            return formulas
        raise InputError(f"the grammar has no parse for {sentence.text!r}")

    interpret_text = functools.partial(_interpret_unambiguous_text, nlp, interpret_sentence)
    format_result, exit_status = _create_formatter(arguments, interpret_text), 0
    if writes_triples:
        write_stdout("\t".join(["sentence", *Triple._fields]) + "\n")
    for group in read_parsed(nlp, arguments.files or [STANDARD_STREAM], arguments.input_format):
        for location, sentence in group:
            try:
                lines = [format_result(location, item) for item in interpret_sentence(sentence)]
                write_stdout("".join(lines) + "\n" * has_grammar)
            except InputError as error:
                log.error("cubeparse: %s: %s", location, error)
                write_stdout("" if writes_triples else "\n")
                exit_status = 1
        sys.stdout.flush()
    return exit_status


def _interpret_unambiguous_text(nlp: Parser, interpret: Interpreter, text: str) -> list[object]:
    """Return one formula for each sentence of a premise or a fact."""
    formulas: list[object] = []
    for sentence in nlp(text):
        if len(alternatives := interpret(sentence)) > 1:
            raise InputError(f"a premise must have 1 reading, and {text!r} has {len(alternatives)}")
        formulas += alternatives
    return formulas


def _create_formatter(
    arguments: argparse.Namespace, interpret_text: Callable[[str], list[object]]
) -> Formatter:
    timeout = min(arguments.seconds or DEFAULT_TIMEOUT, sys.maxsize)
    if arguments.given is not None:
        premises = interpret_text(arguments.given)
        return lambda _, formula: _ENTAILMENT_LABELS[entails(premises, formula, timeout)] + "\n"
    if arguments.facts is not None:
        facts = Facts.load(arguments.facts, interpret_text)

        def query_facts(_: str, formula: object) -> str:
            if f"{ASKED}(" in str(formula):
                return (", ".join(facts.answer(formula, timeout)) or "none") + "\n"
            return "true\n" if facts.check(formula, timeout) else "false\n"

        return query_facts
    return _format_triples if arguments.format == "triples" else lambda _, formula: f"{formula}\n"


def _format_triples(location: str, meaning: object) -> str:
    assert isinstance(meaning, Meaning)
    rows = [
        [location, *("" if value is None else str(value) for value in triple)]
        for triple in meaning.triples
    ]
    return format_rows(rows, "\t").decode()
