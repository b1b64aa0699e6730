import base64
import gzip
import hashlib
import io
import itertools
import json
import lzma
import math
import ntpath
import os
import re
import shutil

import pytest

from parser import InputError
from parser.runner import jobs, output_directory, resumable_output
from tests.support import SAMPLE


def test_directory_is_mirrored_with_unique_ids(run_parse, corpus, tmp_path, read_outputs):
    assert run_parse(corpus, "--output-dir", tmp_path / "out")[0] == 0
    outputs = read_outputs(tmp_path / "out")
    assert sorted(outputs) == ["a.conllu.gz", "b.conllu", "empty.conllu", "news 1/a.conllu"]
    assert outputs["b.conllu"].decode() == run_parse(SAMPLE)[1]
    combined = gzip.decompress(outputs["a.conllu.gz"]) + outputs["news 1/a.conllu"]
    ids = re.findall(rb"# sent_id = (\S+)\n", combined)
    assert len(set(ids)) == combined.count(b"\n\n") >= 480


def test_invalid_file_does_not_stop_other_files(run_parse, corpus, tmp_path, read_outputs):
    (corpus / "aa.txt").write_bytes(b"Fine.\nNot \xff fine.")
    status, _, message = run_parse(corpus, "missing", "--output-dir", tmp_path / "out")
    assert status == 1
    assert "aa.txt:2: this is not UTF-8" in message
    assert "missing: No such file" in message
    assert "2 of 6 files failed" in message
    assert len(read_outputs(tmp_path / "out")) == 4
    status, out, _ = run_parse(corpus / "aa.txt", SAMPLE)
    assert (status, out) == (1, run_parse(SAMPLE)[1])


def test_rerun_parses_only_changed_files(run_parse, corpus):
    command = corpus, "--output-dir", corpus / "out"
    assert "parsed: 4, done earlier: 0" in run_parse(*command)[2]
    assert "parsed: 0, done earlier: 4" in run_parse(*command)[2]
    (corpus / "empty.txt").write_text("No longer.")
    (corpus / "out" / "b.conllu").unlink()
    assert "parsed: 2, done earlier: 2" in run_parse(*command)[2]
    assert "parsed: 4, done earlier: 0" in run_parse(*command, "--confidence")[2]


def test_existing_user_file_is_never_replaced(run_parse, corpus):
    (corpus / "empty.conllu").write_text("edited")
    for name in "empty.txt", "b.conllu":
        assert run_parse(corpus / name, "--output-dir", corpus)[0] == 1
    assert (corpus / "empty.conllu").read_text() == "edited"
    assert (corpus / "b.conllu").read_bytes() == SAMPLE.read_bytes()


def test_output_of_another_input_or_edited_output_is_not_replaced(run_parse, corpus, tmp_path):
    command = "--output-dir", tmp_path / "out"
    (other := tmp_path / "empty.txt").write_text("Other.")
    assert run_parse(*command, corpus / "empty.txt")[0] == 0
    assert "which came from" in run_parse(*command, other)[2]
    (tmp_path / "out" / "empty.conllu").write_text("edited")
    assert "wrote or changed" in run_parse(*command, corpus / "empty.txt", "--confidence")[2]


@pytest.mark.parametrize("format_name", ["conllu", "json", "parquet"])
def test_interrupted_runs_equal_uninterrupted_run(
    nlp, corpus, tmp_path, read_outputs, monkeypatch, small_chunks, format_name
):
    nlp.parse_files(
        corpus, output_dir=tmp_path / "uninterrupted", output_format=format_name, threads=2
    )
    process_job, calls = jobs.ChunkProcessor.__call__, itertools.count(1)

    def process_or_interrupt(self, job):
        # Parquet starts a file again, so it needs longer between interruptions.
        if next(calls) % (12 if format_name == "parquet" else 4) == 0:
            raise KeyboardInterrupt
        return process_job(self, job)

    monkeypatch.setattr(jobs.ChunkProcessor, "__call__", process_or_interrupt)
    monkeypatch.setattr(resumable_output, "_SAVE_INTERVAL_SECONDS", -1)
    for attempt in range(30):  # noqa: B007
        try:
            nlp.parse_files(
                corpus, output_dir=tmp_path / "out", output_format=format_name, threads=1
            )
            break
        except KeyboardInterrupt:
            assert (
                read_outputs(tmp_path / "out").items()
                <= read_outputs(tmp_path / "uninterrupted").items()
            )
    assert attempt > 0
    assert read_outputs(tmp_path / "out") == read_outputs(tmp_path / "uninterrupted")


class Crash(BaseException):
    pass


@pytest.fixture
def run_with_crash(nlp, monkeypatch, small_chunks):
    """Parse into a directory, crashing at the nth write or rename. Returns whether it crashed."""
    remaining_steps, replace = 0, os.replace

    def count_step():
        nonlocal remaining_steps
        remaining_steps -= 1
        if remaining_steps == 0:
            raise Crash

    def replace_or_crash(source, destination):
        count_step()
        replace(source, destination)
        count_step()

    class CrashingFile(io.FileIO):
        def write(self, data):
            size = super().write(data[: len(data) // 2])
            count_step()
            return size + super().write(data[size:])

    def run(source, directory, crash_step=0, save_interval=-1, **options):
        nonlocal remaining_steps
        monkeypatch.setattr(resumable_output, "_SAVE_INTERVAL_SECONDS", save_interval)
        remaining_steps = crash_step
        try:
            nlp.parse_files(source, output_dir=directory, threads=1, **options)
        except Crash:
            return True
        return False

    monkeypatch.setattr(os, "replace", replace_or_crash)
    monkeypatch.setattr(os, "fsync", lambda _: None)  # These two would dominate the run time.
    monkeypatch.setattr(output_directory, "compute_fingerprint", lambda _: b"")
    monkeypatch.setattr(resumable_output, "open", CrashingFile, raising=False)
    return run


@pytest.mark.parametrize("second_save_interval", [-1, math.inf], ids=["always", "never"])
def test_recovery_from_every_pair_of_crashes_with_different_options(
    run_with_crash, tmp_path, sample_text, read_outputs, second_save_interval
):
    (source := tmp_path / "a.txt").write_text((sample_text * 3)[:2100], "utf-8")
    expected = {}
    for confidence in False, True:
        run_with_crash(source, tmp_path / f"{confidence}", confidence=confidence)
        expected[confidence] = read_outputs(tmp_path / f"{confidence}")
    directory = tmp_path / "out"
    for first_step in itertools.count(1):
        for second_step in itertools.count(1):
            shutil.rmtree(directory, ignore_errors=True)
            has_first_crashed = run_with_crash(source, directory, first_step, confidence=True)
            has_second_crashed = run_with_crash(
                source, directory, second_step, second_save_interval
            )
            assert read_outputs(directory) in ({}, *expected.values())
            run_with_crash(source, directory, confidence=True)
            assert read_outputs(directory) == expected[True], (first_step, second_step)
            if not has_second_crashed:
                break
        if not has_first_crashed:
            break
    assert first_step > 10
    assert second_step > 5


def test_temporary_file_that_differs_from_its_checkpoint_is_discarded(
    run_with_crash, corpus, tmp_path, read_outputs
):
    source = corpus / "news 1" / "a.TXT"
    run_with_crash(source, tmp_path / "expected")
    assert run_with_crash(source, tmp_path / "out", 12)
    (temporary_path,) = (tmp_path / "out" / ".cubeparse").glob("*.tmp")
    temporary_path.write_bytes(temporary_path.read_bytes().upper())
    run_with_crash(source, tmp_path / "out")
    assert read_outputs(tmp_path / "out") == read_outputs(tmp_path / "expected")


@pytest.fixture
def parsed_file(nlp, tmp_path):
    """The paths of an input and of its output in an output directory."""
    (source := tmp_path / "a.txt").write_text("The dog ate fish.")
    nlp.parse_files(source, output_dir=tmp_path / "out")
    return source, tmp_path / "out" / "a.conllu"


def edit_without_resizing(path):
    edited = path.read_bytes().replace(b"NOUN", b"VERB")
    assert edited != path.read_bytes()
    path.write_bytes(edited)
    return edited


@pytest.mark.parametrize("new_input", [b"Other text.", b"Invalid \xff"])
def test_same_length_edit_is_preserved(run_parse, parsed_file, new_input):
    source, output = parsed_file
    edited = edit_without_resizing(output)
    source.write_bytes(new_input)
    status, _, message = run_parse(source, "--output-dir", output.parent)
    assert (status, output.read_bytes()) == (1, edited)
    assert "wrote or changed" in message


def test_edit_during_a_run_is_preserved(nlp, parsed_file, monkeypatch):
    (source, output), process_job = parsed_file, jobs.ChunkProcessor.__call__

    def edit_and_process(self, job):
        output.write_text("edited")
        return process_job(self, job)

    monkeypatch.setattr(jobs.ChunkProcessor, "__call__", edit_and_process)
    with pytest.raises(InputError, match="1 of 1 files failed"):
        nlp.parse_files(source, output_dir=output.parent, confidence=True)
    assert output.read_text() == "edited"


def test_output_of_an_input_that_became_invalid_is_archived(run_parse, parsed_file):
    source, output = parsed_file
    old_input, old_output = source.read_bytes(), output.read_bytes()
    source.write_bytes(b"Invalid \xff")
    status, _, message = run_parse(source, "--output-dir", output.parent)
    (archived,) = output.parent.glob(".cubeparse/stale/*/a.conllu")
    assert (status, output.exists(), archived.read_bytes()) == (1, False, old_output)
    assert str(archived) in message
    source.write_bytes(old_input)
    assert run_parse(source, "--output-dir", output.parent)[0] == 0
    assert output.read_bytes() == old_output


@pytest.mark.parametrize("is_edit_newer", [False, True])
def test_edit_in_a_directory_of_version_0_1_is_preserved(run_parse, parsed_file, is_edit_newer):
    source, output = parsed_file
    original, edited = output.read_bytes(), edit_without_resizing(output)
    shutil.rmtree(state := output.parent / ".cubeparse")
    state.mkdir()
    record = {"source": base64.b64encode(bytes(source)).decode(), "outputs": [len(edited)]}
    record_path = state / f"{hashlib.sha256(b'a.conllu').hexdigest()[:32]}.note"
    record_path.write_text(json.dumps({"key": "0" * 64, "finished": True} | record))
    os.utime(record_path if is_edit_newer else output, (1, 1))
    status = run_parse(source, "--output-dir", output.parent)[0]
    archived = [path.read_bytes() for path in state.glob("stale/*/a.conllu")]
    expected = (1, edited, []) if is_edit_newer else (0, original, [edited])
    assert (status, output.read_bytes(), archived) == expected


def test_xz_input_gives_gzip_output(run_parse, tmp_path):
    (tmp_path / "a.conllu.xz").write_bytes(lzma.compress(SAMPLE.read_bytes()))
    assert run_parse(tmp_path / "a.conllu.xz", "--output-dir", tmp_path / "out")[0] == 0
    output = gzip.decompress((tmp_path / "out" / "a.conllu.gz").read_bytes())
    assert output.decode() == run_parse(SAMPLE)[1]


def test_inputs_on_two_drives_are_rejected(nlp, tmp_path, monkeypatch):
    monkeypatch.setattr(os.path, "commonpath", ntpath.commonpath)
    monkeypatch.setattr(os.path, "abspath", os.fspath)
    with pytest.raises(InputError, match="different drives"):
        nlp.parse_files(["C:/a/b.txt", "D:/a/c.txt"], output_dir=tmp_path)


def test_renamed_output_leaves_no_duplicate(nlp, tmp_path):
    (inputs := tmp_path / "in").mkdir()
    for name in "x.txt", "x.md":
        (inputs / name).write_text("I ate.")
        nlp.parse_files(inputs, output_dir=tmp_path / "out")
    assert {path.name for path in (tmp_path / "out").glob("x*")} == {"x.md.conllu", "x.txt.conllu"}
