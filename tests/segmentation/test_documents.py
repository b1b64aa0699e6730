"""Documents in one batch are independent, and their CoNLL-U is valid."""

import json
import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from udtools import Validator

from parser.segmentation.batch_builder import Numbering
from tests.segmentation.support import create_segmenter, get_forms

EDGES = [
    *["https://example.org/faq", "www.", "http://", "://x.org", "bob", "bob@", "@mail.org", "@"],
    *["a@b.cd", "config", ".yaml", "Mr.", "U.S.", "1.", "- ", '?"', "Tom said.", ".", "[3]", "n't"],
    *[
        "👨\u200d",
        "👩",
        "🇳",
        "🇴",
        "e",
        "\u0301",
        "\u1112",
        "\u1161",
        "\u200b",
        "\x1f",
        "\r",
        "\n",
        " ",
    ],
]
EDGE = st.sampled_from(["", *EDGES])
DOCUMENTS = st.lists(
    st.tuples(EDGE, st.sampled_from(["", " Bob is ill. See "]), EDGE).map("".join), max_size=5
)
NON_NFC_TEXTS = [
    unicodedata.normalize("NFD", "Zoë's café in Việt Nam sells 한국어 books."),
    "It is 5 \u212b or 3 \u2126 in \uf900 and \U0002f800.",
    "\u0958 a\u0323\u0307 a\u0307\u0323 =\u0338 \u0338x.",
]


def get_spans(document):
    return [[(word.form, word.start, word.end) for word in sentence] for sentence in document]


def validate_conllu(path):
    state = Validator(lang="en", level=2, output=None).validate_files([str(path)])
    return [str(incident) for incident in state.error_tracker if incident.is_error()]


@given(DOCUMENTS)
@example(["See https://example.org/faq", "Bob is ill."])
@example(["Write to bob", "@mail.org today."])
def test_pipe_and_split_all_equal_single_calls(nlp, texts):
    expected = [nlp(text) for text in texts]
    assert list(map(get_spans, nlp.pipe(texts))) == list(map(get_spans, expected))
    assert list(map(get_spans, nlp.split_all(texts))) == list(map(get_spans, expected))


def test_json_lines_records_equal_single_calls(nlp, cli, small_model_path, tmp_path):
    texts = [f"{start} Bob is ill. See {end}" for end in EDGES for start in EDGES[::3]]
    path = tmp_path / "records.jsonl"
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    status, output, _ = cli(
        "parse", path, "--model", small_model_path, "--text-field", "text", "--format", "json"
    )
    assert status == 0
    for text, line in zip(texts, output.split("\n")[:-1], strict=True):
        spans = [
            [(word["form"], word["start"], word["end"]) for word in sentence["words"]]
            for sentence in json.loads(line)["cubeparse"]
        ]
        assert spans == get_spans(nlp(text))


@pytest.mark.parametrize("space", "\x1c\x1f\x0b\x85\u00a0\u1680\u2003\u2028\u205f\u3000")
def test_address_ends_at_any_white_space(nlp, space):
    forms = get_forms(nlp(f"See https://example.org/faq{space}today"))
    assert [form for sentence in forms for form in sentence][1:] == [
        "https://example.org/faq",
        "today",
    ]


@pytest.mark.parametrize("text", NON_NFC_TEXTS)
def test_forms_are_nfc_and_offsets_refer_to_the_original(nlp, text):
    document = nlp(text)
    assert unicodedata.is_normalized("NFC", document.to_conllu())
    assert document.text == text
    for word in (word for sentence in document for word in sentence):
        assert unicodedata.normalize("NFC", text[word.start : word.end]) == word.form


def test_rows_of_several_documents_pass_the_ud_validator(nlp, tmp_path):
    texts = [text.encode() for text in ["I ate", "Bob is ill.", *NON_NFC_TEXTS]]
    numbering = Numbering([f"doc{index}-" for index in range(len(texts))])
    rows = create_segmenter(nlp).segment_batch(texts, "text", numbering).data
    (tmp_path / "rows.conllu").write_bytes(rows)
    nlp.parse_files([tmp_path / "rows.conllu"], tmp_path / "parsed.conllu")
    assert validate_conllu(tmp_path / "parsed.conllu") == []
