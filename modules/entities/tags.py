"""Entities as one tag per token (`B-PER`, `I-PER`, `O`), and back: the segment representations."""

from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise, product
from typing import Literal, NamedTuple

import numpy as np

from ..kernels.compiler import Array

Encoding = Literal["IO", "IOU", "BIO-1", "BIO-2", "BIOU", "IEO-1", "IEO-2", "IEOU", "BIEO", "BILOU"]
"""B begins, E or L ends and U is a whole entity. With -1, B or E appears only where two of one type touch."""
OUTSIDE = "O"


class Mention(NamedTuple):
    """An entity in token positions."""

    first: int
    stop: int
    type: str


def encode(mentions: Iterable[Mention], length: int, encoding: Encoding, bounds: Container[int] = ()) -> list[str]:
    """The mentions must be in order and not overlap. They do not touch across one of the `bounds`."""
    tags, previous = [OUTSIDE] * length, None
    begin, end = "B" if "B" in encoding else "I", "L" if "L" in encoding else "E" if "E" in encoding else "I"
    for first, stop, type in mentions:
        tags[first:stop] = [f"I-{type}"] * (stop - first)
        if encoding.endswith("-1"):
            if previous == (first, type) and first not in bounds:
                tags[first - 1], tags[first] = f"{end}-{type}" if end != "I" else tags[first - 1], f"{begin}-{type}"
        elif stop - first == 1:
            tags[first] = f"{'U' if 'U' in encoding else begin if begin != 'I' else end}-{type}"
        else:
            tags[first], tags[stop - 1] = f"{begin}-{type}", f"{end}-{type}"
        previous = stop, type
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
    """The numbered tags of a model: those of each type together, and `O` last."""

    def __init__(self, types: Sequence[str], encoding: Encoding) -> None:
        self.types = list(types)
        self.encoding: Encoding = encoding
        self.prefixes = encoding.partition("-")[0].replace("O", "")
        self.tags = [f"{prefix}-{type}" for type in types for prefix in self.prefixes] + [OUTSIDE]
        self.numbers = {tag: number for number, tag in enumerate(self.tags)}

    def allowed(self) -> Array:
        """Which label may follow which, with the start and stop rows of a `Chain`. Both ends act like `O`."""
        steps = _steps(self.encoding)
        follows = [[(a[0], b[0], a[2:] == b[2:]) in steps for b in self.tags] for a in (*self.tags, OUTSIDE)]
        return np.array([*follows, [row[-1] for row in follows[:-1]]])

    def joins(self) -> Array:
        """[prefix, next prefix]: 1 if two such tags of one type belong to one entity."""
        counts = [[len(list(decode([f"{a}-X", f"{b}-X"]))) for b in self.prefixes] for a in self.prefixes]
        return (np.array(counts) == 1).astype(np.float32)


@cache
def _steps(encoding: Encoding) -> set[tuple[str, str, bool]]:
    """Each (prefix, next prefix, whether the type stays) that `encode` can give."""
    steps = {(OUTSIDE, OUTSIDE, True)}
    for types, lengths in product(product("XY", repeat=3), product((1, 2, 4), repeat=3)):
        edges = np.cumsum([1, *lengths]).tolist()
        tags = encode(map(Mention, edges, edges[1:], types), edges[-1] + 1, encoding)
        steps.update((a[0], b[0], a[2:] == b[2:]) for a, b in pairwise(tags))
    return steps
