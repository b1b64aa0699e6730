import json

import nltk
import pytest

from parser import Grammar, InputError, learn_grammar, read_trees, score_brackets
from tests.support import SHARED, needs_shared

TREES = """
( (S (NP-SBJ-1 (PRP$ My) (JJ old) (JJ red) (NN dog)) (VP (VBD ran) (NP (-NONE- *T*))) (. .)) )
(ROOT (S (NP (PRP I))
         (VP (VBD saw) (NP (-LRB- -LRB-) (NN it's) (-RRB- -RRB-)) (PRT (RP up))) (. .)))
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "a.ptb").write_text(TREES)
    return tmp_path / "a.ptb"


def test_function_tags_and_empty_elements_are_dropped(path):
    first, second = read_trees(path)
    assert [node.label() for node in first.subtrees() if node.height() > 2] == [
        *["ROOT", "S", "NP", "VP"]
    ]
    assert second.leaves()[2:5] == ["(", "it's", ")"]


@pytest.mark.parametrize(
    ("text", "message"),
    [("(S a)\n(S (X b)", ":2: a bracket"), ("(S a))", "outside"), ("(" * 999, "deep")],
)
def test_malformed_file_is_reported(tmp_path, text, message):
    (tmp_path / "a.ptb").write_text(text)
    with pytest.raises(InputError, match=message):
        read_trees(tmp_path / "a.ptb")


def test_learned_grammar_reproduces_its_trees_and_loads_in_nltk(cli, path, tmp_path):
    assert cli("grammar", "learn", path, "--output", tmp_path / "g")[0] == 0
    grammar, nltk_grammar = (
        Grammar.load(tmp_path / "g"),
        nltk.PCFG.fromstring((tmp_path / "g").read_text()),
    )
    for tree in read_trees(path):
        assert nltk.Tree.convert(grammar.best(tree.leaves())[0]) == tree
    words = ["My", "old", "old", "red", "zebra", "ran", "."]
    (parse,), (expected,) = (
        grammar.best(words),
        nltk.ViterbiParser(nltk_grammar).parse(grammar.to_terminals(words)),
    )
    assert (parse.leaves(), parse.prob()) == (words, pytest.approx(expected.prob()))
    scores = cli("grammar", "evaluate", path, "--grammar", tmp_path / "g", "--json")[1]
    assert json.loads(scores)["f1"] == 100


def test_brackets_are_scored_by_evalbs_rules(path):
    gold = read_trees(path)[1]  # S, NP, VP, NP and PRT.
    predicted = nltk.Tree.fromstring(
        "[TOP [S [NP [NP [X I]]] [VP [X saw] [PP [X (] [X it's] [X )]] [ADVP [X up] [X .]]]]]", "[]"
    )
    assert score_brackets([gold], [predicted])[:2] == pytest.approx((400 / 6, 80))
    assert score_brackets([gold, gold], [gold, None])[1:] == pytest.approx((50, 200 / 3, 50, 2, 1))


@needs_shared
def test_a_grammar_learned_from_a_treebank_is_accurate():
    grammar = learn_grammar(SHARED / "constituency" / "train.ptb")
    gold = [t for t in read_trees(SHARED / "constituency" / "dev.ptb") if len(t.leaves()) <= 15]
    assert score_brackets(gold, [grammar.best(tree.leaves())[0] for tree in gold]).f1 > 74
