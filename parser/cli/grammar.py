"""Parse with a context-free grammar, learn one from trees, or score one."""

import argparse
import itertools
import json
import logging
from collections.abc import Callable, Iterator
from decimal import Decimal

from parser.cli.options import add_actions, parse_positive_int, write_stdout
from parser.cli.phrases import add_sentence_options, add_tree_format, write_trees
from parser.constituency.grammar import Grammar
from parser.constituency.learning import learn_grammar
from parser.constituency.scoring import score_brackets
from parser.constituency.trees import Tree, read_trees
from parser.diora.tokenization import read_sentences
from parser.errors import InputError, Location
from parser.io.files import STANDARD_STREAM, check_output_is_not_input, check_writable

log = logging.getLogger("cubeparse")
_GRAMMAR_HELP = "a file in NLTK's notation, or english for the built-in one"


def configure(command: argparse.ArgumentParser) -> None:
    parse, learn, evaluate = add_actions(command, _parse, _learn, _evaluate)
    parse.add_argument("grammar", metavar="GRAMMAR", help=_GRAMMAR_HELP)
    parse.add_argument("file", nargs="?", default=STANDARD_STREAM, metavar="FILE")
    add = parse.add_mutually_exclusive_group().add_argument
    add("--count", action="store_true", help="print only the number of parses")
    add(
        "--best",
        type=parse_positive_int,
        metavar="K",
        help="print the K most probable parses (default for a PCFG: 1)",
    )
    add("--all", action="store_true", help="print every parse (default for a CFG)")
    parse.add_argument("--probabilities", action="store_true", help="print each tree's probability")
    add_sentence_options(parse, "tokens", "en")
    add_tree_format(parse)

    learn.add_argument("trees", metavar="TREES", help="Penn Treebank brackets")
    learn.add_argument("--output", required=True, metavar="GRAMMAR")

    evaluate.add_argument("gold", metavar="GOLD", help="Penn Treebank brackets")
    add = evaluate.add_mutually_exclusive_group(required=True).add_argument
    add("--grammar", metavar="GRAMMAR", help=_GRAMMAR_HELP)
    add("--predicted", metavar="FILE", help="trees from any parser")
    evaluate.add_argument(
        "--max-words",
        type=parse_positive_int,
        default=40,
        metavar="N",
        help="skip longer sentences (default: 40)",
    )
    evaluate.add_argument("--json", action="store_true", help="print one JSON object")


def _parse(arguments: argparse.Namespace) -> int:
    """List or count the parses of each sentence."""
    if arguments.count and (arguments.format or arguments.probabilities):
        option = "--format" if arguments.format else "--probabilities"
        raise InputError(f"{option} has no effect with --count, which prints no trees")
    _check_one_stdin(arguments.grammar, arguments.file)
    sentences = read_sentences([arguments.file], arguments.input_format, arguments.tokenizer)
    grammar, has_errors = Grammar.load(arguments.grammar), False
    if symbols := grammar.find_undefined_symbols():
        log.warning("cubeparse: %s: no rule for %s", grammar.name, ", ".join(map(repr, symbols)))
    if arguments.probabilities and not grammar.has_probabilities:
        raise InputError("--probabilities requires a grammar with probabilities", grammar.name)
    if arguments.count or arguments.all or not grammar.has_probabilities:
        grammar.check_finite()
    limit = arguments.best or (1 if grammar.has_probabilities and not arguments.all else None)

    def map_sentences[Result](
        function: Callable[[Location | str, list[str]], Result], default: Result
    ) -> Iterator[Result]:
        nonlocal has_errors
        for location, words in sentences:
            try:
                yield function(location, words)
            except InputError as error:
                log.error("cubeparse: %s: %s", location, error)
                has_errors = True
                yield default

    def list_parses(location: Location | str, words: list[str]) -> Iterator[Tree]:
        trees = grammar.parses(words, limit)
        if not (first := list(itertools.islice(trees, 1))):
            log.info("%s: no parse", location)
        return itertools.chain(first, trees)

    if arguments.count:
        for count in map_sentences(lambda _, words: grammar.count(words), 0):
            write_stdout(f"{Decimal(count):f}\n", flush=True)  # str(int) has a digit limit.
    else:
        write_trees(map_sentences(list_parses, iter(())), arguments.format, arguments.probabilities)
    return int(has_errors)


def _check_one_stdin(*paths: str | None) -> None:
    if paths.count(STANDARD_STREAM) > 1:
        raise InputError("only one input can be standard input")


def _learn(arguments: argparse.Namespace) -> None:
    """Learn a PCFG from bracketed trees."""
    check_writable(arguments.output)
    check_output_is_not_input(arguments.output, [arguments.trees])
    grammar = learn_grammar(arguments.trees)
    grammar.save(arguments.output)
    log.info("saved %s, with %s rules", arguments.output, f"{len(grammar.rules):,}")


def _find_best_parse(grammar: Grammar, words: list[str]) -> Tree | None:
    try:
        grammar.to_terminals(words)
    except InputError:
        return None
    return next(grammar.parses(words), None)


def _evaluate(arguments: argparse.Namespace) -> None:
    """Score labelled brackets, as evalb does."""
    _check_one_stdin(arguments.gold, arguments.grammar, arguments.predicted)
    gold = read_trees(arguments.gold)
    is_included = [len(tree.leaves()) <= arguments.max_words for tree in gold]
    if not any(is_included):
        raise InputError(
            f"no tree has at most {arguments.max_words} words (--max-words)", arguments.gold
        )
    if arguments.predicted is not None:
        predicted = read_trees(arguments.predicted)
        if len(predicted) != len(gold):
            raise InputError(
                f"expected {len(gold)} trees, as in the gold file, got {len(predicted)}",
                arguments.predicted,
            )
        predicted = list(itertools.compress(predicted, is_included))
    gold = list(itertools.compress(gold, is_included))
    if arguments.grammar is not None:
        grammar = Grammar.load(arguments.grammar)
        predicted = [_find_best_parse(grammar, tree.leaves()) for tree in gold]
    scores = score_brackets(gold, predicted)._asdict()
    lines = (f"{name:<10}{round(value, 2):>8}\n" for name, value in scores.items())
    write_stdout(json.dumps(scores) + "\n" if arguments.json else "".join(lines))
