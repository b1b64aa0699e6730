"""What the segmenter learns from plain text, an abbreviation list and pseudo-labeled text."""

import itertools

import pytest
import torch

from parser.corpus.chunking import read_batch
from parser.pipeline.config import load_config
from parser.segmentation.segmenter import Segmenter
from parser.training.checkpoint import Checkpoints
from parser.training.context import TrainingContext
from parser.training.segmentation import train_segmenter
from parser.training.shards import PseudoLabeledCorpus, Shard
from tests.segmentation.support import segment_text
from tests.support import SAMPLE, row

PLAIN_TEXT = """\
They met Cmdt. Reyes at the gate. The guard had said no. They asked for room No. 5 again.
"Is it free?" she inquired. The clerk said they had no room. They left, and no one saw the end.
"""


@pytest.fixture
def train_on_sample(tmp_path):
    def train_model(overrides=(), **inputs):
        config = load_config("fast", {"text.training.min_batches": 8, **dict(overrides)})
        treebank, checkpoints = read_batch(SAMPLE), Checkpoints(tmp_path / "model", "", False)
        context = TrainingContext(
            config, treebank, treebank, 1, torch.device("cpu"), checkpoints, **inputs
        )
        rules, weights, _ = train_segmenter(context)
        checkpoints.remove()
        return (
            rules,
            weights,
            Segmenter(config.text.tokenizer, config.text.splitter, rules, weights),
        )

    return train_model


def test_word_lists_are_learned_from_plain_text(train_on_sample, tmp_path):
    (text_path := tmp_path / "text.txt").write_text(PLAIN_TEXT * 10)
    (list_path := tmp_path / "list.txt").write_text("# Titles\r\nProf., dr\r\n")
    rules, _, segmenter = train_on_sample(text_paths=[text_path], abbreviations_path=list_path)
    assert rules.abbreviations == ["cmdt.", "dr.", "prof."]
    assert rules.numeric_abbreviations == ["no."]
    assert {"the", "they"} <= set(rules.sentence_starters)
    assert "reyes" not in rules.sentence_starters
    assert rules.speech_verbs == ["inquired"]
    assert segment_text(segmenter, "We saw Cmdt. Ito—a friend.") == [
        "We saw Cmdt. Ito — a friend ."
    ]


def test_feature_count_is_limited(train_on_sample):
    assert len(train_on_sample()[1]["boundaries.keys"]) > 100
    assert len(train_on_sample({"text.tokenizer.max_features": 100})[1]["boundaries.keys"]) == 100


def test_tokenizer_learns_from_pseudo_labeled_text_if_configured(train_on_sample, tmp_path):
    pairs = itertools.product(["ka", "lu", "mi", "zo"], repeat=2)
    sentences = [
        row(1, "See")
        + row(2, left, misc="SpaceAfter=No")
        + row(3, f"_{right}")
        + row(4, "now")
        + "\n"
        for left, right in pairs
    ]
    (path := tmp_path / "labeled.conllu").write_text("".join(sentences * 8))
    for word_count, expected in (0, False), (1000, True):
        overrides = {"text.tokenizer.pseudo_labeled_words": word_count}
        *_, segmenter = train_on_sample(
            overrides, pseudo_labeled=PseudoLabeledCorpus([Shard(path, 512)])
        )
        assert ("ka _zo" in " ".join(segment_text(segmenter, "See ka_zo now"))) is expected
