import pytest
from rdflib.plugins.sparql import prepareQuery

from parser import InputError, Questions
from parser.semantics.numerals import parse_number
from parser.semantics.questions.query import QuestionQuery, Relation, Statement, Variable
from parser.semantics.questions.rdf import answer_query, load_graph
from parser.semantics.questions.sparql import write_sparql
from tests.semantics.support import DATA, parse_fixed, read_answers
from tests.support import ROOT


@pytest.fixture(scope="module")
def questions():
    return Questions(nlp=parse_fixed)


@pytest.fixture(scope="module")
def graph():
    return load_graph(ROOT / "examples" / "world.ttl")


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What is the revenue of IBM?", "what be the X of E"),
        ("How many floors does the White House have?", "how many X do E have"),
        ("Give me all school types", "give I all X"),
    ],
)
def test_pattern(questions, question, expected):
    assert questions.pattern(question) == expected


def test_frequent_pattern_has_its_own_entry(questions):
    query = questions.query("What is the revenue of IBM?")
    assert (query.kind, query.triples) == ("list", [("?what", "the revenue of", "IBM")])
    assert query.patterns_used == ["what be the X of E"]


def test_nested_question_is_composed(questions):
    query = questions.query("What is the name of the school where Obama's wife studied?")
    indices = {}
    triples = [
        [indices.setdefault(term, len(indices)) if term[0] == "?" else term for term in triple]
        for triple in query.triples
    ]
    assert triples == [
        [0, "a", "school"],
        [1, "the wife of", "Obama"],
        [1, "studied where", 0],
        [2, "the name of", 0],
    ]


def test_conditions(questions):
    (condition,) = questions.query("Which caves have more than 3 entrances?").conditions
    assert condition.endswith(" > 3")
    assert questions.query("What is the second longest river?").conditions[-1] == "unused second"
    assert questions.sparql("What is the second longest river?").startswith("# unused: second\n")


@pytest.mark.parametrize("question", ["Which cities are outside France?", "Why, oh why?", ""])
def test_no_pattern_matches(questions, question):
    assert questions.query(question) is None


def test_stored_quantity_is_not_a_count(questions):
    assert questions.query("How many people live in Rome?").kind == "list"
    assert questions.query("How many people were born in Paris?").kind == "count"


@pytest.mark.parametrize(("question", "expected"), read_answers(DATA / "answers.tsv"))
def test_answer(questions, graph, question, expected):
    assert questions.answer(question, graph) == expected


@pytest.mark.parametrize("name", ['x")) } ?s ?p ?o #', "x\\", "x\\u0022)) }", "a\nb", "?it"])
def test_words_remain_literals(graph, name):
    query = QuestionQuery(
        "", statements=[Statement(Variable("?it"), "of", name, Relation((name,)))]
    )
    assert prepareQuery(write_sparql(query))
    assert answer_query(query, graph) is None


@pytest.mark.parametrize(
    ("meaning", "expected"),
    [
        ("(?who, X, E)", "X is not one of its slots"),
        ("'[V]'", "is not a triple or a condition"),
        ("same E", "is not a triple or a condition"),
        ("2020-13-45", "is not a triple or a condition"),
    ],
)
def test_invalid_patterns_file_is_reported(tmp_path, meaning, expected):
    (path := tmp_path / "patterns.yaml").write_text(f"questions:\n  who V E: {meaning}")
    with pytest.raises(InputError, match=rf"patterns\.yaml: who V E: .*{expected}"):
        Questions(path, nlp=parse_fixed)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2,500", 2500),
        ("3.5 million", 3_500_000),
        ("twenty-one", 21),
        ("two hundred fifty thousand six", 250_006),
        ("two three", None),
        ("3:30", None),
        ("1,23", None),
    ],
)
def test_parse_number(text, expected):
    assert parse_number(text) == expected
