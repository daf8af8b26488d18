"""Scores each label at each token of a sentence, in compiled code."""

from typing import NamedTuple

import numpy as np

from ..features.base import MAX_OFFSET
from ..features.keys import pattern_keys
from ..kernels.compiler import Array, compiled, inlined
from ..kernels.hashing import look_up, make_table, prefetch_slot
from ..kernels.lanes import LANES, aligned_zeros, padded, prefetch_rows, splat, store
from ..learning.chain import Chain, Trellis, make_chain, make_trellis, normalise_locally
from ..learning.dense import add_rows, output_layer
from .model import WEIGHT_UNIT, LabelModel
from .type_cache import MAX_SEQUENCE, TypeCache, TypeScorer, find_types, make_cache, make_scorer

Spans = tuple[Array, Array]


class Tagger(NamedTuple):
    """A model laid out for the kernel. It is read-only, so threads share it."""

    scorer: TypeScorer
    pattern_table: Array
    type_reads: Array
    pattern_reads: Array
    """Both are for `add_rows`, and point into `Workspace.rows`."""
    output: Array
    is_memm: bool
    chain: Chain


class Workspace(NamedTuple):
    """What one call needs to itself."""

    cache: TypeCache
    trellis: Trellis
    types: Array
    typed: Array
    """Which tokens of the document `types` is of: the first and the stop."""
    keys: Array
    rows: Array
    """A line with each token's first row of scores, and one per pattern with that of its weights. Zeros pad each."""
    sums: Array
    """The emissions themselves, unless there is a hidden layer."""


def make_tagger(model: LabelModel) -> Tagger:
    features, plain = model.features, model.features.templates.plain
    empty, count = 2 * features.window + 1, model.group_sizes[: len(set(features.groups[:plain]))].sum()
    first_rows, weights = empty + model.first_rows(), (_padded(model.weights, empty), _padded(model.vector_weights))
    reads = [
        (line, MAX_OFFSET + offset, reach - offset)
        for line, reach in enumerate([features.window, *features.reach[plain:].tolist()])
        for offset in range(-reach, reach + 1)
    ]
    reads = np.array(reads, np.int64)
    return Tagger(
        make_scorer(features, model.lexicon, model.keys[:count], first_rows[:count], *weights),
        make_table(model.keys[count:], first_rows[count:], slots_per_entry=4),
        reads[:empty],
        reads[empty:],
        _padded(model.output),
        model.algorithm == "memm",
        make_chain(model.transitions),
    )


def _padded(matrix: Array, empty_rows: int = 0) -> Array:
    wider = aligned_zeros((empty_rows + len(matrix), padded(matrix.shape[1])), matrix.dtype)
    wider[empty_rows:, : matrix.shape[1]] = matrix
    return wider


def make_workspace(tagger: Tagger) -> Workspace:
    trellis, patterns = make_trellis(MAX_SEQUENCE, tagger.chain.labels), len(tagger.scorer.templates.patterns) - 1
    return Workspace(
        make_cache(tagger.scorer),
        trellis,
        np.zeros(MAX_SEQUENCE, np.int32),
        np.zeros(2, np.int64),
        np.zeros((patterns, MAX_SEQUENCE), np.uint64),
        np.zeros((1 + patterns, MAX_SEQUENCE + 2 * MAX_OFFSET), np.int32),
        aligned_zeros((MAX_SEQUENCE, tagger.scorer.weights.shape[1])) if len(tagger.output) else trellis.emissions,
    )


@compiled
def score(codes: Array, tokens: Spans, given: Array, first: int, stop: int, tagger: Tagger, work: Workspace) -> None:
    """Fills the emissions of the sequence of tokens from `first` up to `stop`. That of the last label is always 0.

    A document's sequences must come in order, from its first token on.
    """
    scorer, cache, length, span = tagger.scorer, work.cache, stop - first, len(tagger.type_reads)
    if first == 0 or stop > work.typed[1]:
        work.typed[0], work.typed[1] = first, first + MAX_SEQUENCE
        ahead = slice(first, first + MAX_SEQUENCE)
        find_types(codes, tokens[0][ahead], tokens[1][ahead], scorer, cache, work.types)
    types, rows = work.types[first - work.typed[0] : stop - work.typed[0]], work.rows[0, MAX_OFFSET:]
    for token in range(length):
        rows[token] = types[token] * span
        prefetch_rows(cache.part_keys, types[token], 1)
        prefetch_rows(cache.scores, rows[token], span)
        for block in range(0, cache.scores.shape[1], LANES):
            store(work.sums, token, block, splat(0.0))
    for pattern in range(len(work.keys)):
        pattern_keys(scorer.templates, pattern, cache.part_keys, types, given, first, work.keys[pattern])
        for token in range(length):
            prefetch_slot(tagger.pattern_table, work.keys[pattern, token])
    for pattern in range(len(work.keys)):
        rows = work.rows[1 + pattern, MAX_OFFSET:]
        for token in range(length):
            rows[token] = look_up(tagger.pattern_table, work.keys[pattern, token])
            prefetch_rows(scorer.weights, rows[token], 1)
    for line in range(len(work.rows)):
        for after in range(MAX_OFFSET):
            work.rows[line, np.uint64(MAX_OFFSET + length + after)] = 0
    add_rows(cache.scores, work.rows, tagger.type_reads, length, WEIGHT_UNIT, work.sums)
    add_rows(scorer.weights, work.rows, tagger.pattern_reads, length, WEIGHT_UNIT, work.sums)
    if len(tagger.output):
        output_layer(work.sums, cache.positions[:length], tagger.output, work.sums, work.trellis.emissions)
    if tagger.is_memm:
        normalise_locally(tagger.chain, work.trellis, length)


@inlined
def sequence_stop(starts: Array, first: int, sentences: Spans, edge: int) -> tuple[int, int]:
    """Where the sequence that starts at token `first` stops, and how many sentence edges are then passed.

    Tokens outside every sentence are a sequence of their own.
    """
    while edge < 2 * len(sentences[0]) and sentences[edge & 1][edge >> 1] <= starts[first]:
        edge += 1
    limit = sentences[edge & 1][edge >> 1] if edge < 2 * len(sentences[0]) else starts[-1] + 1
    stop = first + 1
    while stop < min(len(starts), first + MAX_SEQUENCE) and starts[stop] < limit:
        stop += 1
    return stop, edge
