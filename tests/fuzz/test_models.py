"""A model with a valid checksum and corrupt contents gives a message or a tree, never a crash."""

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parser import InputError, Parser
from parser.pipeline.model import Model, save_model
from tests.support import is_tree

VALUES = [0, 1, -1, 3, 70, 5000, 1 << 40, 0.5, "", "x", "a\tb\n", "s9.l9", None, True, [], {}]
CHANGES = [
    lambda array: array[1:],
    lambda array: array[:0],
    lambda array: array[None],
    lambda array: array.astype(np.float64),
    lambda array: array.astype(bool),
    lambda array: np.zeros_like(array),
    lambda array: np.full(array.shape, np.nan, np.float16),
    lambda array: np.full(array.shape, -np.inf, np.float16),
    lambda array: np.full(array.shape, 60000, np.float16),
]


def corrupt_value(value, rng):
    if isinstance(value, dict | list) and value and rng.random() < 0.93:
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        copy = value.copy()
        copy[key] = corrupt_value(value[key], rng)
        return copy
    if isinstance(value, list) and rng.random() < 0.7:
        return rng.choice([value[1:], value * 2, value[::-1]])
    return rng.choice([item for item in VALUES if type(item) is type(value)] * 4 + VALUES)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "corrupt.model"


@pytest.mark.parametrize("variant", ["balanced", "swap", "malt", "mst"])
@settings(max_examples=100)
@given(rng=st.randoms(use_true_random=True))
def test_corrupt_model_gives_an_error_or_a_tree(model, path, variant, rng):
    metadata, weights = model(variant).model
    if rng.random() < 0.7:
        metadata = corrupt_value(msgspec.json.decode(msgspec.json.encode(metadata)), rng)
    else:
        name = rng.choice(sorted(weights))
        weights = weights | {name: rng.choice(CHANGES)(weights[name])}
    save_model(Model(metadata, weights), path)
    try:
        nlp = Parser.load(path)
        trees = [nlp.parse(["The", "dog", "barks"], xpos=["DT", "NN", "VBZ"], confidence=True)]
        trees += nlp("I don't like zebras. Do you?", beam=2)
    except InputError:
        return
    assert all(is_tree([word.head for word in tree]) for tree in trees)
