"""Writes a query as SPARQL that matches by label. The question's words only become literals."""

import itertools
import re
from collections.abc import Iterable

from parser.semantics.numerals import parse_number
from parser.semantics.questions.query import (
    CLASS_WORD,
    IDENTITY_WORD,
    NAME_WORDS,
    QuestionQuery,
    Ranking,
    Statement,
    Variable,
)

_PREFIXES = """PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
"""
_IGNORED_CHARACTERS = "[ _.,-]"  # In a label, so that birthPlace matches "birth place".
_MAX_CHAIN_LENGTH = 3


def write_sparql(query: QuestionQuery) -> str:
    return _SparqlWriter(query).write_query()


def is_number(term: str) -> bool:
    return not isinstance(term, Variable) and parse_number(term) is not None


class _SparqlWriter:
    def __init__(self, query: QuestionQuery) -> None:
        self._query, self._variable_indices = query, itertools.count(1)
        self._entity_variables: dict[str, str] = {}

    def write_query(self) -> str:
        query, ranking = self._query, self._query.ranking
        if ranking and ranking.entity:
            ranked = [statement for statement in query.statements if statement.is_ranked]
            others = [statement for statement in query.statements if not statement.is_ranked]
            subquery = f"{self._write_where(ranked)} {_write_order(ranking, ranking.entity)}"
            body = self._write_where(others, f"{{ SELECT DISTINCT {ranking.entity} {subquery} }}")
        else:
            body = self._write_where(query.statements)
            body += f" {_write_order(ranking, query.answer)}" if ranking else ""
        if query.kind == "yes/no":
            return f"{_PREFIXES}ASK {body}"
        if query.is_numeric:
            return f"{_PREFIXES}SELECT ({_write_amount(query.answer)} AS ?count) {body}"
        return f"{_PREFIXES}SELECT DISTINCT {query.answer} {body}"

    def _write_where(self, statements: list[Statement], *subqueries: str) -> str:
        lines, remaining = list(subqueries), statements
        for amount in sorted(self._query.amounts - {self._query.answer}):
            if aggregated := [item for item in remaining if amount in (item.subject, item.object)]:
                lines.append(self._write_aggregate(amount, aggregated))
                remaining = [item for item in remaining if item not in aggregated]
        lines += map(self._write_group, remaining)
        for left, operator, right in self._query.comparisons:
            if not any(left in (statement.subject, statement.object) for statement in statements):
                continue
            if isinstance(right, Variable):
                lines.append(f"FILTER({left} {operator} {right})")
            else:
                value = _write_numeric_value(left)
                lines.append(f"FILTER({value} {operator} {parse_number(right)!r})")
        return "WHERE {\n" + "".join(f"  {line}\n" for line in lines) + "}"

    def _create_variable(self, prefix: str) -> str:
        return f"?{prefix}{next(self._variable_indices)}"

    def _get_variable(self, term: str) -> str:
        if isinstance(term, Variable):
            return term
        if term not in self._entity_variables:
            self._entity_variables[term] = self._create_variable("e")
        return self._entity_variables[term]

    def _write_label_lookup(self, usage: str, labels: Iterable[str]) -> tuple[str, str]:
        """Return a variable, and a subquery that binds it by its label or the end of its IRI.

        `usage` is a triple pattern in which {} stands for the property or class.
        """
        variable = self._create_variable("p")
        name = f'COALESCE(STR(?label), REPLACE(STR({variable}), "^.*[/#]", ""))'
        candidates = f"{{ SELECT DISTINCT {variable} WHERE {{ {usage.format(variable)} }} }}"
        test = (
            f"OPTIONAL {{ {variable} rdfs:label ?label }} FILTER({_write_label_test(name, labels)})"
        )
        return variable, f"{{ SELECT DISTINCT {variable} WHERE {{ {candidates} {test} }} }}"

    def _write_name_lookup(self, name: str) -> str:
        label = self._create_variable("label")
        test = _write_label_test(f"STR({label})", [name, f"the {name}"])
        return f"{{ {self._get_variable(name)} rdfs:label {label} FILTER({test}) }}"

    def _write_path(self, nodes: list[str], labels: Iterable[str]) -> str:
        """Link consecutive `nodes`. The lookups come first, so that each is evaluated once."""
        lookups, edges = [], []
        for subject, other in itertools.pairwise(nodes):
            variable, lookup = self._write_label_lookup("[] {} []", labels)
            lookups.append(lookup)
            edges.append(f"{subject} {variable} {other} .")
        return " ".join(lookups + edges)

    def _write_statement(self, statement: Statement) -> str:
        subject, relation = self._get_variable(statement.subject), statement.relation
        if statement.words == NAME_WORDS:  # Answers are given by their labels anyway.
            return f"{{ {self._get_variable(statement.object)} rdfs:label {subject} }}"
        if statement.words == IDENTITY_WORD:
            label = self._create_variable("label")  # Binds both terms within this group.
            other = self._get_variable(statement.object)
            edges = f"{subject} rdfs:label {label} . {other} rdfs:label {label}"
            return f"{{ {edges} FILTER({subject} = {other}) }}"
        if statement.words == CLASS_WORD:
            variable, lookup = self._write_label_lookup(
                "[] a/rdfs:subClassOf* {}", relation.classes
            )
            return f"{{ {lookup} {subject} a/rdfs:subClassOf* {variable} }}"
        has_number = is_number(statement.object)
        other = self._create_variable("v") if has_number else self._get_variable(statement.object)
        branches = []
        if relation.labels:
            for length in range(1, 1 + (_MAX_CHAIN_LENGTH if relation.is_transitive else 1)):
                nodes = [subject, *(self._create_variable("v") for _ in range(length - 1)), other]
                branches.append(self._write_path(nodes, relation.labels))
        if relation.inverse_labels:
            branches.append(self._write_path([other, subject], relation.inverse_labels))
        if relation.classes or not branches:
            for first, second in (subject, other), (other, subject):
                branch = f"{first} {self._create_variable('p')} {second} ."
                if relation.classes:  # A neighbour of Spain is not "the country of Spain".
                    variable, lookup = self._write_label_lookup("[] a {}", relation.classes)
                    exclusion = f"FILTER NOT EXISTS {{ {other} a {variable} }}"
                    branch = f"{lookup} {branch} {subject} a {variable} {exclusion}"
                branches.append(branch)
        text = "\n    UNION ".join(f"{{ {branch} }}" for branch in branches)
        if has_number:
            text += (
                f"\n  FILTER({_write_numeric_value(other)} = {parse_number(statement.object)!r})"
            )
        elif relation.value_type != "any":
            negation = "!" * (relation.value_type == "location")
            text += f'\n  FILTER({negation}(isLiteral({other}) && REGEX(STR({other}), "^-?[0-9]")))'
        return text

    def _write_group(self, statement: Statement) -> str:
        """Write the statement with its own name lookups, so that it can be aggregated."""
        text = self._write_statement(statement)
        lookups = [self._write_name_lookup(name) for name in statement.names if not is_number(name)]
        if is_number(statement.subject):
            lookups.append(self._write_name_lookup(statement.subject))
        return "{ " + "\n  ".join([*lookups, text]) + " }"

    def _write_aggregate(self, amount: Variable, statements: list[Statement]) -> str:
        """Write the statements about `amount` as a subquery that gives its value for each owner."""
        value = Variable(f"{amount}_value")
        groups = [
            self._write_group(statement.replace_term(amount, value)) for statement in statements
        ]
        first = statements[0]
        owner = self._get_variable(first.subject if first.object == amount else first.object)
        projection = f"SELECT {owner} ({_write_amount(value)} AS {amount})"
        return f"{{ {projection} WHERE {{ {' '.join(groups)} }} GROUP BY {owner} }}"


def _write_label_test(expression: str, labels: Iterable[str]) -> str:
    """Every character that could end a literal is removed or escaped."""
    keys = dict.fromkeys(re.sub(_IGNORED_CHARACTERS, "", label.lower()) for label in labels)
    # SPARQL processes \\u escapes before it tokenizes strings, so backslashes are removed.
    escaped = (re.sub(r"[\\\x00-\x1f]", "", key).replace('"', '\\"') for key in keys)
    literals = ", ".join(f'"{key}"' for key in escaped)
    return f'REPLACE(LCASE({expression}), "{_IGNORED_CHARACTERS}", "") IN ({literals})'


def _write_order(ranking: Ranking, tie_breaker: str) -> str:
    order = "DESC" if ranking.is_descending else "ASC"
    keys = f"{order}({_write_numeric_value(ranking.variable)}) {order}({ranking.variable})"
    return f"ORDER BY {keys} {tie_breaker} LIMIT {ranking.limit}"


def _write_amount(variable: str) -> str:
    """Return an expression for the only value if it is a number, and otherwise for the count."""
    count, value = f"COUNT(DISTINCT {variable})", f"MAX({variable})"
    parsed = f'IF(REGEX(STR({value}), "^[0-9]+$"), xsd:integer(STR({value})), 1)'
    return f"IF({count} = 1, IF(isNumeric({value}), {value}, {parsed}), {count})"


def _write_numeric_value(variable: str) -> str:
    """Return an expression for a number, or for the year of a date."""
    digits = f'REPLACE(STR({variable}), "^([0-9]{{4}})-.*$", "$1")'
    return f"IF(isNumeric({variable}), {variable}, xsd:double({digits}))"
