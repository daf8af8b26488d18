"""Writes files so that a failure leaves what was there before."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ...pipeline import OutputError


@contextmanager
def replacing(file: Path, inputs: Iterable[Path] = ()) -> Iterator[BinaryIO]:
    """A stream whose content becomes `file` once the block ends well."""
    if file.exists() and any(source.exists() and file.samefile(source) for source in inputs):
        raise OutputError("this is also an input, and would be overwritten; choose another name", file)
    try:
        if file.exists() and not file.is_file():  # A device or a pipe cannot be replaced.
            with file.open("wb") as stream:
                yield stream
            return
        target = file.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{target.name[:100]}.{os.getpid()}.partial")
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
