"""Finds the files in folders and archives, and opens them one at a time."""

import io
import re
import shutil
import sys
import tarfile
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from os.path import splitext
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any

from ...pipeline import InputError
from .base import Options
from .sources import HEAD_BYTES, STANDARD_INPUT, Allowance, Source

Opener = Callable[[], Any]
"""Gives a context manager for a `Source`, so that a failure to open belongs to that one file."""

_HIDDEN = re.compile(r"(^|/)(\.[^./]|__MACOSX/)")
_SETTINGS = re.compile(
    r"(?i)(^|[/\\])((annotation|visual|tools|kb_shortcuts)\.conf|typesystem\.xml|thumbs\.db|desktop\.ini)$"
)
_MEMBER_COST = 512
"""Bytes charged for each file of a zip, so that countless empty ones are refused too."""


def open_files(files: list[Path], options: Options) -> Iterator[Opener]:
    names = [str(file) for file in files]
    return (partial(_open_file, name, options) for name in (_documents_among(names) if len(names) > 1 else names))


def with_siblings(files: Iterable[Path]) -> list[Path]:
    """The files, and the other halves of brat's pairs."""
    other = {".txt": ".ann", ".ann": ".txt"}
    return [each for file in files for each in (file, Path(splitext(file)[0] + other.get(file.suffix, file.suffix)))]


def is_archive(source: Source) -> bool:
    if source.head.startswith(b"PK") and source.head[2:4] in (b"\3\4", b"\5\6"):
        is_office = b"[Content_Types].xml" in source.head[:4096] or source.head[30:38] == b"mimetype"
        return source.suffix == ".zip" or not (is_office or source.suffix in (".docx", ".xlsx", ".pptx"))
    return source.suffix in (".zip", ".tar") or source.head[257:263] in (b"ustar\0", b"ustar ")


def open_members(archive: Source, in_memory: bool) -> Iterator[Opener]:
    """Nothing is unpacked under its own name, and links are not followed."""
    copy: Any = io.BytesIO() if in_memory else SpooledTemporaryFile(32 << 20)  # noqa: SIM115
    with copy:
        with archive.reading():
            shutil.copyfileobj(archive.stream(), copy, HEAD_BYTES)  # Members are read out of order.
            copy.seek(0)
            is_zip = archive.suffix == ".zip" or archive.head.startswith(b"PK")
            members = _zip_members(archive, copy) if is_zip else _tar_members(archive, copy)
        for name in _documents_among(sorted(name for name in members if not _HIDDEN.search(name))):
            yield partial(_open_member, archive, members, name)


def open_zip(source: Source, stream: Any) -> zipfile.ZipFile:
    """Charges the sizes that the zip declares, past which `zipfile` never reads."""
    try:
        archive = zipfile.ZipFile(stream)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise source.error(f"it is damaged, cut short or not a {source.suffix or 'zip'} file: {error}") from error
    source.allowance.spend(sum(max(member.file_size, _MEMBER_COST) for member in archive.infolist()))
    return archive


def _zip_members(source: Source, stream: Any) -> dict[str, Opener]:
    archive = open_zip(source, stream)
    return _by_name((m.filename, partial(archive.open, m)) for m in archive.infolist() if not m.filename.endswith("/"))


def _tar_members(source: Source, stream: Any) -> dict[str, Opener]:
    archive = tarfile.open(fileobj=stream, mode="r:")  # noqa: SIM115
    files = [member for member in archive if member.isfile()]
    source.allowance.spend(sum(member.size for member in files if member.issparse()))
    return _by_name((member.name.removeprefix("./"), partial(archive.extractfile, member)) for member in files)


def _by_name(members: Iterable[tuple[str, Opener]]) -> dict[str, Opener]:
    """An archive may hold a name twice."""
    found: dict[str, Opener] = {}
    for name, opener in members:
        found[f"{len(found)}/{name}" if name in found else name] = opener
    return found


def _documents_among(names: Collection[str]) -> list[str]:
    """Without tools' settings, and without each `.ann` that is read along with its `.txt`."""
    texts = {name[:-4] for name in names if name.endswith(".txt")}
    return [name for name in names if not (_SETTINGS.search(name) or (name.endswith(".ann") and name[:-4] in texts))]


@contextmanager
def _open_member(archive: Source, members: Mapping[str, Opener], name: str) -> Iterator[Source]:
    def source(name: str) -> Source:
        try:
            with archive.reading():
                stream = members[name]()
        except (RuntimeError, NotImplementedError, ValueError) as error:
            cause = "it needs a password" if "password" in str(error) else error
            raise archive.error(f"{name} cannot be unpacked: {cause}") from error
        return Source(f"{archive.name}/{name}", stream, archive.encoding, archive.allowance, sibling)

    def sibling(extension: str) -> Source | None:
        return source(other) if (other := splitext(name)[0] + extension) in members else None

    yield source(name)


@contextmanager
def _open_file(name: str, options: Options) -> Iterator[Source]:
    def sibling(extension: str) -> Source | None:
        if not (other := Path(splitext(name)[0] + extension)).is_file():
            return None
        with _open_file(str(other), options) as source:
            return Source(source.name, io.BytesIO(source.bytes()), options.encoding)

    if name == STANDARD_INPUT:
        yield Source("stdin", sys.stdin.buffer, options.encoding, Allowance("stdin", options.max_unpacked))
        return
    try:
        stream = open(name, "rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(error.strerror or str(error), name) from error
    with stream:
        yield Source(name, stream, options.encoding, Allowance(name, options.max_unpacked), sibling)
