"""Entities as nested marks in the text, for the inline formats."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from ..base import Format

Label = TypeVar("Label")


def nested_marks(
    spans: Sequence[tuple[int, int, Label]], writer: Format, marks: Callable[[Label], tuple[str, str]]
) -> Iterator[tuple[int, str]]:
    """Each opening and closing mark with its place, in order. Of two spans that cross, the later is left out."""
    open_spans: list[tuple[int, str]] = []
    for start, end, label in sorted(spans, key=lambda span: (span[0], -span[1])):
        while open_spans and open_spans[-1][0] <= start:
            yield open_spans.pop()
        if open_spans and open_spans[-1][0] < end:
            writer.note("entities left out as they cross an earlier one")
            continue
        opening, closing = marks(label)
        yield start, opening
        open_spans.append((end, closing))
    yield from reversed(open_spans)
