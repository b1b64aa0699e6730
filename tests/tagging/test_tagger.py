import operator

import pytest

from parser import InputError
from tests.support import row

WORDS = ["The", "children", "were", "zorbling", "them", "."]


def test_untagged_words_get_tags_and_lemmas(nlp):
    sentence = nlp.parse(WORDS)
    assert [word.upos for word in sentence] == ["DET", "NOUN", "AUX", "VERB", "PRON", "PUNCT"]
    assert [word.lemma for word in sentence][:3] == ["the", "child", "be"]
    assert sentence[3].lemma in ("zorbl", "zorble")
    assert sentence[1].feats == {"Number": "Plur"}


def test_provided_upos_is_used_and_other_columns_stay_empty(nlp):
    words = ["plan", "changes"]
    as_verb = nlp.parse(words, upos=["VERB", "NOUN"])
    as_noun = nlp.parse(words, upos=["NOUN", "VERB"])
    assert (as_verb.root.form, as_noun.root.form) == ("plan", "changes")
    assert [(word.lemma, word.xpos, word.feats) for word in as_noun] == [(None, None, {})] * 2


def test_without_upos_only_the_empty_columns_are_filled(nlp):
    untagged = row(1, "I", lemma="me") + row(2, "saw", xpos="NN") + "\n"
    tagged = row(1, "I", "PRON") + row(2, "saw", "VERB") + "\n"
    first, second = nlp(untagged + tagged, input_format="conllu")
    assert [(word.lemma, word.upos, word.xpos) for word in first] == [
        ("me", "PRON", "PRP"),
        ("saw", "NOUN", "NN"),
    ]
    assert [word.xpos for word in second] == [None, None]


def test_unknown_tags_are_preserved_and_ignored_by_parser(nlp):
    sentence = nlp.parse(WORDS, upos=list("abcdef"), feats=["odd=1"] * 6)
    assert [word.upos for word in sentence] == list("abcdef")
    assert [word.head for word in sentence] == [word.head for word in nlp.parse(WORDS)]


def test_retag_replaces_provided_tags(nlp):
    sentence = nlp.parse(WORDS, upos=["X"] * 6, lemmas=["x"] * 6, retag=True)
    columns = operator.attrgetter("lemma", "upos", "xpos", "feats", "head", "deprel")
    assert list(map(columns, sentence)) == list(map(columns, nlp.parse(WORDS)))


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({}, "needs XPOS tags, and this sentence has none"),
        ({"upos": ["DET", "NOUN", "VERB"]}, "needs XPOS"),
        ({"xpos": ["Art", "N", "V"]}, "never seen, such as 'Art'"),
        ({"xpos": ["DT", "NN", "VBD"], "retag": True}, "no tagger"),
    ],
)
def test_model_without_tagger_rejects_missing_or_unknown_tags(model, columns, message):
    with pytest.raises(InputError, match=message):
        model("paper").parse(["the", "cat", "ate"], **columns)
