"""Trains a linear-chain CRF by AdaGrad, with feature dropout and weight averaging."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..kernels.compiler import Array, compiled, inlined, kernel
from ..kernels.lanes import LANES, aligned_zeros, lane_max, load, maximum, padded, splat, sqrt, store
from .chain import Chain, Trellis, backward, fill_potentials, forward, make_chain, make_trellis, row_dot

_FIRST_SQUARES = 0.01
_NEGLIGIBLE = 0.002
"""A token whose marginals are all this near to its label changes no weight."""
_SEQUENCES_PER_TRANSITION_STEP = 4


class Examples(NamedTuple):
    """A token's feature in column k has 2 * reach[k] + 1 weight rows, for the tokens from reach[k] before it on."""

    features: Array
    """int32 [token, column]: the feature's first weight row, or -1."""
    reach: Array
    labels: Array
    bounds: Array
    """Sequence s is the tokens from bounds[s] up to bounds[s + 1]."""


class Parameters(NamedTuple):
    weights: Array
    squares: Array
    """AdaGrad's sums of squared gradients."""
    transition_squares: Array
    transition_gradient: Array


def train_crf(
    examples: Examples,
    rows: int,
    allowed: Array,
    dropout: Array,
    *,
    epochs: int,
    rate: float,
    seed: int,
    on_epoch: Callable[[int], None],
) -> tuple[Array, Array]:
    """The weights [row, label] and the transitions as `Chain` lays them out, averaged over the later epochs."""
    labels = allowed.shape[1]
    chain = make_chain(np.zeros(allowed.shape), allowed)
    trellis = make_trellis(int(np.diff(examples.bounds).max()), labels)
    parameters = make_parameters(rows, chain)
    weight_sum, transition_sum = np.zeros_like(parameters.weights), np.zeros(allowed.shape, np.float32)
    random = np.random.default_rng(seed)
    kept = examples._replace(features=np.empty_like(examples.features))
    thresholds = np.round(dropout * 256).astype(np.int32)
    for epoch in range(epochs):
        draws = np.frombuffer(random.bytes(kept.features.size), np.uint8).reshape(kept.features.shape)
        _drop(examples.features, draws, thresholds, kept.features)
        _epoch(kept, random.permutation(len(examples.bounds) - 1), chain, trellis, parameters, rate)
        if epoch >= epochs // 2:
            weight_sum += parameters.weights
            transition_sum += np.where(allowed, chain.scores[:, :labels], 0)
        on_epoch(epoch + 1)
    summed = epochs - epochs // 2
    return weight_sum[:, :labels] / summed, transition_sum / summed


def make_parameters(rows: int, chain: Chain) -> Parameters:
    shapes = [(rows, padded(chain.labels))] * 2 + [chain.scores.shape] * 2
    parameters = Parameters(*map(aligned_zeros, shapes))
    parameters.squares[:] = parameters.transition_squares[:] = _FIRST_SQUARES
    return parameters


@compiled
def sum_emissions(examples: Examples, first: int, length: int, weights: Array, emissions: Array) -> None:
    emissions[:length] = 0
    for t in range(length):
        for column in range(len(examples.reach)):
            row, reach = examples.features[first + t, column], examples.reach[column]
            if row >= 0:
                for seer in range(max(t - reach, 0), min(t + reach + 1, length)):
                    for block in range(0, weights.shape[1], LANES):
                        added = load(weights, row + seer - t + reach, block)
                        store(emissions, seer, block, load(emissions, seer, block) + added)


@compiled
def gradient(chain: Chain, trellis: Trellis, gold: Array, transition_gradient: Array) -> None:
    """Of -log P(gold): expected counts less observed ones. That by the emissions replaces `trellis.emissions`."""
    length, labels, alpha, errors = len(gold), chain.labels, trellis.alpha, trellis.emissions
    fill_potentials(chain, trellis, length)
    forward(chain, trellis, length)
    backward(chain, trellis, 0, length)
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


@inlined
def _step(weights: Array, squares: Array, row: int, gradients: Array, source: int, rate: float) -> None:
    for block in range(0, weights.shape[1], LANES):
        slope = load(gradients, source, block)
        total = load(squares, row, block) + slope * slope
        store(squares, row, block, total)
        store(weights, row, block, load(weights, row, block) - splat(rate) * slope / sqrt(total))


@compiled
def _step_weights(
    examples: Examples, first: int, length: int, errors: Array, parameters: Parameters, rate: float
) -> None:
    for seer in range(length):
        largest = splat(0.0)
        for block in range(0, errors.shape[1], LANES):
            largest = maximum(largest, splat(0.0) - load(errors, seer, block))
        if lane_max(largest) < _NEGLIGIBLE:
            continue
        for column in range(len(examples.reach)):
            reach = examples.reach[column]
            for t in range(max(seer - reach, 0), min(seer + reach + 1, length)):
                row = examples.features[first + t, column]
                if row >= 0:
                    _step(parameters.weights, parameters.squares, row + seer - t + reach, errors, seer, rate)


@compiled
def _step_transitions(chain: Chain, parameters: Parameters, rate: float) -> None:
    for i in range(chain.labels + 2):
        _step(chain.scores, parameters.transition_squares, i, parameters.transition_gradient, i, rate)
        parameters.transition_gradient[i] = 0
        for j in range(chain.labels):
            if chain.factors[i, j] > 0:
                chain.factors[i, j] = np.exp(chain.scores[i, j])
                if i < chain.labels:
                    chain.factors_back[j, i] = chain.factors[i, j]


@kernel
def _epoch(
    examples: Examples, order: Array, chain: Chain, trellis: Trellis, parameters: Parameters, rate: float
) -> None:
    for done in range(len(order)):
        first, stop = examples.bounds[order[done]], examples.bounds[order[done] + 1]
        sum_emissions(examples, first, stop - first, parameters.weights, trellis.emissions)
        gradient(chain, trellis, examples.labels[first:stop], parameters.transition_gradient)
        _step_weights(examples, first, stop - first, trellis.emissions, parameters, rate)
        if (len(order) - 1 - done) % _SEQUENCES_PER_TRANSITION_STEP == 0:
            _step_transitions(chain, parameters, rate)


@kernel
def _drop(features: Array, draws: Array, thresholds: Array, kept: Array) -> None:
    for token in range(len(features)):
        for column in range(len(thresholds)):
            kept[token, column] = -1 if draws[token, column] < thresholds[column] else features[token, column]
