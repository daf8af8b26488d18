"""Plain text: a document per file, per paragraph or per line."""

from collections.abc import Iterator
from itertools import groupby
from typing import Literal

from ....pipeline import Document
from ..base import Format
from ..files.sources import Source


class Text(Format):
    def read(self, source: Source) -> Iterator[Document]:
        yield Document(source.text(), source.name)


class Paragraphs(Format):
    """Blank lines separate the documents. Each is named after its first line's number."""

    def record_end(self, source: Source) -> Literal["blank line"] | None:
        return "blank line" if b"\n\n" in source.head or b"\n\r\n" in source.head else None

    def read(self, source: Source) -> Iterator[Document]:
        number = source.first_line
        for is_blank, group in groupby(source.lines(), str.isspace):
            lines = list(group)
            if not is_blank:
                yield Document("".join(lines).rstrip("\r\n"), f"{source.name}:{number}")
            number += len(lines)


class Lines(Format):
    def record_end(self, source: Source) -> Literal["line"] | None:
        return "line" if b"\n" in source.head else None

    def read(self, source: Source) -> Iterator[Document]:
        for number, line in enumerate(source.lines(), source.first_line):
            if not line.isspace():
                yield Document(line.rstrip("\r\n"), f"{source.name}:{number}")
