"""What the classifier is told about a mention and a name of the list.

*Measures* lie between 0 and 1: the chapter's similarities, over aligned words and over the whole names. The *cases*
are in `cases`.
"""

from typing import NamedTuple

import numpy as np

from ..kernels.compiler import Array, compiled, inlined
from .alignment import SCRATCH_ROWS, align
from .cases import CASES, JOINED, misspelling, note_cases
from .names import (
    ABBREVIATED,
    LIGHT,
    MAX_WORDS,
    Names,
    Record,
    is_acronym,
    relation,
    shared_start,
    spells,
)
from .similarities import SIMILARITY_COUNT, compare

_SPACE = ord(" ")

ALIGNED, WHOLE, MEASURES = 0, SIMILARITY_COUNT, 2 * SIMILARITY_COUNT
"""Where the two groups of measures start, and how many there are."""


class Settings(NamedTuple):
    hungarian: bool
    missing: float
    """The similarity of a word that has no partner: M in the chapter."""
    acronym: float
    """The similarity of an initial or acronym to what it may stand for: R in the chapter."""
    cautious: bool = False


class Bench(NamedTuple):
    """Scratch space for one comparison at a time, and its result."""

    masks: Array
    table: Array
    """[word, other word, similarity]"""
    relations: Array
    places: Array
    """[side, n]: the side's nth word that counts."""
    scratch: Array
    measures: Array
    cases: Array


def make_bench() -> Bench:
    square = (MAX_WORDS, MAX_WORDS)
    return Bench(
        np.zeros(1 << 16, np.int64),
        np.zeros((*square, SIMILARITY_COUNT), np.float32),
        np.zeros(square, np.int64),
        np.zeros((2, MAX_WORDS), np.int64),
        np.zeros((SCRATCH_ROWS, MAX_WORDS + 1)),
        np.zeros(MEASURES, np.float32),
        np.zeros(CASES, np.int64),
    )


@inlined
def toggle_masks(masks: Array, names: Names, head: Record) -> None:
    """Sets a mention up for `describe`. A second call clears it."""
    start = names.words[head.first].start
    for at in range(head.size):
        masks[names.letters[start + at]] ^= 1 << at


@compiled
def describe(
    mentions: Names, head: Record, names: Names, other: Record, types: int, size: int, settings: Settings, bench: Bench
) -> bool:
    """Fills in `bench.measures` and `bench.cases`. Neither name may be empty. `size` is the list's, from 0 to 3.

    Returns whether both have several words and differ by more than a slip.
    """
    origin, start = mentions.words[head.first].start, names.words[other.first].start
    table, measures, whole = bench.table, bench.measures, names.letters[start : start + other.size]
    compare(bench.masks, 0, head.size, whole, measures[WHOLE:])
    rows = _words_that_count(mentions, head, names, other, bench.places[0])
    columns = _words_that_count(names, other, mentions, head, bench.places[1])
    for row in range(rows):
        word = mentions.words[bench.places[0, row]]
        for column in range(columns):
            other_word = names.words[bench.places[1, column]]
            letters = names.letters[other_word.start : other_word.start + other_word.size]
            edits = compare(bench.masks, word.start - origin, word.size, letters, table[row, column])
            shared = shared_start(mentions.letters, word, names.letters, other_word)
            related = max(relation(word, other_word, shared), misspelling(word, other_word, shared, edits))
            bench.relations[row, column] = related
            if related == ABBREVIATED:
                for which in range(SIMILARITY_COUNT):
                    table[row, column, which] = settings.acronym
    own_acronym, spelt = _find_acronym(mentions, bench.places[0], rows, names, other)
    other_acronym, other_spelt = _find_acronym(names, bench.places[1], columns, mentions, head)
    is_acronym_alone = (spelt and rows == 1) or (other_spelt and columns == 1)
    align(table, rows, columns, settings.hungarian, bench.scratch, measures[ALIGNED:])
    for which in range(SIMILARITY_COUNT):
        mean = (measures[ALIGNED + which] + settings.missing * abs(rows - columns)) / max(rows, columns)
        measures[ALIGNED + which] = settings.acronym if is_acronym_alone else mean

    taken = other_taken = acronym_size = 0
    if rows != columns and _differ_in_spaces(mentions.letters[origin : origin + head.size], whole):
        taken, other_taken, acronym_size = (1 << rows) - 1, (1 << columns) - 1, JOINED
    elif spelt:
        taken, other_taken = 1 << own_acronym, _covered(bench.places[1], columns, other, spelt)
        acronym_size = mentions.words[bench.places[0, own_acronym]].size
    elif other_spelt:
        taken, other_taken = _covered(bench.places[0], rows, head, other_spelt), 1 << other_acronym
        acronym_size = names.words[bench.places[1, other_acronym]].size
    return note_cases(mentions, head, rows, taken, names, other, columns, other_taken, acronym_size, types, size, bench)


@compiled
def _words_that_count(names: Names, head: Record, others: Names, other: Record, places: Array) -> int:
    """Those that are not light, and light ones that are not light in the other name, as `King` in `King Stephen`."""
    count = 0
    for at in range(head.first, head.first + head.count):
        word = names.words[at]
        counts = not word.flags & LIGHT
        for other_at in range(other.first, other.first if counts else other.first + other.count):
            twin = others.words[other_at]
            if twin.size == word.size and not twin.flags & LIGHT:
                counts |= shared_start(names.letters, word, others.letters, twin) == word.size
        if counts:
            places[count] = at
            count += 1
    return count


@inlined
def _differ_in_spaces(letters: Array, others: Array) -> bool:
    at = 0
    for letter in letters:
        at += at < len(others) and others[at] == _SPACE
        if letter != _SPACE:
            if at == len(others) or letter != others[at]:
                return False
            at += 1
    return at == len(others)


@compiled
def _find_acronym(names: Names, places: Array, count: int, others: Names, other: Record) -> tuple[int, int]:
    """Which word is an acronym of words of the other name, and a bit for each of those."""
    stop = other.first + other.count
    for place in range(count if other.count > 1 else 0):
        word = names.words[places[place]]
        for first in range(other.first, stop - 1 if is_acronym(word) else 0):
            length = spells(names.letters, word, others.letters, others.words, first, stop)
            if length:
                return place, ((1 << length) - 1) << (first - other.first)
    return 0, 0


@inlined
def _covered(places: Array, count: int, head: Record, words: int) -> int:
    covered = 0
    for place in range(count):
        covered |= ((words >> (places[place] - head.first)) & 1) << place
    return covered
