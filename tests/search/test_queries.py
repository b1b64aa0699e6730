import pickle
import re

import pytest

from parser import InputError, Sentence, read_conllu
from parser.search import QueryCostError, search_sentences
from tests.support import SAMPLE, create_sentence, row

OBJECTS = "pattern { V -[obj]-> O }"


@pytest.fixture(scope="module")
def sentences():
    return list(read_conllu(SAMPLE))


def find_forms(sentence, query):
    matches = search_sentences([sentence], query)
    return [" ".join(word.form for word in match.values()) for match in matches]


def create_flat_sentence(size):
    return Sentence.from_conllu(
        "".join(row(index, "a", "X", int(index > 1), "dep") for index in range(1, size + 1))
    )


def test_match_has_the_words_of_its_sentence(sentences):
    match = search_sentences(sentences, "pattern { e: V -[obj]-> O }")[0]
    assert match.sentence is sentences[0]
    assert match["O"] is sentences[0][3]
    assert (match["O"].span.text, match.edges) == ("a book", {"e": "obj"})
    assert repr(pickle.loads(pickle.dumps(match))) == "Match(V='reads', O='book')"


def test_sentences_are_searched_in_the_given_order(sentences, nlp):
    document = nlp("We saw the cats.")
    selection = [sentences[2], document[0], sentences[1], sentences[0], sentences[0]]
    assert [match.sentence for match in search_sentences(selection, OBJECTS)] == selection


def test_matches_are_ordered_by_position():
    assert find_forms(
        create_sentence("a X 3 dep, b X 1 dep, c X 0 root"), "pattern { H [upos]; H -> D }"
    ) == ["a b", "c a"]


def test_anchor_is_left_out_of_a_match(sentences):
    (match,) = search_sentences(sentences[:1], "pattern { A -[root]-> R }")
    assert (list(match), len(match), match.get("A")) == (["R"], 1, None)
    with pytest.raises(KeyError, match=r"add A \[upos\]"):
        match["A"]


def test_query_without_pattern_selects_sentences(sentences):
    expected = [item for item in sentences if all(word.upos != "VERB" for word in item)]
    matches = search_sentences(sentences, "without { V [upos=VERB] }")
    assert [match.sentence for match in matches] == expected != []


def test_missing_enhanced_graph_is_computed_and_an_existing_one_is_used(tmp_path):
    basic = create_sentence("She PRON 2 nsubj, came VERB 0 root, and CCONJ 4 cc, left VERB 2 conj")
    annotated = basic.to_conllu().replace("nsubj\t_", "nsubj\t2:nsubj|4.1:nsubj")
    (path := tmp_path / "a.conllu").write_text(basic.to_conllu() + annotated)
    matches = search_sentences(read_conllu(path), "pattern { V -[E:nsubj]-> S }")
    assert [match["V"].form for match in matches] == ["came", "left", "came"]


@pytest.mark.parametrize("deps", ["9:dep", "0", "x:dep", "0:", "0:root||1:a", "0-1:dep"])
def test_invalid_deps_are_located(deps):
    sentence = Sentence.from_conllu(f"1\ta\t_\tX\t_\t_\t0\troot\t{deps}\t_\n")
    with pytest.raises(InputError, match=":1: DEPS must be"):
        search_sentences([sentence], "pattern { X -[E:dep]-> Y }")


def test_only_edges_need_a_tree(nlp):
    (sentence,) = nlp.split("Dogs chase cats.")
    assert find_forms(sentence, 'pattern { X [form="chase"]; X < Y }') == ["chase cats"]
    with pytest.raises(InputError, match="HEAD"):
        search_sentences([sentence], OBJECTS)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (r'"\""', ['"']),
        (r'"a\\b"', ["a\\b"]),
        ('"%"', ["%"]),
        ("été", ["été"]),
        ('"e\u0301te\u0301"', ["été"]),
        (r're"\(é\|a\)t."', ["été"]),
        (r're"a[\]b"', ["a\\b"]),
        (r're"[]|]"', ["|"]),
        ("/ÉTÉ/i", ["été"]),
        ("/t/", []),
        (r"/\// | /\p{Ll}+/", ["été", "/"]),
    ],
)
def test_value_syntax(value, expected):
    forms = ['"', "a\\b", "%", "été", "|", "/"]
    sentence = Sentence.from_conllu("".join(row(*item) for item in enumerate(forms, 1)))
    assert find_forms(sentence, f"\ufeff% A comment\r\npattern {{X[form={value}];}}") == expected


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("", "column 1: expected pattern"),
        ("V -[obj]-> O", "a query looks like pattern {"),
        ("pattern { X []", "column 15: expected"),
        ("pattern {\n X [upos=] }", "line 2, column 10: expected"),
        ("pattern { X [form=है] }", "in double quotes"),
        ("pattern { X [] } global { is_tree }", "column 18: global is not supported"),
        ("pattern { X [] } commands { del_node X }", "commands is not supported"),
        ("pattern { X [textform=a] }", "column 14: the feature textform is not supported"),
        ("pattern { X [pos=NOUN] }", "the feature pos is not supported"),
        ("pattern { X []; X.lemma = verbs.lemma }", "column 27: no clause declares verbs"),
        ("pattern { X []; X << Y }", "no clause declares Y"),
        ("pattern { X [] } with { X < Y } with { X << Y }", "no clause declares Y"),
        ("pattern { e: A -> B; f: C -> D; e >< f }", "position of an edge (e >< f)"),
        ("pattern { e: A -> B; e.length = 2 }", "the edge feature length is not supported"),
        ("pattern { e: A -> B; e: B -> C }", "e names an edge and another"),
        ("pattern { A -> B; A.Person < B.Person }", "comparing features with <"),
        ("pattern { A -> B; depth(A, B) = 1 }", "the function depth is not supported"),
        ("pattern { * -> * }", "needs a node"),
        ("pattern { X [form=/(/] }", "column 19: invalid regular expression"),
        ("pattern { X [form=/a/g] }", "flag 'g' is not supported"),
        ('pattern { X [form=re"a|b"] }', "write /…/ for PCRE"),
        ("pattern { X [form=/(a{999}){999}/] }", "repetition counts"),
        (f"pattern {{ {'; '.join(f'X{i} []' for i in range(61))} }}", "at most 60 nodes"),
        (f"pattern {{ {'X [upos];' * 300} }}", "at most 500 clauses"),
        (None, "query must be a string"),
    ],
)
def test_invalid_query_is_rejected(query, message):
    with pytest.raises(InputError, match=re.escape(message)):
        search_sentences([], query)


def test_cost_and_match_limits():
    sentence, pairs = create_flat_sentence(60), "pattern { A [upos]; B [upos] }"
    assert len(search_sentences([sentence], pairs, max_matches=60 * 59)) == 60 * 59
    with pytest.raises(QueryCostError, match="more than 10 steps per word"):
        search_sentences([sentence], pairs, max_cost=10)
    with pytest.raises(QueryCostError, match="more than 100 matches"):
        search_sentences([sentence], pairs, max_matches=100)
    with pytest.raises(QueryCostError, match="sentence of 60 words"):
        search_sentences([sentence], "without { A[]; B[]; C[]; D[]; E[]; F[]; G[]; G << G }")


def test_backtracking_regex_is_rejected():
    sentence = Sentence.from_conllu(row(1, "a" * 80))
    with pytest.raises(QueryCostError, match="timed out"):
        search_sentences([sentence], "pattern { X [form=/(a|aa)+[^a]/] }")


def test_long_sentence_needs_few_steps_per_word():
    sentence = create_flat_sentence(20_000)
    matches = search_sentences([sentence], "pattern { H -> A; A < B; H -> B }")
    assert [match["A"].id for match in matches] == list(range(2, 20_000))
