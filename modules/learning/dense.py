"""Sums of rows and products of matrices in compiled code. Four results grow at once, so that additions overlap."""

import numpy as np

from ..kernels.compiler import Array, compiled
from ..kernels.lanes import LANES, load, maximum, splat, store


@compiled
def add_rows(matrix: Array, rows: Array, reads: Array, count: int, scale: float, sums: Array) -> None:
    """sums[t] += scale * matrix[rows[line, t + offset] + shift] for each (line, offset, shift) of `reads`.

    t runs up to `count`, rounded up to a multiple of four.
    """
    for t in range(0, count, 4):
        for block in range(0, matrix.shape[1], LANES):
            a = b = c = d = splat(0.0)
            for read in range(len(reads)):
                line, at, shift = rows[np.uint64(reads[read, 0])], np.uint64(t + reads[read, 1]), reads[read, 2]
                a += load(matrix, line[at] + shift, block)
                b += load(matrix, line[at + np.uint64(1)] + shift, block)
                c += load(matrix, line[at + np.uint64(2)] + shift, block)
                d += load(matrix, line[at + np.uint64(3)] + shift, block)
            for step, total in enumerate((a, b, c, d)):
                store(sums, t + step, block, load(sums, t + step, block) + total * splat(scale))


@compiled
def add_products(vectors: Array, rows: Array, matrix: Array, first: int, sums: Array) -> None:
    """sums[t] += vectors[rows[t]] @ matrix[first : first + width], as wide as the matrix is."""
    last = len(rows) - 1
    for t in range(0, len(rows), 4):
        u, v, w = min(t + 1, last), min(t + 2, last), min(t + 3, last)  # The last row may be computed several times.
        of_a, of_b, of_c, of_d = vectors[rows[t]], vectors[rows[u]], vectors[rows[v]], vectors[rows[w]]
        for block in range(0, matrix.shape[1], LANES):
            a, b, c, d = load(sums, t, block), load(sums, u, block), load(sums, v, block), load(sums, w, block)
            for i in range(vectors.shape[1]):
                factors = load(matrix, first + i, block)
                a += splat(of_a[i]) * factors
                b += splat(of_b[i]) * factors
                c += splat(of_c[i]) * factors
                d += splat(of_d[i]) * factors
            store(sums, t, block, a)
            store(sums, u, block, b)
            store(sums, v, block, c)
            store(sums, w, block, d)


@compiled
def add_outer_product(vectors: Array, row: int, errors: Array, source: int, sums: Array, first: int) -> None:
    """sums[first + i] += vectors[row, i] errors[source]"""
    for block in range(0, sums.shape[1], LANES):
        error = load(errors, source, block)
        for i in range(vectors.shape[1]):
            store(sums, first + i, block, load(sums, first + i, block) + splat(vectors[row, i]) * error)


@compiled
def output_layer(sums: Array, positions: Array, output: Array, hidden: Array, emissions: Array) -> None:
    """hidden = max(sums, 0) and emissions = hidden @ output[:-1] + output[-1]. `positions` is 0, 1, 2..."""
    for t in range(len(positions)):
        for block in range(0, sums.shape[1], LANES):
            store(hidden, t, block, maximum(load(sums, t, block), splat(0.0)))
        for block in range(0, output.shape[1], LANES):
            store(emissions, t, block, load(output, len(output) - 1, block))
    add_products(hidden, positions, output, 0, emissions)
