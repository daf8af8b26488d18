"""Learners that look at one token at a time: MaxEnt, the SVM, the MEMM and the HMM."""

import warnings
from typing import Any

import numpy as np

from ...pipeline import ModelError
from ..kernels.compiler import Array
from .examples import Design, Examples, Learned, previous_labels, transition_counts
from .maxent import observed_sums, train_maxent

_SVM_SCALE = 3.0
"""Margins are about 1. Scaling them changes no decision, and spreads the confidences."""
_SMOOTHING = 0.1


def train_classifier(examples: Examples, allowed: Array, **settings: Any) -> Learned:
    """MaxEnt. Its only use of the neighbours' labels is that invalid sequences are ruled out."""
    weights = train_maxent(Design(examples), examples.labels, allowed.shape[1], **settings)
    return Learned(weights, np.where(allowed, 0, -np.inf))


def train_memm(examples: Examples, allowed: Array, **settings: Any) -> Learned:
    """MaxEnt with the previous label as one more feature, whose weights become the transitions."""
    labels, first = allowed.shape[1], examples.sparse_rows
    wider = examples._replace(
        features=np.column_stack([examples.features, first + previous_labels(examples, labels)]).astype(np.int32),
        reach=np.append(examples.reach, 0),
        sparse_rows=first + labels + 2,
    )
    weights, steps = train_maxent(Design(wider), examples.labels, labels, **settings), slice(first, wider.sparse_rows)
    return Learned(np.delete(weights, steps, 0), np.where(allowed, weights[steps], -np.inf))


def train_svm(examples: Examples, allowed: Array, l2: float, iterations: int, seed: int) -> Learned:
    """LIBLINEAR's linear SVM, each label against the rest."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    machine = LinearSVC(C=1 / (2 * max(l2, 1e-6)), fit_intercept=False, max_iter=iterations, tol=0.1, random_state=seed)
    machine.set_params(dual=True)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        machine.fit(design := Design(examples).written_out(), examples.labels)
    weights, seen = np.zeros((design.shape[1], allowed.shape[1]), np.float32), np.unique(examples.labels)
    weights[:, seen] = machine.coef_.T * ([-1, 1] if len(seen) == 2 else 1) * _SVM_SCALE
    return Learned(weights, np.where(allowed & np.isin(range(allowed.shape[1]), seen), 0, -np.inf))


def train_hmm(examples: Examples, allowed: Array) -> Learned:
    """By counting. A state emits each of the token's features independently."""
    if examples.vectors.shape[1]:
        raise ModelError("an HMM counts its observations, so it cannot use vectors; use clusters instead")
    labels = allowed.shape[1]
    counts = observed_sums(Design(examples), examples.labels, labels)
    prior = (np.bincount(examples.labels, minlength=labels) + _SMOOTHING) / len(examples.labels)
    # p(x | y) = p(y | x) p(x) / p(y), and p(x) is the same for every y.
    emissions = np.log((counts + prior) / (counts.sum(1, keepdims=True) + 1) / prior)
    steps = (transition_counts(examples, labels) + _SMOOTHING) * allowed
    leaving = steps[:-1].sum(1) + np.append(steps[-1], 0)
    with np.errstate(divide="ignore"):
        return Learned(emissions, np.log(np.vstack([steps[:-1] / leaving[:, None], steps[-1] / leaving[:-1]])))
