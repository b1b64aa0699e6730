"""Abstracts a question to its pattern, in which E, V and X stand for its content words."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from parser.document.sentence import Sentence
from parser.document.word import Word

NAME, VERB, OTHER, NUMBER, SUPERLATIVE, COMPARATIVE = "NAME", "V", "X", "NUM", "EST", "ER"
SLOT_SYMBOLS = NAME, VERB, OTHER, NUMBER, SUPERLATIVE, COMPARATIVE
_PATTERN_SYMBOLS = {NAME: "E", NUMBER: OTHER, SUPERLATIVE: OTHER, COMPARATIVE: OTHER}
_FUNCTION_TAGS = frozenset(["ADP", "CCONJ", "SCONJ", "DET", "PRON", "AUX", "PART"])
_FUNCTION_WORDS = frozenset(
    ["be", "do", "have", "give", "many", "there", "how", "where", "when", "why", "not"]
    + ["in", "on", "by", "through", "about", "over"]  # Often tagged as adverbs when stranded.
)
_NAME_CONNECTORS = frozenset(["of", "the", "de", "la", "van", "von", "del", "-", "&", "."])


class QuestionToken(NamedTuple):
    """`symbol` is one of SLOT_SYMBOLS, or a function word's lemma."""

    symbol: str
    text: str
    lemma: str
    tag: str


def _get_symbol(word: Word, is_cased: bool) -> str:
    lemma, degree = (word.lemma or word.form).lower(), word.feats.get("Degree")
    is_capitalized = is_cased and word.form[0].isupper() and word.form != "I"
    if word.id > 1 and (word.upos == "PROPN" or is_capitalized):
        return NAME
    if word.upos in _FUNCTION_TAGS or lemma in _FUNCTION_WORDS:
        return "I" if lemma == "i" else lemma.replace("’", "'")
    if degree in ("Sup", "Cmp"):
        return SUPERLATIVE if degree == "Sup" else COMPARATIVE
    return {"VERB": VERB, "NUM": NUMBER, "PUNCT": ""}.get(word.upos or "", OTHER)


def extract_tokens(sentence: Sentence) -> list[QuestionToken]:
    """Return a token for each function word and verb, and for each run of other content words."""
    words = list(sentence)
    is_cased = any(word.form.islower() for word in words)
    symbols = [_get_symbol(word, is_cased) for word in words]
    for index, word in enumerate(words):
        previous, following = symbols[index - 1] if index else "", symbols[index + 1 : index + 3]
        if previous == NAME and (symbols[index] == NUMBER or word.form.lower() in _NAME_CONNECTORS):
            if symbols[index] == NUMBER or NAME in following[: 1 + (following[:1] == ["the"])]:
                symbols[index] = NAME
        elif word.form == "-" and previous in (OTHER, NAME):
            symbols[index : index + 2] = [previous] * len(symbols[index : index + 2])
        elif symbols[index] == VERB and word.deprel in ("amod", "compound"):
            symbols[index] = OTHER
    tokens = []
    for symbol, pairs in itertools.groupby(zip(symbols, words, strict=True), lambda pair: pair[0]):
        run = [word for _, word in pairs]
        is_phrase = symbol in (NAME, OTHER, NUMBER)
        for phrase in [run] if is_phrase else [[word] for word in run if symbol]:
            first, last = phrase[0], phrase[-1]
            text = " ".join(sentence[first.id - 1 : last.id].text.split())
            lemma = " ".join([*(word.form for word in phrase[:-1]), last.lemma or last.form])
            tokens.append(QuestionToken(symbol, text, lemma.lower(), first.upos or ""))
    next_symbols = [token.symbol for token in tokens[1:]]
    return [
        token
        for token, next_symbol in itertools.zip_longest(tokens, next_symbols)
        if not (token.tag == "DET" and next_symbol == NAME and token.lemma in ("the", "a"))
    ]


def generate_retaggings(tokens: list[QuestionToken]) -> Iterator[list[QuestionToken]]:
    """Yield `tokens` with one token in another category.

    Taggers are trained on few questions, and often miss the verb in "When did the dynasty end?".
    """
    for index, token in reversed(list(enumerate(tokens))):
        before, after = tokens[:index], tokens[index + 1 :]
        if token.symbol in (VERB, NUMBER, SUPERLATIVE, COMPARATIVE):
            noun = token._replace(symbol=OTHER)
            if before and before[-1].symbol == OTHER:
                noun = _join_tokens(before.pop(), noun)
            if after and after[0].symbol == OTHER:
                noun = _join_tokens(noun, after.pop(0))
            yield [*before, noun, *after]
        elif token.symbol == OTHER:
            (rest, _, last), lemma = token.text.rpartition(" "), token.lemma.rpartition(" ")[2]
            noun = token._replace(text=rest, lemma=rest.lower())
            yield [*before, *[noun] * bool(rest), QuestionToken(VERB, last, lemma, "VERB"), *after]


def generate_name_retaggings(tokens: list[QuestionToken]) -> Iterator[list[QuestionToken]]:
    """Yield `tokens` with one name split, merged, made a noun, or made from other words."""
    for index, token in enumerate(tokens):
        before, after = tokens[:index], tokens[index + 1 :]
        if token.symbol == NAME:
            words = token.text.split()
            for offset in range(len(words) - 1, 0, -1):  # "Is Darth Vader Luke's father?"
                texts = " ".join(words[:offset]), " ".join(words[offset:])
                yield [
                    *before,
                    *(QuestionToken(NAME, text, text.lower(), token.tag) for text in texts),
                    *after,
                ]
            if index:
                yield [*before, token._replace(symbol=OTHER), *after]
        elif token.symbol == OTHER:
            yield [*before, token._replace(symbol=NAME), *after]
        if before and after and before[-1].symbol == after[0].symbol == NAME:  # "Heckler & Koch."
            name = _join_tokens(_join_tokens(before[-1], token), after[0])
            yield [*before[:-1], name._replace(symbol=NAME), *after[1:]]


def _join_tokens(first: QuestionToken, second: QuestionToken) -> QuestionToken:
    lemma = f"{first.text.lower()} {second.lemma}"
    return QuestionToken(OTHER, f"{first.text} {second.text}", lemma, first.tag)


def format_pattern(tokens: list[QuestionToken]) -> str:
    symbols = [_PATTERN_SYMBOLS.get(token.symbol, token.symbol) for token in tokens]
    pairs = itertools.pairwise(["", *symbols])
    return " ".join(symbol for previous, symbol in pairs if not symbol == previous == OTHER)
