"""What is known about words beforehand, laid out for kernels: listed values, vectors and subword vectors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...pipeline.document import code_points
from ..kernels.characters import LOWER, UPPER, WORD, Characters, characters
from ..kernels.compiler import Array, compiled, kernel
from ..kernels.hashing import SEED, empty_table, extend, finish, look_up, make_table, prefetch_slot
from ..kernels.lanes import LANES, lane_sum, load, padded, prefetch_rows, splat, store

VECTOR_UNIT = 1 / 64
"""Vectors are int8 multiples of this."""
VECTOR_RMS = 0.25
"""The typical size of a vector's numbers, which suits the learning rate."""
CONTINUED = "##"
"""Starts a subword that does not start a word."""
_CONTINUED = ord("#")
_LONGEST_PIECE = 20
_LETTERS_READ = 48
PIECE_ROOM = _LETTERS_READ + 1


class WordTable(NamedTuple):
    """What one feature knows."""

    keys: Array
    lowercase: bool
    values: Array
    """[word, column]: whole numbers with 0 for none, or a vector in VECTOR_UNITs as int8."""


class Lexicon(NamedTuple):
    """Row 0, of zeros, is for words that are not found."""

    cased: Array
    lower: Array
    values: Array
    vectors: Array
    pieces: Array
    piece_vectors: Array


def word_keys(words: Sequence[str], lowercase: bool) -> Array:
    bounds = np.cumsum([0, *map(len, words)], dtype=np.int32)
    return span_keys(code_points("".join(words)), bounds[:-1], bounds[1:], lowercase)


def span_keys(codes: Array, starts: Array, ends: Array, lowercase: bool) -> Array:
    keys = np.empty(len(starts), np.uint64)
    _span_keys(codes, starts, ends, characters(), 0 if lowercase else UPPER, keys)
    return keys


def make_lexicon(listed: Sequence[WordTable], dense: Sequence[WordTable], subwords: WordTable | None) -> Lexicon:
    """The tables' columns stand side by side. Of two words with one key, the first counts."""
    tables, size = [], 1
    rows: dict[int, Array] = {}
    for lowercase in (False, True):
        sources = {id(table.keys): table.keys for table in (*listed, *dense) if table.lowercase == lowercase}
        keys = np.concatenate([np.zeros(0, np.uint64), *sources.values()])
        keys, places = np.unique(keys, return_inverse=True) if len(sources) > 1 else (keys, np.arange(len(keys)))
        rows.update(zip(sources, np.split(size + places, np.cumsum([*map(len, sources.values())])), strict=False))
        tables.append(_first_places(keys, size))
        size += len(keys)

    def side_by_side(sources: Sequence[WordTable], dtype: type) -> Array:
        edges = np.cumsum([0, *(table.values.shape[1] for table in sources)])
        joined = np.zeros((size, padded(edges[-1]) if dtype is np.int8 else edges[-1]), dtype)
        for table, first, stop in zip(sources, edges, edges[1:], strict=False):
            joined[rows[id(table.keys)][::-1], first:stop] = table.values[::-1]
        return joined

    pieces = (
        (_first_places(subwords.keys, 1), subwords.values) if subwords else (empty_table(0), np.zeros((0, 0), "i1"))
    )
    return Lexicon(tables[0], tables[1], side_by_side(listed, np.int32), side_by_side(dense, np.int8), *pieces)


def _first_places(keys: Array, first: int) -> Array:
    return make_table(keys[::-1], np.arange(first, first + len(keys))[::-1])


def dimensions(lexicon: Lexicon) -> int:
    return lexicon.vectors.shape[1] + lexicon.piece_vectors.shape[1]


@compiled
def find_pieces(codes: Array, start: int, end: int, characters: Characters, lexicon: Lexicon, pieces: Array) -> None:
    """Lists the word's subwords in `pieces`, PIECE_ROOM uint64s, with a 0 after them. Prefetches their vectors.

    Subwords are WordPiece's: the longest that fits, from left to right. A word in capitals is read in title case.
    """
    end, kept, at, count = min(end, start + _LETTERS_READ), 0, start, 0
    for place in range(start, end):
        kept = UPPER if characters.classes[codes[place]] & LOWER else kept
    while at < end:
        is_inside = at > start and characters.classes[codes[at - 1]] & WORD and characters.classes[codes[at]] & WORD
        state, piece = extend(extend(SEED, _CONTINUED), _CONTINUED) if is_inside else SEED, 0
        keys, length = pieces[count:], min(end - at, _LONGEST_PIECE)
        for step in range(length):
            code, case = codes[np.uint64(at + step)], kept if is_inside or step else UPPER
            state = extend(state, code if characters.classes[code] & case else code ^ characters.folds[code])
            keys[step] = finish(state)
            prefetch_slot(lexicon.pieces, keys[step])
        while length and not piece:
            length -= 1
            piece = look_up(lexicon.pieces, keys[length])
        prefetch_rows(lexicon.piece_vectors, piece - 1, 1)
        pieces[count] = piece
        at, count = at + length + 1, count + (piece > 0)
    pieces[count] = 0


@compiled
def word_vector(lexicon: Lexicon, rows: Array, pieces: Array, out: Array) -> None:
    """Fills out[0]: the vectors of the word's two `rows`, then the sum of its subwords', scaled to VECTOR_RMS."""
    listed, width = lexicon.vectors.shape[1], lexicon.piece_vectors.shape[1]
    for block in range(0, listed, LANES):
        both = load(lexicon.vectors, rows[0], block) + load(lexicon.vectors, rows[1], block)
        store(out, 0, block, both * splat(VECTOR_UNIT))
    if width == 0:
        return
    squares = splat(0.0)
    for block in range(0, width, LANES):
        total, at = splat(0.0), 0
        while pieces[at]:
            total += load(lexicon.piece_vectors, np.int64(pieces[at]) - 1, block)
            at += 1
        store(out, 0, listed + block, total)
        squares += total * total
    scale = splat(VECTOR_RMS / np.sqrt(max(lane_sum(squares), 1.0) / width))
    for block in range(listed, listed + width, LANES):
        store(out, 0, block, load(out, 0, block) * scale)


@kernel
def word_vectors(
    codes: Array, starts: Array, ends: Array, characters: Characters, lexicon: Lexicon, rows: Array, out: tuple
) -> None:
    """`out` is the vectors to fill, and room for `find_pieces`."""
    vectors, pieces = out
    for word in range(len(starts)):
        find_pieces(codes, starts[word], ends[word], characters, lexicon, pieces)
        word_vector(lexicon, rows[word], pieces, vectors[word:])


@kernel
def _span_keys(codes: Array, starts: Array, ends: Array, characters: Characters, kept: int, keys: Array) -> None:
    for word in range(len(keys)):
        state = SEED
        for at in range(starts[word], ends[word]):
            code = codes[at]
            state = extend(state, code if characters.classes[code] & kept else code ^ characters.folds[code])
        keys[word] = finish(state)
