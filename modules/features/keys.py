"""Computes the keys of features, for training and for tagging alike.

Saved models hold these keys: add new kinds at the end, and never change what an existing one computes.
"""

from typing import NamedTuple

import numpy as np

from ..kernels.characters import DIGIT, LETTER, LOWER, MARK, UPPER, Characters
from ..kernels.compiler import Array, compiled, inlined, kernel
from ..kernels.hashing import SEED, extend, finish, look_up
from .lexicon import Lexicon

WORD, LOWER_CASE, SHAPE, BRIEF_SHAPE, PREFIX, SUFFIX, TRAIT, FULL_SHAPE, NGRAM, LISTED, GIVEN = range(11)
"""The kinds of template. The argument of an affix is its length; of TRAIT, a position in TRAITS; of NGRAM,
256 * position + length; of LISTED, a column of `Lexicon.values`; of GIVEN, a row of the keys that a document gives."""

TRAITS = (
    "capitalised",
    "all-capitals",
    "mixed-case",
    "has-digit",
    "has-hyphen",
    "has-period",
    "has-apostrophe",
    "no-letter",
    "has-ampersand",
    "capitals-with-period",
    "number",
    "letters-and-digits",
)
NO_KEY = np.uint64(0)
_SHAPE_RUN = 4


class Templates(NamedTuple):
    """What to compute for each word type, and how patterns combine it."""

    rows: Array
    """int64 [template, (kind, argument, salt)]. The first `plain` are features; the rest are parts of patterns."""
    plain: int
    offsets: Array
    """For each part, which token it looks at."""
    patterns: Array
    """Pattern p is the parts from patterns[p] up to patterns[p + 1]."""
    pattern_salts: Array


@compiled
def type_keys(
    codes: Array, start: int, end: int, characters: Characters, templates: Templates, lexicon: Lexicon, keys: Array
) -> tuple[int, int]:
    """One key per template for the word `codes[start:end]`; NO_KEY where the word lacks that feature.

    Returns the word's rows in the lexicon, as written and in lower case.
    """
    word = lower = shape = brief = full = SEED
    seen = later = marks = run = previous = 0
    for at in range(start, end):
        code = codes[at]
        kind, folded = characters.classes[code], code ^ characters.folds[code]
        word, lower = extend(word, code if kind & UPPER else folded), extend(lower, folded)
        if kind & MARK:
            continue
        symbol = (
            ord("X") if kind & UPPER else ord("x") if kind & LETTER else ord("d") if kind & DIGIT else np.int64(folded)
        )
        run = run + 1 if symbol == previous else 1
        full = extend(full, symbol if kind & (LETTER | DIGIT) else ord("-"))
        shape = extend(shape, symbol) if run <= _SHAPE_RUN else shape
        brief = extend(brief, symbol) if run == 1 else brief
        previous, seen, later = symbol, seen | kind, later | (kind if at > start else 0)
        marks |= (folded == ord("-")) | (folded == ord(".")) << 1 | (folded == ord("'")) << 2 | (code == ord("&")) << 4
    traits = (
        (end > start and characters.classes[codes[start]] & UPPER != 0)
        | (later & UPPER != 0 and seen & LOWER == 0) << 1
        | (later & UPPER != 0 and seen & LOWER != 0) << 2
        | (seen & DIGIT != 0) << 3
        | marks << 4
        | (seen & LETTER == 0) << 7
        | (marks & 2 != 0 and seen & (UPPER | LOWER) == UPPER) << 9
        | (seen & (DIGIT | LETTER) == DIGIT) << 10
        | (seen & (DIGIT | LETTER) == DIGIT | LETTER) << 11
    )
    cased_row, lower_row = look_up(lexicon.cased, finish(word)), look_up(lexicon.lower, finish(lower))
    for template in range(len(templates.rows)):
        kind, argument = templates.rows[template, 0], templates.rows[template, 1]
        state, is_present = SEED, True
        if kind <= BRIEF_SHAPE:
            state = word if kind == WORD else lower if kind == LOWER_CASE else shape if kind == SHAPE else brief
        elif kind == TRAIT:
            is_present = traits >> argument & 1 != 0
        elif kind == FULL_SHAPE:
            state = full
        elif kind == LISTED:  # Being in no list is a value too.
            state = extend(state, lexicon.values[cased_row, argument] + lexicon.values[lower_row, argument])
        elif kind == GIVEN or (argument >> 8) + (argument & 255) > end - start:
            is_present = False
        else:
            first = end - argument if kind == SUFFIX else start + (argument >> 8)
            for at in range(first, first + (argument & 255)):
                state = extend(state, codes[at] ^ characters.folds[codes[at]])
        keys[template] = finish(extend(state, templates.rows[template, 2])) if is_present else NO_KEY
    return cased_row, lower_row


@inlined
def pattern_keys(
    templates: Templates, pattern: int, part_keys: Array, types: Array, given: Array, first: int, keys: Array
) -> None:
    """One pattern's key at each token of a sequence, which starts at column `first` of `given`.

    The tokens' rows of `part_keys` are `types`. A part that lies beyond the sequence adds nothing.
    """
    keys[: len(types)] = finish(extend(SEED, templates.pattern_salts[pattern]))
    for part in range(templates.patterns[pattern], templates.patterns[pattern + 1]):
        offset, template = templates.offsets[part], templates.plain + part
        if templates.rows[template, 0] == GIVEN:
            row, salt = templates.rows[template, 1], templates.rows[template, 2]
            for token in range(max(-offset, 0), len(types) - max(offset, 0)):
                keys[token] ^= finish(extend(given[row, first + token + offset], salt))
        else:
            for token in range(max(-offset, 0), len(types) - max(offset, 0)):
                keys[np.uint64(token)] ^= part_keys[np.uint32(types[np.uint64(token + offset)]), np.uint64(part)]


@kernel
def token_keys(
    codes: Array, starts: Array, ends: Array, characters: Characters, templates: Templates, lexicon: Lexicon, out: tuple
) -> None:
    """Fills keys[token, template] and rows[token, 2], the two arrays of `out`."""
    keys, rows = out
    for token in range(len(starts)):
        found = type_keys(codes, starts[token], ends[token], characters, templates, lexicon, keys[token])
        rows[token, 0], rows[token, 1] = found


@kernel
def corpus_pattern_keys(
    templates: Templates, part_keys: Array, tokens: Array, given: Array, bounds: Array, keys: Array
) -> None:
    """Fills keys[pattern, token]."""
    for pattern in range(len(keys)):
        for sequence in range(len(bounds) - 1):
            first, stop = bounds[sequence], bounds[sequence + 1]
            pattern_keys(templates, pattern, part_keys, tokens[first:stop], given, first, keys[pattern, first:stop])
