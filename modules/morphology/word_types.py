"""Numbers the word types of a text, so that a module analyses each only once."""

import secrets
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from ...pipeline import Document
from ...pipeline.pool import Pool
from ..kernels.characters import characters
from ..kernels.compiler import Array, inlined, kernel
from ..kernels.hashing import Key, empty_table, extend, prefetch_slot, put, slot_of, text_key, value_at

CAPACITY = 1 << 17
PIECE = 1 << 12
"""How many tokens are numbered at once."""
MAX_WORD = 64
"""A longer token is not analysed: it is its own stem and lemma."""
_MAX_CHARACTERS = 1 << 24


class WordTypes(NamedTuple):
    """Types are numbered from 1. When it is full, it starts again."""

    seed: np.uint64
    table: Array
    size: Array
    keys: Array
    """Scratch space for the tokens of a piece."""


def make_word_types() -> WordTypes:
    return WordTypes(
        np.uint64(secrets.randbits(64)), empty_table(CAPACITY), np.zeros(1, np.int64), np.empty(PIECE, np.uint64)
    )


@inlined
def make_room(types: WordTypes, count: int) -> None:
    """Numbers given out before this call may be void after it."""
    if types.size[0] + count >= CAPACITY:
        types.table[:] = 0
        types.size[0] = 0


@inlined
def key_of(types: WordTypes, codes: Array, start: int, end: int, variant: int) -> Key:
    """Each variant of a word is a type of its own. Numbering many keys after all were made saves waiting for memory."""
    key = text_key(codes, start, end, extend(types.seed, variant))
    prefetch_slot(types.table, key)
    return key


@inlined
def number_of(types: WordTypes, key: Key) -> tuple[int, bool]:
    """The type's number, and whether it is new."""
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
        types.keys[token] = key_of(types, codes, starts[token], ends[token], 0)
    for token in range(len(starts)):
        numbers[token], is_new = number_of(types, types.keys[token])
        fresh[count] = np.int64(starts[token]) << 32 | ends[token]
        count += is_new
    return count


class Results:
    """A text for each word type."""

    def __init__(self) -> None:
        self.types, self._texts, self._characters = make_word_types(), np.empty(CAPACITY, object), 0

    def column(self, numbers: Array, fresh: list[str]) -> list[str]:
        """`fresh` has the texts of the types that were new, in order."""
        if fresh:
            stop = self.types.size.item() + 1
            self._texts[stop - len(fresh) : stop] = fresh
            self._characters += sum(map(len, fresh))
        column = self._texts.take(numbers).tolist()
        if self._characters > _MAX_CHARACTERS:
            self.__init__()
        return column


class WordFunction:
    """Applies a function of words to the tokens of documents, calling it only with the words that are new."""

    def __init__(self, make_function: Callable[[], Callable[[list[str]], list[str]]]) -> None:
        """No function that it makes is called from two threads at once."""
        self._caches = Pool(lambda: (make_function(), Results(), np.empty(PIECE, np.int64), np.empty(PIECE, np.int64)))

    def column(self, doc: Document) -> list[str]:
        function, results, numbers, fresh = own = self._caches.take()
        column, text = [], doc.text
        for starts, ends in pieces(*doc.layer("Token").spans):
            count = _number_tokens(results.types, doc.codes, starts, ends, numbers, fresh)
            words = [text[span >> 32 : span & 0xFFFFFFFF] for span in fresh[:count].tolist()]
            column += results.column(numbers[: len(starts)], words and function(words))
        self._caches.give_back(own)
        return column


def pieces(*columns: Array) -> list[tuple[Array, ...]]:
    if len(columns[0]) <= PIECE:
        return [columns]
    return [tuple(own[first : first + PIECE] for own in columns) for first in range(0, len(columns[0]), PIECE)]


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
