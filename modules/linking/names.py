"""Names as kernels see them: words of plain letters, each with its role and its possible endings."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from ...pipeline.document import code_points
from ..kernels.characters import DIGIT, IDEOGRAPH, LETTER, UPPER
from ..kernels.compiler import Array, compiled, inlined, kernel
from ..kernels.hashing import SEED, extend, finish, look_up, text_key
from .lexicon import (
    DERIVATION,
    FEMALE,
    FIRST_ALTERNATION,
    GENERIC,
    INFLECTION,
    LEGAL,
    MALE,
    PARTICLE,
    SERIAL,
    SILENT,
    TITLE,
    Lexicon,
    lexicon,
)

MAX_LETTERS = 62
"""Of a name, so that a bit for each fits in an integer. What follows must be equal in two names."""
MAX_WORDS = 12

LIGHT, CAPITALS, INITIALS, LOWER_CASE, FEMININE = (1 << bit for bit in range(7, 12))
"""A word's flags, beside its role. A light word is a title, legal form or particle. A feminine one ends in -ová."""

UNRELATED, ABBREVIATED, DERIVED, INFLECTED, SAME = 0, 3, 5, 7, 8
"""How two words are related, weakest first. The gaps are for the misspellings of `cases`."""

WORD = np.dtype(
    [
        ("start", "i4"),
        ("size", "i1"),
        ("inflections", "u1"),  # Bit k says that the last k letters may be one.
        ("derivations", "u1"),
        ("unchanging", "i1"),  # How many letters come before the alternations in `changes`.
        ("changes", "i2"),
        ("flags", "i2"),
    ]
)
NAME = np.dtype(
    [
        ("first", "i4"),
        ("serial", "i4"),  # A hash of the numbers in it, or 0.
        ("count", "i2"),
        ("weighty", "i2"),  # How many of its words are not light.
        ("size", "i2"),
        ("gender", "i2"),
    ]
)

Record = Any
_SPACE, _DOT, _O, _U, _V = map(ord, " .ouv")
_ACUTE = tuple(map(ord, "áéÁÉ\u0301"))


class Names(NamedTuple):
    letters: Array
    """A name's words follow each other with one space between."""
    words: Array
    heads: Array


def empty_names(count: int) -> Names:
    """With room for any `count` names, and one more."""
    count += 1
    return Names(
        np.empty(count * (MAX_LETTERS + 4), np.uint16), np.empty(count * MAX_WORDS, WORD), np.empty(count, NAME)
    )


def read_names(texts: Sequence[str]) -> Names:
    names = empty_names(len(texts))
    bounds = np.fromiter(accumulate(map(len, texts), initial=0), np.int64, len(texts) + 1)
    letters, words = _read_all(code_points("".join(texts)), bounds, lexicon(), names)
    return Names(names.letters[:letters], names.words[:words], names.heads[: len(texts)])


@kernel
def _read_all(codes: Array, bounds: Array, tables: Lexicon, names: Names) -> tuple[int, int]:
    letters = words = 0
    for number in range(len(bounds) - 1):
        letters, words = read_name(codes, bounds[number], bounds[number + 1], tables, names, number, letters, words)
    return letters, words


@compiled
def read_name(
    codes: Array, at: int, end: int, tables: Lexicon, names: Names, number: int, used: int, first: int
) -> tuple[int, int]:
    """Fills in a name whose letters start at `used` and words at `first`, and returns where the next one's may."""
    letters, origin, stop, serial = names.letters, used, first, 0
    while at < end:
        if _letter(codes[at], tables) <= SILENT:
            at += 1
            continue
        start, flags, kind = used, CAPITALS, tables.classes[codes[at]]
        while at < end and used - origin < MAX_LETTERS - 1 and stop - first < MAX_WORDS:
            letter, own = _letter(codes[at], tables), tables.classes[codes[at]]
            if letter == 0:
                skip = _to_next_initial(codes, at, end, tables) if used - start == 1 or flags & INITIALS else 0
                if skip == 0 or kind & DIGIT:
                    break
                flags |= INITIALS
                at += skip
                continue
            if letter != SILENT:
                if (own ^ kind) & DIGIT:
                    break
                if not own & UPPER:
                    flags &= ~CAPITALS
                while letter:
                    letters[used] = letter & 0xFFFF
                    letter >>= 16
                    used += 1
            at += 1
        if used == start:  # The name is full.
            serial += np.int64(text_key(codes, at, end, SEED) >> np.uint64(40)) + 1
            break
        word = names.words[stop]
        word.start, word.size = start, used - start
        key = text_key(letters, start, used, SEED)
        flags |= look_up(tables.roles, key) | (SERIAL if kind & DIGIT else 0 if kind & UPPER else LOWER_CASE)
        if flags & SERIAL:
            serial += np.int64(key >> np.uint64(40)) + 1
        elif used - start == 1 or (used - start == 2 and flags & CAPITALS):
            flags |= INITIALS
        word.flags = flags | _read_endings(letters, word, codes[at - 1], tables)
        letters[used] = _SPACE
        used, stop = used + 1, stop + 1
    head = names.heads[number]
    head.first, head.count, head.size, head.serial = first, stop - first, max(used - origin - 1, 0), serial
    _weigh_words(names.words, head)
    return used, stop


@inlined
def _letter(code: int, tables: Lexicon) -> Any:
    if code < 0x10000:
        return np.int64(tables.plain[code])
    return 0xD800 | code & 0x7FF if tables.classes[code] & (LETTER | IDEOGRAPH) else 0  # A surrogate stands in for it.


@inlined
def _to_next_initial(codes: Array, at: int, end: int, tables: Lexicon) -> int:
    """How far it is to the next letter of `U.S.A.` or `s. r. o.`, or 0."""
    following = at + 2 if at + 1 < end and codes[at + 1] == _SPACE else at + 1
    if codes[at] != _DOT or following >= end or _letter(codes[following], tables) <= SILENT:
        return 0
    return following - at if following + 1 == end or _letter(codes[following + 1], tables) == 0 else 0


@inlined
def _read_endings(letters: Array, word: Record, last_code: int, tables: Lexicon) -> int:
    """Returns the flags that the ending reveals."""
    end, state, flags = word.start + word.size, SEED, 0
    word.inflections, word.derivations, word.changes, word.unchanging = 1, 1, 0, 0
    for length in range(1, min(word.size - 1, 8)):
        state = extend(state, letters[end - length])
        found = look_up(tables.endings, finish(state))
        if found == 0:
            break
        word.inflections |= (found & INFLECTION != 0) << length
        word.derivations |= (found & DERIVATION != 0) << length
        if found >= FIRST_ALTERNATION:
            word.changes, word.unchanging = found & -FIRST_ALTERNATION, word.size - length
        if found & INFLECTION and word.size - length > 3:
            flags |= look_up(tables.roles, text_key(letters, word.start, end - length, SEED)) & GENERIC
    if word.size > 5:
        is_long = letters[end - 2] == _O and letters[end - 1] == _U
        if (is_long or last_code in _ACUTE) and letters[end - 3 - is_long] == _O and letters[end - 2 - is_long] == _V:
            flags |= FEMININE
    return flags


@inlined
def _weigh_words(words: Array, head: Record) -> None:
    """Marks the light words, and takes the gender from a title, the first name or the surname."""
    weighty = gender = 0
    last = head.first + head.count - 1
    for at in range(head.first, last + 1):
        flags = words[at].flags
        if weighty == 0 and gender == 0 and at < last:
            gender = flags & (MALE | FEMALE)
        is_title = flags & TITLE and weighty == 0 and at < last
        is_particle = flags & PARTICLE and (flags & LOWER_CASE or not flags & INITIALS) and at < last
        is_legal = weighty > 0 and (flags & LEGAL or (words[at].size == 1 and words[at - 1].flags & LEGAL))  # Ph.D.
        if is_title or is_particle or is_legal:
            words[at].flags |= LIGHT
        else:
            weighty += 1
            if flags & FEMININE:
                gender = FEMALE | FEMININE
    head.weighty, head.gender = weighty, gender


@inlined
def shared_start(letters: Array, word: Record, other_letters: Array, other: Record) -> int:
    shared, shorter = 0, min(word.size, other.size)
    while shared < shorter and letters[word.start + shared] == other_letters[other.start + shared]:
        shared += 1
    return shared


@compiled
def relation(word: Record, other: Record, shared: int) -> int:
    """Of two words that start with `shared` equal letters."""
    if shared == word.size and shared == other.size:
        return SAME
    if shared == 0 or (word.flags | other.flags) & SERIAL:
        return UNRELATED
    found, longer = UNRELATED, max(word.size, other.size)
    if not (word.flags & other.flags & CAPITALS and longer < 5):
        for stem in range(max(2 if longer < 5 else 3, longer - 7), shared + 1):
            if (word.inflections >> (word.size - stem)) & (other.inflections >> (other.size - stem)) & 1:
                return INFLECTED
        if word.changes & other.changes and shared >= word.unchanging == other.unchanging >= 3:
            return INFLECTED
        is_capitals = (word.flags | other.flags) & CAPITALS and min(word.size, other.size) < 4  # IRA and Iran
        for stem in range(max(2, longer - 7), 0 if is_capitals else shared + 1):
            if (word.derivations >> (word.size - stem)) & (other.derivations >> (other.size - stem)) & 1:
                found = DERIVED
    if found == UNRELATED and (word.flags ^ other.flags) & INITIALS:
        return ABBREVIATED
    return found


@compiled
def spells(letters: Array, acronym: Record, other_letters: Array, words: Array, first: int, stop: int) -> int:
    """How many of the words from `first` the acronym stands for, or 0. It may pass over light ones."""
    done = 0
    for at in range(first, stop):
        word = words[at]
        if other_letters[word.start] == letters[acronym.start + done]:
            done += 1
            if done == acronym.size:
                return at + 1 - first
        elif not word.flags & LIGHT:
            break
    return 0


@inlined
def is_acronym(word: Record) -> bool:
    return 2 <= word.size <= 7 and word.flags & (CAPITALS | INITIALS) != 0 and not word.flags & SERIAL


@inlined
def fullness(names: Names, head: Record) -> int:
    """2 for each word that is not light, but 1 for initials and for a lone acronym."""
    total = 0
    for at in range(head.first, head.first + head.count):
        total += 0 if names.words[at].flags & LIGHT else 1 if names.words[at].flags & INITIALS else 2
    return 1 if head.weighty == 1 and is_acronym(names.words[head.first]) else total


@inlined
def initials_key(names: Names, head: Record, with_light: bool) -> Any:
    """Equal to the `text_key` of the name's acronym."""
    state = SEED
    for at in range(head.first, head.first + head.count):
        word = names.words[at]
        is_never_spelt = word.flags & LEGAL or (word.flags & PARTICLE and at == head.first)
        if not word.flags & LIGHT or (with_light and not is_never_spelt):
            state = extend(state, names.letters[word.start])
    return finish(state)
