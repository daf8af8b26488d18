"""Products of vectors and matrices in compiled code, for word vectors and the hidden layer."""

from ..kernels.compiler import Array, compiled
from ..kernels.lanes import LANES, load, maximum, splat, store


@compiled
def add_product(vectors: Array, row: int, matrix: Array, first: int, sums: Array, target: int) -> None:
    """sums[target] += vectors[row] @ matrix[first : first + width], as wide as the matrix is."""
    for block in range(0, matrix.shape[1], LANES):
        a, b, c, d = load(sums, target, block), splat(0.0), splat(0.0), splat(0.0)  # So that additions overlap.
        for i in range(0, vectors.shape[1], 4):
            a += splat(vectors[row, i]) * load(matrix, first + i, block)
            b += splat(vectors[row, i + 1]) * load(matrix, first + i + 1, block)
            c += splat(vectors[row, i + 2]) * load(matrix, first + i + 2, block)
            d += splat(vectors[row, i + 3]) * load(matrix, first + i + 3, block)
        store(sums, target, block, a + b + (c + d))


@compiled
def add_outer_product(vectors: Array, row: int, errors: Array, source: int, sums: Array, first: int) -> None:
    """sums[first + i] += vectors[row, i] errors[source]"""
    for block in range(0, sums.shape[1], LANES):
        error = load(errors, source, block)
        for i in range(vectors.shape[1]):
            store(sums, first + i, block, load(sums, first + i, block) + splat(vectors[row, i]) * error)


@compiled
def output_layer(sums: Array, length: int, output: Array, hidden: Array, emissions: Array) -> None:
    """hidden = max(sums, 0) and emissions = hidden @ output[:-1] + output[-1]"""
    for t in range(length):
        for block in range(0, sums.shape[1], LANES):
            store(hidden, t, block, maximum(load(sums, t, block), splat(0.0)))
        for block in range(0, output.shape[1], LANES):
            store(emissions, t, block, load(output, len(output) - 1, block))
        add_product(hidden, t, output, 0, emissions, t)
