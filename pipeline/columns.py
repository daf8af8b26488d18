"""How a layer stores one feature of all its annotations."""

from collections.abc import Iterator, Sequence
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

Offsets = NDArray[np.int32]


class Absent(Enum):
    """Marks an annotation that lacks a feature. `None` cannot, as it is JSON's null."""

    ABSENT = "absent"


ABSENT = Absent.ABSENT


class Coded:
    """A column whose row `i` is `values[codes[i]]`: no Python object per row, and `values` can be shared."""

    __slots__ = ("codes", "values")

    def __init__(self, codes: NDArray[np.integer], values: Sequence[Any]) -> None:
        self.codes = codes
        self.values = values

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> Any:
        return self.values[self.codes[row]]

    def __iter__(self) -> Iterator[Any]:
        return map(self.values.__getitem__, self.codes.tolist())

    def __reduce__(self) -> tuple[type, tuple[list[Any]]]:
        return list, (list(self),)  # A shared table of values may be far larger than the column.


Column = list[Any] | Coded
"""May be shorter than its layer: the remaining rows are `ABSENT`."""
