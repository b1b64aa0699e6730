"""Estimates a PCFG from bracketed trees by relative frequency."""

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

from parser.constituency.annotation import HEADER, UNKNOWN, escape_label, get_word_classes
from parser.constituency.grammar import Grammar
from parser.constituency.trees import Tree, iterate_spans, parse_trees, read_trees, to_brackets
from parser.errors import InputError
from parser.io.files import FilePath

_ROOT = "ROOT"
_MARKOV_ORDER = 1  # The number of preceding siblings in an intermediate symbol.
_MAX_RARE_COUNT, _MIN_CLASS_COUNT = 1, 15
_SMOOTHING = 0.7  # A pseudocount per word, distributed like the tags of its class.
_MIN_TAG_FRACTION = 0.02
CountTable = defaultdict[str, Counter[str]]


def learn_grammar(trees: FilePath | Iterable[Tree]) -> Grammar:
    """Learn a PCFG with parent annotation, binarization and unknown-word classes.

    Args:
        trees: A file of Penn Treebank brackets, or `nltk.Tree` objects.

    Returns:
        A grammar whose parses have the treebank's labels.

    Raises:
        InputError: If there are no trees, a tree is malformed, or a word has no tag.
    """
    name = "the input"
    if isinstance(trees, str | os.PathLike):
        name, trees = os.fspath(trees), read_trees(trees)
    else:
        trees = parse_trees("\n".join(map(to_brackets, trees)), name)
    rules, tagged_words = CountTable(Counter), list[tuple[str, str, bool]]()
    for tree in trees:
        has_root = tree.label() in (_ROOT, "TOP", "")
        _count_rules(_ROOT, _ROOT, list(tree) if has_root else [tree], rules, tree)
        tags = [label for label, _, _, is_preterminal in iterate_spans(tree) if is_preterminal]
        for index, (word, tag) in enumerate(zip(tree.leaves(), tags, strict=True)):
            tagged_words.append((unicodedata.normalize("NFC", word), escape_label(tag), index == 0))
    if not tagged_words:
        raise InputError("there are no trees to learn from", name)
    for word, tag_counts in _estimate_lexicon(tagged_words).items():
        for tag, count in tag_counts.items():
            rules[tag][f'"{word}"' if "'" in word else f"'{word}'"] = count  # type: ignore[assignment]
    lines = [HEADER]
    for parent, counts in rules.items():
        total = counts.total()
        lines += [
            f"{parent} -> {right_side} [{count / total:.12f}]"
            for right_side, count in counts.most_common()
        ]
    return Grammar("\n".join([*lines, ""]))


def _count_rules(
    symbol: str, label: str, children: list[Tree], rules: CountTable, sentence_tree: Tree
) -> None:
    if not children or any(isinstance(child, str) for child in children):
        raise InputError(
            f"each word must be the only child of a tag: {to_brackets(sentence_tree)[:100]}"
        )
    categories = [escape_label(child.label()) for child in children]
    is_preterminal = [len(child) == 1 and isinstance(child[0], str) for child in children]
    names = [
        category if tag else f"{category}^{label}"
        for category, tag in zip(categories, is_preterminal, strict=True)
    ]
    parent = symbol
    for index in range(len(names) - 2):
        intermediate = f"{symbol}<{'-'.join(categories[: index + 1][-_MARKOV_ORDER:])}>"
        rules[parent][f"{names[index]} {intermediate}"] += 1
        parent = intermediate
    rules[parent][" ".join(names[-2:])] += 1
    for child, category, name, tag in zip(children, categories, names, is_preterminal, strict=True):
        if not tag:
            _count_rules(name, category, list(child), rules, sentence_tree)


def _estimate_lexicon(tagged_words: list[tuple[str, str, bool]]) -> dict[str, dict[str, float]]:
    """Return smoothed tag counts for each word and for each class of rare words."""
    words, classes = CountTable(Counter), CountTable(Counter)
    for word, tag, _ in tagged_words:
        words[word][tag] += 1
    rare = [
        entry for entry in tagged_words if words[entry[0]].total() <= _MAX_RARE_COUNT
    ] or tagged_words
    for word, tag, is_first in rare:
        for name in get_word_classes(word, is_first):
            classes[name][tag] += 1
    class_distributions = {
        name: {tag: count / tags.total() for tag, count in tags.items()}
        for name, tags in classes.items()
        if tags.total() >= _MIN_CLASS_COUNT or name == UNKNOWN
    }
    lexicon = dict(class_distributions)
    for word, tags in words.items():
        if not ("'" in word and '"' in word):  # The notation cannot quote such a word.
            prior = next(
                class_distributions[name]
                for name in get_word_classes(word, False)
                if name in class_distributions
            )
            pseudocounts = {tag: _SMOOTHING * probability for tag, probability in prior.items()}
            lexicon[word] = {
                tag: count
                for tag in {**tags, **pseudocounts}
                if (count := tags[tag] + pseudocounts.get(tag, 0))
                > _MIN_TAG_FRACTION * tags.total()
                or tags[tag]
            }
    return lexicon
