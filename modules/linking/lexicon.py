"""The tables with which kernels read a name: plain letters, the roles of words, and endings."""

import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..kernels.characters import DIGIT, IDEOGRAPH, LETTER, MARK, characters
from ..kernels.compiler import Array
from ..kernels.hashing import folded_keys, make_table

WORDS_FILE = Path(__file__).with_name("words.toml")

TITLE, LEGAL, PARTICLE, SERIAL, GENERIC, MALE, FEMALE = (1 << bit for bit in range(7))
_ROLES = {"title": TITLE, "legal": LEGAL, "particle": PARTICLE, "serial": SERIAL, "generic": GENERIC}
_GENDERS = {"male": MALE, "female": FEMALE}

INFLECTION, DERIVATION, PART_OF_ENDING, FIRST_ALTERNATION = 1, 2, 4, 8
"""What `Lexicon.endings` says of an ending. Each alternation has a bit, from the last of these up."""

SILENT = 1
"""In `Lexicon.plain`, what is skipped without ending the word."""

_SPELLED_OUT = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i", "ς": "σ"}
_ACCENTED = ((0xAA, 0x530), (0x1E00, 0x2000), (0xFB00, 0xFB05), (0xFF10, 0xFF5B))


class Lexicon(NamedTuple):
    plain: Array
    """By code point below 65,536: one or two letters, in lower case and without accents; 0 between words."""
    classes: Array
    roles: Array
    """A hash table from plain words."""
    endings: Array
    """A hash table from endings, read backwards."""


@cache
def word_lists() -> dict[str, Any]:
    return tomllib.loads(WORDS_FILE.read_text(encoding="utf-8"))


@cache
def lexicon() -> Lexicon:
    classes, folds = characters()
    own, codes = classes[:0x10000], np.arange(0x10000, dtype=np.uint32)
    plain = np.where(own & (LETTER | DIGIT | IDEOGRAPH | MARK), codes ^ folds[:0x10000], 0).astype(np.uint32)
    plain[[*range(0x300, 0x370), *map(ord, "'’`´ʼ\xad\u200c\u200d\u2060")]] = SILENT
    for first, stop in _ACCENTED:
        for code in (first + np.flatnonzero(own[first:stop] & (LETTER | DIGIT))).tolist():
            if plain[code] != SILENT and 0 < len(letters := _plain(chr(code))) <= 2 and letters.isalnum():
                plain[code] = int.from_bytes(letters.encode("utf-16-le"), "little")
    roles: dict[str, int] = defaultdict(int)
    for kind, role in (_ROLES | _GENDERS).items():
        for word in _plain(word_lists()["words"][kind]).split():
            roles[word] |= role
            if role == GENERIC and word[-1] in "aeiouy":
                roles[word[:-1]] |= role
    return Lexicon(plain, classes, _table(roles), _table(_endings(word_lists()["endings"])))


def _endings(lists: Mapping[str, Any]) -> dict[str, int]:
    inflections = _plain(lists["inflection"]).split()
    derivations = [
        stem + ending for stem in ("", *_plain(lists["derivation"]).split()) for ending in ("", *inflections)
    ]
    groups = {INFLECTION: inflections, DERIVATION: derivations}
    groups |= {FIRST_ALTERNATION << at: _plain(group).split() for at, group in enumerate(lists["alternation"])}
    backwards: dict[str, int] = defaultdict(int)
    for flag, endings in groups.items():
        for ending in filter(None, endings):
            backwards[ending[::-1]] |= flag
    for ending in list(backwards):
        while (ending := ending[:-1]) and ending not in backwards:
            backwards[ending] = PART_OF_ENDING
    return backwards


def _plain(text: str) -> str:
    parts = unicodedata.normalize("NFKD", text).lower()
    return parts if parts.isascii() else "".join(_SPELLED_OUT.get(c, c) for c in parts if not unicodedata.combining(c))


def _table(values: Mapping[str, int]) -> Array:
    return make_table(folded_keys(list(values), characters().folds), list(values.values()), 4)
