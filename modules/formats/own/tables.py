"""A row per entity: for pandas, or as a CSV or Parquet file."""

import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import Any, BinaryIO

from ....pipeline import Document
from ....pipeline.extras import import_extra
from ..base import Format, Options
from ..common.json_records import Record, as_text, from_json, json_line
from ..common.rows import plain_features
from .jsonl import entity_records

_FIRST_COLUMNS: dict[str, set[type]] = {"document": {str}, "start": {int}, "end": {int}, "type": {str}, "text": {str}}
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_ROWS_PER_GROUP = 50_000


def entity_table(docs: Document | Iterable[Document]) -> list[Record]:
    """Rows for `pandas.DataFrame`. A document without a name is called by its place, from 0."""
    docs = [docs] if isinstance(docs, Document) else docs
    return [row | {"document": doc.name or str(place)} for place, doc in enumerate(docs) for row in _rows(doc)]


def _rows(doc: Document) -> list[Record]:
    """A document's features follow the entity's own, as `document_id` and so on."""
    shared = {f"document_{name}": value for name, value in plain_features(doc).items()}
    records = entity_records(doc)
    for record in records:
        for name in record.keys() & {"document", *shared}:
            record[f"feature_{name}"] = record.pop(name)
    return [{"document": doc.name} | record | shared for record in records]


class _Table(Format):
    holds = ("entity features", "document features")

    def encode(self, doc: Document) -> bytes:
        return json_line(_rows(doc))

    @contextmanager
    def _collected(self, parts: Iterable[bytes]) -> Iterator[tuple[dict[str, set[type]], Iterator[Record]]]:
        """The columns with the kinds of their values, and the rows. These wait on disk until the header is known."""
        kinds = {name: set(own) for name, own in _FIRST_COLUMNS.items()}
        with SpooledTemporaryFile(16 << 20) as waiting:
            for rows in parts:
                for row in from_json(rows):
                    for name, value in row.items():
                        kinds.setdefault(name, set()).add(
                            str if type(value) is int and abs(value) >> 63 else type(value)
                        )
                waiting.write(rows)
            waiting.seek(0)
            yield kinds, (row for line in waiting for row in from_json(line))


class Csv(_Table):
    media_type = "text/csv"
    delimiter = ","

    def write(self, parts: Iterable[bytes], stream: BinaryIO) -> None:
        is_ascii = True

        def watched() -> Iterator[bytes]:
            nonlocal is_ascii
            for rows in parts:
                is_ascii = is_ascii and rows.isascii()
                yield rows

        with self._collected(watched()) as (kinds, rows):
            # Excel takes a file for UTF-8 only if it starts with a byte-order mark.
            stream.write((b"" if is_ascii else b"\xef\xbb\xbf") + self._lines([list(kinds)]))
            while group := list(islice(rows, 1000)):
                stream.write(self._lines([[row.get(name) for name in kinds] for row in group]))

    def _lines(self, rows: list[list[Any]]) -> bytes:
        lines = io.StringIO()
        csv.writer(lines, delimiter=self.delimiter).writerows(map(inert, row) for row in rows)
        return lines.getvalue().encode(errors="replace")


class Tsv(Csv):
    media_type = "text/tab-separated-values"
    delimiter = "\t"


def inert(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running a text as a formula."""
    if value is None or type(value) in (int, float):
        return value
    text = as_text(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r")) else text


class Parquet(_Table):
    media_type = "application/vnd.apache.parquet"
    is_binary = True

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        import_extra("pyarrow.parquet", "pyarrow", "Writing Parquet")  # Now, rather than after a long run.

    def write(self, parts: Iterable[bytes], stream: BinaryIO) -> None:
        """A column of mixed or nested values is written as text, in JSON."""
        arrow, parquet = (import_extra(name, "pyarrow", "Writing Parquet") for name in ("pyarrow", "pyarrow.parquet"))
        with self._collected(parts) as (kinds, rows):
            types = {name: _arrow_type(own - {type(None)}) for name, own in kinds.items()}
            schema = arrow.schema(list(types.items()))
            with parquet.ParquetWriter(stream, schema) as writer:
                while group := list(islice(rows, _ROWS_PER_GROUP)):
                    columns = {name: [row.get(name) for row in group] for name in types}
                    for name in (name for name, kind in types.items() if kind == "string"):
                        columns[name] = [
                            None if v is None else as_text(v).encode(errors="replace") for v in columns[name]
                        ]
                    writer.write_table(arrow.table(columns, schema))


def _arrow_type(kinds: set[type]) -> str:
    if kinds == {bool}:
        return "bool"
    return "int64" if kinds == {int} else "double" if kinds and kinds <= {int, float} else "string"
