"""Reads English numerals, in digits or in words."""

import re

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
_TEENS = "fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(f"{_UNITS} {_TEENS}".split())}
_VALUES |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_DIGITS = re.compile(r"([0-9]{1,3}(,[0-9]{3}){1,5}|[0-9]{1,18})(\.[0-9]{1,18})?")


def parse_number(text: str) -> float | None:
    """Return the value of a numeral such as "2,500", "3.5 million" or "twenty-one", or None."""
    words = re.sub(r"(?<=[a-z])-(?=[a-z])", " ", text.lower()).split()
    total, group, limit = 0.0, 0.0, float("inf")  # The next addend must be less than `limit`.
    for index, word in enumerate(words):
        if word in _SCALES:
            group, limit = (group if index else 1) * _SCALES[word], _SCALES[word]
            if not group and total:
                return None
            if limit > 100:
                total, group = total + group, 0
        elif word in _VALUES and _VALUES[word] < limit:
            group, limit = group + _VALUES[word], 10 if _VALUES[word] >= 20 else 0
        elif index == 0 and _DIGITS.fullmatch(word):
            group, limit = float(word.replace(",", "")), 0
        else:
            return None
    return total + group if words else None


def parse_integer(text: str) -> int | None:
    value = parse_number(text)
    return int(value) if value is not None and value.is_integer() and value < 2**53 else None
