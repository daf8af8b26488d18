"""Fits entities to tokens, for the models and formats that hold one tag per token."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...pipeline import Annotation, Layer
from .tags import Mention


def align(entities: Sequence[Annotation], tokens: Layer, counts: Counter[str]) -> list[Mention]:
    """An entity becomes the tokens that it overlaps. Of two that then overlap, the longer stays, or else the earlier.

    Every change and loss is added to `counts`.
    """
    starts, ends = tokens.spans
    firsts = np.searchsorted(np.maximum.accumulate(ends), [entity.start for entity in entities], "right").tolist()
    stops = np.searchsorted(starts, [entity.end for entity in entities]).tolist()
    taken = bytearray(len(starts))
    mentions = []
    for entity, first, stop in sorted(zip(entities, firsts, stops, strict=True), key=lambda row: row[1] - row[2]):
        if first >= stop or entity.start == entity.end:
            counts["entities left out as they cover no token"] += 1
        elif taken.find(1, first, stop) >= 0:
            counts["entities left out as they overlap a longer or earlier one"] += 1
        else:
            if entity.start != starts[first] or entity.end != ends[stop - 1]:
                counts["entities moved to the edges of the tokens they overlap"] += 1
            taken[first:stop] = b"\1" * (stop - first)
            mentions.append(Mention(first, stop, entity.type))
    return sorted(mentions)


def at_level(entities: Sequence[Annotation], level: int) -> list[Annotation]:
    """Level 1 is the entities that hold no other, level 2 those that hold only level 1, and so on.

    Of two with one span, the one that was added first holds the other.
    """
    found, open_entities = [], []

    def close() -> None:
        entity, height = open_entities.pop()
        found.extend([entity] * (height == level))
        if open_entities:
            open_entities[-1][1] = max(open_entities[-1][1], height + 1)

    for entity in sorted(entities, key=lambda entity: (entity.start, -entity.end, entity.id)):
        while open_entities and open_entities[-1][0].end < entity.end:
            close()
        open_entities.append([entity, 1])
    while open_entities:
        close()
    return sorted(found)


def sentence_bounds(tokens: Layer, sentences: Layer, mentions: Sequence[Mention], counts: Counter[str]) -> list[int]:
    """The token positions at which sentences start and stop, from 0 to the token count, never inside a mention."""
    starts = tokens.spans[0]
    bounds = {0, len(starts), *np.searchsorted(starts, np.ravel(sentences.spans)).tolist()}
    for first, stop, _ in mentions:
        if stop - first > 1 and not bounds.isdisjoint(range(first + 1, stop)):
            counts["entities for which two sentences were joined"] += 1
            bounds.difference_update(range(first + 1, stop))
    return sorted(bounds)
