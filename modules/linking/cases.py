"""Numbers that each say which of some situations holds for two names: how their words are related, which are left."""

from itertools import accumulate
from math import prod
from typing import Any

import numpy as np

from ..kernels.compiler import Array, compiled, inlined
from .kinds import KINDS
from .lexicon import FEMALE, GENERIC, LEGAL, MALE, SERIAL
from .names import (
    ABBREVIATED,
    CAPITALS,
    DERIVED,
    FEMININE,
    INFLECTED,
    LIGHT,
    LOWER_CASE,
    SAME,
    UNRELATED,
    Names,
    Record,
    shared_start,
)

RESEMBLING, TRUNCATED, MISSPELT, MISTYPED = 1, 2, 4, 6
"""The relations between those of `names`: a shared start, one word inside the other, two edits, one edit."""
_RELATIONS = SAME + 1
JOINED = 1
"""In place of an acronym's length: one name is the other without spaces."""

_CASE_SHAPES = {
    "weakest relation, words left in the mention, in the name, several matched": (_RELATIONS, 3, 3, 2),
    "relation of the first words, of the last words, either name is one word": (_RELATIONS, _RELATIONS, 2),
    "what is left in the mention, what is left in the name, a telling word matched": (4, 4, 2),
    "the mention's first and last words matched, the name's, out of order": (4, 4, 2),
    "weakest relation, its shorter word's length, several matched": (_RELATIONS, 6, 2),
    "weakest relation, its shared start, capitals": (_RELATIONS, 6, 2),
    "acronym's length, which side has it, words left": (4, 2, 2),
    "genders, several matched": (5, 2),
    "numbers": (3,),
    "legal forms": (4,),
    "types, equal words": (3, 2),
    "list size, strength": (4, 4),
}
CASES = len(_CASE_SHAPES)
CASE_STARTS = np.array([0, *accumulate(prod(shape) for shape in _CASE_SHAPES.values())])
CASE_VALUES = int(CASE_STARTS[-1])
CASE_COLUMNS = (KINDS + 1) * CASE_VALUES
"""A case has a weight for mentions of any kind, and one more for each kind."""

TYPES_UNKNOWN, TYPES_AGREE, TYPES_DIFFER = range(3)


@inlined
def misspelling(word: Record, other: Record, shared: int, edits: int) -> int:
    shorter, longer = min(word.size, other.size), max(word.size, other.size)
    is_capitals = (word.flags & CAPITALS and word.size < 5) or (other.flags & CAPITALS and other.size < 5)
    if (word.flags | other.flags) & SERIAL or shorter < 3 or is_capitals:
        return UNRELATED
    if word.flags & other.flags & FEMININE:
        shorter, longer = shorter - 3, longer - 3
    if edits == 1 and longer > 3:
        return MISTYPED
    if (edits == 2 and longer > 5) or (edits == 3 and longer > 9):
        return MISSPELT
    if edits == longer - shorter and (shared == shorter or shorter > 5):
        return TRUNCATED
    return RESEMBLING if shared > 3 or (2 * edits <= longer and shorter > 3) else UNRELATED


@inlined
def note_cases(
    mentions: Names,
    head: Record,
    rows: int,
    taken: int,
    names: Names,
    other: Record,
    columns: int,
    other_taken: int,
    acronym: int,
    types: int,
    size: int,
    bench: Any,
) -> bool:
    """Pairs the words by their relation, strongest first. `taken` has those that an acronym accounts for.

    It takes and returns what `describe` does.
    """
    weakest = first = last = INFLECTED if acronym == JOINED else ABBREVIATED if acronym else UNRELATED
    matched = is_telling = int(acronym > 0)
    length = shared = capitals = is_swapped = loose = misspelt = 0
    first_row = first_column = -1
    genders, relations = _genders(head.gender, other.gender), bench.relations
    is_man = genders < 2 and (head.gender | other.gender) & MALE and min(rows, columns) > 1
    if is_man and relations[0, 0] == INFLECTED and relations[rows - 1, columns - 1] == SAME:
        genders = 4  # Daniel Smith and Daniela Smith
    if genders > 2:
        relations[0, 0] = UNRELATED
    while True:
        best, row, column = UNRELATED, 0, 0
        for at in range(rows):
            for other_at in range(columns):
                if relations[at, other_at] > best and not ((taken >> at) | (other_taken >> other_at)) & 1:
                    best, row, column = relations[at, other_at], at, other_at
        if best == UNRELATED:
            break
        word, other_word = mentions.words[bench.places[0, row]], names.words[bench.places[1, column]]
        taken, other_taken, matched = taken | 1 << row, other_taken | 1 << column, matched + 1
        if matched == 1 or best < weakest:
            weakest, length = best, min(word.size, other_word.size)
            shared = shared_start(mentions.letters, word, names.letters, other_word)
            capitals = int(word.flags & other_word.flags & CAPITALS != 0)
        loose, misspelt = loose + (best < MISTYPED), misspelt + (best == MISSPELT)
        is_telling |= best > ABBREVIATED and not other_word.flags & (GENERIC | SERIAL)
        first, last = best if column == 0 else first, best if column == columns - 1 else last
        if first_row < 0:
            first_row, first_column = row, column
        is_swapped |= (row < first_row) != (column < first_column)
    left, leftover, ends, legal = _leftovers(mentions, head, bench.places[0], rows, taken)
    other_left, other_leftover, other_ends, other_legal = _leftovers(
        names, other, bench.places[1], columns, other_taken
    )
    numbers = 0 if head.serial == other.serial else 2 if head.serial and other.serial else 1
    if numbers == 2 or genders > 2:  # However alike the words are, these count as words that differ.
        left, other_left, leftover, other_leftover = max(left, 1), max(other_left, 1), 3, 3
    several, is_complete = int(matched > 1), left + other_left == 0
    cases = bench.cases
    cases[0] = ((weakest * 3 + min(left, 2)) * 3 + min(other_left, 2)) * 2 + several
    cases[1] = (first * _RELATIONS + last) * 2 + (min(rows, columns) == 1)
    cases[2] = (leftover * 4 + other_leftover) * 2 + is_telling
    cases[3] = (ends * 4 + other_ends) * 2 + is_swapped
    cases[4] = (weakest * 6 + min(max(length - 3, 0), 5)) * 2 + several
    cases[5] = (weakest * 6 + min(shared, 5)) * 2 + capitals
    cases[6] = ((min(acronym, 4) - 1) * 2 + (rows > columns)) * 2 + is_complete if acronym else 0
    cases[7] = genders * 2 + several
    cases[8] = numbers
    cases[9] = 0 if legal == other_legal == 0 else 1 if legal == other_legal else 3 if legal and other_legal else 2
    cases[10] = types * 2 + (is_complete and weakest >= INFLECTED)
    cases[11] = size * 4 + (0 if not is_complete else 3 if weakest >= INFLECTED else 1 if weakest < DERIVED else 2)
    for case in range(CASES):
        cases[case] += CASE_STARTS[case]
    is_replaced = weakest == RESEMBLING or min(left, other_left) > 0
    return min(rows, columns) > 1 and (is_replaced or (misspelt > 0 and loose > 1))


@inlined
def _genders(gender: int, other: int) -> int:
    """Unknown, the same, a feminine surname on one side only, or a man and a woman."""
    if (gender | other) & MALE and (gender | other) & FEMALE:
        return 3
    return 1 if gender & other else 2 if (gender | other) & FEMININE else 0


@compiled
def _leftovers(names: Names, head: Record, places: Array, count: int, taken: int) -> tuple[int, int, int, int]:
    """How many words have no partner; if the most telling is an initial or generic, in lower case or capitalised;
    whether the first and the last word have one; and a number for the legal form."""
    left = worst = legal = 0
    for place in range(count):
        if not (taken >> place) & 1:
            word = names.words[places[place]]
            is_slight = word.flags & GENERIC or word.size == 1
            left, worst = left + 1, max(worst, 1 if is_slight else 2 if word.flags & LOWER_CASE else 3)
    for at in range(head.first, head.first + head.count):
        if names.words[at].flags & LIGHT and names.words[at].flags & LEGAL:
            legal = names.letters[names.words[at].start]  # `Ltd` is `Limited`, but not `GmbH`.
    return left, worst, (taken & 1) * 2 + ((taken >> (count - 1)) & 1), legal
