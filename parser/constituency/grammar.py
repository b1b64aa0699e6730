"""`Grammar`: a CFG or a PCFG, with methods to count and list parses."""

import functools
import itertools
import math
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from parser.constituency import annotation
from parser.constituency.automata import build_automaton
from parser.constituency.binary import BinaryGrammar
from parser.constituency.chart import Chart
from parser.constituency.forest import Forest
from parser.constituency.notation import Rule, Symbol, read_rules
from parser.constituency.trees import WORD, Tree, build_tree, import_nltk
from parser.errors import InputError
from parser.io.files import FilePath, get_display_name, read_text, write_atomically

BUILT_IN_GRAMMARS = Path(__file__).parent.parent / "grammars"
MAX_WORDS = 300
_MAX_CELLS = 200_000_000
_MAX_CYCLIC_PARSES = 100_000
_TOLERANCE = 0.01  # NLTK's.


class Grammar:
    """A context-free grammar, with or without probabilities.

    Args:
        text: The rules, in NLTK's notation or its extensions.
        name: The file name for error messages.
        check_sums: Whether each symbol's probabilities must sum to 1.

    Attributes:
        text: As given.
        start: The start symbol.
        has_probabilities: Whether the grammar is a PCFG.

    Raises:
        InputError: If `text` is not a valid grammar.
    """

    def __init__(
        self,
        text: str,
        name: str = "<grammar>",
        *,
        check_sums: bool = True,
    ) -> None:
        self.text, self.name = text, name
        self.start, self.rules = read_rules(unicodedata.normalize("NFC", text), name)
        self.has_probabilities = any(rule.probability is not None for rule in self.rules)
        self._is_learned = annotation.HEADER in text[:200]
        by_parent: dict[str, list[Rule]] = {}
        for rule in self.rules:
            by_parent.setdefault(rule.parent, []).append(rule)
        if self.start not in by_parent:
            raise InputError(f"the start symbol {self.start} has no rule", name)
        for rules in by_parent.values() if self.has_probabilities and check_sums else ():
            _check_probabilities(rules)
        self._automata = {parent: build_automaton(rules) for parent, rules in by_parent.items()}
        self._binary = BinaryGrammar(self.start, self._automata)
        self._chart = Chart(self._binary)

    @classmethod
    def load(cls, path: FilePath) -> Grammar:
        """Load a grammar file or a built-in grammar.

        Args:
            path: A UTF-8 file or, if no file has that name, `english` or `meaning`.

        Returns:
            The grammar.

        Raises:
            InputError: If the file is not a valid grammar.
            OSError: If the file cannot be read.
        """
        built_in = {file.stem: file for file in BUILT_IN_GRAMMARS.glob("*.cfg")}
        source = path if Path(path).is_file() else built_in.get(str(path), path)
        return cls(read_text(source), get_display_name(path))

    def save(self, path: FilePath) -> None:
        """Write the grammar's text atomically.

        Args:
            path: The output file.

        Raises:
            InputError: If `path` is not writable.
        """
        with write_atomically(path) as stream:
            stream.write(self.text.encode())

    def count(self, sentence: str | Sequence[str]) -> int:
        """Count a sentence's parses without enumerating them.

        Args:
            sentence: A list of words, or a string of space-separated words.

        Returns:
            The exact number of trees.

        Raises:
            InputError: If a word is not in the grammar, the sentence is too long, or a cycle of
                rules allows infinitely many parses.
        """
        self.check_finite()
        return self._chart.count_parses(self.to_terminals(sentence))

    def parses(self, sentence: str | Sequence[str], limit: int | None = None) -> Iterator[Tree]:
        """Enumerate a sentence's parses lazily, the most probable first.

        Args:
            sentence: A list of words, or a string of space-separated words.
            limit: The maximum number of trees. Above 100,000, the parses must be finite.

        Returns:
            An iterator of `nltk.Tree`. In a PCFG, each has `prob()` and `logprob()`.

        Raises:
            InputError: If a word is not in the grammar, the sentence is too long, or a cycle of
                rules allows infinitely many equally probable parses.
        """
        if limit is not None and limit < 0:
            raise InputError(f"the number of parses must not be negative, got {limit}")
        is_large = limit is not None and limit > _MAX_CYCLIC_PARSES
        self._check_no_cycle(self._chart.cycle if is_large else self._zero_cost_cycle)
        terminals = self.to_terminals(words := to_word_list(sentence))
        trees = self._forest.iterate_trees(terminals, self._chart.compute_best_scores(terminals))
        trees = itertools.islice(trees, limit and min(limit, sys.maxsize))
        return (self._build_parse(words, score, events) for score, events in trees)

    def best(self, sentence: str | Sequence[str], k: int = 1) -> list[Tree]:
        """List a sentence's most probable parses.

        Args:
            sentence: A list of words, or a string of space-separated words.
            k: The maximum number of trees.

        Returns:
            Up to `k` trees, the most probable first.

        Raises:
            InputError: As for `parses`, or if `k` is negative.
        """
        return list(self.parses(sentence, k))

    def check_finite(self) -> None:
        """Check that every sentence has a finite number of parses.

        Raises:
            InputError: If a symbol can derive itself and nothing else.
        """
        self._check_no_cycle(self._chart.cycle)

    def find_undefined_symbols(self) -> list[str]:
        """Find the nonterminals that are used but have no rule.

        Returns:
            Their names.
        """
        return [label for label in self._binary.labels if label and label not in self._automata]

    def has_terminal(self, word: str) -> bool:
        """Test whether a word occurs in a rule.

        Args:
            word: The word, in any Unicode normalization form.

        Returns:
            True if it is a terminal of the grammar.
        """
        return unicodedata.normalize("NFC", word) in self._binary.lexicon

    def to_terminals(self, sentence: str | Sequence[str]) -> list[str]:
        """Map words to terminals; a learned grammar maps unknown words to their classes.

        Args:
            sentence: A list of words, or a string of space-separated words.

        Returns:
            One terminal per word.

        Raises:
            InputError: If a word is not in the grammar, or the sentence is too long.
        """
        words = [unicodedata.normalize("NFC", word) for word in to_word_list(sentence)]
        max_words = min(MAX_WORDS, math.isqrt(2 * _MAX_CELLS // self._chart.item_count))
        if len(words) > max_words:
            raise InputError(
                f"the sentence has {len(words):,} words, but this grammar's limit is {max_words}"
            )
        lexicon = self._binary.lexicon
        if self._is_learned:
            words = [
                annotation.get_terminal(word, index == 0, lexicon)
                for index, word in enumerate(words)
            ]
        if unknown_words := [repr(word) for word in dict.fromkeys(words) if word not in lexicon]:
            noun = "words" if len(unknown_words) > 1 else "word"
            raise InputError(f"the grammar lacks the {noun} {', '.join(unknown_words)}")
        return words

    def get_matching_rules(self, tree: Tree) -> list[Rule]:
        """Find the rules that license a node's children.

        Args:
            tree: A node of one of this grammar's parses.

        Returns:
            The rules, in file order.
        """
        states, state = self._automata[tree.label()], 0
        for child in tree:
            is_terminal = isinstance(child, str)
            name = unicodedata.normalize("NFC", child) if is_terminal else child.label()
            state = states[state].transitions[Symbol(name, is_terminal)]
        return states[state].rules

    @functools.cached_property
    def _forest(self) -> Forest:
        return Forest(self._binary)

    @functools.cached_property
    def _zero_cost_cycle(self) -> str:
        return self._binary.sort_unary_items(zero_cost_only=True)[1]

    def _check_no_cycle(self, cycle: str) -> None:
        if cycle:
            raise InputError(f"the grammar allows infinitely many parses: {cycle}", self.name)

    def _build_parse(self, words: list[str], score: float, events: list[tuple[int, str]]) -> Tree:
        remaining_words = iter(words)
        word_events = (
            (event_type, next(remaining_words) if event_type == WORD else text)
            for event_type, text in events
        )
        tree = build_tree(
            annotation.remove_annotations(word_events) if self._is_learned else word_events
        )
        if not self.has_probabilities:
            return tree
        return import_nltk().ProbabilisticTree(tree.label(), tree, logprob=score / math.log(2))


def to_word_list(sentence: str | Sequence[str]) -> list[str]:
    return sentence.split() if isinstance(sentence, str) else list(sentence)


def _check_probabilities(rules: list[Rule]) -> None:
    for rule in rules:
        if rule.probability is None:
            raise InputError("this rule has no probability, but other rules do", rule.location)
    total = sum(rule.probability or 0 for rule in rules)
    if abs(total - 1) > _TOLERANCE + 1e-9:
        message = f"the probabilities for {rules[0].parent} sum to {total:.4g}, not 1"
        raise InputError(message, rules[0].location)
