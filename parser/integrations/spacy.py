"""`nlp.add_pipe("cubeparse")`: tags, lemmas, sentences and trees on spaCy's own tokens.

spaCy finds the factory through the package's entry point.
"""

import bisect
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.attrs import DEP, HEAD, LEMMA, MORPH, POS, TAG  # type: ignore[import-not-found]
from spacy.language import Language
from spacy.parts_of_speech import IDS as PARTS_OF_SPEECH  # type: ignore[import-not-found]
from spacy.scorer import Scorer
from spacy.tokens import Doc, Span
from spacy.training import Example

from parser.api.parser import Parser
from parser.document.noun_chunks import find_noun_chunks
from parser.document.sentence import Sentence
from parser.document.word import Word

_MODEL_FILE = "cubeparse.model"
_ATTRIBUTES = [HEAD, DEP, POS, TAG, MORPH, LEMMA]
_FIRST_TAG_ATTRIBUTE = _ATTRIBUTES.index(POS)
_IS_START, _IS_UNSET = 1, 0  # Values of SENT_START.

type _TagCache = dict[tuple[object, ...], tuple[int, ...]]


class Component:
    def __init__(self, model: str | None, beam: int | None, overwrite: bool) -> None:
        self._model, self._beam, self._overwrite = model, beam, overwrite
        self._parser: Parser | None = None

    @property
    def parser(self) -> Parser:
        """Loaded on first use: a saved pipeline has its own copy, which `from_disk` loads."""
        if self._parser is None:
            self._parser = Parser.load(self._model)
        return self._parser

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for batch in spacy.util.minibatch(docs, batch_size):
            groups = list(map(_group_words, batch, self._predict_starts(batch), strict=True))
            word_lists = (list(words.values()) for group in groups for words in group)
            parsed = self.parser.pipe(word_lists, threads=1, beam=self._beam)
            cache: _TagCache = {}
            for doc, group in zip(batch, groups, strict=True):
                if group:
                    sentences = [(list(words), next(parsed)) for words in group]
                    _set_annotations(doc, sentences, cache, self._overwrite)
                doc.noun_chunks_iterator = iterate_noun_chunks
                yield doc

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        """Return the scores that spaCy's own parser, tagger and lemmatizer report."""
        examples = list(examples)

        def get_relation(token: Any, _: str) -> str:
            return str(token.dep_).lower()

        def get_morphology(token: Any, _: str) -> int:
            return int(token.morph.key)

        scores = Scorer.score_spans(examples, "sents", has_annotation=_has_sentences)
        scores |= Scorer.score_deps(examples, "dep", getter=get_relation, ignore_labels=("punct",))
        scores |= Scorer.score_token_attr(examples, "morph", getter=get_morphology)
        for attribute in "pos", "tag", "lemma":
            scores |= Scorer.score_token_attr(examples, attribute)
        return scores

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(exist_ok=True)
        self.parser.save(Path(path, _MODEL_FILE))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Component:
        if Path(path).exists():  # Otherwise the config's `model` is the only record of it.
            self._parser = Parser.load(Path(path, _MODEL_FILE))
        return self

    def _predict_starts(self, docs: list[Doc]) -> list[list[int]]:
        """Return the offsets at which sentences start, for each doc with an unset boundary."""
        texts = ["" if doc.to_array("SENT_START").all() else doc.text for doc in docs]
        if not any(texts):
            return [[] for _ in docs]
        return [[item.start for item in document] for document in self.parser.split_all(texts)]


@Language.factory(
    "cubeparse",
    default_config={"model": None, "beam": None, "overwrite": True},
    assigns=[f"token.{name}" for name in ("head", "dep", "pos", "tag", "morph", "lemma")]
    + ["doc.sents"],
    default_score_weights={"dep_uas": 0.5, "dep_las": 0.5},
)
def make_component(
    nlp: Language, name: str, model: str | None, beam: int | None, overwrite: bool
) -> Component:
    # For docs that are copied or deserialized.
    nlp.vocab.get_noun_chunks = iterate_noun_chunks  # type: ignore[assignment]
    return Component(model, beam, overwrite)


def iterate_noun_chunks(doclike: Doc | Span) -> Iterator[tuple[int, int, int]]:
    """spaCy's `noun_chunks` iterator, for Universal Dependencies relations."""
    tokens = [token for token in doclike if not token.is_space]
    if tokens and not doclike.doc.has_annotation("DEP"):
        raise ValueError("noun_chunks needs a parsed doc; run the cubeparse component first")
    label = doclike.vocab.strings.add("NP")
    indices = {token.i: index for index, token in enumerate(tokens)}
    heads = [-1 if token.head.i == token.i else indices.get(token.head.i, -1) for token in tokens]
    tags, relations = [token.pos_ for token in tokens], [token.dep_ for token in tokens]
    for start, end in find_noun_chunks(tags, heads, relations):
        yield tokens[start].i, tokens[end - 1].i + 1, label


def _has_sentences(doc: Doc) -> bool:
    return bool(doc.has_annotation("SENT_START"))


def _group_words(doc: Doc, predicted_starts: list[int]) -> list[dict[int, str]]:
    """Return each sentence's forms by token index. Boundaries that are already set are kept."""
    rows = doc.to_array(["ORTH", "IDX", "SENT_START"]).tolist()
    offsets = [offset for _, offset, _ in rows]
    # A token may start with invisible characters, which precede the predicted start.
    predicted = {bisect.bisect_right(offsets, start) - 1 for start in predicted_starts}
    sentences: list[dict[int, str]] = [{}]
    for index, (orth, _, flag) in enumerate(rows):
        if flag == _IS_START or (flag == _IS_UNSET and index in predicted):
            sentences.append({})
        if form := " ".join(doc.vocab.strings[orth].split()):
            sentences[-1][index] = form
    return [words for words in sentences if words]


def _set_annotations(
    doc: Doc, sentences: list[tuple[list[int], Sentence]], cache: _TagCache, overwrite: bool
) -> None:
    """`cache` has spaCy's ids for each combination of tags, which are slow to look up."""
    add_string = doc.vocab.strings.add
    rows: list[Any] = [None] * len(doc)
    for indices, sentence in sentences:
        for index, word in zip(indices, sentence, strict=True):
            key = word.upos, word.xpos, tuple(word.feats.items()), word.head and word.deprel
            if key not in cache:
                cache[key] = _look_up_tags(doc, word)
            distance = indices[word.head - 1] - index if word.head else 0
            rows[index] = distance % 2**64, *cache[key], add_string(word.lemma or word.form)
    if None in rows:
        _attach_spaces(doc, rows)
    values = np.array(rows, np.uint64)
    if not overwrite:
        existing = doc.to_array(_ATTRIBUTES[_FIRST_TAG_ATTRIBUTE:])
        np.copyto(values[:, _FIRST_TAG_ATTRIBUTE:], existing, where=existing != 0)
    doc.from_array(_ATTRIBUTES, values)  # type: ignore[arg-type]


def _look_up_tags(doc: Doc, word: Word) -> tuple[int, ...]:
    return (
        doc.vocab.strings.add((word.deprel or "dep") if word.head else "ROOT"),
        PARTS_OF_SPEECH.get(word.upos, PARTS_OF_SPEECH["X"]),
        doc.vocab.strings.add(word.xpos or word.upos or ""),
        doc.vocab.morphology.add(dict(word.feats)),
    )


def _attach_spaces(doc: Doc, rows: list[Any]) -> None:
    """Attach white space to the previous word or, if it starts a sentence, to the next one."""
    add_string = doc.vocab.strings.add
    tags = PARTS_OF_SPEECH["SPACE"], add_string("_SP"), doc.vocab.morphology.add({})
    is_space = [row is None for row in rows]
    for are_spaces, run in itertools.groupby(range(len(rows)), is_space.__getitem__):
        indices = list(run)
        head = indices[0] - 1
        for index in indices if are_spaces else ():
            if (head < 0 or doc[index].is_sent_start) and indices[-1] + 1 < len(rows):
                head = indices[-1] + 1
            rows[index] = (head - index) % 2**64, add_string("dep"), *tags, doc[index].orth
