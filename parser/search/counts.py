"""Counts matches, in total or by the values of attributes."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

from parser.display.arcs import escape_unprintable
from parser.errors import InputError
from parser.formats.delimited import format_rows
from parser.search.matcher import BatchMatches
from parser.search.plan import Plan
from parser.search.query import Attribute
from parser.search.syntax import NAME_PATTERN, create_attribute

_NO_VALUE = "_"


class CountKey(NamedTuple):
    variable: str
    attribute: Attribute

    def __str__(self) -> str:
        return f"{self.variable}.{self.attribute.name}"


def parse_count_key(text: str, plan: Plan) -> CountKey:
    variable, _, name = text.strip().partition(".")
    names = [*plan.query.pattern.nodes, *plan.query.edge_names]
    if variable not in names or not re.fullmatch(NAME_PATTERN, name):
        raise InputError(
            f"--count-by must be NODE.ATTRIBUTE, where the pattern declares NODE "
            f"({', '.join(names)}), got {text!r}"
        )
    return CountKey(variable, create_attribute(name, variable in plan.query.edge_names))


def count_matches(
    batches: Iterable[BatchMatches], keys: Sequence[CountKey]
) -> list[tuple[tuple[str, ...], int]]:
    """Return each combination of values and its count, the most frequent first."""
    if not keys:
        return [((), sum(int(matches.counts.sum()) for matches in batches))]
    counts = Counter[tuple[str, ...]]()
    for matches in batches:
        for group in matches.iterate_groups():
            counts.update(zip(*(matches.get_values(group, *key) for key in keys), strict=True))
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))


def format_counts(
    counts: Sequence[tuple[tuple[str, ...], int]], keys: Sequence[CountKey], format_name: str | None
) -> bytes:
    """`format_name` is json, tsv, or None for text like that of `uniq -c`."""
    names = list(map(str, keys))
    if format_name == "json":
        return msgspec.json.Encoder().encode_lines(
            [
                {name: value or None for name, value in zip(names, values, strict=True)}
                | {"count": count}
                for values, count in counts
            ]
        )
    if format_name == "tsv":
        rows = [[*values, str(count)] for values, count in counts]
        return format_rows([[*names, "count"], *rows], "\t")
    width = len(str(counts[0][1])) if counts else 0
    return "".join(
        "\t".join([f"{count:{width}}", *(escape_unprintable(item or _NO_VALUE) for item in values)])
        + "\n"
        for values, count in counts
    ).encode()
