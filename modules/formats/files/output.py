"""Writes files so that a failure leaves what was there before."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from stat import S_ISREG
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
        if not os.path.isfile(file):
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
        mode = os.stat(file).st_mode if os.access(file, os.F_OK) else None
        if mode is not None and not S_ISREG(mode):  # A device or a pipe cannot be replaced.
            with open(file, "wb") as stream:
                yield stream
            return
        folder, name = os.path.split(target := os.path.realpath(file) if os.path.islink(file) else file)
        if folder and not os.path.isdir(folder):
            os.makedirs(folder, exist_ok=True)
        partial = os.path.join(folder, f".{name[:50]}.{os.urandom(6).hex()}.partial")
        try:
            with open(partial, "xb", 1 << 16) as stream:
                if mode is not None:
                    os.chmod(partial, mode)
                yield stream
            os.replace(partial, target)
        except BaseException:
            with suppress(FileNotFoundError):
                os.unlink(partial)
            raise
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
