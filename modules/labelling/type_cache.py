"""Sums a word type's features once, into a row of scores per window position, and keeps them in a bounded cache.

Most of the time goes in waiting for memory. So each step runs over many words, and prefetches what the next one reads.
"""

import secrets
from typing import NamedTuple

import numpy as np

from ..features.feature_set import Features
from ..features.keys import Templates, type_keys
from ..features.lexicon import PIECE_ROOM, Lexicon, dimensions, find_pieces, word_vector
from ..kernels.characters import Characters, characters
from ..kernels.compiler import Array, compiled, inlined
from ..kernels.hashing import (
    Key,
    empty_table,
    finish,
    folded_key,
    look_up,
    make_table,
    prefetch_slot,
    put,
    slot_of,
    text_key,
    value_at,
)
from ..kernels.lanes import LANES, aligned_zeros, load, maximum, minimum, prefetch_rows, splat, store, whole_dot
from ..learning.dense import add_products, add_rows

MAX_SEQUENCE = 4096
"""The most tokens that are typed at once. A sentence with more is tagged in pieces."""
CACHE_BYTES = 24 << 20
"""For each 16 columns of weights, up to 48."""
_BATCH = 16


class TypeScorer(NamedTuple):
    """What a model knows about word types. It is read-only, so threads share it."""

    characters: Characters
    templates: Templates
    lexicon: Lexicon
    table: Array
    """Gives a feature's first row of `weights`. The rows that "not found" leads to are zeros."""
    weights: Array
    reach: Array
    reads: Array
    """For `add_rows`. Those of window position p are from read_bounds[p] up to read_bounds[p + 1]."""
    read_bounds: Array
    largest_sum: float
    vector_reach: int
    vector_weights: Array


class TypeCache(NamedTuple):
    """Types are numbered from 1, and type 0 has only zeros. When it is full, it starts again."""

    seeds: Array
    """Random, so that no text can be crafted to collide with a word of someone else's."""
    table: Array
    size: Array
    scores: Array
    """A type has a row for each window position."""
    part_keys: Array
    text_keys: Array
    """The rest is room for one call."""
    new_tokens: Array
    keys: Array
    rows: Array
    listed: Array
    pieces: Array
    vectors: Array
    sums: Array
    positions: Array


def make_scorer(
    features: Features, lexicon: Lexicon, keys: Array, first_rows: Array, weights: Array, vector_weights: Array
) -> TypeScorer:
    reach, window = features.reach[: features.templates.plain], features.window
    reads = [
        [(template, 0, own + offset) for template, own in enumerate(reach.tolist()) if own >= abs(offset)]
        for offset in range(-window, window + 1)
    ]
    return TypeScorer(
        characters(),
        features.templates,
        lexicon,
        make_table(keys, first_rows, slots_per_entry=4),
        weights,
        reach,
        np.array([read for own in reads for read in own], np.int64).reshape(-1, 3),
        np.cumsum([0, *map(len, reads)], dtype=np.int64),
        32767.0 if weights.dtype == np.int16 else np.inf,
        features.dense_reach,
        vector_weights,
    )


def make_cache(scorer: TypeScorer) -> TypeCache:
    span, width, templates = len(scorer.read_bounds) - 1, scorer.weights.shape[1], scorer.templates
    budget = CACHE_BYTES * min(width // LANES, 3)
    capacity = max(budget // (2 * span * width + 8 * len(templates.offsets) + 16), 2 * MAX_SEQUENCE)
    return TypeCache(
        np.array([secrets.randbits(64) | 1 for _ in range(LANES + 1)], np.uint64),
        empty_table(capacity),
        np.zeros(1, np.int64),
        aligned_zeros((capacity * span, width), scorer.weights.dtype),
        aligned_zeros((capacity, len(templates.offsets)), np.uint64),
        np.zeros(MAX_SEQUENCE, np.uint64),
        np.zeros(MAX_SEQUENCE, np.int32),
        np.zeros((_BATCH, len(templates.rows)), np.uint64),
        np.zeros((templates.plain, _BATCH), np.int32),
        np.zeros((_BATCH, 2), np.int64),
        np.zeros((_BATCH, PIECE_ROOM), np.uint64),
        aligned_zeros((_BATCH, dimensions(scorer.lexicon))),
        aligned_zeros((span, _BATCH, width)),
        np.arange(MAX_SEQUENCE, dtype=np.int32),
    )


@compiled
def find_types(codes: Array, starts: Array, ends: Array, scorer: TypeScorer, cache: TypeCache, types: Array) -> None:
    """Fills `types` with those of the tokens. They stay valid until the next call."""
    if cache.size[0] + len(starts) >= len(cache.part_keys):
        cache.table[:] = 0
        cache.size[0] = 0
    for token in range(len(starts)):
        cache.text_keys[token] = _word_key(codes, starts[token], ends[token], cache.seeds)
        prefetch_slot(cache.table, cache.text_keys[token])
    known, new = cache.size[0], 0
    for token in range(len(starts)):
        slot = slot_of(cache.table, cache.text_keys[token])
        if cache.table[slot] == 0:
            cache.new_tokens[new] = token
            new += 1
            put(cache.table, slot, cache.text_keys[token], known + new)
        types[token] = value_at(cache.table, slot)
    cache.size[0] = known + new
    for first in range(0, new, _BATCH):
        tokens = cache.new_tokens[first : min(first + _BATCH, new)]
        _find_features(codes, starts, ends, tokens, scorer, cache, known + 1 + first)
        _sum_features(len(tokens), scorer, cache, known + 1 + first)


@inlined
def _word_key(codes: Array, start: int, end: int, seeds: Array) -> Key:
    """Most words need no loop, whose end the processor could not foresee."""
    state = np.uint64(end - start) * seeds[LANES]
    if end - start > LANES:
        return text_key(codes, start, end, state)
    if start + LANES <= len(codes):
        return finish(state + whole_dot(codes, start, end - start, seeds))
    for at in range(start, end):
        state += codes[at] * seeds[at - start]
    return finish(state)


@compiled
def _find_features(
    codes: Array, starts: Array, ends: Array, tokens: Array, scorer: TypeScorer, cache: TypeCache, first_type: int
) -> None:
    """Fills `rows` and `vectors` for a batch of new words, and keeps their parts of patterns."""
    lexicon, plain, keys = scorer.lexicon, scorer.templates.plain, cache.keys
    if len(lexicon.values) > 1:
        for word in range(len(tokens)):
            keys[word, 0] = folded_key(codes, starts[tokens[word]], ends[tokens[word]], scorer.characters.folds)
            prefetch_slot(lexicon.lower, keys[word, 0])
        for word in range(len(tokens)):
            prefetch_rows(lexicon.values, look_up(lexicon.lower, keys[word, 0]), 2)
    for word in range(len(tokens)):
        start, end = starts[tokens[word]], ends[tokens[word]]
        listed = type_keys(codes, start, end, scorer.characters, scorer.templates, lexicon, keys[word])
        cache.listed[word, 0], cache.listed[word, 1] = listed
        for template in range(plain):
            prefetch_slot(scorer.table, keys[word, template])
        for part in range(cache.part_keys.shape[1]):
            cache.part_keys[first_type + word, part] = keys[word, plain + part]
        if lexicon.piece_vectors.shape[1]:
            find_pieces(codes, start, end, scorer.characters, lexicon, cache.pieces[word])
    for template in range(plain):
        for word in range(len(tokens)):
            cache.rows[template, word] = row = look_up(scorer.table, keys[word, template])
            prefetch_rows(scorer.weights, row, 2 * scorer.reach[template] + 1)
    for word in range(len(tokens) if cache.vectors.shape[1] else 0):
        word_vector(lexicon, cache.listed[word], cache.pieces[word], cache.vectors[word:])


@compiled
def _sum_features(count: int, scorer: TypeScorer, cache: TypeCache, first_type: int) -> None:
    span, width, bounds, limit = len(cache.sums), cache.vectors.shape[1], scorer.read_bounds, scorer.largest_sum
    prefetch_rows(cache.scores, first_type * span, count * span)
    for seer in range(2 * scorer.vector_reach + 1 if width else 0):
        sums = cache.sums[span // 2 - scorer.vector_reach + seer]
        add_products(cache.vectors, cache.positions[:count], scorer.vector_weights, seer * width, sums)
    for position in range(span):
        sums = cache.sums[position]
        add_rows(scorer.weights, cache.rows, scorer.reads[bounds[position] : bounds[position + 1]], count, 1.0, sums)
        for block in range(0, sums.shape[1], LANES):
            for word in range(count):
                total = minimum(maximum(load(sums, word, block), splat(-limit)), splat(limit))
                store(cache.scores, (first_type + word) * span + position, block, total)
            for word in range(_BATCH):
                store(sums, word, block, splat(0.0))
