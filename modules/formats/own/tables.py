"""A row per entity: for pandas, or as a CSV or Parquet file."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from operator import itemgetter
from tempfile import SpooledTemporaryFile
from types import NoneType
from typing import Any, BinaryIO

from ....pipeline import ABSENT, Document
from ....pipeline.extras import import_extra
from ..base import Format, Options
from ..common.json_records import Record, as_text, from_json, json_line
from ..common.rows import plain_features

_FIRST_COLUMNS: dict[str, set[type]] = {"document": {str}, "start": {int}, "end": {int}, "type": {str}, "text": {str}}
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_DOUBTFUL_START = re.compile(rf"\0[\s{re.escape(''.join(_FORMULA_STARTS))}]")
_ROWS_PER_GROUP = 50_000

Columns = dict[str, list[Any]]


def entity_table(docs: Document | Iterable[Document]) -> list[Record]:
    """Rows for `pandas.DataFrame`. A document without a name is called by its place, from 0."""
    rows = []
    for place, doc in enumerate([docs] if isinstance(docs, Document) else docs):
        columns = _columns(doc, doc.name or str(place), ABSENT)
        for row in zip(*columns.values(), strict=True):
            rows.append({name: value for name, value in zip(columns, row, strict=True) if value is not ABSENT})
    return rows


def _columns(doc: Document, title: str, missing: Any = None) -> Columns:
    """Rows in document order, and features in the order in which the rows show them.

    A document's features follow the first entity's own, as `document_id` and so on.
    """
    shared = {f"document_{name}": value for name, value in plain_features(doc).items()}
    spans, types, features, appearances = [], [], {}, []
    for layer in doc.layers():
        if layer.type in doc.entity_types:
            first = len(spans)
            spans += zip(*layer.lists()[:2], strict=True)
            types += [layer.type] * (len(spans) - first)
            for name in layer.feature_names:
                column, key = (
                    layer.column(name),
                    f"feature_{name}" if name in _FIRST_COLUMNS or name in shared else name,
                )
                if (row := next((at for at, value in enumerate(column, first) if value is not ABSENT), -1)) >= 0:
                    appearances.append((spans[row], row, len(appearances), key))
                    own = features.setdefault(key, [])
                    own += [missing] * (first - len(own))
                    own += [missing if value is ABSENT else value for value in column]
    if not (count := len(spans)):
        return {}
    rows, text = sorted(range(count), key=spans.__getitem__), doc.text
    order: Any = itemgetter(*rows) if count > 1 else tuple
    starts, ends = zip(*(spans := order(spans)), strict=True)
    columns: Any = {"document": [title] * count, "start": starts, "end": ends, "type": order(types)}
    columns["text"] = [text[start:end] for start, end in spans]
    appearances += ((spans[0], rows[0], len(appearances), name) for name in shared)
    for *_, name in sorted(appearances):
        if name not in columns:
            own = features.get(name)
            columns[name] = [shared[name]] * count if own is None else order(own + [missing] * (count - len(own)))
    return columns


class _Table(Format):
    holds = ("entity features", "document features")

    def encode(self, doc: Document) -> bytes:
        return json_line(_columns(doc, doc.name))

    @contextmanager
    def _collected(self, parts: Iterable[bytes]) -> Iterator[tuple[dict[str, set[type]], Iterator[Columns], bool]]:
        """The columns with the kinds of their values, groups of rows, and whether all is ASCII.

        All groups but the last wait on disk until the header is known.
        """
        kinds = {name: set(own) for name, own in _FIRST_COLUMNS.items()}
        group: Columns = {name: [] for name in kinds}
        is_ascii = True

        def closed(group: Columns) -> Columns:
            for name, column in group.items():
                kinds.setdefault(name, set()).update(own := set(map(type, column)))
                if int in own and name not in _FIRST_COLUMNS and any(type(v) is int and abs(v) >> 63 for v in column):
                    kinds[name].add(str)
            return group

        with SpooledTemporaryFile(1 << 20) as waiting:
            for part in parts:
                is_ascii, size = is_ascii and part.isascii(), len(group["start"])
                for name, column in from_json(part).items():
                    own = group.setdefault(name, [])
                    own += [None] * (size - len(own))
                    own += column
                if len(group["start"]) >= _ROWS_PER_GROUP:
                    waiting.write(json_line(closed(group)))
                    group = {name: [] for name in kinds}
            waiting.seek(0)
            groups = chain(map(from_json, waiting), [closed(group)])
            yield kinds, (_filled(own, kinds) for own in groups if own["start"]), is_ascii


def _filled(group: Columns, names: Iterable[str]) -> Columns:
    return {name: (own := group.get(name, [])) + [None] * (len(group["start"]) - len(own)) for name in names}


class Csv(_Table):
    media_type = "text/csv"
    delimiter = ","

    def write(self, parts: Iterable[bytes], stream: BinaryIO) -> None:
        with self._collected(parts) as (kinds, groups, is_ascii):
            # Excel takes a file for UTF-8 only if it starts with a byte-order mark.
            stream.write((b"" if is_ascii else codecs.BOM_UTF8) + self._lines([map(inert, kinds)]))
            for group in groups:
                stream.write(
                    self._lines(zip(*(_inert_column(group[name], kinds[name]) for name in kinds), strict=True))
                )

    def _lines(self, rows: Iterable[Iterable[Any]]) -> bytes:
        lines = io.StringIO()
        csv.writer(lines, delimiter=self.delimiter).writerows(rows)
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


def _inert_column(column: list[Any], kinds: set[type]) -> Iterable[Any]:
    """Most columns hold nothing that `inert` would change."""
    if kinds <= {int, float, NoneType}:
        return column
    is_text = kinds <= {str, NoneType}
    return (
        column if is_text and not _DOUBTFUL_START.search("\0".join(["", *filter(None, column)])) else map(inert, column)
    )


class Parquet(_Table):
    media_type = "application/vnd.apache.parquet"
    is_binary = True

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        import_extra("pyarrow.parquet", "pyarrow", "Writing Parquet")  # Now, rather than after a long run.

    def write(self, parts: Iterable[bytes], stream: BinaryIO) -> None:
        """A column of mixed or nested values is written as text, in JSON."""
        arrow, parquet = (import_extra(name, "pyarrow", "Writing Parquet") for name in ("pyarrow", "pyarrow.parquet"))
        with self._collected(parts) as (kinds, groups, _):
            types = {name: _arrow_type(own - {NoneType}) for name, own in kinds.items()}
            schema = arrow.schema(list(types.items()))
            with parquet.ParquetWriter(stream, schema) as writer:
                for group in groups:
                    try:
                        table = arrow.table(group, schema)
                    except (arrow.ArrowException, UnicodeEncodeError):
                        texts = {name: _as_bytes(group[name]) for name, kind in types.items() if kind == "string"}
                        table = arrow.table(group | texts, schema)
                    writer.write_table(table)


def _as_bytes(column: list[Any]) -> list[bytes | None]:
    return [None if value is None else as_text(value).encode(errors="replace") for value in column]


def _arrow_type(kinds: set[type]) -> str:
    if kinds == {bool}:
        return "bool"
    return "int64" if kinds == {int} else "double" if kinds and kinds <= {int, float} else "string"
