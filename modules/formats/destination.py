"""Sends a writer's output to a file, a zip or a folder."""

import os
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from ...pipeline import Document, OutputError
from .base import Format, Options, SingleDocumentFormat
from .catalogue import extension_of, format_for_output, make_format
from .corpus import count_losses, gather_entities
from .output import FileNames, Inputs, replacing
from .sources import COMPRESSIONS

_Create = Callable[[str], AbstractContextManager[Any]]


class Part(NamedTuple):
    origin: str
    """The name of the input."""
    name: str
    encoded: Any


def write_documents(
    docs: Document | Iterable[Document], output: str | Path, format: str | None = None, options: Options | None = None
) -> Options:
    """As `margent convert` does. The `notes` of the result count what the format could not hold."""
    options = options or Options()
    if (format := format or format_for_output(Path(output))) is None:
        raise OutputError("its extension names no format, so give one", output)
    writer = make_format(format, options, writing=True)
    copies = (doc if writer.holds is None else doc.copy() for doc in ([docs] if isinstance(docs, Document) else docs))
    save((Part("documents", doc.name, convert(doc, writer)) for doc in copies), writer, format, output, Inputs())
    return options


def convert(doc: Document, writer: Format) -> Any:
    """Encodes a document that was read, gold and all. It may change the document."""
    if writer.holds is not None:
        gather_entities(doc, writer.options)
        count_losses(doc, writer, writer.options.notes)
    return writer.encode(doc)


def save(parts: Iterable[Part], writer: Format, format: str, output: str | Path, inputs: Inputs) -> None:
    path, single = Path(output), isinstance(writer, SingleDocumentFormat)
    if path.suffix.lower() == ".zip" and not path.is_dir():
        with replacing(path, inputs) as stream, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            _save_each(parts, writer, format, lambda name: archive.open(name, "w", force_zip64=not single))
    elif path.is_dir() or str(output).endswith(("/", os.sep)) or (single and not path.suffix and not path.exists()):
        _save_each(parts, writer, format, lambda name: replacing(path / name, inputs))
    elif single:
        _save_single(iter(parts), format, path, inputs)
    else:
        with _compressing(path, inputs) as stream:
            writer.write((part.encoded for part in parts), stream)


def _save_each(parts: Iterable[Part], writer: Format, format: str, create: _Create) -> None:
    names = FileNames()
    if isinstance(writer, SingleDocumentFormat):
        for _, name, files in parts:
            stem = names.stem(name)
            _write_files({stem + extension: content for extension, content in files.contents.items()}, create)
        return
    groups = ((part.name, [part]) for part in parts) if writer.file_per_document else groupby(parts, itemgetter(0))
    for name, own in groups:
        with create(names.stem(name) + extension_of(format)) as stream:
            writer.write((part.encoded for part in own), stream)


def _write_files(contents: dict[str, bytes], create: _Create) -> None:
    for name, content in contents.items():
        with create(name) as stream:
            stream.write(content)


def _save_single(parts: Iterator[Part], format: str, path: Path, inputs: Inputs) -> None:
    inputs.protect(path)
    if (first := next(parts, None)) is None or next(parts, None):
        raise OutputError(
            f"a {format} file holds exactly one document; write to a folder (end it with /) or a .zip", path
        )
    contents = first.encoded.contents
    files = {str(path.with_suffix(suffix) if len(contents) > 1 else path): own for suffix, own in contents.items()}
    for name in files:
        inputs.protect(Path(name))
    _write_files(files, lambda name: _compressing(Path(name), inputs))


@contextmanager
def _compressing(path: Path, inputs: Inputs) -> Iterator[BinaryIO]:
    with replacing(path, inputs) as stream:
        if (suffix := path.suffix.lower()) not in COMPRESSIONS:
            yield stream
            return
        with COMPRESSIONS[suffix](stream, "wb") as compressed:
            yield compressed
