"""Gives each annotation a class: a number for the set of filters whose comparisons it passes.

The kernel then sees only numbers. Where features follow from the text, each distinct text is tested once.
"""

import secrets
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from ....pipeline import ABSENT, Coded, Document, Layer
from ...kernels.compiler import Array, kernel
from ...kernels.hashing import Key, empty_table, put, slot_of, text_key, value_at
from .comparisons import META
from .type_tests import Outcome, TypeTests

_CACHED_TEXTS = 1 << 17
_MAX_CLASSES = 1 << 20


class Classifier:
    """Belongs to one call at a time. Class c passes the filters `members[bounds[c] : bounds[c + 1]]`."""

    def __init__(self, tests: dict[str | None, TypeTests]) -> None:
        self._tests = tests
        self.bounds, self.members = np.zeros(64, np.int32), np.zeros(64, np.int32)
        self._count = 0
        self._classes: dict[str, dict[Outcome, int]] = defaultdict(dict)
        self._constants: dict[str, Array] = {}
        self._caches: dict[str, _TextCache] = {}
        self._by_code: dict[str, tuple[dict[str, Any], Array]] = {}

    @property
    def is_full(self) -> bool:
        return self._count + len(self._constants) > _MAX_CLASSES

    def classify(self, doc: Document, layer: Layer) -> Array:
        """In document order; a single value if all have the same."""
        type, derived = layer.type, layer.derived
        tests = self._tests.get(type)
        if tests is None or not tests.accessors:
            if type not in self._constants:
                self._constants[type] = self._number(type, [()])
            return self._constants[type]
        stored = dict(zip(tests.accessors, map(layer.stored, tests.accessors), strict=True))
        columns = [column for column in stored.values() if column is not None]
        if derived and not columns:
            cache = self._caches.get(type)
            if cache is None or cache.derived is not derived:
                cache = self._caches[type] = _TextCache(derived)

            def classify_texts(texts: list[str]) -> Array:
                return self._number(
                    type, tests.outcomes(lambda a: map(META.get(a) or derived.get(a) or _absent, texts))
                )

            return cache.classes(doc, layer, classify_texts)

        def classify_rows() -> Array:
            return self._number(
                type, tests.outcomes(lambda a: map(META[a], layer.texts()) if a in META else layer.column(a))
            )

        coded = [column for column in columns if isinstance(column, Coded)]
        if (
            derived
            or not coded
            or META.keys() & stored.keys()
            or any(getattr(c, "codes", 0) is not coded[0].codes for c in columns)
        ):
            return classify_rows()
        # A gazetteer's columns: one code stands for all the features, in every document.
        tables = {accessor: column.values for accessor, column in stored.items() if isinstance(column, Coded)}
        known_tables, by_code = self._by_code.get(type, ({}, None))
        if by_code is None or any(known_tables.get(a) is not tables.get(a) for a in stored):
            by_code = np.full(len(coded[0].values), -1, np.int32)
            self._by_code[type] = tables, by_code
        classes = by_code.take(coded[0].codes)
        if -1 in classes.tolist():
            classes = by_code[coded[0].codes] = classify_rows()
        return classes

    def passes(self, classes: Array, filter: int) -> Array:
        distinct, inverse = np.unique(classes, return_inverse=True)
        return np.array([filter in self.members[self.bounds[c] : self.bounds[c + 1]] for c in distinct], bool)[inverse]

    def _number(self, type: str, outcomes: list[Outcome]) -> Array:
        known = self._classes[type]
        numbers = list(map(known.get, outcomes))
        if None in numbers:
            for outcome in dict.fromkeys(outcomes).keys() - known.keys():
                of_any = self._tests[None].passed(()) if None in self._tests else []
                known[outcome] = self._add(of_any + (self._tests[type].passed(outcome) if type in self._tests else []))
            numbers = list(map(known.get, outcomes))
        return np.array(numbers, np.int32)

    def _add(self, filters: list[int]) -> int:
        first = self.bounds[self._count]
        if self._count + 2 > len(self.bounds):
            self.bounds = np.resize(self.bounds, 2 * len(self.bounds))
        if first + len(filters) > len(self.members):
            self.members = np.resize(self.members, 2 * (first + len(filters)))
        self.members[first : first + len(filters)] = filters
        self._count += 1
        self.bounds[self._count] = first + len(filters)
        return self._count - 1


def _absent(_: str) -> Any:
    return ABSENT


class _TextCache:
    """The classes of the texts seen lately."""

    def __init__(self, derived: object) -> None:
        self.derived = derived
        self._seed = np.uint64(secrets.randbits(64))
        self._table = empty_table(_CACHED_TEXTS)
        self._classes = np.zeros(_CACHED_TEXTS + 1, np.int32)
        self._size = 0

    def classes(self, doc: Document, layer: Layer, classify: Callable[[list[str]], Array]) -> Array:
        (starts, ends), text, pieces = layer.spans, doc.text, []
        for first in range(0, len(starts), _CACHED_TEXTS // 2):
            piece = slice(first, first + _CACHED_TEXTS // 2)
            numbers = np.empty(len(starts[piece]), np.int32)
            if self._size + len(numbers) > _CACHED_TEXTS:
                self._table[:] = self._size = 0
            new = np.empty((len(numbers), 2), np.int32)
            count = _number_texts(
                doc.codes, starts[piece], ends[piece], self._seed, self._table, self._size, numbers, new
            )
            if count:
                texts = [text[start:end] for start, end in new[:count].tolist()]
                self._classes[self._size + 1 : self._size + 1 + count] = classify(texts)
                self._size += count
            pieces.append(self._classes.take(numbers))
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)


@kernel
def _number_texts(
    codes: Array, starts: Array, ends: Array, seed: Key, table: Array, size: int, numbers: Array, new: Array
) -> int:
    """Numbers each text from 1, lists the spans of those not seen before in `new`, and returns how many they are."""
    count = 0
    for row in range(len(starts)):
        key = text_key(codes, starts[row], ends[row], seed)
        slot = slot_of(table, key)
        if table[slot] == 0:
            new[count, 0], new[count, 1] = starts[row], ends[row]
            count += 1
            put(table, slot, key, size + count)
        numbers[row] = value_at(table, slot)
    return count
