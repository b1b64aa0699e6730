"""Rewrites some pseudo-labeled paragraphs as people type: in one case, or without punctuation.

The teacher labeled the clean text, so the student learns correct trees for the noisy text.
"""

import functools
import random
import re
from collections.abc import Callable

from parser.corpus.scan import FORM, HEAD, ID, MISC, UPOS

_BEFORE_PARAGRAPH = re.compile(rb"^(?=# newpar\b)", re.MULTILINE)
_AFTER_SENTENCE = re.compile(rb"(?<=\n\n)")
_TOKEN_ROW = re.compile(r"^\d+(?:-\d+)?\t.*", re.MULTILINE)

type Rows = list[list[str]]


def augment_conllu(data: bytes, probability: float, seed: int | str) -> bytes:
    """With `probability`, upper-case a paragraph, lower-case it or remove its punctuation."""
    rng = random.Random(seed)
    has_paragraphs = b"# newpar" in data
    paragraphs = (_BEFORE_PARAGRAPH if has_paragraphs else _AFTER_SENTENCE).split(data)
    transforms: list[Callable[[Rows], Rows]] = [
        functools.partial(_change_case, str.upper),
        functools.partial(_change_case, str.lower),
        _remove_punctuation,
    ]
    for index, paragraph in enumerate(paragraphs):
        if rng.random() < probability:
            transform = rng.choice(transforms)
            sentences = (transform(_split_rows(text)) for text in paragraph.decode().split("\n\n"))
            blocks = ["\n".join(map("\t".join, rows)) + "\n\n" for rows in sentences if rows]
            if blocks:
                paragraphs[index] = "".join(["# newpar\n", *blocks]).encode()
    return b"".join(paragraphs)


def _split_rows(sentence: str) -> Rows:
    return [row.split("\t") for row in _TOKEN_ROW.findall(sentence)]


def _change_case(convert: Callable[[str], str], rows: Rows) -> Rows:
    return [[row[ID], convert(row[FORM]), *row[FORM + 1 :]] for row in rows]


def _remove_punctuation(rows: Rows) -> Rows:
    required_ids = {row[HEAD] for row in rows}
    for row in rows:
        first, _, last = row[ID].partition("-")
        required_ids.update(map(str, range(int(first), int(last) + 1) if last else ()))
    rows = [
        row for row in rows if row[UPOS] != "PUNCT" or row[ID] in required_ids or row[HEAD] == "0"
    ]
    word_ids = (row[ID] for row in rows if row[ID].isdecimal())
    new_ids = {old_id: str(new_id) for new_id, old_id in enumerate(word_ids, 1)}
    for row in rows:
        row[ID] = "-".join(new_ids.get(old_id, old_id) for old_id in row[ID].split("-"))
        row[HEAD], row[MISC] = new_ids.get(row[HEAD], row[HEAD]), "_"
    return rows
