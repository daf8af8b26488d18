"""Writes files so that a failure leaves what was there before."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from ....pipeline import OutputError

_EXTENSIONS = re.compile(r"(?i)(\.[a-z][a-z0-9]{1,7})?(\.(gz|xz|bz2))?(?=(:\d+)?$)")
_DEVICES = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")


class Files(NamedTuple):
    """What one document becomes."""

    name: str
    contents: dict[str, bytes]
    """By extension."""


class FileNames:
    """Turns documents' names into file names that are safe and differ, even where letter case does not count."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def stem(self, name: str) -> str:
        stem = _EXTENSIONS.sub("", re.split(r"[/\\]", name)[-1][-300:], count=1)
        stem = re.sub(r"[^\w .,()+=@-]", "-", stem).lstrip(". -")
        stem = wanted = stem.encode()[-180:].decode(errors="ignore") or "document"
        if _DEVICES.match(stem):
            stem = wanted = f"_{stem}"
        while self._uses[stem.casefold()]:
            self._uses[wanted.casefold()] += 1
            stem = f"{wanted}-{self._uses[wanted.casefold()]}"
        self._uses[stem.casefold()] = 1
        return stem


class Inputs:
    """The files that must not be overwritten, under whatever name or link."""

    def __init__(self, files: Iterable[str | Path] = ()) -> None:
        self._files = files

    @cached_property
    def _identities(self) -> Any:
        """Sorted. Only an output that exists already needs them."""
        return np.sort(np.fromiter(filter(None, map(_identity, self._files)), np.int64))

    def protect(self, file: Path) -> None:
        if not file.is_file():
            return
        first, stop = (self._identities.searchsorted(_identity(file), side) for side in ("left", "right"))
        if first < stop:
            raise OutputError("this is also an input, and would be overwritten; choose another name", file)


def _identity(file: str | Path) -> int:
    try:
        status = os.stat(file)
    except OSError:
        return 0
    return hash((status.st_dev, status.st_ino))


@contextmanager
def replacing(file: Path, inputs: Iterable[Path] | Inputs = ()) -> Iterator[BinaryIO]:
    """A stream whose content becomes `file` once the block ends well."""
    (inputs if isinstance(inputs, Inputs) else Inputs(inputs)).protect(file)
    try:
        if file.exists() and not file.is_file():  # A device or a pipe cannot be replaced.
            with file.open("wb") as stream:
                yield stream
            return
        target = file.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{target.name[:50]}.{os.urandom(6).hex()}.partial")
        try:
            with partial.open("xb") as stream:
                if target.exists():
                    partial.chmod(target.stat().st_mode)
                yield stream
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise OutputError(f"cannot write: {error.strerror or error}", file) from error


def write_zip(documents: Iterable[Files], stream: BinaryIO) -> None:
    import zipfile

    names = FileNames()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in documents:
            stem = names.stem(name)
            for extension, content in contents.items():
                archive.writestr(zipfile.ZipInfo(stem + extension), content, zipfile.ZIP_DEFLATED)
