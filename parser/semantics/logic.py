"""Parsing, traversing and normalizing NLTK's logic expressions."""

import functools
from collections import Counter
from collections.abc import Callable
from typing import Any

from parser.errors import InputError, import_extra
from parser.semantics.drs import format_variable

Formula = Any  # nltk.sem.logic.Expression
NESTING_ERROR = "the formula is nested too deeply"


@functools.cache
def import_nltk_logic() -> Any:
    return import_extra("nltk.sem.logic", "meaning")


def parse_formula(text: str) -> Formula:
    logic = import_nltk_logic()
    try:
        return logic.LogicParser().parse(text)
    except logic.LogicalExpressionException as error:
        message = str(error).partition("\n")[0]
        raise InputError(f"{text[:80]!r} is not a formula: {message}") from None
    except RecursionError:
        raise InputError(NESTING_ERROR) from None


def get_conjuncts(formula: Formula) -> list[Formula]:
    conjuncts, stack = [], [formula]
    while stack:
        if isinstance(part := stack.pop(), import_nltk_logic().AndExpression):
            stack += part.second, part.first
        elif not is_true(part):
            conjuncts.append(part)
    return conjuncts


def is_true(formula: Formula) -> bool:
    return is_term(formula) and formula.variable.name == "True"


def is_term(formula: Formula) -> bool:
    """Return whether `formula` is a name or a variable."""
    return isinstance(formula, import_nltk_logic().AbstractVariableExpression)


def build_conjunction(conjuncts: list[Formula]) -> Formula:
    if not conjuncts:
        return build_term("True")
    return functools.reduce(import_nltk_logic().AndExpression, conjuncts)


def build_term(name: str) -> Formula:
    logic = import_nltk_logic()
    return logic.VariableExpression(logic.Variable(name))


def split_application(formula: Formula) -> tuple[str, list[Formula]]:
    """Return the name of the predicate, and its arguments."""
    is_application = isinstance(formula, import_nltk_logic().ApplicationExpression)
    predicate, arguments = formula.uncurry() if is_application else (formula, [])
    if not is_term(predicate):
        raise InputError(f"{formula} is not first-order: its predicate is not a name")
    return predicate.variable.name, arguments


def get_term_name(term: Formula) -> str:
    if not is_term(term):
        raise InputError(f"{term} is not first-order: an argument must be a name or a variable")
    return str(term.variable.name)


def map_subformulas(formula: Formula, transform: Callable[[Formula], Formula]) -> Formula:
    """Return the same connective or quantifier over the transformed subformulas."""
    if isinstance(formula, import_nltk_logic().VariableBinderExpression):
        return type(formula)(formula.variable, transform(formula.term))
    return formula.visit_structured(transform, type(formula))


def normalize_formula(formula: Formula) -> Formula:
    """Remove `True`, turn an argument such as Fake(Gun) into a name, and rename the variables."""
    logic, counts = import_nltk_logic(), Counter[str]()

    def flatten_argument(argument: Formula, names: dict[str, str]) -> str:
        if not isinstance(argument, logic.ApplicationExpression):
            return names.get(str(argument), str(argument))
        return "_".join(flatten_argument(part, names) for part in (argument.pred, *argument.args))

    def normalize(part: Formula, names: dict[str, str]) -> Formula:
        if isinstance(part, logic.VariableBinderExpression):
            sort = "e" if part.variable.name[0] == "e" else "x"
            counts[sort] += 1
            name = format_variable(sort, counts[sort])
            body = normalize(part.term, names | {part.variable.name: name})
            return type(part)(logic.Variable(name), body)
        if isinstance(part, logic.AndExpression):
            return build_conjunction([normalize(child, names) for child in get_conjuncts(part)])
        if is_term(part):
            return build_term(flatten_argument(part, names))
        if isinstance(part, logic.ApplicationExpression) and part.is_atom():
            if any(argument.free() and argument.predicates() for argument in part.args):
                raise InputError(f"{part} has a formula as an argument")
            return part.pred(*(build_term(flatten_argument(term, names)) for term in part.args))
        return map_subformulas(part, lambda child: normalize(child, names))

    return normalize(formula, {})
