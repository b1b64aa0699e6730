"""Helpers for the segmentation tests."""

import conllu
import msgspec

from parser.engine.weights import select_prefix
from parser.segmentation.batch_builder import Numbering
from parser.segmentation.segmenter import Segmenter


def get_forms(document):
    return [[word.form for word in sentence] for sentence in document]


def create_segmenter(nlp, overrides=None, **rule_changes):
    metadata, weights = nlp.model
    config = metadata.config.text
    rules = msgspec.structs.replace(metadata.tokenizer_rules, **rule_changes)
    return Segmenter(
        config.tokenizer,
        config.splitter,
        rules,
        select_prefix(weights, "text"),
        overrides=overrides,
    )


def get_row_forms(rows):
    sentences = conllu.parse(rows.data.decode())
    return [[word["form"] for word in words if isinstance(word["id"], int)] for words in sentences]


def segment_text(segmenter, text):
    """Return the text's sentences, each as its words joined by spaces."""
    rows = segmenter.segment_batch([text.encode()], "text", Numbering())
    return [" ".join(forms) for forms in get_row_forms(rows)]
