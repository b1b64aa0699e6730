"""`Parser`: a loaded model, and the ways to call it."""

import itertools
import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, overload

lazy import conllu

from parser.api.batching import (
    ItemGroup,
    encode_sentence,
    group_items,
    parse_sentences,
    parse_texts,
)
from parser.api.inputs import Features, check_is_collection, encode_text
from parser.api.tokenlists import is_tokenlist
from parser.corpus.batch import Batch, Chunk
from parser.document.document import Document
from parser.document.sentence import Sentence
from parser.engine.weights import InvalidModelError
from parser.errors import InputError, check_choice
from parser.formats.output import FormatName
from parser.io.files import STANDARD_STREAM, FilePath, to_path_list
from parser.pipeline.batches import INPUT_FORMATS, InputFormat
from parser.pipeline.lookup import find_model
from parser.pipeline.model import Model, load_model, save_model
from parser.pipeline.options import ParseOptions
from parser.pipeline.pipeline import Pipeline
from parser.runner.threads import map_in_order
from parser.segmentation.overrides import Overrides
lazy from parser.api.tracing import trace_sentence
lazy from parser.pipeline.summary import summarize_model
lazy from parser.runner.corpus_job import CorpusJob
lazy from parser.transition.trace import TraceStep

log = logging.getLogger("cubeparse")

type Column = Sequence[str | None] | None
type SentenceInput = Sequence[str] | Sentence | conllu.TokenList


class Parser:
    """A loaded model. Threads can share one, and it can be pickled for worker processes.

    The methods that parse take these keyword options:

    - `beam`: the beam size, from 1 (greedy) to 256. Default: the model's.
    - `retag`: predict tags and lemmas even where the input has them.
    - `confidence`: estimate each arc's probability of being correct.
    - `enhanced`: add enhanced dependencies.
    """

    def __init__(
        self, model: Model, device: str = "cpu", overrides: Overrides | None = None
    ) -> None:
        self.model = model
        self.pipeline = Pipeline(model, device, overrides=overrides)

    @classmethod
    def load(
        cls,
        path: FilePath | None = None,
        *,
        overrides: Overrides | FilePath | None = None,
        device: str = "cpu",
    ) -> Parser:
        """Open a model.

        Args:
            path: A language code, such as `en`, or a model file. Default: the built-in English
                model, which then rejects input that is plainly in another language.
            overrides: Corrections of tokens, abbreviations and lemmas, or a file of them.
            device: Where PyTorch runs a `biaffine` or `transformer` model, such as `cuda`.

        Returns:
            The parser.

        Raises:
            InputError: No model has this code, or the file is not a parser model or is corrupt.
            OSError: The file cannot be read.
        """
        model_path = find_model(path)
        if overrides is not None and not isinstance(overrides, Overrides):
            if not isinstance(overrides, str | os.PathLike):
                raise InputError(
                    f"overrides must be a path or Overrides, got {type(overrides).__name__}"
                )
            overrides = Overrides.load(overrides)
        try:
            nlp = cls(load_model(model_path), device, overrides)
        except InvalidModelError as error:
            raise InputError(str(error), model_path) from None
        nlp.pipeline.expects_english = path is None
        if device != "cpu" and not nlp.pipeline.uses_pytorch:
            log.warning("cubeparse: device %r is not used: this model runs on the CPU", device)
        return nlp

    def save(self, path: FilePath) -> None:
        """Write the model to the file `path`, in the current format version.

        Raises:
            InputError: `path` is a directory or is not writable.
        """
        save_model(self.model, path)

    def __call__(
        self,
        text: str,
        *,
        input_format: InputFormat = "text",
        document_id: str | None = None,
        beam: int | None = None,
        retag: bool = False,
        confidence: bool = False,
        enhanced: bool = False,
    ) -> Document:
        """Segment, tag, lemmatize and parse a text.

        Args:
            text: The text.
            input_format: How `text` is laid out, as for `--input-format`.
            document_id: The prefix of the sentence ids. Default: a hash of `text`. The empty string
                gives the command's ids.

        Returns:
            The document.

        Raises:
            InputError: An argument is invalid, or the model cannot read this input.
        """
        check_choice("input_format", input_format, INPUT_FORMATS)
        group = ItemGroup([text], [encode_text(text)], document_id=document_id)
        options = ParseOptions(beam, retag, confidence, enhanced=enhanced)
        return parse_texts(self.pipeline, group, input_format, options)[0]

    def split(self, text: str) -> Document:
        """Find the sentences and words of `text`, without tagging or parsing them.

        Raises:
            InputError: `text` is not a string, or the model has no tokenizer.
        """
        return parse_texts(self.pipeline, ItemGroup([text], [encode_text(text)]), "text", None)[0]

    def split_all(self, texts: Iterable[str]) -> list[Document]:
        """Return `split` of each of `texts`, faster, with sentence ids as from `pipe`.

        Raises:
            InputError: `texts` is not a collection of strings, or the model has no tokenizer.
        """
        check_is_collection("texts", texts, "a collection of strings")
        documents: list[Document] = []
        for group in group_items(texts):
            encode_text(group.items[0])  # Raises unless the group is of strings.
            documents += parse_texts(self.pipeline, group, "text", None)
        return documents

    @overload
    def parse(
        self,
        words: conllu.TokenList,
        *,
        beam: int | None = None,
        retag: bool = False,
        confidence: bool = False,
        enhanced: bool = False,
    ) -> conllu.TokenList: ...
    @overload
    def parse(
        self,
        words: Sentence | Sequence[str],
        *,
        lemmas: Column = None,
        upos: Column = None,
        xpos: Column = None,
        feats: Sequence[Features] | None = None,
        beam: int | None = None,
        retag: bool = False,
        confidence: bool = False,
        enhanced: bool = False,
    ) -> Sentence: ...
    def parse(
        self,
        words: SentenceInput,
        *,
        lemmas: Column = None,
        upos: Column = None,
        xpos: Column = None,
        feats: Sequence[Features] | None = None,
        beam: int | None = None,
        retag: bool = False,
        confidence: bool = False,
        enhanced: bool = False,
    ) -> Any:
        """Parse one pretokenized sentence.

        Args:
            words: A list of words, a `Sentence` or a `conllu.TokenList`.
            lemmas: With a list of words, their lemmas if they are known. So too `upos`, `xpos`
                and `feats`.

        Returns:
            A new `TokenList` for a `TokenList`, and otherwise a new `Sentence`.

        Raises:
            InputError: An argument is invalid, or the model needs tags that are missing.
        """
        group = ItemGroup([words], [encode_sentence(words, None, lemmas, upos, xpos, feats)])
        options = ParseOptions(beam, retag, confidence, enhanced=enhanced)
        return parse_sentences(self.pipeline, group, options)[0]

    def n_best(
        self,
        words: SentenceInput,
        n: int,
        *,
        lemmas: Column = None,
        upos: Column = None,
        xpos: Column = None,
        feats: Sequence[Features] | None = None,
        beam: int | None = None,
        retag: bool = False,
        confidence: bool = False,
        enhanced: bool = False,
    ) -> list[Any]:
        """Find the most probable trees of one sentence.

        Args:
            words: As for `parse`, like the columns.
            n: The maximum number of trees, up to 256.

        Returns:
            Distinct results of `parse`, the best first, each with its `probability`.

        Raises:
            InputError: An argument is invalid, or the model is graph-based.
        """
        group = ItemGroup([words], [encode_sentence(words, None, lemmas, upos, xpos, feats)])
        options = ParseOptions(beam, retag, confidence, n, enhanced)
        return parse_sentences(self.pipeline, group, options)

    def pipe(
        self,
        items: Iterable[Any],
        *,
        input_format: InputFormat = "text",
        as_tuples: bool = False,
        threads: int | None = None,
        beam: int | None = None,
        retag: bool = False,
        confidence: bool = False,
        enhanced: bool = False,
    ) -> Iterator[Any]:
        """Parse many texts or sentences, lazily, in batches and in order.

        Args:
            items: Strings, or what `parse` takes. A sentence's id starts with its item's number.
            input_format: How each string is laid out.
            as_tuples: Take (item, context) pairs, and yield (result, context) pairs.
            threads: The number of threads. Default: the cores that the process may use.

        Returns:
            An iterator with a `Document` for each string, and the result of `parse` otherwise.

        Raises:
            InputError: An argument or an item is invalid.
        """
        check_choice("input_format", input_format, INPUT_FORMATS)
        check_is_collection("items", items, "a collection; put a single text in a list")
        if isinstance(items, Sentence) or is_tokenlist(items):
            raise InputError("items must be a collection; put a single sentence in a list")
        options = ParseOptions(beam, retag, confidence, enhanced=enhanced)

        def parse_group(group: ItemGroup) -> list[Any]:
            if isinstance(group.items[0], str):
                return parse_texts(self.pipeline, group, input_format, options)
            return parse_sentences(self.pipeline, group, options)

        def parse_items(items: Iterable[Any]) -> Iterator[Any]:
            groups = map_in_order(parse_group, group_items(items), threads)
            return itertools.chain.from_iterable(groups)

        if not as_tuples:
            return parse_items(items)
        pairs, contexts = itertools.tee(map(_check_is_pair, items))
        results = parse_items(item for item, _ in pairs)
        return zip(results, (context for _, context in contexts), strict=True)

    def parse_files(
        self,
        paths: FilePath | Sequence[FilePath],
        output: FilePath = STANDARD_STREAM,
        *,
        output_dir: FilePath | None = None,
        input_format: InputFormat | None = None,
        text_field: str | None = None,
        id_field: str | None = None,
        output_format: FormatName | None = None,
        offsets: bool = False,
        threads: int | None = None,
        scheduler: str | None = None,
        n_best: int | None = None,
        beam: int | None = None,
        retag: bool = False,
        confidence: bool = False,
        enhanced: bool = False,
    ) -> None:
        """Do what `cubeparse parse` does. The keywords are its options.

        Args:
            paths: Files or directories.
            output: A file, which is replaced only if the run succeeds. Default: standard output.
            output_format: As `--format`.

        Raises:
            InputError: An argument or an input file is invalid.
            OSError: A file cannot be read or written.
        """
        options = ParseOptions(beam, retag, confidence, n_best, enhanced, offsets)
        job = CorpusJob(to_path_list(paths), input_format, text_field, id_field, threads, scheduler)
        job.parse_files(self.pipeline, options, output, output_dir, output_format)

    def trace(
        self,
        words: SentenceInput,
        *,
        lemmas: Column = None,
        upos: Column = None,
        xpos: Column = None,
        feats: Sequence[Features] | None = None,
        retag: bool = False,
    ) -> list[TraceStep]:
        """Return the steps of the greedy parse of `words`. The arguments are as for `parse`.

        Raises:
            InputError: An argument is invalid, or the model is graph-based.
        """
        batch = Batch(Chunk(encode_sentence(words, None, lemmas, upos, xpos, feats)))
        return trace_sentence(self.pipeline, batch, retag)

    def info(self) -> dict[str, Any]:
        """Return what `cubeparse info` prints: stages, sizes, dev scores, credit and config."""
        return summarize_model(self.pipeline)


def _check_is_pair(item: Any) -> tuple[Any, Any]:
    if not (isinstance(item, tuple | list) and len(item) == 2):
        raise InputError(f"with as_tuples, each item must be a pair, got {type(item).__name__}")
    return item[0], item[1]
