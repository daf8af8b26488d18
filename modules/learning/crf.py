"""The CRF's likelihood, and its training by L-BFGS or by CRFsuite."""

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ..kernels.compiler import Array, compiled, kernel
from ..kernels.lanes import LANES, aligned_zeros, load, splat, store
from .chain import Chain, Trellis, make_chain, make_trellis, row_dot, sum_paths
from .examples import Design, Examples, Learned, longest, row_count, transition_counts
from .lbfgs import minimise
from .maxent import observed_sums


def train_by_lbfgs(
    examples: Examples, allowed: Array, l1: float, l2: float, iterations: int, on_step: Callable[[int], None]
) -> Learned:
    """As in CRFsuite, a feature has weights only for the labels that it occurs with."""
    design, labels = Design(examples), allowed.shape[1]
    observed, trellis = observed_sums(design, examples.labels, labels), make_trellis(longest(examples), labels)
    support = np.flatnonzero(observed)
    model = Learned(np.zeros((design.shape[1], labels), np.float32), np.full(allowed.shape, -np.inf))
    places = np.unravel_index(support, model.weights.shape)

    def loss(values: Array) -> tuple[float, Array]:
        model.weights[places], model.transitions[allowed] = np.split(values, [len(support)])
        chain, errors = make_chain(model.transitions), np.ascontiguousarray(design @ model.weights)
        by_transitions = np.zeros(allowed.shape)
        value = _corpus_gradient(examples, chain, trellis, errors, aligned_zeros(chain.scores.shape), by_transitions)
        return value, np.concatenate([(design.T @ errors)[places], by_transitions[allowed]])

    counts = np.concatenate([observed[places], transition_counts(examples, labels)[allowed]])
    found = minimise(loss, counts, l1, l2, iterations, on_step)
    model.weights[places], model.transitions[allowed] = np.split(found, [len(support)])
    return model


def crfsuite_sequences(examples: Examples) -> list[list[dict[str, float]]]:
    """Each sequence as CRFsuite takes it. An attribute's name is its weight row."""
    matrix, names = Design(examples).written_out(), np.array([str(row) for row in range(row_count(examples))], object)
    rows = pairwise(matrix.indptr.tolist())
    tokens = [dict(zip(names[matrix.indices[a:b]], matrix.data[a:b].tolist(), strict=True)) for a, b in rows]
    return [tokens[first:stop] for first, stop in pairwise(examples.bounds.tolist())]


def train_by_crfsuite(examples: Examples, label_count: int, l1: float, l2: float, iterations: int) -> Learned:
    """CRFsuite knows no invalid sequences, so every step between labels that it saw is allowed."""
    import pycrfsuite

    trainer = pycrfsuite.Trainer("lbfgs", {"c1": l1, "c2": l2, "max_iterations": iterations}, verbose=False)  # pyright: ignore[reportAttributeAccessIssue]
    for items, labels in zip(
        crfsuite_sequences(examples), np.split(examples.labels, examples.bounds[1:-1]), strict=True
    ):
        trainer.append(items, list(map(str, labels)))
    with TemporaryDirectory() as folder:
        trainer.train(file := str(Path(folder, "model")))
        with pycrfsuite.Tagger().open(file) as tagger:  # pyright: ignore[reportAttributeAccessIssue]
            dump = tagger.info()
    model = Learned(np.zeros((row_count(examples), label_count), np.float32), np.zeros((label_count + 2, label_count)))
    for target, found in zip(model, (dump.state_features, dump.transitions), strict=False):
        for (row, label), weight in found.items():
            target[int(row), int(label)] = weight  # pyright: ignore[reportOptionalSubscript]
    model.transitions[:, np.bincount(examples.labels, minlength=label_count) == 0] = -np.inf
    return model


@compiled
def gradient(chain: Chain, trellis: Trellis, gold: Array, transition_gradient: Array) -> None:
    """Of -log P(gold): expected counts less observed ones. That by the emissions replaces `trellis.emissions`."""
    length, labels, alpha, errors = len(gold), chain.labels, trellis.alpha, trellis.emissions
    sum_paths(chain, trellis, length, 0, length)
    for t in range(length):
        norm = np.float32(1.0) / row_dot(alpha, trellis.beta, t)
        for block in range(0, labels, LANES):
            store(errors, t, block, load(alpha, t, block) * load(trellis.beta, t, block) * splat(norm))
        errors[t, gold[t]] -= 1
        if t == 0:
            continue
        # P(y[t-1] = i, y[t] = j) = alpha[t-1, i] factors[i, j] potentials[t, j] scales[t] beta[t, j] norm
        for block in range(0, labels, LANES):
            ahead = load(trellis.best, t, block) * splat(trellis.scales[t] * norm)
            for i in range(labels):
                expected = splat(alpha[t - 1, i]) * ahead * load(chain.factors, i, block)
                store(transition_gradient, i, block, load(transition_gradient, i, block) + expected)
        transition_gradient[gold[t - 1], gold[t]] -= 1
    for j in range(labels):
        transition_gradient[labels, j] += errors[0, j]
        transition_gradient[labels + 1, j] += errors[length - 1, j]


@kernel
def _corpus_gradient(
    examples: Examples, chain: Chain, trellis: Trellis, errors: Array, scratch: Array, by_transitions: Array
) -> float:
    """Returns -log P(gold). The gradient by the emissions replaces them in `errors`."""
    loss, labels = 0.0, chain.labels
    for sequence in range(len(examples.bounds) - 1):
        first, stop = examples.bounds[sequence], examples.bounds[sequence + 1]
        gold, last = examples.labels[first:stop], stop - first - 1
        for t in range(len(gold)):
            for j in range(labels):
                trellis.emissions[t, j] = errors[first + t, j]
        gradient(chain, trellis, gold, scratch)
        loss -= np.log(np.float64(trellis.alpha[0, gold[0]]) * trellis.beta[last, gold[last]])
        loss += np.log(np.float64(row_dot(trellis.alpha, trellis.beta, last)))
        for t in range(len(gold)):
            if t:
                step = np.float64(chain.factors[gold[t - 1], gold[t]]) * trellis.scales[t]
                loss -= np.log(step * trellis.potentials[t, gold[t]])
            for j in range(labels):
                errors[first + t, j] = trellis.emissions[t, j]
        for i in range(labels + 2):  # float32 would lose a whole corpus's sum.
            for j in range(labels):
                by_transitions[i, j] += scratch[i, j]
                scratch[i, j] = 0
    return loss
