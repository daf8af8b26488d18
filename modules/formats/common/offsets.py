"""Offsets that count something other than code points."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from unicodedata import normalize

from ..base import Format
from .rows import Row

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


class Utf16:
    """Converts between code points and UTF-16 units, of which a character above U+FFFF takes two."""

    def __init__(self, text: str) -> None:
        self._points = [] if text.isascii() else [match.start() for match in _ASTRAL.finditer(text)]
        self._second_halves = [point + before + 1 for before, point in enumerate(self._points)]
        self.differs = bool(self._points)

    def units(self, offset: int) -> int:
        return offset + bisect_left(self._points, offset)

    def start(self, units: int) -> int:
        return units - bisect_right(self._second_halves, units)

    def end(self, units: int) -> int:
        """An end between the halves of a character includes it."""
        return units - bisect_left(self._second_halves, units)

    def to_code_points(self, rows: Sequence[Row]) -> None:
        for row in rows if self.differs else ():
            row.start, row.end = self.start(row.start), self.end(row.end)


def settle_offsets(text: str, rows: Sequence[Row], quotes: Sequence[str | None], reader: Format) -> Row | None:
    """For formats whose unit varies: moves the rows to the first way of counting under which all of them fit.

    A row fits if it covers its quoted text or, lacking one, whole words. Returns a row that contradicts its quote.
    """

    def misfits(convert: Callable[[int], int]) -> list[tuple[Row, str | None]]:
        spans = ((row, quote, convert(row.start), convert(row.end)) for row, quote in zip(rows, quotes, strict=True))
        return [(row, quote) for row, quote, start, end in spans if not _fits(text, start, end, quote)]

    if not (wrong := misfits(int)):
        return None
    in_utf16 = Utf16(text).start
    line_ends = [match.start() - before for before, match in enumerate(re.finditer("\r\n", text))]
    folded_utf16 = Utf16(text.replace("\r\n", "\n")).start
    ways: dict[str, Callable[[int], int]] = {
        "UTF-16 units": in_utf16,
        "CR LF as one character": lambda offset: offset + bisect_left(line_ends, offset),
        "UTF-16 units and CR LF as one": lambda units: (
            folded_utf16(units) + bisect_left(line_ends, folded_utf16(units))
        ),
    }
    if all(quotes):
        ways["a byte-order mark"] = lambda offset: offset - 1
    for way, convert in ways.items():
        if not misfits(convert):
            for row in rows:
                row.start, row.end = convert(row.start), convert(row.end)
            reader.note(f"documents whose offsets were found to count {way}")
            return None
    return next((row for row, quote in wrong if quote is not None), None)


def _fits(text: str, start: int, end: int, quote: str | None) -> bool:
    if not 0 <= start <= end <= len(text):
        return False
    covered = text[start:end]
    if quote is not None:
        return covered == quote or _plain(covered) == _plain(quote) or covered.replace("\n", "\\n") == quote
    cuts_word = any(0 < at < len(text) and text[at - 1 : at + 1].isalnum() for at in (start, end))
    return covered == covered.strip() != "" and not cuts_word


def _plain(text: str) -> list[str]:
    return normalize("NFC", text).split()
