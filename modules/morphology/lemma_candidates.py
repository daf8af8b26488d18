"""The lemmas that a tagged word may have, each with the evidence for it."""

from typing import NamedTuple

import numpy as np

from ..kernels.compiler import Array, inlined
from ..kernels.hashing import SEED, text_key
from .analyser import COUNT, EDIT, FRONTS, HEAD, MODIFIER, NO_EDIT, TAG, Analyser
from .lexicon import DEAD, Lexicon, entries_at, start_of, step, step_three, walk
from .word_types import MAX_WORD

MAX_CANDIDATES = 14
MAX_LEMMA = 2 * MAX_WORD + 2
LENGTH, CHANGE, FRONT, WITH_TAG, WITH_UPOS, WITH_ANY, SOURCES, GUESS, COMPOUND, LEMMA_BITS, FACTS = range(11)
"""WITH_ counts how often the corpus gave the word this lemma. GUESS grades the rank and the ending's length."""
LISTED, LISTED_IN_SAME_CASE, LISTED_TAIL, LISTED_WITHOUT_FRONT = 1, 2, 4, 8

_SHORTEST_TAIL = 4
_GUESSES, _GUESSES_IF_KNOWN = 6, 2
_JOINER = ord("_")


class Candidates(NamedTuple):
    count: Array
    texts: Array
    keys: Array
    facts: Array
    """Each has a spare last row."""
    letters: Array
    states: Array
    """After each prefix of the word in `word_list` and in `lemmas`, and after each ending in `edit_endings`."""
    entries: Array
    """Where the word's entries start and stop in `forms`, and in `word_list`."""


def make_candidates() -> Candidates:
    rows = MAX_CANDIDATES + 1
    return Candidates(
        np.zeros(1, np.int64),
        np.zeros((rows, MAX_LEMMA), np.uint32),
        np.zeros(rows, np.uint64),
        np.zeros((rows, FACTS), np.int64),
        np.zeros(MAX_WORD, np.uint32),
        np.zeros((3, MAX_WORD + 1), np.int64),
        np.zeros(4, np.int64),
    )


@inlined
def entries_of(lexicon: Lexicon, letters: Array, start: int, end: int) -> tuple[int, int]:
    return entries_at(lexicon, walk(lexicon.arcs, start_of(lexicon), letters, start, end))


@inlined
def _edited(changes: tuple[Array, Array], letters: Array, start: int, end: int, edit: int, text: Array, size: int):
    """Appends to the text and returns its size, or 0 if the edit does not fit."""
    start, change = start + edit % FRONTS, edit // FRONTS
    table, additions = changes
    end, first, stop = end - table[change, 0], table[change, 1], table[change, 2]
    if end < start or size + end - start + stop - first >= MAX_LEMMA:
        return 0
    for at in range(start, end):
        text[size], size = letters[at], size + 1
    for at in range(first, stop):
        text[size], size = additions[at], size + 1
    return size


@inlined
def _offer(found: Candidates, size: int, change: int, front: int) -> int:
    """The row of the candidate that was just written after the others."""
    count = found.count[0]
    key = text_key(found.texts[count], 0, size, SEED)
    for row in range(count):
        if found.keys[row] == key:
            return row
    if size == 0 or count == MAX_CANDIDATES:
        return MAX_CANDIDATES
    for fact in range(FACTS):
        found.facts[count, fact] = 0
    found.keys[count], found.count[0] = key, count + 1
    found.facts[count, LENGTH], found.facts[count, CHANGE], found.facts[count, FRONT] = size, change, front
    return count


@inlined
def _offer_edit(changes: tuple[Array, Array], found: Candidates, start: int, length: int, edit: int) -> int:
    size = _edited(changes, found.letters, start, length, edit, found.texts[found.count[0]], 0)
    return _offer(found, size, edit // FRONTS, start + edit % FRONTS)


@inlined
def _guess(analyser: Analyser, found: Candidates, start: int, length: int, upos: int, most: int) -> None:
    endings, states, depth = analyser.edit_endings, found.states[2], 0
    states[0] = step(endings.arcs, start_of(endings), upos)
    while states[depth] != DEAD and depth < length - start - 1:
        depth += 1
        states[depth] = step(endings.arcs, states[depth - 1], found.letters[length - depth])
    rank = 0
    while depth >= 0:
        first, stop = entries_at(endings, states[depth])
        for entry in range(first, stop):
            row = _offer_edit((analyser.changes, analyser.additions), found, start, length, endings.entries[entry, 0])
            if not found.facts[row, GUESS] or row == MAX_CANDIDATES:
                rank += 1
                found.facts[row, GUESS] = min(rank, 4) + 5 * min(depth, 5)
                if rank == most:
                    return
        depth -= 1


@inlined
def _split_compounds(analyser: Analyser, found: Candidates, length: int, upos: int) -> None:
    """A modifier and a head, each known as such or as a word."""
    parts, forms, listed, letters = analyser.parts, analyser.forms, analyser.word_list, found.letters
    for at in range(2, length - 2):
        modifier, left, head, right = NO_EDIT, 0, NO_EDIT, 0
        first, stop = entries_of(parts, letters, 0, at)
        for entry in range(stop - 1, first - 1, -1):
            if parts.entries[entry, 0] == MODIFIER:
                modifier, left = (
                    parts.entries[entry, 1],
                    3 + (parts.entries[entry, 2] > 1) + (parts.entries[entry, 2] > 7),
                )
        end = at
        for link in range(2 if left == 0 and at > 2 else 0):  # A linking -s or a hyphen is dropped.
            first, stop = entries_of(listed, letters, 0, at - link)
            if letters[at - 1] == ord("-") and link:
                modifier, left, end = 0, 6, at - 1
            elif first < stop and (not link or letters[at - 1] == ord("s")):
                is_plural = letters[at - 1] == ord("s") or letters[at - 1] == ord("n")
                modifier, left, end = listed.entries[stop - 1, 0] if is_plural and not link else 0, 1 + link, at - link
        if not left:
            continue
        first, stop = entries_of(listed, letters, at, length)
        if first < stop:
            head, right = listed.entries[stop - 1, 0], 1
        first, stop = entries_of(forms, letters, at, length)
        for entry in range(stop - 1, first - 1, -1):
            if analyser.tag_classes[forms.entries[entry, TAG], 0] == upos and forms.entries[entry, EDIT] != NO_EDIT:
                head, right = forms.entries[entry, EDIT], 2
        first, stop = entries_of(parts, letters, at, length)
        for entry in range(stop - 1, first - 1, -1):
            if parts.entries[entry, 0] == HEAD:
                head = head if right == 2 or right > 4 else parts.entries[entry, 1]
                right = (5 if right == 2 or right > 4 else 3) + (parts.entries[entry, 2] > 2)
        text = found.texts[found.count[0]]
        size = _edited((analyser.changes, analyser.additions), letters, 0, end, modifier, text, 0)
        if right and size:
            text[size] = _JOINER
            size = _edited((analyser.changes, analyser.additions), letters, at, length, head, text, size + 1)
            row = _offer(found, size, head // FRONTS, FRONTS)
            found.facts[row, COMPOUND] = left + 8 * right + 64 * min(at, 7) + 512 * min(length - at, 7)


@inlined
def find_candidates(analyser: Analyser, found: Candidates, length: int, has_capital: bool, tag: int) -> tuple[int, int]:
    """For `found.letters`. Returns whether it is known with this tag, this part of speech, any, and in the list, and
    the row that the corpus leaves no doubt about, or -1."""
    forms, listed, letters, facts = analyser.forms, analyser.word_list, found.letters, found.facts
    upos, known, changes, sure = analyser.tag_classes[tag, 0], 0, (analyser.changes, analyser.additions), -1
    states = start_of(listed), start_of(analyser.lemmas), start_of(forms)
    found.states[0, 0], found.states[1, 0] = states[0], states[1]
    for at in range(length):
        states = step_three((listed.arcs, analyser.lemmas.arcs, forms.arcs), states, letters[at])
        found.states[0, at + 1], found.states[1, at + 1] = states[0], states[1]
    found.entries[0], found.entries[1] = entries_at(forms, states[2])
    found.entries[2], found.entries[3] = entries_at(listed, found.states[0, length])
    found.count[0] = 0
    _offer_edit(changes, found, 0, length, 0)
    for entry in range(found.entries[0], found.entries[1]):
        own, edit, count = forms.entries[entry, TAG], forms.entries[entry, EDIT], forms.entries[entry, COUNT]
        if edit != NO_EDIT:
            row, has_upos = _offer_edit(changes, found, 0, length, edit), analyser.tag_classes[own, 0] == upos
            facts[row, WITH_TAG] += count * (own == tag)
            facts[row, WITH_UPOS] += count * has_upos
            facts[row, WITH_ANY] += count
            sure = sure if not has_upos else row if sure == row or not known & 2 else -1
            known |= (own == tag) | has_upos << 1 | 4
    if 0 <= sure < MAX_CANDIDATES and (known & 1 or facts[sure, WITH_UPOS] > 1):
        return known, sure
    for entry in range(found.entries[2], found.entries[3]):
        row = _offer_edit(changes, found, 0, length, listed.entries[entry, 0])
        facts[row, SOURCES] |= LISTED | LISTED_IN_SAME_CASE * (listed.entries[entry, 2] == has_capital)
        known |= 8
    if len(analyser.parts.entries) and not known & 2:
        _split_compounds(analyser, found, length, upos)
    for at in range(1, 0 if known else length - _SHORTEST_TAIL + 1):
        first, stop = entries_of(listed, letters, at, length)
        for entry in range(first, stop):
            if listed.entries[entry, 0] % FRONTS == 0:
                facts[_offer_edit(changes, found, 0, length, listed.entries[entry, 0]), SOURCES] |= LISTED_TAIL
        if first < stop:
            break
    if not known & 1:
        _guess(analyser, found, 0, length, upos, _GUESSES_IF_KNOWN if known & 10 else _GUESSES)
        for front in range(1, min(FRONTS, length - 2)):
            first, stop = entries_of(analyser.fronts, letters, 0, front)
            if first < stop:
                first, stop = entries_of(listed, letters, front, length)
                for entry in range(first, stop):
                    row = _offer_edit(changes, found, front, length, listed.entries[entry, 0])
                    facts[row, SOURCES] |= LISTED_WITHOUT_FRONT
                _guess(analyser, found, front, length, upos, _GUESSES_IF_KNOWN + 1)
    return known, -1


@inlined
def look_up_lemmas(lemmas: Lexicon, listed: Lexicon, found: Candidates, first_row: int, stop_row: int, upos: int):
    """Sets a bit per casing in which each is a lemma: of the corpus with this part of speech, with any, of the list."""
    for row in range(first_row, stop_row):
        text, size, shared, bits = found.texts[row], found.facts[row, LENGTH], 0, 0
        while shared < min(size, found.facts[0, LENGTH]) and text[shared] == found.letters[shared]:
            shared += 1
        first, stop = entries_at(lemmas, walk(lemmas.arcs, found.states[1, shared], text, shared, size))
        for entry in range(first, stop):
            bits |= (8 | (lemmas.entries[entry, 0] == upos)) << lemmas.entries[entry, 1]
        first, stop = entries_at(listed, walk(listed.arcs, found.states[0, shared], text, shared, size))
        for entry in range(first, stop):
            bits |= (64 if listed.entries[entry, 0] == 0 else 0) << listed.entries[entry, 1]
        found.facts[row, LEMMA_BITS] = bits
