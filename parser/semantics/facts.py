"""`Facts`: a small closed world, in which NLTK's model checker evaluates formulas."""

import collections
import functools
import itertools
import math
import re
import time
from collections.abc import Callable, Iterable
from typing import Any

from parser.api.parser import Parser
from parser.api.readers import read_lines
from parser.errors import InputError, import_extra
from parser.io.files import FilePath
from parser.semantics.drs import (
    ASKED,
    CONTENT,
    DEFINITE,
    ISA,
    OPAQUE,
    QUESTION,
    SALIENT,
    TENSE,
    TOPIC,
    TYPICAL,
)
from parser.semantics.entailment import DEFAULT_TIMEOUT
from parser.semantics.logic import (
    NESTING_ERROR,
    Formula,
    build_conjunction,
    build_term,
    get_conjuncts,
    get_term_name,
    import_nltk_logic,
    is_term,
    map_subformulas,
    parse_formula,
    split_application,
)
from parser.semantics.meaning import Meaning

_FORMULA_START = re.compile(r"\(*((exists|all) [\w ]+\.\S|[^\s()]+\()")
_ANONYMOUS = "#"  # The first character of an entity that has no name.
_TERM = re.compile(r"\b[a-z]\d*\b|(?<=[(,])[^\s(),]+(?=[,)])")
_MAX_COUNT = 1000
# These mark a phrase's role in a text, so they hold of every entity.
_DISCOURSE_PREDICATES = frozenset([ASKED, DEFINITE, SALIENT, TYPICAL, "Specific"])

type Assignment = dict[str, str]
type Relations = dict[tuple[str, int], set[tuple[str, ...]]]


class Facts:
    """A closed world: what the facts do not state is false, and different names are distinct.

    Args:
        facts: What to `add`.

    Raises:
        InputError: As for `add`.
    """

    def __init__(self, facts: Iterable[object] = ()) -> None:
        self._relations: Relations = collections.defaultdict(set)
        self._rules: list[tuple[Formula, Assignment]] = []
        self._applied_rules: set[tuple[int, str]] = set()
        self._referents: dict[str, str] = {}
        self._entity_indices = itertools.count(1)
        for fact in facts:
            self.add(fact)

    @classmethod
    def load(
        cls, path: FilePath, interpret: Callable[[str], Iterable[object]] | None = None
    ) -> Facts:
        """Read a file with a formula or English on each line. A line starting with # is skipped.

        Args:
            path: The file.
            interpret: Gives the formulas of a line of English. The default is the built-in model.

        Returns:
            The facts.

        Raises:
            InputError: If a line is not a valid fact.
        """
        facts, load_parser = cls(), functools.cache(Parser.load)
        interpret = interpret or (lambda text: map(Meaning, load_parser()(text)))
        for location, line in read_lines(path):
            if line.startswith("#"):
                continue
            try:
                for fact in [line] if _FORMULA_START.match(line) else interpret(line):
                    facts.add(fact)
            except InputError as error:
                raise InputError(error.message, location) from None
        return facts

    def add(self, fact: object) -> None:
        """Add a fact. Each `exists` introduces a new entity, and each `all` is a rule.

        Args:
            fact: A `Meaning`, an NLTK expression or a formula's text.

        Raises:
            InputError: If `fact` has a negation, a disjunction or an upper bound, or is a question.
        """
        self._assert_formula(_parse_flat_formula(str(fact)), {})

    def check(self, formula: object, seconds: float = DEFAULT_TIMEOUT) -> bool:
        """Evaluate a statement or a yes/no question.

        Args:
            formula: A `Meaning`, an NLTK expression or a formula's text.
            seconds: The timeout.

        Returns:
            Whether it is true in these facts.

        Raises:
            InputError: If the timeout expires, or `formula` is vague, or opaque and not a fact.
        """
        deadline = time.monotonic() + seconds
        return self._evaluate(_miniscope(self._prepare_query(formula, deadline)), {}, deadline)

    def answer(self, question: object, seconds: float = DEFAULT_TIMEOUT) -> list[str]:
        """Answer a wh-question.

        Args:
            question: A formula with an `Asked` variable, or its `Meaning`.
            seconds: The timeout.

        Returns:
            The values of that variable. An entity with no name is given as "some" and its classes.

        Raises:
            InputError: If `question` is not a wh-question, and as for `check`.
        """
        deadline = time.monotonic() + seconds
        formula = self._prepare_query(question, deadline)
        if not (match := re.search(rf"\b{ASKED}\(([a-df-z]\d*)\)", str(formula))):
            raise InputError(f"question must be a wh-question, got {str(question)[:80]!r}")
        formula = _miniscope(_remove_quantifier(formula, variable := match[1]))
        memberships, answers = sorted(self._relations[ISA, 2]), []
        entities = {entity for entity in self._get_entities() if not _is_event(entity)}
        if not re.search(rf"\bIsa\(\w+,{variable}\)", str(formula)):
            entities -= {category for _, category in memberships}
        for entity in sorted(entities):
            if self._evaluate(formula, {variable: entity}, deadline):
                categories = [category for member, category in memberships if member == entity]
                answers.append(
                    " ".join(["some", *categories]) if entity[0] == _ANONYMOUS else entity
                )
        return answers

    def _assert_formula(self, formula: Formula, assignment: Assignment) -> None:
        logic = import_nltk_logic()
        stack, rows, rules = [(formula, assignment)], list[tuple[str, tuple[str, ...]]](), []
        while stack:
            formula, assignment = stack.pop()
            for part in get_conjuncts(formula):
                if isinstance(part, logic.ExistsExpression):
                    entity = self._create_entity(part)
                    stack.append((part.term, assignment | {part.variable.name: entity}))
                    continue
                if isinstance(part, logic.AllExpression) and _split_rule(part):
                    Facts()._assert_formula(
                        _split_rule(part)[2], {}
                    )  # Reject an invalid consequent now.
                    rules.append((part, assignment))
                    continue
                is_atom = isinstance(part, logic.ApplicationExpression)
                predicate, arguments = split_application(part) if is_atom else ("", [])
                if predicate in ("AtLeast", "Exactly") and not is_term(arguments[-1]):
                    count, members = _get_count(get_term_name(arguments[0])), arguments[-1]
                    if count > _MAX_COUNT:
                        raise InputError(
                            f"a fact can count at most {_MAX_COUNT} entities, got {count}"
                        )
                    stack += [
                        (logic.ExistsExpression(members.variable, members.term), assignment)
                    ] * count
                elif is_atom and all(map(is_term, arguments)):
                    names = map(get_term_name, arguments)
                    rows.append((predicate, tuple(assignment.get(name, name) for name in names)))
                else:
                    raise InputError(f"a fact must be positive and definite, and {part} is not")
        self._rules += rules
        for predicate, row in rows:
            self._relations[predicate, len(row)].add(row)

    def _create_entity(self, formula: Formula) -> str:
        """Return a value for the bound variable. Equal definite descriptions share one."""
        name = formula.variable.name
        entity = f"{_ANONYMOUS}{name[0]}{next(self._entity_indices)}"
        match = (
            re.search(rf"\b{DEFINITE}\({name},([^()]+)\)", str(formula)) if name[0] != "e" else None
        )
        return self._referents.setdefault(match[1], entity) if match else entity

    def _apply_rules(self, deadline: float) -> None:
        """Chain forwards. The rounds are bounded, since a rule may keep creating entities."""
        for _ in range(len(self._rules)):
            applied_count = len(self._applied_rules)
            for index, (rule, assignment) in enumerate(list(self._rules)):
                variables, antecedent, consequent = _split_rule(rule)
                condition = antecedent
                for variable in variables[1:]:
                    condition = import_nltk_logic().ExistsExpression(variable, condition)
                if consequent.free() & set(variables[1:]):
                    raise InputError(f"a rule's consequent can use only its first variable: {rule}")
                condition = _miniscope(condition)
                for entity in sorted(self._get_entities()):
                    values = assignment | {variables[0].name: entity}
                    if (index, entity) not in self._applied_rules and self._evaluate(
                        condition, values, deadline
                    ):
                        self._applied_rules.add((index, entity))
                        self._assert_formula(consequent, values)
            if len(self._applied_rules) == applied_count:
                break

    def _prepare_query(self, query: object, deadline: float) -> Formula:
        text = str(query)
        stated = {
            row[0]
            for (predicate, _), rows in self._relations.items()
            if predicate == OPAQUE
            for row in rows
        }
        for words in re.findall(rf"\b{OPAQUE}\(([^(),]+)", text):
            if words not in stated:
                raise InputError(
                    f"cannot evaluate {words.replace('_', ' ').lower()!r}: it is opaque"
                )
        self._apply_rules(deadline)
        formula = _parse_flat_formula(text)
        return formula.argument if text.startswith(f"{QUESTION}(") else formula

    def _get_entities(self) -> set[str]:
        return {entity for rows in self._relations.values() for row in rows for entity in row}

    def _has_row(self, predicate: str, row: tuple[str, ...]) -> bool:
        rows = self._relations.get((predicate, len(row)), ())
        if predicate in _DISCOURSE_PREDICATES or row in rows:
            return True
        if predicate == TENSE:  # An event that was stated without a tense has any.
            return all(event != row[0] for event, *_ in rows)
        return predicate == ISA and row[1:] == ("Person",) and row[0][0] != _ANONYMOUS

    def _evaluate(self, formula: Formula, assignment: Assignment, deadline: float) -> bool:
        semantics, has_row = import_extra("nltk.sem", "meaning"), self._has_row
        names = {term.name for term in formula.constants() | formula.free()} - assignment.keys()
        domain = self._get_entities() | names | set(assignment.values())

        class Name(str):
            """One name may be an entity and a predicate, as in Isa(x,Agent) & Agent(e,x)."""

            def __contains__(self, row: Any) -> bool:
                if not isinstance(row[-1], dict):
                    return has_row(self, row)
                # NLTK evaluates a lambda expression to its characteristic function.
                functions = [value for value in row if isinstance(value, dict)]
                sets = [set(filter(function.get, function)) for function in functions]
                return _compare_sets(self, row[0], sets)

        class ClosedWorld(semantics.Model):  # type: ignore[name-defined]
            MAX_SATISFY_OPERATIONS = math.inf  # The deadline bounds the work instead.

            def i(self, term: Formula, values: Any, trace: object = None) -> Name:
                if time.monotonic() > deadline:
                    raise InputError("the timeout expired before the facts gave an answer")
                return Name(dict.get(values, term.variable.name, term.variable.name))

        try:
            model = ClosedWorld(domain, semantics.Valuation([]))
            return bool(model.satisfy(formula, semantics.Assignment(domain, assignment.items())))
        except RecursionError:
            raise InputError(NESTING_ERROR) from None


def _is_event(entity: str) -> bool:
    return entity.startswith(f"{_ANONYMOUS}e")


def _get_count(name: str) -> int:
    if not name.isdecimal():
        raise InputError(f"{name.replace('_', ' ').lower()!r} is too vague to count")
    return int(name)


def _compare_sets(predicate: str, bound: str, sets: list[set[str]]) -> bool:
    match predicate, sets:
        case "AtLeast", [members]:
            return len(members) >= _get_count(bound)
        case "AtMost", [members]:
            return len(members) <= _get_count(bound)
        case "Exactly", [members]:
            return len(members) == _get_count(bound)
        case "More", [first, second]:
            return len(first) > len(second)
        case "MoreBy", [first, second]:
            return len(first) == len(second) + _get_count(bound)
        case "Most", [restrictor, body]:
            return 2 * len(restrictor & body) > len(restrictor)
    raise InputError(f"{predicate.lower()!r} is too vague to count")


def _parse_flat_formula(text: str) -> Formula:
    try:
        return _flatten_propositions(parse_formula(text))
    except RecursionError:
        raise InputError(NESTING_ERROR) from None


def _flatten_propositions(formula: Formula) -> Formula:
    """Remove sketches, and make each proposition a predicate of the terms that it mentions."""
    logic = import_nltk_logic()
    if is_term(formula):
        return formula
    is_atom = isinstance(formula, logic.ApplicationExpression)
    predicate, arguments = split_application(formula) if is_atom else ("", [])
    if predicate == OPAQUE:
        return build_term(OPAQUE)(*filter(is_term, arguments))
    if predicate not in (CONTENT, TOPIC) or is_term(arguments[-1]):
        return map_subformulas(formula, _flatten_propositions)
    free_names = {variable.name for variable in arguments[-1].free()}
    terms, bound_indices = list[str](), dict[str, int]()

    def abstract_term(match: re.Match[str]) -> str:
        if match[0][0].islower() and match[0] not in free_names:
            return str(bound_indices.setdefault(match[0], len(bound_indices)))
        terms.append(match[0])
        return "_"

    template = _TERM.sub(abstract_term, str(arguments[-1]))
    name = logic.ConstantExpression(logic.Variable(f"{predicate} {template}"))
    return name(*arguments[:-1], *map(build_term, terms))


def _split_rule(formula: Formula) -> Any:
    """Return the variables, antecedent and consequent of `all x.(A -> B)`, or None."""
    logic, variables = import_nltk_logic(), []
    while isinstance(formula, logic.AllExpression):
        variables.append(formula.variable)
        formula = formula.term
    return (
        (variables, formula.first, formula.second)
        if isinstance(formula, logic.ImpExpression)
        else None
    )


def _remove_quantifier(formula: Formula, name: str) -> Formula:
    if isinstance(formula, import_nltk_logic().ExistsExpression) and formula.variable.name == name:
        return formula.term
    if is_term(formula):
        return formula
    return map_subformulas(formula, lambda part: _remove_quantifier(part, name))


def _miniscope(formula: Formula) -> Formula:
    """Order each run of `exists`, and test each conjunct as soon as its variables have values."""
    logic = import_nltk_logic()
    if is_term(formula):
        return formula
    if isinstance(formula, logic.ApplicationExpression):
        is_set = isinstance(formula.argument, logic.LambdaExpression)
        return map_subformulas(formula, _miniscope) if is_set else formula
    variables = []
    while isinstance(formula, logic.ExistsExpression):
        formula = _rename_event_variable(formula)
        variables.append(formula.variable)
        formula = formula.term
    if not variables:
        return map_subformulas(_rename_event_variable(formula), _miniscope)
    conjuncts = [
        (_miniscope(part), part.free() & set(variables)) for part in get_conjuncts(formula)
    ]
    levels = [(None, [part for part, required in conjuncts if not required])]
    bound = set[Any]()
    while unbound := [variable for variable in variables if variable not in bound]:
        testable = {
            variable: [part for part, required in conjuncts if required - bound == {variable}]
            for variable in unbound
        }
        bound.add(best := max(unbound, key=lambda variable: len(testable[variable])))
        levels.append((best, testable[best]))
    inner: list[Formula] = []
    for variable, tests in reversed(levels):
        body = build_conjunction([*tests, *inner])
        inner = [body if variable is None else logic.ExistsExpression(variable, body)]
    return inner[0]


def _rename_event_variable(formula: Formula) -> Formula:
    """NLTK's assignments accept only individual variables."""
    logic = import_nltk_logic()
    if isinstance(formula, logic.VariableBinderExpression) and formula.variable.name[0] == "e":
        return formula.alpha_convert(logic.Variable(f"v000{formula.variable.name[1:]}"))
    return formula
