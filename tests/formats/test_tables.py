import csv
import io
import json

import pyarrow.parquet
import pytest

from parser import Document, InputError, Sentence, read_conllu
from tests.support import SAMPLE, find_validation_errors, row

RECORDS = [
    '{"key": "first", "text": "", "score": 1e999}',
    '{"key": 20, "text": "I ate. It was good.\\n\\nWe left."}',
    '{"key": "blank", "text": " \\n"}',
    '{"key": "a b", "text": "Hi"}',
    '{"key": "last", "text": null, "score": NaN}',
]


@pytest.fixture
def records_path(tmp_path):
    (path := tmp_path / "a.jsonl").write_text("\n".join(RECORDS))
    return path


def read_rows(text, delimiter=","):
    return list(csv.DictReader(io.StringIO(text, newline=""), delimiter=delimiter))


def get_ids(rows):
    ids = ((item["doc_id"], item["paragraph_id"], item["sentence_id"]) for item in rows)
    return list(dict.fromkeys(ids))


def test_record_without_words_keeps_its_fields_in_conllu(nlp, records_path, tmp_path):
    nlp.parse_files(records_path, output := tmp_path / "out.conllu")
    assert find_validation_errors(output.read_text(), tmp_path) == []
    metadata = {key: value for item in read_conllu(output) for key, value in item.metadata.items()}
    assert [metadata[f"empty_record_{line}"] for line in (1, 3, 5)] == [
        '{"key": "first", "score": 1e999}',
        '{"key": "blank"}',
        '{"key": "last", "score": null}',
    ]


def test_parquet_has_ids_and_a_row_for_a_record_without_words(nlp, records_path, tmp_path):
    nlp.parse_files(records_path, output := tmp_path / "out.parquet", id_field="key")
    rows = pyarrow.parquet.read_table(output).to_pylist()
    assert get_ids(rows) == [
        *(("first", None, None), ("20", 1, 1), ("20", 1, 2), ("20", 2, 3)),
        *(("blank", None, None), ("a b", 1, 1), ("last", None, None)),
    ]
    assert (rows[0]["form"], json.loads(rows[-1]["fields"])["key"]) == (None, "last")
    assert [item["sentence"] for item in rows if item["id"] == 1] == [0, 1, 2, 3]


@pytest.mark.parametrize("suffix", [".conllu", ".parquet", ".csv"])
def test_file_of_only_empty_records(nlp, tmp_path, suffix):
    (path := tmp_path / "a.jsonl").write_text('{"id": "only", "text": ""}')
    nlp.parse_files(path, output := tmp_path / f"out{suffix}", id_field="id")
    assert b"only" in output.read_bytes()


@pytest.mark.parametrize(("suffix", "delimiter"), [(".csv", ","), (".tsv", "\t")])
def test_delimited_text_has_the_columns_of_r_udpipe(nlp, tmp_path, suffix, delimiter):
    text = 'She said "yes, no".\n\nIt was good. We left.\n\n' * 7000  # Several chunks.
    (path := tmp_path / "a.txt").write_text(text)
    nlp.parse_files(path, output := tmp_path / f"out{suffix}")
    rows, words = read_rows(output.read_text(), delimiter), [w for s in nlp(text) for w in s]
    assert " ".join(rows[0]) == (
        "doc_id paragraph_id sentence_id sentence token_id token lemma upos xpos feats "
        "head_token_id dep_rel deps misc"
    )
    assert [(r["token"], int(r["head_token_id"]), r["sentence"]) for r in rows] == [
        (word.form, word.head, word.sentence.text) for word in words
    ]
    assert get_ids(rows)[-1] == (str(path), "14000", "21000")


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        *((form, f"'{form}") for form in ("=1+1", "+A1", "-2+3", "@SUM(1)", '=HYPERLINK("a";"b")')),
        *((form, form) for form in ("-", "=", "-2.5", "a=b", "_", 'a"b,c')),
    ],
)
def test_spreadsheet_formula_stays_text(form, expected):
    (cells,) = read_rows(Document([Sentence.from_conllu(row(1, form))]).to_csv())
    assert (cells["token"], cells["sentence"]) == (expected, expected)


def test_arrow_table_agrees_with_the_words(nlp):
    document = list(nlp.pipe(["Other text.", "I don't know.\n\nIt was good."]))[1]
    rows = document.to_arrow().to_pylist()
    names = "id", "form", "lemma", "upos", "head", "deprel", "start", "end"
    assert [[item[name] for name in names] for item in rows] == [
        [getattr(word, name) for name in names] for sentence in document for word in sentence
    ]
    assert get_ids(rows) == [("2", 1, 1), ("2", 2, 2)]
    assert Document().to_arrow().column_names == list(rows[0])
    assert Document(read_conllu(SAMPLE)).to_arrow()["sentence"][-1].as_py() == 29


def test_token_ranges(nlp, tmp_path):
    text = "Café?\n\nI don't know."
    (path := tmp_path / "a.txt").write_text(text, "utf-8")
    nlp.parse_files(path, output := tmp_path / "out.conllu", offsets=True)
    tokens = [token for sentence in read_conllu(output) for token in sentence.tokens]
    ranges = [slice(*map(int, token.misc["TokenRange"].split(":"))) for token in tokens]
    assert [text[bounds] for bounds in ranges] == ["Café", "?", "I", "don't", "know", "."]
    assert [word.misc for word in tokens[3].words] == [{}, {}]
    nlp.parse_files(path, output := tmp_path / "out.csv", offsets=True)
    cells = [item["misc"] for item in read_rows(output.read_text())]
    assert cells[3:5] == ["TokenRange=9:11", "TokenRange=11:14"]


def test_files_in_one_output_are_separate_documents(nlp, tmp_path):
    paths = [tmp_path / "a.txt", tmp_path / "b.txt"]
    for path in paths:
        path.write_text("I ate. We left.")
    nlp.parse_files(paths, output := tmp_path / "out.conllu")
    assert find_validation_errors(output.read_text(), tmp_path) == []
    document_ids = Document(read_conllu(output)).to_arrow()["doc_id"].unique().to_pylist()
    assert document_ids == list(map(str, paths))


@pytest.mark.parametrize(
    ("name", "keywords", "message"),
    [
        ("a.txt", {"id_field": "id"}, "needs JSON Lines"),
        ("a.conllu", {"offsets": True}, "needs text input"),
        ("a.txt", {"offsets": True, "output_format": "svg"}, "cannot show --offsets"),
        ("a.txt", {"n_best": 2, "output_format": "csv"}, "cannot show --n-best"),
        ("a.txt", {"threads": 2, "scheduler": "tcp://127.0.0.1:1"}, "does not go with"),
    ],
)
def test_option_without_effect_is_rejected(nlp, tmp_path, name, keywords, message):
    (tmp_path / name).touch()
    with pytest.raises(InputError, match=message):
        nlp.parse_files(tmp_path / name, tmp_path / "out", **keywords)
