import copy
import json
import pickle

import pytest

from parser import Document, Sentence, read_conllu
from tests.support import SAMPLE, create_sentence, row

TEXT = "  The old  dog\ndidn't bark. It slept in the garden."


def test_tree_traversal():
    sentence = list(read_conllu(SAMPLE))[14]  # The door of the house was red.
    the, door, of, _, house, was, red, period = sentence
    assert sentence.root is red
    assert (red.parent, house.parent) == (None, door)
    assert red.children == [door, was, period]
    assert door.subtree == sentence[:5]
    assert of.path_to(the) == [of, house, door, the]
    assert red.path_to(house) == [red, door, house]
    assert was.path_to(was) == [was]
    assert (door.span.text, door.span.root, sentence[2:5].root) == (
        "The door of the house",
        door,
        house,
    )


def test_spans_and_sentences_have_document_offsets(nlp):
    first, second = nlp(TEXT)
    spans = [first[1:4], first[1:4][1:], second[-3:], second.span, first, second]
    assert [span.text for span in spans[:3]] == ["old  dog\ndid", "dog\ndid", "the garden."]
    assert all(TEXT[span.start : span.end] == span.text for span in spans)
    assert first[2:2].text == ""
    assert type(first[::2]) is list
    assert nlp(TEXT)[1:].to_conllu() == second.to_conllu()


def test_multiword_tokens():
    rows = row(1, "Vin"), row("2-3", "du", misc="A=b"), row(2, "de"), row(3, "le"), row(4, "Sud")
    sentence = Sentence.from_conllu("".join(rows))
    assert [token.form for token in sentence.tokens] == ["Vin", "du", "Sud"]
    (token,) = sentence.multiword_tokens
    assert (list(token.words), token.start, token.end) == (sentence[1:3], 4, 6)
    assert sentence[2].token is token
    assert sentence.to_dict()["multiword_tokens"] == [
        {"ids": [2, 3], "form": "du", "start": 4, "end": 6, "misc": {"A": "b"}}
    ]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            "The DET 3 det, old ADJ 3 amod, door NOUN 9 nsubj, of ADP 6 case, my PRON 6 nmod:poss,"
            " house NOUN 3 nmod, is AUX 9 cop, a DET 9 det, wreck NOUN 0 root",
            ["The old door", "my house", "a wreck"],
        ),
        (
            "San PROPN 3 compound, Jose PROPN 1 flat, cops NOUN 0 root, and CCONJ 6 cc, "
            "two NUM 6 nummod, dogs NOUN 3 conj",
            ["San Jose cops", "two dogs"],
        ),
        (
            "uma DET 2 det, casa NOUN 0 root, branca ADJ 2 amod, cheia ADJ 2 amod, de ADP 6 case,"
            " gente NOUN 4 obl",
            ["uma casa branca", "gente"],
        ),
        ("电视 NOUN 2 compound, 机 PART 0 root", ["电视 机"]),
        ("我 PRON 3 nmod, 的 PART 1 case, 书 NOUN 0 root, 。 PUNCT 3 punct", ["我", "书"]),
        (
            "Ann PROPN 5 nmod:poss, 's PART 1 case, top NOUN 5 compound, - PUNCT 5 punct, "
            "hat NOUN 0 root, ! PUNCT 5 punct",
            ["Ann 's top - hat"],
        ),
    ],
)
def test_noun_chunks(rows, expected):
    document = Document([create_sentence(rows)])
    assert [chunk.text for chunk in document.noun_chunks] == expected


@pytest.mark.parametrize(
    "edit",
    [
        lambda sentence: sentence[0].misc.__setitem__("NER", "O"),
        lambda sentence: sentence[0].feats.update(Case="Gen"),
        lambda sentence: sentence.metadata.__setitem__("source", "a"),
        lambda sentence: sentence.metadata.pop("text"),
        lambda sentence: setattr(sentence[0], "form", "A"),
        lambda sentence: setattr(sentence[0], "upos", "X"),
        lambda sentence: setattr(sentence, "text", "A"),
    ],
)
def test_edit_raises_instead_of_being_discarded(nlp, edit):
    with pytest.raises((TypeError, AttributeError)):
        edit(nlp(TEXT)[0])


def test_read_only_dicts_can_be_copied_and_serialized(nlp):
    metadata = nlp(TEXT)[0].metadata
    for duplicate in dict(metadata), metadata.copy(), copy.deepcopy(metadata):
        duplicate["source"] = "a"
        assert "source" not in metadata
    assert json.loads(json.dumps(metadata)) == metadata


def test_pickle_has_only_its_own_sentences(nlp):
    document = list(nlp.pipe([TEXT] * 500, confidence=True))[7]
    data = pickle.dumps([document, document[1][2]])
    restored, word = pickle.loads(data)
    assert len(data) < 5000
    assert word is restored[1][2]
    assert [item.to_dict() for item in restored] == [item.to_dict() for item in document]
    assert (restored.text, word.confidence) == (TEXT, document[1][2].confidence)
