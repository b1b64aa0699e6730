"""Python values for the CoNLL-U columns that hold several items."""

from typing import Any, NoReturn


class ReadOnlyDict(dict[str, str]):
    """A dict that raises on a change, which no output would contain. `dict(value)` copies it.

    Unlike `frozendict`, it passes the `isinstance(value, dict)` checks of pandas and PyYAML.
    """

    __slots__ = ()

    def _reject_change(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError(
            "parse results are read-only; edit a copy, such as dict(word.misc) "
            "or sentence.to_tokenlist()"
        )

    __setitem__ = __delitem__ = __ior__ = _reject_change
    clear = pop = popitem = setdefault = update = _reject_change

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class ItemCache(dict[str, ReadOnlyDict]):
    """Parses each distinct FEATS or MISC value once."""

    def __missing__(self, value: str) -> ReadOnlyDict:
        items = self[value] = ReadOnlyDict(parse_items(value))
        return items


def parse_items(value: str) -> dict[str, str]:
    """Parse `key=value|…`."""
    return {} if value == "_" else dict(item.partition("=")[::2] for item in value.split("|"))


def parse_deps(value: str) -> list[tuple[int | str, str]]:
    """Parse `head:relation|…`. The id of an empty node, such as `8.1`, stays a string."""
    pairs = () if value == "_" else (item.partition(":")[::2] for item in value.split("|"))
    return [(int(head) if head.isdecimal() else head, relation) for head, relation in pairs]


def parse_probability(value: str | None) -> float | None:
    """Return None unless `value` is a number from 0 to 1: the key may be a user's own."""
    try:
        probability = float(value or "")
    except ValueError:
        return None
    return probability if 0 <= probability <= 1 else None
