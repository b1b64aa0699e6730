import pytest

from parser import Meaning
from tests.semantics.support import build_sentence, parse_meaning


def format_triples(meaning):
    return [" | ".join([*triple[:4], triple.structure]) for triple in meaning.triples]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "She washed and dried the dishes.",
            ["She | wash | the dishes | asserted | svo", "She | dry | the dishes | asserted | svo"],
        ),
        (
            "She sang and played the piano.",
            ["She | sing |  | asserted | intransitive", "She | play | the piano | asserted | svo"],
        ),
        ("Acme will buy Beta.", ["Acme | will buy | Beta | future | svo"]),
        (
            "Mary works for the Bank of England.",
            ["Mary | work for | the Bank of England | asserted | oblique"],
        ),
        (
            "Beta was bought by Acme in 1990.",
            ["Acme | buy | Beta | asserted | svo", "Acme | buy in | 1990 | asserted | oblique"],
        ),
        (
            "I read the book that Mary wrote.",
            ["I | read | the book | asserted | svo", "Mary | write | the book | asserted | svo"],
        ),
        (
            "John persuaded Mary to leave.",
            [
                "John | persuade | Mary | asserted | svo",
                "Mary | leave |  | unasserted | intransitive",
            ],
        ),
        (
            "John is a doctor and a writer.",
            [
                "John | be | a doctor | asserted | copular",
                "John | be | a writer | asserted | copular",
            ],
        ),
        (
            "John saw neither Sue nor Mary.",
            ["John | not see | Sue | negated | svo", "John | not see | Mary | negated | svo"],
        ),
        (
            "Every student in Paris passed.",
            [
                "Every student | be in | Paris | unasserted | nominal",
                "Every student | pass |  | asserted | intransitive",
            ],
        ),
    ],
)
def test_rows(text, expected):
    assert format_triples(parse_meaning(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "John allegedly stole a car.",
        "Did John leave?",
        "Leave the room!",
        "Mary may leave.",
        "John or Mary left.",
        "If it rained, Mary danced.",
        "According to John, Mary left.",
        "Zero students passed.",
        "Fewer than three students passed.",
        "Not every student passed.",
        "Maybe John left and Mary stayed.",
    ],
)
def test_unasserted_clauses(text):
    assert {triple.status for triple in parse_meaning(text).triples} == {"unasserted"}


def test_object_is_shared_when_attached_to_the_second_verb():
    sentence = build_sentence(
        "She/PRON/2/nsubj washed|wash/VERB/0/root and/CCONJ/4/cc dried|dry/VERB/2/conj "
        "dishes|dish/NOUN/4/obj"
    )
    assert [triple.object for triple in Meaning(sentence).triples] == ["dishes", "dishes"]


def test_negation_and_offsets():
    text = "The old man did not sell his car to Mary."
    first, second, *_ = parse_meaning(text).triples
    assert first[:4] == ("The old man", "not sell", "his car", "negated")
    assert second.relation == "not sell to"
    assert text[second.object_start : second.object_end] == "Mary"
