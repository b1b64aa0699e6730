"""A user's corrections to a model's tokens, abbreviations and lemmas."""

import dataclasses
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Self

from parser.errors import InputError, Location
from parser.io.files import FilePath, get_display_name, read_text
from parser.segmentation.token_rules import MAX_EXCEPTION_LENGTH

type LemmaKey = tuple[str, str | None]

_UPOS_TAGS = """
    ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X
""".split()  # noqa: SIM905
_SECTIONS = "tokens", "abbreviations", "lemmas"
_SECTION_HEADER = re.compile(r"\[\s*([^\W\d]+)\s*\]|([^\W\d]+)\s*:")
_COMMENT = re.compile(r"(?:^|\s)#(?:\s.*|$)")
_BULLET = re.compile(r"[-*]\s+")
_SEPARATOR = re.compile(r"\s+(?:=|->|=>|→)\s+|(?<=\w)(?:=|->|→)(?=\w)|(?<=\S)\s*:\s+")
_QUOTED = re.compile(r"""(["'])(.+)\1""")


@dataclasses.dataclass(frozen=True, init=False)
class Overrides:
    """Corrections that take precedence over a model's predictions, without retraining.

    Args:
        tokens: Strings to keep as single tokens, or a mapping from each string to the words
            that it splits into, as in `{"C++": ["C++"], "gimme": ["gim", "me"]}`. Case is ignored.
        abbreviations: Words that keep their period, which may be omitted here. Case is ignored.
        lemmas: A mapping from a form, or from a form and a UPOS tag, to its lemma.

    Attributes:
        tokens: The words of each token.
        abbreviations: Each abbreviation, with its period.
        lemmas: The lemma of each pair of a form and a UPOS tag. The tag None matches any tag.

    Raises:
        InputError: An entry is invalid, such as a token whose words do not spell it.
    """

    tokens: Mapping[str, tuple[str, ...]]
    abbreviations: tuple[str, ...]
    lemmas: Mapping[LemmaKey, str]

    def __init__(
        self,
        *,
        tokens: Mapping[str, Sequence[str]] | Iterable[str] = (),
        abbreviations: Iterable[str] = (),
        lemmas: Mapping[str, str] | Mapping[LemmaKey, str] | None = None,
    ) -> None:
        for name, value in ("tokens", tokens), ("abbreviations", abbreviations):
            if isinstance(value, str):
                raise InputError(f"{name} must be a list of strings, got {value!r}")
        if not isinstance(tokens, Mapping):
            tokens = {token: [token] for token in tokens}
        self.__dict__.update(
            tokens=dict(_validate_token(*entry) for entry in tokens.items()),
            abbreviations=tuple(map(validate_abbreviation, abbreviations)),
            lemmas=dict(_validate_lemma(*entry) for entry in (lemmas or {}).items()),
        )

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read an overrides file, as docs/tokenization.md describes it.

        Args:
            path: A UTF-8 text file with the sections `[tokens]`, `[abbreviations]` and `[lemmas]`.

        Returns:
            The file's entries.

        Raises:
            InputError: A line is invalid. The error names the file and the line.
            OSError: The file cannot be read.
        """
        tokens, abbreviations = dict[str, tuple[str, ...]](), list[str]()
        lemmas, section = dict[LemmaKey, str](), None
        for line_number, line in read_entry_lines(path):
            try:
                if header := _SECTION_HEADER.fullmatch(line):
                    section = (header[1] or header[2]).lower()
                    if section not in _SECTIONS:
                        raise InputError(
                            f"section must be one of {', '.join(_SECTIONS)}, got {line!r}"
                        )
                elif section == "tokens":
                    token, words = _split_entry(line)
                    _add_entry(tokens, *_validate_token(token, words or token))
                elif section == "abbreviations":
                    abbreviations += parse_abbreviations(line)
                elif section == "lemmas":
                    _add_entry(lemmas, *_parse_lemma(line))
                else:
                    raise InputError(
                        f"expected [tokens], [abbreviations] or [lemmas] before {line!r}"
                    )
            except InputError as error:
                location = Location(get_display_name(path), line_number)
                raise InputError(error.message, location) from None
        return cls(tokens=tokens, abbreviations=abbreviations, lemmas=lemmas)


def read_entry_lines(path: FilePath) -> list[tuple[int, str]]:
    """Return each line that is not blank with its number, without comment, bullet and padding."""
    lines = (_COMMENT.sub("", line).strip() for line in read_text(path).splitlines())
    return [
        (line_number, line[bullet.end() :] if (bullet := _BULLET.match(line)) else line)
        for line_number, line in enumerate(lines, 1)
        if line
    ]


def parse_abbreviations(line: str) -> list[str]:
    """Entries are separated by commas or spaces, so `et al.` lists only `al.`."""
    abbreviations = []
    for entry in filter(str.strip, re.split("[,;]", line)):
        words = [_unquote(word) for word in _unquote(entry).split()]
        abbreviations += [word for word in words if word.endswith(".")] or words
    return list(map(validate_abbreviation, abbreviations))


def validate_abbreviation(abbreviation: str) -> str:
    stem = _normalize_text(abbreviation).removesuffix(".")
    letters = (
        "".join(c for c in part if unicodedata.category(c)[0] != "M") for part in stem.split(".")
    )
    if not all(map(str.isalpha, letters)):
        raise InputError(
            f"an abbreviation must consist of letters and periods, got {abbreviation!r}; "
            "list it under tokens"
        )
    return stem + "."


def _normalize_text(text: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"an entry must be a string, got {text!r}")
    return unicodedata.normalize("NFC", text.strip())


def _unquote(text: str) -> str:
    text = text.strip()
    return quoted[2] if (quoted := _QUOTED.fullmatch(text)) else text


def _split_entry(line: str) -> tuple[str, str]:
    key, *value = _SEPARATOR.split(line, 1)
    return _unquote(key), _unquote("".join(value))


def _add_entry[Key, Value](entries: dict[Key, Value], key: Key, value: Value) -> None:
    if entries.setdefault(key, value) != value:
        raise InputError(f"this entry conflicts with the earlier value {entries[key]!r}")


def _validate_token(token: str, words: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    token = _normalize_text(token)
    if len(token.split()) != 1 or len(token) > MAX_EXCEPTION_LENGTH:
        raise InputError(
            f"a token must have 1 to {MAX_EXCEPTION_LENGTH} characters and no space, got {token!r}"
        )
    parts = words.split() if isinstance(words, str) else filter(None, map(_normalize_text, words))
    words = tuple(map(_normalize_text, parts))
    if "".join(words).lower() != token.lower():
        raise InputError(f"the words {' '.join(words)!r} must spell the token {token!r}")
    return token, words


def _parse_lemma(line: str) -> tuple[LemmaKey, str]:
    """Read `form = lemma`, `form UPOS = lemma`, `form = lemma UPOS` or `form lemma UPOS`."""
    key, lemma = _split_entry(line)
    if not lemma:
        fields = line.split("\t") if "\t" in line else line.split()
        if not 2 <= len(fields) <= 3:
            raise InputError(f"expected 'form = lemma' or 'form UPOS = lemma', got {line!r}")
        key, lemma = fields[0], " ".join(fields[1:])
        if len(fields) == 3 and "\t" not in line and fields[1] in _UPOS_TAGS:
            key, lemma = " ".join(fields[:2]), fields[2]
    (form, form_upos), (lemma, lemma_upos) = _split_upos(key), _split_upos(lemma)
    return _validate_lemma((form, form_upos or lemma_upos), lemma)


def _split_upos(text: str) -> tuple[str, str | None]:
    """A last word in capitals is taken as a tag, so that a misspelled tag is reported."""
    if match := re.fullmatch(r"(.*\S)(?:\s+|/)\(?([A-Za-z]+)\)?", text):
        word, tag = match.groups()
        if tag.upper() in _UPOS_TAGS or (tag.isupper() and not word.isupper() and "/" not in text):
            return word, tag
    return text, None


def _validate_lemma(key: str | LemmaKey, lemma: str) -> tuple[LemmaKey, str]:
    form, upos = key if isinstance(key, tuple) else (key, None)
    form, lemma = _normalize_text(form), _normalize_text(lemma)
    if upos is not None and (upos := _normalize_text(upos).upper()) not in _UPOS_TAGS:
        raise InputError(f"UPOS must be one of {', '.join(_UPOS_TAGS)}, got {upos!r}")
    for name, value in ("form", form), ("lemma", lemma):
        if not value or " ".join(value.split()) != value:
            raise InputError(f"a {name} must be words separated by single spaces, got {value!r}")
    return (form, upos), lemma
