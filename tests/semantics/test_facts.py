import pytest

from parser import Facts, InputError
from tests.semantics.support import parse_meaning, parse_meanings
from tests.support import ROOT


@pytest.fixture(scope="module")
def facts():
    return Facts.load(ROOT / "examples" / "facts.txt", parse_meanings)


def test_check(facts):
    claims = "Mary works in Boston. John works in Boston. Every restaurant serves something."
    assert list(map(facts.check, parse_meanings(claims))) == [True, False, True]
    assert facts.check(parse_meaning("Does Mary work in Boston?"))


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Which restaurant serves a soup?", ["Sakura"]),
        ("Where does Mary work?", ["Boston"]),
        ("What does Maharani serve?", ["some Curry"]),
        ("What is Sakura?", ["Restaurant"]),
    ],
)
def test_answer(facts, question, expected):
    assert facts.answer(parse_meaning(question)) == expected


@pytest.mark.parametrize(
    ("stated", "claim", "expected"),
    [
        ("John will leave.", "John left.", False),
        ("John read three books.", "John read a book.", True),
        ("John read three books.", "John read at least four books.", False),
        ("Three students passed.", "Exactly three students passed.", True),
        ("Three students passed.", "At most two students passed.", False),
        ("Whales are mammals. Moby is a whale.", "Moby is a mammal.", True),
        ("The dogs barked loudly.", "Some dogs barked.", True),
        ("The old man left.", "The man left.", True),
        ("John wants to leave.", "John wants to leave.", True),
        ("John wants to leave.", "John leaves.", False),
        ("John wants to leave.", "John wants to buy a unicorn.", False),
        ("John almost won.", "John almost won.", True),
        ("John almost won.", "John won.", False),
    ],
)
def test_constructions(stated, claim, expected):
    assert Facts(parse_meanings(stated)).check(parse_meaning(claim)) is expected


def test_question_can_bind_a_variable_in_an_attitude():
    facts = Facts(parse_meanings("John wants to leave."))
    assert facts.answer(parse_meaning("Who wants to leave?")) == ["John"]


def test_event_without_tense_matches_any_tense():
    assert Facts(["exists e.(Isa(e,Leave) & Agent(e,John))"]).check(parse_meaning("John left."))


@pytest.mark.parametrize("text", ["John did not leave.", "John or Mary left.", "Did John leave?"])
def test_indefinite_fact_is_rejected(text):
    with pytest.raises(InputError, match="positive and definite"):
        Facts(parse_meanings(text))


@pytest.mark.parametrize("text", ["John almost won.", "Many students ran."])
def test_opaque_or_vague_claim_is_not_reported_as_false(facts, text):
    with pytest.raises(InputError, match=r"opaque|too vague"):
        facts.check(parse_meaning(text))


def test_timeout():
    with pytest.raises(InputError, match="timeout"):
        Facts(["P(A1b)"]).check("all x.P(x)", seconds=-1)
