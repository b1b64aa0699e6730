import gzip
import io
import json
import sys

import pytest

from tests.support import SAMPLE, row


@pytest.fixture
def stdin(monkeypatch):
    return lambda data: monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


@pytest.fixture
def run_parse(cli, small_model_path):
    return lambda *arguments: cli("parse", "--model", small_model_path, *arguments)


def test_train_parse_evaluate_and_info(cli, tmp_path):
    model, output = tmp_path / "model", tmp_path / "out.conllu.gz"
    options = "--config", "paper", "--set", "training.epochs=2", "--seed", "7"
    status, _, log = cli("train", "--train", SAMPLE, "--output", model, *options)
    assert status == 0
    assert "holding out 3 of 30" in log
    assert "parser epoch 2/2" in log
    assert cli("parse", SAMPLE, "--model", model, "--output", output) == (0, "", "")
    assert (
        gzip.decompress(output.read_bytes()).decode() == cli("parse", SAMPLE, "--model", model)[1]
    )
    scores = json.loads(cli("evaluate", SAMPLE, "--predicted", output, "--json")[1])
    direct = json.loads(cli("evaluate", SAMPLE, "--model", model, "--json")[1])
    assert (scores["las"], scores["by_relation"]) == (direct["las"], direct["by_relation"])
    assert f"LAS {scores['las']:.2f}" in cli("evaluate", SAMPLE, "--model", model)[1]
    assert "seed: 7" in cli("info", model)[1]


def test_text_on_standard_input_gives_a_tree(run_parse, stdin):
    stdin(b"I ate fish.\n")
    assert run_parse("--format", "tree")[1].splitlines()[1].endswith("root   VERB   ate")


def test_json_offsets_count_characters_through_a_long_file(run_parse, tmp_path):
    text = "Café “au lait” is good. I don't know.\n\n" * 3000
    (tmp_path / "a.txt").write_text(text, encoding="utf-8")
    lines = run_parse(tmp_path / "a.txt", tmp_path / "a.txt", "--format", "json")[1].splitlines()
    sentences = list(map(json.loads, lines))
    assert len({sentence["metadata"]["sent_id"] for sentence in sentences}) == 12_000
    words = [word for sentence in sentences for word in sentence["words"]]
    assert all(text[word["start"] : word["end"]] == word["form"] for word in words)


@pytest.mark.parametrize("format_name", ["conllu", "json", "tree", "svg", "html"])
@pytest.mark.parametrize("input_format", ["text", "conllu"])
def test_empty_input_gives_empty_output(run_parse, stdin, format_name, input_format):
    for data in b"", b"\xef\xbb\xbf\n \n":
        stdin(data)
        assert run_parse("--input-format", input_format, "--format", format_name) == (0, "", "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("parse missing.txt", "missing.txt: No such file"),
        ("parse a.txt --model missing", "missing: No such file"),
        ("parse a.txt --model a.txt", "a.txt: not a cubeparse model"),
        ("parse a.txt --output a.txt", "would overwrite an input"),
        ("parse a.txt --output missing/out", "parent directory does not exist"),
        ("parse a.txt --model {paper}", "cannot read raw text"),
        ("parse rows.txt --model {paper}", "rows.txt:1: the model needs XPOS"),
        ("parse rows.txt", "looks like CoNLL-U"),
        ("parse utf16.txt", "utf16.txt:1: this is not UTF-8"),
        ("train --train rows.txt --output rows.txt", "would overwrite an input"),
        ("train --train rows.txt --output m --set parser.hiden=1", "--set parser.hiden"),
        ("train --train rows.txt --output m --config quick", "the built-in configs are"),
        ("train --train rows.txt --output m --device nothing", "--device nothing"),
        ("evaluate {sample} --model {paper} --from tokens", "no tagger"),
        ("trace --oracle {sample}", "sentence 22: the tree is non-projective"),
        ("inspect {paper} --word zebra", "no embedding for the word"),
    ],
)
def test_user_error_gives_one_line_message(
    cli, model_path, small_model_path, tmp_path, monkeypatch, arguments, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("Some text.\n")
    (tmp_path / "utf16.txt").write_text("Some text.\n", encoding="utf-16")
    (tmp_path / "rows.txt").write_text(row(1, "Hi", head=0, deprel="root") + "\n")
    words = [word.format(paper=model_path("paper"), sample=SAMPLE) for word in arguments.split()]
    if words[0] == "parse" and "--model" not in words:
        words += ["--model", small_model_path]
    status, _, error = cli(*words)
    assert (status, error.count("\n")) == (1, 1)
    assert message in error


def test_n_best_trees_have_the_same_offsets(run_parse, stdin):
    stdin(b"I ate fish. It was good.")
    lines = run_parse("--n-best", 2, "--format", "json")[1].splitlines()
    assert [json.loads(line)["words"][0]["start"] for line in lines] == [0, 0, 12, 12]


def test_trace_prints_each_transition(cli, small_model_path):
    lines = cli("trace", "I ate fish", "--model", small_model_path)[1].splitlines()
    assert lines[1].split() == ["1", "ROOT", "I", "ate", "fish", "SHIFT", "1.000"]
    assert lines[-1].endswith("ROOT → ate")
    assert "SWAP" in cli("trace", "--oracle", SAMPLE, "--system", "swap")[1]


def test_inspect_prints_neighbors_and_writes_a_plot(cli, small_model_path, tmp_path):
    options = "--word", "Monday", "--tag", "NN", "--label", "obj", "--units"
    status, out, _ = cli("inspect", small_model_path, *options, "--plot", tmp_path / "plot.png")
    words, tags, labels, first_unit, *_ = out.splitlines()
    assert status == 0
    assert "day (" in words.removeprefix("word Monday")
    assert "NOUN" in tags
    assert labels.startswith("label obj: ")
    assert first_unit.startswith("unit 0: ")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
