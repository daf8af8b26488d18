"""CSV and TSV with a column of text: a document per row, whose other cells become its features."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from ....pipeline import Document
from ..base import Format
from ..common.json_records import TEXT_NAMES, text_key
from ..files.sources import Source
from ..files.table_rows import Header, find_header, table_rows

_PLAIN_HEADER = re.compile(r'[\w"]+([,;\t])[\w"]+(?:\1[\w"]+)*[\r\n]')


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
        self.note("rows above a table's header skipped", header.titles)
        for line, row in table_rows(source, header):
            cells = enumerate(zip(header.names, row, strict=False))
            features = {
                name or f"column{at + 1}": cell for at, (name, cell) in cells if at != header.key and (name or cell)
            }
            yield Document(row[header.key], f"{source.name}:{line}", features)

    def _header(self, source: Source) -> Header | None:
        key_of = partial(text_key, wanted=self.options.text_column)
        if source.suffix == ".tsv" and _is_tagged(source.head_text()):
            return find_header(source, key_of, rows=1)
        return find_header(source, key_of)


def _is_tagged(head: str) -> bool:
    """In CoNLL columns, a word such as `content` is no header."""
    return "\tO\n" in head or "\tO\r" in head or "\tO\t" in head
