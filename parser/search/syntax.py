"""Parses a query, and rejects by name the parts of Grew's syntax that are not supported."""

import functools
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

lazy import lark

from parser.errors import InputError
from parser.search.query import (
    EDGE_LABEL,
    UNBOUNDED,
    AbsenceTest,
    Attribute,
    Block,
    Comparison,
    Disjunction,
    Distance,
    Dominance,
    Edge,
    IncidenceTest,
    Query,
    Test,
    ValueTest,
)
from parser.search.regexes import compile_regex

MAX_QUERY_CHARACTERS = 100_000
MAX_TERMS = 500  # Clauses, tests and regular expressions.
MAX_VARIABLES = 60  # A step of the plan has a bit mask of variables.

NAME_PATTERN = r"\w+(-\w+)*\$?"

_GRAMMAR = r"""
start: item+
item: KEYWORD "{" (_clause | ";")* "}"
_clause: node | edge | relation | comparison | distance

node: NAME structure ("|" structure)*
structure: "[" (test ("," test)*)? "]"
test: NAME (OPERATOR (STAR | _values{NAME}))? | NOT NAME

edge: _end arrow _end | NAME ":" _end arrow _end
_end: NAME | STAR
arrow: "->"
     | "-[" CARET? _values{LABEL} "]->" -> labels
     | "-[" label_test ("," label_test)* "]->" -> label_tests
label_test: LABEL OPERATOR (STAR | _values{LABEL}) | NOT LABEL

relation: NAME OPERATOR NAME
comparison: reference OPERATOR (reference | _values{NAME})
reference: NAME "." NAME
distance: NAME "(" NAME "," NAME ")" OPERATOR INTEGER
_values{word}: (word | STRING | REGEX) ("|" (word | STRING | REGEX))*

KEYWORD: /(pattern|without|with)\b/
LABEL: /\w+([-:@]\w+)*/
INTEGER: /-?[0-9]{1,9}/
STRING: /"(\\.|[^"\\])*"/
REGEX.2: /re"(\\.|[^"\\])*"/ | /\/(\\.|[^\/\\])+\/[a-z]*/
OPERATOR: /->>|<<|>>|<>|><|<=|>=|[<>=]/
STAR: "*"
NOT: "!"
CARET: "^"
%ignore /[\s\ufeff]+/
%ignore /%[^\n]*/
"""
_TERMINAL_NAMES = {
    "KEYWORD": "pattern, with, without",
    "NAME": "a name",
    "LABEL": "a relation",
    "INTEGER": "an integer",
    "STRING": "a quoted string",
    "REGEX": "a regular expression",
    "OPERATOR": "an operator",
}
_UNSUPPORTED_ITEM = re.compile(r"(global|meta|commands|rule|package|strat|include|import)\b")
_EDGE_ATTRIBUTES = "label", "1", "2", "3", "deep", "enhanced"
# Any other name is looked up in FEATS and MISC, where these would silently match nothing.
_UNSUPPORTED_FEATURE = re.compile(
    r"textform|wordform|id|head|deps|feats|misc|position|phon|cat|pos|tag|dep|word|text|label|__.*"
    r"|FORM|LEMMA|[UX]?POS|DEPREL"
)
_ORDER_RANGES = {"<": (1, 1), ">": (-1, -1), "<<": (1, UNBOUNDED), ">>": (-UNBOUNDED, -1)}
_ENHANCED = Attribute("enhanced", is_on_edge=True)

type _Tree = Any  # A `lark.Tree`; the grammar determines the types of its children.


def parse_query(text: str) -> Query:
    if not isinstance(text, str):
        raise InputError(f"query must be a string, got {type(text).__name__}")
    if len(text) > MAX_QUERY_CHARACTERS:
        raise InputError(
            f"query may have at most {MAX_QUERY_CHARACTERS:,} characters, got {len(text):,}"
        )
    try:
        tree = _create_parser().parse(text)
    except lark.UnexpectedInput as error:
        raise _convert_syntax_error(text, error) from None
    return _QueryBuilder(text).build_query(tree)


def create_attribute(name: str, is_on_edge: bool) -> Attribute:
    if is_on_edge and name not in _EDGE_ATTRIBUTES:
        names = ", ".join(_EDGE_ATTRIBUTES)
        raise InputError(f"the edge feature {name} is not supported; use one of {names}")
    if not is_on_edge and _UNSUPPORTED_FEATURE.fullmatch(name):
        raise InputError(
            f"the feature {name} is not supported; "
            "use form, lemma, upos, xpos, deprel, or a key of FEATS or MISC"
        )
    return Attribute(name, is_on_edge)


@functools.cache
def _create_parser() -> lark.Lark:
    return lark.Lark(f"{_GRAMMAR}NAME: /{NAME_PATTERN}/\n", parser="lalr")


def _create_error(text: str, offset: int, message: str) -> InputError:
    line, column = text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
    position = f"line {line}, column {column}" if "\n" in text else f"column {column}"
    return InputError(f"query, {position}: {message}")


def _convert_syntax_error(text: str, error: Any) -> InputError:
    token = getattr(error, "token", None)
    is_end = token is not None and token.type == "$END"
    offset = len(text) if is_end else error.pos_in_stream
    terminals = error.interactive_parser.accepts() - {"$END"}
    if "KEYWORD" in terminals and (item := _UNSUPPORTED_ITEM.match(text, offset)):
        return _create_error(text, offset, f"{item[0]} is not supported")
    expected = sorted(
        _TERMINAL_NAMES.get(name) or f"'{_create_parser().get_terminal(name).pattern.value}'"
        for name in terminals
    )
    actual = "the end of the query" if is_end else repr(text[offset:].split()[0][:20])
    hint = "; a query looks like pattern { V -[obj]-> O }" * ("KEYWORD" in terminals)
    if not is_end and unicodedata.category(text[offset])[0] == "M":
        hint = "; write a value with combining marks in double quotes"
    return _create_error(text, offset, f"expected {', '.join(expected)}, got {actual}{hint}")


def _get_range(operator: str, value: int) -> tuple[int, int] | None:
    return {
        "=": (value, value),
        "<": (-UNBOUNDED, value - 1),
        "<=": (-UNBOUNDED, value),
        ">": (value + 1, UNBOUNDED),
        ">=": (value, UNBOUNDED),
    }.get(operator)


def _names_enhanced_edges(test: Test) -> bool:
    if not isinstance(test, ValueTest):
        return False
    sources = [*test.literals, *(pattern.pattern for pattern in test.regexes)]
    return test.attribute == _ENHANCED or (
        test.attribute == EDGE_LABEL and any("E:" in source for source in sources)
    )


class _QueryBuilder:
    def __init__(self, text: str) -> None:
        self._text = text
        self._is_edge: dict[str, bool] = {}  # By each variable that is in scope.
        self._block = Block([], [], {}, [])
        self._term_count, self._uses_enhanced = 0, False

    def build_query(self, tree: _Tree) -> Query:
        items = [(item.children[0], item.children[1:]) for item in tree.children]
        clauses = [clause for keyword, body in items if keyword == "pattern" for clause in body]
        pattern = self._build_block(clauses, False)
        pattern_scope, filters = self._is_edge, []
        for keyword, body in items:
            if keyword != "pattern":
                self._count_term(keyword)
                self._is_edge = dict(pattern_scope)
                filters.append(self._build_block(body, keyword == "without"))
        edge_names = [edge.name for edge in pattern.edges if not edge.name.startswith("#")]
        return Query(pattern, filters, edge_names, self._uses_enhanced)

    def _create_error(self, token: lark.Token, message: str) -> InputError:
        return _create_error(self._text, token.start_pos or 0, message)

    def _count_term(self, token: lark.Token) -> None:
        self._term_count += 1
        if self._term_count > MAX_TERMS:
            message = f"a query may have at most {MAX_TERMS} clauses, tests and regular expressions"
            raise self._create_error(token, message)

    def _build_block(self, clauses: Iterable[_Tree], is_negated: bool) -> Block:
        self._block = Block([], [], {}, [], is_negated)
        # A constraint may precede the clauses that declare its variables.
        for clause in sorted(clauses, key=lambda clause: not self._is_declaration(clause)):
            self._count_term(next(clause.scan_values(bool)))
            getattr(self, f"_add_{clause.data}")(*clause.children)
        return self._block

    @staticmethod
    def _is_declaration(clause: _Tree) -> bool:
        if clause.data == "relation":
            return clause.children[1] in ("<", ">", "->>")
        return clause.data in ("node", "edge")

    def _declare_variable(self, name: str, is_edge: bool, token: lark.Token) -> str:
        if name in self._is_edge:
            if is_edge or self._is_edge[name]:
                raise self._create_error(token, f"{name} names an edge and another node or edge")
        elif len(self._is_edge) == MAX_VARIABLES:
            message = f"a query may have at most {MAX_VARIABLES} nodes and edges"
            raise self._create_error(token, message)
        else:
            self._is_edge[name] = is_edge
            if not is_edge:
                self._block.nodes.append(name)
        return name

    def _declare_node(self, token: lark.Token) -> str:
        return self._declare_variable(str(token), False, token)

    def _get_variable(self, token: lark.Token) -> str:
        if token not in self._is_edge:
            hint = "lexicons and metadata are not supported"
            raise self._create_error(token, f"no clause declares {token} ({hint})")
        return str(token)

    def _add_tests(self, variable: str, tests: Iterable[Test]) -> None:
        self._block.tests.setdefault(variable, []).extend(tests)

    def _add_node(self, name: lark.Token, *structures: _Tree) -> None:
        alternatives = tuple(
            tuple(self._build_test(test, False) for test in structure.children)
            for structure in structures
        )
        for _ in structures[1:]:
            self._count_term(name)
        tests = alternatives[0] if len(alternatives) == 1 else [Disjunction(alternatives)]
        self._add_tests(self._declare_node(name), tests)

    def _add_edge(self, *children: Any) -> None:
        *names, head, arrow, dependent = children
        tests = self._build_label_tests(arrow)
        if "*" in (head, dependent):
            if names or head == dependent:
                message = "an edge with * needs a node at its other end, and cannot have a name"
                raise self._create_error(children[0], message)
            node = self._declare_node(dependent if head == "*" else head)
            self._add_tests(node, [IncidenceTest(head == "*", tests)])
            return
        ends = self._declare_node(head), self._declare_node(dependent)
        name = str(names[0]) if names else f"#{len(self._is_edge)}"
        self._block.edges.append(Edge(self._declare_variable(name, True, children[0]), *ends))
        self._add_tests(name, tests)

    def _add_relation(self, first: lark.Token, operator: lark.Token, second: lark.Token) -> None:
        if self._is_edge.get(first) or self._is_edge.get(second):
            message = f"the position of an edge ({first} {operator} {second}) is not supported"
            raise self._create_error(operator, message)
        if operator != "->>" and operator not in _ORDER_RANGES:
            raise self._create_error(operator, f"{operator} between nodes is not supported")
        get_node = self._get_variable if operator in ("<<", ">>") else self._declare_node
        nodes = get_node(first), get_node(second)
        self._block.constraints.append(
            Dominance(*nodes) if operator == "->>" else Distance(*nodes, *_ORDER_RANGES[operator])
        )

    def _add_distance(self, *tokens: lark.Token) -> None:
        function, first, second, operator, value = tokens
        if function not in ("length", "delta"):
            message = f"the function {function} is not supported; use length or delta"
            raise self._create_error(function, message)
        nodes, bounds = self._get_nodes(first, second), _get_range(operator, int(value))
        if bounds is None:
            raise self._create_error(operator, f"{operator} on {function} is not supported")
        self._block.constraints.append(Distance(*nodes, *bounds, function == "length"))

    def _get_nodes(self, first: lark.Token, second: lark.Token) -> tuple[str, str]:
        for token in first, second:
            if self._is_edge[self._get_variable(token)]:
                raise self._create_error(token, f"expected a node, got the edge {token}")
        return str(first), str(second)

    def _add_comparison(self, left: _Tree, operator: lark.Token, *right: Any) -> None:
        first, first_name = left.children
        reference = right[0]
        if isinstance(reference, lark.Token):
            attribute = self._build_attribute(first_name, self._is_edge[self._get_variable(first)])
            self._add_tests(str(first), [self._build_value_test(attribute, operator, right)])
            return
        second, second_name = reference.children
        if first_name == second_name == "__id__" and operator in ("<", ">"):
            nodes = self._get_nodes(first, second)
            self._block.constraints.append(Distance(*nodes, *_ORDER_RANGES[operator * 2]))
            return
        attributes = (
            self._build_attribute(first_name, self._is_edge[self._get_variable(first)]),
            self._build_attribute(second_name, self._is_edge[self._get_variable(second)]),
        )
        self._block.constraints.append(
            Comparison(str(first), str(second), *attributes, self._is_negation(operator))
        )

    def _is_negation(self, operator: lark.Token) -> bool:
        if operator not in ("=", "<>"):
            message = f"comparing features with {operator} is not supported; use = or <>"
            raise self._create_error(operator, message)
        return bool(operator == "<>")

    def _build_attribute(self, token: lark.Token, is_on_edge: bool) -> Attribute:
        try:
            return create_attribute(str(token), is_on_edge)
        except InputError as error:
            raise self._create_error(token, error.message) from None

    def _build_label_tests(self, arrow: _Tree) -> tuple[Test, ...]:
        tests: list[Test] = []
        if arrow.data == "labels":
            is_negated = arrow.children[0].type == "CARET"
            tests = [self._build_alternatives(EDGE_LABEL, arrow.children[is_negated:], is_negated)]
        elif arrow.data == "label_tests":
            tests = [self._build_test(test, True) for test in arrow.children]
        if any(map(_names_enhanced_edges, tests)):
            self._uses_enhanced = True
            return tuple(tests)
        return (*tests, AbsenceTest(_ENHANCED))

    def _build_test(self, test: _Tree, is_on_edge: bool) -> Test:
        first, *rest = test.children
        self._count_term(first)
        if first.type == "NOT":
            return AbsenceTest(self._build_attribute(rest[0], is_on_edge))
        attribute = self._build_attribute(first, is_on_edge)
        if not rest or rest == ["=", "*"]:
            return ValueTest(attribute, is_negated=True)
        return self._build_value_test(attribute, rest[0], rest[1:])

    def _build_value_test(
        self, attribute: Attribute, operator: lark.Token, values: Sequence[lark.Token]
    ) -> ValueTest:
        if values[0].type == "STAR":
            message = f"{operator} * is not supported; write !{attribute.name} for absence"
            raise self._create_error(operator, message)
        return self._build_alternatives(attribute, values, self._is_negation(operator))

    def _build_alternatives(
        self, attribute: Attribute, values: Sequence[lark.Token], is_negated: bool
    ) -> ValueTest:
        literals, regexes = set(), []
        for value in values:
            if value.type == "REGEX":
                self._count_term(value)
                try:
                    regexes.append(compile_regex(str(value)))
                except InputError as error:
                    raise self._create_error(value, error.message) from None
            elif value.type == "STRING":
                literals.add(re.sub(r'\\(["\\])', r"\1", value[1:-1]))
            else:
                literals.add(str(value))
        # CoNLL-U must be in NFC, which a typed or pasted value may not be.
        literals |= {unicodedata.normalize("NFC", literal) for literal in literals}
        return ValueTest(attribute, frozenset(literals), tuple(regexes), is_negated)
