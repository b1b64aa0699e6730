"""The decoders and the marginals against enumeration."""

import functools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from parser import InputError
from parser.graph import arc_marginals, chu_liu_edmonds, eisner
from tests.support import all_trees, is_projective, is_tree


@functools.cache
def enumerate_trees(words, projective=False):
    return np.array([heads for heads in all_trees(words) if not projective or is_projective(heads)])


def score_trees(scores, trees):
    return scores[np.arange(1, len(scores)), trees].sum(axis=-1)


def generate_matrices(elements):
    sizes = st.integers(2, 7)
    return sizes.flatmap(lambda n: arrays(float, (n, n), elements=elements, fill=st.nothing()))


@pytest.mark.parametrize("decode", [eisner, chu_liu_edmonds])
@given(
    generate_matrices(st.floats(-9, 9))
    | generate_matrices(st.sampled_from([-np.inf, 0.0, 1.0, 2.0]))
)
def test_decoded_tree_is_optimal(decode, scores):
    trees, heads = enumerate_trees(len(scores) - 1, decode is eisner), decode(scores)
    assert heads.tolist() in trees.tolist()
    assert score_trees(scores, heads) == pytest.approx(score_trees(scores, trees).max(), abs=1e-9)


@pytest.mark.parametrize("decode", [eisner, chu_liu_edmonds])
def test_nested_cycles_and_high_root_scores(decode):
    rng, trees = np.random.default_rng(0), enumerate_trees(6, decode is eisner)
    for _ in range(300):
        scores = rng.normal(size=(7, 7))
        scores += 2 * scores.T
        scores[:, 0] += rng.choice([-20, 0, 20])
        assert decode(scores).tolist() == trees[score_trees(scores, trees).argmax()].tolist()


@given(generate_matrices(st.floats(-6, 6)))
def test_marginals_are_sums_over_all_trees(scores):
    trees, expected = enumerate_trees(len(scores) - 1), np.zeros_like(scores)
    weights = np.exp(score_trees(scores, trees))
    np.add.at(expected, (np.arange(1, len(scores)), trees), weights[:, None] / weights.sum())
    np.testing.assert_allclose(arc_marginals(scores), expected, atol=1e-6)


def test_marginals_hold_when_the_best_heads_form_a_cycle():
    scores = np.zeros((3, 3))
    scores[1, 2], scores[2, 1] = 200, 190
    np.testing.assert_allclose(arc_marginals(scores)[1], [0, 0, 1], atol=1e-3)


def test_a_long_sentence_needs_no_recursion():
    scores = np.random.default_rng(0).normal(size=(401, 401)) + 9 * np.eye(401, k=1)
    nonprojective, projective = chu_liu_edmonds(scores), eisner(scores)
    assert is_tree(nonprojective.tolist())
    assert is_tree(projective.tolist())
    assert score_trees(scores, nonprojective) >= score_trees(scores, projective) > 3000


@pytest.mark.parametrize("function", [eisner, chu_liu_edmonds, arc_marginals])
@pytest.mark.parametrize(
    "scores", [[[0]], [0, 1], np.zeros((2, 3)), np.full((3, 3), np.nan), np.zeros((2002, 2002))]
)
def test_invalid_scores_are_rejected(function, scores):
    with pytest.raises(InputError):
        function(scores)


def enumerate_exactly(scores, trees):
    """Return each tree's score relative to the best, without rounding by large terms."""
    arcs = scores[np.arange(1, len(scores)), trees]
    forbidden_counts = np.isinf(arcs).sum(axis=1)
    arcs = np.where(np.isinf(arcs), 0, arcs)
    is_allowed = forbidden_counts == forbidden_counts.min()
    best = max(arcs[is_allowed], key=math.fsum)
    return np.where(is_allowed, [math.fsum([*row, *-best]) for row in arcs], -np.inf)


def sample_wide_scores(scale, mask_value):
    """Yield matrices with strong cycles. A finite mask leaves one projective tree unmasked."""
    rng = np.random.default_rng(0)
    for word_count in [1, 2, 3, 4, 4, 5] * 10:
        scores = rng.normal(size=(word_count + 1, word_count + 1))
        levels = rng.integers(-2, 3, scores.shape)
        scores += scale * (levels + rng.integers(2) * levels.T)
        is_masked = rng.random(scores.shape) < rng.choice([0, 0.3, 0.7])
        if mask_value > -np.inf:
            is_masked[
                np.arange(1, word_count + 1), rng.choice(enumerate_trees(word_count, True))
            ] = 0
        yield np.where(is_masked, mask_value, scores)


wide_ranges = pytest.mark.parametrize(
    ("scale", "mask_value"), [(1, -np.inf), (15, -np.inf), (400, -1e9), (1e6, -np.inf), (9, -1e30)]
)


@wide_ranges
def test_marginals_equal_enumeration_over_wide_ranges(scale, mask_value):
    for scores in sample_wide_scores(scale, mask_value):
        trees, expected = enumerate_trees(len(scores) - 1), np.zeros_like(scores)
        weights = np.exp(enumerate_exactly(scores, trees))
        np.add.at(expected, (np.arange(1, len(scores)), trees), weights[:, None] / weights.sum())
        np.testing.assert_allclose(arc_marginals(scores), expected, atol=1e-6)


@wide_ranges
@pytest.mark.parametrize("decode", [eisner, chu_liu_edmonds])
def test_decoders_equal_enumeration_over_wide_ranges(decode, scale, mask_value):
    for scores in sample_wide_scores(scale, mask_value):
        trees = enumerate_trees(len(scores) - 1, decode is eisner)
        index = trees.tolist().index(decode(scores).tolist())
        assert enumerate_exactly(scores, trees)[index] == pytest.approx(0, abs=1e-6)


def test_forbidden_arcs_have_zero_probability():
    scores = np.array(
        [[0, 0, 0, 0], [-np.inf, 0, 40, 0], [-np.inf, 40, 0, -np.inf], [0, -np.inf, -np.inf, 0]]
    )
    marginals = arc_marginals(scores)
    assert not marginals[np.isinf(scores)].any()
    assert marginals[[1, 2, 3], [3, 1, 0]] == pytest.approx(1)
