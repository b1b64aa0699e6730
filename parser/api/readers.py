"""Reads files sentence by sentence, for the analyses that start from words or trees."""

import itertools
from collections.abc import Callable, Iterator, Sequence

from parser.api.parser import Parser
from parser.corpus import chunking
from parser.corpus.batch import Batch
from parser.corpus.scan import FORM
from parser.document.sentence import Sentence, create_sentences
from parser.document.store import SentenceStore
from parser.io.discovery import find_files
from parser.io.files import FilePath, decode_utf8
from parser.pipeline.batches import InputFormat, create_batches, get_chunking_rules
from parser.pipeline.options import ParseOptions
from parser.runner.sources import detect_source_format, read_batches, read_source


def read_lines(path: FilePath) -> Iterator[tuple[str, str]]:
    """Yield the location and the text of each non-blank line."""
    for chunk in filter(None, chunking.read_chunks(path, chunking.LINES)):
        lines = decode_utf8(*chunk[:3]).replace("\r\n", "\n").replace("\r", "\n").split("\n")
        for line_number, line in enumerate(lines, chunk.first_line):
            if line := line.removeprefix("\ufeff").strip():
                yield f"{chunk.name}:{line_number}", line


def read_words(
    path: FilePath, input_format: InputFormat, load_tokenizer: Callable[[], Parser] = Parser.load
) -> Iterator[tuple[str, list[str]]]:
    """Yield each sentence's location and words. A model is loaded only to tokenize."""
    if input_format == "tokens":
        yield from ((location, line.split()) for location, line in read_lines(path))
        return
    batches: Iterator[Batch]
    if input_format == "conllu":
        batches = map(Batch, filter(None, chunking.read_chunks(path)))
    else:
        pipeline = load_tokenizer().pipeline
        chunks = filter(
            None, chunking.read_chunks(path, get_chunking_rules(pipeline, input_format))
        )
        batches = (
            item for chunk in chunks for item in create_batches(pipeline, chunk, input_format)
        )
    for batch in batches:
        forms = batch.get_column(FORM).to_list()
        for start, end in itertools.pairwise(batch.offsets.tolist()):
            yield str(batch.get_location(start)), forms[start:end]


def read_parsed(
    nlp: Parser, paths: Sequence[FilePath], input_format: InputFormat | None
) -> Iterator[list[tuple[str, Sentence]]]:
    """Yield groups of sentences, each with its location. CoNLL-U that has trees keeps them."""
    pipeline = nlp.pipeline
    for path in find_files(paths):
        source = detect_source_format(pipeline, path, input_format)
        for chunk in filter(None, read_source(pipeline, source)):
            batches, records = read_batches(pipeline, source, chunk)
            for batch_index, batch in enumerate(batches):
                if chunk.offset == batch_index == 0 and batch.is_from_text:
                    pipeline.check_language(batch, is_collection=records is not None)
                for part in pipeline.annotate_unparsed(batch, ParseOptions()):
                    sentences = create_sentences(SentenceStore(part))
                    yield [(_locate_sentence(part.batch, item), item) for item in sentences]


def _locate_sentence(batch: Batch, sentence: Sentence) -> str:
    location = batch.get_location(sentence.first_word)
    return f"{location.path}:{location.line or location.sentence_id}"
