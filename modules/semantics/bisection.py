"""Repeated bisection (Zhao and Karypis, 2002): clustering by cosine, from the top down."""

import heapq
from collections.abc import Iterable, Iterator

import numpy as np
from scipy import sparse

from ..kernels.compiler import Array
from .cooccurrence import Rows

_ROUNDS = 12


def normalise(rows: Rows) -> Array:
    """Scales rows to unit length in place, and returns which of them are not zero."""
    if sparse.issparse(rows):
        lengths = np.sqrt(rows.power(2).sum(1))
        rows.data /= np.repeat(np.maximum(lengths, 1e-30), np.diff(rows.indptr))
    else:
        lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
        rows /= np.maximum(lengths, 1e-30)[:, None]
    return lengths > 0


def bisections(rows: Rows, members: Array, random: np.random.Generator, trials: int = 2) -> Iterator[Array]:
    """Of unit rows, the cluster numbers: first with one cluster, then after each split. It is always the same array.

    The split made next is the one that most raises the sum of the rows' cosines to their centroids. Rows that are not
    among `members` get -1. It stops when no cluster has rows that differ.
    """
    numbers = np.full(rows.shape[0], -1, np.int32)
    numbers[members] = 0
    waiting: list[tuple[float, int, Array, Array]] = []
    new, count = [(0, members)], 1
    while True:
        yield numbers
        for number, members in new:
            if len(members) > 1:
                own = rows[members]
                gain, side = max((_split(own, random) for _ in range(trials)), key=lambda split: split[0])
                if gain > 0:
                    heapq.heappush(waiting, (-gain, number, members[~side], members[side]))
        if not waiting:
            return
        _, number, staying, leaving = heapq.heappop(waiting)
        numbers[leaving] = count
        new, count = [(number, staying), (count, leaving)], count + 1


def cluster(rows: Rows, members: Array, sizes: Iterable[int], seed: int = 0) -> Iterator[tuple[int, Array]]:
    """Each size, rising, with its clustering. Larger ones refine smaller ones."""
    steps = bisections(rows, members, np.random.default_rng(seed))
    numbers, reached = next(steps), 1
    for size in sorted(set(sizes)):
        while reached < size and next(steps, None) is not None:
            reached += 1
        yield size, numbers.copy()


def _split(rows: Rows, random: np.random.Generator) -> tuple[float, Array]:
    """Two-means, from a random row and one that is unlike it."""
    size, columns = rows.shape[0], rows.T
    whole = columns @ np.ones(size, np.float32)
    first = columns @ (np.arange(size) == random.integers(size)).astype(np.float32)
    distances = np.cumsum(np.maximum(1 - rows @ first - 1e-5, 0))
    side = np.arange(size) == np.searchsorted(distances, random.random() * distances[-1], "right")
    centroids = columns @ side.astype(np.float32), first
    for _ in range(_ROUNDS):
        before, side = side, rows @ (_unit(centroids[0]) - _unit(centroids[1])) > 0
        part = columns @ side.astype(np.float32)
        centroids = part, whole - part
        if np.count_nonzero(side != before) <= size // 500:
            break
    if distances[-1] == 0 or side.all() or not side.any():
        return 0.0, side
    return float(np.linalg.norm(centroids[0]) + np.linalg.norm(centroids[1]) - np.linalg.norm(whole)), side


def _unit(vector: Array) -> Array:
    return vector / max(float(vector @ vector) ** 0.5, 1e-30)
