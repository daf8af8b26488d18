"""From files, folders and archives to documents."""

import codecs
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any, BinaryIO

from ...pipeline import Document, DocumentError, InputError, MargentError
from .base import Format, Options
from .catalogue import make_format, readers_of, require_readers
from .files.inputs import Opener, is_archive, open_files, open_members
from .files.listing import Listing
from .files.sources import Allowance, Source, check_encoding, metered

_MAX_NESTING = 3
_EMPTY = (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

OnError = Callable[[InputError], None]


def read_documents(
    inputs: str | Path | Iterable[str | Path], format: str | None = None, options: Options | None = None
) -> Iterator[Document]:
    """Lazily, from files, folders, archives, and `-` for standard input."""
    return (doc for _, doc in read_with_origins(inputs, format, options or Options()))


def read_with_origins(
    inputs: str | Path | Iterable[str | Path], format: str | None, options: Options, on_error: OnError | None = None
) -> Iterator[tuple[str, Document]]:
    """Each document with the name of its file. With `on_error`, a bad file among several does not stop the others."""
    check_encoding(options.encoding or "utf-8")
    files = inputs if isinstance(inputs, Listing) else Listing([inputs] if isinstance(inputs, str | Path) else inputs)
    require_readers(files, format)
    reading = Reading(format, options, on_error)
    yield from reading.of(open_files(files, options), alone=len(files) == 1)


def read_upload(
    name: str, stream: BinaryIO, format: str | None, options: Options, max_bytes: int
) -> Iterator[Document]:
    """Reads one file or archive without touching the file system. Raises `TooLarge` past `max_bytes`, unpacked."""
    stream = metered(stream, Allowance(name, max_bytes, ""))
    source = Source(name, stream, options.encoding, Allowance(name, max_bytes, ""))
    for _, doc in Reading(format, options, None, in_memory=True).of([lambda: nullcontext(source)]):
        yield doc


class Reading:
    def __init__(
        self,
        format: str | None,
        options: Options,
        on_error: OnError | None,
        in_memory: bool = False,
        skips_records: bool = False,
    ) -> None:
        self._reader = make_format(format, options) if format else None
        self._options, self._on_error, self._in_memory = options, on_error, in_memory
        self._formats: dict[str, Format] = {}
        self._on_bad_record = on_error if skips_records else None

    def _made(self, name: str) -> Format:
        if name not in self._formats:
            self._formats[name] = make_format(name, self._options)
        return self._formats[name]

    def reader(self, source: Source) -> Format:
        if self._reader:
            return self._reader
        *candidates, last = readers_of(source.suffix) or readers_of("*")
        for name in candidates:
            if (reader := self._made(name)).recognises(source):
                if source.suffix == ".txt" and name != "brat":
                    reader.note(f".txt files read as {name}, going by their content (--from overrides)")
                return reader
        return self._made(last)

    def of(self, openers: Iterable[Opener], alone: bool = False, depth: int = 0) -> Iterator[Any]:
        for opener in openers:
            source = None
            try:
                with opener() as source:
                    if not is_archive(source):
                        yield from self._content(source)
                    elif depth == _MAX_NESTING:
                        raise source.error(f"archives are nested more than {_MAX_NESTING} deep")
                    else:
                        yield from self.of(open_members(source, self._in_memory), depth=depth + 1)
            except InputError as error:
                archive_is_spent = depth and source and source.allowance.left < 0
                if alone or archive_is_spent or not self._on_error:
                    raise
                self._on_error(error)

    def _content(self, source: Source) -> Iterator[Any]:
        return self.documents(source)

    def documents(self, source: Source, reader: Format | None = None) -> Iterator[tuple[str, Document]]:
        """Each with the name of its file."""
        if source.head in _EMPTY and not (source.suffix in (".txt", ".ann") and source.sibling(".ann")):
            raise source.error("the file is empty")
        doc, source.on_error = None, self._on_bad_record
        try:
            for doc in (reader or self.reader(source)).read(source):
                yield source.name, doc
        except DocumentError as error:
            raise source.error(error.cause) from error
        except RecursionError:
            raise source.error("its content is nested too deeply") from None
        except Exception as error:
            if isinstance(error, InputError) or not self._on_bad_record:
                raise
            # Whatever one file does to a reader or its library, it must not end a long run.
            cause = error if isinstance(error, MargentError) else f"{type(error).__name__}: {error}"
            raise source.error(f"reading failed: {cause}") from error
        if doc is None and not (source.is_part or source.has_skipped):
            raise source.error("it holds no documents")
