"""Numbers the word types of a text, so that a module analyses each only once."""

import secrets
from collections.abc import Callable, Iterator
from functools import cache
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from ...pipeline import Document
from ..kernels.characters import characters
from ..kernels.compiler import Array, inlined, kernel
from ..kernels.hashing import empty_table, extend, put, slot_of, text_key, value_at

CAPACITY = 1 << 17
PIECE = 1 << 12
"""How many tokens are numbered at once."""
MAX_WORD = 64
"""A longer token is not analysed: it is its own stem and lemma."""

State = TypeVar("State")


class WordTypes(NamedTuple):
    """Types are numbered from 1. When it is full, it starts again."""

    seed: np.uint64
    table: Array
    size: Array


def make_word_types() -> WordTypes:
    return WordTypes(np.uint64(secrets.randbits(64)), empty_table(CAPACITY), np.zeros(1, np.int64))


@inlined
def make_room(types: WordTypes, count: int) -> None:
    """Numbers given out before this call may be void after it."""
    if types.size[0] + count >= CAPACITY:
        types.table[:] = 0
        types.size[0] = 0


@inlined
def number_of(types: WordTypes, codes: Array, start: int, end: int, variant: int) -> tuple[int, bool]:
    """The type's number, and whether it is new. Each variant of a word is a type of its own."""
    key = text_key(codes, start, end, extend(types.seed, variant))
    slot = slot_of(types.table, key)
    number = value_at(types.table, slot)
    if number:
        return number, False
    types.size[0] += 1
    put(types.table, slot, key, types.size[0])
    return types.size[0], True


@kernel
def _number_tokens(types: WordTypes, codes: Array, starts: Array, ends: Array, numbers: Array, fresh: Array) -> int:
    make_room(types, len(starts))
    count = 0
    for token in range(len(starts)):
        numbers[token], is_new = number_of(types, codes, starts[token], ends[token], 0)
        fresh[count] = token
        count += is_new
    return count


class Pool(Generic[State]):
    """Scratch space, of which each running call has its own. One that an error interrupts does not give it back."""

    def __init__(self, make: Callable[[], State]) -> None:
        self._make = make
        self._idle: list[State] = []
        self.give_back = self._idle.append

    def take(self) -> State:
        try:
            return self._idle.pop()
        except IndexError:
            return self._make()


class WordFunction:
    """Applies a function of words to the tokens of documents, calling it only with the words that are new."""

    def __init__(self, function: Callable[[list[str]], list[str]]) -> None:
        self._function = function
        self._caches = Pool(lambda: (make_word_types(), np.empty(CAPACITY, object)))

    def column(self, doc: Document) -> list[str]:
        types, results = own = self._caches.take()
        column, text = [], doc.text
        for starts, ends in _pieces(*doc.layer("Token").spans):
            numbers, fresh = np.empty(len(starts), np.int64), np.empty(len(starts), np.int64)
            if count := _number_tokens(types, doc.codes, starts, ends, numbers, fresh):
                fresh = fresh[:count]
                words = [
                    text[start:end] for start, end in zip(starts[fresh].tolist(), ends[fresh].tolist(), strict=True)
                ]
                results[numbers[fresh]] = self._function(words)
            column += results[numbers].tolist()
        self._caches.give_back(own)
        return column


def _pieces(starts: Array, ends: Array) -> Iterator[tuple[Array, Array]]:
    for first in range(0, len(starts), PIECE):
        yield starts[first : first + PIECE], ends[first : first + PIECE]


def fold(text: str) -> str:
    """In lower case and with plain quotes, exactly as the kernels see it."""
    return text.lower() if text.isascii() and "`" not in text else text.translate(_folds())


@cache
def _folds() -> dict[int, int]:
    folds = characters().folds
    return {code: code ^ int(folds[code]) for code in np.flatnonzero(folds).tolist()}


@cache
def capitals() -> Array:
    """The capital of each letter of the Latin, Greek, Cyrillic and Armenian alphabets; other codes stay."""
    return np.array([ord(big) if len(big := chr(code).upper()) == 1 else code for code in range(0x590)], np.uint32)


def lines_of(codes: Array, size: int) -> list[str]:
    """The lines that a kernel wrote, each with a line feed after it."""
    return str(codes[: size - 1].data, "utf-32-le", "surrogatepass").split("\n") if size else []
