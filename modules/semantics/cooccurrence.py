"""The spaces that follow from counts of words near each other. Each gives a row per term."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from ..kernels.compiler import Array
from .word_stream import SENTENCE_END, WordStream

Rows = Any
"""A float32 matrix, dense or in compressed sparse rows."""

_NONZEROS = 8


def preceding(stream: WordStream, weights: Sequence[float]) -> Rows:
    """Cell i, j gains `weights[d - 1]` whenever term j stands d places before term i in a sentence."""
    shape = (len(stream.counts),) * 2
    total = sparse.csr_array(shape, dtype=np.float64)
    for number, chunk in enumerate(stream.chunks(len(weights))):
        sentences = np.cumsum(chunk <= SENTENCE_END, dtype=np.int32)
        rows, columns, values = [], [], []
        for distance, weight in enumerate(weights, 1):
            if weight:
                later = np.arange(len(weights) if number else distance, len(chunk))
                later = later[(chunk[later] >= 0) & (sentences[later] == sentences[later - distance])]
                later = later[chunk[later - distance] >= 0]
                rows.append(chunk[later])
                columns.append(chunk[later - distance])
                values.append(np.full(len(later), weight, np.float64))
        total += sparse.csr_array((np.concatenate(values), (np.concatenate(rows), np.concatenate(columns))), shape)
    return total.astype(np.float32)


def hal(stream: WordStream, window: int = 4, columns: int = 50_000) -> Rows:
    """Left and right neighbours are counted apart, nearer ones more. The columns of highest entropy are kept."""
    left = preceding(stream, range(window, 0, -1))
    rows: Rows = sparse.hstack([left, left.T.tocsr()], "csr")
    shares = rows.data / np.bincount(rows.indices, rows.data, rows.shape[1])[rows.indices]
    entropies = np.bincount(rows.indices, -shares * np.log(shares), rows.shape[1])
    return rows[:, np.sort(np.argsort(-entropies, kind="stable")[:columns])]


def coals(stream: WordStream, window: int = 4, columns: int = 14_000) -> Rows:
    """The square roots of positive correlations with the most frequent terms, on either side."""
    left = preceding(stream, range(window, 0, -1))
    rows = (left[:, :columns] + left[:columns].T).tocsr()
    own, other, total = _margins(rows)
    spread = np.sqrt(own * (total - own) * other * (total - other))
    return _with_values(rows, np.sqrt(np.maximum(total * rows.data - own * other, 0) / np.maximum(spread, 1)))


def ppmi(stream: WordStream, window: int = 2, columns: int = 20_000) -> Rows:
    """Positive pointwise mutual information with the most frequent terms, at each place of the window apart."""
    blocks = []
    for distance in range(window):
        left = preceding(stream, [0] * distance + [1])
        for rows in (left[:, :columns], left[:columns].T.tocsr()):
            own, other, total = _margins(rows)
            blocks.append(_with_values(rows, np.maximum(np.log(rows.data * total / (own * other)), 0) / (distance + 1)))
    return sparse.hstack(blocks, "csr")


def random_indexing(stream: WordStream, window: int = 4, columns: int = 1024, seed: int = 0) -> Rows:
    """The sum of the neighbours' random index vectors, whose coordinates are permuted for those on the right."""
    random, size = np.random.default_rng(seed), len(stream.counts)
    places = random.integers(columns, size=size * _NONZEROS, dtype=np.int32)
    signs = np.resize(np.array([1, -1], np.float32), len(places))
    index = sparse.csr_array((signs, places, np.arange(0, len(places) + 1, _NONZEROS)), (size, columns))
    left = preceding(stream, [1] * window)
    rows = (left @ index).toarray()
    rows += (left.T.tocsr() @ index[:, random.permutation(columns)]).toarray()
    return rows


def significant(counts: Rows) -> Rows:
    """The cells that are above chance by the log-likelihood ratio test at 5 percent, and are seen more than once."""
    own, other, total = _margins(counts)
    both = counts.data.astype(np.float64)
    ratio = np.zeros(len(both))
    for observed, row, column in (
        (both, own, other),
        (own - both, own, total - other),
        (other - both, total - own, other),
        (total - own - other + both, total - own, total - other),
    ):
        ratio += 2 * observed * np.log(np.maximum(observed, 1) * total / np.maximum(row * column, 1))
    return _with_values(counts, (ratio > 3.841) & (both * total > own * other) & (both > 1))


def _margins(rows: Rows) -> tuple[Array, Array, float]:
    """For each stored cell the sum of its row and of its column, and the sum of all."""
    by_row = rows.sum(1, dtype=np.float64)
    return np.repeat(by_row, np.diff(rows.indptr)), np.bincount(rows.indices, rows.data)[rows.indices], by_row.sum()


def _with_values(rows: Rows, values: Array) -> Rows:
    changed = sparse.csr_array((values.astype(np.float32), rows.indices.copy(), rows.indptr.copy()), rows.shape)
    changed.eliminate_zeros()
    return changed
