"""Scores each label at each token of a sentence, in compiled code.

A word type's features are summed once, into a row of scores per window position, and kept in a bounded cache.
"""

import secrets
from typing import NamedTuple

import numpy as np

from ..features.keys import Templates, pattern_keys, type_keys
from ..features.lexicon import Lexicon, dimensions, word_vector
from ..kernels.characters import Characters, characters
from ..kernels.compiler import Array, compiled, inlined
from ..kernels.hashing import Key, empty_table, look_up, make_table, put, slot_of, text_key, value_at
from ..kernels.lanes import LANES, aligned_zeros, load, maximum, minimum, padded, prefetch, splat, store
from ..learning.chain import Chain, Trellis, make_chain, make_trellis, normalise_locally
from ..learning.dense import add_product, output_layer
from .model import WEIGHT_UNIT, LabelModel

MAX_SEQUENCE = 4096
"""A sentence with more tokens is tagged in pieces."""
CACHE_BYTES = 24 << 20
"""For each 16 columns of weights."""

Spans = tuple[Array, Array]


class Tagger(NamedTuple):
    """A model laid out for the kernel. It is read-only, so threads share it."""

    characters: Characters
    templates: Templates
    lexicon: Lexicon
    window: int
    reach: Array
    narrow_patterns: int
    """How many of the patterns only their own token sees. They come first."""
    type_table: Array
    pattern_table: Array
    """Both give a feature's first row of `weights`. The rows that "not found" leads to are zeros."""
    weights: Array
    largest_sum: float
    vector_reach: int
    vector_weights: Array
    output: Array
    is_memm: bool
    chain: Chain


class TypeCache(NamedTuple):
    """Types are numbered from 1. When it is full, it starts again."""

    seed: np.uint64
    """Random, so that no text can be crafted to collide with a word of someone else's."""
    table: Array
    size: Array
    scores: Array
    part_keys: Array


class Workspace(NamedTuple):
    """What one call needs to itself."""

    cache: TypeCache
    trellis: Trellis
    types: Array
    keys: Array
    rows: Array
    pattern_rows: Array
    vector: Array
    type_sums: Array
    text_keys: Array
    sums: Array
    """The emissions themselves, unless there is a hidden layer."""


def make_tagger(model: LabelModel) -> Tagger:
    features, plain = model.features, model.features.templates.plain
    empty, type_keys = 2 * features.window + 1, model.group_sizes[: len(set(features.groups[:plain]))].sum()
    first_rows = empty + model.first_rows()
    return Tagger(
        characters(),
        features.templates,
        model.lexicon,
        features.window,
        features.reach,
        int((features.reach[plain:] == 0).sum()),
        make_table(model.keys[:type_keys], first_rows[:type_keys]),
        make_table(model.keys[type_keys:], first_rows[type_keys:], slots_per_entry=4),
        _padded(model.weights, empty),
        32767.0 if model.weights.dtype == np.int16 else np.inf,
        features.dense_reach,
        _padded(model.vector_weights),
        _padded(model.output),
        model.algorithm == "memm",
        make_chain(model.transitions),
    )


def _padded(matrix: Array, empty_rows: int = 0) -> Array:
    wider = aligned_zeros((empty_rows + len(matrix), padded(matrix.shape[1])), matrix.dtype)
    wider[empty_rows:, : matrix.shape[1]] = matrix
    return wider


def make_workspace(tagger: Tagger) -> Workspace:
    span, width, templates = 2 * tagger.window + 1, tagger.weights.shape[1], tagger.templates
    budget = CACHE_BYTES * min(width // LANES, 3)
    capacity = max(budget // (2 * span * width + 8 * len(templates.offsets) + 16), 2 * MAX_SEQUENCE)
    cache = TypeCache(
        np.uint64(secrets.randbits(64)),
        empty_table(capacity),
        np.zeros(1, np.int64),
        aligned_zeros((capacity * span, width), tagger.weights.dtype),
        aligned_zeros((capacity, len(templates.offsets)), np.uint64),
    )
    trellis = make_trellis(MAX_SEQUENCE, tagger.chain.labels)
    return Workspace(
        cache,
        trellis,
        np.zeros(MAX_SEQUENCE, np.int32),
        np.zeros(len(templates.rows), np.uint64),
        np.zeros((templates.plain + 1, 2), np.int64),
        np.zeros((len(templates.patterns) - 1, MAX_SEQUENCE), np.uint64),
        aligned_zeros((1, dimensions(tagger.lexicon))),
        aligned_zeros((span, width)),
        np.zeros(MAX_SEQUENCE, np.uint64),
        aligned_zeros((MAX_SEQUENCE, width)) if len(tagger.output) else trellis.emissions,
    )


@inlined
def _prefetch_slot(table: Array, key: Key) -> None:
    prefetch(table, np.int64(key & np.uint64(len(table) - 1)))


@inlined
def _prefetch_rows(matrix: Array, first: Key, count: int) -> None:
    for item in range(first * matrix.shape[1], (first + count) * matrix.shape[1], 2 * LANES):
        prefetch(matrix, item)


@compiled
def _analyse(codes: Array, start: int, end: int, tagger: Tagger, work: Workspace, type: int) -> None:
    """Fills a new type's place in the cache."""
    cache, plain, window, sums = work.cache, tagger.templates.plain, tagger.window, work.type_sums
    listed = type_keys(codes, start, end, tagger.characters, tagger.templates, tagger.lexicon, work.keys)
    for template in range(plain):
        _prefetch_slot(tagger.type_table, work.keys[template])
    for part in range(cache.part_keys.shape[1]):
        cache.part_keys[type, part] = work.keys[plain + part]
    if work.vector.shape[1]:
        word_vector(codes, start, end, tagger.characters, tagger.lexicon, listed, work.vector)
    found = 0
    for template in range(plain):
        row = look_up(tagger.type_table, work.keys[template])
        work.rows[found, 0], work.rows[found, 1] = row, tagger.reach[template]
        _prefetch_rows(tagger.weights, row, 2 * tagger.reach[template] + 1)
        found += row != 0
    for seer in range(2 * tagger.vector_reach + 1 if work.vector.shape[1] else 0):
        first, position = seer * work.vector.shape[1], seer - tagger.vector_reach + window
        add_product(work.vector, 0, tagger.vector_weights, first, sums, position)
    for block in range(0, sums.shape[1], LANES):
        for feature in range(found):
            row, reach = work.rows[feature, 0], work.rows[feature, 1]
            for seer in range(2 * reach + 1):
                position = window - reach + seer
                store(sums, position, block, load(sums, position, block) + load(tagger.weights, row + seer, block))
        for position in range(2 * window + 1):
            total = minimum(maximum(load(sums, position, block), splat(-tagger.largest_sum)), splat(tagger.largest_sum))
            store(cache.scores, type * (2 * window + 1) + position, block, total)
            store(sums, position, block, splat(0.0))


@compiled
def _find_types(codes: Array, starts: Array, ends: Array, tagger: Tagger, work: Workspace) -> None:
    cache, span = work.cache, 2 * tagger.window + 1
    if cache.size[0] + len(starts) >= len(cache.part_keys):
        cache.table[:] = 0
        cache.size[0] = 0
    for token in range(len(starts)):
        work.text_keys[token] = text_key(codes, starts[token], ends[token], cache.seed)
        _prefetch_slot(cache.table, work.text_keys[token])
    for token in range(len(starts)):
        slot = slot_of(cache.table, work.text_keys[token])
        type = value_at(cache.table, slot)
        if type == 0:
            cache.size[0] = type = cache.size[0] + 1
            put(cache.table, slot, work.text_keys[token], type)
            _analyse(codes, starts[token], ends[token], tagger, work, type)
        work.types[token] = type
        _prefetch_rows(cache.part_keys, type, 1)
        _prefetch_rows(cache.scores, type * span, span)


@compiled
def score(codes: Array, tokens: Spans, given: Array, first: int, stop: int, tagger: Tagger, work: Workspace) -> None:
    """Fills the emissions of the sequence of tokens from `first` up to `stop`. That of the last label is always 0."""
    _find_types(codes, tokens[0][first:stop], tokens[1][first:stop], tagger, work)
    window, cache, length = tagger.window, work.cache, stop - first
    patterns, rows, types = len(tagger.templates.patterns) - 1, work.pattern_rows, work.types[:length]
    # Prefetching, in loops of their own, lets the processor wait for many look-ups at once.
    for pattern in range(patterns):
        pattern_keys(tagger.templates, pattern, cache.part_keys, types, given, first, rows[pattern])
        for token in range(length):
            _prefetch_slot(tagger.pattern_table, rows[pattern, token])
    for pattern in range(patterns):
        for token in range(length):
            rows[pattern, token] = look_up(tagger.pattern_table, rows[pattern, token])
            _prefetch_rows(tagger.weights, np.int64(rows[pattern, token]), 1)
    for block in range(0, cache.scores.shape[1], LANES):
        for token in range(length):
            total = splat(0.0)
            for other in range(max(token - window, 0), min(token + window + 1, length)):
                total += load(cache.scores, types[np.uint64(other)] * (2 * window + 1) + token - other + window, block)
            for pattern in range(tagger.narrow_patterns):
                total += load(tagger.weights, rows[pattern, token], block)
            for pattern in range(tagger.narrow_patterns, patterns):
                reach = tagger.reach[tagger.templates.plain + pattern]
                for other in range(max(token - reach, 0), min(token + reach + 1, length)):
                    total += load(tagger.weights, np.int64(rows[pattern, other]) + token - other + reach, block)
            store(work.sums, token, block, total * splat(WEIGHT_UNIT))
    if len(tagger.output):
        output_layer(work.sums, length, tagger.output, work.sums, work.trellis.emissions)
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
