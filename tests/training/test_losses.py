"""The shortcuts in the feed-forward network's losses, against their definitions."""

import numpy as np
import pytest
import torch

from parser.engine.config import NetworkConfig
from parser.engine.precompute import FeatureGroup
from parser.nn.feedforward import FeedForwardNetwork

GROUP_SIZES = [1, 3, 0, 4]


@pytest.fixture(params=["flat", "two-step"])
def network(request):
    torch.manual_seed(0)
    config = NetworkConfig(
        hidden=8, dropout=0, output=request.param, activation="tanh", initial_gain=4
    )
    return FeedForwardNetwork(config, [FeatureGroup("words", 3, 5)], GROUP_SIZES)


def test_loss_and_gradients_match_concatenated_inputs_and_a_full_softmax(network):
    table = torch.randn(7, 5, requires_grad=True)
    ids = np.random.default_rng(0).integers(6, size=(4, 3))
    legal_masks, target_masks, classes = np.array([[11, 3, 10, 9], [3, 1, 8, 9], [2, -1, 5, -1]])
    hidden = network.compute_hidden_layer(ids, [table])
    expected_hidden = torch.tanh(table[ids].flatten(1) @ network.words.T + network.bias)
    gradients = (
        torch.autograd.grad(values.square().sum(), [table, network.words], retain_graph=True)
        for values in (hidden, expected_hidden)
    )
    torch.testing.assert_close(*gradients)
    weights = network(ids, [table]).exp()
    is_legal = network.get_class_mask(torch.tensor(legal_masks))
    is_target = network.get_target_mask(torch.tensor(target_masks), torch.tensor(classes))
    expected = ((weights * is_legal).sum(1) / (weights * is_target).sum(1)).log().sum()
    loss = network.compute_loss(hidden, legal_masks, target_masks, classes)
    torch.testing.assert_close(loss, expected)


@pytest.mark.parametrize("output", ["flat", "two-step"])
def test_cross_entropy_and_samples_follow_the_softmax(output):
    torch.manual_seed(0)
    config = NetworkConfig(hidden=8, dropout=0, output=output, activation="tanh", initial_gain=3)
    network = FeedForwardNetwork(config, [FeatureGroup("words", 1, 5)], [1, 3, 4])
    ids, tables = np.zeros((20_000, 1), int), [torch.randn(1, 5)]
    hidden = network.compute_hidden_layer(ids, tables)
    probabilities = network(ids[:1], tables).softmax(1)[0]
    frequencies = network.sample_classes(hidden).bincount(minlength=8) / len(ids)
    torch.testing.assert_close(frequencies, probabilities, atol=0.015, rtol=0)
    loss = network.compute_cross_entropy(hidden[:8], torch.arange(8))
    torch.testing.assert_close(loss, -probabilities.log().sum())
