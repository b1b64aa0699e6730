import csv
import io
import json
from collections import Counter

import pytest

from parser import Parser, read_conllu
from tests.support import SAMPLE, row

OBJECTS = "pattern { e: V -[obj]-> O }"


@pytest.fixture(scope="module")
def objects():
    return [word for item in read_conllu(SAMPLE) for word in item if word.deprel == "obj"]


def write_sentence(path, *forms):
    """The first word is the root, and the others are its objects."""
    rows = (
        row(i, form, "X", int(i > 1), "obj" if i > 1 else "root") for i, form in enumerate(forms, 1)
    )
    path.write_text("".join(rows), "utf-8")
    return path


def test_concordance_of_trees_loads_no_model(cli, objects, monkeypatch):
    monkeypatch.setattr(Parser, "load", None)  # Undoing delattr would reorder the class members.
    status, output, _ = cli("search", OBJECTS, SAMPLE)
    lines = output.splitlines()
    assert (status, len(lines)) == (0, len(objects))
    assert lines[0] == f"{'She ':>30}[V reads] a [O book].\t{SAMPLE}:4 1"


def test_concordance_aligns_wide_characters_and_elides_long_gaps(cli, tmp_path):
    path = write_sentence(tmp_path / "a.conllu", "語" * 20, "a", "x" * 70, "b\x1b")
    output = cli("search", "pattern { A [form=a]; B [form=/b./] }", path)[1]
    assert output.startswith(f"…{'語' * 14} [A a] {'x' * 29}…{'x' * 29} [B b\ufffd]\t")


def test_concordance_marks_a_multiword_token_once(cli, tmp_path):
    rows = row("1-2", "du"), row(1, "de", "ADP", 2, "case"), row(2, "le", "DET", 0, "root")
    (path := tmp_path / "a.conllu").write_text("".join(rows))
    assert cli("search", "pattern { D -[case]-> P }", path)[1].split()[:2] == ["[D,P", "du]"]


def test_counts(cli, objects):
    assert cli("search", OBJECTS, SAMPLE, SAMPLE, "--count")[1] == f"{2 * len(objects)}\n"
    keys = "--count-by", "V.lemma,O.Number", "--count-by", "e.label"
    output = cli("search", OBJECTS, SAMPLE, *keys, "--format", "json")[1]
    rows = [tuple(json.loads(line).values()) for line in output.splitlines()]
    expected = Counter((word.parent.lemma, word.feats.get("Number"), "obj") for word in objects)
    assert {item[:3]: item[3] for item in rows} == expected
    assert [item[3] for item in rows] == sorted(expected.values(), reverse=True)
    output = cli("search", OBJECTS, SAMPLE, "--count-by", "e.1", "--format", "tsv")[1]
    assert output == f"e.1\tcount\nobj\t{len(objects)}\n"


def test_json_offsets_index_the_text(cli, objects):
    lines = cli("search", OBJECTS, SAMPLE, "--format", "json")[1].splitlines()
    for item, word in zip(map(json.loads, lines), objects, strict=True):
        node = item["nodes"]["O"]
        assert item["text"][node["start"] : node["end"]] == node["form"] == word.form
        assert (node["head"], node["feats"]) == (word.head, word.feats)
        assert (item["sent_id"], item["edges"]) == (word.sentence.metadata["sent_id"], {"e": "obj"})


def test_users_text_stays_text(cli, tmp_path):
    path = write_sentence(tmp_path / "a.conllu", "=1+1", '<b>"')
    output = cli("search", OBJECTS, path, "--format", "tsv")[1]
    (item,) = csv.DictReader(io.StringIO(output), delimiter="\t")
    assert (item["V.form"], item["O.form"], item["O.id"]) == ("'=1+1", '<b>"', "2")
    page = cli("search", OBJECTS, path, "--format", "html")[1]
    assert (page.count('class="highlight"'), "<b>" in page) == (2, False)


def test_conllu_output_can_be_searched_again(cli, tmp_path):
    path = write_sentence(tmp_path / "a.conllu", "a", "b", "c")
    rows = path.read_text()
    output = cli("search", OBJECTS, path, "--format", "conllu")[1]
    assert output == f"# matches = V=1 O=2; V=1 O=3\n{rows}\n"
    path.write_text(output)
    output = cli("search", "pattern { X [form=c] }", path, "--format", "conllu")[1]
    assert output == f"# matches = X=3\n{rows}\n"


def test_matches_of_a_sentence_span_several_groups(cli, tmp_path):
    path = write_sentence(tmp_path / "a.conllu", *"a" * 100)
    query = "pattern { A [upos]; B [upos] }"
    rows = cli("search", query, path, "--format", "tsv")[1].splitlines()[1:]
    assert len(set(rows)) == len(rows) == 9900
    assert cli("search", query, path, "--format", "conllu")[1].count("# matches") == 1


def test_text_records_and_unparsed_rows_are_parsed(cli, tmp_path, small_model_path):
    (tmp_path / "a.txt").write_text("We saw the\ncats.")
    (tmp_path / "b.jsonl").write_text('{"text": "", "id": 1}\n{"text": "I ate fish.", "id": "x"}\n')
    unparsed = "".join(row(*item) for item in enumerate(["She", "reads", "books", "."], 1))
    path = write_sentence(tmp_path / "c.conllu", "the", "of")
    path.write_text(f"{path.read_text()}\n{unparsed}")
    (tmp_path / "d.txt").touch()
    arguments = "search", OBJECTS, tmp_path, "--model", small_model_path, "--id-field", "id"
    status, output, _ = cli(*arguments, "--format", "json", "--threads", 2)
    items = list(map(json.loads, output.splitlines()))
    assert status == 0
    assert [(item["nodes"]["O"]["form"], item["doc_id"], item["line"]) for item in items] == [
        ("cats", None, None),
        ("fish", "x", None),
        ("of", None, 1),
        ("books", None, 4),
    ]
    assert "We [V saw] the [O cats]." in cli(*arguments)[1]


def test_invalid_file_is_reported_and_no_count_is_printed(cli, tmp_path, objects):
    (path := tmp_path / "a.conllu").write_text(row(1, "a", "X", 1, "obj"))
    status, output, errors = cli("search", OBJECTS, path, tmp_path / "missing.conllu", SAMPLE)
    assert (status, len(output.splitlines())) == (1, len(objects))
    assert f"{path}:1: the heads form a cycle" in errors
    assert "2 of 3 files failed" in errors
    assert cli("search", OBJECTS, path, SAMPLE, "--count")[:2] == (1, "")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--count-by", "X.lemma"], "(V, O, e), got 'X.lemma'"),
        (["--count-by", "V"], "NODE.ATTRIBUTE"),
        (["--count-by", "V.pos"], "pos is not supported"),
        (["--count", "--format", "html"], "json or tsv for counts, got html"),
        (["--model", "missing.model"], "missing.model"),
        (["--overrides", "missing.yaml"], "missing.yaml"),
        (["--max-cost", 1, "--format", "html"], f"{SAMPLE}:4: the query needs more than 1 steps"),
    ],
)
def test_error_ends_the_run_before_any_output(cli, options, message):
    status, output, errors = cli("search", OBJECTS, SAMPLE, SAMPLE, *options)
    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert message in errors


def test_empty_result_names_the_tests_that_nothing_passes(cli, tmp_path):
    path = write_sentence(tmp_path / "a.conllu", "a", "b")
    query = "pattern { V [upos=verb, Tense, Tens]; V -[dobj]-> O; O [form=b] }"
    message = "cubeparse: no match; nothing in the input has Tens, label=dobj, upos=verb\n"
    assert cli("search", query, SAMPLE, path) == (0, "", message)
    assert cli("search", f"{OBJECTS} without {{ V [Tens] }}", SAMPLE)[2] == ""
