"""The CRF against enumeration of every path. Eighteen labels span two blocks of lanes."""

import itertools

import numpy as np
import pytest
from margent.modules.kernels.compiler import kernel
from margent.modules.kernels.lanes import aligned_zeros
from margent.modules.learning import chain as inference
from margent.modules.learning.crf import gradient

CASES = [(labels, length, seed) for labels, length in [(3, 1), (5, 5), (16, 2), (17, 3), (18, 3)] for seed in range(3)]


@kernel
def decode(chain, trellis, length, joins, probabilities):
    inference.viterbi(chain, trellis, length)
    inference.sum_paths(chain, trellis, length, 0, length)
    for first in range(length):
        for last in range(first, length):
            probabilities[first, last] = inference.run_probability(chain, trellis, length, first, last, 0, joins)


@kernel
def differentiate(chain, trellis, gold, by_transitions):
    gradient(chain, trellis, gold, by_transitions)


def random_model(labels, length, seed):
    random = np.random.default_rng(seed)
    allowed = random.random((labels + 2, labels)) > 0.3
    allowed[:, -1] = allowed[labels - 1, -1] = True
    emissions, transitions = random.normal(0, 2, (length, labels)), random.normal(0, 1, (labels + 2, labels))
    trellis = inference.make_trellis(length, labels)
    trellis.emissions[:, :labels] = emissions
    transitions = np.where(allowed, transitions, -np.inf)
    return emissions, transitions, inference.make_chain(transitions), trellis


def every_path(emissions, transitions):
    length, labels = emissions.shape
    paths = np.array(list(itertools.product(range(labels), repeat=length)))
    scores = emissions[range(length), paths].sum(1) + transitions[paths[:, :-1], paths[:, 1:]].sum(1)
    weights = np.exp(scores + transitions[labels, paths[:, 0]] + transitions[labels + 1, paths[:, -1]])
    return paths, weights / weights.sum()


@pytest.mark.parametrize(("labels", "length", "seed"), CASES)
def test_the_best_path_and_its_marginals(labels, length, seed):
    emissions, transitions, chain, trellis = random_model(labels, length, seed)
    paths, probabilities = every_path(emissions, transitions)
    found, joins = np.zeros((length, length)), np.array([[0, 1], [seed % 2, 1]], np.float32)
    decode(chain, trellis, length, joins, found)
    best = paths[probabilities.argmax()]
    assert trellis.path.tolist() == best.tolist()
    joined = np.pad(np.pad(joins, (0, labels - 2))[paths[:, :-1], paths[:, 1:]], [(0, 0), (1, 1)]) == 1
    for first, last in itertools.combinations_with_replacement(range(length), 2):
        agree = (
            (paths[:, first] < 2) & joined[:, first + 1 : last + 1].all(1) & ~joined[:, first] & ~joined[:, last + 1]
        )
        assert found[first, last] == pytest.approx(probabilities[agree].sum(), abs=1e-4)


@pytest.mark.parametrize(("labels", "length", "seed"), CASES[::3])
def test_the_gradient_numerically(labels, length, seed):
    emissions, transitions, chain, trellis = random_model(labels, length, seed)
    paths, probabilities = every_path(emissions, transitions)
    gold = np.random.default_rng(seed).choice(np.flatnonzero(probabilities))
    by_transitions = aligned_zeros(chain.scores.shape)
    differentiate(chain, trellis, paths[gold].astype(np.int32), by_transitions)
    for values, slopes in ((emissions, trellis.emissions), (transitions, by_transitions)):
        for place in np.ndindex(values.shape):
            values[place] += 1e-6
            nudged = every_path(emissions, transitions)[1][gold]
            values[place] -= 1e-6
            assert slopes[place] == pytest.approx(-np.log(nudged / probabilities[gold]) / 1e-6, abs=1e-3)
