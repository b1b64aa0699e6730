"""Builds a query by filling the slots of the matched patterns with the question's words."""

import itertools
import re
from collections import Counter

from parser.constituency.trees import Tree
from parser.errors import InputError
from parser.semantics.numerals import parse_integer, parse_number
from parser.semantics.questions.patterns import ENTITY, Pattern, PatternSet
from parser.semantics.questions.query import (
    CLASS_WORD,
    IDENTITY_WORD,
    QuestionQuery,
    Ranking,
    Relation,
    Statement,
    ValueComparison,
    Variable,
)
from parser.semantics.questions.relations import build_relation, split_relation
from parser.semantics.questions.tokens import (
    NUMBER,
    SLOT_SYMBOLS,
    SUPERLATIVE,
    QuestionToken,
    format_pattern,
)

_LOCAL_VARIABLES = "?other", "?third"
_PRONOUNS = frozenset(["they", "he", "she"])
# A slot's value is its token, or the terms that its phrase stands for.
type Slots = dict[str, QuestionToken | list[str]]


class SlotFiller:
    """Builds the query for one parse of `tokens`."""

    def __init__(
        self, pattern_set: PatternSet, patterns: list[Pattern], tokens: list[QuestionToken]
    ) -> None:
        self._pattern_set, self._patterns, self._tokens = pattern_set, patterns, tokens
        self._query = QuestionQuery(format_pattern(tokens))
        self._offset, self._variable_indices = 0, itertools.count(1)
        self._untyped: dict[str, str] = {}  # Variables whose noun is one of `anything`.
        self._used_tokens: set[QuestionToken] = set()
        self._quantity_keys: dict[Statement, str] = {}

    def build_query(self, tree: Tree) -> QuestionQuery | None:
        """Return None if the question compares something that is not a number."""
        query = self._query
        match = re.search(r"\?\w+", str(self._get_pattern(tree).meaning))
        query.answer = Variable(match[0] if match and match[0] not in _LOCAL_VARIABLES else "?it")
        for term in self._fill_phrase(tree, query.answer):
            if isinstance(term, Variable):
                query.answer = term
            else:  # "Who is Goethe?"
                query.statements.append(Statement(term, "is a", query.answer, Relation(("type",))))
        # "In the world" restricts nothing, but "all people" needs its class after all.
        unrestricted = self._untyped.keys() - {query.answer}
        query.statements = [item for item in query.statements if item.object not in unrestricted]
        if not query.statements and (noun := self._untyped.get(query.answer)):
            query.statements.append(
                Statement(query.answer, CLASS_WORD, noun, Relation(classes=(noun,)))
            )
        if query.ranking:
            self._resolve_ranked_entity(query.ranking)
        if query.kind == "count":
            self._look_up_stored_quantity()
        terms = {term for subject, _, other in query.triples for term in (subject, other)}
        terms.update(comparison.right for comparison in query.comparisons)
        query.unused_words = [
            (token.text, token.lemma)
            for token in self._tokens[1:]
            if token.symbol in SLOT_SYMBOLS
            and token not in self._used_tokens
            and token.text not in terms
            and token.lemma not in self._pattern_set.anything
        ]
        operands = (right for *_, right in query.comparisons if not isinstance(right, Variable))
        is_comparable = all(parse_number(operand) is not None for operand in operands)
        return query if is_comparable and query.statements else None

    def _look_up_stored_quantity(self) -> None:
        """Make "how many inhabitants" ask for a number that is stored, instead of a count."""
        query = self._query
        match [item for item in query.statements if query.answer in (item.subject, item.object)]:
            case [statement] if statement.subject == query.answer:
                labels = self._pattern_set.quantities.get(self._quantity_keys.get(statement, ""))
                if labels:
                    inverse_labels = (*statement.relation.inverse_labels, *labels)
                    relation = statement.relation._replace(inverse_labels=inverse_labels)
                    query.statements[query.statements.index(statement)] = statement._replace(
                        relation=relation
                    )
                    query.kind = "list"
                    query.amounts.add(query.answer)

    def _get_pattern(self, tree: Tree) -> Pattern:
        return self._patterns[int(tree[0].label()[1:])]

    def _create_variable(self) -> Variable:
        return Variable(f"?x{next(self._variable_indices)}")

    def _read_token(self) -> QuestionToken:
        self._offset += 1
        return self._tokens[self._offset - 1]

    def _fill_phrase(self, tree: Tree, topic: str) -> list[str]:
        """Add what the phrase says about `topic`, and return the terms that it stands for."""
        if not tree[0].label().startswith("_"):
            token = self._read_token()
            # "Which writers died where they were born?"
            return [self._query.answer if token.text in _PRONOUNS else token.text]
        pattern, query = self._get_pattern(tree), self._query
        query.patterns_used.append(pattern.name)
        directives = {
            fields[0]: fields[1:]
            for item_type, fields in pattern.meaning
            if item_type == "directive"
        }
        slots = self._fill_slots(tree[0], topic, directives)
        for name in _LOCAL_VARIABLES:
            if name in str(pattern.meaning):
                slots[name] = [self._create_variable()]
        for item_type, fields in pattern.meaning:
            if item_type == "kind":
                query.kind = "count" if fields == ["count"] else "yes/no"
            elif item_type == "triple":
                sides = (_get_terms(fields[side], slots, topic) for side in (0, 2))
                for subject, other in itertools.product(*sides):
                    self._add_statement(subject, fields[1], other, slots, fields[2])
            elif item_type == "condition":
                self._add_condition(fields, slots, topic)
        if "same" in directives:
            self._unify_terms(*(_get_terms(name, slots, topic)[0] for name in directives["same"]))
        names = directives.get("is", ())
        return [term for name in names for term in _get_terms(name, slots, topic)] or [topic]

    def _fill_slots(self, tree: Tree, topic: str, directives: dict[str, list[str]]) -> Slots:
        slots: Slots = {}
        label_counts, subjects = Counter[str](), [topic]
        for child in tree:
            if isinstance(child, str):
                self._read_token()
                continue
            label_counts[label := child.label()] += 1
            names = [f"{label}{label_counts[label]}", *[label] * (label_counts[label] == 1)]
            value: QuestionToken | list[str]
            if isinstance(child[0], str):
                value = self._read_token()
            elif label == ENTITY:
                is_topic = len(directives.get("is", ())) == 1 and directives["is"][0] in names
                value = self._fill_entity(child, topic if is_topic else self._create_variable())
            else:
                start, value = self._offset, subjects
                for subject in subjects:  # Each subject reads the same tokens.
                    self._offset = start
                    self._fill_phrase(child, subject)
            slots |= dict.fromkeys(names, value)
            if set(names) & set(directives.get("about", ())) and isinstance(value, list):
                subjects = value
        return slots

    def _fill_entity(self, tree: Tree, topic: str) -> list[str]:
        """Fill an E. A superlative in it ranks only what the phrase itself describes."""
        statements, start = self._query.statements, len(self._query.statements)
        ranking, terms = self._query.ranking, self._fill_phrase(tree, topic)
        if self._query.ranking is not ranking and not any(item.is_ranked for item in statements):
            statements[start:] = [item._replace(is_ranked=True) for item in statements[start:]]
        return terms

    def _resolve_ranked_entity(self, ranking: Ranking) -> None:
        query = self._query
        pairs = ((item.subject, item.object) for item in query.statements)
        entities = (term for pair in pairs if ranking.variable in pair for term in pair)
        entity = next((term for term in entities if term != ranking.variable), query.answer)
        if entity == query.answer and query.kind == "list":
            return
        if not any(item.is_ranked for item in query.statements):
            query.statements = [item._replace(is_ranked=True) for item in query.statements]
        if not isinstance(entity, Variable):  # "Is the Po the longest river?" ranks every river.
            name, entity = entity, self._create_variable()
            self._replace_term(name, entity)
            query.statements.append(Statement(name, IDENTITY_WORD, entity, Relation()))
        query.ranking = ranking._replace(entity=entity)

    def _replace_term(self, old: str, new: str) -> None:
        statements = self._query.statements
        statements[:] = [statement.replace_term(old, new) for statement in statements]

    def _unify_terms(self, first: str, second: str) -> None:
        old, new = (first, second) if isinstance(first, Variable) else (second, first)
        statements = self._query.statements
        if not isinstance(old, Variable):  # "Is Goethe German?"
            relation = build_relation(["is"], self._pattern_set)
            statements.append(Statement(first, "is", second, relation))
        elif any(item.is_ranked and old in (item.subject, item.object) for item in statements):
            statements.append(Statement(new, IDENTITY_WORD, old, Relation()))
        else:
            self._replace_term(old, new)

    def _add_condition(self, fields: list[str], slots: Slots, topic: str) -> None:
        query, is_amount = self._query, "amount" in fields
        fields = [field for field in fields if field != "amount"]
        word = slots.get(fields[-2])
        if not isinstance(word, QuestionToken):
            raise InputError(f"a pattern's condition needs a word in the slot {fields[-2]}")
        if len(fields) == 2 and query.ranking:
            return  # A query has one ranking, so this word stays unused.
        self._used_tokens.add(word)
        is_lower = bool({word.text.lower(), word.lemma} & self._pattern_set.lower)
        variable = Variable(_get_terms(fields[0 if len(fields) == 3 else 1], slots, topic)[0])
        if len(fields) == 2:
            number = slots.get(NUMBER)
            limit = parse_integer(number.text) if isinstance(number, QuestionToken) else None
            if limit and isinstance(number, QuestionToken):
                self._used_tokens.add(number)
            query.ranking = Ranking(variable, not is_lower, limit or 1)
        else:
            operator = "<" if is_lower else ">"
            if fields[1] == SUPERLATIVE:  # "At least", and "at most".
                operator = ">=" if is_lower else "<="
            other = _get_terms(fields[2], slots, topic)[0]
            query.comparisons.append(ValueComparison(variable, operator, other))
            if is_amount and isinstance(other, Variable):
                query.amounts.add(other)
        if is_amount:
            query.amounts.add(variable)

    def _add_statement(
        self, subject: str, template: str, other: str, slots: Slots, object_slot: str
    ) -> None:
        statements = self._query.statements
        if template == CLASS_WORD:
            noun = slots.get(object_slot)
            classes = (noun.text, noun.lemma) if isinstance(noun, QuestionToken) else (other,)
            if classes[-1] in self._pattern_set.anything:
                self._untyped[subject] = classes[-1]
            else:
                statements.append(Statement(subject, CLASS_WORD, other, Relation(classes=classes)))
            return
        values = (
            slots.get(word) if word.rstrip("0123456789").isupper() else word
            for word in template.split()
        )
        # An optional slot may be empty.
        words = [value for value in values if isinstance(value, QuestionToken | str)]
        self._used_tokens.update(
            word for word in words if isinstance(word, QuestionToken) and word.symbol != SUPERLATIVE
        )
        text = " ".join(word.text if isinstance(word, QuestionToken) else word for word in words)
        statements.append(Statement(subject, text, other, build_relation(words, self._pattern_set)))
        head, suffix = split_relation(words)
        if head:
            self._quantity_keys[statements[-1]] = f"{head.lemma} {suffix}".removesuffix(" of")


def _get_terms(name: str, slots: Slots, topic: str) -> list[str]:
    value = slots.get(name, [topic if name.startswith("?") else name])
    return [value.text] if isinstance(value, QuestionToken) else value
