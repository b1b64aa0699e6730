"""Decides with Z3 whether a conclusion follows from premises."""

import re
import time
from collections.abc import Iterable
from typing import NamedTuple

from parser.errors import InputError
from parser.semantics.drs import OPAQUE, QUESTION
from parser.semantics.logic import NESTING_ERROR, Formula, import_nltk_logic, is_term, parse_formula
from parser.semantics.meaning import Meaning
from parser.semantics.rules import load_rules
lazy from parser.semantics.axioms import generate_axioms
lazy from parser.semantics.smt import Z3Encoder
lazy from parser.semantics.translation.discourse import translate_sentences

DEFAULT_TIMEOUT = 10.0
_NAME_EQUALITY = re.compile(r"\b([A-Z]\w+) = ([A-Z]\w+)")
_PAST_PREFIX = re.compile(r"\bPast_(?!Perfect_)(?=\w+\()")
_FIRST_RESOURCE_LIMIT = 100_000  # In Z3's steps, which are reproducible, unlike a timeout.
_DOMAIN_SIZES, _MAX_GROUND_INSTANCES = (2, 3, 4), 5000


class _Problem(NamedTuple):
    premises: list[Formula]
    conclusion: Formula
    coreferent_names: set[str]


def entails(
    premises: Iterable[object], conclusion: object, seconds: float = DEFAULT_TIMEOUT
) -> bool | None:
    """Decide whether `conclusion` follows from `premises`.

    Args:
        premises: Each is a `Meaning`, an NLTK expression or a formula's text. Meanings are read
            in order as one text, so a pronoun or an ellipsis can refer to an earlier one.
        conclusion: One more of these.
        seconds: The timeout.

    Returns:
        True if there is a proof, and False if the formulas have a countermodel. None if the answer
        is unknown: the timeout expired, or there is no proof and part of a formula is opaque.

    Raises:
        InputError: If a formula is malformed, or is not first-order.
    """
    deadline = time.monotonic() + seconds
    is_sequence = isinstance(premises, Iterable) and not isinstance(premises, str)
    premise_list: list[object] = list(premises) if is_sequence else [premises]
    rules = conclusion.rules if isinstance(conclusion, Meaning) else load_rules()
    formulas, is_opaque = _collect_formulas(premise_list, conclusion)
    text = "\n".join(formulas)
    assumptions = [*formulas[:-1], *generate_axioms(text, rules)]
    problem = _Problem(
        list(map(parse_formula, assumptions)),
        parse_formula(formulas[-1]),
        {name for pair in _NAME_EQUALITY.findall(text) for name in pair},
    )
    try:
        has_countermodel = _search_countermodel(problem, deadline)
    except RecursionError:
        raise InputError(NESTING_ERROR) from None
    if has_countermodel is None or (has_countermodel and is_opaque):
        return None
    return not has_countermodel


def _search_countermodel(problem: _Problem, deadline: float) -> bool | None:
    """Z3 can diverge if there is a countermodel, so search small domains between attempts."""
    result = _check_problem(problem, deadline, None, _FIRST_RESOURCE_LIMIT)
    if result is not None:
        return result
    depth = max(map(_count_nested_variables, [*problem.premises, problem.conclusion]))
    for domain_size in _DOMAIN_SIZES:
        is_small = domain_size**depth <= _MAX_GROUND_INSTANCES
        if is_small and _check_problem(problem, deadline, domain_size, _FIRST_RESOURCE_LIMIT * 10):
            return True
    return _check_problem(problem, deadline, None, 0)


def _count_nested_variables(formula: Formula) -> int:
    if is_term(formula):
        return 0
    is_binder = isinstance(formula, import_nltk_logic().VariableBinderExpression)
    return is_binder + int(formula.visit(_count_nested_variables, max))


def _check_problem(
    problem: _Problem, deadline: float, domain_size: int | None, resource_limit: int
) -> bool | None:
    """Return whether there is a countermodel. A `resource_limit` of 0 is unlimited."""
    encoder = Z3Encoder(problem.coreferent_names, domain_size)
    z3, solver = encoder.z3, encoder.z3.Solver(ctx=encoder.context)
    solver.add([encoder.encode_premise(premise) for premise in problem.premises])
    solver.add(z3.Not(encoder.encode_conclusion(problem.conclusion)))
    for constraint in encoder.generate_constraints():
        if time.monotonic() > deadline:
            return None
        solver.add(constraint)
    milliseconds = min(max(1, 1000 * (deadline - time.monotonic())), 1 << 31)
    solver.set(timeout=int(milliseconds), rlimit=resource_limit)
    result = solver.check()
    return None if result == z3.unknown else bool(result == z3.sat)


def _collect_formulas(premises: list[object], conclusion: object) -> tuple[list[str], bool]:
    """Return the formulas' text with the conclusion last, and whether any part is opaque."""
    statements = [
        premise
        for premise in premises
        if isinstance(premise, Meaning) and not str(premise).startswith(f"{QUESTION}(")
    ]
    formulas = [str(formula) for formula in [*premises, conclusion]]
    is_opaque = any(f"{OPAQUE}(" in formula for formula in formulas)
    translations = [statement.translation for statement in statements]
    if len(statements) == len(premises):
        if any(translation.needs_context for translation in translations[1:]):
            sentences = [statement.sentence for statement in statements]
            translations = [translate_sentences(sentences, statements[0].rules)]
            # The separate formulas stay, because the conclusion may repeat an unresolved pronoun.
            formulas.insert(0, translations[0].formula)
            is_opaque = f"{OPAQUE}(" in formulas[0] + formulas[-1]
        if isinstance(conclusion, Meaning) and all(
            translation.is_past for translation in [*translations, conclusion.translation]
        ):  # In a text that is all in the past, every noun describes that time.
            formulas = [_PAST_PREFIX.sub("", formula) for formula in formulas]
    return formulas, is_opaque
