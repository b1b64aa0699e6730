"""Arc marginals by the matrix-tree theorem, for trees with one root word (Koo et al. 2007).

The determinant of the Laplacian is the total weight of all trees, and a marginal is a derivative
of its logarithm. Matrix inversion gives these quickly, but cancels catastrophically when the best
heads form a strong cycle. Such matrices are eliminated in log space, without subtraction
(Grassmann, Taksar and Heyman 1985), and differentiated in reverse mode.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from parser.graph.arcs import validate_scores
from parser.graph.chu_liu_edmonds import chu_liu_edmonds
from parser.kernels.arrays import Float64Array
from parser.kernels.jit import kernel

_MAX_INVERSE_ENTRY = 1e4  # The inversion's error is about epsilon times the square of this.
_NEGLIGIBLE_LOG_RATIO = -30.0


def arc_marginals(scores: ArrayLike) -> Float64Array:
    """Return `[dependent, head]`: each arc's probability, if a tree's weight is exp(score)."""
    matrix = validate_scores(scores)
    np.fill_diagonal(matrix, -np.inf)
    marginals = _compute_by_inversion(matrix)
    if marginals is None:
        marginals = _compute_by_elimination(matrix, int(chu_liu_edmonds(scores).argmin()) + 1)
    return marginals.clip(0, 1)


def _compute_by_inversion(scores: Float64Array) -> Float64Array | None:
    """Return the marginals, or None if the Laplacian is ill-conditioned."""
    shifted = scores[1:].copy()
    if len(shifted) > 1:
        shifted -= shifted[:, 1:].max(axis=1, keepdims=True)
    # Every tree has exactly one root arc, so those can be shifted independently.
    shifted[:, 0] -= shifted[:, 0].max()
    weights = np.exp(shifted)
    root_weights, word_weights = weights[:, 0], weights[:, 1:]
    laplacian = np.diag(word_weights.sum(axis=1)) - word_weights
    laplacian[:, 0] = root_weights
    try:
        gradients = np.linalg.inv(laplacian).T
    except np.linalg.LinAlgError:
        return None
    if not np.abs(gradients).max() < _MAX_INVERSE_ENTRY:
        return None
    marginals = np.zeros_like(scores)
    marginals[1:, 0] = root_weights * gradients[:, 0]
    gradients[:, 0] = 0
    marginals[1:, 1:] = word_weights * (gradients.diagonal()[:, None] - gradients)
    return marginals


def _compute_by_elimination(scores: Float64Array, root_word: int) -> Float64Array:
    # Every word has a good path to the best tree's root word. Eliminating that word last keeps
    # masked scores, whose magnitude would absorb all others, out of the pivots.
    order = np.arange(len(scores))
    order[[1, root_word]] = root_word, 1
    swap = np.ix_(order, order)
    log_weights, pivots, gradients = scores[swap], np.zeros(len(scores)), np.zeros_like(scores)
    _eliminate_words(log_weights, pivots)
    _backpropagate_elimination(log_weights, pivots, gradients)
    np.fill_diagonal(log_weights, 0)
    marginals: Float64Array = gradients[swap] * np.exp(scores - log_weights[swap])
    return marginals


@kernel
def _eliminate_words(log_weights: Float64Array, pivots: Float64Array) -> None:
    """Remove the words from the last to word 2, rerouting each one's dependents to its heads.

    The log partition function is then the sum of `pivots` and `log_weights[1, 0]`. A pivot omits
    the root arc, which leaves only the trees with a single one.
    """
    for word in range(len(log_weights) - 1, 1, -1):
        maximum, total = -np.inf, 0.0
        for head in range(1, word):
            maximum = max(maximum, log_weights[word, head])
        for head in range(1, word):
            total += math.exp(log_weights[word, head] - maximum)
        pivots[word] = maximum + math.log(total)
        for dependent in range(1, word):
            offset = log_weights[dependent, word] - pivots[word]
            for head in range(word):
                direct, rerouted = log_weights[dependent, head], offset + log_weights[word, head]
                if head != dependent and rerouted - direct > _NEGLIGIBLE_LOG_RATIO:
                    increase = math.log1p(math.exp(-abs(direct - rerouted)))
                    log_weights[dependent, head] = max(direct, rerouted) + increase


@kernel
def _backpropagate_elimination(
    log_weights: Float64Array, pivots: Float64Array, gradients: Float64Array
) -> None:
    """Fill `gradients` with the log partition function's derivatives by the final `log_weights`."""
    gradients[1, 0] = 1
    for word in range(2, len(log_weights)):
        pivot_gradient = 1.0
        for dependent in range(1, word):
            offset = log_weights[dependent, word] - pivots[word]
            for head in range(word):
                log_ratio = offset + log_weights[word, head] - log_weights[dependent, head]
                if head != dependent and log_ratio > _NEGLIGIBLE_LOG_RATIO:
                    gradient = gradients[dependent, head] * math.exp(log_ratio)
                    gradients[dependent, word] += gradient
                    gradients[word, head] += gradient
                    pivot_gradient -= gradient
        for head in range(1, word):
            fraction = math.exp(log_weights[word, head] - pivots[word])
            gradients[word, head] += pivot_gradient * fraction
