"""The spaces that look at each occurrence of a term on its own: BEAGLE, and Purandare and Pedersen's."""

from itertools import islice

import numpy as np
from scipy import sparse

from ..kernels.compiler import Array, inlined, kernel
from .bisection import bisections, normalise
from .cooccurrence import Rows, preceding, significant
from .word_stream import DOCUMENT_END, SENTENCE_END, WordStream

_BEAGLE_SAMPLE, _SENSE_SAMPLE = 1000, 100
_STOP_TERMS = 100
_SENSES, _SENSE_WINDOW = 3, 20


def sample(stream: WordStream, most: int) -> tuple[Array, Array]:
    """Evenly spaced places of each term: those of term t are `places[bounds[t]:bounds[t + 1]]`."""
    bounds = np.append(0, np.cumsum(np.minimum(stream.counts, most)))
    places = np.empty(bounds[-1], np.int64)
    _sample(stream.terms, stream.counts, np.zeros_like(stream.counts), bounds, places)
    return bounds, places


@kernel
def _sample(terms: Array, counts: Array, seen: Array, bounds: Array, places: Array) -> None:
    for place in range(len(terms)):
        term = terms[place]
        if term >= 0:
            places[bounds[term] + seen[term] * (bounds[term + 1] - bounds[term]) // counts[term]] = place
            seen[term] += 1


def beagle(stream: WordStream, window: int = 5, columns: int = 1024, seed: int = 0) -> Rows:
    """A context vector, the sum of the neighbours' Gaussian index vectors, plus an order vector: the sum over each
    n-gram around the term, up to `window` long, of the circular convolution of its words' index vectors.

    Vectors are held as their Fourier transforms, where a convolution is a product and cosines are the same. Rotating
    a transform by the word's distance makes order count.
    """
    random, size = np.random.default_rng(seed), len(stream.counts)
    index = random.standard_normal((size, 2, max(columns // 2, 1)), np.float32)
    index *= np.float32(0.5**0.5)
    wrapped = index.take(np.arange(index.shape[2] + 2 * window), 2, mode="wrap")
    context, order = index, np.zeros_like(index)
    context[:] = 0
    stop_terms = min(_STOP_TERMS, size // 100)
    work = np.zeros((2, window, *index.shape[1:]), np.float32)
    _encode(stream.terms, *sample(stream, _BEAGLE_SAMPLE), wrapped, stop_terms, work, context, order)
    context, order = context.reshape(size, -1), order.reshape(size, -1)
    normalise(context)
    normalise(order)
    context += order
    return context


@kernel
def _encode(
    terms: Array, bounds: Array, places: Array, index: Array, stop_terms: int, work: Array, context: Array, order: Array
) -> None:
    window, width = work.shape[1], work.shape[3]
    work[:, 0, 0] = 1
    for term in range(len(bounds) - 1):
        for place in places[bounds[term] : bounds[term + 1]]:
            # work[side, n] becomes the convolution of the n nearest words on that side, or zero if one is missing.
            for side in range(2):
                work[side, 1:] = 0
                for distance in range(1, window + 1):
                    at = place + (2 * side - 1) * distance
                    if at < 0 or terms[at] <= SENTENCE_END:
                        break
                    if terms[at] >= stop_terms:
                        _add_product(context[term], work[0, 0], index[terms[at]], 0, width)
                    if terms[at] >= 0 and distance < window:
                        rotation = side * window + distance
                        _add_product(work[side, distance], work[side, distance - 1], index[terms[at]], rotation, width)
            for length in range(1, window):
                for left in range(length + 1):
                    _add_product(order[term], work[0, left], work[1, length - left], 0, width)


@inlined
def _add_product(total: Array, first: Array, second: Array, rotation: int, width: int) -> None:
    """Of complex vectors, whose two rows are the real and the imaginary parts."""
    real, imaginary = second[0, rotation:], second[1, rotation:]
    for at in range(width):
        total[0, at] += first[0, at] * real[at] - first[1, at] * imaginary[at]
    for at in range(width):
        total[1, at] += first[0, at] * imaginary[at] + first[1, at] * real[at]


def purandare_pedersen(stream: WordStream, window: int = 5, columns: int = 50_000, seed: int = 0) -> Rows:
    """A term's features are the words within `window`, and the bigrams, that it is significantly tied to. Its wide
    contexts, as vectors of those features, are clustered into senses, and its row is the sum of their centroids."""
    random, columns = np.random.default_rng(seed), min(columns, len(stream.counts))
    near, bigrams = preceding(stream, [1] * window), significant(preceding(stream, [1]))
    blocks = (significant((near + near.T).tocsr()), bigrams, bigrams.T.tocsr())
    rows: Rows = sparse.hstack([block[:, :columns] for block in blocks], "csr")
    rows.sort_indices()
    bounds, places = sample(stream, _SENSE_SAMPLE)
    for term in np.flatnonzero(np.diff(rows.indptr)).tolist():
        cells = slice(rows.indptr[term], rows.indptr[term + 1])
        contexts = np.zeros((bounds[term + 1] - bounds[term], cells.stop - cells.start), np.float32)
        features = rows.indices[cells].astype(np.int64)
        _fill_contexts(stream.terms, places[bounds[term] : bounds[term + 1]], features, columns, contexts)
        *_, senses = islice(bisections(contexts, np.flatnonzero(normalise(contexts)), random, trials=1), _SENSES)
        centroids = (senses == np.arange(_SENSES)[:, None]).astype(np.float32) @ contexts
        normalise(centroids)
        rows.data[cells] = centroids.sum(0)
    rows.eliminate_zeros()
    return rows


@kernel
def _fill_contexts(terms: Array, places: Array, features: Array, columns: int, contexts: Array) -> None:
    for row in range(len(places)):
        for side in range(2):
            for distance in range(1, _SENSE_WINDOW + 1):
                at = places[row] + (2 * side - 1) * distance
                if at < 0 or terms[at] == DOCUMENT_END:
                    break
                if 0 <= terms[at] < columns:
                    _count(contexts[row], features, terms[at])
                    if distance == 1:
                        _count(contexts[row], features, (1 + side) * columns + terms[at])


@inlined
def _count(context: Array, features: Array, feature: int) -> None:
    low, high = 0, len(features) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if features[middle] < feature else (low, middle)
    if features[low] == feature:
        context[low] += 1
