"""Sends a writer's output to a file, a zip or a folder."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from gzip import GzipFile
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, BinaryIO, Literal, NamedTuple

from ...pipeline import Document, OutputError
from .base import Format, Options, SingleDocumentFormat
from .catalogue import extension_of, format_for_output, make_format
from .corpus import count_losses, gather_entities
from .files.output import FileNames, Inputs, replacing
from .files.sources import COMPRESSIONS

_Create = Callable[[str], AbstractContextManager[Any]]


class NotOneDocument(OutputError):
    """A format that holds one document was to take several."""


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
    copies = (
        doc if writer.holds is None else _sharing_layers(doc)
        for doc in ([docs] if isinstance(docs, Document) else docs)
    )
    save((Part("documents", doc.name, convert(doc, writer)) for doc in copies), writer, format, output, Inputs())
    return options


def _sharing_layers(doc: Document) -> Document:
    """A copy for `convert`, which adds and moves layers but changes none."""
    copy = Document(doc.text, doc.name, doc.features)
    copy.entity_types.update(doc.entity_types)
    for name in doc.set_names:
        copy.restore_layers(doc.layers(name), name, doc.next_id)
    return copy


def convert(doc: Document, writer: Format) -> Any:
    """Encodes a document that was read, gold and all. It may change the document."""
    if writer.holds is not None:
        gather_entities(doc, writer.options)
        count_losses(doc, writer, writer.options.notes)
    return writer.encode(doc)


def kind_of(output: str | Path, writer: Format) -> Literal["zip", "folder", "single", "compressed", "file"]:
    path, single = Path(output), isinstance(writer, SingleDocumentFormat)
    if path.suffix.lower() == ".zip" and not path.is_dir():
        return "zip"
    if path.is_dir() or str(output).endswith(("/", os.sep)) or (single and not path.suffix and not path.exists()):
        return "folder"
    return "single" if single else "compressed" if path.suffix.lower() in COMPRESSIONS else "file"


def is_device(output: str | Path) -> bool:
    """Or a pipe."""
    return os.path.exists(output) and not (os.path.isfile(output) or os.path.isdir(output))


def save(parts: Iterable[Part], writer: Format, format: str, output: str | Path, inputs: Inputs) -> None:
    path, kind = Path(output), kind_of(output, writer)
    if kind == "zip":
        import zipfile

        is_large = not isinstance(writer, SingleDocumentFormat)
        with replacing(path, inputs) as stream, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            _save_each(parts, writer, format, lambda name: archive.open(name, "w", force_zip64=is_large))
    elif kind == "folder":
        _save_each(parts, writer, format, lambda name: replacing(path / name, inputs))
    elif kind == "single":
        _save_single(iter(parts), format, path, inputs)
    else:
        with _compressing(path, inputs) as stream:
            writer.write((part.encoded for part in parts), stream)


def send(encoded: Iterable[Any], writer: Format, format: str, stream: BinaryIO) -> None:
    """Writes to a stream, such as standard output."""

    def for_terminal() -> Iterator[Any]:
        is_single = isinstance(writer, SingleDocumentFormat)
        for number, part in enumerate(encoded):
            if writer.is_binary or (is_single and (number or len(part.contents) > 1)):
                raise OutputError(f"this {format} output is not for a terminal; give -o a file or folder")
            yield part

    writer.write(for_terminal() if stream.isatty() else encoded, stream)
    stream.flush()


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
        raise NotOneDocument(
            f"a {format} file holds exactly one document; write to a folder (end it with /) or a .zip", path
        )
    contents = first.encoded.contents
    files = {str(path.with_suffix(suffix) if len(contents) > 1 else path): own for suffix, own in contents.items()}
    for name in files:
        inputs.protect(Path(name))
    _write_files(files, lambda name: _compressing(Path(name), inputs))


@contextmanager
def _compressing(path: Path, inputs: Inputs) -> Iterator[Any]:
    with replacing(path, inputs) as stream:
        if (suffix := path.suffix.lower()) not in COMPRESSIONS:
            yield stream
            return
        # Without a name and a time, so that the same documents give the same bytes.
        with GzipFile("", "wb", 6, stream, 0) if suffix == ".gz" else COMPRESSIONS[suffix](stream, "wb") as compressed:
            yield compressed
