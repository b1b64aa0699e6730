import pytest

from parser import Grammar, InputError, entails, readings


@pytest.fixture(scope="module")
def get_readings():
    grammar = Grammar.load("meaning")
    return lambda text: list(map(str, readings(grammar, text)))


@pytest.mark.parametrize(
    ("text", "formula"),
    [
        (
            "Maharani serves curry",
            "exists e.(Isa(e,Serving) & Server(e,Maharani) & Served(e,Curry))",
        ),
        (
            "The summer flight schedule closed .",
            "exists x.(Isa(x,Schedule) & NN(x,Flight) & NN(x,Summer)"
            " & exists e.(Isa(e,Closing) & Closed(e,x)))",
        ),
        (
            "Atlanta 's airport closed",
            "exists x.(Isa(x,Airport) & GN(x,Atlanta) & exists e.(Isa(e,Closing) & Closed(e,x)))",
        ),
        (
            "a restaurant on Pearl closed",
            "exists x.(Isa(x,Restaurant) & On(x,Pearl) & exists e.(Isa(e,Closing) & Closed(e,x)))",
        ),
        (
            "John ate dinner in a hurry",
            "exists e.(Isa(e,Eating) & Eater(e,John) & Eaten(e,Dinner)"
            " & exists x.(Isa(x,Hurry) & In(e,x)))",
        ),
        (
            "I go from Boston to Dallas",
            "exists e.(Isa(e,Going) & Goer(e,Speaker) & Origin(e,Boston) & Destination(e,Dallas))",
        ),
    ],
)
def test_formula_text(get_readings, text, formula):
    assert get_readings(text) == [formula]


def test_both_quantifier_scopes(get_readings):
    narrow, wide = get_readings("every restaurant serves a dish")
    assert (narrow[:3], wide[:6]) == ("all", "exists")
    assert (entails([wide], narrow), entails([narrow], wide)) == (True, False)


@pytest.mark.parametrize(
    ("premises", "conclusion", "follows"),
    [
        (["John has a fake gun"], "John has a gun", False),
        (["John has a small gun"], "John has a gun", True),
        (["John is a small elephant", "every elephant is an animal"], "John is an animal", True),
        (
            ["John is a small elephant", "every elephant is an animal"],
            "John is a small animal",
            False,
        ),
    ],
)
def test_adjectives(get_readings, premises, conclusion, follows):
    assert (
        entails([get_readings(text)[0] for text in premises], *get_readings(conclusion)) is follows
    )


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("S -> 'a'", "needs an attachment"),
        ("S -> 'a' {B.sem}", "names no child"),
        ("S -> 'a' {P(}", ":1: .* is not a formula"),
    ],
)
def test_invalid_attachment_is_reported(rules, message):
    with pytest.raises(InputError, match=message):
        readings(Grammar(rules), "a")
