"""Chooses a word's lemma among its candidates, and then its capitals, by log-linear ranking (Müller et al. 2015)."""

from typing import NamedTuple

import numpy as np

from ..kernels.characters import Characters
from ..kernels.compiler import Array, inlined, kernel
from ..kernels.hashing import SEED, extend, finish
from .analyser import AS_WRITTEN, CASING, COUNT, EDIT, NO_EDIT, SHAPE, SMALL, TAG, TITLE, Analyser, read_letters
from .lattice import FIRST_WORD
from .lemma_candidates import (
    CHANGE,
    COMPOUND,
    FRONT,
    GUESS,
    LEMMA_BITS,
    LENGTH,
    MAX_CANDIDATES,
    MAX_LEMMA,
    SOURCES,
    WITH_ANY,
    WITH_TAG,
    WITH_UPOS,
    Candidates,
    find_candidates,
    look_up_lemmas,
    make_candidates,
)
from .word_types import MAX_WORD, WordTypes, key_of, make_room, number_of

RANK_WEIGHTS = 1 << 18
FEATURES = 16
CASINGS = 3
_WITH_CAPITALS = 0b110_110_110


class Chooser(NamedTuple):
    analyser: Analyser
    characters: Characters
    capitals: Array
    weights: Array
    guesses: bool
    """Whether a word that no dictionary has is analysed, or left as it is."""


class Scratch(NamedTuple):
    candidates: Candidates
    features: Array
    lemma: Array


def make_scratch() -> Scratch:
    return Scratch(make_candidates(), np.zeros((MAX_CANDIDATES, FEATURES), np.int32), np.zeros(MAX_LEMMA, np.uint32))


@inlined
def _place(template: int, a: int, b: int, c: int) -> int:
    return finish(extend(extend(extend(SEED, template + (a << 8)), b), c)) & np.uint64(RANK_WEIGHTS - 1)


@inlined
def _last(letters: Array, length: int, count: int) -> int:
    key = 0
    for at in range(max(length - count, 0), length):
        key = key * 1543 + letters[at]
    return key


@inlined
def _grade(count: int, most: int) -> int:
    return 0 if count == 0 else 1 if 3 * count < most else 2 if count < most else 3 if count == 1 else 4


@inlined
def _describe_lemmas(scratch: Scratch, length: int, shape: int, tag: int, upos: int, known: int) -> None:
    found, letters = scratch.candidates, scratch.candidates.letters
    most_tag = most_upos = most_any = 0
    for row in range(found.count[0]):
        facts = found.facts[row]
        most_tag, most_upos = max(most_tag, facts[WITH_TAG]), max(most_upos, facts[WITH_UPOS])
        most_any = max(most_any, facts[WITH_ANY])
    for row in range(found.count[0]):
        facts, text, features = found.facts[row], found.texts[row], scratch.features[row]
        size, sources, compound, bits = facts[LENGTH], facts[SOURCES], facts[COMPOUND], facts[LEMMA_BITS]
        lemma = (bits & 7 != 0) + 2 * (bits & 56 != 0) + 4 * (bits & 64 != 0) + 8 * (bits & 384 != 0)
        edit, kind = facts[CHANGE] * 16 + facts[FRONT], 0 if row == 0 else 1 + facts[FRONT]
        seen = _grade(facts[WITH_TAG], most_tag) + 5 * _grade(facts[WITH_UPOS], most_upos)
        features[0] = _place(0, seen, known & 3, 0)
        features[1] = _place(1, _grade(facts[WITH_ANY], most_any), known & 7, upos)
        features[2] = _place(2, sources, known & 10, 0)
        features[3] = _place(3, sources + 16 * (known >> 3), upos, kind + 16 * shape)
        features[4] = _place(4, lemma, known & 10, row == 0)
        features[5] = _place(5, lemma + 16 * (sources != 0), upos, kind + 16 * shape)
        features[6] = _place(6, facts[GUESS], known & 10, 0)
        features[7] = _place(7, edit, upos, shape)
        features[8] = _place(8, edit, tag, _last(letters, length, 1))
        features[9] = _place(9, edit, upos, _last(letters, length, 2))
        features[10] = _place(10, edit, upos, _last(letters, length, 3))
        features[11] = _place(11, edit, upos, _last(letters, length, 5))
        features[12] = _place(12, kind, tag, _last(letters, min(length, kind + 1), 5) if kind > 1 else sources)
        features[13] = _place(13, 0, upos, _last(text, size, 3))
        if compound:
            features[14] = _place(14, compound & 63, upos, known >> 3)
            features[15] = _place(15, compound >> 6, compound & 7, 0)
        else:
            features[14] = _place(16, 0, upos, _last(text, size, 2))
            features[15] = _place(17, kind, upos, min(length, 14))


@inlined
def _describe_casings(analyser: Analyser, scratch: Scratch, row: int, length: int, context: int, tag: int) -> None:
    """`context` is twice the word's shape, plus one if it opens a sentence."""
    found, forms, upos = scratch.candidates, analyser.forms, analyser.tag_classes[tag, 0]
    bits = found.facts[row, LEMMA_BITS]
    for casing in range(CASINGS):
        same = other = alike = in_list = 0
        for entry in range(found.entries[0], found.entries[1]):
            own = forms.entries[entry]
            if own[EDIT] != NO_EDIT and analyser.tag_classes[own[TAG], 0] == upos:
                same += own[COUNT] * (own[CASING] == casing)
                other += own[COUNT] * (own[CASING] != casing)
                alike += own[COUNT] * (own[SHAPE] == context >> 1) * (1 if own[CASING] == casing else -1)
        for entry in range(found.entries[2], found.entries[3]):
            in_list |= 1 << analyser.word_list.entries[entry, 1]
        features, grade = scratch.features[casing], _grade(same, max(same, other)) + 5 * (other > 0)
        features[:] = 0
        features[0] = _place(20, casing, context, upos)
        features[1] = _place(21, casing, context, tag)
        features[2] = _place(22, grade, (alike > 0) - (alike < 0), context >> 1)
        features[3] = _place(23, casing, context, bits)
        features[4] = _place(24, casing + 4 * (bits >> 3), context, upos)
        features[5] = _place(25, casing + 4 * in_list, context, upos)
        features[6] = _place(26, casing + 4 * context, upos, _last(found.letters, length, 3))
        features[7] = _place(27, casing + 4 * context, upos, min(length, 8) + 16 * (row == 0))
        features[8] = _place(28, casing + 4 * context, grade, found.facts[row, FRONT])


@inlined
def _best_row(weights: Array, features: Array, count: int) -> int:
    best, best_score = 0, -np.inf
    for row in range(count):
        score = 0
        for feature in range(FEATURES):
            score += weights[np.uint64(features[row, feature])]
        if score > best_score:
            best, best_score = row, score
    return best


@inlined
def _cased(word: Array, found: Candidates, row: int, casing: int, capitals: Array, lemma: Array) -> int:
    size, is_shared = found.facts[row, LENGTH], casing == AS_WRITTEN
    for at in range(size):
        is_shared = is_shared and at < len(word) and found.texts[row, at] == found.letters[at]
        lemma[at] = word[at] if is_shared else found.texts[row, at]
    if casing == TITLE:
        lemma[0] = word[0] if lemma[0] == found.letters[0] else lemma[0]
        lemma[0] = capitals[lemma[0]] if lemma[0] < len(capitals) else lemma[0]
    return size


@inlined
def _lemmatise(chooser: Chooser, scratch: Scratch, word: Array, tag: int, opens: int) -> int:
    """Writes to `scratch.lemma` and returns the size, which is 0 for a word that stays as it is."""
    analyser, found = chooser.analyser, scratch.candidates
    if not 0 < len(word) <= MAX_WORD:
        return 0
    length, shape = read_letters(chooser.characters, word, 0, len(word), found.letters)
    known, row = find_candidates(analyser, found, length, shape == 1 or shape == 2, tag)
    if not (known or chooser.guesses):
        return 0
    upos, casing = analyser.tag_classes[tag, 0], SMALL
    look_up_lemmas(
        analyser.lemmas, analyser.word_list, found, max(row, 0), found.count[0] if row < 0 else row + 1, upos
    )
    if row < 0:
        _describe_lemmas(scratch, length, shape, tag, upos, known)
        row = _best_row(chooser.weights, scratch.features, found.count[0])
    if shape or found.facts[row, LEMMA_BITS] & _WITH_CAPITALS:
        _describe_casings(analyser, scratch, row, length, 2 * shape + opens, tag)
        casing = _best_row(chooser.weights, scratch.features, CASINGS)
    return _cased(word, found, row, casing, chooser.capitals, scratch.lemma)


@kernel
def write_lemmas(
    codes: Array,
    tokens: tuple[Array, Array, Array, Array],
    chooser: Chooser,
    types: WordTypes,
    scratch: Scratch,
    numbers: Array,
    out: Array,
) -> int:
    """`tokens` are starts, ends, tags and positions. Writes their types to `numbers`, and a line with the lemma of
    each new type to `out`. Returns the size of `out`."""
    starts, ends, tags, positions = tokens
    make_room(types, len(starts))
    known, size = types.size[0], 0
    for token in range(len(starts)):
        variant = 2 * tags[token] + (positions[token] & FIRST_WORD != 0)
        types.keys[token] = key_of(types, codes, starts[token], ends[token], variant)
    for token in range(len(starts)):
        numbers[token] = number_of(types, types.keys[token])[0]
    for token in range(len(starts)):
        if numbers[token] > known:
            known, word = known + 1, codes[starts[token] : ends[token]]
            length = _lemmatise(chooser, scratch, word, tags[token], int(positions[token] & FIRST_WORD != 0))
            for at in range(length or len(word)):
                code = scratch.lemma[at] if length else word[at]
                out[size], size = ord(" ") if code == ord("\n") else code, size + 1
            out[size], size = ord("\n"), size + 1
    return size


@inlined
def _equal(a: Array, size: int, b: Array, start: int, end: int) -> bool:
    at = 0
    while size == end - start and at < size and a[at] == b[start + at]:
        at += 1
    return at == size == end - start


@kernel
def ranking_examples(
    codes: Array, words: Array, chooser: Chooser, scratch: Scratch, features: Array, answers: Array
) -> None:
    """`words` has rows of (start, end, tag, opens, lemma's end), where the lemma follows the word in `codes`.

    Each gives two rows of `features` and of `answers`, which are (number of choices, a bit for each right one).
    """
    analyser, found = chooser.analyser, scratch.candidates
    for number in range(len(words)):
        start, end, tag, opens, stop = (
            words[number, 0],
            words[number, 1],
            words[number, 2],
            words[number, 3],
            words[number, 4],
        )
        length, shape = read_letters(chooser.characters, codes, start, end, found.letters)
        known, sure = find_candidates(analyser, found, length, shape == 1 or shape == 2, tag)
        right, casings, upos = -1, 0, analyser.tag_classes[tag, 0]
        look_up_lemmas(analyser.lemmas, analyser.word_list, found, 0, found.count[0], upos)
        for row in range(found.count[0]):
            for casing in range(CASINGS):
                size = _cased(codes[start:end], found, row, casing, chooser.capitals, scratch.lemma)
                if right in (-1, row) and _equal(scratch.lemma, size, codes, end, stop):
                    right, casings = row, casings | 1 << casing
        for stage in range(int(sure >= 0), 2 if right >= 0 else 0):
            if stage:
                _describe_casings(analyser, scratch, right, length, 2 * shape + opens, tag)
            else:
                _describe_lemmas(scratch, length, shape, tag, upos, known)
            example = 2 * number + stage
            answers[example, 0], answers[example, 1] = (CASINGS, casings) if stage else (found.count[0], 1 << right)
            for row in range(answers[example, 0]):
                for feature in range(FEATURES):
                    features[example, row, feature] = scratch.features[row, feature]
