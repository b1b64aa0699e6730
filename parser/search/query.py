"""The syntax tree of a query. A variable is a node or an edge of the query."""

from typing import NamedTuple

lazy import regex

from parser.errors import InputError

UNBOUNDED = 1 << 40


class QueryCostError(InputError):
    """A query needs more work, or has more matches, than the limit allows."""


class Attribute(NamedTuple):
    name: str
    is_on_edge: bool = False


EDGE_LABEL = Attribute("label", is_on_edge=True)


class ValueTest(NamedTuple):
    """Whether an attribute's value is in `literals` or matches one of `regexes`."""

    attribute: Attribute
    literals: frozenset[str] = frozenset()
    regexes: tuple[regex.Pattern[str], ...] = ()
    is_negated: bool = False  # A negated test also requires that the attribute has a value.

    def __str__(self) -> str:
        values = [*sorted(self.literals), *(f"/{item.pattern}/" for item in self.regexes)]
        operator = "<>" if self.is_negated else "="
        return self.attribute.name + (operator + "|".join(values) if values else "")


class AbsenceTest(NamedTuple):
    attribute: Attribute


class IncidenceTest(NamedTuple):
    """Whether a node has an edge that passes `tests`."""

    is_incoming: bool
    tests: tuple[Test, ...]


class Disjunction(NamedTuple):
    alternatives: tuple[tuple[Test, ...], ...]


type Test = ValueTest | AbsenceTest | IncidenceTest | Disjunction


class Edge(NamedTuple):
    name: str
    head: str
    dependent: str


class Distance(NamedTuple):
    """The position of `second` minus that of `first` is from `minimum` to `maximum`."""

    first: str
    second: str
    minimum: int
    maximum: int
    is_absolute: bool = False


class Dominance(NamedTuple):
    """`first` is an ancestor of `second`."""

    first: str
    second: str


class Comparison(NamedTuple):
    first: str
    second: str
    first_attribute: Attribute
    second_attribute: Attribute
    is_negated: bool


type Constraint = Distance | Dominance | Comparison


class Block(NamedTuple):
    """The union of the `pattern` items, or one `with` or `without` item."""

    nodes: list[str]  # Those that the block introduces, in order of appearance.
    edges: list[Edge]
    tests: dict[str, list[Test]]  # By variable.
    constraints: list[Constraint]
    is_negated: bool = False


class Query(NamedTuple):
    pattern: Block
    filters: list[Block]
    edge_names: list[str]  # Of the pattern's edges that the query names.
    uses_enhanced: bool
