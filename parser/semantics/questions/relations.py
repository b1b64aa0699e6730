"""The property and class labels that a relation's words may have in the data."""

import re
from collections.abc import Sequence

from parser.semantics.questions.patterns import PatternSet
from parser.semantics.questions.query import Relation, ValueType
from parser.semantics.questions.tokens import COMPARATIVE, OTHER, SUPERLATIVE, VERB, QuestionToken

_WH_SUFFIXES = {"where": ["in", "at"], "when": ["in", "on", "date", "year"]}
_VALUE_TYPES: dict[str, ValueType] = {"where": "location", "when": "time"}


def split_relation(words: Sequence[QuestionToken | str]) -> tuple[QuestionToken | None, str]:
    """Return the content word, if there is one, and the lemmas after it."""
    symbols = VERB, OTHER, SUPERLATIVE, COMPARATIVE
    head = next(
        (word for word in words if isinstance(word, QuestionToken) and word.symbol in symbols), None
    )
    rest = words[words.index(head) + 1 :] if head else words
    return head, " ".join(word.lemma if isinstance(word, QuestionToken) else word for word in rest)


def build_relation(words: Sequence[QuestionToken | str], pattern_set: PatternSet) -> Relation:
    head, suffix = split_relation(words)
    key = f"{head.lemma} {suffix}".strip() if head else suffix
    labels = list(pattern_set.labels.get(key, ()))
    inverse_labels = list(pattern_set.inverse_labels.get(key, ()))
    value_type = _VALUE_TYPES.get(suffix, "any")
    if head is None:
        if not labels and key != "of":  # "Of" matches any property.
            labels = [key]
        is_transitive = key in pattern_set.transitive
        return Relation(tuple(labels), tuple(inverse_labels), (), is_transitive, False, value_type)
    forms = [head.text.lower(), head.lemma]
    if head.symbol == OTHER and suffix == "of":
        labels = [f"{prefix}{form} of" for prefix in ("", "is ") for form in forms]
        inverse_labels = [prefix + form for prefix in ("", "has ", "number of ") for form in forms]
        inverse_labels += pattern_set.inverse_labels.get(head.lemma, ())
        return Relation(tuple(labels), tuple(inverse_labels), tuple(forms))
    if head.symbol != VERB and labels and not suffix:  # "Large" is an area, or else a population.
        return Relation((*labels, head.lemma), is_scale=True)
    if key in pattern_set.transitive:  # "Located in."
        return build_relation(["in"], pattern_set)
    stem = head.lemma.removesuffix("e")
    if head.symbol == VERB or suffix:
        forms += [f"{head.lemma}s", f"{stem}ed", re.sub("y$", "ied", head.lemma)]
    suffixes = _WH_SUFFIXES.get(suffix, [suffix] if suffix else [])
    labels += [*forms, *(f"{form} {word}" for form in forms for word in suffixes)]
    if not suffix:
        inverse_labels += [f"{stem}er", f"{stem}or", *(f"{form} by" for form in forms)]
    return Relation(
        tuple(dict.fromkeys(labels)), tuple(dict.fromkeys(inverse_labels)), value_type=value_type
    )
