"""What kernels know about each Unicode character."""

from functools import cache
from typing import NamedTuple

import numpy as np
import regex

from .compiler import Array

SPACE = 1 << 0
NEWLINE = 1 << 1
UPPER = 1 << 2
LOWER = 1 << 3
LETTER = 1 << 4
DIGIT = 1 << 5
MARK = 1 << 6
"""Belongs to the character before it: an accent, a joiner, a variation selector or a skin tone."""
EMOJI = 1 << 7
IDEOGRAPH = 1 << 8
"""A letter of a script that is written without spaces and is split into single characters."""
TERMINAL = 1 << 9
OPENER = 1 << 10
CLOSER = 1 << 11
QUOTE = 1 << 12
WORD = LETTER | DIGIT | MARK

_CLASSES = {
    SPACE: r"\s\p{Cc}\u200b\ufeff\u200e\u200f\u202a-\u202e\u2066-\u2069",
    NEWLINE: r"\n\r\v\f\x85\u2028\u2029",
    UPPER: r"\p{Lu}\p{Lt}",
    LOWER: r"\p{Ll}",
    LETTER: r"\p{L}",
    DIGIT: r"\p{Nd}",
    MARK: r"\p{M}\u200c\u200d\u2060\xad\U0001f3fb-\U0001f3ff",
    EMOJI: r"\p{Extended_Pictographic}\p{Regional_Indicator}",
    IDEOGRAPH: r"\p{Ideographic}\p{Hiragana}",
    TERMINAL: r"\p{Sentence_Terminal}…",
    OPENER: r"\p{Ps}¿¡",
    CLOSER: r"\p{Pe}",
    QUOTE: r"\p{Quotation_Mark}`´",
}
_PLAIN = {"'": "‘’‚‛ʼ´`", '"': "“”„‟«»", "-": "‐‑"}
_SCANNED = 0x20000
_CODE_POINTS = 0x110000


class Characters(NamedTuple):
    """Both arrays are indexed by code point."""

    classes: Array
    folds: Array
    """`code ^ folds[code]` is the character in lower case, or the plain form of a quote or hyphen."""


@cache
def characters() -> Characters:
    alphabet = np.arange(_SCANNED, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    classes, folds = np.zeros(_CODE_POINTS, np.uint16), np.zeros(_CODE_POINTS, np.uint32)
    for flag, members in _CLASSES.items():
        for run in regex.finditer(f"[{members}]+", alphabet):
            classes[run.start() : run.end()] |= flag
    classes[_SCANNED:0x40000] = IDEOGRAPH  # The two ideographic planes.
    classes[0xE0000:0xE01F0] = MARK  # Tags and variation selectors.
    scanned = classes[:_SCANNED]
    scanned[scanned & IDEOGRAPH != 0] = IDEOGRAPH
    for code in np.flatnonzero(scanned & UPPER).tolist():
        folds[code] = code ^ ord(chr(code).lower()[0])
    for plain, variants in _PLAIN.items():
        for variant in variants:
            folds[ord(variant)] = ord(variant) ^ ord(plain)
    return Characters(classes, folds)
