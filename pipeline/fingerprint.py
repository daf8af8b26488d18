"""Digests that change when a step's settings or files do, wherever the files are kept."""

import sys
from collections.abc import Iterable
from functools import lru_cache
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any

from .module import Module
from .pipeline import Step
from .version import VERSION


def fingerprint(*parts: Any) -> str:
    """Of values with a stable `repr`."""
    return sha256(repr((VERSION, parts)).encode(errors="backslashreplace")).hexdigest()[:32]


def steps_fingerprint(steps: Iterable[Step]) -> str:
    return fingerprint(*map(_described, steps))


def file_fingerprint(path: Path) -> str:
    """A file's SHA-256, or a digest of all in a folder."""
    if path.is_dir():
        return fingerprint(*((own.name, file_fingerprint(own)) for own in sorted(path.iterdir())))
    status = path.stat() if path.is_file() else None
    return _digest(path.absolute(), status.st_size, status.st_ctime_ns) if status else ""


@lru_cache(1024)
def _digest(file: Path, *version: int) -> str:
    with file.open("rb") as stream:
        return file_digest(stream, "sha256").hexdigest()


def _described(step: Step) -> tuple[Any, ...]:
    module = step.module
    files = module.resources() if isinstance(module, Module) else []
    if not (source := type(module).__module__).startswith("margent.") and (
        file := getattr(sys.modules.get(source), "__file__", None)
    ):
        files = [*files, Path(file)]
    settings = {name: _content(value) for name, value in module.settings().items()}
    return step.name, type(module).__name__, settings, _content(tuple(files)), *map(_described, step.parts)


def _content(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_content, value))
    return file_fingerprint(value) if isinstance(value, Path) else value
