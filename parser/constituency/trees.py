"""Converts between NLTK trees, bracketed text and event streams, which avoid recursion."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from parser.errors import InputError, Location, import_extra
from parser.io.files import FilePath, get_display_name, read_text

Tree = Any  # nltk.Tree, which is optional and has no type information.
OPEN, WORD, CLOSE = range(3)
Event = tuple[int, str]

MAX_DEPTH = 200
_TOKEN = re.compile(r"\(\s*([^\s()]*)|(\))|([^\s()]+)")
_BRACKETS = {"(": "-LRB-", ")": "-RRB-"}
_ESCAPES = str.maketrans(_BRACKETS | dict.fromkeys(" \t\r\n", "_"))
_FUNCTION_TAGS = re.compile(r"(?<=.)[-=|].*")


def import_nltk() -> Any:
    return import_extra("nltk", "grammar")


def iterate_events(tree: Tree) -> Iterator[Event]:
    stack = [tree]
    while stack:
        if (node := stack.pop()) is None:
            yield CLOSE, ""
        elif isinstance(node, str):
            yield WORD, node
        else:
            yield OPEN, str(node.label())
            stack += None, *reversed(node)


def build_tree(events: Iterable[Event]) -> Tree:
    tree_class, ancestors = import_nltk().Tree, list[Any]([[]])
    for event_type, text in events:
        if event_type == OPEN:
            ancestors.append(tree_class(text, []))
        else:
            child = text if event_type == WORD else ancestors.pop()
            ancestors[-1].append(child)
    return ancestors[0][0]


def build_tree_from_spans(words: list[str], phrases: list[tuple[int, int]]) -> Tree:
    """Build a tree with the label X on each of `phrases` and the tag W on each word."""
    open_counts, close_counts = (Counter(phrase[side] for phrase in phrases) for side in (0, 1))
    events = list[Event]()
    for index, word in enumerate(words):
        events += [(OPEN, "X")] * open_counts[index] + [(OPEN, "W"), (WORD, word)]
        events += [(CLOSE, "")] * (1 + close_counts[index + 1])
    return build_tree(events)


def iterate_spans(tree: Tree) -> Iterator[tuple[str, int, int, bool]]:
    """Yield (label, start, end, is_preterminal) for each node, in post-order."""
    ancestors, word_index, previous_type = list[tuple[str, int]](), 0, CLOSE
    for event_type, text in iterate_events(tree):
        if event_type == OPEN:
            ancestors.append((text, word_index))
        elif event_type == CLOSE:
            label, start = ancestors.pop()
            yield label, start, word_index, previous_type == WORD and word_index == start + 1
        word_index, previous_type = word_index + (event_type == WORD), event_type


def to_brackets(tree: Tree) -> str:
    """Format on one line, escaping parentheses in words as the Penn Treebank does."""
    prefixes = {OPEN: " (", WORD: " ", CLOSE: ")"}
    return "".join(
        prefixes[event_type] + text.translate(_ESCAPES) for event_type, text in iterate_events(tree)
    )[1:]


def read_trees(path: FilePath) -> list[Tree]:
    """Read a file of Penn Treebank brackets, dropping function tags and empty elements.

    Args:
        path: A UTF-8 file, optionally gzipped, or `-` for standard input.

    Returns:
        One `nltk.Tree` per sentence.

    Raises:
        InputError: If the brackets are unbalanced or a tree is over 200 levels deep.
        OSError: If the file cannot be read.
    """
    return parse_trees(read_text(path), get_display_name(path))


def parse_trees(text: str, name: str) -> list[Tree]:
    trees, events, depth, tree_offset = [], list[Event](), 0, 0

    def create_error(offset: int, message: str) -> InputError:
        line = text.count("\n", 0, offset) + 1
        return InputError(message, Location(name, line))

    for token in _TOKEN.finditer(text):
        label, _, word = token.groups()
        if label is not None:
            depth, tree_offset = depth + 1, tree_offset if depth else token.start()
            category = label if label.startswith("-") else _FUNCTION_TAGS.sub("", label)
            events.append((OPEN, category or "ROOT"))
            if depth > MAX_DEPTH:
                raise create_error(
                    tree_offset,
                    f"the tree is more than {MAX_DEPTH} levels deep; check its brackets",
                )
        elif not depth:
            raise create_error(token.start(), f"{token[0]!r} is outside any tree")
        elif word is None:
            depth -= 1
            if events[-1][0] == OPEN:
                events.pop()
            else:
                events.append((CLOSE, ""))
            if events and not depth:
                trees.append(build_tree(events))
                events.clear()
        elif events[-1] != (OPEN, "-NONE-"):
            events.append((WORD, word.replace("-LRB-", "(").replace("-RRB-", ")")))
    if depth:
        raise create_error(tree_offset, "a bracket of this tree is not closed")
    return trees
