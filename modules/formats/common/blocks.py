"""Builds a text from markup. A blank line parts any two blocks, so no sentence runs from one into the next."""

import re
from bisect import bisect_left, bisect_right
from typing import Any

from ....pipeline import Document
from .rows import MARKUP, Row, add_rows

HTML_BLOCKS = frozenset(
    """address article aside blockquote body button caption center dd details dialog dir div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html legend li main menu nav ol optgroup option p pre
    section select summary table tbody td textarea tfoot th thead title tr ul""".split()  # noqa: SIM905
)
_WHITE_SPACE = re.compile(r"[ \t\r\n\f]+")
_BLANK_LINE = re.compile(r"\s{0,200}?\n\s{0,200}?\n")


class MarkedText:
    """Takes text and element edges in reading order. An element's span leaves out the breaks around it."""

    def __init__(self) -> None:
        self.rows: list[Row] = []
        self._pieces: list[str] = []
        self._length = 0
        self._gap = ""
        """Owed before the next text."""
        self._line_breaks = 0
        """How many the text so far ends with."""
        self._without_text: list[Row] = []

    def open(self, type: str, features: dict[str, Any] | None = None) -> Row:
        row = Row(type, self._length, self._length, len(self.rows), features)
        self.rows.append(row)
        self._without_text.append(row)
        return row

    def close(self, row: Row) -> None:
        if self._without_text and self._without_text[-1] is row:
            self._without_text.pop()
        else:
            row.end = self._length

    def block_edge(self) -> None:
        self._gap = "\n\n"

    def line_break(self) -> None:
        self._gap = "\n\n" if "\n" in self._gap else "\n"

    def add_flowing(self, text: str) -> None:
        """White space collapses, as in a browser."""
        text = _WHITE_SPACE.sub(" ", text)
        if text.startswith(" "):
            self._gap = self._gap or " "
        if words := text.strip(" "):
            self.add(words)
            self._gap = " " * text.endswith(" ")

    def add(self, text: str) -> None:
        if not text:
            return
        if self._gap and not text.isspace():
            self._append(self._gap[self._line_breaks :] * bool(self._length))
            self._gap = ""
        for row in self._without_text:
            row.start = self._length
        self._without_text.clear()
        self._append(text)

    def text(self) -> str:
        return "".join(self._pieces)

    def document(self, name: str) -> Document:
        doc = Document(self.text(), name)
        add_rows(doc, self.rows, MARKUP)
        return doc

    def _append(self, text: str) -> None:
        self._pieces.append(text)
        self._length += len(text)
        words = text.rstrip()
        self._line_breaks = text.count("\n", len(words)) + (0 if words else self._line_breaks)


def remove_entities_across_blocks(doc: Document) -> None:
    """A list entry or a rule takes a blank line for white space like any other, and so can join two table cells."""
    across = [entity for entity in doc.entities if entity.text.count("\n") > 1]
    ends = sorted(end for layer in doc.layers(MARKUP) for end in layer.lists()[1]) if across else []
    for entity in across:
        inside = ends[bisect_right(ends, entity.start) : bisect_left(ends, entity.end)]
        if any(_BLANK_LINE.match(doc.text, end, entity.end) for end in inside):
            doc.remove(entity)
