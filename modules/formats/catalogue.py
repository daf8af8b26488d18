"""The formats by name, and the choice among them."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from ...pipeline import Document, InputError, OutputError
from ...pipeline.errors import unknown
from .base import Format, Options
from .sources import Source, open_sources


class Entry(NamedTuple):
    reference: str
    extensions: str
    reads: bool = True
    writes: bool = True


# Where formats share an extension, the first that recognises the file reads it. `*` is any other extension.
FORMATS = {
    "jsonl": Entry("jsonl:Jsonl", ".jsonl", reads=False),
    "bdocjs": Entry("bdocjs:Bdocjs", ".bdocjs", reads=False),
    "conll": Entry("conll:Conll", ".conll .iob .iob2 .bio .txt *"),
    "text": Entry("text:Text", ".txt *", writes=False),
    "paragraphs": Entry("text:Paragraphs", "", writes=False),
    "lines": Entry("text:Lines", "", writes=False),
}


def make_format(name: str, options: Options, writing: bool = False) -> Format:
    usable = [known for known, entry in FORMATS.items() if (entry.writes if writing else entry.reads)]
    if name.lower() not in usable:
        raise (OutputError if writing else InputError)(
            unknown("output format" if writing else "input format", name, usable)
        )
    return resolve_name(f"{__package__}.{FORMATS[name.lower()].reference}")(options)


def format_for_output(file: Path) -> str | None:
    """The format that the file's extension asks for."""
    return next((n for n, e in FORMATS.items() if e.writes and e.extensions.split()[0] == file.suffix.lower()), None)


def reader_for(source: Source, options: Options) -> Format:
    readers = {name: entry.extensions.split() for name, entry in FORMATS.items() if entry.reads}
    extension = source.suffix if any(source.suffix in known for known in readers.values()) else "*"
    *candidates, last = (make_format(name, options) for name, known in readers.items() if extension in known)
    head = source.head_text() if candidates else ""
    return next((candidate for candidate in candidates if candidate.recognises(head)), last)


def read_documents(inputs: Iterable[str | Path], format: str | None, options: Options) -> Iterator[Document]:
    reader = make_format(format, options) if format else None
    for source in open_sources(inputs, options.encoding):
        yield from (reader or reader_for(source, options)).read(source)
