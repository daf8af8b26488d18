"""A text with its standoff annotations."""

import pickle
from collections.abc import Callable, Iterable, Mapping
from operator import index
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from .columns import Coded, Column
from .errors import DocumentError
from .layer import Annotation, Derived, Integers, Layer

GOLD = "Key"
"""The annotation set that holds gold annotations."""

MAX_LENGTH = 1_000_000_000
"""In code points. Offsets are 32-bit."""

_NO_LAYERS: dict[str, Layer] = {}
_UNBOUNDED = 2 * MAX_LENGTH


class Document:
    """A text that never changes, document features, and named sets of annotations (`""` is the default set).

    Offsets count code points, and an end is exclusive. Lists of annotations come sorted by start, end and id.
    """

    __slots__ = ("_codes", "_sets", "_text", "entity_types", "features", "name", "next_id")

    notebook_view: ClassVar[Callable[["Document"], str] | None] = None
    """Draws a document in Jupyter. Importing `Application` sets it."""

    def __init__(self, text: str, name: str = "", features: Mapping[str, Any] | None = None) -> None:
        if not isinstance(text, str):
            raise TypeError(f"a document's text is a str, not {type(text).__name__}")
        if len(text) > MAX_LENGTH:
            raise DocumentError(f"the text is longer than {MAX_LENGTH:,} characters; split it", name or None)
        self._text = text
        self._codes: NDArray[np.uint32] | None = None
        self._sets: dict[str, dict[str, Layer]] = {"": {}}
        self.name = name
        self.features: dict[str, Any] = dict(features) if features else {}
        self.entity_types: set[str] = set()
        self.next_id = 0

    def __repr__(self) -> str:
        count = sum(len(layer) for layers in self._sets.values() for layer in layers.values())
        return f"Document({self._text[:40]!r}{'...' * (len(self._text) > 40)}, {count} annotations)"

    def _repr_html_(self) -> str | None:
        return Document.notebook_view and Document.notebook_view(self)

    def copy(self) -> "Document":
        """A copy whose annotations and features can change without changing these."""
        return pickle.loads(pickle.dumps(self, pickle.HIGHEST_PROTOCOL))  # Several times faster than deepcopy.

    def blank(self) -> "Document":
        """The same text without annotations, as scratch space."""
        doc = Document(self._text)
        doc._codes = self._codes
        return doc

    @property
    def text(self) -> str:
        return self._text

    @property
    def codes(self) -> NDArray[np.uint32]:
        """The text as an array of code points, for kernels. Kept until `drop_codes`."""
        if self._codes is None:
            self._codes = code_points(self._text)
        return self._codes

    def drop_codes(self) -> None:
        self._codes = None

    @property
    def set_names(self) -> list[str]:
        return list(self._sets)

    @property
    def entities(self) -> list[Annotation]:
        """The default set's annotations whose type is in `entity_types`."""
        return self.entities_in("")

    def entities_in(self, set: str) -> list[Annotation]:
        found: list[Annotation] = []
        for type, layer in self._sets.get(set, _NO_LAYERS).items():
            if type in self.entity_types:
                found += layer.__iter__()  # Saves the call to __len__ that `+= layer` would make.
        found.sort()
        return found

    def has(self, type: str, set: str = "") -> bool:
        layer = self._sets.get(set, _NO_LAYERS).get(type)
        return layer is not None and len(layer) > 0

    def layer(self, type: str, set: str = "") -> Layer:
        """All annotations of one type, as columns. It is empty if there are none."""
        try:
            return self._sets[set][type]
        except KeyError:
            return Layer(self._text, type, [], [], [], {}, None, True)

    def layers(self, set: str = "") -> list[Layer]:
        """The layers of a set that hold annotations."""
        return [layer for layer in self._sets.get(set, _NO_LAYERS).values() if len(layer)]

    def annotations(self, type: str | None = None, set: str = "") -> list[Annotation]:
        """The annotations of one type, or of all."""
        if type is not None:
            return list(self.layer(type, set))
        return sorted(annotation for layer in self.layers(set) for annotation in layer)

    def within(self, start: int, end: int, type: str | None = None, set: str = "") -> list[Annotation]:
        """Annotations that lie inside the span or equal it."""
        return self._find(type, set, start, end, 0, end)

    def covering(self, start: int, end: int, type: str | None = None, set: str = "") -> list[Annotation]:
        """Annotations that hold the whole span or equal it."""
        return self._find(type, set, 0, start, end, _UNBOUNDED)

    def overlapping(self, start: int, end: int, type: str | None = None, set: str = "") -> list[Annotation]:
        """Annotations that start before the span's end and end after its start. Touching is not overlapping."""
        return self._find(type, set, 0, end - 1, start + 1, _UNBOUNDED)

    def add(
        self, type: str, start: int, end: int, features: Mapping[str, Any] | None = None, set: str = ""
    ) -> Annotation:
        """Adds one annotation and returns it."""
        start, end = index(start), index(end)
        if not 0 <= start <= end <= len(self._text):
            raise self._bad_span(type, start, end)
        layers = self._sets.setdefault(set, {})
        if (layer := layers.get(type)) is None:
            layer = layers[type] = Layer(self._text, self._checked_type(type), [], [], [], {})
        id, self.next_id = self.next_id, self.next_id + 1
        row = layer.append(start, end, id)
        if features:
            for name, value in features.items():
                layer.store(row, name, value)
        return Annotation(start, end, id, type, layer, row)

    def add_layer(
        self,
        type: str,
        starts: Integers,
        ends: Integers,
        features: Mapping[str, Iterable[Any]] | None = None,
        set: str = "",
        *,
        ids: Integers | None = None,
        derived: Derived | None = None,
    ) -> None:
        """Adds many annotations of one type. `features` has a column per name, with `ABSENT` for no value."""
        wide_starts, wide_ends = np.asarray(starts), np.asarray(ends)
        columns = {name: _as_column(values) for name, values in (features or {}).items()}
        lengths = {len(wide_starts), len(wide_ends), *map(len, columns.values()), len(starts if ids is None else ids)}
        if len(lengths) > 1:
            raise DocumentError(f"the columns of {type} differ in length: {sorted(lengths)}", self.name or None)
        self._sets.setdefault(set, {})
        if not len(wide_starts):
            return
        if wide_starts.ndim != 1 or wide_starts.dtype.kind not in "iu" or wide_ends.dtype.kind not in "iu":
            raise DocumentError(f"the offsets of {type} are not whole numbers", self.name or None)
        wrong = (wide_starts < 0) | (wide_starts > wide_ends) | (wide_ends > len(self._text))
        if wrong.any():
            raise self._bad_span(type, wide_starts[wrong][0], wide_ends[wrong][0])
        own_ids: Any = range(self.next_id, self.next_id + len(starts)) if ids is None else np.array(ids, np.int64)
        self.next_id = own_ids.stop if ids is None else max(self.next_id, int(own_ids.max()) + 1)
        starts, ends = wide_starts.astype(np.int32), wide_ends.astype(np.int32)
        self._attach(set, Layer(self._text, self._checked_type(type), starts, ends, own_ids, columns, derived))

    def adopt_layer(
        self, type: str, starts: Integers, ends: Integers, columns: dict[str, Column], derived: Derived | None = None
    ) -> None:
        """`add_layer` to the default set without checks or copies, for kernel output.

        The spans must be valid and in document order, as two lists or two contiguous int32 arrays.
        """
        first = self.next_id
        self.next_id = stop = first + len(starts)
        self._attach("", Layer(self._text, type, starts, ends, range(first, stop), columns, derived, True))

    def restore_layers(self, layers: Iterable[Layer], set: str, next_id: int = 0) -> None:
        """Takes over layers that a reader has checked, in place of any of their types. `next_id` is above their ids."""
        self._sets.setdefault(set, {}).update({layer.type: layer for layer in layers})
        self.next_id = max(self.next_id, next_id)

    def add_set(self, name: str) -> None:
        """Makes sure that the set exists, even if it stays empty."""
        self._sets.setdefault(name, {})

    def remove(self, annotation: Annotation) -> None:
        """Removes an annotation. Removing it again does nothing."""
        if not any(layers.get(annotation.type) is annotation.layer for layers in self._sets.values()):
            raise DocumentError(f"{annotation!r} is not in this document", self.name or None)
        annotation.layer.remove(annotation.row)

    def clear(self, type: str | None = None, set: str = "") -> None:
        """Removes all annotations of one type, or a whole set."""
        if type is not None:
            self._sets.get(set, {}).pop(type, None)
        elif set:
            self._sets.pop(set, None)
        else:
            self._sets[""] = {}

    def _attach(self, set: str, layer: Layer) -> None:
        present = self._sets[set].setdefault(layer.type, layer)
        if present is not layer:
            present.extend(layer)

    def _find(self, type: str | None, set: str, *bounds: int) -> list[Annotation]:
        if type is None:
            return sorted(annotation for layer in self.layers(set) for annotation in layer.find(*bounds))
        return sorted(self.layer(type, set).find(*bounds))

    def _checked_type(self, type: str) -> str:
        if not isinstance(type, str) or not type:
            raise DocumentError(f"an annotation's type is a non-empty str, not {type!r}", self.name or None)
        return type

    def _bad_span(self, type: str, start: int, end: int) -> DocumentError:
        cause = f"{type} spans {start}..{end}, but a span needs 0 <= start <= end <= {len(self._text)}"
        return DocumentError(cause, self.name or None)


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32", "surrogatepass"), np.uint32, -1, 4)  # 4 bytes of byte-order mark


def _as_column(values: Iterable[Any]) -> Column:
    if isinstance(values, Coded):
        return values
    return values.tolist() if isinstance(values, np.ndarray) else list(values)
