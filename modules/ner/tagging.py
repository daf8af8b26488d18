"""The kernel that finds entities with a sequence model.

A word type's features are summed once, into a row of scores per window position, and kept in a bounded cache.
"""

import secrets
from typing import NamedTuple

import numpy as np

from ..kernels.characters import Characters, characters
from ..kernels.compiler import Array, compiled, kernel
from ..kernels.hashing import empty_table, look_up, make_table, put, slot_of, text_key, value_at
from ..kernels.lanes import LANES, aligned_zeros, load, maximum, minimum, padded, splat, store
from ..learning.chain import (
    Chain,
    Trellis,
    backward,
    fill_potentials,
    forward,
    make_chain,
    make_trellis,
    path_probability,
    viterbi,
)
from .feature_keys import Templates, pattern_keys, type_keys
from .model import WEIGHT_UNIT, SequenceModel, row_counts

MAX_SEQUENCE = 4096
"""A sentence with more tokens is tagged in pieces."""
CACHE_BYTES = 24 << 20
_LARGEST_SUM = 32767.0


class Tagger(NamedTuple):
    """A model laid out for the kernel. It is read-only, so threads share it."""

    characters: Characters
    templates: Templates
    window: int
    reach: Array
    type_table: Array
    pattern_table: Array
    """Both give a feature's first row of `weights`. The rows that "not found" leads to are zeros."""
    weights: Array
    chain: Chain
    labels: Array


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


def make_tagger(model: SequenceModel) -> Tagger:
    features, (rows, width) = model.features, model.weights.shape
    empty, sizes = 2 * features.window + 1, row_counts(features, model.column_sizes)
    weights = aligned_zeros((empty + rows, padded(width)), np.int16)
    weights[empty:, :width] = model.weights
    first_rows, plain = empty + np.cumsum(sizes) - sizes, model.column_sizes[: features.templates.plain].sum()
    return Tagger(
        characters(),
        features.templates,
        features.window,
        features.reach,
        make_table(model.keys[:plain], first_rows[:plain]),
        make_table(model.keys[plain:], first_rows[plain:], slots_per_entry=4),
        weights,
        make_chain(model.transitions, model.labels.allowed()),
        model.labels.table(),
    )


def make_workspace(tagger: Tagger) -> Workspace:
    span, width, templates = 2 * tagger.window + 1, tagger.weights.shape[1], tagger.templates
    capacity = max(CACHE_BYTES // (2 * span * width + 8 * len(templates.offsets) + 16), 2 * MAX_SEQUENCE)
    cache = TypeCache(
        np.uint64(secrets.randbits(64)),
        empty_table(capacity),
        np.zeros(1, np.int64),
        aligned_zeros((capacity * span, width), np.int16),
        aligned_zeros((capacity, len(templates.offsets)), np.uint64),
    )
    keys, rows = np.zeros(len(templates.rows), np.uint64), np.zeros(templates.plain, np.int64)
    trellis, types = make_trellis(MAX_SEQUENCE, tagger.chain.labels), np.zeros(MAX_SEQUENCE, np.int32)
    return Workspace(
        cache, trellis, types, keys, rows, np.zeros((len(templates.patterns) - 1, MAX_SEQUENCE), np.uint64)
    )


@compiled
def _analyse(codes: Array, start: int, end: int, tagger: Tagger, work: Workspace, type: int) -> None:
    """Fills a new type's place in the cache."""
    cache, plain, span = work.cache, tagger.templates.plain, 2 * tagger.window + 1
    type_keys(codes, start, end, tagger.characters, tagger.templates, work.keys)
    for part in range(cache.part_keys.shape[1]):
        cache.part_keys[type, part] = work.keys[plain + part]
    for template in range(plain):
        work.rows[template] = look_up(tagger.type_table, work.keys[template])
    for position in range(span):
        for block in range(0, cache.scores.shape[1], LANES):
            total, offset = splat(0.0), position - tagger.window
            for template in range(plain):
                if abs(offset) <= tagger.reach[template]:
                    total += load(tagger.weights, work.rows[template] + offset + tagger.reach[template], block)
            total = minimum(maximum(total, splat(-_LARGEST_SUM)), splat(_LARGEST_SUM))
            store(cache.scores, type * span + position, block, total)


@compiled
def _find_types(codes: Array, starts: Array, ends: Array, tagger: Tagger, work: Workspace) -> None:
    cache = work.cache
    if cache.size[0] + len(starts) >= len(cache.part_keys):
        cache.table[:] = 0
        cache.size[0] = 0
    for token in range(len(starts)):
        key = text_key(codes, starts[token], ends[token], cache.seed)
        slot = slot_of(cache.table, key)
        type = value_at(cache.table, slot)
        if type == 0:
            cache.size[0] = type = cache.size[0] + 1
            put(cache.table, slot, key, type)
            _analyse(codes, starts[token], ends[token], tagger, work, type)
        work.types[token] = type


@compiled
def _score(tagger: Tagger, work: Workspace, length: int) -> None:
    """Fills the emissions. That of O, the last label, is always 0."""
    window, cache, types, emissions = tagger.window, work.cache, work.types[:length], work.trellis.emissions
    patterns, rows = len(tagger.templates.patterns) - 1, work.pattern_rows
    # Short loops of their own let the processor wait for several look-ups at once.
    for pattern in range(patterns):
        pattern_keys(tagger.templates, pattern, cache.part_keys, types, rows[pattern])
        for token in range(length):
            rows[pattern, token] = look_up(tagger.pattern_table, rows[pattern, token])
    for block in range(0, cache.scores.shape[1], LANES):
        for token in range(length):
            total = splat(0.0)
            for other in range(max(token - window, 0), min(token + window + 1, length)):
                total += load(cache.scores, types[np.uint64(other)] * (2 * window + 1) + token - other + window, block)
            for pattern in range(patterns):
                total += load(tagger.weights, rows[pattern, token], block)
            store(emissions, token, block, total * splat(WEIGHT_UNIT))


@compiled
def _read_entities(tagger: Tagger, trellis: Trellis, starts: Array, ends: Array, found: Array) -> int:
    """Writes the path's entities as rows of (type, start, end, confidence in 1/10,000), and returns their number."""
    chain, path, length = tagger.chain, trellis.path, len(starts)
    outside, first, stop = chain.labels - 1, 0, length
    while first < length and path[first] == outside:
        first += 1
    if first == length:
        return 0
    while path[stop - 1] == outside:
        stop -= 1
    fill_potentials(chain, trellis, length)
    forward(chain, trellis, min(stop + 1, length))
    backward(chain, trellis, first, length)
    count = 0
    while first < stop:
        last, type = first, tagger.labels[path[first], 0]
        if type >= 0:
            while last + 1 < stop and path[last + 1] != outside and tagger.labels[path[last + 1], 0] < 0:
                last += 1
            confidence = path_probability(chain, trellis, first, last, path[last])
            longer = tagger.labels[path[last], 1]
            if longer >= 0 and last + 1 < length:
                confidence -= path_probability(chain, trellis, first, last + 1, longer)
            found[count, 0], found[count, 1], found[count, 2] = type, starts[first], ends[last]
            found[count, 3] = np.int32(min(max(confidence, 0.0), 1.0) * 10_000 + 0.5)
            count += 1
        first = last + 1
    return count


@kernel
def find_entities(
    codes: Array,
    tokens: tuple[Array, Array],
    sentences: tuple[Array, Array],
    tagger: Tagger,
    work: Workspace,
    found: Array,
) -> int:
    """Fills `found` as `_read_entities` does. Tokens outside every sentence are tagged as a sentence of their own."""
    starts, ends = tokens
    count = first = edge = 0
    while first < len(starts):
        while edge < 2 * len(sentences[0]) and sentences[edge & 1][edge >> 1] <= starts[first]:
            edge += 1
        limit = sentences[edge & 1][edge >> 1] if edge < 2 * len(sentences[0]) else len(codes) + 1
        stop = first + 1
        while stop < min(len(starts), first + MAX_SEQUENCE) and starts[stop] < limit:
            stop += 1
        _find_types(codes, starts[first:stop], ends[first:stop], tagger, work)
        _score(tagger, work, stop - first)
        viterbi(tagger.chain, work.trellis, stop - first)
        count += _read_entities(tagger, work.trellis, starts[first:stop], ends[first:stop], found[count:])
        first = stop
    return count
