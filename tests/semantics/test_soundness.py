"""Checks proofs against finite models, for sentences of a grammar with known truth conditions.

A denotation is a boolean array with a row for each model, and a column for each entity.
"""

import functools
import random
from typing import NamedTuple

import numpy as np
import pytest

from parser import Meaning, entails
from tests.semantics.support import build_sentence

PREDICATES = "student", "red", "run", "quickly", "sing"
NAMES = {"John": 0, "Mary": 1}
# Whether a quantifier holds, from the sizes of its restrictor and of the part in its scope.
QUANTIFIERS = {
    "a": lambda total, count: count > 0,
    "some": lambda total, count: count > 0,
    "every": lambda total, count: count == total,
    "not every": lambda total, count: count < total,
    "no": lambda total, count: count == 0,
    "zero": lambda total, count: count == 0,
    "two": lambda total, count: count >= 2,
    "at least one": lambda total, count: count >= 1,
    "more than two": lambda total, count: count > 2,
    "at most one": lambda total, count: count <= 1,
    "fewer than three": lambda total, count: count < 3,
    "exactly two": lambda total, count: count == 2,
    "most": lambda total, count: 2 * count > total,
    "both": lambda total, count: (count == 2) & (total == 2),
    "neither": lambda total, count: (count == 0) & (total == 2),
}
SINGULAR_QUANTIFIERS = {"a", "some", "every", "not every", "no", "neither"}
VERBS = {"run": "ran", "sing": "sang", "see": "saw"}
NOUN_PHRASE_CHOICES = {
    "determiner": [*QUANTIFIERS, *NAMES, "only John", "every except John"],
    "adjective": [None, "red", "former"],
    "relative": [None, None, "sing"],
}
CHOICES = {
    **{f"subject {name}": values for name, values in NOUN_PHRASE_CHOICES.items()},
    **{f"object {name}": values for name, values in NOUN_PHRASE_CHOICES.items()},
    "predicate": ["run", "run quickly", "sing", "run and sing", "run or sing", "see", "see"],
    "auxiliary": [None, None, None, "not", "will", "may"],
    "adverb": [None] * 7 + ["almost"],
}


class Tree(NamedTuple):
    word: str  # FORM[|LEMMA]/UPOS
    relation: str
    left: tuple = ()
    right: tuple = ()
    feats: str = ""


def write_notation(tree):
    def flatten(node, head):
        left = [pair for child in node.left for pair in flatten(child, node)]
        return [
            *left,
            (node, head),
            *(pair for child in node.right for pair in flatten(child, node)),
        ]

    pairs = flatten(tree, None)
    ids = {id(node): index for index, (node, _) in enumerate(pairs, 1)}
    return " ".join(
        f"{node.word}/{ids.get(id(head), 0)}/{node.relation}/{node.feats}" for node, head in pairs
    )


@functools.cache
def generate_models(size):
    """Return every valuation of PREDICATES over 3 entities, or random ones for another size."""
    rng, count = np.random.default_rng(size), 2 ** (3 * len(PREDICATES))

    def sample(*shape):
        density = rng.random((count, *[1] * len(shape)))
        return rng.random((count, *shape)) < density

    models = {name: sample(size) for name in [*PREDICATES, "former"]}
    if size == 3:
        bits = (np.arange(count)[:, None] >> np.arange(3 * len(PREDICATES))) & 1 == 1
        models |= dict(zip(PREDICATES, np.split(bits, len(PREDICATES), axis=1), strict=True))
    models["see"] = sample(size, size)
    # What will, may or almost happens is independent of what did.
    for operator in "will", "may", "almost":
        models[operator] = {name: sample(size) for name in PREDICATES} | {"see": sample(size, size)}
    return models


def build_noun_phrase(choices, role, relation):
    determiner, adjective, relative = (choices[f"{role} {name}"] for name in NOUN_PHRASE_CHOICES)
    if determiner in NAMES:
        return Tree(f"{determiner}/PROPN", relation)
    if determiner == "only John":
        return Tree("John/PROPN", relation, (Tree("only/ADV", "advmod"),))
    left, right = [], []
    if determiner == "every except John":
        determiner = "every"
        right.append(Tree("John/PROPN", "nmod", (Tree("except/ADP", "case"),)))
    *modifiers, last = determiner.split()
    is_numeral = last in ("zero", "one", "two", "three")
    dependents = tuple(Tree(f"{word}/ADV", "advmod") for word in modifiers)
    left.append(
        Tree(f"{last}/NUM", "nummod", dependents) if is_numeral else Tree(f"{last}/DET", "det")
    )
    left[:0] = () if is_numeral else dependents
    left += [Tree(f"{adjective}/ADJ", "amod")] if adjective else []
    if relative:
        pronoun = Tree("who/PRON", "nsubj", feats="PronType=Rel")
        right.insert(0, Tree("sang|sing/VERB", "acl:relcl", (pronoun,)))
    if determiner in SINGULAR_QUANTIFIERS or last == "one":
        return Tree("student/NOUN", relation, tuple(left), tuple(right))
    return Tree("students|student/NOUN", relation, tuple(left), tuple(right), "Number=Plur")


def build_meaning(choices):
    auxiliary, (verb, *rest) = choices["auxiliary"], choices["predicate"].split()

    def inflect(lemma):
        return f"{lemma}/VERB" if auxiliary else f"{VERBS[lemma]}|{lemma}/VERB"

    left, right = [build_noun_phrase(choices, "subject", "nsubj")], []
    if auxiliary == "not":
        left += [Tree("did|do/AUX", "aux"), Tree("not/PART", "advmod")]
    elif auxiliary:
        left.append(Tree(f"{auxiliary}/AUX", "aux"))
    left += [Tree("almost/ADV", "advmod")] if choices["adverb"] else []
    if verb == "see":
        right.append(build_noun_phrase(choices, "object", "obj"))
    elif rest == ["quickly"]:
        right.append(Tree("quickly/ADV", "advmod"))
    elif rest:
        right.append(Tree(inflect(rest[1]), "conj", (Tree(f"{rest[0]}/CCONJ", "cc"),)))
    tree = Tree(inflect(verb), "root", tuple(left), tuple(right))
    return Meaning(build_sentence(write_notation(tree)))


def evaluate_noun_phrase(choices, role, models, scope):
    """Quantify over the last axis of `scope`."""
    determiner, adjective, relative = (choices[f"{role} {name}"] for name in NOUN_PHRASE_CHOICES)
    if determiner in NAMES:
        return scope[..., NAMES[determiner]]
    if determiner == "only John":
        return scope[..., 0] & ~scope[..., 1:].any(-1)
    restrictor = models["former" if adjective == "former" else "student"]
    restrictor = restrictor & models["red"] if adjective == "red" else restrictor
    restrictor = restrictor & models["sing"] if relative else restrictor
    restrictor = restrictor[:, None] if scope.ndim == 3 else restrictor
    if determiner == "every except John":
        return restrictor[..., 0] & ~scope[..., 0] & (scope | ~restrictor)[..., 1:].all(-1)
    return QUANTIFIERS[determiner](restrictor.sum(-1), (restrictor & scope).sum(-1))


def evaluate_sentence(choices, models):
    events = models.get(choices["adverb"] or choices["auxiliary"], models)
    run, sing = events["run"], events["sing"]
    if choices["predicate"] == "see":
        scope = evaluate_noun_phrase(choices, "object", models, events["see"])
    else:
        denotations = {"run": run, "run quickly": run & events["quickly"], "sing": sing}
        denotations |= {"run and sing": run & sing, "run or sing": run | sing}
        scope = denotations[choices["predicate"]]
    scope = ~scope if choices["auxiliary"] == "not" else scope
    holds = evaluate_noun_phrase(choices, "subject", models, scope)
    if choices["predicate"] == "see" and choices["object determiner"] in ("both", "neither"):
        # That there are two is presupposed, so it is outside the subject's scope too.
        presupposition = choices | {"object determiner": "both"}
        holds = holds & evaluate_noun_phrase(presupposition, "object", models, np.ones_like(run))
    return holds


def mutate_choices(choices, rng):
    names = [name for name in CHOICES if choices["predicate"] == "see" or "object" not in name]
    return choices | {name: rng.choice(CHOICES[name]) for name in rng.sample(names, 2)}


@pytest.mark.parametrize("seed", range(3))
def test_no_proof_has_a_countermodel(seed):
    rng, proof_count, refutation_count = random.Random(seed), 0, 0
    for _ in range(60):
        first = {name: rng.choice(values) for name, values in CHOICES.items()}
        premises = [first, mutate_choices(first, rng)][: rng.randint(1, 2)]
        conclusion = mutate_choices(first, rng)
        meanings = list(map(build_meaning, [*premises, conclusion]))
        if conclusion in premises:
            continue
        if not entails(meanings[:-1], meanings[-1], 0.2):
            refutation_count += 1
            continue
        proof_count += 1
        for models in map(generate_models, (2, 3, 4)):
            holds = np.all([evaluate_sentence(premise, models) for premise in premises], axis=0)
            is_countermodel = holds & ~evaluate_sentence(conclusion, models)
            assert not is_countermodel.any(), [meaning.sentence.text for meaning in meanings]
    assert min(proof_count, refutation_count) >= 3
