"""A map from words to rows of numbers, as a minimal automaton over UTF-8: small on disk, and used as it is loaded."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from ...pipeline import ModelError
from ..kernels.compiler import Array, compiled, inlined
from ..kernels.lanes import LANES

DEAD = 0
"""The state that no word passes through."""

# An arc is a byte, a bit for "last of its state", and a target. A state is the place of its first arc.
_LAST, _TARGET_SHIFT = 1 << 8, 9
_END = 0xFE  # Not in UTF-8. Its target is the word's list.
_MAX_TARGET = (1 << 23) - 1

Entries = Sequence[tuple[int, ...]]


class Lexicon(NamedTuple):
    arcs: Array
    """The last one is the start state."""
    bounds: Array
    entries: Array
    """List i is `entries[bounds[i] : bounds[i + 1]]`. List 0 is empty."""


def common_prefix(a: Sequence[object], b: Sequence[object]) -> int:
    """Its length."""
    length = 0
    for x, y in zip(a, b, strict=False):
        if x != y:
            break
        length += 1
    return length


def build_lexicon(words: Mapping[str, Entries], width: int) -> Lexicon:
    """Daciuk's construction from sorted words. Equal lists are stored once, which lets words share their endings."""
    arcs, states = [0xFF | _LAST], dict[tuple[int, ...], int]()
    lists: dict[Entries, int] = {(): 0}
    path: list[list[tuple[int, int]]] = [[]]  # For each open state, its arcs, each after minus its number of words.

    def close() -> tuple[int, int]:
        own = sorted(path.pop())  # The busiest arc is tried first.
        key = tuple(arc for _, arc in own)
        if (state := states.get(key)) is None:
            state = states[key] = len(arcs)
            arcs.extend(key)
            arcs[-1] |= _LAST
        return sum(size for size, _ in own), state

    def close_down_to(depth: int, word: bytes) -> None:
        while len(path) > depth + 1:
            size, state = close()
            path[-1].append((size, word[len(path) - 1] | state << _TARGET_SHIFT))

    previous = b""
    for word, entries in sorted((word.encode(errors="surrogatepass"), e) for word, e in words.items()):
        close_down_to(common_prefix(previous, word), previous)
        path.extend([] for _ in range(len(word) + 1 - len(path)))
        path[-1].append((-1, _END | lists.setdefault(tuple(entries), len(lists)) << _TARGET_SHIFT))
        previous = word
    close_down_to(0, previous)
    start = close()[1] if words else DEAD
    if max(len(arcs), len(lists)) > _MAX_TARGET:
        raise ModelError(f"{len(words):,} words are more than a dictionary can hold")
    return Lexicon(
        np.array([*arcs, start], np.uint32),
        np.cumsum([0, *map(len, lists)], dtype=np.int32),
        np.array([entry for entries in lists for entry in entries], np.int32).reshape(-1, width),
    )


@inlined
def start_of(lexicon: Lexicon) -> int:
    return np.int64(lexicon.arcs[len(lexicon.arcs) - 1])  # pyright: ignore[reportReturnType]


@intrinsic
def _arcs_to_pass(_: Any, arcs: Any, at: Any, byte: Any) -> Any:
    """How many of LANES arcs come before one that has the byte or is the last of its state."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        vector, bits = ir.VectorType(ir.IntType(32), LANES), ir.IntType(LANES)
        first = builder.gep(context.make_array(arcs)(context, builder, arguments[0]).data, [arguments[1]])
        labels = builder.and_(builder.load(builder.bitcast(first, vector.as_pointer()), align=4), vector(_LAST | 0xFF))
        wanted = builder.insert_element(vector(None), arguments[2], ir.IntType(32)(0))
        has_byte = builder.icmp_signed("==", labels, builder.shuffle_vector(wanted, wanted, vector(None)))
        stops = builder.bitcast(builder.or_(has_byte, builder.icmp_signed(">", labels, vector(0xFF))), bits)
        return builder.zext(builder.cttz(stops, ir.IntType(1)(0)), ir.IntType(64))

    return types.uint64(arcs, types.uint64, types.int32), generate


@inlined
def _follow(arcs: Array, state: int, byte: int) -> int:
    """A loop over single arcs would mispredict its end at most steps, so it serves only at the end of the array."""
    at, passed = np.uint64(state), np.uint64(LANES)
    while passed == LANES and np.int64(at) + LANES <= len(arcs):
        passed = _arcs_to_pass(arcs, at, byte)  # pyright: ignore[reportCallIssue]
        at += passed
    while passed == LANES and arcs[at] & 0xFF != byte and not arcs[at] & _LAST:
        at += np.uint64(1)
    arc = np.int64(arcs[at])
    return (arc >> _TARGET_SHIFT) * (arc & 0xFF == byte)  # pyright: ignore[reportReturnType]


@inlined
def step(arcs: Array, state: Any, code: Any) -> int:
    """The state after one more character."""
    return _follow(arcs, state, code) if code < 0x80 else _follow_bytes(arcs, state, code)


@inlined
def step_three(arcs: tuple[Array, Array, Array], states: tuple[int, int, int], code: int) -> tuple[int, int, int]:
    """`step` in three automata, whose waits for memory then overlap."""
    more = 0 if code < 0x80 else 1 if code < 0x800 else 2 if code < 0x10000 else 3
    byte = (0xFF80 >> more) & 0xFF | code >> 6 * more if more else code
    while more >= 0:
        states = _follow(arcs[0], states[0], byte), _follow(arcs[1], states[1], byte), _follow(arcs[2], states[2], byte)
        more -= 1
        byte = 0x80 | code >> 6 * max(more, 0) & 0x3F
    return states


@compiled
def _follow_bytes(arcs: Array, state: int, code: int) -> int:
    more = 1 if code < 0x800 else 2 if code < 0x10000 else 3
    state = _follow(arcs, state, (0xFF80 >> more) & 0xFF | code >> 6 * more)
    for left in range(more - 1, -1, -1):
        state = _follow(arcs, state, 0x80 | code >> 6 * left & 0x3F)
    return state


@inlined
def walk(arcs: Array, state: int, codes: Array, start: int, end: int) -> int:
    while start < end and state != DEAD:
        state = step(arcs, state, codes[start])
        start += 1
    return state


@inlined
def entries_at(lexicon: Lexicon, state: int) -> tuple[int, int]:
    """Where the entries of the word that ends in this state start and stop. There are none if no word does."""
    row = _follow(lexicon.arcs, state, _END)
    return np.int64(lexicon.bounds[row]), np.int64(lexicon.bounds[row + 1])  # pyright: ignore[reportReturnType]
