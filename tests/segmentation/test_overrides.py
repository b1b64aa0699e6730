import pytest

from parser import InputError
from parser.segmentation.overrides import Overrides
from tests.segmentation.support import create_segmenter, segment_text
from tests.support import with_random_weights

EXPECTED = Overrides(
    tokens={"C++": ["C++"], "#1": ["#1"], "gimme": ["gim", "me"]},
    abbreviations=["approx", "Dipl.", "al."],
    lemmas={("data", None): "datum", ("saw", "NOUN"): "saw"},
)
SECTIONS = """\
# My corrections
[tokens]
C++
#1
gimme = gim me   # As in speech.

[abbreviations]
approx, Dipl.
et al.

[lemmas]
data = datum
saw NOUN = saw
"""
YAML_STYLE = """\
Tokens:
  - C++
  - "#1"
  - gimme: gim me
Abbreviations:
  - approx.
  - 'Dipl.'
  - al.
Lemmas:
  data: datum
  saw/noun: saw
"""
COLUMNS = SECTIONS.replace("data = ", "data\t").replace("saw NOUN = saw", "saw\tsaw\tNOUN")


@pytest.mark.parametrize("text", [SECTIONS, YAML_STYLE, COLUMNS, SECTIONS.replace(" = ", " -> ")])
@pytest.mark.parametrize(("prefix", "line_break"), [("", "\n"), ("\ufeff", " \r\n\r\n")])
def test_file_styles_give_the_same_overrides(tmp_path, text, prefix, line_break):
    (path := tmp_path / "overrides.txt").write_bytes(
        (prefix + text.replace("\n", line_break)).encode()
    )
    assert Overrides.load(path) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nC++", "expected [tokens], [abbreviations] or [lemmas] before 'C++'"),
        ("\n[tokns]", "section must be one of"),
        ("[tokens]\ngimme = give me", "must spell the token 'gimme'"),
        ("[tokens]\nNew York", "no space, got 'New York'"),
        ("[abbreviations]\nw/o", "got 'w/o'"),
        ("[lemmas]\ndata", "expected 'form = lemma'"),
        ("[lemmas]\nsaw NUON = saw", "got 'NUON'"),
    ],
)
def test_error_names_file_and_line(tmp_path, text, message):
    (path := tmp_path / "overrides.txt").write_text(text)
    with pytest.raises(InputError) as error:
        Overrides.load(path)
    assert str(error.value).startswith(f"{path}:2: ")
    assert message in error.value.message


def test_conflicting_entries_are_rejected(tmp_path):
    (path := tmp_path / "overrides.txt").write_text("[lemmas]\ndata = datum\ndata = data")
    with pytest.raises(InputError, match="3: this entry conflicts with the earlier value 'datum'"):
        Overrides.load(path)


def test_string_in_place_of_list_is_rejected():
    with pytest.raises(InputError, match="abbreviations must be a list of strings, got 'etc'"):
        Overrides(abbreviations="etc")


@pytest.mark.parametrize("seed", range(3))
def test_token_exceptions_hold_with_any_weights(nlp, seed):
    segmenter = create_segmenter(with_random_weights(nlp, seed), EXPECTED)
    forms = " ".join(segment_text(segmenter, "Gimme (c++), not #1 or Dipl."))
    assert all(part in f" {forms} " for part in (" Gim me ", " c++ ", " #1 ", " Dipl. "))


def test_token_exception_does_not_match_inside_a_word_or_address(nlp):
    text = "The gimmes are #12 at https://example.org/gimme/now or gimme@example.org today"
    assert segment_text(create_segmenter(nlp, EXPECTED), text) == segment_text(
        create_segmenter(nlp), text
    )


def test_abbreviation_does_not_end_the_sentence(nlp):
    text = "We met Hofrat. Berger today."
    assert len(segment_text(create_segmenter(nlp), text)) == 2
    segmenter = create_segmenter(nlp, Overrides(abbreviations=["hofrat"]))
    assert segment_text(segmenter, text) == ["We met Hofrat. Berger today ."]
