import itertools
import math
import random

import nltk
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parser import Grammar, InputError

SYMBOLS = ["S", "A", "B", "'a'", "'b'"]
RULES = st.lists(
    st.tuples(st.sampled_from("SAB"), st.lists(st.sampled_from(SYMBOLS), max_size=3).map(" ".join)),
    min_size=4,
    max_size=10,
    unique=True,
)
SENTENCES = [list(words) for size in range(1, 5) for words in itertools.product("ab", repeat=size)]


def format_tree(tree):
    return tree.pformat(margin=10**6).split(" (p=")[0]


def enumerate_trees(rules, parts, words, ancestors=()):
    """Return every derivation of `words` from the symbols `parts`, by naive recursion."""
    if not parts:
        return [] if words else [[]]
    results = []
    for split in range(len(words) + 1):
        first, prefix = parts[0], tuple(words[:split])
        if first[0] == "'":
            heads = [first[1]] if prefix == (first[1],) else []
        elif (first, prefix) in ancestors:
            heads = []
        else:
            heads = [
                nltk.Tree(first, children)
                for parent, right in rules
                if parent == first
                for children in enumerate_trees(
                    rules, right.split(), prefix, (*ancestors, (first, prefix))
                )
            ]
        tails = enumerate_trees(rules, parts[1:], words[split:], ancestors) if heads else []
        results += [[head, *tail] for head in heads for tail in tails]
    return results


@given(RULES)
def test_any_grammar_gives_the_enumerated_trees(rules):
    rules = list(dict.fromkeys([("S", "A B"), ("A", "'a'"), ("B", "'b'"), *rules]))
    grammar = Grammar("\n".join(f"{parent} -> {right}" for parent, right in rules))
    try:
        grammar.check_finite()
    except InputError:
        return
    for words in SENTENCES[:14]:
        trees = sorted(map(format_tree, grammar.parses(words)))
        assert trees == sorted(
            format_tree(tree) for (tree,) in enumerate_trees(rules, ["S"], words)
        )
        assert grammar.count(words) == len(trees)


@given(RULES, st.integers(0, 99))
def test_best_parse_matches_nltk_and_parses_are_sorted(rules, seed):
    rules = sorted({("S", "A B"), ("A", "'a'"), ("B", "'b'"), *(rule for rule in rules if rule[1])})
    rng, lines = random.Random(seed), ["%start S"]
    for parent, group in itertools.groupby(rules, lambda rule: rule[0]):
        weights = {right: rng.uniform(0.1, 1) for _, right in group}
        lines += [f"{parent} -> {r} [{w / sum(weights.values()):.9f}]" for r, w in weights.items()]
    grammar, nltk_grammar = Grammar("\n".join(lines)), nltk.PCFG.fromstring("\n".join(lines))
    rule_probabilities = {
        (rule.lhs(), rule.rhs()): rule.prob() for rule in nltk_grammar.productions()
    }
    for words in SENTENCES[::3]:
        trees = grammar.best(words, 6)
        probabilities = [tree.prob() for tree in trees]
        assert probabilities[:1] == pytest.approx(
            [t.prob() for t in nltk.ViterbiParser(nltk_grammar).parse(words)]
        )
        assert probabilities == sorted(probabilities, reverse=True)
        assert len(set(map(format_tree, trees))) == len(trees)
        products = [
            math.prod(rule_probabilities[p.lhs(), p.rhs()] for p in t.productions()) for t in trees
        ]
        assert probabilities == pytest.approx(products)


@pytest.mark.parametrize("phrases", [1, 2, 3, 7, 60])
def test_stacked_prepositional_phrases_give_the_catalan_numbers(phrases):
    count = Grammar.load("english").count("I saw the man" + " on the hill" * phrases)
    assert count == math.comb(2 * phrases + 2, phrases + 1) // (phrases + 2)


def test_parses_are_listed_lazily():
    trees = Grammar.load("english").parses("I saw the man" + " on the hill" * 60)
    assert len(set(map(format_tree, itertools.islice(trees, 20)))) == 20


def test_optional_and_repeated_parts_give_flat_trees_once_each():
    grammar = Grammar("名 -> 'd'? Ж* Ж* 'n' ('p' | 'q' 'r')+ | 'n' 'p'\nЖ -> 'é'")
    assert list(map(format_tree, grammar.parses("d é é n q r p"))) == ["(名 d (Ж é) (Ж é) n q r p)"]
    assert [grammar.count(text) for text in ("n p", "n", "n q", "e\u0301 n p")] == [1, 0, 0, 1]


@pytest.mark.parametrize("text", ["S -> A | 'a'\nA -> S", "S -> 'a' A*\nA -> ('a')"])
def test_infinitely_ambiguous_grammar_is_rejected(text):
    for use in Grammar(text).count, Grammar(text).parses:
        with pytest.raises(InputError, match="infinitely many"):
            use("a")


def test_a_cycle_that_no_tree_uses_is_harmless():
    assert Grammar("S -> 'a' | A\nA -> A\nB -> B | 'a'").count("a") == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rules"),
        ("S -> 'a'\nS 'b'", ":2: expected a rule"),
        ("S -> 'a", "plain quotes"),
        ("S -> ('a'", "not closed"),
        ("S -> 'a' [0.5]", "sum to 0.5"),
        ("S -> 'a' [1] | 'b'", "has no probability"),
        ("S -> 'a' [x]", "not a probability"),
        ("%start T\nS -> 'a'", "T has no rule"),
        ("S -> " + "(" * 99, "nested"),
        (
            "S ->" + "|".join(f"({'A ' * size})+" for size in (2, 3, 5, 7, 11, 13)),
            "automaton states",
        ),
    ],
)
def test_invalid_grammar_is_reported(text, message):
    with pytest.raises(InputError, match=message):
        Grammar(text)


def test_parse_command(cli, tmp_path):
    (path := tmp_path / "a.txt").write_bytes(
        b"\xef\xbb\xbfI saw men with fish\r\n\r\nI saw <b>\r\nI"
    )
    status, out, message = cli("grammar", "parse", "english", path, "--count")
    assert (status, out) == (1, "2\n0\n0\n")
    assert message == f"cubeparse: {path}:3: the grammar lacks the word '<b>'\n"
    (grammar_path := tmp_path / "g.cfg").write_text("S -> 'I' 'saw' '<b>' [0.25] | 'I' [0.75]")
    assert (
        "2.500e-1\t(S I saw <b>)\n"
        in cli("grammar", "parse", grammar_path, path, "--probabilities")[1]
    )
    assert ">&lt;b&gt;</text>" in cli("grammar", "parse", grammar_path, path, "--format", "html")[1]
    assert (
        "├─ NP\n│  ╰─ Pronoun  I\n" in cli("grammar", "parse", "english", path, "--format=tree")[1]
    )


HUGE = "9" * 20


def test_best_accepts_any_count(cli, tmp_path):
    (path := tmp_path / "a.txt").write_text("I saw men with fish")
    status, out, _ = cli("grammar", "parse", "english", path, "--best", HUGE)
    assert (status, out.count("(S ")) == (0, 2)
    cyclic = Grammar("S -> S [0.5] | 'a' [0.5]")
    assert [len(cyclic.best("a", k)) for k in (0, 3)] == [0, 3]
    for k, message in (int(HUGE), "infinitely many"), (-1, "got -1"):
        with pytest.raises(InputError, match=message):
            cyclic.best("a", k)


@pytest.mark.parametrize(
    "options", [["--count", "--format=svg"], ["--count", "--probabilities"], ["--tokenizer=en"]]
)
def test_option_without_effect_is_rejected(cli, tmp_path, options):
    (tmp_path / "g.cfg").write_text("S -> 'a' [1]")
    (tmp_path / "a.txt").write_text("a")
    status, out, message = cli("grammar", "parse", tmp_path / "g.cfg", tmp_path / "a.txt", *options)
    assert (status, out) == (1, "")
    assert "has no effect" in message


@pytest.mark.parametrize("output_format", ["brackets", "tree", "svg", "html"])
def test_every_format_shows_probabilities(cli, tmp_path, output_format):
    (tmp_path / "g.cfg").write_text("S -> 'a' [0.25] | 'b' [0.75]")
    (tmp_path / "a.txt").write_text("a")
    arguments = tmp_path / "g.cfg", tmp_path / "a.txt", "--probabilities", "--format", output_format
    assert "2.500e-1" in cli("grammar", "parse", *arguments)[1]
