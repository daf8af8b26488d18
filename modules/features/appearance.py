"""The feature by which a second stage sees the whole document."""

from functools import lru_cache
from typing import Annotated, Any

import numpy as np

from ...pipeline import Document, Range
from ..kernels.compiler import Array, kernel
from ..kernels.hashing import empty_table, put, slot_of, value_at
from .annotated import token_column
from .base import Column, PropertyNamed, TokenFeature, coded, value_keys
from .lexicon import span_keys

_MOST_TYPES = 256


class PreviousAppearance(TokenFeature):
    """The entity type that an earlier recogniser most often gave this word elsewhere in the document.

    If its encoding has U, a second value counts only the entities of several tokens, which are the more reliable.
    """

    name: Annotated[str, "The Token feature that the earlier recogniser wrote with `tags-to`."]
    distance: Annotated[int, "Occurrences more tokens away do not count.", Range(1, 1_000_000)] = 1000
    only_before: Annotated[bool, "Later occurrences do not count."] = False

    def load(self) -> None:
        self.inputs = (f"Token.{self.name}",)

    def width(self) -> int:
        return 2

    def columns(self, named: PropertyNamed, window: int) -> list[Column]:
        return [column._replace(repeats=False) for column in super().columns(named, window)]

    def fill(self, doc: Document, keys: Array) -> None:
        tags, codes = coded(token_column(doc, self.name))
        type_keys, classes = _classes(tuple(tags))
        words = span_keys(doc.codes, *doc.layer("Token").spans, lowercase=True)
        counts = np.zeros((len(words) + 1, 2 * len(type_keys)), np.int32)
        reach = self.distance, 0 if self.only_before else min(self.distance, len(words))
        _majorities(words, classes.take(codes), reach, empty_table(len(words)), counts, type_keys, keys)


@lru_cache(64)
def _classes(tags: tuple[Any, ...]) -> tuple[Array, Array]:
    """The keys of the types, with "no entity" last. For each tag: twice its type, and 1 more inside a longer entity."""
    parts = [str(tag).partition("-")[::2] for tag in tags]
    types = [*sorted({type for _, type in parts if type})[:_MOST_TYPES], ""]
    classes = (2 * types.index(t) + (prefix != "U") if t in types[:-1] else 2 * len(types) - 2 for prefix, t in parts)
    return value_keys(types), np.fromiter(classes, np.int64)


@kernel
def _majorities(
    words: Array, classes: Array, reach: tuple, table: Array, counts: Array, of: Array, keys: Array
) -> None:
    """Over the tokens within `reach`, back and ahead. A tie goes to an entity type; a lone word gets no value."""
    size, (back, ahead) = 0, reach
    for token in range(-ahead, len(words)):
        if token + ahead < len(words):
            slot = slot_of(table, words[token + ahead])
            if value_at(table, slot) == 0:
                size += 1
                put(table, slot, words[token + ahead], size)
            words[token + ahead] = value_at(table, slot)
            counts[words[token + ahead], classes[token + ahead]] += 1
        if token > back:
            counts[words[token - back - 1], classes[token - back - 1]] -= 1
        if token >= 0:
            most = most_longer = 0
            key = longer_key = np.uint64(0)
            for type in range(len(of)):
                longer = counts[words[token], 2 * type + 1] - (classes[token] == 2 * type + 1)
                count = counts[words[token], 2 * type] - (classes[token] == 2 * type) + longer
                key, longer_key = of[type] if count > most else key, of[type] if longer > most_longer else longer_key
                most, most_longer = max(most, count), max(most_longer, longer)
            keys[0, token], keys[1, token] = key, longer_key
