"""Labelled sequences whose tokens see the features of their neighbours: what every learner is given."""

from typing import Any, NamedTuple

import numpy as np

from ..kernels.compiler import Array, compiled, kernel
from ..kernels.lanes import LANES, aligned_zeros, load, padded, store
from .dense import add_outer_product, add_products


class Examples(NamedTuple):
    """A token's feature in column k has 2 * reach[k] + 1 weight rows, for the tokens from reach[k] before it on.

    After those come the rows of the vectors: one per dimension for each of 2 * vector_reach + 1 tokens.
    """

    features: Array
    """int32 [token, column]: the feature's first weight row, or -1."""
    reach: Array
    sparse_rows: int
    vectors: Array
    """float32 [word, dimension]; there may be no dimensions."""
    words: Array
    """Each token's row of `vectors`."""
    vector_reach: int
    labels: Array
    bounds: Array
    """Sequence s is the tokens from bounds[s] up to bounds[s + 1]."""


class Learned(NamedTuple):
    weights: Array
    """[row, label], or [row, hidden unit]."""
    transitions: Array
    """As `Chain.scores`."""
    output: Array | None = None
    """[hidden unit and then bias, label]"""


def row_count(examples: Examples) -> int:
    return examples.sparse_rows + (2 * examples.vector_reach + 1) * examples.vectors.shape[1]


def longest(examples: Examples) -> int:
    return int(np.diff(examples.bounds).max())


def previous_labels(examples: Examples, label_count: int) -> Array:
    """For each token, its row of the transitions."""
    previous = np.roll(examples.labels, 1)
    previous[examples.bounds[:-1]] = label_count
    return previous


def transition_counts(examples: Examples, label_count: int) -> Array:
    counts = np.zeros((label_count + 2, label_count))
    np.add.at(counts, (previous_labels(examples, label_count), examples.labels), 1)
    np.add.at(counts[-1], examples.labels[examples.bounds[1:] - 1], 1)
    return counts


class Design:
    """The examples as a matrix [token, weight row], which can be multiplied without being written out."""

    def __init__(self, examples: Examples, transposed: bool = False) -> None:
        self._examples, self._transposed = examples, transposed
        self.shape = (len(examples.labels), row_count(examples))[:: -1 if transposed else 1]

    @property
    def T(self) -> "Design":
        return Design(self._examples, not self._transposed)

    def __matmul__(self, matrix: Array) -> Array:
        width = matrix.shape[1]
        factor, product = (aligned_zeros((rows, padded(width))) for rows in self.shape[::-1])
        factor[:, :width] = matrix
        (_transposed_product if self._transposed else _product)(self._examples, factor, product)
        return product[:, :width]

    def written_out(self) -> Any:
        """As a scipy sparse matrix."""
        from scipy.sparse import coo_array

        examples, tokens = self._examples, np.arange(self.shape[0], dtype=np.int32)
        sequences, dimensions = np.searchsorted(examples.bounds, tokens, "right"), examples.vectors.shape[1]
        entries = []
        for offset in range(-(most := max(*examples.reach, examples.vector_reach)), most + 1):
            seen = tokens[np.pad(sequences, most)[most + offset :][: len(tokens)] == sequences]
            at, column = np.nonzero((examples.features[seen] >= 0) & (examples.reach >= abs(offset)))
            rows = examples.features[seen[at], column] + offset + examples.reach[column]
            entries.append((np.ones(len(at), np.float32), seen[at] + offset, rows))
            if abs(offset) <= examples.vector_reach:
                rows = examples.sparse_rows + (offset + examples.vector_reach) * dimensions + np.arange(dimensions)
                values = examples.vectors[examples.words[seen]].ravel()
                entries.append((values, np.repeat(seen + offset, dimensions), np.tile(rows, len(seen))))
        values, seers, rows = map(np.concatenate, zip(*entries, strict=True))
        return coo_array((values, (seers.astype(np.int32), rows.astype(np.int32))), self.shape).tocsr()


@compiled
def sum_rows(
    examples: Examples, first: int, length: int, vectors: Array, words: Array, weights: Array, sums: Array
) -> None:
    """sums[t] = the weights that token first + t sees. Its vector is vectors[words[t]]."""
    sums[:length] = 0
    for t in range(length):
        for column in range(len(examples.reach)):
            row, reach = examples.features[first + t, column], examples.reach[column]
            if row >= 0:
                for seer in range(max(t - reach, 0), min(t + reach + 1, length)):
                    for block in range(0, weights.shape[1], LANES):
                        store(sums, seer, block, load(sums, seer, block) + load(weights, row + seer - t + reach, block))
    reach, dimensions = examples.vector_reach, vectors.shape[1]
    for offset in range(-reach, reach + 1):
        if dimensions and abs(offset) < length:
            seen, row = words[max(-offset, 0) : length - max(offset, 0)], (offset + reach) * dimensions
            add_products(vectors, seen, weights, examples.sparse_rows + row, sums[max(offset, 0) :])


@compiled
def add_vector_gradient(reach: int, vectors: Array, words: Array, errors: Array, seer: int, gradient: Array) -> None:
    """Adds one token's part. `gradient` has only the rows of the vectors."""
    for t in range(max(seer - reach, 0), min(seer + reach + 1, len(words)) if vectors.shape[1] else 0):
        add_outer_product(vectors, words[t], errors, seer, gradient, (seer - t + reach) * vectors.shape[1])


@kernel
def _product(examples: Examples, weights: Array, sums: Array) -> None:
    for sequence in range(len(examples.bounds) - 1):
        first, stop = examples.bounds[sequence], examples.bounds[sequence + 1]
        sum_rows(examples, first, stop - first, examples.vectors, examples.words[first:stop], weights, sums[first:])


@kernel
def _transposed_product(examples: Examples, errors: Array, sums: Array) -> None:
    for sequence in range(len(examples.bounds) - 1):
        first, stop = examples.bounds[sequence], examples.bounds[sequence + 1]
        words, dense = examples.words[first:stop], sums[examples.sparse_rows :]
        for t in range(first, stop):
            add_vector_gradient(examples.vector_reach, examples.vectors, words, errors[first:], t - first, dense)
            for column in range(len(examples.reach)):
                row, reach = examples.features[t, column], examples.reach[column]
                for seer in range(max(t - reach, first), min(t + reach + 1, stop) if row >= 0 else 0):
                    for block in range(0, sums.shape[1], LANES):
                        place = row + seer - t + reach
                        store(sums, place, block, load(sums, place, block) + load(errors, seer, block))
