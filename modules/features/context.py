"""Features that combine neighbouring tokens."""

import re
from typing import Annotated

from ...pipeline import PipelineError, Range
from .base import MAX_OFFSET, Column, Feature, PropertyNamed

_PROPERTY = "`word`, `lower`, `shape` (brief), `full-shape`, another feature's `id`, or a Token feature such as `lemma`"


class Pattern(Feature):
    """A conjunction over the token and its neighbours, such as `lower[-1] shape[0]`."""

    of: Annotated[tuple[str, ...], f"Each is {_PROPERTY}, with an offset of at most {MAX_OFFSET}."]
    window: Annotated[int | None, "How many tokens on each side also see it.", Range(0, MAX_OFFSET)] = 0

    def columns(self, named: PropertyNamed, window: int) -> list[Column]:
        parts = []
        for part in self.of or [""]:
            match = re.fullmatch(r"([\w-]+)\[([-+]?\d+)\]", part)
            if not match or abs(int(match[2])) > MAX_OFFSET:
                raise PipelineError(f"'{part}' should look like shape[-1], with an offset of at most {MAX_OFFSET}")
            parts.append((named(match[1]), int(match[2])))
        return [Column(parts)]


class Bag(Feature):
    """The words in the window, wherever they stand in it."""

    of: Annotated[str, f"{_PROPERTY}."] = "lower"

    def columns(self, named: PropertyNamed, window: int) -> list[Column]:
        reach = super().reach(window)
        return [Column([(named(self.of), offset)], offset > -reach) for offset in range(-reach, reach + 1)]

    def reach(self, window: int) -> int:
        return 0


class Ngrams(Feature):
    """Each run of neighbouring words that lies in the window."""

    of: Annotated[str, f"{_PROPERTY}."] = "lower"
    lengths: Annotated[tuple[int, ...], "How many tokens.", Range(2, 2 * MAX_OFFSET + 1)] = (2,)

    def columns(self, named: PropertyNamed, window: int) -> list[Column]:
        reach = super().reach(window)
        if max(self.lengths, default=0) > 2 * reach + 1:
            raise PipelineError(f"a run of {max(self.lengths)} tokens does not fit a window of {reach} on each side")
        return [
            Column([(named(self.of), first + step) for step in range(length)])
            for length in self.lengths
            for first in range(-reach, reach - length + 2)
        ]

    def reach(self, window: int) -> int:
        return 0
