"""Proofs, triples and answers from raw text, with the built-in English model."""

import runpy
from pathlib import Path

import pytest

from parser import Meaning, Questions, entails
from parser.semantics.questions.rdf import load_graph
from tests.semantics.support import DATA, read_answers, read_inferences
from tests.support import ROOT, SHARED, needs_shared

EXAMPLES = ROOT / "examples"


def check_entailment(nlp, premises, conclusion):
    return entails(map(Meaning, nlp(premises)), Meaning(nlp(conclusion)[0]))


@pytest.mark.parametrize(
    ("premises", "conclusion", "expected"),
    [
        ("John will leave.", "John left.", False),
        ("John was a student.", "John is a student.", False),
        ("Zero students passed.", "A student passed.", False),
        ("Fewer than three students passed.", "Three students passed.", False),
        ("John is less tall than Mary.", "John is taller than Mary.", False),
        ("Did John leave?", "John left.", False),
        ("Whales are mammals. Moby is a whale.", "Moby is a mammal.", True),
    ],
)
def test_entailment(english, premises, conclusion, expected):
    assert check_entailment(english, premises, conclusion) is expected


@pytest.mark.parametrize("directory", [DATA, Path(__file__).parent], ids=["basic", "adversarial"])
def test_parse_errors_cause_no_false_proof(english, directory):
    inferences = read_inferences(directory / "inferences.txt")
    proved = [row for row in inferences if check_entailment(english, *row[:2])]
    assert [row for row in proved if not row[2]] == []
    assert len(proved) >= 0.85 * sum(follows for *_, follows in inferences)


@needs_shared
def test_fracas(english):
    solve_problems = runpy.run_path(ROOT / "scripts" / "score_fracas.py")["solve_problems"]
    results = list(solve_problems(SHARED / "inference" / "fracas-dev.jsonl", english))
    valid = [result.is_proved for result in results if result.is_valid]
    assert sum(valid) >= 0.55 * len(valid) > 0
    assert sum(result.is_proved for result in results if not result.is_valid) <= 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She washed and dried the dishes.", ("She", "dry", "the dishes", "asserted")),
        ("Acme will buy Beta.", ("Acme", "will buy", "Beta", "future")),
        (
            "She criticized the Bank of England.",
            ("She", "criticize", "the Bank of England", "asserted"),
        ),
    ],
)
def test_triples(english, text, expected):
    assert Meaning(english(text)[0]).triples[-1][:4] == expected


def test_answers(english):
    questions, graph = Questions(nlp=english), load_graph(EXAMPLES / "world.ttl")
    assert questions.answer("Is France in Paris?", graph) == ["no"]
    assert questions.answer("How many people live in Rome?", graph) == ["2750000"]
    examples = read_answers(EXAMPLES / "world-questions.tsv")
    results = [(questions.answer(question, graph), expected) for question, expected in examples]
    assert [pair for pair in results if pair[0] not in (pair[1], None)] == []
    assert sum(answer == expected for answer, expected in results) >= 0.9 * len(examples)
