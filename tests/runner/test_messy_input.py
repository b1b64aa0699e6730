import json
import subprocess
import sys
import threading

import pytest

from parser import InputError
from parser.corpus import chunking
from tests.support import SAMPLE, is_tree

PLAIN = "She said \"it's the dogs' dinner\" and left. We didn't stay for the rest."
PROSE = " ".join(
    line.removeprefix("# text = ")
    for line in SAMPLE.read_text().splitlines()
    if line.startswith("# text")
)


def get_trees(document):
    return [[(w.lemma, w.upos, w.head, w.deprel) for w in sentence] for sentence in document]


@pytest.mark.parametrize(
    "messy",
    [
        PLAIN.replace("'", "’").replace('"it', "“it").replace('"', "”"),
        *(PLAIN.replace(" ", space) for space in ("\u00a0", "\r\n", "\u2028", "\x85", " \t")),
        *(
            PLAIN.replace(" ", invisible)
            for invisible in (" \u200b", "\u200b ", " \x00 ", " \ufeff")
        ),
        *(PLAIN.replace("e", f"e{invisible}") for invisible in "\u00ad\u200b\x07"),
        f"\u200e{PLAIN}\n\x1a",
    ],
)
def test_typography_and_invisible_characters_change_no_tree(nlp, messy):
    document = nlp(messy)
    assert get_trees(document) == get_trees(nlp(PLAIN))
    assert document.text == messy


def test_text_that_is_all_invisible_is_kept(nlp):
    assert nlp(" \u200b \x00\n").text == " \u200b \x00\n"


@pytest.mark.parametrize("input_format", ["text", "paragraphs"])
def test_chunking_a_long_paragraph_changes_nothing(nlp, tmp_path, monkeypatch, input_format):
    text = f"Café “{PROSE}” " * 40
    (tmp_path / "a.txt").write_text(text, "utf-8")
    expected = nlp(text, input_format=input_format, document_id="")
    for size in 1500, 4099:
        for name in "PARAGRAPHS", "PARAGRAPH_LINES":
            monkeypatch.setattr(
                chunking, name, getattr(chunking, name)._replace(size=size, limit=1)
            )
        for name in "out.conllu", "out.jsonl":
            nlp.parse_files(tmp_path / "a.txt", tmp_path / name, input_format=input_format)
        assert (tmp_path / "out.conllu").read_bytes().decode() == expected.to_conllu()
        lines = (tmp_path / "out.jsonl").read_bytes().splitlines()
        assert list(map(json.loads, lines)) == [sentence.to_dict() for sentence in expected]


def test_line_past_the_sentence_limit_is_split_or_rejected(nlp):
    text = f"{'x' * 100_000} " * 30
    assert nlp(text).text == text
    with pytest.raises(InputError, match="a sentence may have at most 2 MB"):
        nlp(text, input_format="lines")
    with pytest.raises(InputError, match="a word or a run of white space may have at most 2 MB"):
        nlp("x" * 3_000_000)


@pytest.mark.parametrize("blank", [" ", "\n", "\n\u00a0", " \u200b"])
@pytest.mark.parametrize("input_format", ["text", "lines"])
def test_white_space_past_the_limit_is_rejected(nlp, blank, input_format):
    with pytest.raises(InputError, match="at most 2 MB"):
        nlp(f"Hi{blank * 3_000_000}", input_format=input_format)


def test_a_sentence_of_100_000_words_and_a_word_of_a_megabyte(nlp):
    sentence = nlp.parse(["the", "dog", "of", "x" * (1 << 20)] + PROSE.split()[:100] * 1000)
    assert len(sentence.root.subtree) == len(sentence) == 100_004


@pytest.mark.parametrize("change", [str.upper, str.lower, lambda text: text.replace(".", "")])
def test_one_case_or_no_punctuation_still_gives_the_tree(nlp, change):
    (sentence,) = nlp(change("The old teacher reads a long letter in the garden."))
    heads = [word.head for word in sentence]
    assert is_tree(heads)
    assert heads[:7] == [3, 3, 4, 0, 7, 7, 4]


@pytest.mark.parametrize(
    ("options", "data"),
    [
        ([], b"I ate fish.\n\n"),
        ([], f"{PROSE} ".encode()),
        (["--input-format", "lines"], b"I ate fish.\n"),
        (["--input-format", "conllu"], SAMPLE.read_bytes()[:1000]),
        (["--text-field", "body"], b'{"body": "I ate fish."}\n'),
    ],
    ids=["paragraph", "open paragraph", "line", "conllu", "record"],
)
def test_output_is_written_before_a_pipe_ends(options, data):
    command = [sys.executable, "-m", "parser", "parse", "--threads=2", "--format=json", *options]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        process.stdin.write(data)
        process.stdin.flush()
        line = process.stdout.readline()
        watchdog.cancel()
        process.kill()
    assert b'"deprel":"root"' in line
