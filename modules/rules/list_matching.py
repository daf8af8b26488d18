"""Finds list entries in a text, character by character as GATE does.

A hash table holds every entry, and every beginning of one at which a match could end. It stands in for a trie.
"""

import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np

from ...pipeline import PipelineError
from ...pipeline.document import code_points
from ..kernels.characters import DIGIT, IDEOGRAPH, LETTER, LOWER, MARK, UPPER, characters
from ..kernels.compiler import Array, inlined, kernel
from ..kernels.hashing import MAX_VALUE, SEED, Key, empty_table, extend, finish, look_up, put, slot_of

_IN_WORD = 1 << 30
_CODE_BITS = (1 << 21) - 1
_SKIPPED = _CODE_BITS
_SPACE = ord(" ")
_BEGINNING = 1
"""In the table. The group of meanings g is stored as g + 2."""
_JAVA_SPACES = [
    *range(9, 14),
    *range(28, 33),
    0xA0,
    0x1680,
    *range(0x2000, 0x200B),
    0x2028,
    0x2029,
    0x202F,
    0x205F,
    0x3000,
]
_COMBINING_ACCENTS = slice(0x300, 0x370)
_STROKED = dict(zip("łŁøØđĐħĦ", "lLoOdDhH", strict=True))
_PLANE = 0x10000
_LOW_BITS = 127


class Matcher(NamedTuple):
    alphabet: Array
    """By code point: the character that it counts as, and _IN_WORD if no match may start or end beside it."""
    openings: Array
    """Whether an entry may start with two letters, by their lowest bits. It rules out most words at once."""
    table: Array
    group_bounds: Array
    meanings: Array
    longest_only: bool


@cache
def make_alphabet(case_sensitive: bool, ignore_accents: bool, whole_words: bool, like_gate: bool) -> Array:
    """GATE takes digits, and letters beyond U+FFFF, as word boundaries."""
    classes, alphabet = characters().classes, np.arange(0x110000, dtype=np.int32)
    marks = [
        c for c in np.flatnonzero(classes[:_PLANE] & MARK).tolist() if unicodedata.category(chr(c)) in ("Mn", "Mc")
    ]
    if ignore_accents or not case_sensitive:
        for code in np.flatnonzero(classes[:_PLANE] & (UPPER | LOWER)).tolist():
            letter = chr(code)
            if ignore_accents and code < 0x2000:
                letter = _STROKED.get(letter) or unicodedata.normalize("NFD", letter)[0]
            alphabet[code] = ord(letter if case_sensitive or len(letter.upper()) > 1 else letter.upper())
    if ignore_accents:
        alphabet[_COMBINING_ACCENTS] = _SKIPPED
    alphabet[_JAVA_SPACES] = _SPACE
    if not like_gate:
        alphabet[ord("’")] = ord("'")
    if whole_words:
        in_word = classes & ((LETTER | IDEOGRAPH) if like_gate else (LETTER | DIGIT)) != 0
        in_word[_PLANE:] &= not like_gate
        in_word[marks] = True
        alphabet[in_word] |= _IN_WORD
    return alphabet


def make_matcher(entries: list[str], meanings: list[int], alphabet: Array, longest_only: bool) -> Matcher:
    codes, bounds = code_points("".join(entries)), np.cumsum([0, *map(len, entries)], dtype=np.int64)
    keys, beginnings = np.empty(len(entries), np.uint64), np.empty(len(codes), np.uint64)
    openings = np.zeros((_LOW_BITS + 1,) * 2, bool)
    count = _entry_keys(codes, bounds, alphabet, keys, beginnings, openings)
    if alphabet[_COMBINING_ACCENTS.start] & _CODE_BITS == _SKIPPED:
        openings[_SKIPPED & _LOW_BITS] = openings[:, _SKIPPED & _LOW_BITS] = True
    openings[_SPACE, _SPACE] = True
    numbers = np.array(meanings, np.int32)
    order = np.lexsort((numbers, keys))
    keys, numbers = keys[order], numbers[order]
    is_new_key = np.ones(len(keys), bool)
    is_new_key[1:] = keys[1:] != keys[:-1]
    kept = is_new_key | (numbers != np.roll(numbers, 1))
    if is_new_key.sum() + 2 > MAX_VALUE:
        raise PipelineError(f"the lists hold more than {MAX_VALUE - 2:,} different entries; use several gazetteers")
    beginnings[:count].sort()
    table = empty_table(int(is_new_key.sum() + np.count_nonzero(np.diff(beginnings[:count]))) + 1024, 3)
    _fill(table, beginnings[:count], keys[is_new_key])
    group_bounds = np.append(np.flatnonzero(is_new_key[kept]), kept.sum()).astype(np.int32)
    return Matcher(alphabet, openings, table, group_bounds, numbers[kept], longest_only)


def find_entries(codes: Array, matcher: Matcher) -> Array:
    """Three rows: the starts, ends and meanings of the matches, in document order."""
    found = np.empty((3, len(codes) // 16 + 16), np.int32)
    while (count := _find(codes, matcher, found)) > found.shape[1]:
        found = np.empty((3, count), np.int32)
    return found[:, :count]


@inlined
def _read(state: Key, previous: int, letter: int) -> tuple[Key, int]:
    """A run of white space counts as one space."""
    if letter == _SKIPPED or (letter == _SPACE and previous == _SPACE):
        return state, previous
    return extend(state, letter), letter


@kernel
def _entry_keys(codes: Array, bounds: Array, alphabet: Array, keys: Array, beginnings: Array, openings: Array) -> int:
    count = 0
    for entry in range(len(keys)):
        state, previous, letters = SEED, -1, 0
        for at in range(bounds[entry], bounds[entry + 1]):
            if at > bounds[entry] and (previous == _SPACE or not alphabet[codes[at]] & _IN_WORD):
                beginnings[count] = finish(state)
                count += 1
            before, first = state, previous
            state, previous = _read(state, previous, alphabet[codes[at]] & _CODE_BITS)
            letters += state != before
            if letters == 2 and state != before:
                openings[first & _LOW_BITS, previous & _LOW_BITS] = True
        for second in range(len(openings) if letters == 1 else 0):
            openings[previous & _LOW_BITS, second] = True
        keys[entry] = finish(state)
    return count


@kernel
def _fill(table: Array, beginnings: Array, keys: Array) -> None:
    for key in beginnings:
        put(table, slot_of(table, key), key, _BEGINNING)
    for group in range(len(keys)):
        put(table, slot_of(table, keys[group]), keys[group], group + 2)


@inlined
def _emit(matcher: Matcher, value: int, start: int, end: int, found: Array, count: int) -> int:
    for member in range(matcher.group_bounds[value - 2], matcher.group_bounds[value - 1]):
        if count < found.shape[1]:
            found[0, count], found[1, count], found[2, count] = start, end, matcher.meanings[member]
        count += 1
    return count


@inlined
def _emit_from(codes: Array, matcher: Matcher, start: int, found: Array, count: int) -> int:
    state, previous, best, best_end = SEED, -1, 0, 0
    letter = matcher.alphabet[codes[np.uint64(start)]]
    for end in range(start + 1, len(codes) + 1):
        state, previous = _read(state, previous, letter & _CODE_BITS)
        letter = matcher.alphabet[codes[np.uint64(end)]] if end < len(codes) else 0
        if letter & _IN_WORD:
            continue
        value = look_up(matcher.table, finish(state))
        if value == 0 or previous < 0:
            break
        if value != _BEGINNING:
            best, best_end = value, end
            if not matcher.longest_only:
                count = _emit(matcher, value, start, end, found, count)
    return _emit(matcher, best, start, best_end, found, count) if best and matcher.longest_only else count


@kernel
def _find(codes: Array, matcher: Matcher, found: Array) -> int:
    """Returns how many matches there are, even if `found` is too short for them."""
    count, before, letter = 0, 0, matcher.alphabet[codes[0]] if len(codes) else 0
    for start in range(len(codes)):
        following = matcher.alphabet[codes[np.uint64(min(start + 1, len(codes) - 1))]]
        # One test, which seldom holds: a branch at each word's edge would be mispredicted.
        if matcher.openings[letter & _LOW_BITS, following & _LOW_BITS] * _IN_WORD > before & _IN_WORD:
            count = _emit_from(codes, matcher, start, found, count)
        before, letter = letter, following
    return count
