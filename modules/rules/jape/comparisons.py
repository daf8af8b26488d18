"""What JAPE's operators and meta-properties mean, as GATE computes them."""

import operator
import re
from collections.abc import Callable
from typing import Any

from ....pipeline import ABSENT
from ..resources import REGEX_SECONDS
from .grammar import Comparison
from .java_regex import compile_java_regex

Test = Callable[[Any], bool]

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_JAVA_NUMBERS = {
    int: re.compile(r"([-+]?\d{1,19})"),
    float: re.compile(r"\s*([-+]?(?:Infinity|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?))[fFdD]?\s*"),
}
_LOOKS_AROUND = re.compile(r"\(\?[=!<>]|\\[bBzZRX]|\$|[*+?}][+?]")
"""Constructs with which a partial match cannot be trusted."""
_JAVA_SPACES = re.compile(r"[ \t-\r]+")


class SlowPatternError(Exception):
    """Its argument is the comparison whose regular expression ran out of time."""


def _utf16(text: str) -> bytes:
    return text.encode("utf-16-be", "surrogatepass")


META: dict[str, Callable[[str], Any]] = {
    "@string": str,
    "@cleanString": lambda text: (
        text if text.isprintable() and "  " not in text else _JAVA_SPACES.sub(" ", text)
    ).strip(" "),
    "@length": lambda text: len(text) if text.isascii() else len(_utf16(text)) // 2,
}


def make_test(comparison: Comparison) -> Test:
    """A function of a feature's value, which may be `ABSENT`."""
    sign, literal = comparison.operator, comparison.value
    if "~" in sign:
        pattern = compile_java_regex(str(literal))
        match, is_negated = pattern.fullmatch if sign in ("==~", "!=~") else pattern.search, sign[0] == "!"

        def matches(value: Any) -> bool:
            if not isinstance(value, str):
                return (value is ABSENT or value is None) and matches("")
            try:
                found = match(value) if len(value) < 16 else match(value, timeout=REGEX_SECONDS)
            except TimeoutError:
                raise SlowPatternError(comparison) from None
            return (found is None) is is_negated

        return matches
    if sign in _ORDERS:
        order = _ORDERS[sign]
        if isinstance(literal, str):
            return lambda value: isinstance(value, str) and order(_utf16(value), _utf16(literal))
        return lambda value: (number := _parsed(str(value), type(literal))) is not None and order(number, literal)
    return lambda value: _equals(value, literal) is (sign == "==")


def may_hold_after(comparison: Comparison, first: str | None) -> bool:
    """False only if no string that starts with this character satisfies the comparison."""
    if comparison.operator != "==~" or not first or _LOOKS_AROUND.search(str(comparison.value)):
        return True
    return compile_java_regex(str(comparison.value)).fullmatch(first, partial=True) is not None


def _equals(value: Any, literal: Any) -> bool:
    if isinstance(value, str) and not isinstance(literal, str):
        value = value.lower() == "true" if isinstance(literal, bool) else _parsed(value, type(literal))
    return type(value) is type(literal) and value == literal


def _parsed(text: str, kind: type) -> Any:
    match = _JAVA_NUMBERS[kind].fullmatch(text)
    return kind(match[1]) if match else None
