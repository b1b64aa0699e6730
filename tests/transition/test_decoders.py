import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parser import InputError, read_conllu
from tests.support import SAMPLE, is_tree, with_random_weights

WORDS = st.lists(
    st.text(st.characters(exclude_categories=["Cs", "Cc", "Z"]), min_size=1, max_size=8)
    | st.sampled_from(["the", "cat", "#", "_", "a b"]),
    min_size=1,
    max_size=30,
)


def create_tags(count):
    return {"upos": ["NOUN"] * count, "xpos": ["NN"] * count}


def get_arcs(sentence):
    return tuple((word.head, word.deprel) for word in sentence)


@given(WORDS, st.integers(0, 999), st.sampled_from([0, 0.1, 1, 5000]), st.sampled_from([1, 3]))
def test_any_weights_and_words_give_one_tree(model, variant, words, seed, scale, beam):
    nlp = with_random_weights(model(variant), seed, scale)
    sentence = nlp.parse(words, **create_tags(len(words)), beam=beam, confidence=True)
    assert [word.form for word in sentence] == words
    assert is_tree([word.head for word in sentence])
    assert all((word.deprel == "root") == (word.head == 0) for word in sentence)
    assert all(0 <= word.confidence <= 1 for word in sentence)


def test_swap_system_parses_long_sentence_with_random_weights(model):
    for seed in range(4):
        sentence = with_random_weights(model("swap"), seed).parse(
            ["cat"] * 20_000, **create_tags(20_000)
        )
        assert len(sentence.root.subtree) == 20_000


def test_beam_rejects_sentence_over_length_limit(model):
    with pytest.raises(InputError, match="narrower beam"):
        model("fast").parse(["cat"] * 10_000, beam=256)


def test_a_wide_beam_lists_every_tree_once(model, variant):
    nlp = with_random_weights(model(variant), 1, 0.1)
    trees = nlp.n_best(["the", "cat"], 256, **create_tags(2))
    dependents = [word for sentence in read_conllu(SAMPLE) for word in sentence if word.head]
    has_both_directions = variant in ("paper", "malt", "swap")
    expected = {
        ((2, word.deprel), (0, "root")) if left else ((0, "root"), (1, word.deprel))
        for word in dependents
        for left in ((True, False) if has_both_directions else (word.head > word.id,))
    }
    assert sorted(map(get_arcs, trees)) == sorted(expected)
    probabilities = [tree.probability for tree in trees]
    assert probabilities == sorted(probabilities, reverse=True)
    assert sum(probabilities) == pytest.approx(1, abs=0.01)


def test_tree_probability_is_product_of_transition_probabilities(model):
    nlp = with_random_weights(model("paper"), 2, 0.2)
    product = math.prod(step.probability for step in nlp.trace(["the", "cat"], **create_tags(2)))
    best = nlp.n_best(["the", "cat"], 256, **create_tags(2))[0]
    assert best.probability == pytest.approx(product, rel=0.01)


def test_n_best_starts_with_beam_parse(model):
    nlp = model("beam")
    for sentence in itertools.islice(read_conllu(SAMPLE), 10):
        trees = nlp.n_best(sentence, 4)
        assert get_arcs(trees[0]) == get_arcs(nlp.parse(sentence))
        assert (
            len(set(map(get_arcs, trees))) == len({tree.metadata["sent_id"] for tree in trees}) == 4
        )
