from collections import Counter

import msgspec
import pytest

from parser import Parser
from parser.corpus.batch import Batch, Chunk
from parser.pipeline.model import Model
from parser.transition.constraints import ArcConstraints, learn_constraints
from tests.support import is_tree, row, with_random_weights


def learn_from_copies(count, extra_text=""):
    words = [
        ("the", "DET", 2, "det"),
        ("cat", "NOUN", 3, "nsubj"),
        ("saw", "VERB", 0, "root"),
        ("big", "ADJ", 6, "amod"),
        ("old", "ADJ", 6, "amod"),
        ("dogs", "NOUN", 3, "obj"),
    ]
    sentence = "".join(row(index, *word) for index, word in enumerate(words, 1)) + "\n"
    return learn_constraints(Batch(Chunk((sentence * count + extra_text).encode())))


def test_absent_structures_are_excluded():
    constraints = learn_from_copies(100)
    assert constraints.sibling_relations["nsubj"] == ["nsubj"]
    assert "amod" not in constraints.sibling_relations
    assert "nsubj" in constraints.child_relations["det"]
    assert constraints.dependent_upos["det"] == ["ADJ", "NOUN", "VERB"]


def test_small_treebank_excludes_nothing():
    assert learn_from_copies(5) == ArcConstraints({}, {}, {})


def test_one_exception_counts_only_in_a_small_treebank():
    subjects = row(1, "a", "NOUN", 3, "nsubj") + row(2, "b", "NOUN", 3, "nsubj")
    exception = subjects + row(3, "c", "VERB", 0, "root") + "\n"
    assert "nsubj" not in learn_from_copies(100, exception).sibling_relations
    assert "nsubj" in learn_from_copies(10_000, exception).sibling_relations


def apply_constraints(nlp, constraints):
    metadata, replace = nlp.model.metadata, msgspec.structs.replace
    # Lifted arcs are exempt from some constraints.
    inventory = metadata.label_inventory
    labels = [replace(label, original_head_relation="") for label in inventory.labels]
    inventory = replace(inventory, labels=labels, constraints=constraints)
    return Parser(Model(replace(metadata, label_inventory=inventory), nlp.model.weights))


@pytest.mark.parametrize("beam", [1, 4])
@pytest.mark.parametrize("variant", ["paper", "fast", "eager", "malt"])
def test_decoder_respects_constraints(model, variant, beam):
    def find_violations(parser):
        """Return the relations that occur twice under one head, or under themselves."""
        sentence = parser.parse(["cat"] * 30, upos=["NOUN"] * 30, xpos=["NN"] * 30, beam=beam)
        arcs = [(word.head, word.deprel) for word in sentence]
        arcs += [(word.id, word.deprel) for word in sentence]
        return [relation for (_, relation), count in Counter(arcs).most_common() if count > 1]

    checked_count = 0
    for seed in range(4):
        nlp = with_random_weights(model(variant), seed, 0.3)
        for relation in find_violations(apply_constraints(nlp, None))[:1]:
            constraints = ArcConstraints({relation: [relation]}, {relation: [relation]}, {})
            assert relation not in find_violations(apply_constraints(nlp, constraints))
            checked_count += 1
    assert checked_count


@pytest.mark.parametrize(
    "tags", [{}, {"upos": ["DET", "NOUN", "VERB"], "xpos": ["DT", "NN", "VBD"]}]
)
def test_relation_excludes_predicted_or_input_upos(nlp, tags):
    words = ["The", "dog", "barked"]
    assert nlp.parse(words, **tags)[0].deprel == "det"
    constrained = apply_constraints(nlp, ArcConstraints({}, {}, {"det": ["DET"]}))
    assert constrained.parse(words, **tags)[0].deprel != "det"


@pytest.mark.parametrize("beam", [1, 4])
def test_unsatisfiable_constraints_still_give_a_tree(nlp, beam):
    relations = [label.relation for label in nlp.model.metadata.label_inventory.labels]
    constraints = ArcConstraints({}, {}, {name: ["DET", "NOUN", "VERB"] for name in relations})
    sentence = apply_constraints(nlp, constraints).parse(["The", "dog", "barked"], beam=beam)
    assert is_tree([word.head for word in sentence])
