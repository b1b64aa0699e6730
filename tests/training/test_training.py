import logging
import re

import numpy as np
import pytest

from parser import InputError, evaluate, read_conllu, train
from parser.evaluation.inspection import find_neighbors
from parser.training.sentences import SentenceTask
from tests.support import SAMPLE, row
from tests.training.support import BRIEF, BRIEF_TEXT, interrupt_at


def test_each_variant_fits_the_sample_independently_of_batching(model, variant):
    nlp, sentences = model(variant), list(read_conllu(SAMPLE))
    assert evaluate(SAMPLE, nlp).las > 95
    batched = [sentence.to_conllu() for sentence in nlp.pipe(sentences)]
    assert batched == [nlp.parse(sentence).to_conllu() for sentence in sentences]


@pytest.mark.parametrize("name", ["fast", "balanced"])
def test_all_stages_fit_the_sample(model, name):
    metrics = evaluate(SAMPLE, model(name), start="text").metrics
    assert min(metrics[name].f1 for name in ("words", "sentences", "alltags", "lemmas", "las")) > 90


@pytest.mark.parametrize("crossing", ["swap", "pseudo-projective", "auto"])
def test_nonprojective_arcs_are_learned(tmp_path, crossing):
    (tmp_path / "train").write_text(list(read_conllu(SAMPLE))[21].to_conllu() * 10)
    overrides = {"parser.crossing": crossing, "text": None, "training.min_batches": 10}
    nlp = train(tmp_path / "train", tmp_path / "model", config="fast", overrides=overrides)
    assert evaluate(tmp_path / "train", nlp).las == 100


@pytest.mark.parametrize(
    ("config", "overrides", "line"),
    [
        ("paper", BRIEF, "parser epoch 1"),
        ("balanced", BRIEF_TEXT, "parser epoch 2"),
        ("mst", BRIEF | {"graph.weights": 4096}, "parser epoch 1"),
        ("beam", BRIEF_TEXT | {"parser.global_epochs": 1}, "tokenizer epoch 1"),
    ],
)
def test_resumed_run_equals_uninterrupted_run(tmp_path, caplog, config, overrides, line):
    uninterrupted, resumed = tmp_path / "uninterrupted", tmp_path / "resumed"
    options = {"config": config, "overrides": overrides}
    train(SAMPLE, uninterrupted, **options)
    resumed.write_text("an earlier model")
    with interrupt_at(caplog, line):
        train(SAMPLE, resumed, **options)
    assert resumed.read_text() == "an earlier model"
    with pytest.raises(InputError, match="add --resume"):
        train(SAMPLE, resumed, **options)
    with pytest.raises(InputError, match="other data, settings or seed"):
        train(SAMPLE, resumed, **options, seed=2, resume=True)
    caplog.clear()
    train(SAMPLE, resumed, **options, resume=True)
    assert line not in caplog.text
    assert resumed.read_bytes() == uninterrupted.read_bytes()
    assert sorted(tmp_path.iterdir()) == [resumed, uninterrupted]


def test_seed_changes_the_model(tmp_path):
    models = [
        train(SAMPLE, tmp_path / "m", config="paper", overrides=BRIEF, seed=s) for s in (1, 2)
    ]
    assert not np.array_equal(*(nlp.model.weights["parser.bias"] for nlp in models))


def test_saved_scores_match_the_saved_weights(model):
    scores = model("paper").info()["dev_scores"]
    assert scores["uas"] == round(evaluate(SAMPLE, model("paper")).uas, 2)


def test_conll_x_with_custom_labels_and_no_xpos(tmp_path):
    text = ""
    for sentence in read_conllu(SAMPLE):
        for word in sentence:
            label = word.deprel.upper() if word.head else f"Pred{word.upos}"
            columns = word.id, word.form, "_", word.upos, "_", "_", word.head, label, word.head, "P"
            text += "\t".join(map(str, columns)) + "\n"
        text += "\n"
    (path := tmp_path / "train.conll").write_text(text)
    overrides = {"training.learning_rate": 0.05, "training.epochs": 30, "training.min_batches": 8}
    nlp = train(path, tmp_path / "model", dev=path, config="paper", overrides=overrides)
    assert nlp.info()["tag_columns"] == ["upos"]
    assert nlp.parse(["It", "was", "good"], upos=["PRON", "AUX", "ADJ"]).root.deprel == "PredADJ"


@pytest.mark.parametrize("header", ["", "\ufeff4 3\r\n"])
def test_word_vectors_initialize_the_embeddings(tmp_path, header):
    vectors = tmp_path / "private-name.txt"
    vectors.write_text(f"{header}cat 9 1 0\r\n\nriver 9 1.2 0 \n. . . 1 1 1\ndog -5 0 9\n")
    overrides = BRIEF | {"words.vectors": str(vectors), "words.size": 3, "training.epochs": 1}
    nlp = train(SAMPLE, tmp_path / "model", dev=SAMPLE, config="paper", overrides=overrides)
    assert dict(find_neighbors(nlp, "cat", count=999))["river"] > 0.8
    assert dict(find_neighbors(nlp, "cat", count=999))["dog"] < -0.8
    assert b"private-name" not in (tmp_path / "model").read_bytes()
    with pytest.raises(InputError, match=r"name\.txt:\d: .* 50"):
        train(SAMPLE, tmp_path / "model", config="paper", overrides={"words.vectors": str(vectors)})


@pytest.mark.parametrize(
    ("heads", "message"),
    [
        ((0, 1, 4), ":3: HEAD must be an integer from 0 to 3, got '4'"),
        ((0, "_", 1), ":2: HEAD must be an integer from 0 to 3, got '_'"),
        ((0, 3, 2), ":2: the heads form a cycle"),
        ((0, 1, 0), ":3: a second root"),
        ((), ": the file has no sentences"),
    ],
)
def test_invalid_trees_are_rejected_before_any_output(tmp_path, heads, message):
    rows = (row(number, "a", "X", head, "dep") for number, head in enumerate(heads, 1))
    (tmp_path / "bad").write_text("".join(rows))
    with pytest.raises(InputError, match=f"bad{message}"):
        train(tmp_path / "bad", tmp_path / "model")
    assert [path.name for path in tmp_path.iterdir()] == ["bad"]


def test_auto_selects_swap_when_deprojectivization_fails(tmp_path, model):
    """With a single relation, a label decoration cannot identify the original head."""
    heads = [0, 1, 1, 1, 3, 4]
    rows = "".join(row(n, f"w{n}", "X", head, "dep") for n, head in enumerate(heads, 1))
    (tmp_path / "train").write_text(f"{rows}\n" * 10)
    overrides = {"text": None, "training.min_batches": 10}
    nlp = train(tmp_path / "train", tmp_path / "model", config="fast", overrides=overrides)
    assert nlp.info()["system"] == "swap"
    assert evaluate(tmp_path / "train", nlp).las == 100
    assert model("eager").info()["crossing"] == "pseudo-projective"


def test_unseen_tags_in_the_dev_set_do_not_stop_training(tmp_path):
    rows = (row(n, "oh", "INTJ", int(n > 1), "dep", xpos="UH") for n in (1, 2, 3))
    (tmp_path / "dev").write_text("".join(rows))
    nlp = train(SAMPLE, tmp_path / "model", dev=tmp_path / "dev", config="paper", overrides=BRIEF)
    assert nlp.info()["dev_scores"].keys() == {"uas", "las"}


@pytest.mark.parametrize("blank_fraction", [1, 0.5])
@pytest.mark.parametrize("role", ["train", "dev"])
def test_treebank_without_forms_is_rejected(tmp_path, role, blank_fraction):
    sentences = [sentence.to_conllu() for sentence in read_conllu(SAMPLE)]
    for index in range(int(len(sentences) * blank_fraction)):
        sentences[index] = re.sub(r"(?m)^([\d-]+)\t[^\t]+", r"\1\t_", sentences[index])
    (tmp_path / "blank").write_text("".join(sentences))
    paths = {"train": SAMPLE, "dev": SAMPLE, role: tmp_path / "blank"}
    with pytest.raises(InputError, match=r"blank:\d+: FORM is '_'"):
        train(output=tmp_path / "model", **paths)


def test_short_run_logs_few_lines(tmp_path, caplog):
    caplog.set_level(logging.INFO, "cubeparse")
    overrides = BRIEF | {"training.epochs": 40, "training.min_batches": 1}
    train(SAMPLE, tmp_path / "model", config="paper", overrides=overrides)
    assert "parser epoch 40/40" in caplog.text
    assert len(caplog.records) < 10


def test_diverged_run_leaves_no_checkpoint(tmp_path, monkeypatch):
    compute_loss = SentenceTask.compute_loss

    def diverge_in_second_epoch(task, examples, step):
        return compute_loss(task, examples, step) * (np.nan if step.epoch else 1)

    monkeypatch.setattr(SentenceTask, "compute_loss", diverge_in_second_epoch)
    with pytest.raises(InputError, match="diverged in epoch 2"):
        train(SAMPLE, tmp_path / "model", config="paper", overrides=BRIEF)
    assert not list(tmp_path.iterdir())


def test_explicit_epochs_are_not_capped_by_max_words(tmp_path):
    (config := tmp_path / "capped.yaml").write_text("extends: paper\ntraining: {max_words: 1}")
    for overrides, epoch_count in ({}, 1), (BRIEF, 3):
        nlp = train(SAMPLE, tmp_path / "model", config=config, overrides=overrides)
        assert nlp.info()["config"]["training"]["epochs"] == epoch_count


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lexicon": SAMPLE}, "--lexicon has no effect"),
        ({"abbreviations": SAMPLE}, "--abbreviations has no effect"),
        ({"text": SAMPLE}, "--text has no effect"),
        ({"stages": "parser"}, "--stages needs --init-model"),
    ],
)
def test_option_that_no_stage_reads_is_rejected(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        train(SAMPLE, tmp_path / "model", config="paper", **options)


@pytest.mark.parametrize("key", ["training.gold_epochs", "words.size", "graph.weights"])
def test_setting_without_effect_is_reported(tmp_path, caplog, key):
    config = "biaffine" if key.startswith("graph") else "malt"
    with pytest.raises(FileNotFoundError):
        train(tmp_path / "missing", tmp_path / "model", config=config, overrides={key: 1024})
    assert f"--set {key} has no effect" in caplog.text
