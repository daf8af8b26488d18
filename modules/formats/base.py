"""The interface of a format."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, BinaryIO, ClassVar

from ...pipeline import Document
from .sources import Source


@dataclass(frozen=True)
class Options:
    """What the user may say about reading and writing, and what they should be told afterwards."""

    encoding: str | None = None
    """Of input text; by default it is detected. Output is UTF-8."""
    columns: tuple[str, ...] = ()
    """Names the columns of a CoNLL file: `word`, `ner`, `_` to skip one, or a Token feature."""
    notes: Counter[str] = field(default_factory=Counter)
    """Counts of whatever was changed or left out."""


class Format:
    """A reader defines `read`, and a writer `encode`."""

    media_type: ClassVar[str] = "text/plain"

    def __init__(self, options: Options) -> None:
        self.options = options

    def recognises(self, head: str) -> bool:
        """Whether a file that starts like this is in this format, where several share its extension."""
        return True

    def read(self, source: Source) -> Iterator[Document]:
        raise NotImplementedError

    def encode(self, doc: Document) -> Any:
        """One document's part of the output. Worker processes call this, so the result must pickle."""
        raise NotImplementedError

    def write(self, parts: Iterable[Any], stream: BinaryIO) -> None:
        for part in parts:
            stream.write(part)
