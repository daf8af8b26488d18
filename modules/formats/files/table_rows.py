"""Reads CSV and TSV as people save them: any usual delimiter, a title above the header, empty rows."""

import csv
import io
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from .sources import MAX_BYTES, Source

_MAX_TITLE_ROWS = 20


class Header(NamedTuple):
    delimiter: str
    row: int
    names: list[str]
    key: int
    """The column that every row must have."""
    titles: int
    """How many rows above it hold something."""


def find_header(
    source: Source, key_of: Callable[[list[str]], str | None], rows: int = _MAX_TITLE_ROWS
) -> Header | None:
    """Of the first rows in which `key_of` finds a column, under any delimiter: the widest, then the earliest."""
    head, found = source.head_text(), []
    for delimiter in "\t,;|" if source.suffix in (".tsv", ".tab") else ",;\t|":
        reader = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter, skipinitialspace=delimiter != "\t")
        titles = 0
        for number, row in enumerate(islice(reader, rows)):
            if any(row) and not row[0].startswith("sep="):
                if (key := key_of(row)) is not None:
                    found.append(Header(delimiter, number, _distinct(row), row.index(key), titles))
                    break
                titles += 1
    return min(found, key=lambda header: (-len(header.names), header.row), default=None)


def table_rows(source: Source, header: Header) -> Iterator[tuple[int, list[str]]]:
    """The rows below the header that hold something, each with its line's number."""
    csv.field_size_limit(MAX_BYTES)
    delimiter, width, line = header.delimiter, len(header.names), 1
    quoting: Any = csv.QUOTE_NONE if delimiter == "\t" and _has_loose_quotes(source.head_text()) else csv.QUOTE_MINIMAL
    reader = csv.reader(
        source.lines(), delimiter=delimiter, quoting=quoting, strict=True, skipinitialspace=delimiter != "\t"
    )
    try:
        for number, row in enumerate(reader):
            if number > header.row and any(map(str.strip, row)):
                if any(map(str.strip, row[width:])) or len(row) <= header.key:
                    remedy = f"; put a text that holds {delimiter!r} in quotes" * (len(row) > width)
                    raise source.error(f"this row has {len(row)} cells, but the header has {width}{remedy}", line)
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise source.error(f"a quoted cell in this row is not closed properly ({error})", line) from None


def _distinct(row: list[str]) -> list[str]:
    names: dict[str, int] = {}
    cells = [cell.strip() for cell in row]
    return [
        name if not name or names.setdefault(name, at) == at else f"{name}_{at + 1}" for at, name in enumerate(cells)
    ]


def _has_loose_quotes(head: str) -> bool:
    """Tab-separated files are often written without any quoting, so that a cell can start with a quotation mark."""
    try:
        for _ in csv.reader(io.StringIO(head, newline=""), delimiter="\t", strict=True):
            pass
    except csv.Error as error:
        return "end of data" not in str(error)
    return False
