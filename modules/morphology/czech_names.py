"""Puts Czech names into the nominative.

A name is words that agree with a head, the head, words that agree with it again, and a tail that stays as it is:
`Karlově | univerzitě | | v Praze`. The likeliest head, gender, number and case win. The word before the name speaks
for some cases, and the document's other names for some lemmas.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...pipeline import Document
from ...pipeline.pool import Pool
from ..kernels.characters import DIGIT, LETTER, LOWER, MARK, SPACE, UPPER, WORD, Characters, characters
from ..kernels.compiler import Array, inlined, kernel
from ..kernels.hashing import folded_key, folded_keys, look_up, make_table
from .archive import Archive
from .declension import (
    ADJECTIVE,
    BASE_END,
    CASE_BITS,
    CASES,
    IMPOSSIBLE,
    KIND,
    LENGTH,
    MAX_ENDING,
    NOUN,
    OWNERS,
    POSSESSIVE,
    ROW,
    ROWS,
    UNIT,
    Declension,
    Readings,
    make_readings,
    read_word,
)
from .lexicon import DEAD, entries_at, start_of, step
from .word_types import MAX_WORD, WordTypes, capitals, key_of, lines_of, make_room, make_word_types, number_of

MAX_WORDS = 12
"""Further words of a name stay as they are."""
_BATCH = 1024
"""So many names are evidence for each other."""
_EVIDENCE_SLOTS = 1 << 14
_EVIDENCE_WEIGHT = 100.0
_LONE_ADJECTIVE_COST, _FOREIGN_HEAD_COST = 3.0, 2.5
_CHANGE_COST = 0.7
"""To spoil a name that was right is worse than to leave one declined."""
_SHORTEST_DECLINED, _SHORTEST_DECLINED_CAPITALS = 3, 5
_NOMINATIVE, _GENITIVE, _CASE_COUNT = 0, 1, len(CASES)
_SLOTS = len(ROWS) * _CASE_COUNT
_START, _END, _TYPE, _LINK = range(4)
_PLAIN, _JOINED, _DEPENDENT, _CONJUNCTION = range(4)
"""How a word is attached: by a space; by a hyphen or conjunction; as, or after, a word that opens the tail."""

_OPENERS = "v ve na pro při nad pod u z ze o s se k ke do od po za proti mezi před of for in on at"
_PARTS = ("frozen before", "adjective head", "frozen head", "adjective after", "noun after", "frozen after", "tail")
_FROZEN_BEFORE, _ADJECTIVE_HEAD, _FROZEN_HEAD, _ADJECTIVE_AFTER, _NOUN_AFTER, _FROZEN_AFTER, _TAIL = range(len(_PARTS))
# Costs of the parts above and then of ROWS: for other names, for a man or a group, and for a woman.
_COSTS = np.array(
    [
        [1.5, 4.0, 1.0, 1.5, 4.0, 9.0, 0.5, 2.0, 0.0, 0.0, 0.0, 4.0, 1.8, 2.3, 2.5],
        [3.0, 0.0, 2.5, 0.0, 0.0, 3.5, 5.0, 0.0, 9.0, 0.0, 9.0, 1.0, 9.0, 9.0, 9.0],
        [0.5, 0.0, 1.5, 0.0, 0.0, 1.0, 5.0, 0.0, 9.0, 1.0, 9.0, 1.0, 9.0, 9.0, 9.0],
    ],
    np.float32,
)
_FEMININE = ROWS.index("Fs")


class Grammar(NamedTuple):
    declension: Declension
    characters: Characters
    capitals: Array
    links: Array
    costs: Array


class Workspace(NamedTuple):
    types: WordTypes
    readings: Readings
    clock: Array
    """Counts the batches. An entry of `seen` or `evidence_keys` holds only in the batch that it names."""
    seen: Array
    evidence_keys: Array
    evidence: Array
    words: Array
    word_counts: Array
    scores: Array
    choices: Array
    """Both are [word, noun or adjective, slot], where a slot is a row and a case."""
    stays: Array
    """[word, (as the tail's first word, as a later one)]"""
    case_costs: Array
    picked: Array


def _make_workspace() -> Workspace:
    readings = make_readings()
    return Workspace(
        make_word_types(),
        readings,
        np.zeros(1, np.int64),
        np.zeros(len(readings.counts), np.int64),
        np.zeros(_EVIDENCE_SLOTS, np.int64),
        np.zeros(_EVIDENCE_SLOTS, np.float32),
        np.zeros((_BATCH, MAX_WORDS, 4), np.int32),
        np.zeros(_BATCH, np.int32),
        np.zeros((MAX_WORDS, 2, _SLOTS), np.float32),
        np.zeros((MAX_WORDS, 2, _SLOTS), np.int32),
        np.zeros((MAX_WORDS, 2), np.float32),
        np.zeros(_CASE_COUNT, np.float32),
        np.zeros((2, MAX_WORDS), np.int32),
    )


class CzechNames:
    def __init__(self, file: Path) -> None:
        declension = Archive(file, "normalizer").record("declension", Declension)
        links = dict.fromkeys(_OPENERS.split(), _DEPENDENT) | {"a": _CONJUNCTION}
        table = make_table(folded_keys(list(links), characters().folds), list(links.values()))
        self._grammar = Grammar(declension, characters(), capitals(), table, _COSTS)
        self._workspaces = Pool(_make_workspace)

    def base_forms(self, doc: Document, starts: list[int], ends: list[int], is_person: list[bool]) -> list[str]:
        out = np.empty(sum(ends) - sum(starts) + len(starts) * (MAX_WORDS * MAX_ENDING + 1), np.uint32)
        work = self._workspaces.take()
        size = _normalise(
            doc.codes, np.fromiter(starts + ends + is_person, np.int32).reshape(3, -1), self._grammar, work, out
        )
        self._workspaces.give_back(work)
        return lines_of(out, size)


@inlined
def _find_words(codes: Array, at: int, end: int, grammar: Grammar, work: Workspace, words: Array) -> int:
    classes, count, link = grammar.characters.classes, 0, _PLAIN
    while at < end and count < MAX_WORDS:
        start, kinds = at, 0
        while at < end and classes[codes[at]] & WORD:
            kinds |= classes[codes[at]]
            at += 1
        if at == start:
            if not classes[codes[at]] & SPACE and codes[at] != ord(".") and count:
                link = max(link, _JOINED if codes[at] == ord("-") or codes[at] == ord("–") else _DEPENDENT)
            at += 1
            continue
        role = look_up(grammar.links, folded_key(codes, start, at, grammar.characters.folds))
        if at + 1 < end and codes[at] == ord(".") and classes[codes[at + 1]] & LOWER:  # As in Seznam.cz
            link = _DEPENDENT
        elif role and not classes[codes[start]] & UPPER:
            link = max(link, _JOINED if role == _CONJUNCTION else _DEPENDENT)
        elif kinds & LETTER and not kinds & (DIGIT | MARK) and 1 < at - start <= MAX_WORD:
            type, is_new = number_of(work.types, key_of(work.types, codes, start, at, 0))
            if is_new:
                read_word(
                    grammar.declension, grammar.characters, codes[start:at], kinds & LOWER != 0, work.readings, type
                )
                if at - start < (_SHORTEST_DECLINED if kinds & LOWER else _SHORTEST_DECLINED_CAPITALS):
                    work.readings.counts[type] = 0
            words[count, _START], words[count, _END], words[count, _TYPE], words[count, _LINK] = start, at, type, link
            count, link = count + 1, _PLAIN
    return count


@inlined
def _evidence_for(work: Workspace, key: int, more: float) -> float:
    slot, stamped = key & (_EVIDENCE_SLOTS - 1), work.clock[0] << 32 | key
    if work.evidence_keys[slot] != stamped:
        if more == 0:
            return 0.0
        work.evidence_keys[slot], work.evidence[slot] = stamped, 0.0
    work.evidence[slot] += more
    return work.evidence[slot]


@inlined
def _score_words(words: Array, is_person: bool, grammar: Grammar, work: Workspace) -> int:
    """Fills `scores`, `choices` and `stays`, and returns a bit for each slot that some word has."""
    found, slots = work.readings, 0
    for word in range(len(words)):
        type, scores = words[word, _TYPE], work.scores[word]
        for slot in range(_SLOTS):
            scores[0, slot] = scores[1, slot] = IMPOSSIBLE
        first = later = found.frozen[type]
        for place in range(found.counts[type]):
            entry = found.entries[type, place]
            reading = grammar.declension.endings.entries[entry]
            kind, is_last = reading[KIND], word == len(words) - 1
            if (kind == POSSESSIVE and not (is_person and is_last)) or (kind == OWNERS and is_person):
                continue
            score = found.scores[type, place]
            others = _evidence_for(work, found.keys[type, place], 0.0) - found.key_shares[type, place]
            if others > 0.001:
                score += np.log(1 + _EVIDENCE_WEIGHT * others)
            cases, side = reading[CASE_BITS], int(kind != NOUN and kind != POSSESSIVE)
            alone = score - _LONE_ADJECTIVE_COST * (is_last and kind in (ADJECTIVE, OWNERS))
            later = max(later, alone - 1)
            first = max(first, alone - (0.0 if cases >> _GENITIVE & 1 else 1.5 if cases >> _NOMINATIVE & 1 else 7.0))
            slots |= np.int64(cases) << reading[ROW] * _CASE_COUNT
            for case in range(_CASE_COUNT):
                slot = reading[ROW] * _CASE_COUNT + case
                if cases >> case & 1 and score > scores[side, slot]:
                    scores[side, slot], work.choices[word, side, slot] = score, entry
        work.stays[word, 0], work.stays[word, 1] = first, later
    return slots


@inlined
def _read_context(codes: Array, at: int, grammar: Grammar, costs: Array) -> None:
    """The costs of the cases after the word that precedes `at`, or after the longest known end of that word."""
    contexts, classes = grammar.declension.contexts, grammar.characters.classes
    limit = max(at - MAX_WORD, 0)
    while at > limit and classes[codes[at - 1]] & SPACE:
        at -= 1
    state = start_of(contexts)
    entry, is_over = entries_at(contexts, state)[0], False
    while state != DEAD and not is_over:
        at -= 1
        is_over = at < limit or classes[codes[at]] & SPACE != 0
        state = step(
            contexts.arcs, state, ord(" ") if is_over else np.int64(codes[at] ^ grammar.characters.folds[codes[at]])
        )
        first, stop = entries_at(contexts, state)
        entry = first if first < stop else entry
    for case in range(_CASE_COUNT):
        costs[case] = contexts.entries[entry, case] * UNIT + _CHANGE_COST * (case != _NOMINATIVE)


@inlined
def _best_of(work: Workspace, words: Array, word: int, slot: int, noun: float, adjective: float, frozen: float):
    """The score and the reading of a word, given the cost of each way to take it."""
    score, choice = work.readings.frozen[words[word, _TYPE]] - frozen, -1
    if work.scores[word, 0, slot] - noun > score:
        score, choice = work.scores[word, 0, slot] - noun, work.choices[word, 0, slot]
    if work.scores[word, 1, slot] - adjective > score:
        score, choice = work.scores[word, 1, slot] - adjective, work.choices[word, 1, slot]
    return score, choice


@inlined
def _parse(words: Array, slot: int, costs: Array, best: float, work: Workspace) -> float:
    """If a parse in this slot beats `best`, returns its score and leaves its readings in `picked[0]`."""
    count, trial = len(words), work.picked[1]
    before = -work.case_costs[slot % _CASE_COUNT] - costs[len(_PARTS) + slot // _CASE_COUNT]
    for head in range(count):
        if words[head, _LINK] == _DEPENDENT:
            break
        score, trial[head] = _best_of(work, words, head, slot, 0, costs[_ADJECTIVE_HEAD], costs[_FROZEN_HEAD])
        score += before
        for stop in range(head + 1, count + 1):
            total = score
            for word in range(stop, count):
                is_first = word == stop and words[word, _LINK] != _DEPENDENT
                own = work.stays[word, 0 if is_first else 1]
                if is_first and trial[head] < 0:  # A genitive seldom depends on a foreign word.
                    own = max(own - _FOREIGN_HEAD_COST, work.readings.frozen[words[word, _TYPE]])
                total += own - costs[_TAIL] * is_first
            if total > best:
                best = total
                for word in range(count):
                    work.picked[0, word] = trial[word] if word < stop else -1
            if stop == count or words[stop, _LINK] == _DEPENDENT:
                break
            is_joined = words[stop, _LINK] == _JOINED
            noun = 0.0 if is_joined else costs[_NOUN_AFTER]
            own, trial[stop] = _best_of(work, words, stop, slot, noun, costs[_ADJECTIVE_AFTER], costs[_FROZEN_AFTER])
            for other in range(slot % _CASE_COUNT, _SLOTS if is_joined else 0, _CASE_COUNT):  # Any gender will do.
                if work.scores[stop, 0, other] - 1 > own:
                    own, trial[stop] = work.scores[stop, 0, other] - 1, work.choices[stop, 0, other]
            score += own
        own, trial[head] = _best_of(work, words, head, slot, -IMPOSSIBLE, 0, costs[_FROZEN_BEFORE])
        before += own
    return best


@inlined
def _write(codes: Array, span: Array, words: Array, picked: Array, grammar: Grammar, out: Array, size: int) -> int:
    """Adds a line with the picked readings in the nominative, and with single spaces."""
    model, classes, line, at = grammar.declension, grammar.characters.classes, size, span[0]
    for word in range(len(words) + 1):
        stop = words[word, _END] if word < len(words) else span[1]
        while at < stop:
            if not classes[codes[at]] & SPACE:
                out[size], size = codes[at], size + 1
            elif size > line and out[size - 1] != ord(" "):
                out[size], size = ord(" "), size + 1
            at += 1
        if word < len(words) and picked[word] >= 0:
            reading, in_capitals = model.endings.entries[picked[word]], classes[codes[stop - 1]] & UPPER
            size -= reading[LENGTH]
            for place in range(model.text_bounds[reading[BASE_END]], model.text_bounds[reading[BASE_END] + 1]):
                out[size], size = grammar.capitals[model.texts[place]] if in_capitals else model.texts[place], size + 1
    size -= size > line and out[size - 1] == ord(" ")
    out[size] = ord("\n")
    return size + 1


@kernel
def _normalise(codes: Array, names: Array, grammar: Grammar, work: Workspace, out: Array) -> int:
    size, found = 0, work.readings
    for first in range(0, names.shape[1], _BATCH):
        count = min(names.shape[1] - first, _BATCH)
        make_room(work.types, count * MAX_WORDS)
        work.clock[0] += 1
        for name in range(count):
            words = work.words[name]
            work.word_counts[name] = _find_words(
                codes, names[0, first + name], names[1, first + name], grammar, work, words
            )
            for word in range(work.word_counts[name]):
                type = words[word, _TYPE]
                for place in range(found.counts[type] if work.seen[type] != work.clock[0] else 0):
                    _evidence_for(work, found.keys[type, place], found.shares[type, place])
                work.seen[type] = work.clock[0]
        for name in range(count):
            words, is_person = work.words[name, : work.word_counts[name]], names[2, first + name] != 0
            slots, best = _score_words(words, is_person, grammar, work), -np.inf
            _read_context(codes, names[0, first + name], grammar, work.case_costs)
            work.picked[0, :] = -1
            for slot in range(_SLOTS if slots else 0):
                if slots >> slot & 1:
                    costs = grammar.costs[is_person * (1 + (slot // _CASE_COUNT == _FEMININE))]
                    best = _parse(words, slot, costs, best, work)
            size = _write(codes, names[:, first + name], words, work.picked[0], grammar, out, size)
    return size
