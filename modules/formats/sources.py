"""Where input comes from, and how its bytes become text."""

import bz2
import codecs
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any, BinaryIO

from ...pipeline import InputError

STANDARD_INPUT = "-"
HEAD_BYTES = 1 << 20
"""How much of a file that is read line by line decides its format and encoding."""
MAX_BYTES = 1 << 30
"""Of a file that is read whole, after decompression."""

_DECOMPRESSORS: dict[str, Callable[[Any], Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}


class Source:
    """One input, to be read once: as bytes, as text or as lines. Line ends are never translated."""

    def __init__(self, name: str, stream: BinaryIO, encoding: str | None = None) -> None:
        self.name = name
        self.encoding = encoding
        path = PurePath(name.lower())
        if path.suffix in _DECOMPRESSORS:
            stream, path = _DECOMPRESSORS[path.suffix](stream), path.with_suffix("")
        self.suffix = path.suffix
        with self._reading():
            self.head = stream.read(HEAD_BYTES)
        self._rest = stream

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(cause, self.name, line)

    def head_text(self) -> str:
        return self.head[:100_000].decode(self._encoding_of(self.head), "replace").removeprefix("\ufeff")

    def bytes(self) -> bytes:
        with self._reading():
            content = self.head + self._rest.read(MAX_BYTES) if len(self.head) == HEAD_BYTES else self.head
        if len(content) > MAX_BYTES:
            raise self.error(f"it holds more than {MAX_BYTES >> 20} MiB; split it, or read it with --from paragraphs")
        return content

    def text(self) -> str:
        content = self.bytes()
        with self._reading():
            return content.decode(self._encoding_of(content)).removeprefix("\ufeff")

    def lines(self) -> Iterator[str]:
        """Each with its line end."""
        buffer = io.BufferedReader(_Rejoined(self.head, self._rest))
        lines = io.TextIOWrapper(buffer, self._encoding_of(self.head), newline="")
        with self._reading():
            if first := lines.readline().removeprefix("\ufeff"):
                yield first
            yield from lines

    def _encoding_of(self, content: Any) -> str:
        if self.encoding:
            return codecs.lookup(self.encoding).name
        import chardet

        found = chardet.detect(content, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(content) + 1)
        if found["encoding"] is None:
            raise self.error(f"this is not text but {found['mime_type']}; if it is text, give its --encoding")
        return "utf-8" if found["encoding"] == "ascii" else found["encoding"]  # The rest of a stream may not be ASCII.

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except UnicodeDecodeError as error:
            before = error.object[max(error.start - 30, 0) : error.start].decode(error.encoding, "replace")
            cause = f"the bytes after {before!r} are not {error.encoding}; give the file's --encoding"
            raise self.error(cause) from error
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise self.error(f"it is damaged or cannot be read: {error}") from error


class _Rejoined(io.RawIOBase):
    """The head that was read ahead, and then the rest."""

    def __init__(self, head: bytes, rest: Any) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._head.readinto(buffer) or self._rest.readinto(buffer)


def open_sources(inputs: Iterable[str | Path], encoding: str | None = None) -> Iterator[Source]:
    """Files, the visible files below folders, and `-` for standard input."""
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError:
        raise InputError(f"unknown encoding '{encoding}'; write one such as utf-8, utf-16 or windows-1250") from None
    for path in input_files(inputs):
        if str(path) == STANDARD_INPUT:
            yield Source("stdin", sys.stdin.buffer, encoding)
            continue
        try:
            stream = path.open("rb")
        except OSError as error:
            raise InputError(error.strerror or str(error), path) from error
        with stream:
            yield Source(str(path), stream, encoding)


def input_files(inputs: Iterable[str | Path]) -> list[Path]:
    files = []
    for path in map(Path, inputs):
        if path.is_dir():
            below = (file for file in path.rglob("*") if file.is_file())
            files += sorted(f for f in below if not any(part.startswith(".") for part in f.relative_to(path).parts))
        elif path.exists() or str(path) == STANDARD_INPUT:
            files.append(path)
        else:
            raise InputError("there is no such file or folder", path)
    return files
