"""A log-linear ranker: p(choice) is in proportion to exp(the sum of its features' weights). Trained by AdaGrad."""

import numpy as np

from ..kernels.compiler import Array, kernel


def train_ranker(features: Array, answers: Array, sizes: Array, weight_count: int, epochs: int, seed: int) -> Array:
    """`features` is int32 [example, choice, slot]. `answers` is int32 [example, (choices, a bit for each right one)],
    and `sizes` says how much each example counts."""
    weights, random = np.zeros((2, weight_count), np.float32), np.random.default_rng(seed)
    weights[1] = 0.5
    useful = np.flatnonzero((answers[:, 0] > 1) & (answers[:, 1] > 0))
    for _ in range(epochs):
        _epoch(
            features,
            answers,
            sizes.astype(np.float32),
            random.permutation(useful),
            weights,
            np.zeros(features.shape[1]),
        )
    return weights[0]


@kernel
def _epoch(features: Array, answers: Array, sizes: Array, order: Array, weights: Array, odds: Array) -> None:
    for example in order:
        count, right, top = answers[example, 0], answers[example, 1], -np.inf
        for choice in range(count):
            odds[choice] = 0
            for feature in features[example, choice]:
                odds[choice] += weights[0, feature]
            top = max(top, odds[choice])
        total, total_right = 0.0, 0.0
        for choice in range(count):
            odds[choice] = np.exp(max(odds[choice] - top, -50.0))
            total, total_right = total + odds[choice], total_right + odds[choice] * (right >> choice & 1)
        for choice in range(count):
            gradient = sizes[example] * odds[choice] * ((right >> choice & 1) / total_right - 1 / total)
            for feature in features[example, choice]:
                weights[1, feature] += gradient * gradient
                weights[0, feature] += 0.2 * gradient / np.sqrt(weights[1, feature])
