"""64-bit keys for pieces of text, and a hash table from such keys to small numbers.

Saved models hold these keys, so a change to `extend` or `finish` needs a new model format.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...pipeline.document import code_points
from .compiler import Array, inlined, kernel
from .lanes import prefetch

Key = Any
"""A uint64."""

SEED = np.uint64(0x243F6A8885A308D3)
MAX_VALUE = (1 << 24) - 1
_ODD = np.uint64(0x9E3779B97F4A7C15)
_VALUE_BITS = np.uint64(MAX_VALUE)


@inlined
def extend(state: Key, number: Any) -> Key:
    return (state ^ np.uint64(number)) * _ODD


@inlined
def finish(state: Key) -> Key:
    state = (state ^ (state >> np.uint64(32))) * _ODD
    return state ^ (state >> np.uint64(29))


@inlined
def text_key(codes: Array, start: int, end: int, seed: Key) -> Key:
    for at in range(start, end):
        seed = extend(seed, codes[np.uint64(at)])
    return finish(seed)


@inlined
def folded_key(codes: Array, start: int, end: int, folds: Array) -> Key:
    """The key of the text in lower case and with plain quotes; `folds` is `Characters.folds`."""
    state = SEED
    for at in range(start, end):
        code = codes[np.uint64(at)]
        state = extend(state, code ^ folds[code])
    return finish(state)


# A table is an array of uint64 whose length is a power of two. A key's low bits choose the first slot to try.
# A slot holds the key's high 40 bits and a value from 1 to MAX_VALUE, or is 0.


@inlined
def slot_of(table: Array, key: Key) -> Any:
    """Where the key is, or else where it belongs."""
    mask = np.uint64(len(table) - 1)
    slot = key & mask
    # One test for "neither empty nor this key": a branch on hit or miss would be mispredicted too often.
    while min(table[slot], (table[slot] ^ key) & ~_VALUE_BITS) != 0:
        slot = (slot + np.uint64(1)) & mask
    return slot


@inlined
def prefetch_slot(table: Array, key: Key) -> None:
    prefetch(table, 8 * np.int64(key & np.uint64(len(table) - 1)))


@inlined
def value_at(table: Array, slot: Any) -> int:
    return np.int64(table[slot] & _VALUE_BITS)  # pyright: ignore[reportReturnType]


@inlined
def put(table: Array, slot: Any, key: Key, value: int) -> None:
    table[slot] = (key & ~_VALUE_BITS) | np.uint64(value)


@inlined
def look_up(table: Array, key: Key) -> int:
    """The key's value, or 0."""
    return value_at(table, slot_of(table, key))


def empty_table(entries: int, slots_per_entry: int = 2) -> Array:
    return np.zeros(1 << (max(entries, 1) * slots_per_entry - 1).bit_length(), np.uint64)


def make_table(keys: Array, values: Array, slots_per_entry: int = 2) -> Array:
    """More slots per entry make a miss cheaper."""
    table = empty_table(len(keys), slots_per_entry)
    _fill(table, np.array(keys, np.uint64), np.array(values, np.int64))
    return table


def folded_keys(words: Sequence[str], folds: Array) -> Array:
    keys = np.empty(len(words), np.uint64)
    _fold_all(code_points("".join(words)), np.cumsum([0, *map(len, words)], dtype=np.int64), folds, keys)
    return keys


@kernel
def _fill(table: Array, keys: Array, values: Array) -> None:
    for entry in range(len(keys)):
        put(table, slot_of(table, keys[entry]), keys[entry], values[entry])


@kernel
def _fold_all(codes: Array, bounds: Array, folds: Array, keys: Array) -> None:
    for word in range(len(keys)):
        keys[word] = folded_key(codes, bounds[word], bounds[word + 1], folds)
