"""Minimises a loss with L1 and L2 penalties, by scipy's L-BFGS-B."""

from collections.abc import Callable
from itertools import count

import numpy as np

from ..kernels.compiler import Array

Loss = Callable[[Array], tuple[float, Array]]
"""From the parameters to the loss and its gradient."""

_MEMORY = 6
_RARE = 10
_TOLERANCE = 1e-6


def minimise(loss: Loss, counts: Array, l1: float, l2: float, iterations: int, on_step: Callable[[int], None]) -> Array:
    """Of loss(w) + l1 |w| + l2 |w|^2, from w = 0. These are CRFsuite's c1 and c2.

    `counts` says how often each weight's feature occurs. The search runs over weights scaled by them, which has the
    same minimum and reaches it in far fewer steps.
    """
    from scipy.optimize import fmin_l_bfgs_b

    size, steps, scales = len(counts), count(1), (_RARE + np.abs(counts, dtype=np.float64)) ** -0.5

    def smooth(scaled: Array) -> tuple[float, Array]:
        value, gradient = loss(weights := scaled * scales)
        return value + l2 * (weights @ weights), (gradient + 2 * l2 * weights) * scales

    def split(parts: Array) -> tuple[float, Array]:
        # With w = u - v and u, v >= 0, |w| is u + v at the minimum, which is smooth.
        value, gradient = smooth(parts[:size] - parts[size:])
        penalty = l1 * scales
        return value + penalty @ (parts[:size] + parts[size:]), np.concatenate([penalty + gradient, penalty - gradient])

    found = fmin_l_bfgs_b(
        split if l1 else smooth,
        np.zeros(2 * size if l1 else size),
        bounds=[(0, None)] * (2 * size) if l1 else None,
        m=_MEMORY,
        factr=_TOLERANCE / np.finfo(float).eps,
        maxiter=iterations,
        callback=lambda _: on_step(next(steps)),
    )[0]
    return (found[:size] - found[size:] if l1 else found) * scales
