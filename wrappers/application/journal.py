"""What a run has done so far, kept beside its output so that it can be resumed."""

import os
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from glob import escape
from pathlib import Path
from typing import Any, BinaryIO
from zlib import crc32

from ...modules.formats.common.json_records import from_json, json_line
from ...modules.formats.destination import Part
from ...modules.formats.files.output import Files
from ...pipeline import OutputError
from ...pipeline.pipeline import Profile

_REMEDY = "run without --resume to start again"


@dataclass
class Done:
    """What became of a batch."""

    parts: list[Part] = field(default_factory=list)
    documents: int = 0
    failures: list[str] = field(default_factory=list)
    notes: Counter[str] = field(default_factory=Counter)
    profile: Profile | None = None

    def add(self, other: "Done") -> None:
        self.parts += other.parts
        self.documents += other.documents
        self.failures += other.failures
        self.notes.update(other.notes)


class Journal:
    """A hidden folder with two files that only grow: `data`, the encoded documents, and `log`, a line for each batch.

    Whatever follows the last line that matches its data is dropped, so a run may end at any moment.
    """

    def __init__(self, target: Path, is_folder: bool, fingerprint: str, resume: bool) -> None:
        self._target, self._is_folder = target, is_folder
        self._folder = (
            target / ".margent.resume" if is_folder else target.with_name(f".{target.name[:50]}{_tail(target)}.resume")
        )
        self.was_there = self._folder.exists()
        self.batches = 0
        self._folder.mkdir(parents=True, exist_ok=True)
        self._log, self._data = (_opened(self._folder / name) for name in ("log", "data"))
        header = f"{fingerprint}\n".encode()
        try:
            _lock(self._log, target)
            earlier = self._log.readline()
            if resume and earlier.endswith(b"\n") and earlier != header:
                raise OutputError(
                    f"the pipeline, its files or the options differ from the run that broke off; {_REMEDY}", target
                )
            if not (resume and earlier == header):
                self._log.seek(0)
                self._log.truncate()
                self._log.write(header)
                self._log.flush()
            if self.was_there:
                self._remove_partial_files()
        except BaseException:
            self.close()
            raise

    def replay(self, checksums: Iterator[int]) -> Iterator[Done]:
        """The batches that were done, each checked against the input as it is now. Call it before `record`."""
        places = self._log.tell(), 0
        while (line := self._log.readline()).endswith(b"\n") and line[:8] == b"%08x" % crc32(line[8:]):
            checksum, size, data_checksum, layout, documents, failures, notes = from_json(line[8:])
            if crc32(data := self._data.read(size)) != data_checksum:
                break
            self.batches += 1
            if next(checksums, None) != checksum:
                raise OutputError(f"the input has changed since the run that broke off; {_REMEDY}", self._target)
            places = self._log.tell(), self._data.tell()
            yield Done(_parts(layout, data), documents, failures, Counter(notes))
        for stream, place in zip((self._log, self._data), places, strict=True):
            stream.seek(place)
            stream.truncate()

    def record(self, checksum: int, done: Done) -> None:
        layout, contents = [], []
        for origin, name, encoded in done.parts:
            if isinstance(encoded, Files):
                layout.append([origin, name, encoded.name, {key: len(own) for key, own in encoded.contents.items()}])
                contents += encoded.contents.values()
            else:
                layout.append([origin, name, None, len(encoded)])
                contents.append(encoded)
        data = b"".join(contents)
        line = json_line([checksum, len(data), crc32(data), layout, done.documents, done.failures, done.notes])
        for stream, content in ((self._data, data), (self._log, b"%08x%b" % (crc32(line), line))):
            stream.write(content)
            stream.flush()
        self.batches += 1

    def become_output(self) -> None:
        """For a format whose file is just its documents one after another."""
        self._data.close()
        if self._target.exists():
            shutil.copymode(self._target, self._folder / "data")
        (self._folder / "data").replace(self._target)

    def close(self) -> None:
        for stream in (self._data, self._log):
            with suppress(OSError):  # On a full disk it tries to write again.
                stream.close()

    def discard(self) -> None:
        self.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _remove_partial_files(self) -> None:
        folder, stem = (self._target, "*") if self._is_folder else (self._target.parent, escape(self._target.name[:50]))
        for file in folder.glob(f".{stem}.{'[0-9a-f]' * 12}.partial"):
            file.unlink(missing_ok=True)


def _tail(target: Path) -> str:
    return f".{crc32(os.fsencode(target.name)):08x}" * (len(target.name) > 50)


def _opened(file: Path) -> BinaryIO:
    return open(os.open(file, os.O_RDWR | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o666), "r+b")


def _lock(log: BinaryIO, target: Path) -> None:
    """The lock ends with this process, as its workers do not inherit it. Some file systems have no locks."""
    with suppress(ImportError, OSError):
        import fcntl

        try:
            fcntl.lockf(log, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise OutputError("another run is writing this output", target) from None


def _parts(layout: list[Any], data: bytes) -> list[Part]:
    parts, end = [], 0

    def take(size: int) -> bytes:
        nonlocal end
        return data[end : (end := end + size)]

    for origin, name, own_name, sizes in layout:
        encoded = take(sizes) if own_name is None else Files(own_name, {key: take(n) for key, n in sizes.items()})
        parts.append(Part(origin, name, encoded))
    return parts
