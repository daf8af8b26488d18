"""Inference in a linear-chain CRF: the best path, and the sums over all paths that give marginals.

A matrix has a row per token and a column per label, padded to a multiple of LANES. A path's score is
start[y0] + sum_t emissions[t, yt] + sum_t transitions[y(t-1), yt] + stop[y_last].
Four entity types in BILOU give 17 labels, so a last block that holds one label is computed in a cheaper way.
"""

from typing import NamedTuple

import numpy as np

from ..kernels.compiler import Array, compiled, inlined
from ..kernels.lanes import LANES, aligned_zeros, exp, lane_max, lane_sum, load, maximum, padded, splat, store

_LEAST_EMISSION = -25.0
"""Relative to a token's best label. The floor keeps products of potentials inside float32."""


class Chain(NamedTuple):
    """With n labels, row i < n leads from label i, row n holds `start` and row n + 1 `stop`.

    One more row follows, as `_product` reads them in fours. The zeros that pad its vector cancel the extra ones.
    """

    labels: int
    scores: Array
    """Minus infinity where a step is not allowed."""
    factors: Array
    """exp(scores)"""
    factors_back: Array
    """The first n rows of `factors`, transposed."""
    to_last: Array
    """The last column of `scores`, as a row."""
    first_lane: Array
    """1, then zeros."""


class Trellis(NamedTuple):
    """Room for one sequence."""

    emissions: Array
    potentials: Array
    best: Array
    alpha: Array
    beta: Array
    scales: Array
    path: Array


def make_chain(transitions: Array) -> Chain:
    """`transitions` are the n + 2 rows and n columns of `scores`."""
    labels = transitions.shape[1]
    shape = (labels + 3, padded(labels))
    scores, factors, factors_back = (aligned_zeros(shape) for _ in range(3))
    chain = Chain(labels, scores, factors, factors_back, aligned_zeros((1, shape[1])), np.eye(1, LANES, dtype="f4"))
    chain.scores[:] = chain.to_last[:] = -np.inf
    chain.scores[:-1, :labels], chain.to_last[0, :labels] = transitions, transitions[:labels, -1]
    chain.factors[:] = np.exp(chain.scores)
    chain.factors_back[:labels, :labels] = chain.factors[:labels, :labels].T
    return chain


def make_trellis(length: int, labels: int) -> Trellis:
    matrices = (aligned_zeros((length, padded(labels))) for _ in range(5))
    return Trellis(*matrices, scales=np.zeros(length, np.float32), path=np.zeros(length, np.int32))


@compiled
def viterbi(chain: Chain, trellis: Trellis, length: int) -> None:
    """Fills `path`. best[t, j] = max_i (best[t-1, i] + scores[i, j]) + emissions[t, j]"""
    labels, scores, best, emissions = chain.labels, chain.scores, trellis.best, trellis.emissions
    for block in range(0, labels, LANES):
        store(best, 0, block, load(scores, labels, block) + load(emissions, 0, block))
    for t in range(1, length):
        for block in range(0, labels, LANES):
            top = splat(-np.inf)
            if block == labels - 1:
                for other in range(0, labels, LANES):
                    top = maximum(load(best, t - 1, other) + load(chain.to_last, 0, other), top)
                top = splat(lane_max(top))
            else:
                for i in range(labels):
                    top = maximum(splat(best[t - 1, i]) + load(scores, i, block), top)
            store(best, t, block, top + load(emissions, t, block))
    label = labels - 1
    for j in range(labels - 1):
        if best[length - 1, j] + scores[labels + 1, j] > best[length - 1, label] + scores[labels + 1, label]:
            label = j
    trellis.path[length - 1] = label
    for t in range(length - 1, 0, -1):
        # Finding the step again is cheaper than recording one for every label. The last label is the usual one.
        i = labels - 1
        while i > 0 and best[t - 1, i] + scores[i, label] + emissions[t, label] != best[t, label]:
            i -= 1
        trellis.path[t - 1] = label = i


@compiled
def _fill_potentials(chain: Chain, trellis: Trellis, length: int) -> None:
    """potentials[t, j] = exp(emissions[t, j]), up to a factor per token, which marginals do not depend on."""
    for t in range(length):
        top = load(trellis.emissions, t, 0)
        for block in range(LANES, chain.labels, LANES):
            top = maximum(top, load(trellis.emissions, t, block))
        shift = splat(lane_max(top))
        for block in range(0, chain.labels, LANES):
            store(
                trellis.potentials,
                t,
                block,
                exp(maximum(load(trellis.emissions, t, block) - shift, splat(_LEAST_EMISSION))),
            )


@inlined
def _product(vectors: Array, row: int, chain: Chain, is_forward: bool, block: int) -> Array:
    """One block of vectors[row] times `factors` or `factors_back`."""
    matrix, transposed = (chain.factors, chain.factors_back) if is_forward else (chain.factors_back, chain.factors)
    total = splat(0.0)
    if block == chain.labels - 1:
        for other in range(0, chain.labels, LANES):
            total += load(vectors, row, other) * load(transposed, block, other)
        return splat(lane_sum(total)) * load(chain.first_lane, 0, 0)
    rest = splat(0.0)
    for i in range(0, chain.labels, 4):
        four = vectors[np.uint64(row), np.uint64(i) :]
        total += splat(four[0]) * load(matrix, i, block) + splat(four[1]) * load(matrix, i + 1, block)
        rest += splat(four[2]) * load(matrix, i + 2, block) + splat(four[3]) * load(matrix, i + 3, block)
    return total + rest


@inlined
def row_dot(left: Array, right: Array, row: int) -> float:
    total = splat(0.0)
    for block in range(0, left.shape[1], LANES):
        total += load(left, row, block) * load(right, row, block)
    return lane_sum(total)


@inlined
def _inverse_sum(matrix: Array, row: int) -> float:
    total = load(matrix, row, 0)
    for block in range(LANES, matrix.shape[1], LANES):
        total += load(matrix, row, block)
    return np.float32(1.0) / lane_sum(total)


@compiled
def sum_paths(chain: Chain, trellis: Trellis, length: int, first: int, stop: int) -> None:
    """The forward and the backward pass. They take turns, as each alone would wait for its own last step.

    For t < stop: alpha[t, j] = sum_i (alpha[t-1, i] factors[i, j]) potentials[t, j] scales[t]
    For t >= first: beta[t, i] = sum_j factors[i, j] potentials[t+1, j] beta[t+1, j], up to a factor per token.
    Leaves potentials[t] * beta[t] in `best[t]` for t > first.
    """
    alpha, beta, potentials, ahead = trellis.alpha, trellis.beta, trellis.potentials, trellis.best
    _fill_potentials(chain, trellis, length)
    for block in range(0, chain.labels, LANES):
        store(alpha, 0, block, load(chain.factors, chain.labels, block) * load(potentials, 0, block))
        store(beta, length - 1, block, load(chain.factors, chain.labels + 1, block))
    for t in range(1, max(stop, length - first)):
        if t < stop:
            trellis.scales[t] = scale = _inverse_sum(alpha, t - 1)
            for block in range(0, chain.labels, LANES):
                reaching = _product(alpha, t - 1, chain, True, block)
                store(alpha, t, block, reaching * (load(potentials, t, block) * splat(scale)))
        back = length - t
        if back > first:
            for block in range(0, chain.labels, LANES):
                store(ahead, back, block, load(potentials, back, block) * load(beta, back, block))
            scale = _inverse_sum(ahead, back)
            for block in range(0, chain.labels, LANES):
                store(beta, back - 1, block, _product(ahead, back, chain, False, block) * splat(scale))


@compiled
def run_probability(
    chain: Chain, trellis: Trellis, length: int, first: int, last: int, low: int, joins: Array
) -> float:
    """P(tokens first..last are one whole run of the k labels from `low` on).

    Label low + j continues a run after low + i if joins[i, j], which is k by k. `sum_paths` must have covered
    `first` and last + 1. Overwrites the emissions.
    """
    inside, probability = trellis.emissions, 0.0
    for t in range(first, min(last + 2, length)):
        before, total = trellis.alpha if t == first else inside, 0.0
        for j in range(len(joins)):
            joined = np.float32(0.0)
            for i in range(len(joins) if t else 0):
                joined += before[t - 1, low + i] * chain.factors[low + i, low + j] * joins[i, j]
            joined *= trellis.potentials[t, low + j] * trellis.scales[t]
            inside[t, low + j] = trellis.alpha[t, low + j] - joined if t == first else joined
            total += inside[t, low + j] * trellis.beta[t, low + j]
        if t >= last:  # The runs that reach `last`, less those that go on.
            probability += (total if t == last else -total) / row_dot(trellis.alpha, trellis.beta, t)
    return probability


@compiled
def normalise_locally(chain: Chain, trellis: Trellis, length: int) -> None:
    """Turns the model into a MEMM, whose steps p(y[t] | y[t-1], x) each sum to 1.

    A step's normaliser depends on the label before it, so it is taken from that label's emission.
    """
    _fill_potentials(chain, trellis, length)
    for t in range(1, length):
        for block in range(0, chain.labels, LANES):
            store(trellis.beta, t, block, _product(trellis.potentials, t, chain, False, block))
        for i in range(chain.labels - 1):
            trellis.emissions[t - 1, i] -= np.log(trellis.beta[t, i] / trellis.beta[t, chain.labels - 1])
