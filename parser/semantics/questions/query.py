"""What a question asks for: triples, with any comparisons and ranking."""

import dataclasses
from typing import Literal, NamedTuple

ValueType = Literal["any", "location", "time"]
QuestionType = Literal["list", "count", "yes/no"]
# The words of the statements of class membership, of identity, and of an entity's label.
CLASS_WORD, IDENTITY_WORD, NAME_WORDS = "a", "=", "the name of"


class Variable(str):
    """A term to solve for. Any other string in a triple is text from the question."""

    __slots__ = ()


class Relation(NamedTuple):
    """The labels that may stand for a relation in the data. With none, any property matches.

    Attributes:
        labels: Of properties from the subject to the object.
        inverse_labels: Of properties from the object to the subject.
        classes: Of classes. A subject in one of them may be linked to the object by any property.
        is_transitive: Whether a chain of these properties also matches.
        is_scale: Whether `labels` are alternative measures, in order of preference.
        value_type: What the object must be.
    """

    labels: tuple[str, ...] = ()
    inverse_labels: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    is_transitive: bool = False
    is_scale: bool = False
    value_type: ValueType = "any"


class Statement(NamedTuple):
    subject: str
    words: str
    object: str
    relation: Relation
    is_ranked: bool = False  # Whether it defines the set that `Ranking.entity` is first in.

    @property
    def names(self) -> list[str]:
        """The terms that are text from the question, apart from a class."""
        terms = [self.subject] if self.words == CLASS_WORD else [self.subject, self.object]
        return [term for term in terms if not isinstance(term, Variable)]

    def replace_term(self, old: str, new: str) -> Statement:
        subject, other = (new if term == old else term for term in (self.subject, self.object))
        return self._replace(
            subject=subject, object=self.object if self.words == CLASS_WORD else other
        )


class ValueComparison(NamedTuple):
    left: Variable
    operator: str
    right: str


class Ranking(NamedTuple):
    variable: Variable
    is_descending: bool
    limit: int
    entity: str | None = None  # The term that is ranked, unless that is the answer.


@dataclasses.dataclass
class QuestionQuery:
    """The result of `Questions.query`.

    Attributes:
        pattern: The question's pattern.
        patterns_used: The entries of the patterns file that matched.
        kind: `list` for values in the data, `count` for how many there are, or `yes/no`.
        answer: The variable that is asked for.
        amounts: Variables that stand for the number in the data or, if it has none, for a count.
        unused_words: Content words that no triple or condition expresses, as (text, lemma).
    """

    pattern: str
    patterns_used: list[str] = dataclasses.field(default_factory=list)
    kind: QuestionType = "list"
    answer: Variable = Variable("?it")  # noqa: RUF009
    statements: list[Statement] = dataclasses.field(default_factory=list)
    comparisons: list[ValueComparison] = dataclasses.field(default_factory=list)
    ranking: Ranking | None = None
    amounts: set[Variable] = dataclasses.field(default_factory=set)
    unused_words: list[tuple[str, str]] = dataclasses.field(default_factory=list)

    @property
    def triples(self) -> list[tuple[str, str, str]]:
        return [statement[:3] for statement in self.statements]

    @property
    def conditions(self) -> list[str]:
        conditions = [" ".join(comparison) for comparison in self.comparisons]
        if self.ranking:
            variable, is_descending, limit, _ = self.ranking
            conditions.append(f"{'highest' if is_descending else 'lowest'} {limit} {variable}")

        return conditions + [f"unused {text}" for text, _ in self.unused_words]

    @property
    def is_numeric(self) -> bool:
        """Whether the answer is one number, which is counted or stored."""
        return self.kind == "count" or self.answer in self.amounts

    def to_dict(self) -> dict[str, object]:
        names = "pattern", "patterns_used", "kind", "triples", "conditions"
        return {name: getattr(self, name) for name in names}
