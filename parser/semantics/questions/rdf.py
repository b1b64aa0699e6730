"""Answers a query from an RDF graph, if the graph grounds all of its words."""

import dataclasses
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from parser.errors import InputError, import_extra
from parser.io.discovery import get_suffix
from parser.io.files import FilePath, read_text
from parser.semantics.questions.query import (
    CLASS_WORD,
    NAME_WORDS,
    QuestionQuery,
    Relation,
    Statement,
    Variable,
)
from parser.semantics.questions.sparql import is_number, write_sparql

RdfGraph = Any  # rdflib.Graph
_FORMATS = {".ttl": "turtle", ".nt": "nt", ".rdf": "xml", ".owl": "xml", ".xml": "xml"}


def load_graph(path: FilePath) -> RdfGraph:
    """Read an RDF file. Formats that can fetch from the network are not supported."""
    rdflib: Any = import_extra("rdflib", "meaning")
    if (rdf_format := _FORMATS.get(get_suffix(path))) is None:
        raise InputError(f"an RDF file's name must end in one of {', '.join(_FORMATS)}", path)
    text, base_iri = read_text(path), Path(path).absolute().as_uri()
    try:
        return rdflib.Graph().parse(data=text, format=rdf_format, publicID=base_iri)
    except Exception as error:  # Each of rdflib's parsers raises different exception types.
        raise InputError(" ".join(str(error).split())[:200], path) from None


def answer_query(query: QuestionQuery, graph: RdfGraph) -> list[str] | None:
    """Return the answers' labels or values, or yes or no. Return None if a word is ungrounded."""
    if not all(_describes_entity(query, word, graph) for word in query.unused_words):
        return None
    for candidate in _generate_measure_choices(query):
        answers = _run_query(candidate, graph)
        if answers not in ([], ["0"], ["no"]) or _is_grounded(candidate, graph):
            return answers
    return None


def _run_query(query: QuestionQuery, graph: RdfGraph) -> list[str]:
    rdflib: Any = import_extra("rdflib", "meaning")
    result = graph.query(write_sparql(query))
    if query.kind == "yes/no":
        return ["yes" if result.askAnswer else "no"]
    answers = [
        str(min(graph.objects(value, rdflib.RDFS.label), key=_rank_label, default=value))
        for value, *_ in result
    ]
    if query.is_numeric:
        return answers or ["0"]
    return answers if query.ranking else sorted(answers)


def _rank_label(label: Any) -> tuple[bool, str]:
    """Sort English and untagged labels first."""
    return not (getattr(label, "language", None) or "en").startswith("en"), str(label)


def _is_satisfiable(statements: list[Statement], graph: RdfGraph) -> bool:
    return _run_query(QuestionQuery("", kind="yes/no", statements=statements), graph) == ["yes"]


def _describes_entity(query: QuestionQuery, word: tuple[str, str], graph: RdfGraph) -> bool:
    """Return whether `word` is a class of an entity that the query names: "the river Seine"."""
    names = {name for statement in query.statements for name in statement.names}
    memberships = (Statement(name, CLASS_WORD, word[0], Relation(classes=word)) for name in names)
    return any(_is_satisfiable([membership], graph) for membership in memberships)


def _generate_measure_choices(query: QuestionQuery) -> Iterator[QuestionQuery]:
    """Yield the query for each measure of "large", so that only like measures are compared."""
    counts = [len(item.relation.labels) for item in query.statements if item.relation.is_scale]
    for index in range(max(counts, default=1)):
        statements = [
            statement._replace(relation=Relation(statement.relation.labels[: index + 1][-1:]))
            if statement.relation.is_scale
            else statement
            for statement in query.statements
        ]
        yield dataclasses.replace(query, statements=statements)


def _is_grounded(query: QuestionQuery, graph: RdfGraph) -> bool:
    """Return whether the graph says enough about the query's words to support a negative answer."""
    indices = itertools.count()

    def generalize(statement: Statement, names: list[str]) -> Statement:
        for name in names:
            statement = statement.replace_term(name, Variable(f"?any{next(indices)}"))
        return statement

    if any(item.relation == Relation() and item.words == "of" for item in query.statements):
        return False  # "French cities" may be linked to "French" only indirectly.
    # The classes and relations must occur together, for some entities.
    if not _is_satisfiable([generalize(item, item.names) for item in query.statements], graph):
        return False
    for statement in query.statements:
        statement = generalize(statement, list(filter(is_number, statement.names)))
        for name in statement.names:
            if not _is_satisfiable(
                [Statement(Variable("?it"), NAME_WORDS, name, Relation())], graph
            ):
                return False
        # A named entity must be in the relation with something; of two, one must.
        names = statement.names if statement.words != CLASS_WORD else []
        variants = [generalize(statement, [name]) for name in names] if names[1:] else [statement]
        if names and not any(_is_satisfiable([variant], graph) for variant in variants):
            return False
    return True
