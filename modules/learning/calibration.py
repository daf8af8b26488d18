"""Platt's scaling: a slope and a shift that make log-odds true on held-out answers."""

import numpy as np

from ..kernels.compiler import Array

_DOUBT = 10.0
"""Pulls toward slope 1 and shift 0, so that a few questions change little."""
_STEPS = 25


def fit_slope_and_shift(log_odds: Array, is_right: Array) -> tuple[float, float]:
    """Both are [question, candidate], with minus infinity for no candidate. That none is right has log-odds 0."""
    present = np.isfinite(log_odds)
    inputs, found = np.stack([np.where(present, log_odds, 0), present], -1).astype(np.float64), np.zeros(2)
    for _ in range(_STEPS):  # Newton's method. It starts from even odds, where the curvature is greatest.
        scores = np.where(present, inputs @ found, -np.inf)
        chances = np.exp(scores - np.logaddexp.reduce(scores, axis=1, initial=0, keepdims=True))
        means = np.einsum("qc,qci->qi", chances, inputs)
        gradient = means.sum(0) - inputs[is_right].sum(0) + _DOUBT * (found - (1, 0))
        curvature = np.einsum("qc,qci,qcj->ij", chances, inputs, inputs) - means.T @ means + _DOUBT * np.eye(2)
        step = np.linalg.solve(curvature, gradient)
        found -= step / max(1, np.abs(step).max())
    return float(found[0]), float(found[1])
