"""Stops the default model from parsing text that is plainly not English.

A vocabulary lookup clears nearly all input, so the language identifier is seldom loaded.
"""

import functools
import itertools
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
lazy from py3langid import langid

from parser.corpus.batch import Batch
from parser.corpus.scan import FORM
from parser.errors import InputError
from parser.pipeline.languages import DEFAULT_TREEBANKS, get_language_name
from parser.pipeline.lookup import DEFAULT_LANGUAGE, list_models

_VOCABULARY_SIZE = 8000
_QUICK_SAMPLE_WORDS = 12
_SAMPLE_SENTENCES, _SAMPLE_WORDS = 40, 60  # Per batch, and per sentence.
_MAX_CHARACTERS = 200  # Of a word, which in a script without spaces may be a whole sentence.
_MIN_ENGLISH_FRACTION = 0.4  # Of the words that are not names.
_MIN_WORDS = 3  # Fewer may be a foreign name or a loan phrase.
_MAX_ENGLISH_PROBABILITY = 0.01
_MIN_FOREIGN_RECORDS = 3
_QUOTATION = re.compile(r'"[^"]*"|“[^”]*”|«[^»]*»|\([^)]*\)')
_WORD = re.compile(r"[^\W\d_][^\d@#/]*")  # Not a number, an address or a hashtag.
_LETTERS = re.compile(r"[^\W\d_]+")
_LANGUAGE_ALIASES = {"no": "nb"}
_NO_LANGUAGE = "zxx"


class LanguageCheck:
    def __init__(self, frequent_words: Sequence[str]) -> None:
        words = frequent_words[:_VOCABULARY_SIZE]
        self._vocabulary = {word.lower() for word in words if word.isalpha()}

    def check_batch(self, batch: Batch, is_collection: bool) -> None:
        """With `is_collection`, the batch has records or items, and one of them is no cause."""
        if not batch.word_count or self._is_mostly_english(batch):
            return
        forms = batch.get_column(FORM)
        sentences = np.arange(
            0, batch.sentence_count, -(-batch.sentence_count // _SAMPLE_SENTENCES)
        )
        texts = [
            " ".join(word[:_MAX_CHARACTERS] for word in forms.take(words[:_SAMPLE_WORDS]).to_list())
            for words in map(
                np.arange, batch.offsets[sentences], batch.offsets[sentences + 1], strict=True
            )
        ]
        documents = batch.origin.document_ids[sentences] if batch.origin else sentences
        if is_collection:
            foreign = itertools.compress(documents.tolist(), map(self._lacks_english, texts))
            if len(set(foreign)) < _MIN_FOREIGN_RECORDS:
                return
        text = " ".join(texts)
        if self._lacks_english(text) and (code := _identify_language(text)):
            raise InputError(_describe_language(code), batch.chunk.name)

    def _is_mostly_english(self, batch: Batch) -> bool:
        """A quick test on a few words, which every call pays for."""
        lines = batch.index.word_lines[:: -(-batch.word_count // _QUICK_SAMPLE_WORDS)]
        balance, data = 0, batch.chunk.data
        for start, end in batch.index.bounds[lines, FORM : FORM + 2].tolist():
            word = data[start : end - 1].decode()
            if word.lower() in self._vocabulary:
                balance += 1
            elif word.isascii():
                balance -= word.islower()
            else:
                balance -= len(word)
        return balance > 0

    def _lacks_english(self, text: str) -> bool:
        unquoted = _QUOTATION.sub(" ", text)
        text = unquoted if _LETTERS.search(unquoted) else text
        counts, has_names = Counter[bool](), not text.isupper()
        for word in text.split():
            if unspaced_count := _count_unspaced_words(word):
                counts[False] += unspaced_count
            elif _WORD.fullmatch(word) and not (has_names and word[0].isupper()):
                counts[word.lower() in self._vocabulary] += 1
        return counts[False] >= _MIN_WORDS and counts[True] < _MIN_ENGLISH_FRACTION * counts.total()


def _count_unspaced_words(run: str) -> int:
    """Estimate the words in a run of a script that may have no spaces, such as Chinese or Thai."""
    letters = [letter for letter in run if unicodedata.category(letter) == "Lo"]
    wide_count = sum(unicodedata.east_asian_width(letter) == "W" for letter in letters)
    return wide_count + math.ceil((len(letters) - wide_count) / 5)


@functools.cache
def _load_identifier() -> Any:
    return langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE, norm_probs=True)


def _identify_language(text: str) -> str | None:
    """Return the most probable language, or None if the text may be English."""
    ranking = {_LANGUAGE_ALIASES.get(code, code): p for code, p in _load_identifier().rank(text)}
    best = next(iter(ranking))
    if best == _NO_LANGUAGE or ranking[DEFAULT_LANGUAGE] > _MAX_ENGLISH_PROBABILITY:
        return None
    # A variety without a treebank, such as Wu, gives way to a close language that has one.
    close_codes = (code for code in ranking if ranking[code] > ranking[best] / 10)
    return next((code for code in close_codes if code in DEFAULT_TREEBANKS), best)


def _describe_language(code: str) -> str:
    name, advice = repr(code), "train a model for it and give --model FILE"
    if code in DEFAULT_TREEBANKS:
        name, advice = get_language_name(DEFAULT_TREEBANKS[code]), f"give --model {code}"
        if code not in list_models():
            advice = f"run `cubeparse models build {code}`, then {advice}"
    return (
        f"the input seems to be {name}, and the default model is English; {advice}, or --model en "
        'to parse it as English (in Python, Parser.load("CODE"))'
    )
