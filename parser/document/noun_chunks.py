"""Finds base noun phrases from Universal Dependencies relations, in any language."""

from collections.abc import Iterable, Sequence

_NOMINAL_TAGS = frozenset(("NOUN", "PROPN", "PRON"))
# Such a dependent, with its subtree, is a part of its head's chunk.
_INNER_RELATIONS = frozenset(
    ("det", "amod", "nummod", "clf", "compound", "flat", "fixed", "goeswith")
    + ("nmod:poss", "nmod:desc")
)
_FUNCTION_RELATIONS = frozenset(("case", "mark", "cc", "fixed", "goeswith", "clf"))


def find_noun_chunks(
    tags: Sequence[str | None], heads: Sequence[int], relations: Sequence[str | None]
) -> list[tuple[int, int]]:
    """Return disjoint (start, end) word ranges. `heads` has word indices, and -1 for a root."""
    children: list[list[int]] = [[] for _ in heads]
    order = [word for word, head in enumerate(heads) if not 0 <= head < len(heads)]
    for word, head in enumerate(heads):
        if 0 <= head < len(heads):
            children[head].append(word)
    for word in order:
        order += children[word]
    starts, ends = list(range(len(heads))), list(range(1, len(heads) + 1))
    has_noun = [False] * len(heads)  # Among the word's descendants.
    for word in reversed(order):
        for child in children[word]:
            starts[word], ends[word] = (
                min(starts[word], starts[child]),
                max(ends[word], ends[child]),
            )
            has_noun[word] |= has_noun[child] or tags[child] in _NOMINAL_TAGS

    def extend_edge(edge: int, dependents: Iterable[int], is_left: bool) -> int:
        """Move `edge` outward over adjacent inner dependents, and punctuation between them."""
        frontier, near, far = (edge, ends, starts) if is_left else (edge, starts, ends)
        for child in dependents:
            relation = relations[child] or ""
            is_inner = (
                relation in _INNER_RELATIONS or relation.partition(":")[0] in _INNER_RELATIONS
            )
            # After the noun, a modifier with nouns of its own is a separate phrase.
            if not is_left and has_noun[child] and not relation.startswith("flat"):
                is_inner = False
            if near[child] != frontier or not (is_inner or relation == "punct"):
                break
            frontier = far[child]
            edge = frontier if is_inner else edge
        return edge

    chunks, is_covered = [], [False] * len(heads)
    for word in order:
        # A particle can head a compound noun, as a suffix does in Chinese.
        is_suffix = tags[word] == "PART" and any(relations[c] == "compound" for c in children[word])
        is_head = (tags[word] in _NOMINAL_TAGS or is_suffix) and relations[
            word
        ] not in _FUNCTION_RELATIONS
        if is_head and not is_covered[word]:
            start = extend_edge(word, [c for c in reversed(children[word]) if c < word], True)
            end = extend_edge(word + 1, [c for c in children[word] if c > word], False)
            if any(is_covered[start:end]):  # Only in a non-projective tree.
                start, end = word, word + 1
            is_covered[start:end] = [True] * (end - start)
            chunks.append((start, end))
    return sorted(chunks)
