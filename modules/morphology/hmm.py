"""A trigram hidden Markov model over the lattice, with interpolated Kneser-Ney smoothing (Chen and Goodman 1998).

P(c | a b) = max(n(a b c) - D, 0) / n(a b .) + D N(a b .) / n(a b .) P(c | b), where N counts different tags.
The lower orders are alike, with the number of different left neighbours in place of n.
"""

from typing import NamedTuple

import numpy as np

from ..kernels.compiler import Array, inlined, kernel
from ..kernels.hashing import SEED, empty_table, extend, finish, look_up, put, slot_of
from .analyser import MAX_TAGS
from .lattice import OPENS_SENTENCE, Lattice

_BEAM = 1e-4


class Hmm(NamedTuple):
    """The last tag stands before and after a sentence."""

    priors: Array
    bigrams: Array
    """P(c | b)"""
    leftovers: Array
    """[a, b]: the weight of P(c | b)."""
    table: Array
    discounted: Array
    """The first term of each trigram that was seen, at the place that `table` gives."""


def count_trigrams(tags: Array, opens: Array, edge: int) -> Array:
    """Rows of three tags and their count."""
    padded = np.append(np.insert(tags, np.repeat(np.flatnonzero(opens), 2), edge), edge).astype(np.int64)
    rows = np.stack([padded[:-2], padded[1:-1], padded[2:]], axis=1)
    rows = rows[(rows[:, 1] != edge) | (rows[:, 0] == edge)]
    return np.column_stack(np.unique(rows, axis=0, return_counts=True)).astype(np.int32)


def _discount(counts: Array) -> float:
    once, twice = np.count_nonzero(counts == 1), np.count_nonzero(counts == 2)
    return min(max(once / max(once + 2 * twice, 1), 0.1), 0.9)


def make_hmm(trigrams: Array, edge: int) -> Hmm:
    (a, b, c, counts), size = trigrams.T.astype(np.int64), edge + 1

    def pair_sums(left: Array, right: Array, weights: Array = None) -> Array:
        return np.bincount(left * size + right, weights, size * size).reshape(size, size)

    def leftover(discount: float, kinds: Array, totals: Array) -> Array:
        return np.where(totals > 0, discount * kinds / np.maximum(totals, 1), 1.0)

    neighbours = pair_sums(b, c)
    unigrams = np.count_nonzero(neighbours, axis=0) + 0.01
    totals, discount = neighbours.sum(axis=1, keepdims=True), _discount(neighbours)
    bigrams = np.maximum(neighbours - discount, 0) / np.maximum(totals, 1)
    bigrams += (
        leftover(discount, np.count_nonzero(neighbours, axis=1, keepdims=True), totals) * unigrams / unigrams.sum()
    )
    totals, discount = pair_sums(a, b, counts), _discount(counts)
    hmm = Hmm(
        ((np.bincount(c, counts, size) + 0.5) / counts.sum()).astype(np.float32),
        bigrams.astype(np.float32),
        leftover(discount, pair_sums(a, b), totals).astype(np.float32),
        empty_table(len(counts)),
        np.append(0, (counts - discount) / totals[a, b]).astype(np.float32),
    )
    _index(hmm.table, trigrams)
    return hmm


@inlined
def _key(a: int, b: int, c: int) -> int:
    return finish(extend(extend(extend(SEED, a), b), c))


@kernel
def _index(table: Array, trigrams: Array) -> None:
    for row in range(len(trigrams)):
        key = _key(trigrams[row, 0], trigrams[row, 1], trigrams[row, 2])
        put(table, slot_of(table, key), key, row + 1)


@inlined
def transition(hmm: Hmm, a: int, b: int, c: int) -> float:
    return hmm.discounted[look_up(hmm.table, _key(a, b, c))] + hmm.leftovers[a, b] * hmm.bigrams[b, c]


def make_trellis(tokens: int) -> tuple[Array, Array]:
    return np.zeros((2, MAX_TAGS, MAX_TAGS)), np.zeros((tokens, MAX_TAGS, MAX_TAGS), np.uint8)


@kernel
def hmm_path(hmm: Hmm, lattice: Lattice, numbers: Array, positions: Array, trellis: tuple[Array, Array], tags: Array):
    """Viterbi over pairs of tags, with a beam. P(word | tag) is in proportion to P(tag | word) / P(tag)."""
    (scores, back), edge, first = trellis, len(hmm.priors) - 1, 0
    while first < len(numbers):
        stop, top = first + 1, 1.0
        while stop < len(numbers) and not positions[stop] & OPENS_SENTENCE:
            stop += 1
        scores[~first & 1, 0, 0] = 1
        best_b = best_c = 0
        for token in range(first, stop):
            old, new, type = scores[~token & 1], scores[token & 1], numbers[token]
            one, two = (numbers[token - 1] if token > first else 0), (numbers[token - 2] if token > first + 1 else 0)
            scale, top = top, 0.0
            for b in range(lattice.counts[one] if one else 1):
                for c in range(lattice.counts[type]):
                    before, tag, best = lattice.tags[one, b] if one else edge, lattice.tags[type, c], 0.0
                    for a in range(lattice.counts[two] if two else 1):
                        if old[a, b] > _BEAM * scale:
                            score = old[a, b] * transition(hmm, lattice.tags[two, a] if two else edge, before, tag)
                            if score > best:
                                best, back[token, b, c] = score, a
                    best *= lattice.shares[type, c] / hmm.priors[tag] / scale
                    new[b, c] = best * transition(hmm, before, tag, edge) if token == stop - 1 else best
                    if new[b, c] > top:
                        top, best_b, best_c = new[b, c], b, c
        for token in range(stop - 1, first - 1, -1):
            tags[token] = lattice.tags[numbers[token], best_c]
            best_b, best_c = np.int64(back[token, best_b, best_c]), best_b
        first = stop
