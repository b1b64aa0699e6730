import re
import unicodedata

import conllu
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parser import evaluate, train
from parser.corpus import scan
from parser.segmentation.batch_builder import Numbering
from parser.segmentation.segmenter import segment_pretokenized
from tests.segmentation.support import create_segmenter, get_forms
from tests.support import row, with_random_weights

FRAGMENTS = [
    *" \t\n\r\u00a0\u2028\x0b\x85|\\#_=.'\u0301\u200d\ufeff\x00",
    "\n\n",
    "don't",
    "a@b.cd",
    "👍🏽",
    " du ",
]
TEXTS = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=6), max_size=25).map("".join)
INPUT_FORMATS = st.sampled_from(["text", "paragraphs", "lines", "tokens"])


def unescape_value(value):
    escapes = {"s": " ", "t": "\t", "r": "\r", "n": "\n", "p": "|", "\\": "\\"}
    return re.sub(
        r"\\(u.{4}|U.{8}|.)",
        lambda match: escapes.get(match[1]) or chr(int(match[1][1:], 16)),
        value,
    )


def rebuild_text(output):
    """Apply only the rules that the docs give."""
    text, last_word_id = "", 0
    for line in output.splitlines():
        last_word_id *= bool(line)
        if line and line[0] != "#":
            row_id, form, *other_columns, misc = line.split("\t")
            assert len(other_columns) == 7
            if "-" in row_id or int(row_id) > last_word_id:
                last_word_id = int(row_id.split("-")[-1])
                items = dict(item.split("=", 1) for item in misc.split("|") if item != "_")
                text += unescape_value(items.get("SpacesBefore", ""))
                text += unescape_value(items.get("SpacesInToken", "")) or form
                if "SpaceAfter" not in items:
                    text += unescape_value(items.get("SpacesAfter", " "))
    return text


@pytest.fixture(scope="module")
def toy_nlp(tmp_path_factory):
    """A language with spaces inside words, and a multiword token that is not its words joined."""
    directory, text = tmp_path_factory.mktemp("toy"), ""
    for verb in "ami", "bero", "cuta", "dile", "efo":
        for noun in "ka lu", "mino", "ka pe":
            text += row(1, verb, "VERB", 0, "root") + row("2-3", "du")
            text += row(2, "de", "ADP", 4, "case") + row(3, "le", "DET", 4, "det")
            text += row(4, noun, "NOUN", 1, "obl", misc="SpaceAfter=No")
            text += row(5, ".", "PUNCT", 1, "punct") + "\n"
    (path := directory / "toy.conllu").write_text(text)
    overrides = {"training.min_batches": 8, "training.epochs": 10, "text.training.epochs": 20}
    overrides["words.hide_rare"] = 0.5
    nlp = train(path, directory / "toy.model", dev=path, config="fast", overrides=overrides)
    assert evaluate(path, nlp, start="text").las == 100
    return nlp


@given(TEXTS, INPUT_FORMATS, st.integers(0, 9))
def test_text_is_rebuilt_from_output_with_random_weights(toy_nlp, text, input_format, seed):
    document = with_random_weights(toy_nlp, seed)(text + " du", input_format=input_format)
    assert rebuild_text(document.to_conllu()) == document.text == text + " du"


@given(st.lists(TEXTS, max_size=3), INPUT_FORMATS, st.integers(0, 9))
def test_line_index_equals_scanned_index(toy_nlp, texts, input_format, seed):
    documents = [text.encode() for text in [*texts, "ami du mino."]]
    numbering = Numbering([f"doc{index}-" for index in range(len(documents))])
    if input_format == "tokens":
        data, index, sentence_counts = segment_pretokenized(documents, numbering)
    else:
        segmenter = create_segmenter(with_random_weights(toy_nlp, seed) if seed else toy_nlp)
        data, index, sentence_counts = segmenter.segment_batch(documents, input_format, numbering)
    expected = scan.scan_lines(np.frombuffer(data, np.uint8))[0]
    for name in "line_types", "word_lines", "offsets":
        np.testing.assert_array_equal(getattr(index, name), getattr(expected, name), strict=True)
    is_row, edges = index.line_types >= scan.WORD, [scan.ID, scan.END]
    np.testing.assert_array_equal(index.bounds[is_row], expected.bounds[is_row], strict=True)
    np.testing.assert_array_equal(index.bounds[:, edges], expected.bounds[:, edges])
    assert sentence_counts.tolist() == [
        data.count(f"\n# sent_id = {prefix}".encode()) for prefix in numbering.prefixes
    ]


@given(TEXTS, INPUT_FORMATS)
def test_offsets_select_the_words(nlp, text, input_format):
    document = nlp(text, input_format=input_format)
    expected = text if text.replace("\ufeff", "").strip() else ""
    assert rebuild_text(document.to_conllu()) == expected
    for word in (word for sentence in document for word in sentence):
        assert word.form in unicodedata.normalize("NFC", text[word.start : word.end])
        assert text[word.start : word.end] == word.form or not unicodedata.is_normalized(
            "NFC", text
        )


def test_words_with_spaces_and_expanded_multiword_tokens(toy_nlp):
    text = "ami du ka\r\n  lu. bero Du mino."
    document = toy_nlp(text)
    assert get_forms(document) == [
        ["ami", "de", "le", "ka lu", "."],
        ["bero", "De", "le", "mino", "."],
    ]
    assert [text[word.start : word.end] for word in document[0]][1:4] == ["du", "du", "ka\r\n  lu"]
    assert "SpacesInToken=ka\\r\\n\\s\\slu" in document.to_conllu()


def test_multiword_token_has_range_row(nlp):
    tokens = conllu.parse(nlp("I don't know.").to_conllu())[0]
    assert [token["form"] for token in tokens] == ["I", "don't", "do", "n't", "know", "."]
    assert tokens[1]["id"] == (2, "-", 3)


@pytest.mark.parametrize(
    "token",
    [
        "https://example.org/a_(b)/c-d?e=f&g=1,2#h",
        "www.example.org/it's",
        "first.last+tag@mail.example.org",
        "👨‍👩‍👧",
        "👍🏽",
        "🇳🇴",
        "1️⃣",
    ],
)
def test_addresses_and_emoji_are_single_tokens_with_any_weights(nlp, token):
    for model in nlp, with_random_weights(nlp, 0):
        assert any(token in forms for forms in get_forms(model(f"See ({token}), now.")))


def test_blank_line_ends_sentence_and_hard_wrap_does_not(nlp):
    text = "The committee met on Monday and agreed to wait. Nobody objected."
    assert get_forms(nlp(text.replace(" ", "\r\n"))) == get_forms(nlp(text))
    assert len(nlp(text)) == 2
    assert get_forms(nlp("We met\n \nand agreed")) == [["We", "met"], ["and", "agreed"]]


def test_input_formats(nlp):
    text = "I came. I saw\nand I didn't stay."
    assert get_forms(nlp(text, input_format="tokens"))[1] == ["and", "I", "didn't", "stay."]
    assert [len(sentence) for sentence in nlp(text, input_format="lines")] == [5, 6]
    assert [len(sentence) for sentence in nlp(text, input_format="paragraphs")] == [3, 2, 6]


def test_decomposed_accents_and_curly_quotes_do_not_change_trees(nlp):
    def parse_arcs(text):
        words = (word for sentence in nlp(text, confidence=True) for word in sentence)
        return [(word.upos, word.head, word.deprel, word.confidence) for word in words]

    text = "Zoë didn't like the café's Việt résumé, or Boë Fölä-Liçrâmô."
    assert parse_arcs(unicodedata.normalize("NFD", text)) == parse_arcs(text)
    assert parse_arcs(text.replace("'", "’")) == parse_arcs(text)
