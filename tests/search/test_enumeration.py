"""Compares the search with an enumeration of all assignments, on generated trees and queries.

Each generated clause is a query fragment with an independent predicate on an assignment.
"""

import itertools
import operator
import random
import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import pytest

from parser import read_conllu
from parser.search import search_sentences

VALUES = {
    "form": ["a", "ab", "é", "_"],
    "lemma": ["a", "ab", "b"],
    "upos": ["NOUN", "VERB"],
    "Number": ["Sing", "Plur"],
    "Number__psor": ["Sing", "Plur"],
    "Gloss": ["a", "A"],
}
RELATIONS = ["nsubj", "nsubj:pass", "obj"]
LABEL_TESTS = {
    "->": lambda label: not label.startswith("E:"),
    "-[nsubj]->": lambda label: label == "nsubj",
    "-[obj|root]->": lambda label: label in ("obj", "root"),
    "-[^nsubj|root]->": lambda label: label in ("nsubj:pass", "obj"),
    "-[1=nsubj]->": lambda label: label in ("nsubj", "nsubj:pass"),
    "-[1<>obj, !2]->": lambda label: label in ("nsubj", "root"),
    "-[2=*]->": lambda label: label == "nsubj:pass",
    '-[re".*bj"]->': lambda label: label in ("nsubj", "obj"),
    "-[E:obj]->": lambda label: label == "E:obj",
    "-[obj|E:obj]->": lambda label: label in ("obj", "E:obj"),
    "-[/E:.*/]->": lambda label: label.startswith("E:"),
    "-[1=nsubj, enhanced=yes]->": lambda label: label.startswith("E:nsubj"),
}
REGEXES = {'re"a.*"': "a.*", r're"b\|S.*"': "b|S.*", "/a|n.+/i": "(?i)a|n.+", "/./": "."}
COMPARISONS = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Tree(NamedTuple):
    nodes: list[dict]  # The anchor first.
    heads: list[int]
    edges: list[tuple[int, int, str]]
    conllu: str


class Clause(NamedTuple):
    text: str
    holds: Callable  # Of a tree and an assignment.
    edge: tuple[str, str, str] | None = None  # Name, head and dependent.


def generate_tree(rng):
    size = rng.randint(1, 5)
    order, heads = rng.sample(range(1, size + 1), size), [0] * (size + 1)
    for index, word in enumerate(order[1:], 1):
        heads[word] = rng.choice(order[:index])
    nodes, edges, rows = [{"form": "__0__"}], [], []
    for word in range(1, size + 1):
        node = {name: rng.choice(values) for name, values in VALUES.items() if rng.random() < 0.7}
        if node.setdefault("form", "a") == "_":
            node.setdefault("lemma", "_")
        relation = rng.choice(RELATIONS) if heads[word] else "root"
        deps = sorted({(rng.randint(0, size), rng.choice(RELATIONS)) for _ in range(2)})
        edges += [(heads[word], word, relation), *((head, word, f"E:{r}") for head, r in deps)]
        feats, misc = (
            "|".join(
                f"{key.replace('__psor', '[psor]')}={node[key]}" for key in keys if key in node
            )
            for keys in (["Number", "Number__psor"], ["Gloss"])
        )
        columns = [word, node["form"], node.get("lemma"), node.get("upos"), None, feats]
        columns += [str(heads[word]), relation, "|".join(f"{h}:{r}" for h, r in deps), misc]
        rows.append("\t".join(str(column or "_") for column in columns) + "\n")
        nodes.append(node)
    return Tree(nodes, heads, edges, "".join(rows) + "\n")


def generate_feature_test(rng):
    name = rng.choice(list(VALUES))
    values, literal = rng.sample(VALUES[name], rng.randint(1, 2)), rng.choice(list(REGEXES))
    quoted = "|".join(f'"{value}"' for value in values)
    return rng.choice(
        [
            (name, lambda node: name in node),
            (f"!{name}", lambda node: name not in node),
            (f"{name}={'|'.join(values)}", lambda node: node.get(name) in values),
            (f"{name} <> {quoted}", lambda node: name in node and node[name] not in values),
            (f"{name}={literal}", lambda node: re.fullmatch(REGEXES[literal], node.get(name, ""))),
        ]
    )


def generate_node_clause(rng, name):
    structures = [
        [generate_feature_test(rng) for _ in range(rng.choice([0, 0, 1, 1, 2]))]
        for _ in range(rng.choice([1, 1, 2]))
    ]
    text = "|".join(f"[{', '.join(text for text, _ in tests)}]" for tests in structures)
    return Clause(
        f"{name} {text}",
        lambda tree, ids: any(
            all(test(tree.nodes[ids[name]]) for _, test in tests) for tests in structures
        ),
    )


def is_ancestor(tree, ancestor, word):
    return word != 0 and (
        tree.heads[word] == ancestor or is_ancestor(tree, ancestor, tree.heads[word])
    )


def generate_constraint(rng, names):
    x, y = rng.sample(names, 2) if len(names) > 1 else names * 2
    arrow, symbol, number = (
        rng.choice(list(items)) for items in (LABEL_TESTS, COMPARISONS, range(-2, 4))
    )
    test, compare = LABEL_TESTS[arrow], COMPARISONS[symbol]
    left, right = rng.choice([("form", "lemma"), ("upos", "upos"), ("Number", "Number__psor")])

    def count_values(tree, ids):
        values = {tree.nodes[ids[x]].get(left), tree.nodes[ids[y]].get(right)}
        return 0 if None in values else len(values)

    predicates = {
        f"{x} < {y}": lambda _, ids: ids[x] + 1 == ids[y],
        f"{x} > {y}": lambda _, ids: ids[x] == ids[y] + 1,
        f"{x} << {y}": lambda _, ids: ids[x] < ids[y],
        f"{x} >> {y}": lambda _, ids: ids[x] > ids[y],
        f"{x}.__id__ < {y}.__id__": lambda _, ids: ids[x] < ids[y],
        f"{x} ->> {y}": lambda tree, ids: is_ancestor(tree, ids[x], ids[y]),
        f"delta({x},{y}) {symbol} {number}": lambda _, ids: compare(ids[y] - ids[x], number),
        f"length({x},{y}) {symbol} {number}": lambda _, ids: compare(abs(ids[y] - ids[x]), number),
        f"{x}.{left} = {y}.{right}": lambda tree, ids: count_values(tree, ids) == 1,
        f"{x}.{left} <> {y}.{right}": lambda tree, ids: count_values(tree, ids) == 2,
        f'{x}.lemma = "a"': lambda tree, ids: tree.nodes[ids[x]].get("lemma") == "a",
        f"* {arrow} {x}": lambda tree, ids: any(d == ids[x] and test(r) for _, d, r in tree.edges),
        f"{x} {arrow} *": lambda tree, ids: any(h == ids[x] and test(r) for h, _, r in tree.edges),
    }
    return Clause(*rng.choice(list(predicates.items())))


def generate_edge_clause(rng, names, name):
    head, dependent = rng.sample(names, 2) if len(names) > 1 else names * 2
    arrow = rng.choice(["->"] * 4 + list(LABEL_TESTS))
    return Clause(
        f"{name}: {head} {arrow} {dependent}",
        lambda _, ids: LABEL_TESTS[arrow](ids[name][2]),
        (name, head, dependent),
    )


def generate_block(rng, outer_names, new_names, edge_prefix):
    names = outer_names + new_names
    clauses = [generate_node_clause(rng, name) for name in new_names]
    clauses += [generate_node_clause(rng, name) for name in outer_names if rng.random() < 0.2]
    edge_count = rng.randint(0, len(new_names) + bool(outer_names)) * (len(names) > 1)
    edges = [f"{edge_prefix}{index}" for index in range(edge_count)]
    clauses += [generate_edge_clause(rng, names, edge) for edge in edges]
    clauses += [generate_constraint(rng, names) for _ in range(rng.randint(0, len(names) // 2))]
    if len(edges) > 1 and rng.random() < 0.3:
        first, second = edges[:2]
        text = f"{first}.label <> {second}.label"
        clauses.append(Clause(text, lambda _, ids: ids[first][2] != ids[second][2]))
    rng.shuffle(clauses)
    return new_names, clauses


def enumerate_assignments(tree, block, outer_ids):
    names, clauses = block
    edges = [clause.edge for clause in clauses if clause.edge]
    for words in itertools.product(range(len(tree.nodes)), repeat=len(names)):
        ids = outer_ids | dict(zip(names, words, strict=True))
        injective = [ids[name] for name in ids if name.isupper() and not name.endswith("$")]
        if len(set(injective)) < len(injective):
            continue
        candidates = ([e for e in tree.edges if e[:2] == (ids[h], ids[d])] for _, h, d in edges)
        for chosen in itertools.product(*candidates):
            extended = ids | {edge[0]: value for edge, value in zip(edges, chosen, strict=True)}
            if all(clause.holds(tree, extended) for clause in clauses):
                yield extended


def has_assignment(tree, block, outer_ids):
    return next(enumerate_assignments(tree, block, outer_ids), None) is not None


@pytest.mark.parametrize("seed", range(4))
def test_matches_equal_enumeration(seed, tmp_path):
    rng = random.Random(seed)
    trees = [generate_tree(rng) for _ in range(12)]
    (path := tmp_path / "trees.conllu").write_text("".join(t.conllu for t in trees), "utf-8")
    sentences, matched_query_count = list(read_conllu(path)), 0
    for _ in range(150):
        names = rng.sample(["A", "B", "C", "D$"], rng.randint(1, 3))
        pattern = generate_block(rng, [], names, "e")
        filters = [
            (
                rng.choice(["with", "without"]),
                generate_block(rng, names, rng.sample(["X", "Y", "Z$"], rng.randint(0, 2)), "f"),
            )
            for _ in range(rng.choice([0, 0, 1, 1, 2]))
        ]
        items = [("pattern", pattern), *filters]
        query = " ".join(
            f"{keyword} {{ {'; '.join(clause.text for clause in clauses)} }}"
            for keyword, (_, clauses) in rng.sample(items, len(items))
        )
        edge_names = [clause.edge[0] for clause in pattern[1] if clause.edge]
        expected = Counter(
            (index, *(ids[name] for name in names), *(ids[name][2] for name in edge_names))
            for index, tree in enumerate(trees)
            for ids in enumerate_assignments(tree, pattern, {})
            if all(has_assignment(tree, block, ids) == (key == "with") for key, block in filters)
        )
        actual = Counter(
            (
                sentences.index(match.sentence),
                *(match[name].id if name in match else 0 for name in names),
                *(match.edges[name] for name in edge_names),
            )
            for match in search_sentences(sentences, query)
        )
        assert actual == expected, query
        matched_query_count += bool(expected)
    assert matched_query_count > 50
