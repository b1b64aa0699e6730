"""The CoNLL 2018 scores, with tables by relation and by arc length."""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from parser.corpus.annotations import Annotations
from parser.corpus.batch import Batch
from parser.corpus.scan import DEPREL, FEATS, LEMMA, UPOS, XPOS
from parser.evaluation.alignment import (
    align_words,
    check_same_text,
    compute_character_spans,
    count_matching_spans,
)
from parser.evaluation.enhanced import ROOT, count_edges, read_enhanced_edges
from parser.kernels.arrays import BoolArray, IntArray, UInt64Array
from parser.kernels.hash_table import HashIndex
from parser.kernels.string_array import StringArray, hash_pairs

_FUNCTION_RELATIONS = ["aux", "case", "cc", "clf", "cop", "det", "mark"]
_CONTENT_RELATIONS = """acl advcl advmod amod appos ccomp compound conj csubj dep discourse
    dislocated expl fixed flat goeswith iobj list nmod nsubj nummod obj obl orphan parataxis
    reparandum root vocative xcomp""".split()  # noqa: SIM905
_UNIVERSAL_FEATURES = """Abbr Animacy Aspect Case Definite Degree Evident Foreign Gender Mood
    NumType Number Person Polarity Polite Poss PronType Reflex Tense VerbForm Voice
    """.split()  # noqa: SIM905
_PENN_PUNCTUATION = ["``", "''", ",", ".", ":", "PU"]
_LENGTH_BUCKETS = {"root": 0, "1": 1, "2": 2, "3-6": 6, "7+": np.inf}
_UNALIGNED = -2
_CONDITION_DESCRIPTIONS = {
    "tags": "parsed from gold sentences, words and tags",
    "tokens": "parsed from gold sentences and words",
    "text": "parsed from raw text",
    "predicted": "read from a file of predictions",
}


@dataclasses.dataclass(frozen=True)
class Score:
    """Counts for one metric, and the percentages derived from them."""

    gold: int
    predicted: int
    correct: int

    @property
    def precision(self) -> float:
        return 100 * (self.correct / max(self.predicted, 1))

    @property
    def recall(self) -> float:
        return 100 * (self.correct / max(self.gold, 1))

    @property
    def f1(self) -> float:
        return 100 * (2 * self.correct / max(self.gold + self.predicted, 1))

    def to_dict(self) -> dict[str, float]:
        percentages = {name: getattr(self, name) for name in ("precision", "recall", "f1")}
        return percentages | dataclasses.asdict(self)


@dataclasses.dataclass(frozen=True)
class Scores:
    """The result of `evaluate`. Scores are percentages.

    Attributes:
        uas: The unlabelled attachment score (F1).
        las: The labelled attachment score (F1).
        words: The number of gold words scored.
        metrics: The CoNLL 2018 metrics by lowercase name, each with `precision`, `recall`, `f1`
            and the counts `gold`, `predicted` and `correct`. `elas` and `eulas` are included if
            both sides have enhanced dependencies.
        by_relation: Such a score for each universal relation.
        by_length: Such a score for each range of arc lengths.
        condition: The model's input (`tags`, `tokens` or `text`), or `predicted` for a file.
        punctuation: Whether punctuation was scored.
        omitted_metrics: The names in `metrics` that depend on annotation that the model did not
            predict. `str` and `to_dict` omit them.
    """

    uas: float
    las: float
    words: int
    metrics: dict[str, Score] = dataclasses.field(repr=False)
    by_relation: dict[str, Score] = dataclasses.field(repr=False)
    by_length: dict[str, Score] = dataclasses.field(repr=False)
    punctuation: bool = dataclasses.field(default=True, repr=False)
    condition: str = dataclasses.field(default="predicted", compare=False)
    omitted_metrics: frozenset[str] = dataclasses.field(
        default=frozenset(), repr=False, compare=False
    )

    def to_dict(self) -> dict[str, Any]:
        """Convert to the object that `evaluate --json` prints.

        Returns:
            The attributes as JSON-compatible values, without the `omitted_metrics`.
        """
        tables = {
            "metrics": self._get_reported_metrics(),
            "by_relation": self.by_relation,
            "by_length": self.by_length,
        }
        summary = {
            name: getattr(self, name)
            for name in ("uas", "las", "words", "condition", "punctuation")
        }
        return summary | {
            name: {key: score.to_dict() for key, score in table.items()}
            for name, table in tables.items()
        }

    def _get_reported_metrics(self) -> dict[str, Score]:
        return {
            name: score for name, score in self.metrics.items() if name not in self.omitted_metrics
        }

    def __str__(self) -> str:
        lines = [f"UAS {self.uas:.2f}  LAS {self.las:.2f}  ({self.words:,} words)"]
        punctuation = "included" if self.punctuation else "excluded"
        lines.append(
            f"Condition: {_CONDITION_DESCRIPTIONS[self.condition]}; punctuation {punctuation}"
        )
        tables = {
            "metric": self._get_reported_metrics(),
            "relation": self.by_relation,
            "arc length": self.by_length,
        }
        for title, table in tables.items():
            lines += ["", f"{title:<14}{'gold':>9}{'precision':>11}{'recall':>9}{'F1':>9}"]
            lines += [
                f"{name:<14}{row.gold:>9}{row.precision:>11.2f}{row.recall:>9.2f}{row.f1:>9.2f}"
                for name, row in table.items()
            ]
        return "\n".join(lines)


def _hash_strings(strings: list[str]) -> UInt64Array:
    return StringArray.from_strings(strings).compute_hashes()


def _hash_normalized(
    column: StringArray, normalize: Callable[[str], str]
) -> tuple[UInt64Array, list[str]]:
    types = HashIndex(column.compute_hashes())
    strings = list(map(normalize, column.take(types.first_indices).to_list()))
    return _hash_strings(strings)[types.ids], strings


def _filter_universal_features(features: str) -> str:
    kept = (item for item in features.split("|") if item.split("=")[0] in _UNIVERSAL_FEATURES)
    return "|".join(sorted(kept))


class _HashedWords:
    """One side of a comparison, as a hash per word and column."""

    def __init__(self, annotations: Annotations) -> None:
        batch = annotations.batch
        heads, starts = annotations.get_heads(), np.repeat(batch.offsets[:-1], batch.lengths)
        self.heads = np.where(heads > 0, starts + heads - 1, ROOT)
        self.relations, self.relation_names = _hash_normalized(
            annotations.get_column(DEPREL), lambda relation: relation.split(":")[0]
        )
        self.features, _ = _hash_normalized(
            annotations.get_column(FEATS), _filter_universal_features
        )
        self.lemmas, self.upos, self.xpos = (
            annotations.get_column(column).compute_hashes() for column in (LEMMA, UPOS, XPOS)
        )
        distances = np.where(heads > 0, np.abs(self.heads - np.arange(batch.word_count)), 0)
        self.lengths = np.searchsorted(list(_LENGTH_BUCKETS.values()), distances)
        self.is_content = np.isin(self.relations, _hash_strings(_CONTENT_RELATIONS))
        self.is_punctuation = np.isin(self.upos, _hash_strings(["PUNCT"]))
        self.is_punctuation |= np.isin(self.xpos, _hash_strings(_PENN_PUNCTUATION))

    def hash_function_words(self, gold_indices: IntArray) -> UInt64Array:
        """Return one hash per word of its function-word children and their tags."""
        children = np.isin(self.relations, _hash_strings(_FUNCTION_RELATIONS)) & (
            self.heads != ROOT
        )
        tags = self.relations ^ (self.upos >> 1) ^ (self.features >> 2)
        hashes = hash_pairs(tags.astype(np.uint64), gold_indices)
        sums = np.zeros(len(hashes), np.uint64)
        np.add.at(sums, self.heads[children], (hashes * (hashes >> 32 | 1))[children])
        return sums


def find_correct_arcs(gold: Annotations, predicted: Annotations) -> BoolArray:
    """Return which words have the correct head and relation. Both sides have the same words."""
    gold_words, predicted_words = _HashedWords(gold), _HashedWords(predicted)
    is_correct: BoolArray = (gold_words.heads == predicted_words.heads) & (
        gold_words.relations == predicted_words.relations
    )
    return is_correct


def _align_batches(gold: Batch, predicted: Batch) -> tuple[IntArray, dict[str, Score]]:
    spans = compute_character_spans(gold), compute_character_spans(predicted)
    check_same_text(gold, predicted, *spans)
    pairs, metrics = align_words(gold, predicted, *spans), {}
    for name in "tokens", "sentences":
        sides = [getattr(side, name) for side in spans]
        metrics[name] = Score(len(sides[0]), len(sides[1]), count_matching_spans(*sides))
    return pairs, metrics | {"words": Score(gold.word_count, predicted.word_count, len(pairs))}


def compare_segments(gold: Batch, predicted: Batch) -> dict[str, Score]:
    """Score tokens, sentences and words, which requires no trees."""
    return _align_batches(gold, predicted)[1]


def compare_annotations(
    gold_annotations: Annotations, predictions: Annotations, punctuation: bool = True
) -> Scores:
    gold, predicted = gold_annotations.batch, predictions.batch
    pairs, metrics = _align_batches(gold, predicted)
    gold_words, predicted_words = _HashedWords(gold_annotations), _HashedWords(predictions)
    gold_ids, predicted_ids = pairs.T
    gold_indices = np.full(predicted.word_count + 1, _UNALIGNED)
    gold_indices[predicted_ids], gold_indices[ROOT] = gold_ids, ROOT
    predicted_words.is_punctuation[predicted_ids] = gold_words.is_punctuation[gold_ids]
    is_gold_scored, is_predicted_scored = (
        ~gold_words.is_punctuation | punctuation,
        ~predicted_words.is_punctuation | punctuation,
    )

    def compute_score(
        is_correct: BoolArray | bool,
        gold_mask: BoolArray | bool = True,
        predicted_mask: BoolArray | bool = True,
    ) -> Score:
        gold_mask, predicted_mask = gold_mask & is_gold_scored, predicted_mask & is_predicted_scored
        return Score(
            int(gold_mask.sum()),
            int(predicted_mask.sum()),
            int((is_correct & gold_mask[gold_ids]).sum()),
        )

    def compare_column(column: str) -> BoolArray:
        equal: BoolArray = (
            getattr(gold_words, column)[gold_ids] == getattr(predicted_words, column)[predicted_ids]
        )
        return equal

    is_attached = gold_words.heads[gold_ids] == gold_indices[predicted_words.heads[predicted_ids]]
    is_labeled = is_attached & compare_column("relations")
    lemmas = compare_column("lemmas") | (gold_words.lemmas[gold_ids] == _hash_strings(["_"]))
    function_word_hashes = gold_words.hash_function_words(np.arange(gold.word_count))[gold_ids]
    morphology = (
        function_word_hashes
        == predicted_words.hash_function_words(gold_indices[:-1])[predicted_ids]
    )
    morphology &= compare_column("upos") & compare_column("features")
    content = gold_words.is_content, predicted_words.is_content
    metrics |= {
        "upos": compute_score(compare_column("upos")),
        "xpos": compute_score(compare_column("xpos")),
        "ufeats": compute_score(compare_column("features")),
        "alltags": compute_score(
            compare_column("upos") & compare_column("xpos") & compare_column("features")
        ),
        "lemmas": compute_score(lemmas),
        "uas": compute_score(is_attached),
        "las": compute_score(is_labeled),
        "clas": compute_score(is_labeled, *content),
        "mlas": compute_score(is_labeled & morphology, *content),
        "blex": compute_score(is_labeled & lemmas, *content),
    }
    metrics |= _compare_enhanced_graphs(
        gold_annotations, predictions, gold_indices, is_gold_scored, is_predicted_scored
    )
    names = sorted({*gold_words.relation_names, *predicted_words.relation_names})
    rows = [
        (
            name,
            compute_score(
                is_labeled,
                gold_words.relations == relation_hash,
                predicted_words.relations == relation_hash,
            ),
        )
        for name, relation_hash in zip(names, _hash_strings(names), strict=True)
    ]
    rows.sort(key=lambda row: -row[1].gold)
    by_relation = {name: row for name, row in rows if row.gold or row.predicted}
    by_length = {
        name: compute_score(
            is_labeled & compare_column("lengths"),
            gold_words.lengths == bucket,
            predicted_words.lengths == bucket,
        )
        for bucket, name in enumerate(_LENGTH_BUCKETS)
    }
    uas, las = metrics["uas"], metrics["las"]
    return Scores(uas.f1, las.f1, las.gold, metrics, by_relation, by_length, punctuation)


def _compare_enhanced_graphs(
    gold: Annotations,
    predicted: Annotations,
    gold_indices: IntArray,
    is_gold_scored: BoolArray,
    is_predicted_scored: BoolArray,
) -> dict[str, Score]:
    """Return ELAS and EULAS, or {} unless both sides have enhanced dependencies."""
    predicted_edges = read_enhanced_edges(predicted)
    gold_edges = predicted_edges and read_enhanced_edges(gold)
    if not gold_edges:
        return {}
    identity, metrics = np.append(np.arange(gold.batch.word_count), ROOT), {}
    for name, with_subtypes in ("elas", True), ("eulas", False):
        expected = count_edges(gold_edges, identity, is_gold_scored, with_subtypes)
        actual = count_edges(predicted_edges, gold_indices, is_predicted_scored, with_subtypes)
        # udeval counts every matching pair, also among edges that differ only in their subtypes.
        correct = sum(count * actual[edge] for edge, count in expected.items())
        metrics[name] = Score(expected.total(), actual.total(), correct)
    return metrics
