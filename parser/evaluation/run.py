"""Scores a model, or a file of predictions, against a gold file."""

import dataclasses
import functools
from typing import Literal, get_args

from parser.api.parser import Parser
from parser.corpus.annotations import Annotations
from parser.corpus.batch import Chunk
from parser.corpus.chunking import read_batch
from parser.corpus.scan import FEATS, LEMMA, UPOS, XPOS
from parser.corpus.tokens import read_tokens
from parser.corpus.treebank_text import get_treebank_text
from parser.corpus.trees import read_heads
from parser.errors import InputError, check_choice
from parser.evaluation.enhanced import read_enhanced_edges
from parser.evaluation.scores import Scores, compare_annotations
from parser.io.files import FilePath
from parser.pipeline.batches import create_batches
from parser.pipeline.options import ParseOptions
from parser.runner.threads import map_in_order

Start = Literal["tags", "tokens", "text"]

_COLUMN_METRICS = {UPOS: "upos", XPOS: "xpos", FEATS: "ufeats", LEMMA: "lemmas"}
_COMPOSITE_METRICS = {"alltags": {UPOS, XPOS, FEATS}, "mlas": {UPOS, FEATS}, "blex": {LEMMA}}


def evaluate(
    gold: FilePath,
    model: Parser | FilePath | None = None,
    *,
    predicted: FilePath | None = None,
    start: Start | None = None,
    punctuation: bool = True,
    enhanced: bool = False,
    beam: int | None = None,
    device: str | None = None,
) -> Scores:
    """Score a model, or a file of predictions, with the CoNLL 2018 metrics.

    Args:
        gold: A CoNLL-U or CoNLL-X file with trees.
        model: A `Parser`, a language code or a model file. Default: the built-in English model.
        predicted: A CoNLL-U file to score instead of a model's output.
        start: The model's input: the gold words and `"tags"` (the default), the gold `"tokens"`,
            or the raw `"text"`.
        punctuation: Whether to score punctuation.
        enhanced: Whether to predict enhanced dependencies and report ELAS and EULAS. For
            `predicted`, they are reported whenever both files have them.
        beam: The beam size. Default: the model's.
        device: The PyTorch device on which to load `model`. Default: `"cpu"`.

    Returns:
        The scores.

    Raises:
        InputError: If a file is invalid, the two files' texts differ, an argument would have no
            effect, or `enhanced` is set and a file has no enhanced dependencies.
        OSError: If a file cannot be read.
    """
    check_choice("start", start, (*get_args(Start), None))
    model_arguments = {"model": model, "start (--from)": start, "beam": beam, "device": device}
    for name, value in model_arguments.items():
        if predicted is not None and value is not None:
            raise InputError(f"{name} has no effect with predicted, which runs no model")
    if isinstance(model, Parser) and device not in (None, model.pipeline.device):
        raise InputError(f"device {device!r} has no effect on a Parser; pass it to Parser.load")
    batch = read_batch(gold)
    if not batch.word_count:
        raise InputError("the file has no sentences to score", batch.chunk.name)
    gold_annotations = Annotations(batch)
    read_heads(batch)  # Reports invalid trees before the model runs.
    if enhanced:
        _check_has_enhanced_edges(gold_annotations)
    if predicted is not None:
        predictions = Annotations(read_batch(predicted))
        if enhanced:
            _check_has_enhanced_edges(predictions)
        return compare_annotations(gold_annotations, predictions, punctuation)

    nlp = model if isinstance(model, Parser) else Parser.load(model, device=device or "cpu")
    pipeline, source, start = nlp.pipeline, batch, start or "tags"
    pipeline.check_language(batch, is_collection=False)
    if start == "text":
        text = get_treebank_text(batch, read_tokens(batch)).encode()
        (source,) = create_batches(pipeline, Chunk(text), "text")
    options = ParseOptions(beam, retag=start == "tokens", enhanced=enhanced)
    predictions = pipeline.annotate(source, options, functools.partial(map_in_order, threads=None))
    scores = compare_annotations(gold_annotations, predictions, punctuation)
    return dataclasses.replace(
        scores, condition=start, omitted_metrics=_find_omitted_metrics(predictions, start)
    )


def _check_has_enhanced_edges(annotations: Annotations) -> None:
    if not read_enhanced_edges(annotations):
        raise InputError(
            "enhanced is set, but the DEPS column has no edges", annotations.batch.chunk.name
        )


def _find_omitted_metrics(predictions: Annotations, start: Start) -> frozenset[str]:
    """Return the metrics of blank columns, and those that depend on a copy of the gold file."""
    blank = {
        column
        for column in _COLUMN_METRICS
        if predictions.get_column(column).get_blank_mask().all()
    }
    copied = set(_COLUMN_METRICS)
    if start != "tags":
        copied -= blank | predictions.columns.keys()
    return frozenset(
        [_COLUMN_METRICS[column] for column in blank | copied]
        + [
            name
            for name, columns in _COMPOSITE_METRICS.items()
            if columns & copied or columns <= blank
        ]
        + ([] if start == "text" else ["tokens", "sentences", "words"])
    )
