"""Finds which of a document's mentions name the same entity.

Fuller names are placed first. A mention joins the one chain whose fullest name it fits, and otherwise starts a chain.
"""

from typing import Any, NamedTuple

import numpy as np

from ..kernels.characters import LETTER
from ..kernels.compiler import Array, compiled, inlined, kernel
from ..kernels.hashing import SEED, text_key
from .kinds import KINDS, LOCATION, ORGANIZATION, OTHER, PERSON
from .lexicon import FEMALE, GENERIC, MALE, PARTICLE, TITLE, Lexicon
from .names import (
    ABBREVIATED,
    FEMININE,
    INFLECTED,
    INITIALS,
    LIGHT,
    MAX_WORDS,
    SAME,
    Names,
    Record,
    empty_names,
    fullness,
    initials_key,
    is_acronym,
    read_name,
    relation,
    shared_start,
    spells,
)

_MAX_RIVALS = 200
"""A mention is compared with this many chains at most, which keeps the time linear."""
_NO_FIT, _LAST_RESORT, _PART, _WHOLE = range(4)
_OPEN, _CLOSE, _A = map(ord, "()a")
_NODES = MAX_WORDS + 2


class Workspace(NamedTuple):
    names: Names
    buckets: Array
    """By key: the newest node of the chains that have a word which starts so, or those initials."""
    nodes: Array
    """The next node in the bucket. Node `n` is of mention `n // _NODES`."""
    ranks: Array
    leaders: Array
    """The first mention placed in each one's chain."""
    undecided: Array
    """Whether a mention fits several chains."""


def make_workspace(mentions: int) -> Workspace:
    buckets = np.empty(16 * mentions, np.int32)
    return Workspace(empty_names(mentions), buckets, *(np.empty(mentions * n, np.int32) for n in (_NODES, 1, 1, 1)))


@kernel
def find_chains(codes: Array, mentions: Array, tables: Lexicon, work: Workspace) -> None:
    """`mentions` has a start, an end and a type for each; a type's remainder by KINDS is its kind.

    Afterwards its first part holds their chains' numbers, from 1.
    """
    names, count = work.names, len(mentions) // 3
    starts, ends, types = mentions[:count], mentions[count : 2 * count], mentions[2 * count :]
    size = 8
    while size < 8 * count:
        size *= 2
    buckets = work.buckets[:size]
    for bucket in range(size):
        buckets[bucket] = -1
    letters = words = highest = 0
    for mention in range(count):
        letters, words = read_name(codes, starts[mention], ends[mention], tables, names, mention, letters, words)
        head = names.heads[mention]
        if types[mention] % KINDS != PERSON:
            head.gender = 0
        elif head.gender == 0:
            head.gender = _gender_before(codes, starts[mention], tables, names, count, letters, words)
        work.ranks[mention], work.undecided[mention] = fullness(names, head), False
        highest = max(highest, work.ranks[mention])
    for rank in range(highest, -1, -1):
        for mention in range(count):
            if work.ranks[mention] == rank:
                leader = _leader_for(names, mention, types, buckets, work.nodes, work.undecided) if rank else -1
                follows_fuller = rank == 1 and mention > 0 and work.ranks[mention - 1] > 1
                if follows_fuller and _explains_previous(codes, starts, ends, types, mention):
                    _enter(names, mention, buckets, work.nodes)
                    leader = mention - 1
                elif leader < 0:
                    _enter(names, mention, buckets, work.nodes)
                else:
                    names.heads[leader].gender |= names.heads[mention].gender & (MALE | FEMALE)
                work.leaders[mention] = mention if leader < 0 else work.leaders[leader]
    chains = 0
    for mention in range(count):
        ends[mention] = 0
    for mention in range(count):
        leader = work.leaders[mention]
        if ends[leader] == 0:
            chains += 1
            ends[leader] = chains
        starts[mention] = ends[leader]


@inlined
def _gender_before(
    codes: Array, start: int, tables: Lexicon, names: Names, spare: int, letters: int, words: int
) -> int:
    """What a title just before the mention says, as recognisers leave titles out."""
    end = start - 2 if start > 1 and codes[start - 2] == ord(".") else start - 1
    first = end
    while first > 0 and end - first < 10 and tables.classes[codes[first - 1]] & LETTER:
        first -= 1
    if first >= end or read_name(codes, first, end, tables, names, spare, letters, words)[1] == words:
        return 0
    flags = names.words[words].flags
    return flags & (MALE | FEMALE) if flags & TITLE else 0


@inlined
def _explains_previous(codes: Array, starts: Array, ends: Array, types: Array, mention: int) -> bool:
    """As in `Světová zdravotnická organizace (WHO)`."""
    start, end = starts[mention], ends[mention]
    if types[mention - 1] != types[mention] or not 0 < start - ends[mention - 1] <= 2:
        return False
    is_bracketed = codes[start - 1] == _OPEN and end < len(codes) and codes[end] == _CLOSE
    return is_bracketed and types[mention] % KINDS in (ORGANIZATION, OTHER)


@inlined
def _word_bucket(names: Names, word: Record, buckets: Array) -> Any:
    return np.int64(text_key(names.letters, word.start, word.start + min(word.size, 3), SEED)) & (len(buckets) - 1)


@compiled
def _enter(names: Names, mention: int, buckets: Array, nodes: Array) -> None:
    head = names.heads[mention]
    for place in range(head.count + (2 if head.count > 1 else 0)):
        if place < head.count:
            bucket = _word_bucket(names, names.words[head.first + place], buckets)
        else:
            bucket = np.int64(initials_key(names, head, place > head.count)) & (len(buckets) - 1)
        nodes[mention * _NODES + place] = buckets[bucket]
        buckets[bucket] = mention * _NODES + place


@compiled
def _leader_for(names: Names, mention: int, types: Array, buckets: Array, nodes: Array, undecided: Array) -> int:
    """The fullest mention of the chain that this one belongs to, or -1 if there is none or more than one."""
    head = names.heads[mention]
    word = names.words[head.first]
    for at in range(head.first, head.first + head.count):
        if not names.words[at].flags & (LIGHT | INITIALS):
            word = names.words[at]
    found, best, is_ambiguous = -1, _NO_FIT, False
    for as_acronym in range(2 if head.weighty == 1 and is_acronym(word) else 1):
        key = np.int64(text_key(names.letters, word.start, word.start + word.size, SEED)) & (len(buckets) - 1)
        node = buckets[key if as_acronym else _word_bucket(names, word, buckets)]
        for _ in range(_MAX_RIVALS):
            if node < 0:
                break
            rival, node = node // _NODES, nodes[node]
            other = names.heads[rival]
            if as_acronym:
                spelt = spells(names.letters, word, names.letters, names.words, other.first, other.first + other.count)
                are_alike = (types[rival] % KINDS == PERSON) == (types[mention] % KINDS == PERSON)
                fit = _PART if spelt >= other.weighty and are_alike else _NO_FIT
            else:
                fit = _fit(names, head, other, types[mention] % KINDS, types[mention] == types[rival])
            if fit == _WHOLE:
                return rival
            if fit == _PART and undecided[rival]:
                fit = _LAST_RESORT
            if fit > best:
                found, best, is_ambiguous = rival, fit, False
            elif fit == best != _NO_FIT and found != rival:
                is_ambiguous = True
    undecided[mention] = is_ambiguous
    return -1 if is_ambiguous else found


@compiled
def _fit(names: Names, head: Record, other: Record, kind: int, is_same_type: bool) -> int:
    """Whether each word of the mention is one of the other's, and what is missing may be left out."""
    genders = int(head.gender) | other.gender
    if head.serial != other.serial or head.weighty > other.weighty or (genders & MALE and genders & FEMALE):
        return _NO_FIT
    taken, weakest, first_link, last_link = 0, SAME, 0, 0
    first_place = -1
    for at in range(head.first, head.first + head.count):
        word, best, best_place, place = names.words[at], 0, 0, 0
        if word.flags & LIGHT:
            continue
        for other_at in range(other.first, other.first + other.count):
            other_word = names.words[other_at]
            if not other_word.flags & LIGHT:
                link = relation(word, other_word, shared_start(names.letters, word, names.letters, other_word))
                if link == ABBREVIATED and not (word.flags & INITIALS and kind == PERSON and head.weighty > 1):
                    link = 0
                if link > best and (link == ABBREVIATED or link >= INFLECTED) and not taken >> place & 1:
                    best, best_place = link, place
                place += 1
        if best == 0:
            return _NO_FIT
        taken |= 1 << best_place
        weakest, last_link = min(weakest, best), best
        if first_place < 0:
            first_link, first_place = best, best_place
    is_whole = head.weighty == other.weighty and weakest >= INFLECTED
    if not is_same_type:
        return _WHOLE if is_whole and weakest == SAME and head.weighty > 1 else _NO_FIT
    if kind == PERSON:
        if _are_man_and_woman(names, head, other) and last_link != SAME:
            return _NO_FIT  # Novák and Nováková
        if head.weighty > 1 and first_link == INFLECTED and last_link == SAME and genders & MALE:
            return _NO_FIT  # Daniel Smith and Daniela Smith
        if other.weighty == 1 and (head.gender == 0) != (other.gender == 0):
            return _PART if other.gender else _LAST_RESORT  # Mrs Clinton is Hillary Clinton rather than any Clinton.
        return _WHOLE if is_whole else _PART
    if head.weighty == other.weighty:
        return _WHOLE if first_place == 0 else _NO_FIT
    is_start = taken == (1 << head.weighty) - 1
    is_end = taken == (1 << other.weighty) - (1 << (other.weighty - head.weighty))
    return _PART if kind != LOCATION and _is_short_for(names, head, other, is_start, is_end) else _NO_FIT


@inlined
def _are_man_and_woman(names: Names, head: Record, other: Record) -> bool:
    """Only one has a feminine surname, and nothing says that the other is a woman's name too."""
    if not (head.gender ^ other.gender) & FEMININE:
        return False
    plain = other if head.gender & FEMININE else head
    first, last = names.words[plain.first], names.words[plain.first + plain.count - 1]
    sounds_female = names.letters[first.start + first.size - 1] == _A and last.inflections == 1 and plain.count > 1
    return not (plain.gender & FEMALE or sounds_female)


@inlined
def _is_short_for(names: Names, head: Record, other: Record, is_start: bool, is_end: bool) -> bool:
    """`Acme` is for `Acme Holdings` and `Commission` for `European Commission`, but `Ohio` not for `Bank of Ohio`."""
    last = names.words[head.first + head.count - 1]
    if is_end:
        return last.flags & GENERIC != 0
    return is_start and not names.words[other.first + min(head.count, other.count - 1)].flags & PARTICLE
