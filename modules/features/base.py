"""The kinds of feature, by how their values come about."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np

from ...pipeline import ABSENT, Coded, Configurable, Document, Range
from ..kernels.compiler import Array
from . import keys as kinds
from .lexicon import WordTable, word_keys

MAX_OFFSET = 8


class Property(NamedTuple):
    """Something that a token has one value of."""

    kind: int
    argument: int = 0
    owner: "Feature | None" = None
    """For LISTED and GIVEN, whose values `argument` counts in."""
    name: str = ""
    """Tells a feature's properties apart in explanations."""


class Column(NamedTuple):
    """Gives each token one key, from the properties of tokens at these offsets."""

    parts: Sequence[tuple[Property, int]]
    repeats: bool = False
    """Whether it shares its weights with the column before it, as the members of a bag do."""


PropertyNamed = Callable[[str], Property]


class Feature(Configurable):
    window: Annotated[int | None, "A narrower window than that of the other features.", Range(0, MAX_OFFSET)] = None
    min_count: Annotated[int, "Values seen less often in training are left out.", Range(1)] = 1
    dropout: Annotated[float, "How often training hides the feature, so that others learn too.", Range(0, 0.95)] = 0.3
    id: Annotated[str | None, "A name by which patterns can use it."] = None

    inputs: tuple[str, ...] = ()
    is_lexical: ClassVar[bool] = False
    """Whether it says which word this is, so that `word-dropout` hides it."""

    def columns(self, named: PropertyNamed, window: int) -> list[Column]:
        raise NotImplementedError

    def reach(self, window: int) -> int:
        """How many tokens on each side see this feature."""
        return window if self.window is None else min(self.window, window)


class TypeFeature(Feature):
    """Follows from the word alone, so it is computed once per word type."""

    is_lexical: ClassVar[bool] = True

    def properties(self) -> list[Property]:
        raise NotImplementedError

    def is_bag(self) -> bool:
        return False

    def columns(self, named: PropertyNamed, window: int) -> list[Column]:
        return [Column([(one, 0)], self.is_bag() and at > 0) for at, one in enumerate(self.properties())]


class ListedFeature(TypeFeature):
    """Looks the word up in a table."""

    def value_names(self) -> Sequence[str]:
        raise NotImplementedError

    def table(self) -> WordTable:
        raise NotImplementedError

    def properties(self) -> list[Property]:
        return [Property(kinds.LISTED, at, self, name) for at, name in enumerate(self.value_names())]


class DenseFeature(Feature):
    """A vector per word. All of a model's vectors share the widest window and the highest dropout among them."""

    def table(self) -> WordTable:
        raise NotImplementedError

    def columns(self, named: PropertyNamed, window: int) -> list[Column]:
        return []


class TokenFeature(Feature):
    """Depends on the document, so it is computed for each token."""

    def width(self) -> int:
        """How many values a token can have at once."""
        return 1

    def fill(self, doc: Document, keys: Array) -> None:
        """Sets keys[width, token], which come as zeros."""
        raise NotImplementedError

    def columns(self, named: PropertyNamed, window: int) -> list[Column]:
        return [Column([(Property(kinds.GIVEN, at, self), 0)], at > 0) for at in range(self.width())]


def value_keys(values: Sequence[Any] | Coded, convert: Callable[[Any], Any] = lambda value: value) -> Array:
    """A key for each value, or 0 where `convert` makes it None or ABSENT. It is called once per distinct value."""
    distinct, codes = coded(values)
    texts = [None if value is ABSENT or value is None else convert(value) for value in distinct]
    keys = word_keys([str(text) for text in texts], lowercase=False)
    keys[[text is None for text in texts]] = 0
    return keys[codes]


def coded(values: Sequence[Any] | Coded) -> tuple[Sequence[Any], Array]:
    """The distinct values, and each value's place among them."""
    if isinstance(values, Coded):
        if len(values.values) <= 64:
            return values.values, values.codes
        used, codes = np.unique(values.codes, return_inverse=True)
        return [values.values[code] for code in used.tolist()], codes
    try:
        places = {value: at for at, value in enumerate(dict.fromkeys(values))}
    except TypeError:  # Lists and dicts have no hash.
        return coded([str(value) if isinstance(value, list | dict) else value for value in values])
    return list(places), np.fromiter(map(places.__getitem__, values), np.int64, len(values))


def shares(probabilities: Array, slots: int) -> Array:
    """[..., slot]: outcomes, each as often as its probability earns. In a bag, they act as real-valued features."""
    return (np.cumsum(probabilities, -1)[..., None, :] < (np.arange(slots)[:, None] + 0.5) / slots).sum(-1)
