"""The annotations of one type in one set, stored as columns, and the views onto single rows."""

from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping, Sequence
from itertools import repeat
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from .columns import ABSENT, Coded, Column, Offsets
from .span_index import SpanIndex

Integers = Sequence[int] | NDArray[np.integer]
Derived = Mapping[str, Callable[[str], Any]]
"""Features computed from an annotation's text, by name. A function may return `ABSENT`."""


class Annotation(Struct, frozen=True, order=True, gc=False):
    """A view of one annotation. Views sort by start, end and id, and stay valid when others are removed."""

    start: int
    end: int
    id: int
    type: str
    layer: "Layer"
    row: int

    @property
    def text(self) -> str:
        return self.layer.text[self.start : self.end]

    @property
    def features(self) -> "Features":
        """A dict of the features as they are now. Changing it changes the annotation."""
        return self.layer.features_of(self.row)

    def __repr__(self) -> str:
        return f"Annotation({self.type!r}, {self.start}, {self.end}, text={self.text!r}, features={self.features})"


class Features(dict[str, Any]):
    """A real dict, so that `json` and pandas take it, which passes changes on to its layer."""

    __slots__ = ("layer", "row")
    layer: "Layer"
    row: int

    def __setitem__(self, name: str, value: Any) -> None:
        self.layer.store(self.row, name, value)
        super().__setitem__(name, value)

    def __delitem__(self, name: str) -> None:
        super().__delitem__(name)
        self.layer.store(self.row, name, ABSENT)

    def __ior__(self, other: Any) -> "Features":
        self.update(other)
        return self

    def __reduce__(self) -> tuple[type, tuple[dict[str, Any]]]:
        return dict, (dict(self),)

    def pop(self, name: str, *default: Any) -> Any:
        if name in self:
            self.layer.store(self.row, name, ABSENT)
        return super().pop(name, *default)

    # dict's own versions of these would bypass __setitem__ and __delitem__.
    update: Any = MutableMapping.update
    setdefault: Any = MutableMapping.setdefault
    popitem: Any = MutableMapping.popitem
    clear: Any = MutableMapping.clear


class Layer:
    """Read it as columns in document order (`spans`, `ids`, `column`) or as `Annotation` views (iterate).

    Rows never move, which keeps views valid: a new one is appended and a removed one is only marked.
    The arrays and lists it returns may be its own storage, so do not change them.
    """

    __slots__ = (
        "_columns",
        "_ends",
        "_ids",
        "_indexes",
        "_removed",
        "_rows",
        "_spans",
        "_starts",
        "derived",
        "text",
        "type",
    )

    def __init__(
        self,
        text: str,
        type: str,
        starts: Integers,
        ends: Integers,
        ids: Integers,
        columns: dict[str, Column],
        derived: Derived | None = None,
        ordered: bool = False,
    ) -> None:
        self.text = text
        self.type = type
        self.derived = derived
        self._starts: Any = starts
        self._ends: Any = ends
        self._ids: Any = ids
        self._columns = columns
        # The live rows in document order: `...` when that is every row as stored, None when not yet known.
        self._rows: Any = ... if ordered else None
        self._spans: tuple[Offsets, Offsets] | None = None
        self._removed: set[int] | None = None
        self._indexes: list[SpanIndex] | None = None

    def __len__(self) -> int:
        return len(self._starts) - len(self._removed) if self._removed else len(self._starts)

    def __iter__(self) -> Iterator[Annotation]:
        if self._rows is ... and type(self._starts) is list:
            starts, ends, ids, rows = self._starts, self._ends, self._ids, range(len(self._starts))
        else:
            starts, ends = (offsets.tolist() for offsets in self.spans)
            ids, rows = self.ids.tolist(), self.rows.tolist()
        return map(Annotation, starts, ends, ids, repeat(self.type), repeat(self), rows)

    def __repr__(self) -> str:
        return f"Layer({self.type!r}, {len(self)} annotations)"

    def __getstate__(self) -> tuple[None, dict[str, Any]]:
        state = {name: getattr(self, name) for name in self.__slots__}
        return None, state | {"_indexes": None, "_spans": None}

    @property
    def spans(self) -> tuple[Offsets, Offsets]:
        """The starts and the ends."""
        if self._spans is None:
            starts, ends = np.asarray(self._starts, np.int32), np.asarray(self._ends, np.int32)
            if self._rows is None:
                self._rows = self._document_order(starts, ends)
            self._spans = (starts, ends) if self._rows is ... else (starts[self._rows], ends[self._rows])
        return self._spans

    @property
    def rows(self) -> Offsets:
        """Where each annotation is stored, for `annotation`, `store` and `remove`."""
        return np.arange(len(self._starts), dtype=np.int32)[self._order()]

    @property
    def ids(self) -> Any:
        ids = self._ids
        return (np.arange(ids.start, ids.stop) if type(ids) is range else np.asarray(ids, np.int64))[self._order()]

    @property
    def feature_names(self) -> list[str]:
        return list({**(self.derived or {}), **self._columns})

    def id_list(self) -> Sequence[int]:
        """`ids` without an array: a range if they were given out in one go."""
        return self._ids if self._order() is ... and not isinstance(self._ids, np.ndarray) else self.ids.tolist()

    def lists(self) -> tuple[list[int], list[int], Sequence[int]]:
        """The starts, ends and ids as Python numbers."""
        if self._rows is ... and type(self._starts) is list:
            return self._starts, self._ends, self.id_list()
        return self.spans[0].tolist(), self.spans[1].tolist(), self.id_list()

    def offset_lists(self) -> tuple[list[int], list[int]]:
        """The starts and ends as Python numbers, in no particular order."""
        if self._removed:
            return self.lists()[:2]
        if type(self._starts) is list:
            return self._starts, self._ends
        return _as_list(self._starts), _as_list(self._ends)

    def texts(self) -> list[str]:
        text, (starts, ends) = self.text, self.spans
        return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]

    def stored(self, name: str) -> Column | None:
        """A feature's stored values, without derived ones; None if it has none."""
        column, order = self._columns.get(name), self._order()
        if column is None:
            return None
        if len(column) < len(self._starts):
            column = [*column, *repeat(ABSENT, len(self._starts) - len(column))]
        if order is ...:
            return column
        if isinstance(column, Coded):
            return Coded(column.codes[order], column.values)
        return [column[row] for row in order.tolist()]

    def column(self, name: str) -> list[Any]:
        """A feature's value for each annotation, with `ABSENT` where there is none."""
        column = self._columns.get(name)
        if self._rows is ... and not self.derived and type(column) is list and len(column) == len(self._starts):
            return column.copy()
        stored = self.stored(name)
        values = [ABSENT] * len(self) if stored is None else list(stored)
        if self.derived and (derive := self.derived.get(name)):
            return [derive(text) if v is ABSENT else v for v, text in zip(values, self.texts(), strict=True)]
        return values

    def feature_dicts(self, names: Iterable[str] | None = None) -> list[dict[str, Any]]:
        """Each annotation's features, or the named ones, as a plain dict."""
        dicts: list[dict[str, Any]] = [{} for _ in range(len(self))]
        for name in self.feature_names if names is None else names:
            for features, value in zip(dicts, self.column(name), strict=True):
                if value is not ABSENT:
                    features[name] = value
        return dicts

    def annotation(self, row: int) -> Annotation:
        return Annotation(int(self._starts[row]), int(self._ends[row]), int(self._ids[row]), self.type, self, row)

    def value(self, row: int, name: str) -> Any:
        """One feature of one row, or `ABSENT`."""
        column = self._columns.get(name, ())
        value = column[row] if row < len(column) else ABSENT
        if value is ABSENT and self.derived and name in self.derived:
            return self.derived[name](self.text[self._starts[row] : self._ends[row]])
        return value

    def features_of(self, row: int) -> Features:
        features = Features()
        features.layer, features.row = self, row
        if self.derived:
            text = self.text[self._starts[row] : self._ends[row]]
            dict.update(features, {n: v for n, derive in self.derived.items() if (v := derive(text)) is not ABSENT})
        for name, column in self._columns.items():
            if row < len(column) and (value := column[row]) is not ABSENT:
                dict.__setitem__(features, name, value)
        return features

    def find(self, min_start: int, max_start: int, min_end: int, max_end: int) -> list[Annotation]:
        """The annotations within the inclusive bounds, in no particular order."""
        removed = self._removed or ()
        return [
            self.annotation(row)
            for index in self._current_indexes()
            for row in index.find(min_start, max_start, min_end, max_end)
            if row not in removed
        ]

    def store(self, row: int, name: str, value: Any) -> None:
        """Sets one feature of one row; `ABSENT` deletes it."""
        if value is ABSENT and self.derived and name in self.derived:
            self._stop_deriving(name)
        self._writable(name, row + 1)[row] = value

    def set_column(self, name: str, values: Column) -> None:
        """Sets one feature of every annotation, from values in document order."""
        if len(values) != len(self):
            raise ValueError(f"'{name}' has {len(values)} values for {len(self)} {self.type} annotations")
        if self._order() is ...:
            self._columns[name] = values
        else:
            for row, value in zip(self.rows.tolist(), values, strict=True):
                self.store(row, name, value)

    def append(self, start: int, end: int, id: int) -> int:
        """Adds a row and returns its place. `Document.add` is the checked way in."""
        self._make_growable()
        self._starts.append(start)
        self._ends.append(end)
        self._ids.append(id)
        return len(self._starts) - 1

    def extend(self, other: "Layer") -> None:
        """Appends the rows of a new layer. `Document.add_layer` is the checked way in."""
        first = len(self._starts)
        if not len(self):
            self.derived = other.derived
        elif other.derived != self.derived:
            for name in other.derived or ():
                other._stop_deriving(name)
        self._make_growable()
        other._make_growable()
        self._starts += other._starts
        self._ends += other._ends
        self._ids += other._ids
        for name, values in other._columns.items():
            self._writable(name, first).extend(values)

    def remove(self, row: int) -> None:
        if self._removed is None:
            self._removed = set()
        self._removed.add(row)
        self._rows = self._spans = None

    def _writable(self, name: str, length: int) -> list[Any]:
        column = self._columns.get(name)
        if type(column) is not list:
            column = self._columns[name] = list(column or ())
        if len(column) < length:
            column.extend(repeat(ABSENT, length - len(column)))
        return column

    def _make_growable(self) -> None:
        if type(self._ids) is not list or type(self._starts) is not list:
            self._starts, self._ends, self._ids = map(_as_list, (self._starts, self._ends, self._ids))
        self._rows = self._spans = None

    def _stop_deriving(self, name: str) -> None:
        assert self.derived
        derive, stored = self.derived[name], self._writable(name, len(self._starts))
        rows = zip(stored, self._starts, self._ends, strict=True)
        self._columns[name] = [derive(self.text[start:end]) if v is ABSENT else v for v, start, end in rows]
        self.derived = {other: derive for other, derive in self.derived.items() if other != name}

    def _order(self) -> Any:
        if self._rows is None:
            _ = self.spans
        return self._rows

    def _document_order(self, starts: Offsets, ends: Offsets) -> Any:
        if not self._removed and (starts[1:] > starts[:-1]).all():
            return ...
        rows = np.lexsort((self._ids, ends, starts))
        is_live = np.ones(len(rows), bool)
        is_live[list(self._removed or ())] = False
        return rows[is_live[rows]]

    def _current_indexes(self) -> list[SpanIndex]:
        # Indexes at least halve in size along the list, so adding between queries re-sorts a row O(log n) times.
        indexes = self._indexes or []
        first, size = (indexes[-1].first_row + indexes[-1].size if indexes else 0), len(self._starts)
        if first < size:
            indexes = indexes.copy()
            while indexes and indexes[-1].size <= 2 * (size - first):
                first = indexes.pop().first_row
            starts, ends = np.asarray(self._starts[first:], np.int32), np.asarray(self._ends[first:], np.int32)
            self._indexes = indexes = [*indexes, SpanIndex(starts, ends, first)]
        return indexes


def _as_list(numbers: Any) -> list[int]:
    return numbers.tolist() if isinstance(numbers, np.ndarray) else list(numbers)
