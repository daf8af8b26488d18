"""The `<features>` element: what a recogniser sees of each token."""

import re
from typing import Annotated, Any, ClassVar

import numpy as np

from ...pipeline import Configurable, PipelineError, Range
from ...pipeline.errors import unknown
from . import feature_keys as kinds
from .feature_keys import Templates

MAX_OFFSET = 8
Template = tuple[int, int]
"""A kind from `feature_keys`, and its argument."""


class Feature(Configurable):
    min_count: Annotated[int, "Values seen less often in training are left out.", Range(1)] = 1
    dropout: Annotated[float, "How often training hides the feature, so that others learn too.", Range(0, 0.95)] = 0.3

    def templates(self) -> list[Template]:
        raise NotImplementedError

    def reach(self, window: int) -> int:
        """How many tokens on each side see this feature."""
        return 0


class TypeFeature(Feature):
    window: Annotated[int | None, "A narrower window than that of the other features.", Range(0, MAX_OFFSET)] = None

    def reach(self, window: int) -> int:
        return window if self.window is None else min(self.window, window)


class Word(TypeFeature):
    """The word itself."""

    lowercase: Annotated[bool, "Use the word in lower case."] = False

    def templates(self) -> list[Template]:
        return [(kinds.LOWER_CASE if self.lowercase else kinds.WORD, 0)]


class Affixes(TypeFeature):
    """The word's first and last letters, in lower case."""

    lengths: Annotated[tuple[int, ...], "How many letters.", Range(1, 12)] = (2, 3, 4)

    def templates(self) -> list[Template]:
        return [(kind, length) for kind in (kinds.PREFIX, kinds.SUFFIX) for length in self.lengths]


class Shape(TypeFeature):
    """The word's pattern of capitals, letters and digits, in full (`Xxxxx-dd`) and in brief (`Xx-d`)."""

    def templates(self) -> list[Template]:
        return [(kinds.SHAPE, 0), (kinds.BRIEF_SHAPE, 0)]


class Orthography(TypeFeature):
    """Whether the word is capitalised, in capitals or in mixed case; has a digit, hyphen, period or apostrophe;
    or has no letter."""

    def templates(self) -> list[Template]:
        return [(kinds.TRAIT, trait) for trait in range(len(kinds.TRAITS))]


class Pattern(Feature):
    """A combination of the token and its neighbours, such as `lower[-1] shape[0]`. The window does not apply."""

    of: Annotated[tuple[str, ...], f"`word`, `lower` or `shape` (brief), each with an offset of at most {MAX_OFFSET}."]

    _KINDS: ClassVar = {"word": kinds.WORD, "lower": kinds.LOWER_CASE, "shape": kinds.BRIEF_SHAPE}

    def load(self) -> None:
        self.offsets: list[int] = []
        self._templates: list[Template] = []
        for part in self.of or [""]:
            match = re.fullmatch(r"(\w+)\[([-+]?\d+)\]", part)
            if not match or abs(int(match[2])) > MAX_OFFSET:
                raise PipelineError(f"'{part}' should look like shape[-1], with an offset of at most {MAX_OFFSET}")
            if match[1] not in self._KINDS:
                raise PipelineError(unknown("property", match[1], self._KINDS))
            self.offsets.append(int(match[2]))
            self._templates.append((self._KINDS[match[1]], 0))

    def templates(self) -> list[Template]:
        return self._templates


class Features(Configurable):
    """The features to train with. They are saved in the model. Without this element, those of `crf` are used."""

    window: Annotated[int, "How many tokens on each side a token sees.", Range(0, MAX_OFFSET)] = 2

    part_types: ClassVar = {
        "word": Word,
        "affixes": Affixes,
        "shape": Shape,
        "orthography": Orthography,
        "pattern": Pattern,
    }

    def load(self) -> None:
        if not self.parts:
            raise PipelineError(f"it lists no feature; choose from: {', '.join(self.part_types)}")
        patterns = [part for part in self.parts if isinstance(part, Pattern)]
        plain = [(part, template) for part in self.parts if part not in patterns for template in part.templates()]
        rows = [template for _, template in plain] + [t for pattern in patterns for t in pattern.templates()]
        self.columns: list[Feature] = [part for part, _ in plain] + patterns
        """Whose settings apply to each of a token's features: the plain templates, then the patterns."""
        self.reach = np.array([column.reach(self.window) for column in self.columns], np.int64)
        self.templates = Templates(
            np.array([(*template, (number + 1) << 32) for number, template in enumerate(rows)], np.int64),
            len(plain),
            np.array([offset for pattern in patterns for offset in pattern.offsets], np.int64),
            np.cumsum([0, *(len(pattern.offsets) for pattern in patterns)], dtype=np.int64),
        )

    def describe(self) -> dict[str, Any]:
        names = {kind: name for name, kind in self.part_types.items()}
        return {"window": self.window, "features": [[names[type(part)], part.settings()] for part in self.parts]}

    @classmethod
    def from_description(cls, description: dict[str, Any]) -> "Features":
        parts = (cls.part_types[name](**settings) for name, settings in description["features"])
        return cls(*parts, window=description["window"])
