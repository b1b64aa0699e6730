"""Validates the arguments of the Python API, and converts sentences to CoNLL-U rows."""

import hashlib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any

from parser.corpus.annotations import Annotations
from parser.corpus.batch import Batch
from parser.corpus.chunking import read_chunks
from parser.corpus.scan import FORM
from parser.document.sentence import Sentence, create_sentences
from parser.document.store import SentenceStore
from parser.errors import InputError
from parser.io.files import FilePath

type Features = str | Mapping[str, str] | None


def read_conllu(path: FilePath) -> Iterator[Sentence]:
    """Read a CoNLL-U or CoNLL-X file lazily.

    Args:
        path: The file, which may be compressed, or `-` for standard input.

    Returns:
        An iterator over its sentences.

    Raises:
        InputError: A row is malformed. The error has the file and the line.
        OSError: The file cannot be read.
    """
    for chunk in filter(None, read_chunks(path)):
        yield from create_sentences(SentenceStore(Annotations(Batch(chunk))))


def encode_text(text: str) -> bytes:
    if not isinstance(text, str):
        raise InputError(
            f"a text must be a string, got {type(text).__name__}; for a list of words, use parse"
        )
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"character {error.start} of the text is a lone surrogate") from None


def check_is_collection(name: str, value: object, expected: str) -> None:
    """Reject an iterable whose items are not what the caller meant: characters, or keys."""
    is_table = hasattr(value, "columns")  # A data frame iterates over its column names.
    if isinstance(value, str | bytes | Mapping) or is_table or not isinstance(value, Iterable):
        raise InputError(f"{name} must be {expected}, got {type(value).__name__}")


def format_word_rows(
    words: Sequence[str],
    lemmas: Sequence[str | None] | None = None,
    upos: Sequence[str | None] | None = None,
    xpos: Sequence[str | None] | None = None,
    feats: Sequence[Features] | None = None,
) -> bytes:
    """Return one sentence in CoNLL-U, without comments and without its final line breaks."""
    _check_is_list("words", words, "a list of words; for text, call the parser itself: nlp(text)")
    if not len(words):
        raise InputError("a sentence needs at least one word")
    for word in words:
        if not (isinstance(word, str) and word.strip() and word == word.strip(" ")):
            raise InputError(
                f"each word must be a non-blank string with no space at either end, got {word!r}"
            )
    columns: list[Sequence[Any]] = []
    for name, values in ("lemmas", lemmas), ("upos", upos), ("xpos", xpos), ("feats", feats):
        if values is not None:
            _check_is_list(name, values, "a list with one value per word")
            if len(values) != len(words):
                raise InputError(f"{name} must have {len(words)} values, got {len(values)}")
        columns.append([None] * len(words) if values is None else values)
    rows = "\n".join(
        [
            f"{word_id}\t{form}\t{lemma or '_'}\t{tag or '_'}\t{fine_tag or '_'}\t"
            f"{_format_features(features)}\t_\t_\t_\t_"
            for word_id, (form, lemma, tag, fine_tag, features) in enumerate(
                zip(words, *columns, strict=True), 1
            )
        ]
    )
    if rows.count("\t") != 9 * len(words) or rows.count("\n") >= len(words) or "\r" in rows:
        raise InputError("a word or a tag cannot contain a tab or a line break")
    if not unicodedata.is_normalized("NFC", rows):
        rows = "\n".join(map(_normalize_row, rows.split("\n")))
    return encode_text(rows)


def add_required_comments(rows: bytes, words: Sequence[str], sentence_id: int | None) -> bytes:
    text = unicodedata.normalize("NFC", " ".join(words))
    return f"# sent_id = {sentence_id or hash_content(rows)}\n# text = {text}\n".encode() + rows


def hash_content(data: bytes) -> str:
    """Return an id that keeps the results of separate calls distinct, and reproducible."""
    return hashlib.blake2s(data, digest_size=6).hexdigest()


def _normalize_row(row: str) -> str:
    """CoNLL-U must be in NFC. SpacesInToken keeps the form as it was given."""
    form = row.split("\t")[FORM]
    if not unicodedata.is_normalized("NFC", form):
        escaped = "".join(c if c.isascii() and c.isalnum() else f"\\U{ord(c):08X}" for c in form)
        row = f"{row.removesuffix('_')}SpacesInToken={escaped}"
    return unicodedata.normalize("NFC", row)


def _check_is_list(name: str, value: object, expected: str) -> None:
    check_is_collection(name, value, expected)
    if isinstance(value, Set) or not hasattr(value, "__len__"):
        raise InputError(f"{name} must be {expected}, got {type(value).__name__}")


def _format_features(features: Features) -> str:
    if isinstance(features, Mapping):
        features = "|".join([f"{name}={value}" for name, value in features.items()])
    if not isinstance(features, str | None):
        raise InputError(f"each of feats must be a string, a dict or None, got {features!r}")
    return features or "_"
