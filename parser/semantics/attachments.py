"""Formulas from a grammar whose rules carry semantic attachments."""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from parser.constituency.grammar import Grammar, to_word_list
from parser.constituency.notation import Rule
from parser.constituency.trees import Tree
from parser.errors import InputError
from parser.semantics.logic import Formula, import_nltk_logic, normalize_formula, parse_formula

MAX_READINGS = 1000
_CHILD_REFERENCE = re.compile(r"([^\s().,&|\\=<>!-][^\s().,&|\\=!]*)\.sem\b")
_FIRST_PARAMETER_INDEX = 9000  # High enough not to collide with an attachment's variables.


def readings(grammar: Grammar, sentence: str | Sequence[str]) -> list[Formula]:
    """Return the distinct formulas that a grammar with attachments gives a sentence.

    Args:
        grammar: A grammar whose rules have semantic attachments.
        sentence: Words, or text with spaces between them. An initial capital and final
            punctuation are ignored if the grammar does not have them.

    Returns:
        NLTK expressions; none if the sentence has no parse.

    Raises:
        InputError: If an attachment is invalid, or there are over 1,000 readings.
    """
    words = to_word_list(sentence)
    if words and words[-1] in ".!?" and not grammar.has_terminal(words[-1]):
        words.pop()
    if words and not grammar.has_terminal(words[0]) and grammar.has_terminal(words[0].lower()):
        words[0] = words[0].lower()
    composed = (
        formula for tree in grammar.parses(words) for formula in _compose_formulas(grammar, tree)
    )
    try:
        formulas = list(map(normalize_formula, itertools.islice(composed, MAX_READINGS + 1)))
    except RecursionError:
        raise InputError("the attachments do not reduce within the recursion limit") from None
    if len(formulas) > MAX_READINGS:
        raise InputError(f"the sentence has more than {MAX_READINGS:,} readings")
    return list({str(formula): formula for formula in formulas}.values())


@functools.lru_cache(4096)
def _compile_attachment(rule: Rule) -> tuple[Formula, list[str]]:
    """Return the attachment as a function of the children that it refers to, and their names."""
    logic, attachment = import_nltk_logic(), rule.meaning or ""
    names = dict.fromkeys(_CHILD_REFERENCE.findall(attachment))
    parameters = {name: f"Z{index}" for index, name in enumerate(names, _FIRST_PARAMETER_INDEX)}
    try:
        formula = parse_formula(
            _CHILD_REFERENCE.sub(lambda match: parameters[match[1]], attachment)
        )
    except InputError as error:
        raise InputError(error.message, rule.location) from None
    for parameter in reversed(parameters.values()):
        formula = logic.LambdaExpression(logic.Variable(parameter), formula)
    return formula, list(names)


def _compose_formulas(grammar: Grammar, tree: Tree) -> Iterator[Formula]:
    children = [child for child in tree if not isinstance(child, str)]
    children_by_name, label_counts = dict[str, Tree](), Counter[str]()
    for child in children:
        label_counts[child.label()] += 1
        children_by_name[f"{child.label()}{label_counts[child.label()]}"] = child
    children_by_name |= {child.label(): child for child in reversed(children)}
    for rule in grammar.get_matching_rules(tree):
        if rule.meaning is None:
            if len(children) != 1:
                raise InputError(f"this rule for {rule.parent} needs an attachment", rule.location)
            yield from _compose_formulas(grammar, children[0])
            continue
        function, names = _compile_attachment(rule)
        if missing := [name for name in names if name not in children_by_name]:
            message = f"{missing[0]}.sem names no child of this {rule.parent}"
            raise InputError(message, rule.location)
        child_readings = (
            itertools.islice(_compose_formulas(grammar, children_by_name[name]), MAX_READINGS + 1)
            for name in names
        )
        apply = import_nltk_logic().ApplicationExpression
        for arguments in itertools.product(*child_readings):
            yield functools.reduce(apply, arguments, function).simplify()
