"""A logistic regression, fitted on the dev set, from an arc's features to its confidence."""

import numpy as np

from parser.kernels.arrays import BoolArray, FloatArray


def predict_confidences(features: FloatArray, weights: FloatArray) -> FloatArray:
    # Not a matrix product, whose rounding could depend on the batch.
    probabilities: FloatArray = 0.5 + 0.5 * np.tanh(0.5 * (features * weights).sum(axis=1))
    return probabilities


def fit_calibration(
    features: FloatArray, is_correct: BoolArray, prior_weights: FloatArray
) -> FloatArray:
    """Fit the weights by Newton's method. On a tiny dev set they stay near `prior_weights`."""
    weights, penalty = np.zeros(len(prior_weights)), np.eye(len(prior_weights))
    for _ in range(25):
        predicted = predict_confidences(features, weights)
        hessian = features.T @ (features * (predicted * (1 - predicted))[:, None]) + penalty
        weights -= np.linalg.solve(
            hessian, features.T @ (predicted - is_correct) + weights - prior_weights
        )
    return weights
