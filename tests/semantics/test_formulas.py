import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parser import InputError, Meaning, entails, read_conllu
from parser.semantics.rules import load_rules
from tests.semantics.support import build_sentence, parse_fixed, parse_meaning
from tests.support import SHARED, needs_shared, trees

CONTENT_TAGS = ["NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM"]
FUNCTION_WORDS = [
    "every", "no", "or", "and", "if", "not", "who", "may", "be", "did", "the", "it", "than", "most",
    "only", "except", "to", "fake", "?", "x1", "(", "-", "é",
]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "John gave Mary a book.",
            "exists x e.(Isa(x,Book) & Isa(e,Give) & Tense(e,Past) & Agent(e,John) & Patient(e,x)"
            " & To(e,Mary))",
        ),
        (
            "No student failed the exam.",
            "exists x.(Isa(x,Exam) & Definite(x,The_Exam) & -(exists x2 e.(Isa(x2,Student)"
            " & Isa(e,Fail) & Tense(e,Past) & Agent(e,x2) & Patient(e,x))))",
        ),
        ("John was a student.", "Past_Isa(John,Student)"),
        ("John is less tall than Mary.", "Exceeds(Mary,John,Tall)"),
        (
            "John almost won.",
            "Opaque(Almost_Won,John,(exists e.(Isa(e,Win) & Agent(e,John) & Manner(e,Almost))))",
        ),
    ],
)
def test_formula_text(text, expected):
    assert str(parse_meaning(text)) == expected


@pytest.mark.parametrize(
    ("active", "passive"),
    [
        ("The dog chased a cat.", "A cat was chased by the dog."),
        ("John did not see Mary in Paris.", "Mary was not seen in Paris by John."),
        ("John gave Mary a book.", "A book was given to Mary by John."),
        ("John gave Mary a book.", "Mary was given a book by John."),
    ],
)
def test_active_and_passive_have_the_same_formula(active, passive):
    assert str(parse_meaning(active)) == str(parse_meaning(passive))


@pytest.mark.parametrize(
    ("text", "controller"),
    [("John persuaded Mary to leave.", "Mary"), ("John promised Mary to leave.", "John")],
)
def test_controlled_subject(text, controller):
    assert f"Isa(e2,Leave) & Agent(e2,{controller})" in str(parse_meaning(text))


@pytest.mark.parametrize("head", [2, 5])
def test_neither_denies_both_conjuncts_with_either_attachment(head):
    premise = build_sentence(
        f"Neither/CCONJ/{head}/cc John/PROPN/5/nsubj nor/CCONJ/4/cc Mary/PROPN/2/conj "
        "left|leave/VERB/0/root"
    )
    assert entails([Meaning(premise)], parse_meaning("Mary did not leave."))


@pytest.mark.parametrize("head", [2, 6])
def test_only_if_reverses_a_conditional_with_either_attachment(head):
    premise = Meaning(
        build_sentence(
            f"John/PROPN/2/nsubj leaves|leave/VERB/0/root only/ADV/{head}/advmod if/SCONJ/6/mark "
            "Mary/PROPN/6/nsubj stays|stay/VERB/2/advcl"
        )
    )
    john, mary = parse_meaning("John leaves."), parse_meaning("Mary stays.")
    assert (entails([premise, john], mary), entails([premise, mary], john)) == (True, False)


def test_unknown_relation_makes_the_clause_opaque():
    sentence = build_sentence("John/PROPN/2/nsubj left|leave/VERB/0/root possibly/X/2/odd:one")
    assert Meaning(sentence).coverage == (2, 2)
    assert entails([Meaning(sentence)], parse_meaning("John left.")) is None
    assert entails([Meaning(sentence)], Meaning(sentence)) is True


def test_symbols_in_numbers_are_kept():
    notation = "It/PRON/3/nsubj is|be/AUX/3/cop {}/NUM/0/root"
    numbers = "5", "-5", "3.5", "3:5", "35", "5%"
    formulas = {str(Meaning(build_sentence(notation.format(number)))) for number in numbers}
    assert len(formulas) == len(numbers)


@given(trees(9), st.data())
def test_any_tree_gives_a_closed_formula_with_every_content_word(heads, data):
    relations, words = [*load_rules().relations, "dep"], []
    for word_id, head in enumerate(heads, 1):
        upos = data.draw(st.sampled_from([*CONTENT_TAGS, "PRON", "DET", "AUX"]))
        form = (
            f"w{word_id}w" if upos in CONTENT_TAGS else data.draw(st.sampled_from(FUNCTION_WORDS))
        )
        words.append(f"{form}/{upos}/{head}/{data.draw(st.sampled_from(relations))}")
    meaning = Meaning(build_sentence(" ".join(words)))
    assert not meaning.formula.free()
    assert set(re.findall(r"w\dw", " ".join(words))) <= set(
        re.findall(r"w\dw", str(meaning).lower())
    )
    assert all(triple.relation for triple in meaning.triples)


def test_many_coordinations_do_not_multiply_the_formula():
    words = ["John/PROPN/2/nsubj", "went|go/VERB/0/root"]
    for index, preposition in enumerate(sorted(load_rules().locative_prepositions - {"by"})):
        if " " not in preposition:
            noun_id = len(words) + 2
            words += [f"{preposition}/ADP/{noun_id}/case", f"Left{index}/PROPN/2/obl"]
            words += [f"or/CCONJ/{noun_id + 2}/cc", f"Right{index}/PROPN/{noun_id}/conj"]
    formula = str(Meaning(build_sentence(" ".join(words))))
    assert formula.startswith("Opaque(")
    assert len(formula) < 100 * len(words)


@needs_shared
def test_treebank_gives_closed_formulas():
    sentences = list(read_conllu(SHARED / "treebanks" / "en_ewt" / "dev.conllu"))[::4]
    assert [sentence.text for sentence in sentences if Meaning(sentence).formula.free()] == []


def test_rules_file_replaces_only_its_sections(tmp_path):
    (path := tmp_path / "rules.yaml").write_text("privatives: [small, 2020-13-45]")
    (sentence,) = parse_fixed("John has a small gun.")
    assert "Isa(x,Small_Gun)" in str(Meaning(sentence, path))
    path.write_text("\nprivatives: 2020-13-45")
    with pytest.raises(InputError, match=r"rules\.yaml:2: privatives: Expected `array`"):
        Meaning(sentence, path)


def test_long_conjunction_is_within_the_nesting_limit():
    names = " ".join(f"and/CCONJ/{4 + 2 * index}/cc N{index}n/PROPN/2/conj" for index in range(150))
    meaning = Meaning(build_sentence(f"Hello/INTJ/0/root John/PROPN/1/vocative {names}"))
    assert len(meaning.formula.constants()) > 150
