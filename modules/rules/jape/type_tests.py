"""Decides which filters an annotation passes, without trying each of them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

from .comparisons import Test, make_test, may_hold_after
from .grammar import Comparison, Filter

Outcome = tuple[tuple[int, ...], ...]
"""Per accessor, the numbers of the comparisons that hold."""


class _AccessorTests:
    """Equality with any number of strings is one look-up, and a value's first character rules out most patterns."""

    def __init__(self, numbers: dict[Comparison, int]) -> None:
        self._strings = {c.value: (number,) for c, number in numbers.items() if _is_string_equality(c)}
        self._others = [(c, number, make_test(c)) for c, number in numbers.items() if not _is_string_equality(c)]
        self._by_first: dict[str | None, list[tuple[int, Test]]] = {}

    def holding(self, value: Any) -> tuple[int, ...]:
        first, equal = (value[:1], self._strings.get(value, ())) if isinstance(value, str) else (None, ())
        tests = self._by_first.get(first)
        if tests is None:
            tests = self._by_first[first] = [(n, test) for c, n, test in self._others if may_hold_after(c, first)]
        return (*equal, *[number for number, test in tests if test(value)]) if tests else equal


class TypeTests:
    """The filters that a grammar has on one annotation type."""

    def __init__(self, filters: dict[int, Filter]) -> None:
        numbers: dict[Comparison, int] = {}
        self._by_key: dict[int | None, list[tuple[int, set[int]]]] = defaultdict(list)
        """Each filter, under one of its comparisons, with the numbers of all of them."""
        for number, filter in filters.items():
            own = [numbers.setdefault(comparison, len(numbers)) for comparison in filter.comparisons]
            self._by_key[max(own, default=None)].append((number, set(own)))
        self.accessors = list(dict.fromkeys(comparison.accessor for comparison in numbers))
        self._tests = [_AccessorTests({c: n for c, n in numbers.items() if c.accessor == a}) for a in self.accessors]

    def outcomes(self, column: Callable[[str], Iterable[Any]]) -> list[Outcome]:
        holding = (map(tests.holding, column(a)) for a, tests in zip(self.accessors, self._tests, strict=True))
        return list(zip(*holding, strict=True))

    def passed(self, outcome: Outcome) -> list[int]:
        true = set(chain.from_iterable(outcome))
        return sorted(number for key in (None, *true) for number, own in self._by_key.get(key, ()) if own <= true)


def _is_string_equality(comparison: Comparison) -> bool:
    return comparison.operator == "==" and comparison.value_type is str
