import gzip

import conllu
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parser import InputError, read_conllu
from parser.corpus.annotations import Annotations
from parser.corpus.batch import Batch, Chunk
from parser.corpus.chunking import read_chunks
from parser.corpus.tokens import read_tokens
from parser.corpus.treebank_text import get_treebank_text
from parser.corpus.trees import read_heads
from parser.formats.conllu import format_conllu
from tests.support import SAMPLE, SHARED, is_tree, needs_shared, row, sentence_of

EDGE_CASES = (
    "# a comment \n# a comment \n#\n"
    + "0.1\tgone\t_\t_\t_\t_\t_\t_\t1:dep\t_\n"
    + row("1-2", "##_")
    + row(1, "#", "SYM", 0, "root", misc="A=1|A=2|B")
    + row(2, "_", "SYM", 1, "dep")
    + row(3, "100 000", "NUM", 1, "nummod")
    + "3.1\tgone\t_\t_\t_\t_\t_\t_\t1:dep\t_\n\n"
)


def rewrite_conllu(data):
    return format_conllu(Annotations(Batch(Chunk(data, "file"))))


def round_trip(path, data):
    path.write_bytes(data)
    return "".join(sentence.to_conllu() for sentence in read_conllu(path)).encode()


def test_reading_then_writing_gives_the_same_bytes(tmp_path):
    data = EDGE_CASES.encode() + SAMPLE.read_bytes()
    assert round_trip(tmp_path / "a.conllu", data) == data
    assert round_trip(tmp_path / "A.CONLLU.GZ", gzip.compress(data)) == data


@needs_shared
def test_valid_cases_and_treebanks_round_trip(tmp_path):
    paths = [*SHARED.glob("format-cases/valid/*"), *SHARED.glob("treebanks/*/dev.conllu")]
    assert len(paths) > 10
    for path in paths:
        assert round_trip(tmp_path / "a.conllu", path.read_bytes()) == path.read_bytes(), path


def test_columns_agree_with_the_conllu_library():
    expected = conllu.parse(SAMPLE.read_text())
    for sentence, tokens in zip(read_conllu(SAMPLE), expected, strict=True):
        words = [token for token in tokens if isinstance(token["id"], int)]
        for name in "id", "form", "lemma", "upos", "xpos", "head", "deprel":
            assert [getattr(word, name) for word in sentence] == [word[name] for word in words]
        assert [word.feats for word in sentence] == [word["feats"] or {} for word in words]
        assert sentence.text == tokens.metadata["text"]


@pytest.mark.parametrize(
    "transform",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\n\n" + data.replace(b"\n\n", b"\n\n\n"),
        lambda data: data.replace(b"\n\n", b"\n \t\n"),
        lambda data: data.replace(b"\t_\n", b"\t_\t\n"),
        lambda data: data.replace(b"\n# sent_id", b"\n\xef\xbb\xbf# sent_id"),
        lambda data: data.replace(b"\n1\t", b"\n\n1\t").replace(b"_\n\n1\t", b"_\n1\t"),
        bytes.rstrip,
    ],
)
def test_files_as_people_save_them_read_as_clean_ones(tmp_path, transform):
    clean = SAMPLE.read_bytes() * 300
    assert round_trip(tmp_path / "a.conllu", transform(clean)) == clean
    assert len(list(read_chunks(tmp_path / "a.conllu"))) > 1


@pytest.mark.parametrize(
    ("invalid_row", "message"),
    [
        (b"2\tshort\t_\n", "found 3"),
        (row(2, "a").replace("\t", " ").encode(), "spaces in place of tabs"),
        (row(2, "").encode(), "empty"),
        (row(3, "a").encode(), "out of order"),
        (row("two", "a").encode(), "not a word number"),
        (row("2-1", "a").encode(), "multiword range"),
        (row("2-3", "a").encode(), "sentence ends before"),
        (row(2, "é").encode("latin-1"), "not UTF-8"),
    ],
)
def test_error_far_into_a_file_has_its_line(tmp_path, invalid_row, message):
    before = SAMPLE.read_bytes() * 100 + row(1, "fine").encode()
    line = before.count(b"\n") + 1
    with pytest.raises(InputError, match=rf"a\.conllu:{line}: .*{message}"):
        round_trip(tmp_path / "a.conllu", before + invalid_row)


def test_lines_that_end_in_cr_alone_are_not_taken_for_one_comment(tmp_path):
    with pytest.raises(InputError, match=r"a\.conllu:1: lines end in CR alone"):
        round_trip(tmp_path / "a.conllu", SAMPLE.read_bytes().replace(b"\n", b"\r"))


def test_truncated_gzip_file_is_rejected(tmp_path):
    with pytest.raises(InputError, match="gzip file"):
        round_trip(tmp_path / "a.conllu.gz", gzip.compress(SAMPLE.read_bytes())[:-20])


@given(st.lists(st.sampled_from([*EDGE_CASES.splitlines(True), "\t", "\r", "é", "\ufeff", "1"])))
def test_any_input_is_rejected_or_written_stably(pieces):
    try:
        written = rewrite_conllu("".join(pieces).encode())
    except InputError:
        return
    assert rewrite_conllu(written) == written


@given(st.lists(st.integers(0, 5), min_size=1, max_size=4))
def test_the_tree_check_accepts_exactly_the_trees(heads):
    batch = Batch(Chunk(sentence_of(heads).to_conllu().encode(), "file"))
    if is_tree(heads):
        assert read_heads(batch).tolist() == heads
    else:
        with pytest.raises(InputError, match=r"file:\d: "):
            read_heads(batch)


def test_paragraph_can_start_inside_a_sentence():
    rows = row(1, "Items") + row(2, "one", misc="NewPar=Yes") + row(3, "two", misc="A=NewPar=Yes")
    batch = Batch(Chunk(rows.encode(), "file"))
    assert get_treebank_text(batch, read_tokens(batch)) == "Items\n\none two "
