import pytest

from parser import InputError, entails
from tests.semantics.support import DATA, parse_meaning, parse_meanings, read_inferences


@pytest.mark.parametrize(
    ("premises", "conclusion", "follows"), read_inferences(DATA / "inferences.txt")
)
def test_inference(premises, conclusion, follows):
    assert bool(entails(parse_meanings(premises), parse_meaning(conclusion))) is follows


@pytest.mark.parametrize(
    ("premise", "conclusion", "expected"),
    [
        ("Fewer than three students passed.", "Three students passed.", False),
        ("Many students ran.", "Many students ran quickly.", False),
        ("John said that Mary left.", "Mary left.", False),
        ("Did John leave?", "John left.", False),
        ("John left.", "Did John leave?", True),
        ("John almost won.", "John won.", None),
    ],
)
def test_only_opaque_formulas_are_unknown(premise, conclusion, expected):
    formulas = parse_meaning(premise), parse_meaning(conclusion)
    assert entails(formulas[:1], formulas[1]) is expected
    assert entails([str(formulas[0])], formulas[1].formula) is expected


def test_timeout_gives_none():
    infinite_order = [
        "all x.exists y.Less(x,y)",
        "all x y z.((Less(x,y) & Less(y,z)) -> Less(x,z))",
    ]
    assert entails(infinite_order, "exists x.Less(x,x)", 0.05) is None


@pytest.mark.parametrize(
    "formula", ["exists P.P(John)", "Likes(John,Dog(Rex))", "Most(A1b,Dog(Rex))"]
)
def test_higher_order_formula_is_rejected(formula):
    with pytest.raises(InputError, match=r"not first-order|must have a set"):
        entails([], formula)
