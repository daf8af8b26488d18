"""Normalised values for the dates, times and numbers that the rules find. None rejects a match."""

import re
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Any

Features = dict[str, Any]
_NUMBERS = re.compile(r"\d+")
_DOTTED = re.compile(r"\d+\.\s*\d+\.\s*\d{4}")


@lru_cache(4096)
def named_date(day: str = "", month: str = "", year: str = "") -> Features | None:
    """ISO 8601, as far as it is known: `2020-05-03`, `2020-05`, `2020` or `--05-03`."""
    numbers = [int(found[0]) if (found := _NUMBERS.match(part)) else None for part in (year, month, day)]
    try:
        date(numbers[0] or 2000, *(1 if number is None else number for number in numbers[1:]))
    except ValueError:
        return None
    return {"value": "-".join([year or "-", *(f"{number:02}" for number in numbers[1:] if number)])}


def date_in_figures(text: str, language: str) -> Features | None:
    """There is no `value` where the century, or in English the order of day and month, is unclear."""
    first, second, third = _NUMBERS.findall(text)
    if not re.search("[-/]", text) and not _DOTTED.fullmatch(text):
        return None  # A version number, or three numbers in a row.
    if len(first) == 4:
        return named_date(third, second, first)
    year = third if len(third) == 4 else ""
    orders = [(first, second), (second, first)] if language == "en" and "." not in text else [(first, second)]
    readings = [found for day, month in orders if (found := named_date(day, month, year))]
    if not readings:
        return None
    return readings[0] if year and readings[0] == readings[-1] else {}


def time_of_day(clock: str, half: str = "") -> Features | None:
    hour, *rest = _NUMBERS.findall(clock)
    if int(hour) > (12 if half else 24) or any(len(part) != 2 or int(part) > 59 for part in rest) or " " in clock:
        return None
    hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
    return {"value": ":".join([f"{hours:02}", *(rest or ["00"])])}


def amount(number: str, scale: str, language: str, words: Mapping[str, int]) -> int | float | None:
    """`words` gives the values of the language's numerals and scale words."""
    if number[0].isdigit():
        value = _figure(number, "," if language == "en" else ".")
    else:
        value = Decimal(sum(words.get(word, 0) for word in number.replace("-", " ").split()))
    if value is None:
        return None
    for word in scale.split():
        value *= words.get(word, 1)
    return int(value) if value == int(value) else float(value)


def _figure(text: str, group_mark: str) -> Decimal | None:
    """`1,250.5` and `1.250,5` are clear in any language. Only `1,250` and `1.250` depend on its `group_mark`."""
    if text.isdecimal() and len(text) <= 30:
        return Decimal(text)
    marks = re.findall("[.,]", text)
    *whole, last = re.split("[.,]", "".join(text.removesuffix("%").split()))
    is_grouping = (
        marks.count(marks[-1]) > 1 or (marks == [group_mark] and len(last) == 3 and whole != ["0"]) if marks else True
    )
    groups = [*whole, last] if is_grouping else whole
    if len(text) > 30 or any(len(group) not in (2, 3) for group in groups[1:]):  # India groups by two.
        return None
    return Decimal("".join(groups) + ("" if is_grouping else f".{last}"))
