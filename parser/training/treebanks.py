"""Reads and validates the training and dev sets."""

import logging

import numpy as np

from parser.corpus.batch import Batch
from parser.corpus.chunking import read_batch
from parser.corpus.scan import COLUMNS, DEPREL, FORM
from parser.corpus.trees import read_heads
from parser.errors import InputError
from parser.io.files import FilePath

log = logging.getLogger("cubeparse")

MAX_TRAINING_SENTENCE = 2000
_HOLD_OUT_INTERVAL = 10
_MAX_HELD_OUT_RUN = 20
_MIN_CHECKED_FORM_COUNT = 20  # In a smaller file, only a complete lack of forms is rejected.


def read_treebanks(train_path: FilePath, dev_path: FilePath | None) -> tuple[Batch, Batch]:
    """Return the training and the dev set. Without `dev_path`, a tenth is held out."""
    train = _read_treebank(train_path)
    return (train, _read_treebank(dev_path)) if dev_path else _hold_out_dev_set(train)


def find_filled_tag_columns(batch: Batch) -> list[str]:
    return [
        name
        for name in ("upos", "xpos", "feats")
        if not batch.get_column(COLUMNS.index(name)).get_blank_mask().all()
    ]


def check_has_forms(batch: Batch) -> None:
    """Reject a treebank that is distributed without its text, wholly or in part."""
    is_blank = batch.get_column(FORM).get_blank_mask()
    is_blank_sentence = (batch.count_by_sentence(is_blank) == batch.lengths) & (batch.lengths > 1)
    blank_count = int(batch.lengths[is_blank_sentence].sum())
    if blank_count >= _MIN_CHECKED_FORM_COUNT or (batch.word_count and is_blank.all()):
        raise batch.create_error(
            batch.offsets[is_blank_sentence.argmax()],
            f"FORM is '_' for {int(is_blank.sum()):,} of {batch.word_count:,} words; "
            "restore the treebank's text, or remove the sentences that lack it",
        )


def _read_treebank(path: FilePath) -> Batch:
    batch = read_batch(path)
    if not batch.sentence_count:
        raise InputError("the file has no sentences", batch.chunk.name)
    read_heads(batch)
    check_has_forms(batch)
    for sentence in np.flatnonzero(batch.lengths > MAX_TRAINING_SENTENCE):
        raise batch.create_error(
            batch.offsets[sentence],
            f"a training sentence may have at most {MAX_TRAINING_SENTENCE:,} words, "
            f"got {batch.lengths[sentence]:,}",
        )
    is_unlabeled = batch.get_column(DEPREL).get_blank_mask()
    if is_unlabeled.any() and not is_unlabeled.all():
        raise batch.create_error(int(is_unlabeled.argmax()), "the word has a head but no DEPREL")
    return batch


def _hold_out_dev_set(batch: Batch) -> tuple[Batch, Batch]:
    """Take runs of sentences from throughout the file, which may be sorted by genre."""
    count = batch.sentence_count
    if count < 2:
        raise batch.create_error(0, "one sentence is too few to hold out a dev set; give --dev")
    run_length = min(_MAX_HELD_OUT_RUN, max(1, count // 100))
    is_held_out = np.arange(count) // run_length % _HOLD_OUT_INTERVAL == 1
    log.info("no --dev: holding out %d of %d sentences", is_held_out.sum(), count)
    return batch.select_sentences(~is_held_out), batch.select_sentences(is_held_out)
