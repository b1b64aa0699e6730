import json
import random
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
from udtools import udeval

from parser import InputError, Parser, evaluate
from parser.corpus.chunking import read_batch
from parser.corpus.tokens import read_tokens
from parser.corpus.treebank_text import get_treebank_text
from parser.pipeline.model import Model
from tests.support import SAMPLE, SHARED, needs_shared, row, with_random_weights

EWT = SHARED / "treebanks" / "en_ewt" / "dev.conllu"


def assert_equals_udeval(gold, predicted):
    loaded = []
    for path in gold, predicted:
        with open(path, encoding="utf-8") as file:
            loaded.append(udeval.load_conllu(file, str(path), {}))
    official = {name.lower(): score for name, score in udeval.evaluate(*loaded).items()}
    metrics = evaluate(gold, predicted=predicted).metrics
    assert len(metrics) == 13 + 2 * bool(
        official["elas"].gold_total and official["elas"].system_total
    )
    for name, score in metrics.items():
        expected = official[name].gold_total, official[name].system_total, official[name].correct
        assert (score.gold, score.predicted, score.correct) == expected, name


def parse_treebank_text(nlp, gold, output):
    batch = read_batch(gold)
    output.write_text(
        nlp(get_treebank_text(batch, read_tokens(batch))).to_conllu(), encoding="utf-8"
    )
    return output


@pytest.mark.parametrize("seed", range(4))
def test_scores_equal_udevals_for_random_model(nlp, tmp_path, seed):
    random_model = with_random_weights(nlp, seed)
    assert_equals_udeval(
        SAMPLE, parse_treebank_text(random_model, SAMPLE, tmp_path / "random.conllu")
    )
    assert_equals_udeval(tmp_path / "random.conllu", SAMPLE)


@needs_shared
@pytest.mark.parametrize("treebank", ["en_ewt", "wo_wtb", "vi_vtb"])
def test_scores_equal_udevals_on_treebanks(nlp, tmp_path, treebank):
    gold = SHARED / "treebanks" / treebank / "dev.conllu"
    predicted = parse_treebank_text(nlp, gold, tmp_path / "out.conllu")
    assert_equals_udeval(gold, predicted)
    assert evaluate(gold, nlp, start="text") == evaluate(gold, predicted=predicted)


@needs_shared
@pytest.mark.parametrize("from_text", [False, True])
def test_output_passes_the_validator(nlp, tmp_path, from_text):
    output = tmp_path / "out.conllu"
    if from_text:
        parse_treebank_text(nlp, EWT, output)
    else:
        nlp.parse_files(EWT, output)
    command = [Path(sys.executable).with_name("udvalidate"), "--lang", "en", "--level", "2", output]
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    assert process.returncode == 0, process.stderr


def test_tables_subtypes_and_punctuation(tmp_path):
    gold, predicted = tmp_path / "gold", tmp_path / "predicted"
    words = [(1, "a", "X"), (2, "b", "X"), (3, "c", "X"), (4, ".", "PUNCT")]
    for path, arcs in [
        (gold, [(2, "nsubj:pass"), (0, "root"), (2, "obj"), (2, "punct")]),
        (predicted, [(2, "nsubj"), (0, "root"), (2, "nsubj"), (3, "punct")]),
    ]:
        path.write_text("".join(row(*w, *arc) for w, arc in zip(words, arcs, strict=True)))
    scores = evaluate(gold, predicted=predicted)
    assert (scores.uas, scores.las, scores.words) == (75, 50, 4)
    assert (scores.by_relation["nsubj"].precision, scores.by_relation["nsubj"].recall) == (50, 100)
    assert [(s.gold, s.predicted, s.correct) for s in scores.by_length.values()][:3] == [
        (1, 1, 1),
        (2, 3, 1),
        (1, 0, 0),
    ]
    without_punctuation = evaluate(gold, predicted=predicted, punctuation=False)
    assert (without_punctuation.uas, round(without_punctuation.las), without_punctuation.words) == (
        100,
        67,
        3,
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda text: text.replace("\tbook\t", "\tboot\t", 1),
            r"other:7: .*'boot' here, 'book' at",
        ),
        (lambda text: text[: text.index("# sent_id = 2\n")], r"other:8: .*no more words"),
    ],
)
def test_mismatched_files_are_rejected(tmp_path, change, message):
    (tmp_path / "other").write_text(change(SAMPLE.read_text()))
    with pytest.raises(InputError, match=message):
        evaluate(SAMPLE, predicted=tmp_path / "other")


def add_random_graph(source, output, seed):
    """Fill DEPS with varied edges, and add an empty node to each sentence."""
    rng, sentences = random.Random(seed), []
    relations = ["obl", "obl:in", "obl:on", "conj:and>obl:in", "conj>obl"]
    for block in source.read_text("utf-8").strip().split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n")]
        words = [columns for columns in rows if columns[0].isdigit()]
        empty_id = f"{len(words)}.1"
        for columns in words:
            heads = rng.choices(["0", "1", columns[6], columns[6], empty_id], k=rng.randrange(4))
            columns[8] = "|".join(f"{head}:{rng.choice(relations)}" for head in heads) or "_"
        rows.append([empty_id, "gap", *"______", "1:conj", "_"])
        sentences.append("".join("\t".join(columns) + "\n" for columns in rows) + "\n")
    output.write_text("".join(sentences), "utf-8")
    return output


@pytest.mark.parametrize("seed", range(3))
def test_enhanced_scores_equal_udevals(nlp, tmp_path, seed):
    gold = add_random_graph(SAMPLE, tmp_path / "gold.conllu", seed)
    segmenter = with_random_weights(nlp, seed) if seed else nlp
    parsed = parse_treebank_text(segmenter, SAMPLE, tmp_path / "parsed.conllu")
    predicted = add_random_graph(parsed, tmp_path / "predicted.conllu", seed + 10)
    assert_equals_udeval(gold, predicted)
    metrics = evaluate(gold, predicted=predicted).metrics
    assert 0 < metrics["elas"].correct < metrics["eulas"].correct
    assert "elas" not in evaluate(gold, nlp).metrics


@needs_shared
def test_enhanced_scores_equal_udevals_on_a_treebank(tmp_path):
    rows = [line.split("\t") for line in EWT.read_text("utf-8").split("\n")]
    for columns in rows:
        if columns[0].isdigit():
            columns[8] = f"{columns[6]}:{columns[7]}"
    (tmp_path / "basic").write_text("\n".join(map("\t".join, rows)), "utf-8")
    assert_equals_udeval(EWT, tmp_path / "basic")


def test_invalid_or_missing_enhanced_edges_are_reported(tmp_path):
    (path := tmp_path / "a").write_text("1\ta\t_\tX\t_\t_\t0\troot\t0:root|2:obj\t_\n")
    with pytest.raises(InputError, match=r"a:1: .*from 0 to 1, got '2:obj'"):
        evaluate(path, predicted=path)
    path.write_text(row(1, "a", "X", 0, "root"))
    with pytest.raises(InputError, match="DEPS column has no edges"):
        evaluate(path, predicted=path, enhanced=True)


@pytest.mark.parametrize(
    ("options", "condition", "expected"),
    [
        ([], "tags", "uas las clas"),
        (["--from=tokens"], "tokens", "upos xpos ufeats alltags lemmas uas las clas mlas blex"),
        (
            ["--from=text"],
            "text",
            "tokens sentences words upos xpos ufeats alltags lemmas uas las clas mlas blex",
        ),
    ],
)
def test_only_predicted_annotation_is_reported(cli, small_model_path, options, condition, expected):
    arguments = "evaluate", SAMPLE, "--model", small_model_path, *options
    result = json.loads(cli(*arguments, "--json")[1])
    assert (result["condition"], list(result["metrics"])) == (condition, expected.split())
    summary, table, *_ = cli(*arguments)[1].split("\n\n")
    assert "Condition: parsed from" in summary
    assert [line.split()[0] for line in table.splitlines()[1:]] == expected.split()


def test_lemmas_are_not_reported_without_a_lemmatizer(nlp):
    metadata, replace = nlp.model.metadata, msgspec.structs.replace
    metadata = replace(metadata, config=replace(metadata.config, lemmatizer=None))
    scores = evaluate(SAMPLE, Parser(Model(metadata, nlp.model.weights)), start="tokens")
    assert scores.metrics.keys() - scores.to_dict()["metrics"].keys() == {
        *["tokens", "sentences", "words", "lemmas", "blex"]
    }


@pytest.mark.parametrize("option", ["--from=text", "--from=tags", "--beam=2", "--device=cuda"])
def test_model_options_are_rejected_with_predicted(cli, option):
    status, out, message = cli("evaluate", SAMPLE, "--predicted", SAMPLE, option)
    assert (status, out) == (1, "")
    assert "has no effect" in message


def test_enhanced_option_scores_the_predicted_graph(cli, nlp, small_model_path, tmp_path):
    gold = add_random_graph(SAMPLE, tmp_path / "gold.conllu", 0)
    nlp.parse_files(gold, tmp_path / "parsed.conllu", enhanced=True)
    direct, from_file = (
        json.loads(cli("evaluate", gold, *options, "--json")[1])["metrics"]
        for options in (
            ["--model", small_model_path, "--enhanced"],
            ["--predicted", tmp_path / "parsed.conllu"],
        )
    )
    assert list(direct) == ["uas", "las", "clas", "elas", "eulas"]
    assert direct["elas"]["predicted"] >= direct["las"]["predicted"]
    assert direct.items() <= from_file.items()
