"""Behaviour common to all commands: argument parsing and the standard streams."""

import errno
import os
import subprocess
import sys

import pytest

import parser.cli
from tests.support import ROOT, SAMPLE


@pytest.fixture
def parse_command(small_model_path):
    return [sys.executable, "-m", "parser", "parse", "--model", small_model_path]


def test_usage_error_exits_with_status_2(cli):
    with pytest.raises(SystemExit, match="2"):
        cli("parse", "--threads", "0")


def test_help_lists_every_command(cli, capsys):
    with pytest.raises(SystemExit, match="0"):
        cli("--help")
    help_text = capsys.readouterr().out
    for path in (ROOT / "parser" / "cli").glob("[!_]*.py"):
        assert (f"\n    {path.stem} " in help_text) == ("def configure(" in path.read_text("utf-8"))


def test_only_the_selected_command_is_imported(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "parser.cli.train", None)  # Makes its import fail.
    with pytest.raises(SystemExit, match="0"):
        cli("parse", "--help")
    with pytest.raises(ImportError):
        cli("train", "--help")


@pytest.mark.parametrize(("name", "option"), [("train", "--resume"), ("evaluate", "--predicted")])
def test_script_runs_its_command(name, option):
    command = [sys.executable, ROOT / "scripts" / f"{name}.py", "--help"]
    assert option in subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_broken_pipe_exits_quietly(parse_command, tmp_path):
    (tmp_path / "a.conllu").write_text(SAMPLE.read_text() * 300)
    command = [*parse_command, tmp_path / "a.conllu"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 0


@pytest.mark.parametrize(("is_windows", "expected_status"), [(True, 0), (False, 1)])
def test_einval_is_a_broken_pipe_only_on_windows(cli, monkeypatch, is_windows, expected_status):
    def raise_einval(_):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(parser.cli, "_IS_WINDOWS", is_windows)
    monkeypatch.setattr("parser.cli.parse.run", raise_einval)
    read_descriptor, write_descriptor = os.pipe()
    with open(read_descriptor), open(write_descriptor, "w") as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        assert cli("parse")[0] == expected_status


@pytest.mark.parametrize(
    ("stream", "arguments", "expected"),
    [
        ("stdin", [], "cubeparse: standard input is closed\n"),
        ("stdout", [SAMPLE], "cubeparse: standard output is closed\n"),
        ("stdin", [SAMPLE, "--output", "out"], ""),
        ("stdout", [SAMPLE, "--output", "out"], ""),
        ("stderr", [SAMPLE, "--output-dir", "out"], ""),
    ],
)
def test_closed_stream_fails_only_if_it_is_needed(
    cli, small_model_path, tmp_path, monkeypatch, stream, arguments, expected
):
    monkeypatch.chdir(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(sys, stream, None)  # As Python does at startup.
        result = cli("parse", "--model", small_model_path, *arguments)
    assert result == (1 if expected else 0, "", expected)
    assert (tmp_path / "out").exists() == (not expected)


@pytest.mark.parametrize(
    ("arguments", "streams"),
    [
        ("parse --output a.txt", ["stdin"]),
        ("parse a.txt", ["stdout"]),
        ("parse missing.txt a.txt", ["stdout"]),
        ("parse", ["stdin", "stdout"]),
        ("meaning a.txt", ["stdout"]),
    ],
)
def test_redirection_cannot_modify_an_input(
    cli, small_model_path, tmp_path, monkeypatch, arguments, streams
):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "a.txt").write_text("I ate fish.\n")
    with open(path) as reader, open(path, "a") as writer, monkeypatch.context() as patch:
        for stream in streams:
            patch.setattr(sys, stream, reader if stream == "stdin" else writer)
        status, _, message = cli(*arguments.split(), "--model", small_model_path)
    assert (status, path.read_text()) == (1, "I ate fish.\n")
    assert "overwrite an input" in message or "redirected to this input" in message
