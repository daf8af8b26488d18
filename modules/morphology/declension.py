"""The readings of one word of a Czech name: which form of which noun or adjective it may be, and how likely each is.

A score is a natural logarithm of P(lemma, paradigm) P(form | lemma, paradigm, case).
"""

from typing import NamedTuple

import numpy as np

from ..kernels.characters import Characters
from ..kernels.compiler import Array, inlined
from ..kernels.hashing import SEED, extend, finish, text_key
from .lexicon import DEAD, Lexicon, entries_at, start_of, step, walk
from .word_types import CAPACITY, MAX_WORD

CASES = ("Nom", "Gen", "Dat", "Acc", "Loc", "Ins")
ROWS = ("Ms", "Is", "Fs", "Ns", "Mp", "Ip", "Fp", "Np")
"""Masculine animate, inanimate, feminine and neuter, in the singular and the plural."""
NOUN, ADJECTIVE, OWNERS, SURNAME, POSSESSIVE = range(5)
"""The kinds of reading. `Karlova` is OWNERS as an adjective, and POSSESSIVE as a form of Karel. SURNAME is in -ová."""
FROZEN, FOREIGN = 0, 1
"""The paradigm of words that do not decline, and the mark of a name that is known only from other languages."""
PARADIGM, LEMMA_END, BASE_END, ROW, CASE_BITS, KIND, COST, LENGTH = range(8)
UNIT = 0.25
"""Of the costs in a model, which are minus scores."""
LETTER_COST = 2.8
MAX_ENDING = 8
MAX_READINGS = 16
IMPOSSIBLE = -1000.0

_OTHER_PARADIGM_COST = 6.0
_MARGIN = 14.0
_MIN_STEM = 1


class Declension(NamedTuple):
    endings: Lexicon
    """Last letter first. The entries are readings, with the columns from PARADIGM to LENGTH."""
    lemmas: Lexicon
    """(paradigm, cost)"""
    tails: Lexicon
    """For unknown lemmas: from a paradigm and last letters to (their cost, the cost of an unseen letter before)."""
    contexts: Lexicon
    """From a word and a space, or its last letters, all backwards, to the cost of each case after it."""
    foreign_costs: Array
    texts: Array
    text_bounds: Array
    """LEMMA_END and BASE_END are numbers of texts."""


class Readings(NamedTuple):
    """By word type."""

    counts: Array
    entries: Array
    scores: Array
    keys: Array
    """Equal for the readings of different words that have one lemma and gender."""
    shares: Array
    key_shares: Array
    """P(reading | word), and its sum over the word's readings with that key."""
    frozen: Array
    """The score of not declining."""
    letters: Array
    states: Array
    """Both are scratch space for one word."""


def make_readings() -> Readings:
    shape = (CAPACITY, MAX_READINGS)
    return Readings(
        np.zeros(CAPACITY, np.int32),
        np.zeros(shape, np.int32),
        np.zeros(shape, np.float32),
        np.zeros(shape, np.uint32),
        np.zeros(shape, np.float32),
        np.zeros(shape, np.float32),
        np.zeros(CAPACITY, np.float32),
        np.zeros(2 * (MAX_WORD + MAX_ENDING), np.uint32),
        np.zeros(MAX_WORD + 1, np.int64),
    )


@inlined
def _guessed(tails: Lexicon, paradigm: int, lemma: Array, length: int) -> float:
    state = step(tails.arcs, start_of(tails), paradigm)
    cost = -IMPOSSIBLE
    while state != DEAD:
        entry = entries_at(tails, state)[0]
        cost = (tails.entries[entry, 0] + tails.entries[entry, 1]) * UNIT + LETTER_COST * length
        length -= 1
        state = step(tails.arcs, state, lemma[length]) if length >= 0 else DEAD
    return cost


@inlined
def _lemma_cost(model: Declension, paradigm: int, state: int, lemma: Array, length: int, may_guess: bool) -> float:
    cost = _guessed(model.tails, paradigm, lemma, length) if may_guess else -IMPOSSIBLE
    first, stop = entries_at(model.lemmas, state)
    for entry in range(first, stop):
        known, own = model.lemmas.entries[entry, 0], model.lemmas.entries[entry, 1] * UNIT
        if known == FOREIGN:
            own += model.foreign_costs[paradigm]
        elif known != paradigm:  # As when a common noun is a surname.
            own += _OTHER_PARADIGM_COST + model.foreign_costs[paradigm] * (paradigm != FROZEN)
        cost = min(cost, own)
    return cost


@inlined
def read_word(
    model: Declension, characters: Characters, word: Array, may_guess: bool, found: Readings, type: int
) -> None:
    """Fills a new type's place with its likeliest readings."""
    length, letters, states, endings = len(word), found.letters, found.states, model.endings
    lemma = letters[MAX_WORD + MAX_ENDING :]
    states[0] = start_of(model.lemmas)
    for at in range(length):
        letters[at] = word[at] ^ characters.folds[word[at]]
        states[at + 1] = step(model.lemmas.arcs, states[at], letters[at])
    best = found.frozen[type] = -_lemma_cost(model, FROZEN, states[length], letters, length, True)
    count, state, scores = 0, start_of(endings), found.scores[type]
    for stem in range(length - 1, _MIN_STEM - 1, -1):
        state = step(endings.arcs, state, letters[stem])
        if state == DEAD:
            break
        for at in range(stem):
            lemma[at] = letters[at]
        first, stop = entries_at(endings, state)
        end = paradigm = -1
        size, known, cost = 0, DEAD, 0.0
        for entry in range(first, stop):
            reading = endings.entries[entry]
            if reading[LEMMA_END] != end:  # Neighbouring readings often share their lemma, and its paradigm.
                end, paradigm, size = reading[LEMMA_END], -1, stem
                for at in range(model.text_bounds[end], model.text_bounds[end + 1]):
                    lemma[size] = model.texts[at]
                    size += 1
                known = walk(model.lemmas.arcs, states[stem], lemma, stem, size)
            if reading[PARADIGM] != paradigm:
                paradigm = reading[PARADIGM]
                cost = _lemma_cost(model, paradigm, known, lemma, size, may_guess)
            score = -cost - reading[COST] * UNIT
            place = count
            if count == MAX_READINGS:
                place = 0
                for other in range(count):
                    place = other if scores[other] < scores[place] else place
            if score > best - _MARGIN and (place == count or score > scores[place]):
                best, count = max(best, score), max(count, place + 1)
                found.entries[type, place], scores[place] = entry, score
                group = -1 if reading[KIND] in (ADJECTIVE, OWNERS) else 0 if reading[KIND] != NOUN else reading[ROW]
                found.keys[type, place] = text_key(lemma, 0, size, finish(extend(SEED, group + 1)))
    found.counts[type] = count
    total = np.exp(found.frozen[type] - best)
    for place in range(count):
        found.shares[type, place] = np.exp(scores[place] - best)
        total += found.shares[type, place]
    for place in range(count):
        found.shares[type, place] /= total
    for place in range(count):
        found.key_shares[type, place] = 0
        for other in range(count):
            if found.keys[type, other] == found.keys[type, place]:
                found.key_shares[type, place] += found.shares[type, other]
