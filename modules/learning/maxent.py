"""The maximum entropy classifier: p(y | x) = exp(x . weights[:, y]) / Z(x)."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from ...pipeline import ModelError
from ..kernels.compiler import Array
from .lbfgs import minimise

Matrix = Any
"""[example, column]: a numpy array, a scipy sparse matrix, or anything else with `shape`, `@` and `.T @`."""


def probabilities(scores: Array) -> Array:
    """Of each label, from `matrix @ weights`."""
    exponentials = np.exp(scores - scores.max(axis=1, keepdims=True))
    return exponentials / exponentials.sum(axis=1, keepdims=True)


def observed_sums(matrix: Matrix, labels: Array, label_count: int) -> Array:
    """[column, label]: the sum of each column over the examples of each label."""
    return np.asarray(matrix.T @ np.eye(label_count, dtype=np.float32)[labels])


def train_maxent(
    matrix: Matrix,
    labels: Array,
    label_count: int,
    *,
    method: Literal["lbfgs", "gis"] = "lbfgs",
    l1: float = 0.0,
    l2: float = 0.1,
    iterations: int = 100,
    on_step: Callable[[int], None] = lambda _: None,
) -> Array:
    """The weights [column, label]. A column has none for a label that it never occurs with. GIS takes no penalty.

    For a bias, add a column of ones.
    """
    observed = observed_sums(matrix, labels, label_count)
    support, examples = np.flatnonzero(observed), np.arange(len(labels))
    weights = np.zeros(observed.shape, observed.dtype)

    def loss(values: Array) -> tuple[float, Array]:
        weights.flat[support] = values
        errors = probabilities(np.asarray(matrix @ weights))
        value = -np.log(errors[examples, labels].clip(1e-30)).sum(dtype=np.float64)
        errors[examples, labels] -= 1
        return value, np.take(matrix.T @ errors, support).astype(np.float64)

    if method == "lbfgs":
        weights.flat[support] = minimise(loss, observed.flat[support], l1, l2, iterations, on_step)
        return weights
    if observed.min() < 0:
        raise ModelError("GIS needs features that are never negative, which vectors are not; train by L-BFGS")
    most_active = np.max(matrix @ np.ones((matrix.shape[1], 1), np.float32))
    targets, values = observed.flat[support], np.zeros(len(support))
    for step in range(iterations):
        values += np.log(targets / (targets + loss(values)[1]).clip(1e-9)) / most_active
        on_step(step + 1)
    weights.flat[support] = values
    return weights
