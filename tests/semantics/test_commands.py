import functools
import json
import sys

import pytest

from tests.support import ROOT

EXAMPLES = ROOT / "examples"


@pytest.fixture
def run_command(cli, small_model_path):
    return lambda *arguments: cli(*arguments, "--model", small_model_path)


@pytest.fixture
def write_input(tmp_path):
    def write(*lines, name="input.txt"):
        (tmp_path / name).write_text("\n\n".join(lines), "utf-8")
        return tmp_path / name

    return write


def test_meaning(run_command, write_input):
    path = write_input("Maharani serves curry.", "Mary arrived.")
    run_meaning = functools.partial(run_command, "meaning", path)
    assert (
        run_meaning()[1].splitlines()[1]
        == "exists e.(Isa(e,Arrive) & Tense(e,Past) & Agent(e,Mary))"
    )
    assert run_meaning("--given", "Mary and John arrived.")[1] == "does not follow\nfollows\n"
    assert run_meaning("--facts", EXAMPLES / "facts.txt")[1].endswith("false\n")
    assert (
        "\tMary\tarrive\t\tasserted\t24\t28\t\t\tintransitive\n"
        in run_meaning("--format=triples")[1]
    )


def test_meaning_continues_after_a_failed_sentence(run_command, write_input):
    path = write_input("Mary left.", "Maharani serves curry.")
    status, output, message = run_command("meaning", path, "--grammar", "meaning")
    assert (status, output[:25]) == (1, "\nexists e.(Isa(e,Serving)")
    assert message.startswith(f"cubeparse: {path}:1-1: ")
    assert "'left'" in message


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--seconds", "5"], "--seconds 5 needs --facts or --given"),
        (["--grammar", "meaning", "--format", "triples"], "cannot take --grammar"),
    ],
)
def test_meaning_rejects_an_option_without_effect(run_command, write_input, options, expected):
    status, output, message = run_command("meaning", write_input("Mary left."), *options)
    assert (status, output) == (1, "")
    assert expected in message


def test_missing_extra_is_reported_once(run_command, write_input, monkeypatch):
    monkeypatch.setitem(sys.modules, "z3", None)
    path = write_input("Mary left.", "John left.")
    message = "cubeparse: this needs z3: install cubeparse with the extra [meaning]\n"
    assert run_command("meaning", path, "--given", "Mary left.") == (1, "", message)


def test_questions(run_command, write_input, tmp_path):
    questions = ["What is the capital of Spain?", "What is the area of Italy?", "Oh dear"]
    path, counts = write_input(*questions), tmp_path / "counts.json"
    records = write_input(*(json.dumps({"question": text}) for text in questions), name="a.jsonl")
    run_questions = functools.partial(run_command, "questions")
    assert run_questions("train", records, "--output", counts)[1].startswith(
        "2\twhat be the X of E\n"
    )
    assert run_questions("pattern", path)[1].count("\n") == 3
    first, _, last = run_questions("query", path, "--counts", counts)[1].splitlines()
    assert (first, last) == ("list\t(?what, the capital of, Spain)\twhat be the X of E", "no match")
    assert run_questions("answer", EXAMPLES / "world.ttl", path)[1] == "Madrid\n301340\nno match\n"


def test_invalid_number_does_not_fail_the_file(run_command, write_input):
    path = write_input(
        "Which countries have more than 3:30 languages?", "What is the capital of Spain?"
    )
    result = run_command("questions", "answer", EXAMPLES / "world.ttl", path)
    assert result == (0, "no match\nMadrid\n", "")
    status, output, _ = run_command("questions", "query", path, "--format", "sparql")
    assert (status, output[:18]) == (0, "# no match\n\nPREFIX")
