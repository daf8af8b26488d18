"""Cuts the input into small batches of bytes that any worker can read, so that parsing is shared out too."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from zlib import crc32

from ...pipeline import Document, InputError
from .base import Format, Options
from .files.inputs import open_files
from .files.sources import HEAD_BYTES, MAX_BYTES, Source
from .reading import OnError, Reading

BATCH_BYTES = 256 << 10
_PIECE_COST = 200
_CANNOT_BE_CUT = re.compile("utf-16|utf-32|utf-7|iso2022|hz")


class Piece(NamedTuple):
    """A small file, or some lines of a large one."""

    name: str
    suffix: str
    content: bytes
    encoding: str | None
    sibling: bytes | None = None
    """The other half of brat's pair."""
    first_line: int = 0
    """0 for a whole file."""
    reader: type[Format] | None = None


class Parsed(NamedTuple):
    """A document of a large file that cannot be cut."""

    name: str
    doc: Document


Item = Piece | Parsed


class Cutting(Reading):
    """The same input always gives the same batches."""

    def __init__(self, format: str | None, options: Options, on_error: OnError) -> None:
        super().__init__(format, options, on_error, skips_records=True)
        self._checksum = 0

    def batches(self, files: Iterable[str], docs: Iterable[Document] = ()) -> Iterator[tuple[int, list[Item]]]:
        """Each with a checksum of the names and the bytes that were read so far."""
        batch, size = [], 0
        for item in self._items(files, docs):
            batch.append(item)
            size += _PIECE_COST + (len(item.content) if type(item) is Piece else len(item[1].text))
            if size >= BATCH_BYTES:
                yield self._checksum, batch
                batch, size = [], 0
        if batch:
            yield self._checksum, batch

    def _items(self, files: Iterable[str], docs: Iterable[Document]) -> Iterator[Any]:
        for doc in docs:
            self._note(doc.text.encode(errors="replace"))
            yield Parsed(doc.name, doc)
        yield from self.of(open_files(files, self._options))

    def _note(self, content: Any) -> None:
        self._checksum = crc32(content, self._checksum)

    def _content(self, source: Source) -> Iterator[Any]:
        self._note(source.name.encode(errors="replace"))
        self._note(source.head)
        other = (
            source.sibling(".txt" if source.suffix == ".ann" else ".ann") if source.suffix in (".txt", ".ann") else None
        )
        if (sibling := other and other.bytes()) is not None:
            self._note(sibling + b"\n")
        if len(source.head) < HEAD_BYTES:
            yield Piece(source.name, source.suffix, source.head, source.encoding, sibling)
            return
        source.watch(self._note)
        reader, encoding = self.reader(source), None
        with suppress(InputError):  # Not text.
            encoding = source.head_encoding() if reader.record_end(source) else None
        if encoding and not _CANNOT_BE_CUT.match(encoding):
            yield from _cut(source, reader, encoding.removesuffix("-sig"))
        else:
            yield from map(Parsed._make, self.documents(source, reader))


def _cut(source: Source, reader: Format, encoding: str) -> Iterator[Piece]:
    stream, first_line, at_blank = source.stream(), 1, reader.record_end(source) == "blank line"
    with source.reading():
        while lines := [stream.read(BATCH_BYTES)]:
            size = 0
            while line := stream.readline(MAX_BYTES + 1):
                lines.append(line)
                source.check_size(size := size + len(line))
                if not at_blank or (len(lines) > 2 and line.isspace()):
                    break
            if not (content := b"".join(lines)):
                return
            yield Piece(source.name, source.suffix, content, encoding, None, first_line, type(reader))
            first_line += content.count(b"\n") + (
                content.count(b"\r") - content.count(b"\r\n") if b"\r" in content else 0
            )


class PieceReading(Reading):
    def __init__(self, format: str | None, options: Options, on_error: OnError) -> None:
        super().__init__(format, options, on_error, skips_records=True)
        self._report = on_error

    def read(self, item: Item) -> Iterator[tuple[str, Document]]:
        """Each document with the name of its file."""
        if isinstance(item, Parsed):
            yield item
            return
        source = _InMemory(item)
        try:
            yield from self.documents(source, item.reader(self._options) if item.reader else None)
        except InputError as error:
            self._report(error)


class _InMemory(Source):
    def __init__(self, piece: Piece) -> None:
        super().__init__(
            piece.name, piece.content, piece.encoding, sibling=self._sibling if piece.sibling is not None else None
        )
        self.suffix, self.first_line, self.is_part = piece.suffix, piece.first_line or 1, piece.first_line > 0
        self._other = piece.sibling

    def lines(self, encoding: str | None = None) -> Iterator[str]:
        if not self.is_part:
            return super().lines(encoding)
        try:
            return io.StringIO(self.head.decode(self.encoding or "utf-8").removeprefix("\ufeff"), newline="")
        except UnicodeDecodeError:
            return map(self._decoded, enumerate(self.head.splitlines(keepends=True), self.first_line))

    def _decoded(self, numbered: tuple[int, bytes]) -> str:
        try:
            return numbered[1].decode(self.encoding or "utf-8").removeprefix("\ufeff")
        except UnicodeDecodeError:
            self.skip(f"this line is not {self.encoding}, as the start of the file is", numbered[0])
            return "\n"

    def _sibling(self, extension: str) -> Source | None:
        if extension != (".txt" if self.suffix == ".ann" else ".ann") or self._other is None:
            return None
        return Source(self.name.rpartition(".")[0] + extension, self._other, self.encoding)
