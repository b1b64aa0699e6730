"""Fills the kernel cache by parsing a sample with each option and format."""

import contextlib
import json
import tempfile
from pathlib import Path
from typing import cast

from parser.api.parser import Parser
from parser.corpus.chunking import TEXT_CHUNK_BYTES
from parser.corpus.scan import COLUMNS, LEMMA
from parser.document.sentence import Sentence
from parser.errors import MissingExtraError
from parser.formats.output import OUTPUT_FORMATS
from parser.kernels.cache import get_cache_directory
from parser.pipeline.batches import INPUT_FORMATS, InputFormat

_TEXT = "Dr. Zorblax didn't see www.example.org, and she wasn't at the café.  It is 3 p.m. now! "
_SAMPLE_WORDS = ["It", "works"]


def fill_kernel_cache(nlp: Parser) -> None:
    """Compile every kernel that parsing with `nlp` can need.

    Raises:
        OSError: The cache directory is not writable.
    """
    get_cache_directory().mkdir(parents=True, exist_ok=True)
    # Unlike the cache itself, this fails if nothing can be written there.
    with tempfile.TemporaryDirectory(dir=get_cache_directory()) as directory:
        source, output = Path(directory, "input.conllu"), Path(directory, "output")
        if nlp.model.metadata.tokenizer_rules:
            _parse_text(nlp, Path(directory, "input.txt"), output)
            sentence = nlp(_TEXT)[0]
        else:
            sentence = _parse_tagged_words(nlp)
        source.write_text(sentence.to_conllu(), "utf-8")
        _parse_with_each_option(nlp, source, output)
        [word.subtree for word in nlp.parse(sentence)]


def _parse_text(nlp: Parser, source: Path, output: Path) -> None:
    source.write_text(_TEXT, "utf-8")
    _parse_with_each_option(nlp, source, output)
    nlp.parse_files(source, output, offsets=True)
    for input_format in INPUT_FORMATS:
        if input_format != "conllu":
            nlp.parse_files(source, output, input_format=cast(InputFormat, input_format))
    source.write_text(json.dumps({"text": _TEXT, "id": 1}), "utf-8")
    nlp.parse_files(source, output, text_field="text", id_field="id", output_format="json")
    [word.start for document in nlp.pipe([_TEXT, _TEXT]) for word in document[0]]
    nlp.parse(_SAMPLE_WORDS)
    if not nlp.pipeline.uses_pytorch:  # Chunking and slicing need a long input.
        source.write_text(_TEXT * (1 + 2 * TEXT_CHUNK_BYTES // len(_TEXT)), "utf-8")
        nlp.parse_files(source, output)


def _parse_tagged_words(nlp: Parser) -> Sentence:
    metadata = nlp.model.metadata
    prefix = ["_"] * (COLUMNS.index(metadata.tag_columns[0]) - LEMMA)
    columns = [*prefix, *metadata.tags[0].split("\t"), *["_"] * len(COLUMNS)]
    rows = (
        "\t".join([str(index), form, *columns[: len(COLUMNS) - LEMMA]])
        for index, form in enumerate(_SAMPLE_WORDS, 1)
    )
    return nlp.parse(Sentence.from_conllu("\n".join(rows)))


def _parse_with_each_option(nlp: Parser, source: Path, output: Path) -> None:
    for output_format in OUTPUT_FORMATS:
        with contextlib.suppress(MissingExtraError):
            nlp.parse_files(source, output, output_format=output_format, confidence=True)
    nlp.parse_files(source, output, enhanced=True)
    nlp.parse_files(source, output, retag=nlp.pipeline.config.tagger is not None)
    if not nlp.pipeline.config.graph:
        nlp.parse_files(source, output, n_best=2, confidence=True)
