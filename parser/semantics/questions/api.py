"""`Questions`: from a question to its pattern, its query and its answers."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator

import msgspec

from parser.api.parser import Parser
from parser.api.readers import read_lines
from parser.corpus import chunking
from parser.corpus.jsonl import read_records
from parser.errors import InputError
from parser.io.discovery import get_suffix
from parser.io.files import FilePath, read_text, write_atomically
from parser.runner.sources import RECORD_SUFFIXES
from parser.semantics.questions.patterns import build_grammar, load_patterns
from parser.semantics.questions.query import QuestionQuery
from parser.semantics.questions.rdf import RdfGraph, answer_query, load_graph
from parser.semantics.questions.slot_filling import SlotFiller
from parser.semantics.questions.sparql import write_sparql
from parser.semantics.questions.tokens import (
    NAME,
    SLOT_SYMBOLS,
    QuestionToken,
    extract_tokens,
    format_pattern,
    generate_name_retaggings,
    generate_retaggings,
)

MAX_TOKENS = 40
# The terminal for a function word that no pattern has, by tag. A negative word has none.
_FALLBACK_TERMINALS = {"DET": "a", "AUX": "do", "PRON": f"<{NAME}>"}
_NEGATIVE_DETERMINERS = frozenset(["no", "neither", "half", "such"])


class PatternCounts(msgspec.Struct, frozen=True):
    """How often each question pattern was seen, and each entry of the patterns file was used."""

    patterns: dict[str, int] = {}
    uses: dict[str, int] = {}


def read_questions(path: FilePath) -> Iterator[tuple[str, str]]:
    """Yield the location and text of each line or, in JSON Lines, of each field `question`."""
    if get_suffix(path) not in RECORD_SUFFIXES:
        return read_lines(path)
    chunks = filter(None, chunking.read_chunks(path, chunking.RECORDS))
    records = (record for chunk in chunks for record in read_records(chunk, "question"))
    return (
        (f"{path}: record {index}", record.text.decode()) for index, record in enumerate(records, 1)
    )


class Questions:
    """Turns English questions into queries, and answers them from RDF data.

    Args:
        patterns: A patterns file to use instead of the built-in one.
        counts: A file that `save_counts` wrote.
        nlp: The parser. The default is the built-in English model.

    Raises:
        InputError: If `patterns` or `counts` is invalid.
    """

    def __init__(
        self,
        patterns: FilePath | None = None,
        counts: FilePath | None = None,
        nlp: Parser | None = None,
    ) -> None:
        self._pattern_set, self._patterns = load_patterns(patterns)
        try:
            text = "{}" if counts is None else read_text(counts)
            self._set_counts(msgspec.json.decode(text, type=PatternCounts))
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(f"not a file of pattern counts: {error}", counts or "") from None
        self._nlp = nlp or Parser.load()

    def pattern(self, question: str) -> str:
        """Abstract a question to its pattern.

        Args:
            question: One question.

        Returns:
            Its function words, with E for a name, V for a verb and X for other content words.
        """
        return format_pattern(self._tokenize_question(question))

    def query(self, question: str) -> QuestionQuery | None:
        """Match a question against the patterns.

        Args:
            question: One question.

        Returns:
            Its `kind`, `triples`, `conditions` and `patterns_used`; None if no pattern matches.
        """
        tokens = self._tokenize_question(question)
        if not 0 < len(tokens) <= MAX_TOKENS:
            return None
        for variant in itertools.chain(
            [tokens], generate_retaggings(tokens), generate_name_retaggings(tokens)
        ):
            for terminals in self._generate_terminals(variant):
                for tree in self._grammar.best(terminals):
                    return SlotFiller(self._pattern_set, self._patterns, variant).build_query(tree)
        return None

    def sparql(self, question: str) -> str | None:
        """Translate a question into SPARQL.

        Args:
            question: One question.

        Returns:
            The query's text, with a comment for each unused word; None if no pattern matches.
        """
        if not (query := self.query(question)):
            return None
        words = (re.sub(r"[^\w ]", "", text) for text, _ in query.unused_words)
        return "".join(f"# unused: {word}\n" for word in words) + write_sparql(query)

    def answer(self, question: str, data: FilePath | RdfGraph) -> list[str] | None:
        """Answer a question.

        Args:
            question: One question.
            data: A Turtle, N-Triples or RDF/XML file, or an `rdflib.Graph`.

        Returns:
            The answers' labels or values, or ["yes"] or ["no"]. None if no pattern matches, or if
            `data` does not ground all of the question's words.

        Raises:
            InputError: If `data` is not a valid RDF file.
        """
        query = self.query(question)
        graph = data if hasattr(data, "query") else load_graph(data)
        return answer_query(query, graph) if query else None

    def train(self, questions: Iterable[str]) -> PatternCounts:
        """Count patterns, so that the more frequent one wins where several match a question.

        Args:
            questions: The training questions.

        Returns:
            The counts, which are also kept as `counts`.
        """
        pattern_counts, use_counts = Counter[str](), Counter[str]()
        for question in questions:
            query = self.query(question)
            pattern_counts[self.pattern(question)] += 1
            use_counts.update(query.patterns_used if query else ())
        self._set_counts(
            PatternCounts(dict(pattern_counts.most_common()), dict(use_counts.most_common()))
        )
        return self.counts

    def save_counts(self, path: FilePath) -> None:
        """Write the counts from `train` as JSON.

        Args:
            path: The output file.
        """
        with write_atomically(path) as stream:
            stream.write(msgspec.json.format(msgspec.json.encode(self.counts)))

    def _set_counts(self, counts: PatternCounts) -> None:
        self.counts = counts
        self._grammar = build_grammar(self._pattern_set, self._patterns, counts.uses)

    def _tokenize_question(self, question: str) -> list[QuestionToken]:
        sentences = self._nlp(re.sub(r"\s+", " ", question), input_format="lines")
        return extract_tokens(sentences[0]) if sentences else []

    def _generate_terminals(self, tokens: list[QuestionToken]) -> Iterator[list[str]]:
        """Yield `tokens` as terminals. A first word such as "list" is tried as itself first."""
        has_terminal, terminals = self._grammar.has_terminal, []
        for token in tokens:
            terminal = f"<{token.symbol}>" if token.symbol in SLOT_SYMBOLS else token.symbol
            if not has_terminal(terminal) and token.lemma not in _NEGATIVE_DETERMINERS:
                terminal = _FALLBACK_TERMINALS.get(token.tag, "")
            terminals.append(terminal)
        for candidate in [tokens[0].lemma, *terminals[1:]], terminals:
            if all(map(has_terminal, candidate)):
                yield candidate
