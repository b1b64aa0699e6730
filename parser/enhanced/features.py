"""What the enhancement rules know about each word, as bit flags."""

import functools
from collections.abc import Callable

import numpy as np

from parser.corpus.annotations import Annotations
from parser.corpus.scan import DEPREL, FEATS, UPOS
from parser.kernels.arrays import Int32Array
from parser.kernels.hash_table import HashIndex
from parser.kernels.string_array import StringArray

(
    # From DEPREL.
    SUBJECT,
    PASSIVE,
    EXPLETIVE,
    OBJECT,
    INDIRECT_OBJECT,
    OPEN_COMPLEMENT,
    CONJUNCT,
    RELATIVE_CLAUSE,
    CASE_MARKER,
    SUBORDINATOR,
    COORDINATOR,
    FIXED,
    AUXILIARY,
    COPULA,
    ADVERBIAL,
    TAKES_CASE,  # The relation gets the adposition's lemma.
    TAKES_SUBORDINATOR,
    IS_UNSHARED,  # Later conjuncts do not inherit the relation.
    # From UPOS.
    VERB,
    ADJECTIVE,
    NOUN,
    # From FEATS.
    RELATIVE_PRONOUN,
    IMPERATIVE,
    PASSIVE_VOICE,
) = (1 << bit for bit in range(24))

_BY_UNIVERSAL_RELATION = {
    "nsubj": SUBJECT,
    "csubj": SUBJECT,
    "expl": EXPLETIVE,
    "obj": OBJECT,
    "iobj": INDIRECT_OBJECT,
    "xcomp": OPEN_COMPLEMENT,
    "conj": CONJUNCT | IS_UNSHARED,
    "case": CASE_MARKER,
    "mark": SUBORDINATOR,
    "cc": COORDINATOR,
    "fixed": FIXED,
    "aux": AUXILIARY,
    "cop": COPULA,
    "advmod": ADVERBIAL,
    "root": IS_UNSHARED,
    "parataxis": IS_UNSHARED,
}
_BY_RELATION = {
    "nmod": TAKES_CASE,
    "obl": TAKES_CASE,
    "obl:arg": TAKES_CASE,
    "acl": TAKES_CASE | TAKES_SUBORDINATOR,
    "advcl": TAKES_CASE | TAKES_SUBORDINATOR,
    "acl:relcl": RELATIVE_CLAUSE,
    "advcl:relcl": RELATIVE_CLAUSE,
    "aux:pass": PASSIVE,
    "nsubj:pass": PASSIVE,
    "csubj:pass": PASSIVE,
}
_BY_TAG = {"VERB": VERB, "AUX": VERB, "ADJ": ADJECTIVE, "NOUN": NOUN, "PROPN": NOUN}
_BY_FEATURE = {
    ("PronType", "Rel"): RELATIVE_PRONOUN,
    ("Mood", "Imp"): IMPERATIVE,
    ("Voice", "Pass"): PASSIVE_VOICE,
}
_CACHE_SIZE = 1 << 14


def extract_flags(annotations: Annotations) -> Int32Array:
    flags = np.zeros(annotations.batch.word_count, np.int32)
    classifiers: dict[int, Callable[[str], int]] = {
        DEPREL: _classify_relation,
        UPOS: lambda tag: _BY_TAG.get(tag, 0),
        FEATS: _classify_features,
    }
    for column, classify in classifiers.items():
        values, ids = _find_distinct(annotations.get_column(column))
        flags |= np.array(list(map(classify, values)), np.int32).take(ids)
    return flags


def extract_cases(annotations: Annotations) -> StringArray:
    """Return each word's oblique morphological case in lower case, or the empty string."""
    values, ids = _find_distinct(annotations.get_column(FEATS))
    return StringArray.from_strings(map(_find_case, values)).take(ids)


def _find_distinct(column: StringArray) -> tuple[list[str], Int32Array]:
    index = HashIndex(column.compute_hashes())
    return column.take(index.first_indices).to_list(), index.ids


def _classify_relation(relation: str) -> int:
    return _BY_UNIVERSAL_RELATION.get(relation.partition(":")[0], 0) | _BY_RELATION.get(relation, 0)


def _parse_features(features: str) -> list[tuple[str, str]]:
    items = (item.partition("=") for item in features.split("|"))
    return [(name, value) for name, _, values in items for value in values.split(",")]


@functools.lru_cache(_CACHE_SIZE)
def _classify_features(features: str) -> int:
    return sum({_BY_FEATURE.get(pair, 0) for pair in _parse_features(features)})


@functools.lru_cache(_CACHE_SIZE)
def _find_case(features: str) -> str:
    cases = [value.lower() for name, value in _parse_features(features) if name == "Case"]
    return cases[0] if len(cases) == 1 and cases != ["nom"] and cases[0].isalpha() else ""
