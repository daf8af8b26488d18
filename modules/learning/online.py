"""Trains a CRF or a structured perceptron sentence by sentence, by AdaGrad with dropout and weight averaging."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..kernels.compiler import Array, compiled, inlined, kernel
from ..kernels.lanes import (
    LANES,
    aligned_zeros,
    lane_max,
    lane_sum,
    load,
    maximum,
    padded,
    splat,
    sqrt,
    store,
)
from .chain import Chain, Trellis, make_chain, make_trellis, viterbi
from .crf import gradient
from .dense import add_outer_product, output_layer
from .examples import Examples, Learned, add_vector_gradient, longest, row_count, sum_rows

_FIRST_SQUARES = 0.01
_NEGLIGIBLE = 0.002
"""A token whose marginals are all this near to its label changes no weight."""
_SEQUENCES_PER_STEP = 4
"""For the weights that every token uses: those of transitions, vectors and the output layer."""
_VECTOR_RATE = 0.8
_HIDDEN_DROPOUT = 0.25
_MASKS = 1024
_COMMON = 0.01
_FIRST_SPREAD = 0.1


class Tensor(NamedTuple):
    values: Array
    squares: Array
    """AdaGrad's sums of squared gradients."""
    gradient: Array
    """Waiting for the next step. Of the weights, only the rows of the vectors wait."""


class Training(NamedTuple):
    weights: Tensor
    transitions: Tensor
    output: Tensor
    """It has no rows if there is no hidden layer."""
    rate: float
    is_perceptron: bool
    margin: float
    """What the gold label must win by at each token. In a CRF this is softmax-margin (Gimpel and Smith, 2010)."""
    masks: Array
    """Dropout for vectors. The later half hide the whole vector."""
    hidden_masks: Array
    """Minus infinity switches a unit off."""
    vectors: Array
    """The rest is room for one sequence."""
    positions: Array
    sums: Array
    hidden: Array


def train_online(
    examples: Examples,
    allowed: Array,
    dropout: Array,
    vector_dropout: float,
    is_lexical: Array,
    *,
    hidden: int,
    is_perceptron: bool,
    margin: float,
    word_dropout: float,
    epochs: int,
    rate: float,
    seed: int,
    on_step: Callable[[int], None],
) -> Learned:
    """The result is the mean over the later half of the epochs. `dropout` is per column.

    `word_dropout` hides a token's vector and all its columns that are marked in `is_lexical`.
    """
    labels, length, random = allowed.shape[1], longest(examples), np.random.default_rng(seed)
    chain, trellis = make_chain(np.where(allowed, 0, -np.inf)), make_trellis(length, labels)
    rows, width, dimensions = row_count(examples), padded(hidden or labels), examples.vectors.shape[1]
    output = aligned_zeros((width + 1 if hidden else 0, padded(labels)))
    output[:-1, :labels] = random.normal(0, width**-0.5, output[:-1, :labels].shape)
    weights = aligned_zeros((rows, width))
    if hidden:  # The units must differ from the start, but noise in the weights of rare features would never go.
        common = np.flatnonzero(np.bincount(examples.features.ravel() + 1)[1:] > len(examples.labels) * _COMMON)
        weights[common] = random.normal(0, _FIRST_SPREAD, (len(common), width))
    vector_masks = (random.random((_MASKS, dimensions)) >= vector_dropout) / np.float32(1 - vector_dropout)
    training = Training(
        _tensor(weights, rows - examples.sparse_rows),
        _tensor(chain.scores, len(chain.scores)),
        _tensor(output, len(output)),
        rate,
        is_perceptron,
        float(margin + is_perceptron),
        np.vstack([vector_masks, np.zeros_like(vector_masks)]),
        np.where(random.random((_MASKS, width)) < _HIDDEN_DROPOUT, -np.inf, 0).astype(np.float32),
        aligned_zeros((length, dimensions)),
        np.arange(length, dtype=np.int32),
        aligned_zeros((length, width)) if hidden else trellis.emissions,
        aligned_zeros((length, width)),
    )
    totals = [np.zeros_like(tensor.values) for tensor in training[:3]]
    kept = examples._replace(features=np.empty_like(examples.features))
    thresholds = np.round(dropout * 256).astype(np.int32)
    for epoch in range(epochs):
        draws = np.frombuffer(random.bytes(kept.features.size), np.uint8).reshape(kept.features.shape)
        _drop(examples.features, draws, thresholds, kept.features)
        order, masks = random.permutation(len(examples.bounds) - 1), random.integers(_MASKS, size=len(kept.labels))
        if word_dropout:
            unknown = np.flatnonzero(random.random(len(masks)) < word_dropout)
            kept.features[np.ix_(unknown, is_lexical)] = -1
            masks[unknown] += _MASKS
        _epoch(kept, order, masks, chain, trellis, training)
        if epoch >= epochs // 2:
            for total, tensor in zip(totals, training[:3], strict=True):
                total += tensor.values
        on_step(epoch + 1)
    weights, transitions, output = (total / (epochs - epochs // 2) for total in totals)
    transitions = transitions[: labels + 2, :labels]
    if hidden:
        output[:-1] *= 1 - _HIDDEN_DROPOUT
        return Learned(weights, transitions, output[:, :labels])
    return Learned(weights[:, :labels], transitions)


def _tensor(values: Array, waiting_rows: int) -> Tensor:
    squares = aligned_zeros(values.shape)
    squares[:] = _FIRST_SQUARES
    return Tensor(values, squares, aligned_zeros((waiting_rows, values.shape[1])))


@compiled
def _perceptron_gradient(chain: Chain, trellis: Trellis, gold: Array, transition_gradient: Array) -> None:
    """As `gradient`, with the counts of the best path for the expected ones."""
    viterbi(chain, trellis, len(gold))
    trellis.emissions[: len(gold)] = 0
    for sign in (1, -1):
        path, previous = trellis.path if sign > 0 else gold, chain.labels
        for t in range(len(gold)):
            trellis.emissions[t, path[t]] += sign
            transition_gradient[previous, path[t]] += sign
            previous = path[t]
        transition_gradient[chain.labels + 1, previous] += sign


@inlined
def _step(tensor: Tensor, row: int, gradients: Array, source: int, rate: float) -> None:
    for block in range(0, tensor.values.shape[1], LANES):
        slope = load(gradients, source, block)
        total = load(tensor.squares, row, block) + slope * slope
        store(tensor.squares, row, block, total)
        store(tensor.values, row, block, load(tensor.values, row, block) - splat(rate) * slope / sqrt(total))


@compiled
def _step_waiting(tensor: Tensor, rate: float) -> None:
    for row in range(len(tensor.gradient)):
        _step(tensor, len(tensor.values) - len(tensor.gradient) + row, tensor.gradient, row, rate)
    tensor.gradient[:] = 0


@compiled
def _back_through_output(training: Training, errors: Array, t: int) -> None:
    """Replaces the token's sums by the gradient by them."""
    output, sums, width = training.output, training.sums, training.sums.shape[1]
    add_outer_product(training.hidden, t, errors, t, output.gradient, 0)
    for block in range(0, errors.shape[1], LANES):
        store(output.gradient, width, block, load(output.gradient, width, block) + load(errors, t, block))
    for unit in range(width):
        total = splat(0.0)
        for block in range(0, errors.shape[1] if sums[t, unit] >= 0 else 0, LANES):
            total += load(output.values, unit, block) * load(errors, t, block)
        sums[t, unit] = lane_sum(total)


@compiled
def _step_weights(examples: Examples, first: int, length: int, errors: Array, training: Training) -> None:
    weights, positions = training.weights, training.positions[:length]
    for seer in range(length):
        largest = splat(0.0)
        for block in range(0, errors.shape[1], LANES):
            largest = maximum(largest, splat(0.0) - load(errors, seer, block))
        if lane_max(largest) < _NEGLIGIBLE:
            continue
        if len(training.output.values):
            _back_through_output(training, errors, seer)
        add_vector_gradient(examples.vector_reach, training.vectors, positions, training.sums, seer, weights.gradient)
        for column in range(len(examples.reach)):
            reach = examples.reach[column]
            for t in range(max(seer - reach, 0), min(seer + reach + 1, length)):
                row = examples.features[first + t, column]
                if row >= 0:
                    _step(weights, row + seer - t + reach, training.sums, seer, training.rate)


@compiled
def _step_shared(chain: Chain, training: Training) -> None:
    _step_waiting(training.weights, training.rate * _VECTOR_RATE)
    _step_waiting(training.output, training.rate)
    _step_waiting(training.transitions, training.rate)
    for i in range(chain.labels + 2):
        for j in range(chain.labels):
            if chain.factors[i, j] > 0:
                chain.factors[i, j] = np.exp(chain.scores[i, j])
                if i < chain.labels:
                    chain.factors_back[j, i] = chain.factors[i, j]
                    chain.to_last[0, i] = chain.scores[i, chain.labels - 1]


@kernel
def _epoch(examples: Examples, order: Array, masks: Array, chain: Chain, trellis: Trellis, training: Training) -> None:
    for done in range(len(order)):
        first, stop = examples.bounds[order[done]], examples.bounds[order[done] + 1]
        gold, length = examples.labels[first:stop], stop - first
        for t in range(length):
            for block in range(0, training.vectors.shape[1], LANES):
                vector = load(examples.vectors, examples.words[first + t], block)
                store(training.vectors, t, block, vector * load(training.masks, masks[first + t], block))
        sum_rows(examples, first, length, training.vectors, training.positions, training.weights.values, training.sums)
        if len(training.output.values):
            for t in range(length):
                for block in range(0, training.sums.shape[1], LANES):
                    mask = load(training.hidden_masks, masks[first + t] % _MASKS, block)
                    store(training.sums, t, block, load(training.sums, t, block) + mask)
            positions = training.positions[:length]
            output_layer(training.sums, positions, training.output.values, training.hidden, trellis.emissions)
        for t in range(length):
            trellis.emissions[t, gold[t]] -= training.margin
        if training.is_perceptron:
            _perceptron_gradient(chain, trellis, gold, training.transitions.gradient)
        else:
            gradient(chain, trellis, gold, training.transitions.gradient)
        _step_weights(examples, first, length, trellis.emissions, training)
        if (len(order) - 1 - done) % _SEQUENCES_PER_STEP == 0:
            _step_shared(chain, training)


@kernel
def _drop(features: Array, draws: Array, thresholds: Array, kept: Array) -> None:
    for token in range(len(features)):
        for column in range(len(thresholds)):
            kept[token, column] = -1 if draws[token, column] < thresholds[column] else features[token, column]
