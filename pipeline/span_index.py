"""Finds spans by bounds on their start and end, in logarithmic time per span found."""

from bisect import bisect_left, bisect_right

import numpy as np

from .columns import Offsets

_FAN_OUT = 16


class SpanIndex:
    """The rows `first_row..` of a layer sorted by start, under a tree of their least and greatest ends."""

    def __init__(self, starts: Offsets, ends: Offsets, first_row: int) -> None:
        order = np.argsort(starts, kind="stable")
        self.first_row = first_row
        self.size = len(order)
        self._rows = (order + first_row).data
        self._starts = starts[order].data
        least = greatest = ends[order]
        self._levels = [(least.data, greatest.data)]
        while len(least) > _FAN_OUT:
            groups = np.arange(0, len(least), _FAN_OUT)
            least, greatest = np.minimum.reduceat(least, groups), np.maximum.reduceat(greatest, groups)
            self._levels.append((least.data, greatest.data))

    def find(self, min_start: int, max_start: int, min_end: int, max_end: int) -> list[int]:
        """Rows within the inclusive bounds. The time bound holds when one of the two end bounds is open."""
        low, high = bisect_left(self._starts, min_start), bisect_right(self._starts, max_start)
        if low >= high:
            return []
        level, width = 0, 1
        while high - low > width * _FAN_OUT:
            level, width = level + 1, width * _FAN_OUT
        nodes = range(low // width, (high - 1) // width + 1)
        while True:
            least, greatest = self._levels[level]
            hits = [node for node in nodes if greatest[node] >= min_end and least[node] <= max_end]
            if level == 0:
                return [self._rows[node] for node in hits]
            level, width = level - 1, width // _FAN_OUT
            first, stop = low // width, (high - 1) // width + 1
            nodes = [n for hit in hits for n in range(max(first, hit * _FAN_OUT), min(stop, (hit + 1) * _FAN_OUT))]
