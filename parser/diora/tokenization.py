"""Reads DIORA's input, by default with a tokenizer that assumes no particular language."""

import functools
import itertools
from collections.abc import Iterable, Iterator

lazy import regex

from parser.api.parser import Parser
from parser.api.readers import read_words
from parser.errors import InputError, Location, check_choice
from parser.io.files import FilePath, decode_utf8, get_display_name, open_input
from parser.pipeline.batches import INPUT_FORMATS, InputFormat

UNICODE_TOKENIZER = "unicode"
TOKENIZED_FORMATS = ("tokens", "conllu")

type LocatedSentence = tuple[Location | str, list[str]]

_WORD_BOUNDARY = r"(?V1w)\b"  # As defined by Unicode's UAX #29.
# A period must precede a space and no lowercase letter, which excludes most abbreviations.
_SENTENCE_END = (
    r"(?V1)(?:\.[\p{Pe}\p{Pf}\"']*+(?=\s++\P{Ll})"
    r"|[\p{Sentence_Terminal}--.]++[\p{Pe}\p{Pf}\"']*+)\s*"
)


def read_sentences(
    paths: Iterable[FilePath], input_format: InputFormat, tokenizer: FilePath | None
) -> Iterator[LocatedSentence]:
    """Return each sentence's location and words. `tokenizer` is a model or UNICODE_TOKENIZER."""
    check_choice("input_format", input_format, INPUT_FORMATS)
    if input_format in TOKENIZED_FORMATS and tokenizer is not None:
        raise InputError(f"a tokenizer has no effect on input format {input_format!r}")
    if tokenizer == UNICODE_TOKENIZER:
        return (sentence for path in paths for sentence in _tokenize_file(path, input_format))
    load_tokenizer = functools.cache(lambda: Parser.load(tokenizer))
    return (
        sentence for path in paths for sentence in read_words(path, input_format, load_tokenizer)
    )


def _tokenize_file(path: FilePath, input_format: InputFormat) -> Iterator[LocatedSentence]:
    check_choice(
        "input_format of the unicode tokenizer", input_format, ("text", "paragraphs", "lines")
    )
    word_boundary, sentence_end = regex.compile(_WORD_BOUNDARY), regex.compile(_SENTENCE_END)
    for location, paragraph in _read_paragraphs(path, join_lines=input_format == "text"):
        matches = () if input_format == "lines" else sentence_end.finditer(paragraph)
        for start, end in itertools.pairwise([0, *(match.end() for match in matches), None]):
            if words := " ".join(word_boundary.split(paragraph[start:end])).split():
                yield location, words


def _read_paragraphs(path: FilePath, join_lines: bool) -> Iterator[tuple[Location, str]]:
    name = get_display_name(path)
    with open_input(path) as stream:
        raw_lines = (line for data in stream for line in data.splitlines())
        lines = (
            (line_number, decode_utf8(line, name, line_number).removeprefix("\ufeff").strip())
            for line_number, line in enumerate(raw_lines, 1)
        )
        for _, group in itertools.groupby(
            lines, lambda line: bool(line[1]) if join_lines else line[0]
        ):
            line_numbers, texts = zip(*group, strict=True)
            yield Location(name, line_numbers[0]), " ".join(texts)
