import json

import pytest

from tests.support import SAMPLE

RECORDS = [
    '{"id": 1.10, "body": "I ate fish. It was good.", "big": 123456789012345678901234567890}',
    '{"body": null, "note": "a\\nb\\u2028"}',
    '{"body": "Half \\ud83d of one", "score": NaN}',
]


def test_json_lines_keep_their_other_fields(run_parse, nlp, tmp_path):
    (path := tmp_path / "a.jsonl").write_text("\ufeff" + "\r\n\r\n".join(RECORDS), "utf-8")
    lines = run_parse(path, "--text-field", "body")[1].splitlines()
    assert [line.partition(', "cubeparse"')[0] + "}" for line in lines] == RECORDS
    first, second, third = (json.loads(line)["cubeparse"] for line in lines)
    assert first[1]["words"] == nlp("I ate fish. It was good.")[1].to_dict()["words"]
    assert (second, third[0]["metadata"]["sent_id"]) == ([], "5-1-1")
    assert (third[0]["words"][-1]["start"], third[0]["words"][-1]["end"]) == (10, 13)
    conllu = run_parse(path, "--text-field", "body", "--format", "conllu")[1]
    assert '# newdoc id = 5\n# fields = {"score": null}\n' in conllu


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("{", "one JSON object"),
        ("[]", "one JSON object"),
        ('{"body": "Hi"}', "no field 'text' (found: 'body')"),
        ('{"text": 1}', "must be a string"),
        ('{"text": "", "cubeparse": 1}', "is for the result"),
        ("[" * 100_000, "nested more than"),
    ],
    ids=range(6),
)
def test_invalid_record_is_reported_with_its_line(run_parse, tmp_path, line, expected):
    (path := tmp_path / "a.jsonl").write_text(f'{{"text": "Hi"}}\n{line}\n')
    status, _, message = run_parse(path)
    assert status == 1
    assert message.startswith(f"cubeparse: {path}:2: ")
    assert expected in message


def test_parquet_has_a_row_for_each_word(nlp, tmp_path, small_chunks, sample_text):
    import pyarrow.parquet

    text = f"_ is café.\n\n{sample_text * 3}"
    (tmp_path / "a.txt").write_text(text, "utf-8")
    (tmp_path / "b.jsonl").write_text('{"text": "Hi", "n": 1}\n{"text": " Ho", "n": 2}')
    nlp.parse_files([tmp_path / "a.txt", tmp_path / "b.jsonl"], tmp_path / "out.parquet")
    *rows, hi, ho = pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist()
    names = "id", "form", "lemma", "upos", "xpos", "head", "deprel", "start", "end"
    assert [[row[name] for name in ("sentence", "sent_id", *names)] for row in rows] == [
        [index, f"1-{sentence.metadata['sent_id']}", *(getattr(word, name) for name in names)]
        for index, sentence in enumerate(nlp(text, document_id=""))
        for word in sentence
    ]
    assert (rows[0]["fields"], hi["fields"], ho["fields"]) == (None, '{"n": 1}', '{"n": 2}')
    assert (ho["file"], ho["start"], ho["misc"].count("=")) == (str(tmp_path / "b.jsonl"), 1, 2)


@pytest.mark.parametrize(
    "name", ["a.png", "a.PDF", "a.xlsx", "a.docx", "a.xml.gz", "a.pkl", "a.conllu.xz", "a.zip"]
)
def test_suffix_of_an_unsupported_format_is_rejected(run_parse, tmp_path, name):
    status, _, message = run_parse(SAMPLE, "--output", tmp_path / name)
    assert (status, list(tmp_path.iterdir())) == (1, [])
    assert f"{name}: cannot write" in message


@pytest.mark.parametrize(
    "arguments", ["a", "a.txt", "a.out", "a.conll", "a.2026", "a.png --format conllu"]
)
def test_neutral_suffix_or_explicit_format_is_accepted(run_parse, tmp_path, arguments):
    name, *options = arguments.split()
    assert run_parse(SAMPLE, "--output", tmp_path / name, *options)[0] == 0
    assert (tmp_path / name).read_text("utf-8") == run_parse(SAMPLE)[1]


@pytest.mark.parametrize("threads", [1, 2])
def test_failed_run_leaves_existing_output_unchanged(run_parse, tmp_path, threads):
    source, output = tmp_path / "IN.CONLLU", tmp_path / "out"
    source.write_text(text := SAMPLE.read_text() * 100 + "1\tshort\n")
    output.write_text("earlier")
    status, _, message = run_parse(source, "--output", output, "--threads", threads)
    assert status == 1
    assert message.startswith(f"cubeparse: {source}:{len(text.splitlines())}: expected")
    assert output.read_text() == "earlier"
    assert len(list(tmp_path.iterdir())) == 2


def test_threads_with_scheduler_is_rejected(run_parse):
    status, _, message = run_parse(SAMPLE, "--threads", 2, "--scheduler", "invalid://")
    assert status == 1
    assert "threads" in message
