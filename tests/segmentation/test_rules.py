"""The rules that correct the networks, each with the word lists that it needs."""

import random
import textwrap

import pytest

from parser import read_conllu
from parser.segmentation.batch_builder import Numbering
from tests.segmentation.support import create_segmenter, segment_text
from tests.support import SAMPLE, with_random_weights

WORD_LISTS = {
    "abbreviations": ["prof.", "inc.", "u.s.", "e.g."],
    "numeric_abbreviations": ["no."],
    "nonfinal_words": ["e.g.", "the", "to", "of"],
    "sentence_starters": ["the", "her", "it", "he"],
    "speech_verbs": ["asked"],
    "standalone_symbols": "—₩[]",
    "infix_symbols": "-/",
}
LINE_PARTS = [
    *["\n"] * 4,
    *["It rained all day and the river rose over the road.", "We left.", "Mary Holt", "The end"],
    *["Results", "- milk", "1. Open it", "and then", "Steps:", "of the", "# Notes"],
]


@pytest.fixture(scope="module")
def segmenter(nlp):
    return create_segmenter(nlp, **WORD_LISTS)


@pytest.fixture(scope="module", params=range(3))
def random_segmenter(nlp, request):
    return create_segmenter(with_random_weights(nlp, request.param), **WORD_LISTS)


def split_sentences(segmenter, text):
    rows = segmenter.segment_batch([text.encode()], "text", Numbering()).data.decode()
    return [line[9:] for line in rows.splitlines() if line.startswith("# text = ")]


@pytest.mark.parametrize(
    ("text", "token"),
    [
        ("Ask Prof. Okafor.", "Prof."),
        ("ASK PROF. OKAFOR.", "PROF."),
        ("The U.S., however, left.", "U.S."),
        ("Acme Inc.'s profit", "Inc."),
        ("See No. 5 here.", "No."),
        ("The plan—a bold one", "—"),
        ("It was ₩9000.", "₩"),
        ("Edit (src/app/config.yaml), then stop.", "src/app/config.yaml"),
        ("At shop24.example.com, we pay.", "shop24.example.com"),
        ("Due 2030-01-02, at noon.", "2030-01-02"),
        ("Thanks @the_real_jo!", "@the_real_jo"),
        ("It is #great_news.", "#great_news"),
        ("Use `https://example.org/api` here.", "https://example.org/api"),
    ],
)
def test_token_rule_holds_with_any_weights(random_segmenter, text, token):
    assert token in " ".join(segment_text(random_segmenter, text)).split()


def test_infix_symbol_is_split_on_both_sides_or_neither(random_segmenter):
    text = "unc-104 PFB-FDGlu a/b 7-up X1/Y2 well-known"
    forms = " ".join(segment_text(random_segmenter, text)).split()
    assert not [form for form in forms if len(form) > 1 and form.strip("-/") != form]


@pytest.mark.parametrize(
    "text",
    [
        "She moved to the U.S.| Her brother stayed.",
        "Ask Prof. Okafor about it.",
        "acme inc. reported a loss.",
        "He said no.| It was late.",
        "Some cities, e.g. The Hague, grew.",
        "It was founded in 1820.[3][citation needed]| Trade grew.",
        "It opened in Dulwich. [17]| Trade grew.",
        '"Why me?" Tom asked.',
        "10. Close the valve.| 11. Drain the tank.",
        "a) Read the text.| b) Answer the questions.",
        "Fed raises rates|\nThe bank acted on Monday.",
        "Storm closes schools across the region|\r\nThe council met.",
        "Introduction|\nCats are small animals that hunt at night.",
        "Dear Ann,|\nThe parcel arrived on Monday.",
        "Weather|\nRain is due.",
        "A. The first step is easy.",
        "It boils at 100°C.| It freezes at 0°C.",
        "Steps:|\n1. download the file|\n2. open the terminal",
        "Things to buy before the trip|\n- milk|\n- two eggs",
        "* a long item that continues\n  on a second line|\n* another item",
        "He wrote to\nMary Holt about the review of the\nLondon office.",
    ],
)
def test_sentence_rules(segmenter, text):
    expected = [" ".join(sentence.split()) for sentence in text.split("|")]
    assert split_sentences(segmenter, text.replace("|", "")) == expected


@pytest.mark.parametrize("width", [20, 33, 50, 72, 120])
def test_hard_wrapping_changes_no_sentence(segmenter, width):
    text = " ".join(sentence.text for sentence in read_conllu(SAMPLE))
    wrapped = textwrap.fill(text, width, break_on_hyphens=False, break_long_words=False)
    assert segment_text(segmenter, wrapped) == segment_text(segmenter, text)


def test_line_breaks_do_not_depend_on_the_chunk_boundary(segmenter):
    rng = random.Random(0)
    for _ in range(400):
        text = "".join(f"{part} " for part in rng.choices(LINE_PARTS, k=50)).encode()
        offset = segmenter.find_safe_boundary(text[: rng.randint(100, len(text))], "text")
        first, second = text[:offset].decode(), text[offset:].decode()
        chunked = split_sentences(segmenter, first) + split_sentences(segmenter, second)
        assert chunked == split_sentences(segmenter, first + second)


def test_safe_boundary_is_found_in_wrapped_prose(segmenter):
    text = textwrap.fill("It rained all day and the river rose. " * 30).encode()
    offset = segmenter.find_safe_boundary(text, "text")
    assert offset > len(text) / 2
    assert text[offset:].startswith(b"It")
