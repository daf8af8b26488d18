"""The interface of a format."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, BinaryIO, ClassVar, Literal

from ...pipeline import Document
from .files.output import Files, write_zip
from .files.sources import MAX_UNPACKED, Source

Content = Literal["entity features", "document features", "relations", "tokens", "token features"]


@dataclass(frozen=True)
class Options:
    """What the user may say about reading and writing, and what they should be told afterwards."""

    encoding: str | None = None
    """Of input text; by default it is detected. Output is UTF-8."""
    columns: tuple[str, ...] = ()
    """Names the columns of a CoNLL file: `word`, `ner`, `_` to skip one, or a Token feature."""
    notes: Counter[str] = field(default_factory=Counter)
    """Counts of whatever was changed or left out."""
    text_column: str | None = None
    """The column of a table, or key of a JSON record, that holds the text."""
    entity_set: str | None = None
    """The annotation set that holds a corpus's entities, where it is not plain."""
    language: str = "en"
    """For tokenising documents that go to a format of tokens."""
    max_unpacked: int = MAX_UNPACKED


class Format:
    """A reader defines `read`, and a writer `encode`."""

    media_type: str = "text/plain"
    holds: ClassVar[tuple[Content, ...] | None] = None
    """What it can write besides the default set's entities. None is everything."""
    is_binary: ClassVar[bool] = False
    file_per_document: ClassVar[bool] = False
    """In a folder or zip. Otherwise each input gets a file there."""

    def __init__(self, options: Options) -> None:
        self.options = options

    def recognises(self, source: Source) -> bool:
        """Whether a file that starts like this is in this format, where the extension leaves that open."""
        return True

    def read(self, source: Source) -> Iterator[Document]:
        raise NotImplementedError

    def record_end(self, source: Source) -> Literal["line", "blank line"] | None:
        """Where a large file can be cut into parts that are read apart, counting lines from `source.first_line`."""
        return None

    def encode(self, doc: Document) -> Any:
        """One document's part of the output. It is bytes or `Files`, which workers send and journals keep."""
        raise NotImplementedError

    def write(self, parts: Iterable[Any], stream: BinaryIO) -> None:
        for part in parts:
            stream.write(part)

    def note(self, what: str, count: int = 1) -> None:
        if count:
            self.options.notes[what] += count


class SingleDocumentFormat(Format):
    """A format whose files hold one document. `encode` returns `Files`."""

    file_per_document = True

    def write(self, parts: Iterable[Files], stream: BinaryIO) -> None:
        """A lone file is written as it is. Several become a zip, and `media_type` then says so."""
        parts = iter(parts)
        first = list(islice(parts, 2))
        if len(first) == 1 and len(first[0].contents) == 1:
            stream.write(*first[0].contents.values())
        else:
            self.media_type = "application/zip"
            write_zip(chain(first, parts), stream)
