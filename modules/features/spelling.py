"""Features of a word's letters."""

from typing import Annotated, ClassVar, Literal

from ...pipeline import PipelineError, Range
from ...pipeline.errors import unknown
from . import keys as kinds
from .base import Property, TypeFeature

SHAPES = {"full": kinds.FULL_SHAPE, "capped": kinds.SHAPE, "brief": kinds.BRIEF_SHAPE}
_NGRAM_PLACES = 16


class Word(TypeFeature):
    """The word itself."""

    lowercase: Annotated[bool, "Use the word in lower case."] = False

    def properties(self) -> list[Property]:
        return [Property(kinds.LOWER_CASE, name="lower case") if self.lowercase else Property(kinds.WORD)]


class Affixes(TypeFeature):
    """The word's first and last letters, in lower case."""

    lengths: Annotated[tuple[int, ...], "How many letters.", Range(1, 12)] = (2, 3, 4)

    def properties(self) -> list[Property]:
        sides = {"first": kinds.PREFIX, "last": kinds.SUFFIX}
        return [Property(kind, n, name=f"{side} {n}") for side, kind in sides.items() for n in self.lengths]


class CharacterNgrams(TypeFeature):
    """Runs of letters, in lower case, that start within the word's first 16."""

    lengths: Annotated[tuple[int, ...], "How many letters.", Range(1, 12)] = (3,)
    positions: Annotated[bool, "Tell runs apart by where they start. Otherwise they form a bag."] = False

    def properties(self) -> list[Property]:
        return [Property(kinds.NGRAM, 256 * at + length) for length in self.lengths for at in range(_NGRAM_PLACES)]

    def is_bag(self) -> bool:
        return not self.positions


class Shape(TypeFeature):
    """The word's orthographic pattern. That of `Prague/24` is `Xxxxxx-dd` (full), `Xxxxx/dd` (capped) or `Xx/d`."""

    forms: Annotated[tuple[Literal["full", "capped", "brief"], ...], "Which patterns."] = ("capped", "brief")

    is_lexical: ClassVar = False

    def properties(self) -> list[Property]:
        return [Property(SHAPES[form], name=form) for form in self.forms]


class Orthography(TypeFeature):
    """Yes-or-no facts about the word's characters."""

    traits: Annotated[tuple[str, ...], f"Also: {' '.join(kinds.TRAITS[8:])}."] = kinds.TRAITS[:8]

    is_lexical: ClassVar = False

    def load(self) -> None:
        for trait in set(self.traits) - set(kinds.TRAITS):
            raise PipelineError(unknown("trait", trait, kinds.TRAITS))

    def properties(self) -> list[Property]:
        return [Property(kinds.TRAIT, kinds.TRAITS.index(trait), name=trait) for trait in self.traits]


class Capitalisation(TypeFeature):
    """Whether the word is capitalised, in capitals or in mixed case: the first three traits of `orthography`."""

    is_lexical: ClassVar = False

    def properties(self) -> list[Property]:
        return Orthography().properties()[:3]
