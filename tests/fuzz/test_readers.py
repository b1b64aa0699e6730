"""Any bytes give a result or a message. `make test` runs these with bounds checks on too."""

import contextlib
import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parser import InputError, Sentence
from parser.pipeline.config import load_config
from tests.support import ROOT, SAMPLE, is_tree, row

SPECIAL_BYTES = [
    b"\t",
    b"\n",
    b"\r",
    b" ",
    b"#",
    b"-",
    b".",
    b"0",
    b"9",
    b"_",
    b"|",
    b"=",
    b"\\",
    b'"',
    b"{",
]
SPECIAL_BYTES += [
    b"\0",
    b"\xff",
    b"\xc3",
    b"[",
    b":",
    b"*",
    b"1e999",
    b"\xef\xbb\xbf",
    b"\xe2\x80\xa8",
]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 6), st.sampled_from(SPECIAL_BYTES)), max_size=4
)
SPACING = "SpacesBefore=\\u00A0\\n|SpacesInToken=a\\sb\\|SpacesAfter=\\uD800\\u12"
ORIGINALS = {
    "a.conllu": (
        f"# sent_id = 1\n{row('1-2', 'du', misc=SPACING)}{row(1, 'de')}{row('1.1', 'x')}"
        f"{row(2, 'le', 'DET', feats='A=b|C')}\n{row(1, 'é', misc='SpaceAfter=No')}\n"
    ).encode(),
    "a.txt": "I don't know.\n\nSee a@b.cd, café 👍🏽".encode(),
    "a.jsonl": b'{"id": [1, 2.0], "text": "Hi \\ud83d there.\\n\\nYes"}\n{"text": null}\n',
}


def apply_edits(data, edits):
    for fraction, removed, added in edits:
        offset = int(fraction * len(data))
        data = data[:offset] + added + data[offset + removed :]
    return data


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@pytest.mark.parametrize("name", ORIGINALS)
@given(EDITS)
def test_edited_input(nlp, directory, name, edits):
    (path := directory / name).write_bytes(apply_edits(ORIGINALS[name], edits))
    try:
        nlp.parse_files(path, directory / "out.json", threads=1)
    except InputError as error:
        assert str(error).startswith(f"{path}:")  # noqa: PT017
        return
    for line in map(json.loads, (directory / "out.json").read_bytes().split(b"\n")[:-1]):
        for sentence in line.get("cubeparse", [line]):
            assert is_tree([word["head"] for word in sentence["words"]])


@given(EDITS)
def test_edited_gzip_file(nlp, directory, edits):
    (path := directory / "a.conllu.gz").write_bytes(
        apply_edits(gzip.compress(SAMPLE.read_bytes()), edits)
    )
    (directory / "out").unlink(missing_ok=True)
    with contextlib.suppress(InputError):
        nlp.parse_files(path, directory / "out", threads=1)
    assert not (directory / "out").exists() or (directory / "out").read_text().count("\n\n") in (
        0,
        30,
    )


@given(EDITS)
def test_edited_config(directory, edits):
    (path := directory / "a.yaml").write_bytes(
        apply_edits((ROOT / "configs/paper.yaml").read_bytes(), edits)
    )
    try:
        assert load_config(path, None).training.epochs > 0
    except InputError as error:
        assert "a.yaml" in str(error)  # noqa: PT017


VALUE = st.text(st.characters(codec="utf-8", exclude_characters="\t\n\r |="), min_size=1)


@given(VALUE, VALUE, VALUE)
def test_json_agrees_with_the_words(form, key, value):
    text = f"# k = {value}\n" + row(1, form, feats=f"{key}={value}", misc=f"{key}|a={value}")
    sentence = Sentence.from_conllu(text)
    (word,), serialized = sentence, sentence.to_dict()
    assert (serialized["text"], serialized["metadata"]) == (form, {"k": value})
    assert serialized["words"] == [{name: getattr(word, name) for name in serialized["words"][0]}]
