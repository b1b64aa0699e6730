"""Symbol annotations and unknown-word classes of a learned grammar, in NLTK's notation.

NP^S is an NP whose parent is S. NP^S<DT> is the intermediate symbol for its children after a DT.
"""

import re
from collections.abc import Container, Iterable, Iterator

from parser.constituency.trees import CLOSE, OPEN, Event

HEADER = "# Learned by cubeparse: symbols are annotated, and <unknown> stands for rare words."
UNKNOWN = "<unknown>"

_ILLEGAL, _ESCAPED = re.compile(r"[\W_]"), re.compile(r"_([0-9A-F]+)_")


def escape_label(label: str) -> str:
    return _ILLEGAL.sub(lambda match: f"_{ord(match[0]):X}_", label)


def remove_annotations(events: Iterable[Event]) -> Iterator[Event]:
    """Drop intermediate symbols and parent annotations, which gives the treebank's labels."""
    is_visible = []
    for event_type, text in events:
        if event_type == OPEN:
            is_visible.append("<" not in text)
            text = _ESCAPED.sub(lambda match: chr(int(match[1], 16)), text.partition("^")[0])
        if is_visible.pop() if event_type == CLOSE else event_type != OPEN or is_visible[-1]:
            yield event_type, text


def get_word_classes(word: str, is_first: bool) -> list[str]:
    """Return language-independent classes by shape and suffix, the most specific first."""
    shape = "other"
    if any(map(str.isdecimal, word)):
        shape = "number"
    elif word[:1].isupper():
        shape = "First" if is_first else "Name"
    elif word[:1].isalpha():
        shape = "hyphen" if "-" in word else "word"
    suffixes = [word[-size:].lower() for size in (3, 2, 1) if len(word) > size]
    suffix_classes = [f"{UNKNOWN}{shape}-{suffix}" for suffix in suffixes if suffix.isalpha()]
    return [*suffix_classes, UNKNOWN + shape, UNKNOWN]


def get_terminal(word: str, is_first: bool, lexicon: Container[str]) -> str:
    """Return `word` or, if it is not in `lexicon`, its most specific class that is."""
    if word in lexicon:
        return word
    candidates = [word.lower()] * is_first + get_word_classes(word, is_first)
    return next((candidate for candidate in candidates if candidate in lexicon), word)
