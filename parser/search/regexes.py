"""Grew's two syntaxes of regular expressions, and matching within a time limit."""

import math
import re
import time
from collections.abc import Sequence

lazy import regex

from parser.errors import InputError
from parser.search.query import QueryCostError

_MAX_REPETITIONS = 100_000  # The compiler unrolls counted repetitions.
_BASE_SECONDS, _SECONDS_PER_VALUE = 2.0, 1e-4
_OCAML_TOKEN = re.compile(r"\[(\^?)(\]?[^\]]*)\]|\\.|.", re.DOTALL)


def compile_regex(literal: str) -> regex.Pattern[str]:
    """Compile `/…/` or `/…/i` in PCRE syntax, or `re"…"` in the syntax of OCaml's Str."""
    if literal.startswith("re"):
        source, flags = _OCAML_TOKEN.sub(_translate_ocaml_token, literal[3:-1]), ""
    else:
        source, _, flags = literal[1:].rpartition("/")
    if flags not in ("", "i"):
        raise InputError(f"the regular expression flag {flags!r} is not supported; only i is")
    counts = re.findall(r"\{\s*0*([1-9]\d{0,9})", source)
    if math.prod(map(int, counts)) > _MAX_REPETITIONS:
        raise InputError(f"the repetition counts multiply to more than {_MAX_REPETITIONS:,}")
    try:
        return regex.compile(source, regex.IGNORECASE if flags else 0)
    except (regex.error, RecursionError, ValueError, KeyError) as error:
        raise InputError(f"invalid regular expression: {error}") from None


class RegexMatcher:
    """Matches regular expressions against complete values. All calls share one CPU time limit."""

    def __init__(self) -> None:
        self._remaining_seconds = _BASE_SECONDS

    def match_values(self, pattern: regex.Pattern[str], values: Sequence[str]) -> list[bool]:
        deadline = time.thread_time() + self._remaining_seconds + _SECONDS_PER_VALUE * len(values)
        results = []
        try:
            for value in values:
                results.append(bool(pattern.fullmatch(value, timeout=_BASE_SECONDS)))
                if time.thread_time() > deadline:
                    raise TimeoutError
        except TimeoutError:
            raise QueryCostError(
                f"the regular expression {pattern.pattern!r} timed out; remove nested repetitions"
            ) from None
        self._remaining_seconds = min(deadline - time.thread_time(), _BASE_SECONDS)
        return results


def _translate_ocaml_token(match: re.Match[str]) -> str:
    token = match[0]
    if match[2] is not None:  # In a character class, a backslash is literal.
        return f"[{match[1]}{re.sub(r'[\\[\]]', r'\\\g<0>', match[2])}]"
    if token in (r"\(", r"\)", r"\|"):
        return token[1]
    # Str reads these literally, which a user of any other syntax would not expect.
    if token in "(|){" or re.fullmatch(r"\\[ac-zA-Z]", token):
        raise InputError(
            f'{token} is not an operator in re"…", which has \\( \\| \\) as in OCaml; '
            f"write /…/ for PCRE syntax, or [{token[-1]}] for the character"
        )
    return token
