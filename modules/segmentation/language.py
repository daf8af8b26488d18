"""Turns a language's facts (`languages/*.toml`, explained in `default.toml`) into arrays for the kernels."""

import re
import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np

from ...pipeline import PipelineError
from ..kernels.characters import SPACE, UPPER, characters
from ..kernels.compiler import Array, inlined
from ..kernels.hashing import folded_key, folded_keys, look_up, make_table

LanguageCode = Annotated[
    str, "An ISO 639 code. `en`, `cs`, `es`, `nl` and `de` have rules of their own; others get the Unicode default."
]
Abbreviations = Annotated[tuple[str, ...], "Further abbreviations, such as `Approx. dept.`"]

# What the lexicon says about a word.
TITLE = 1 << 0
ABBREVIATION = 1 << 1
FINAL_ABBREVIATION = 1 << 2
NUMBER_ABBREVIATION = 1 << 3
CAPITALISED = 1 << 4
STARTER = 1 << 5
JOINER = 1 << 6
PREFIX = 1 << 7
CLITIC = 1 << 8
UNIT = 1 << 9
WHOLE = 1 << 10
EMOTICON = 1 << 11
DOMAIN = 1 << 12
ALWAYS_CAPITALISED = 1 << 13
ANY_ABBREVIATION = TITLE | ABBREVIATION | FINAL_ABBREVIATION | NUMBER_ABBREVIATION

# Where an ASCII character stays inside a token.
BETWEEN_LETTERS = 1 << 0
BETWEEN_DIGITS = 1 << 1
BETWEEN_CAPITALS = 1 << 2
LETTER_TO_DIGIT = 1 << 3
AFTER_DIGITS = 1 << 4
AFTER_LETTERS = 1 << 5
REPEATED = 1 << 6

_WORD_LISTS = {
    "titles": TITLE,
    "abbreviations": ABBREVIATION,
    "final-abbreviations": FINAL_ABBREVIATION,
    "number-abbreviations": NUMBER_ABBREVIATION,
    "starters": STARTER,
    "always-capitalised": ALWAYS_CAPITALISED,
    "joiners": JOINER,
    "prefixes": PREFIX,
    "clitics": CLITIC,
    "units": UNIT,
    "whole": WHOLE,
    "emoticons": WHOLE | EMOTICON,
    "domains": DOMAIN,
}
_CHARACTER_LISTS = {
    "between-letters": BETWEEN_LETTERS,
    "between-digits": BETWEEN_DIGITS,
    "between-capitals": BETWEEN_CAPITALS,
    "letter-to-digit": LETTER_TO_DIGIT,
    "after-digits": AFTER_DIGITS,
    "after-letters": AFTER_LETTERS,
    "repeated": REPEATED,
}
_FOLDER = Path(__file__).parent / "languages"


class Language(NamedTuple):
    classes: Array
    folds: Array
    lexicon: Array
    fused: Array
    """The length of a fused word's first token. Every word is looked up here, so the table is a small one."""
    links: Array
    attach_periods: bool
    ordinal_periods: bool
    capitalised_nouns: bool
    lowercase_starts: bool
    unmarked_starts: bool
    list_labels: bool
    optional_parts: bool


def primary_code(language: str) -> str:
    """`en` for `en`, `EN` and `en-GB`."""
    if match := re.fullmatch(r"([a-z]{2,3})([-_]\w+)*", language.strip().lower()):
        return match[1]
    raise PipelineError(f"'{language}' is not a language code; write one such as en, cs, es, nl or de")


@cache
def load_language(language: str, abbreviations: tuple[str, ...] = ()) -> Language:
    facts: dict[str, Any] = {}
    for file in (_FOLDER / "default.toml", _FOLDER / f"{primary_code(language)}.toml"):
        if file.exists():
            facts |= tomllib.loads(file.read_text(encoding="utf-8"))
    facts["abbreviations"] += " " + " ".join(word.removesuffix(".") for word in abbreviations)
    entries: dict[str, int] = defaultdict(int)
    for name, flags in _WORD_LISTS.items():
        for word in facts[name].split():
            entries[word.lower()] |= flags | (CAPITALISED if flags & ANY_ABBREVIATION and word[0].isupper() else 0)
    cuts = {word.replace("|", ""): word.index("|") for word in facts["fused"].split()}
    links = np.zeros(128, np.uint8)
    for name, flag in _CHARACTER_LISTS.items():
        links[[ord(character) for character in facts[name]]] |= flag
    classes, folds = characters()
    lexicon, fused = (make_table(folded_keys(list(own), folds), list(own.values()), 16) for own in (entries, cuts))
    switches = (facts[field.replace("_", "-")] for field in Language._fields[5:])
    return Language(classes, folds, lexicon, fused, links, *switches)


@inlined
def class_at(text: Array, at: int, language: Language) -> int:
    """Beyond the text's ends there is space."""
    return language.classes[text[np.uint64(at)]] if 0 <= at < len(text) else SPACE


@inlined
def folded_at(text: Array, at: int, language: Language) -> int:
    if not 0 <= at < len(text):
        return ord(" ")
    code = text[np.uint64(at)]
    return np.int64(code ^ language.folds[code])  # pyright: ignore[reportReturnType]


@inlined
def run_end(text: Array, at: int, classes: int, language: Language) -> int:
    """Where the run of characters of these classes ends."""
    while at < len(text) and language.classes[text[np.uint64(at)]] & classes:
        at += 1
    return at


@inlined
def entry_of(text: Array, start: int, end: int, language: Language) -> int:
    """The lexicon's flags for a word. `Sat` is an abbreviation only with its capital."""
    flags = look_up(language.lexicon, folded_key(text, start, end, language.folds))
    if flags & CAPITALISED and not class_at(text, start, language) & UPPER:
        return flags & ~ANY_ABBREVIATION
    return flags
