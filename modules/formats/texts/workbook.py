"""Excel workbooks. Each sheet is handed on as CSV, so that all tables are read in one way."""

import csv
import io
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any

from ....pipeline import Document, MargentError
from ....pipeline.extras import import_extra
from ..files.inputs import open_zip
from ..files.sources import Source
from .delimited import Delimited

warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")  # Of styles and such, which are not read.


class Workbook(Delimited):
    """A document per row of each sheet that has a column of text."""

    def read(self, source: Source) -> Iterator[Document]:
        sheets = list(sheets_of(source))
        with_text = [sheet for sheet in sheets if self._header(sheet)]
        self.note("sheets left out as they have no column of text", len(sheets) - len(with_text))
        for sheet in with_text or sheets[:1]:  # The first then says what it lacks.
            yield from super().read(sheet)


def is_workbook(source: Source) -> bool:
    return source.head.startswith(b"PK\3\4") and b"xl/" in source.head


def sheets_of(source: Source) -> Iterator[Source]:
    """The visible sheets that hold something. A formula gives the value that it was saved with."""
    openpyxl, stream = import_extra("openpyxl", "openpyxl", "Reading .xlsx"), io.BytesIO(source.bytes())
    source.check_size(
        sum(own.file_size for own in open_zip(source, stream).infolist() if own.filename.endswith(".xml"))
    )
    try:
        sheets = openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets
        tables = [(own.title, _as_csv(own, source)) for own in sheets if own.sheet_state == "visible"]
    except MargentError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise source.error(f"it is damaged or not an Excel workbook: {error}") from None
    return (Source(f"{source.name}/{title}", table, "utf-8") for title, table in tables if table)


def _as_csv(sheet: Any, source: Source) -> bytes:
    """All rows get the width of the widest, as when Excel saves CSV."""
    sheet.reset_dimensions()  # Some programs declare a wrong size.
    rows, width = [], 0
    for row in sheet.values:
        rows.append(row)
        width = max(width, len(row))
        source.check_size(8 * len(rows) * max(width, 8))  # A small file can name far-off cells.
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    for row in rows if width else ():
        source.allowance.spend(writer.writerow([*map(_shown, row), *[""] * (width - len(row))]))
        source.check_size(text.tell())
    return text.getvalue().encode(errors="replace")


def _shown(value: Any) -> Any:
    return value.date() if isinstance(value, datetime) and value.time() == time() else value
