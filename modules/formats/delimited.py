"""CSV and TSV with a column of text: a document per row, whose other cells become its features."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from ...pipeline import Document
from .base import Format
from .json_records import TEXT_NAMES, text_key
from .sources import MAX_BYTES, Source

_MAX_TITLE_ROWS = 20
_PLAIN_HEADER = re.compile(r'[\w"]+([,;\t])[\w"]+(?:\1[\w"]+)*[\r\n]')


class _Header(NamedTuple):
    delimiter: str
    row: int
    names: list[str]
    text: int


class Delimited(Format):
    def recognises(self, source: Source) -> bool:
        """Where a file may as well be text, it takes a named column, or `text` in a header that the rows match."""
        if source.suffix == ".tsv" or self.options.text_column:
            return self._header(source) is not None
        head = source.head_text()
        if not (match := _PLAIN_HEADER.match(head)) or "text" not in re.findall(r"\w+", match[0].lower()):
            return False
        rows = csv.reader(io.StringIO(head, newline=""), delimiter=match[1])
        widths = [len(row) for row in islice(rows, 5) if row]
        return len(widths) > 1 and len(set(widths)) == 1

    def read(self, source: Source) -> Iterator[Document]:
        csv.field_size_limit(MAX_BYTES)
        if (header := self._header(source)) is None:
            wanted = (
                repr(self.options.text_column)
                if self.options.text_column
                else f"{', '.join(TEXT_NAMES[:3])} or the like"
            )
            first = source.head_text().strip().splitlines()[:1] or [""]
            raise source.error(
                f"no column is called {wanted}; name it with --text-column. The first row: {first[0][:200]!r}", 1
            )
        delimiter, header_row, names, text_column = header
        quoting: Any = (
            csv.QUOTE_NONE if delimiter == "\t" and _has_loose_quotes(source.head_text()) else csv.QUOTE_MINIMAL
        )
        reader = csv.reader(
            source.lines(), delimiter=delimiter, quoting=quoting, strict=True, skipinitialspace=delimiter != "\t"
        )
        line = 1
        try:
            titles = [row for row in islice(reader, header_row + 1) if any(row) and not row[0].startswith("sep=")]
            self.note("rows above a table's header skipped", len(titles) - 1)
            line = reader.line_num + 1
            for row in reader:
                if any(map(str.strip, row)):
                    if any(map(str.strip, row[len(names) :])) or len(row) <= text_column:
                        cause = f"this row has {len(row)} cells, but the header has {len(names)}"
                        raise source.error(
                            cause + f"; put a text that holds {delimiter!r} in quotes" * (len(row) > len(names)), line
                        )
                    features = {
                        name or f"column{at + 1}": cell
                        for at, (name, cell) in enumerate(zip(names, row, strict=False))
                        if at != text_column and (name or cell)
                    }
                    yield Document(row[text_column], f"{source.name}:{line}", features)
                line = reader.line_num + 1
        except csv.Error as error:
            raise source.error(f"a quoted cell in this row is not closed properly ({error})", line) from None

    def _header(self, source: Source) -> _Header | None:
        """Of the first rows that name a text column, under any delimiter: the widest, then the earliest."""
        head, found = source.head_text(), []
        for delimiter in "\t,;|" if source.suffix in (".tsv", ".tab") else ",;\t|":
            rows = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter, skipinitialspace=delimiter != "\t")
            for number, row in enumerate(
                islice(rows, 1 if source.suffix == ".tsv" and _is_tagged(head) else _MAX_TITLE_ROWS)
            ):
                if (key := text_key(row, self.options.text_column)) is not None:
                    found.append(_Header(delimiter, number, _distinct(row), row.index(key)))
                    break
        return min(found, key=lambda header: (-len(header.names), header.row), default=None)


def _is_tagged(head: str) -> bool:
    """In CoNLL columns, a word such as `content` is no header."""
    return "\tO\n" in head or "\tO\r" in head or "\tO\t" in head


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
