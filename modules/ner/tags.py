"""Entities as one tag per token (`B-PER`, `I-PER`, `O`), and back."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from ..kernels.compiler import Array

Encoding = Literal["BILOU", "BIO"]
OUTSIDE = "O"


class Mention(NamedTuple):
    """An entity in token positions."""

    first: int
    stop: int
    type: str


def encode(mentions: Iterable[Mention], length: int, encoding: Encoding) -> list[str]:
    """The mentions must not overlap."""
    tags = [OUTSIDE] * length
    for first, stop, type in mentions:
        tags[first:stop] = [f"B-{type}", *[f"I-{type}"] * (stop - first - 1)]
        if encoding == "BILOU":
            tags[stop - 1] = f"U-{type}" if stop - first == 1 else f"L-{type}"
    return tags


def decode(tags: Sequence[str]) -> Iterator[Mention]:
    """Reads IOB1, IOB2, IOE, BILOU and IOBES alike. As in conlleval, a stray `I-` opens an entity."""
    first, open_type = 0, None
    for position, tag in enumerate(tags):
        if open_type is not None and (tag[0] in "OBUS" or tag[2:] != open_type):
            yield Mention(first, position, open_type)
            open_type = None
        if tag != OUTSIDE:
            if open_type is None:
                first, open_type = position, tag[2:]
            if tag[0] in "LEUS":
                yield Mention(first, position + 1, open_type)
                open_type = None
    if open_type is not None:
        yield Mention(first, len(tags), open_type)


class Labels:
    """The numbered tags of a model. `O` is the last."""

    def __init__(self, types: Sequence[str], encoding: Encoding) -> None:
        self.types = list(types)
        self.encoding: Encoding = encoding
        self.tags = [f"{prefix}-{type}" for type in types for prefix in encoding.replace("O", "")] + [OUTSIDE]
        self.numbers = {tag: number for number, tag in enumerate(self.tags)}

    def allowed(self) -> Array:
        """Which label may follow which, with the start and stop rows of a `Chain`. Both ends act like `O`."""
        follows = [[self._may_follow(before, tag) for tag in self.tags] for before in (*self.tags, OUTSIDE)]
        return np.array([*follows, [self._may_follow(tag, OUTSIDE) for tag in self.tags]])

    def table(self) -> Array:
        """Per label: the type's number if the label opens an entity, and the label that could extend one that
        ends here. Each is -1 otherwise."""
        rows = []
        for tag in self.tags:
            could_go_on = self.encoding == "BIO" and tag != OUTSIDE
            opened = self.types.index(tag[2:]) if tag[0] in "BU" else -1
            rows.append((opened, self.numbers[f"I-{tag[2:]}"] if could_go_on else -1))
        return np.array(rows, np.int32)

    def _may_follow(self, before: str, tag: str) -> bool:
        if tag[0] in "IL":
            return before[0] in "BI" and before[2:] == tag[2:]
        return self.encoding == "BIO" or before[0] not in "BI"
