"""Builds a `Space` from a stream of words, by any of the methods."""

from collections.abc import Sequence
from inspect import signature
from typing import Any

import numpy as np

from ...pipeline import InputError
from ...pipeline.extras import import_extra
from ...pipeline.module import Progress
from ..kernels.compiler import Array
from .bisection import cluster, normalise
from .cooccurrence import Rows, coals, hal, ppmi, random_indexing
from .occurrences import beagle, purandare_pedersen
from .space import Space
from .word_stream import WordStream

METHODS = {"hal": hal, "coals": coals, "ri": random_indexing, "beagle": beagle, "pp": purandare_pedersen, "ppmi": ppmi}
_STOP_TERMS = 150
_BETA = 0.1


def build_space(
    stream: WordStream,
    method: str,
    sizes: Sequence[int] = (100, 500, 1000, 5000),
    dimensions: int = 100,
    svd: bool = False,
    seed: int = 0,
    progress: Progress = lambda *_: None,
    **settings: int,
) -> Space:
    """Its vectors are the rows reduced to `dimensions`. With `svd` those are clustered, and otherwise the full rows.

    `settings` are the method's `window` and `columns`.
    """
    progress("Counting contexts", 0, 0)
    if "seed" in signature(METHODS[method]).parameters:
        settings["seed"] = seed
    rows = METHODS[method](stream, **settings)
    members = np.flatnonzero(normalise(rows))
    if not len(members):
        raise InputError(f"there is too little text for {method}: no word has a context")
    progress("Reducing dimensions", 0, 0)
    vectors = _reduced(rows, dimensions, seed) if dimensions else None
    clusters, largest = {}, max(sizes, default=0)
    steps = {*sizes, *range(1, largest, max(largest // 100, 1))}
    for size, numbers in cluster(vectors if svd and dimensions else rows, members, steps, seed):
        progress("Clustering", size, largest)
        if size in sizes:
            clusters[str(size)] = numbers
    return stream.space(vectors, clusters)


def _reduced(rows: Rows, dimensions: int, seed: int) -> Array:
    extmath = import_extra("sklearn.utils.extmath", "scikit-learn", "Reducing dimensions")
    left, values, _ = extmath.randomized_svd(rows, min(dimensions, *rows.shape), n_iter=2, random_state=seed)
    vectors = np.ascontiguousarray(left * values, np.float32)
    vectors[np.einsum("ij,ij->i", vectors, vectors) < 1e-10] = 0
    normalise(vectors)
    return vectors


def build_topics(
    stream: WordStream, topics: int = 50, iterations: int = 1000, seed: int = 0, progress: Progress = lambda *_: None
) -> Space:
    """LDA by Gibbs sampling. A word's vector has the probability of each topic, and its cluster is the likeliest."""
    tomotopy = import_extra("tomotopy", "tomotopy", "LDA")
    sampler: Any = tomotopy.LDAModel(k=topics, alpha=1 / topics, eta=_BETA, seed=seed)
    sampler.optim_interval = 0
    is_content = np.array([len(name) > 1 and name[0].isalpha() for name in stream.names])
    is_content[: min(_STOP_TERMS, len(is_content) // 100)] = False
    keys = np.array([str(term) for term in range(len(is_content))], object)
    for terms in stream.documents():
        terms = terms[terms >= 0]
        if words := keys[terms[is_content[terms]]].tolist():
            sampler.add_doc(words)
    if len(sampler.docs) < 2:
        raise InputError("topics need several documents; --from paragraphs or --from lines splits a text file")
    for done in range(0, iterations, 10):
        progress("Sampling", done, iterations)
        sampler.train(min(10, iterations - done), workers=1)  # More workers would make the result differ between runs.
    joint = np.array([sampler.get_topic_word_dist(topic) for topic in range(topics)]).T
    joint *= np.maximum(sampler.get_count_by_topics(), 1)
    vectors = np.zeros((len(keys), topics), np.float32)
    vectors[list(map(int, sampler.used_vocabs))] = joint / joint.sum(1, keepdims=True)
    return stream.space(vectors, {str(topics): np.where(is_content, vectors.argmax(1), -1).astype(np.int32)})
