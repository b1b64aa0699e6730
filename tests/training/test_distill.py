from collections import Counter

import numpy as np
import pytest

from parser import InputError, Parser, distill, evaluate, read_conllu, train
from parser.corpus.chunking import read_batch
from parser.corpus.scan import FORM
from parser.pipeline.config import load_config
from parser.training import shards
from parser.training.configs import ConfigResolver
from tests.conftest import NO_TEXT, SMALL
from tests.support import SAMPLE, row
from tests.training.support import BRIEF, BRIEF_TEXT, interrupt_at

SENTENCES = list(read_conllu(SAMPLE))


@pytest.fixture
def corpus(tmp_path):
    """Half of the sample as a treebank, and the other half as plain text and as trees."""
    for name, part in ("train", SENTENCES[::2]), ("rest", SENTENCES[1::2]):
        (tmp_path / name).write_text("".join(sentence.to_conllu() for sentence in part))
    (tmp_path / "text").write_text("\n\n".join(sentence.text for sentence in SENTENCES[1::2]))
    return tmp_path


@pytest.mark.parametrize("has_teacher", [True, False])
def test_student_learns_from_pseudo_labeled_text(corpus, model_path, cli, has_teacher):
    overrides = SMALL | {"words.min_count": 1, "text": "null", "lemmatizer": "null"}
    source = ["--text", corpus / "rest"]
    if has_teacher:
        source = ["--teacher", model_path("biaffine"), "--text", corpus / "text"]
    status, *_ = cli(
        *("distill", *source, *(f"--set={key}={value}" for key, value in overrides.items())),
        *("--train", corpus / "train", "--dev", SAMPLE, "--output", corpus / "student"),
    )
    assert status == 0
    assert sorted(path.name for path in corpus.iterdir()) == ["rest", "student", "text", "train"]
    overrides |= {"text": None, "lemmatizer": None}
    baseline = train(corpus / "train", corpus / "baseline", dev=SAMPLE, overrides=overrides)
    student = Parser.load(corpus / "student")
    student_las, baseline_las = (
        evaluate(corpus / "rest", nlp, start="tokens").las for nlp in (student, baseline)
    )
    assert student_las > max(80, baseline_las + 10)
    assert student.info()["training"]["taught_words"] > 80


def test_resumed_run_reuses_shards_and_equals_uninterrupted_run(corpus, model, caplog):
    def run_distillation(name, **options):
        arguments = model("balanced"), corpus / "text", corpus / "train", corpus / name
        distill(*arguments, config="fast", overrides=BRIEF_TEXT, **options)

    run_distillation("uninterrupted")
    with interrupt_at(caplog, "parser epoch 2"):
        run_distillation("resumed")
    times = {path: path.stat().st_mtime_ns for path in (corpus / "resumed.labelled").iterdir()}
    with pytest.raises(InputError, match="add --resume"):
        run_distillation("resumed")
    run_distillation("resumed", resume=True, labelled=corpus / "resumed.labelled")
    assert times
    assert times == {path: path.stat().st_mtime_ns for path in times}
    assert (corpus / "resumed").read_bytes() == (corpus / "uninterrupted").read_bytes()


def test_invalid_options_are_rejected_before_labeling(corpus, model, model_path):
    teacher, text, treebank = model("balanced"), corpus / "text", corpus / "train"
    output, other = corpus / "student", corpus / "other"
    other.write_text((row(1, "a", "X", 0, "TOP") + row(2, "b", "X", 1, "SBJ") + "\n") * 9)
    with pytest.raises(InputError, match=r"other:1: the teacher does not have the relations"):
        distill(teacher, text, other, output)
    with pytest.raises(InputError, match=r"other: --train does not have the relations"):
        distill(None, other, treebank, output)
    with pytest.raises(InputError, match="input"):
        distill(model_path("balanced"), text, treebank, model_path("balanced"))
    with pytest.raises(InputError, match="transition-based"):
        distill(teacher, text, treebank, output, config="biaffine")
    with pytest.raises(InputError, match="no epoch would read the text"):
        distill(teacher, text, treebank, output, overrides=BRIEF | {"training.gold_epochs": 3})
    with pytest.raises(InputError, match="without --teacher"):
        distill(None, text, treebank, output)
    text.write_text(" \n")
    with pytest.raises(InputError, match="no text to label"):
        distill(teacher, text, treebank, output)


def test_little_text_keeps_the_regularization_of_plain_training(corpus, model):
    arguments = model("balanced"), corpus / "text", corpus / "train", corpus / "student"
    config = distill(*arguments, config="fast", overrides=BRIEF | NO_TEXT).model.metadata.config
    assert config.words.dropout == pytest.approx(load_config("fast").words.dropout, abs=0.001)
    assert config.words.min_count == load_config("fast").words.min_count
    resolver = ConfigResolver("fast", {}, None, ["parser"], is_distillation=True)
    assert resolver.adapt_to_data(200_000, 2_000_000) == load_config("fast", None, True)


@pytest.mark.parametrize("fraction", [1, 0.25, 0.4])
def test_blocks_are_bounded_and_cover_the_corpus_evenly(tmp_path, monkeypatch, fraction):
    monkeypatch.setattr(shards, "BLOCK_WORDS", 30)
    corpus_shards = []
    for name, size in ("a", 50), ("b", 130), ("c", 20):
        rows = (row(1, f"{name}{index}", "X", 0, "root") + "\n" for index in range(size))
        (tmp_path / name).write_text("".join(rows))
        corpus_shards.append(shards.Shard(tmp_path / name, size))
    corpus, gold = shards.PseudoLabeledCorpus(corpus_shards), read_batch(SAMPLE)
    counts, epoch_count = Counter(), 20
    for epoch in range(epoch_count):
        for block, _ in corpus.read_blocks(gold, epoch, fraction, np.random.default_rng(epoch)):
            assert block.sentence_count <= gold.sentence_count + 31
            counts.update(block.get_column(FORM).to_list())
    for form in gold.get_column(FORM).to_list():
        counts[form] -= epoch_count
    assert Counter((+counts).values()) == {round(epoch_count * fraction): 200}
    assert not -counts
