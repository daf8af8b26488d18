"""Finds the files in folders and archives, and opens them one at a time."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from ....pipeline import InputError
from ..base import Options
from .listing import STANDARD_INPUT, documents_among, siblings, without_page_folders
from .sources import HEAD_BYTES, MAX_UNPACKED, Allowance, Source

Opener = Callable[[], Any]
"""Gives a context manager for a `Source`, so that a failure to open belongs to that one file."""

_HIDDEN = re.compile(r"(^|/)(\.[^./]|__MACOSX/)")
_USUAL_RATIO = 50
_MEMBER_COST = 512
"""Bytes charged for each file of a zip, so that countless empty ones are refused too."""


def open_files(files: Iterable[str], options: Options) -> Iterator[Opener]:
    return (partial(_OpenFile, name, options) for name in files)


def is_archive(source: Source) -> bool:
    if source.head.startswith(b"PK") and source.head[2:4] in (b"\3\4", b"\5\6"):
        is_office = b"[Content_Types].xml" in source.head[:4096] or source.head[30:38] == b"mimetype"
        return source.suffix == ".zip" or not (is_office or source.suffix in (".docx", ".xlsx", ".pptx"))
    return source.suffix in (".zip", ".tar") or source.head[257:263] in (b"ustar\0", b"ustar ")


def open_members(archive: Source, in_memory: bool) -> Iterator[Opener]:
    """Nothing is unpacked under its own name, and links are not followed."""
    import shutil
    from tempfile import SpooledTemporaryFile

    copy: Any = io.BytesIO() if in_memory else SpooledTemporaryFile(32 << 20)  # noqa: SIM115
    with copy:
        with archive.reading():
            shutil.copyfileobj(archive.stream(), copy, HEAD_BYTES)  # Members are read out of order.
            copy.seek(0)
            is_zip = archive.suffix == ".zip" or archive.head.startswith(b"PK")
            members = _zip_members(archive, copy) if is_zip else _tar_members(archive, copy)
        folders = without_page_folders({name.rpartition("/")[0] for name in members}, members)
        shown = (name for name in members if name.rpartition("/")[0] in folders and not _HIDDEN.search(name))
        for name in documents_among(sorted(shown)):
            yield partial(_open_member, archive, members, name)


def open_zip(source: Source, stream: Any) -> Any:
    """Charges the sizes that the zip declares, past which `zipfile` never reads."""
    import zipfile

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
    import tarfile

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
        return next((source(other) for other in siblings(name, extension) if other in members), None)

    yield source(name)


class _OpenFile:
    def __init__(self, name: str, options: Options) -> None:
        self._name, self._options = name, options

    def __enter__(self) -> Source:
        name, options, self._stream = self._name, self._options, None
        if name == STANDARD_INPUT:
            return Source("stdin", sys.stdin.buffer, options.encoding, Allowance("stdin", options.max_unpacked))
        try:
            self._stream = open(name, "rb", 8192)
        except OSError as error:
            raise InputError(error.strerror or str(error), name) from error
        try:
            limit = options.max_unpacked
            if limit == MAX_UNPACKED:  # A large file is no bomb if it unpacks as text does.
                limit = max(limit, _USUAL_RATIO * os.fstat(self._stream.fileno()).st_size >> 20 << 20)
            return Source(name, self._stream, options.encoding, Allowance(name, limit), self._sibling)
        except BaseException:
            self._stream.close()
            raise

    def __exit__(self, *_: object) -> None:
        if self._stream:
            self._stream.close()

    def _sibling(self, extension: str) -> Source | None:
        for other in siblings(self._name, extension):
            if os.access(other, os.F_OK) and os.path.isfile(other):
                with _OpenFile(other, self._options) as source:
                    return Source(source.name, source.bytes(), self._options.encoding)
        return None
