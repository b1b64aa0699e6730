import json

import numpy as np
import pytest

from parser import InputError, Parser, evaluate, read_conllu, train
from tests.support import FIXTURES, SAMPLE, row

FROZEN = {"training.epochs": 1, "training.learning_rate": 1e-9}
FROZEN_TRANSFORMER = FROZEN | {"transformer.learning_rate": 1e-9}
TEXT = "The children were reading books. Nobody saw them."


@pytest.fixture
def new_scheme(tmp_path):
    """The sample with a new word, new tags and a new relation."""
    text = SAMPLE.read_text("utf-8").replace("\tdet\t", "\tdet:new\t")
    text = text.replace("\tthe\tthe\tDET\tDT\t", "\tzhe\tthe\tART\tAT\t")
    (path := tmp_path / "new.conllu").write_text(text, "utf-8")
    return path


def parse_sample(nlp):
    sentences = nlp.pipe(read_conllu(SAMPLE), retag=bool(nlp.model.metadata.config.tagger))
    return np.array([(word.head, word.deprel, word.xpos) for words in sentences for word in words])


@pytest.mark.parametrize("name", ["transition", "graph", "transformer", "linear", "graph-linear"])
def test_fine_tuning_starts_from_a_format_1_models_predictions(tmp_path, name):
    path = FIXTURES / "format1" / f"{name}.model"
    overrides = FROZEN_TRANSFORMER if name == "transformer" else FROZEN
    nlp = train(SAMPLE, tmp_path / "model", dev=SAMPLE, init_model=path, overrides=overrides)
    assert (parse_sample(nlp) == parse_sample(Parser.load(path))).mean() > 0.98


def test_extending_a_model_preserves_its_predictions(tmp_path, nlp, new_scheme):
    extended = train(new_scheme, tmp_path / "model", init_model=nlp, overrides=FROZEN)
    assert extended.info()["relations"] > nlp.info()["relations"]
    assert extended.info()["tags"] > nlp.info()["tags"]
    assert extended(TEXT).to_conllu() == nlp(TEXT).to_conllu()


@pytest.mark.parametrize("variant", ["balanced", "biaffine"])
def test_new_words_tags_and_relations_are_learned(tmp_path, model, new_scheme, variant):
    nlp = train(new_scheme, tmp_path / "model", dev=new_scheme, init_model=model(variant))
    word = nlp.parse(["She", "reads", "zhe", "letter", "."])[2]
    assert (word.upos, word.xpos, word.deprel) == ("ART", "AT", "det:new")
    assert evaluate(new_scheme, nlp, start="tokens").las > 90


def test_columns_that_the_treebank_lacks_are_not_forgotten(tmp_path, nlp):
    blocks = (
        "".join(row(w.id, w.form, w.upos, w.head, w.deprel) for w in sentence) + "\n"
        for sentence in read_conllu(SAMPLE)
    )
    (tmp_path / "train").write_text("".join(blocks), "utf-8")
    tuned = train(tmp_path / "train", tmp_path / "model", init_model=nlp)
    word = tuned.parse(["The", "children", "read", "a", "letter", "."])[1]
    assert (word.xpos, word.feats["Number"], word.lemma) == ("NNS", "Plur", "child")


def test_stages_are_added_and_the_parser_is_kept(tmp_path, cli):
    overrides = {"text": None, "lemmatizer": None, "training.epochs": 1}
    initial = train(SAMPLE, tmp_path / "initial", config="fast", overrides=overrides)
    (tmp_path / "lexicon").write_text("geese\tgoose\tNOUN\n")
    status, *_ = cli(
        *("train", "--train", SAMPLE, "--init-model", tmp_path / "initial"),
        *("--stages", "lemmatizer,tokenizer", "--lexicon", tmp_path / "lexicon"),
        *("--set", "text.training.epochs=1", "--set", "credit=mine", "--output", tmp_path / "new"),
    )
    assert status == 0
    nlp = Parser.load(tmp_path / "new")
    assert nlp.info()["stages"] == ["tokenizer", "tagger", "lemmatizer", "parser"]
    assert nlp.info()["credit"] == "mine"
    assert "goose" in json.dumps(nlp.model.metadata.lemmatizer_rules, default=repr)
    for name, array in initial.model.weights.items():
        assert np.array_equal(nlp.model.weights[name], array)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"overrides": {"words.size": 8}}, "words.size: --init-model fixes this setting"),
        ({"overrides": {"parser": {"network": {"hidden": 512}}}}, "--init-model fixes"),
        ({"overrides": {"text.training.epochs": 1}}, "unless --stages has tokenizer"),
        ({"stages": "lemmatizer", "overrides": FROZEN}, "unless --stages has parser"),
        ({"stages": "tagger"}, "must be one of parser, lemmatizer, tokenizer"),
        ({"stages": "tokenizer", "config": "paper"}, "no text section"),
        ({"config": "fast"}, "--config fast has no effect"),
    ],
)
def test_options_that_contradict_the_initial_model_are_rejected(tmp_path, nlp, options, message):
    with pytest.raises(InputError, match=message):
        train(SAMPLE, tmp_path / "model", init_model=nlp, **options)


def test_linear_model_rejects_new_relations(tmp_path, new_scheme):
    with pytest.raises(InputError, match="a linear model cannot add"):
        train(new_scheme, tmp_path / "model", init_model=FIXTURES / "format1" / "linear.model")
