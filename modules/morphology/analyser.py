"""The dictionary and the guesser: which tags a word may have, and which edits may turn it into its lemma."""

from typing import NamedTuple

import numpy as np

from ..kernels.characters import DIGIT, LETTER, LOWER, UPPER, Characters
from ..kernels.compiler import Array, inlined
from .lexicon import DEAD, Lexicon, entries_at, start_of, step, walk
from .word_types import MAX_WORD

MAX_TAGS = 10
ANY = 0
"""In place of a part of speech. Those are numbered from 1."""
NO_EDIT = -1
"""Where the corpus gave no lemma."""
FRONTS = 4
"""An edit is `FRONTS * change + letters to drop at the front`. Change 0 leaves the end as it is."""
SMALL, TITLE, AS_WRITTEN = range(3)
"""How a lemma is written."""
SHAPES = 6
TAG, EDIT, CASING, SHAPE, COUNT = range(5)
MODIFIER, HEAD = range(2)
COST_UNIT = 0.125

_GUESS_WEIGHT = 0.7
"""The guesser counts as this many occurrences of the word."""
_GUESS_WEIGHTS: Array = _GUESS_WEIGHT * np.exp(-COST_UNIT * np.arange(256))
"""By cost."""
_OTHER_SHAPE_WEIGHT = 0.3
_LEAST_SHARE = 0.008


class Analyser(NamedTuple):
    """All keys are in lower case, and endings are read backwards."""

    forms: Lexicon
    """The corpus's words, with the columns from TAG to COUNT."""
    tag_endings: Lexicon
    """From a part of speech, a shape and an ending to (tag, cost)."""
    edit_endings: Lexicon
    """From a part of speech and an ending to the commonest edits."""
    lemmas: Lexicon
    """(part of speech, casing)"""
    fronts: Lexicon
    """Prefixes that lemmas lack, such as Czech `ne-`."""
    parts: Lexicon
    """(MODIFIER or HEAD, edit, count) for the parts of compounds, if the corpus's lemmas mark them."""
    word_list: Lexicon
    """(edit, casing, whether the form has a capital), from a dictionary without tags."""
    changes: Array
    """[change, (letters to drop at the end, start and stop in `additions`)]"""
    additions: Array
    tag_classes: Array
    """[tag, (part of speech, that with case and verb form, case with gender and number)]"""


@inlined
def read_letters(characters: Characters, codes: Array, start: int, end: int, letters: Array) -> tuple[int, int]:
    """Fills `letters` with the word, or its end, in lower case. Returns their number and the word's shape."""
    start, seen = max(start, end - MAX_WORD), 0
    for at in range(start, end):
        letters[at - start] = codes[at] ^ characters.folds[codes[at]]
        seen |= characters.classes[codes[at]]
    if seen & DIGIT or not seen & LETTER:
        return end - start, 3 if seen & LETTER else 4 if seen & DIGIT else 5
    return end - start, 0 if not seen & UPPER else 1 if seen & LOWER or end - start == 1 else 2


@inlined
def _add(tag: int, weight: float, tags: Array, shares: Array, count: int) -> int:
    for place in range(count):
        if tags[place] == tag:
            shares[place] += weight
            return count
    if count < MAX_TAGS:
        tags[count], shares[count] = tag, weight
        return count + 1
    return count


@inlined
def tags_of(
    analyser: Analyser, letters: Array, length: int, shape: int, upos: int, tags: Array, shares: Array
) -> tuple[int, bool]:
    """Fills in the tags and P(tag | word), likeliest first. Returns their number and whether the word is known."""
    forms, endings, count, total = analyser.forms, analyser.tag_endings, 0, _GUESS_WEIGHT
    first, stop = entries_at(forms, walk(forms.arcs, start_of(forms), letters, 0, length))
    for entry in range(first, stop):
        tag = forms.entries[entry, TAG]
        if upos == ANY or analyser.tag_classes[tag, 0] == upos:
            weight = forms.entries[entry, COUNT] * (
                1.0 if forms.entries[entry, SHAPE] == shape else _OTHER_SHAPE_WEIGHT
            )
            count, total = _add(tag, weight, tags, shares, count), total + weight
    is_known, state = count > 0, step(endings.arcs, start_of(endings), upos)
    first, stop = entries_at(endings, state)
    state = step(endings.arcs, state, shape)
    while state != DEAD:
        first, stop = entries_at(endings, state)
        length -= 1
        state = step(endings.arcs, state, letters[length]) if length >= 0 else DEAD
    for entry in range(first, stop):
        weight = _GUESS_WEIGHTS[min(endings.entries[entry, 1], len(_GUESS_WEIGHTS) - 1)]
        if weight > _LEAST_SHARE * total or count == 0:
            count = _add(endings.entries[entry, 0], weight, tags, shares, count)
    count = count or _add(0, total, tags, shares, count)
    for place in range(count):
        tag, share = tags[place], shares[place] / total
        while place and shares[place - 1] < share:
            tags[place], shares[place] = tags[place - 1], shares[place - 1]
            place -= 1
        tags[place], shares[place] = tag, share
    return count, is_known
