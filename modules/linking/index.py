"""Finds the few names of a list that are worth comparing with a mention.

A name has keys: its trigrams, its words' starts, pairs of those, and its initials. A search counts votes from the
mention's rarest keys first and stops after a few thousand votes at most, so its cost barely grows with the list.
"""

from math import isqrt, log
from typing import Any, NamedTuple

import numpy as np

from ..kernels.compiler import Array, compiled, inlined, kernel
from ..kernels.hashing import SEED, extend, finish, text_key
from .lexicon import GENERIC
from .names import INITIALS, LIGHT, MAX_LETTERS, MAX_WORDS, Names, Record, initials_key, is_acronym

MAX_KEYS = MAX_LETTERS + 8 * MAX_WORDS
_TRIGRAM, _START, _WORD, _PAIR, _INITIAL, _WHOLE, _ACRONYM, _SPELT_OUT = range(8)
_WORTH = np.array([1.0, 2.0, 1.5, 2.0, 1.5, 3.0, 8.0, 8.0], np.float32)
_KIND_BITS = 3
_LEAST_SHARE = 4.5


class Index(NamedTuple):
    starts: Array
    """The names with a key are `names[starts[bucket] : starts[bucket + 1]]`."""
    names: Array
    discounts: Array
    """By name: what a vote for it is worth. A long name has more keys, so more of them match by chance."""


class Search(NamedTuple):
    """Scratch space for one search at a time, and its result."""

    keys: Array
    votes: Array
    """By name, and 0 between searches."""
    voted: Array
    found: Array
    strengths: Array
    least_share: float
    """Of the best name's votes, which a name must have to be found."""


def make_search(index: Index, candidates: int) -> Search:
    most_votes = candidates * min(30 + isqrt(len(index.discounts)) // 4, 300)
    votes, voted = np.zeros(len(index.discounts), np.float32), np.zeros(most_votes + 1, np.int32)
    return Search(
        np.zeros(MAX_KEYS, np.int64),
        votes,
        voted,
        np.zeros(candidates, np.int32),
        np.zeros(candidates),
        _LEAST_SHARE / max(candidates, 12),
    )


def build_index(names: Names) -> Index:
    buckets = 1 << min(max((32 * len(names.heads)).bit_length(), 14), 24)
    starts, discounts = np.zeros(buckets + 1, np.int32), np.zeros(len(names.heads), np.float32)
    keys = np.zeros(MAX_KEYS, np.int64)
    _file_names(names, Index(starts, np.zeros(0, np.int32), discounts), keys)
    np.cumsum(starts, out=starts)
    index = Index(starts, np.zeros(starts[-1], np.int32), discounts)
    if len(index.names):
        _file_names(names, index, keys)
    return index


@kernel
def _file_names(names: Names, index: Index, keys: Array) -> None:
    """Counts each bucket's names or, once `starts` holds the buckets' ends, fills them from the back."""
    for number in range(len(names.heads) - 1, -1, -1):
        count = _keys_of(names, names.heads[number], False, keys)
        index.discounts[number] = (count + 8) ** -0.5
        for at in range(count):
            bucket = _bucket(keys[at], index)
            index.starts[bucket] += -1 if len(index.names) else 1
            if len(index.names):
                index.names[index.starts[bucket]] = number


@inlined
def _bucket(key: int, index: Index) -> int:
    return (key >> _KIND_BITS) & (len(index.starts) - 2)


@inlined
def _add(keys: Array, count: int, kind: int, value: Any) -> int:
    key = np.int64(finish(extend(extend(SEED, kind), value)) >> np.uint64(8)) << _KIND_BITS | kind
    for at in range(count):
        if keys[at] == key:
            return count
    keys[count] = key
    return count + 1


@inlined
def _start_key(letters: Array, word: Record, length: int) -> Any:
    return text_key(letters, word.start, word.start + min(word.size, length), SEED)


@compiled
def _keys_of(names: Names, head: Record, is_mention: bool, keys: Array) -> int:
    """An acronym in a mention looks for names that it spells, and the other way round."""
    letters, count, whole = names.letters, 0, np.uint64(head.serial)
    first = previous = -1
    for at in range(head.first, head.first + head.count):
        word = names.words[at]
        if word.flags & LIGHT:
            continue
        whole += _start_key(letters, word, MAX_LETTERS)
        trigram = 0
        for place in range(word.size if not word.flags & GENERIC or head.weighty == 1 else 0):
            trigram = (trigram << 16 | letters[word.start + place]) & 0xFFFFFFFFFFFF
            if place:
                count = _add(keys, count, _TRIGRAM, trigram)
        count = _add(keys, count, _START, _start_key(letters, word, 4))
        count = _add(keys, count, _WORD, _start_key(letters, word, 7))
        if is_acronym(word):
            count = _add(keys, count, _SPELT_OUT if is_mention else _ACRONYM, _start_key(letters, word, 7))
        for partner in (previous, first if at == head.first + head.count - 1 and first != previous else -1):
            if partner >= 0:
                other = names.words[partner]
                count = _add(keys, count, _PAIR, _start_key(letters, word, 3) + _start_key(letters, other, 3))
                short, long = (word, other) if word.flags & INITIALS else (other, word)
                count = _add(keys, count, _INITIAL, extend(_start_key(letters, long, 4), letters[short.start]))
        first, previous = at if first < 0 else first, at
    if head.count > 1:
        for with_light in (False, True):
            count = _add(keys, count, _ACRONYM if is_mention else _SPELT_OUT, initials_key(names, head, with_light))
    return _add(keys, count, _WHOLE, whole) if head.count else 0


@compiled
def find_candidates(mentions: Names, head: Record, index: Index, search: Search) -> int:
    """Fills `search.found`, best first, and returns how many there are."""
    keys, votes, voted = search.keys, search.votes, search.voted
    count = _keys_of(mentions, head, True, keys)
    for at in range(count):  # Each key becomes its bucket's size, the bucket and the kind, and they are sorted.
        bucket = _bucket(keys[at], index)
        size = np.int64(index.starts[bucket + 1] - index.starts[bucket])
        key, place = size << 32 | bucket << _KIND_BITS | keys[at] & 7, at
        while place and keys[place - 1] > key:
            keys[place], place = keys[place - 1], place - 1
        keys[place] = key
    allowance, reached = len(voted) - 1, 0
    for at in range(count):
        size, start = keys[at] >> 32, index.starts[_bucket(keys[at], index)]
        if size > allowance and reached >= len(search.found):
            break
        worth = np.float32(_WORTH[keys[at] & 7] * log(1 + len(votes) / max(size, 1)))
        for name in index.names[start : start + min(size, allowance)]:
            voted[reached] = name
            reached += votes[name] == 0
            votes[name] += worth
        allowance -= min(size, allowance)
    found, strengths, kept = search.found, search.strengths, 0
    for name in voted[:reached]:
        strength = votes[name] * index.discounts[name]
        votes[name] = 0
        if kept < len(found) or strength > strengths[kept - 1]:
            kept = min(kept + 1, len(found))
            place = kept - 1
            while place and strengths[place - 1] < strength:
                found[place], strengths[place], place = found[place - 1], strengths[place - 1], place - 1
            found[place], strengths[place] = name, strength
    while kept > 1 and strengths[kept - 1] < search.least_share * strengths[0]:
        kept -= 1
    return kept
