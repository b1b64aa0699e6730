"""Searches `Sentence` objects."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from parser.document.sentence import Sentence
from parser.document.word import Word
from parser.errors import InputError
from parser.search.matcher import DEFAULT_MAX_COST, BatchMatches, check_max_cost, take_annotations
from parser.search.plan import compile_query
from parser.search.query import EDGE_LABEL, QueryCostError

DEFAULT_MAX_MATCHES = 5_000_000


class Match(Mapping[str, Word]):
    """One match of a query: a read-only mapping from the name of each node to its `Word`.

    A node that matched the anchor, which is the head of the root and not a word, is left out.

    Attributes:
        sentence: The `Sentence` that has the match.
        edges: The relation of each edge that the query names.
    """

    __slots__ = "_word_ids", "edges", "sentence"

    def __init__(self, sentence: Sentence, word_ids: dict[str, int], edges: dict[str, str]) -> None:
        self.sentence, self._word_ids, self.edges = sentence, word_ids, edges

    def __getitem__(self, name: str) -> Word:
        if self._word_ids[name] == 0:
            raise KeyError(f"{name} matched the anchor; add {name} [upos] to match only words")
        return self.sentence[self._word_ids[name] - 1]

    def __iter__(self) -> Iterator[str]:
        return (name for name, word_id in self._word_ids.items() if word_id)

    def __len__(self) -> int:
        return sum(map(bool, self._word_ids.values()))

    def __repr__(self) -> str:
        return f"Match({', '.join(f'{name}={word.form!r}' for name, word in self.items())})"


def search_sentences(
    sentences: Iterable[Sentence],
    query: str,
    *,
    max_cost: int = DEFAULT_MAX_COST,
    max_matches: int = DEFAULT_MAX_MATCHES,
) -> list[Match]:
    """Find the matches of a query in the request syntax of Grew.

    Args:
        sentences: The sentences, from any parses or files.
        query: A query such as `pattern { V -[obj]-> O }`.
        max_cost: The maximum number of search steps per word of a sentence.
        max_matches: The maximum number of matches.

    Returns:
        The matches, ordered by sentence and then by the positions of the nodes.

    Raises:
        InputError: `query` is invalid, or has an edge and a sentence is not parsed.
        QueryCostError: The search exceeds `max_cost` or `max_matches`. It is an `InputError`.
    """
    check_max_cost(max_cost)
    plan, results = compile_query(query), list[Match]()
    for store, run in itertools.groupby(map(_check_is_sentence, sentences), lambda s: s.store):
        members = list(run)
        indices = np.array([sentence.store_index for sentence in members])
        matches = BatchMatches(plan, take_annotations(store.annotations, indices), max_cost)
        if len(results) + matches.counts.sum() > max_matches:
            raise QueryCostError(f"the query has more than {max_matches:,} matches")
        results += _create_matches(matches, members)
    return results


def _check_is_sentence(item: object) -> Sentence:
    if not isinstance(item, Sentence):
        raise InputError(f"sentences must have Sentence objects, got {type(item).__name__}")
    return item


def _create_matches(matches: BatchMatches, sentences: Sequence[Sentence]) -> Iterator[Match]:
    query = matches.plan.query
    for group in matches.iterate_groups():
        indices = group.sentences[group.match_sentences].tolist()
        labels = [matches.get_values(group, name, EDGE_LABEL) for name in query.edge_names]
        for index, ids, *relations in zip(
            indices, matches.get_word_ids(group), *labels, strict=True
        ):
            yield Match(
                sentences[index],
                dict(zip(query.pattern.nodes, ids, strict=True)),
                dict(zip(query.edge_names, relations, strict=True)),
            )
