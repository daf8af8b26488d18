"""One input, and how its bytes become text."""

import builtins
import bz2
import codecs
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os.path import splitext
from typing import Any, BinaryIO

from ....pipeline import InputError

HEAD_BYTES = 1 << 20
"""How much of a file that is read line by line decides its format and encoding."""
MAX_BYTES = 256 << 20
"""Of a file that is read whole, after decompression."""
MAX_UNPACKED = 1 << 30
"""What one compressed file or archive may unpack to, unless the user allows more."""

COMPRESSIONS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
_SMALL = 1 << 15
"""Most files end here, and asking for a whole head would cost more than reading them."""
_TEXT_BYTES = b"\t\n\v\f\r" + bytes(range(32, 256))
_COMPRESSED = {b"\x1f\x8b\x08": ".gz", b"\xfd7z": ".xz"}


class TooLarge(InputError):
    """An input is past a size limit."""


class Allowance:
    """How many more bytes an input may unpack to. An archive shares one with all that is in it."""

    def __init__(self, name: str, limit: int = MAX_UNPACKED, remedy: str = "; --max-unpacked raises the limit") -> None:
        self.left = limit
        self._name, self._limit, self._remedy = name, limit, remedy

    def spend(self, count: int) -> None:
        self.left -= count
        if self.left < 0:
            size = f"{self._limit >> 20:,} MiB" if self._limit % (1 << 20) == 0 else f"{self._limit:,} bytes"
            raise TooLarge(f"unpacked, it holds more than {size}{self._remedy}", self._name)


class Source:
    """One input, to be read once: as bytes, as text or as lines. Line ends are never translated."""

    first_line = 1
    is_part = False
    """Whether it is only some lines of its file, from `first_line` on."""
    has_skipped = False
    on_error: Callable[[InputError], None] | None = None
    """Takes the faults of single records, which then do not end the reading."""

    def __init__(
        self,
        name: str,
        content: BinaryIO | builtins.bytes,
        encoding: str | None = None,
        allowance: Allowance | None = None,
        sibling: "Callable[[str], Source | None] | None" = None,
    ) -> None:
        self.name = name
        self.encoding = encoding
        self.allowance = allowance or Allowance(name)
        self.sibling = sibling or (lambda _: None)
        """Opens the file beside this one that differs only by the given extension."""
        self._head_encoding: str | None = None
        stem, self.suffix = splitext(name.lower().replace(".tgz", ".tar.gz"))
        if isinstance(content, bytes):  # Unpacked already.
            self.head, self._rest = content, io.BytesIO()
            return
        try:
            self.head, self._rest = content.read(_SMALL), content
            if len(self.head) == _SMALL:
                self.head += content.read(HEAD_BYTES - _SMALL)
            compression = _COMPRESSED.get(self.head[:3])
            if self.suffix in COMPRESSIONS:
                compression, self.suffix = compression or self.suffix, splitext(stem)[1]
            if compression:
                self._rest = metered(COMPRESSIONS[compression](self._rejoined()), self.allowance)
                self.head = self._rest.read(HEAD_BYTES)
        except Exception:
            with self.reading():
                raise

    def skip(self, cause: str, line: int) -> None:
        """Reports a faulty record."""
        if self.on_error is None:
            raise self.error(cause, line) from None
        self.has_skipped = True
        self.on_error(self.error(cause, line))

    def watch(self, reader: Callable[[Any], None]) -> None:
        """Shows `reader` the bytes after the head as they are read."""
        self._rest = io.BufferedReader(_Rejoined(b"", self._rest, reader))

    def head_encoding(self) -> str:
        return self._encoding_of(self.head)

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(cause, self.name, line)

    def head_text(self) -> str:
        return self.head[:100_000].decode(self._encoding_of(self.head), "replace").removeprefix("\ufeff")

    def stream(self) -> BinaryIO:
        """From the start. Read it inside `reading`."""
        return io.BytesIO(self.head) if len(self.head) < _SMALL else self._rejoined()

    def _rejoined(self) -> BinaryIO:
        return io.BufferedReader(_Rejoined(self.head, self._rest), 1 << 16)

    def bytes(self) -> bytes:
        if len(self.head) < HEAD_BYTES:
            return self.head
        chunks = [self.head]
        with self.reading():
            while len(chunks[-1]) >= HEAD_BYTES:
                chunks.append(self._rest.read(HEAD_BYTES))
                self.check_size(HEAD_BYTES * (len(chunks) - 1) + len(chunks[-1]))
        return b"".join(chunks)

    def check_size(self, size: int) -> None:
        if size > MAX_BYTES:
            cause = f"a document takes more than {MAX_BYTES >> 20} MiB; split it, or read text with --from paragraphs"
            raise TooLarge(cause, self.name)

    def text(self) -> str:
        content = self.bytes()
        try:
            return content.decode(self._encoding_of(content)).removeprefix("\ufeff")
        except UnicodeDecodeError:
            with self.reading():
                raise

    def lines(self, encoding: str | None = None) -> Iterator[str]:
        """Each with its line end. `encoding` is one that the format prescribes."""
        encoding = self.encoding or encoding or self._encoding_of(self.head)
        lines = io.TextIOWrapper(self.stream(), encoding, newline="")
        with self.reading():
            line = lines.readline(MAX_BYTES + 1).removeprefix("\ufeff")
            while line:
                if len(line) > HEAD_BYTES:
                    self.check_size(len(line) + 1)
                yield line
                line = lines.readline(MAX_BYTES + 1)

    def _encoding_of(self, content: Any) -> str:
        if self.encoding:
            return check_encoding(self.encoding)
        if content is self.head and self._head_encoding:
            return self._head_encoding
        name = "utf-8" if _is_utf8_text(content) else self._detected(content)
        if content is self.head:
            self._head_encoding = name
        return name

    def _detected(self, content: Any) -> str:
        import chardet

        found = chardet.detect(content, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(content) + 1)
        if found["encoding"] is None:
            raise self.error(f"this is not text but {found['mime_type']}; if it is text, give its --encoding")
        # The rest of a stream may not be ASCII.
        return "utf-8" if found["encoding"] == "ascii" else check_encoding(found["encoding"])

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Gives the failures of decoders and decompressors this input's name."""
        try:
            yield
        except UnicodeDecodeError as error:
            before = error.object[max(error.start - 30, 0) : error.start].decode(error.encoding, "replace")
            cause = f"the bytes after {before!r} are not {error.encoding}; give the file's --encoding"
            raise self.error(cause) from error
        except Exception as error:
            from tarfile import TarError
            from zipfile import BadZipFile

            if not isinstance(error, OSError | EOFError | lzma.LZMAError | zlib.error | BadZipFile | TarError):
                raise
            raise self.error(f"it is damaged, cut short or cannot be read: {error}") from error


def _is_utf8_text(content: bytes) -> bool:
    """The usual case, for which chardet would take longer than annotating does. A head may end within a character."""
    try:
        codecs.utf_8_decode(content, "strict", len(content) != HEAD_BYTES)
    except UnicodeDecodeError:
        return False
    return not content.translate(None, _TEXT_BYTES) and not content.startswith(b"%PDF")


def check_encoding(name: str) -> str:
    try:
        "a".encode(name)  # Also refuses codecs such as zlib, which are not for text.
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise InputError(f"unknown encoding '{name}'; write one such as utf-8, utf-16 or windows-1250") from None


def metered(stream: Any, allowance: Allowance) -> BinaryIO:
    return io.BufferedReader(_Rejoined(b"", stream, lambda read: allowance.spend(len(read))))


class _Rejoined(io.RawIOBase):
    """The head that was read ahead, and then the rest."""

    def __init__(self, head: bytes, rest: Any, on_read: Callable[[Any], None] | None = None) -> None:
        self._head, self._rest, self._on_read = io.BytesIO(head), rest, on_read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if count := self._head.readinto(buffer):
            return count
        if isinstance(self._rest, io.BufferedIOBase):
            count = self._rest.readinto(buffer)
        else:  # An upload may offer nothing but `read`.
            chunk = self._rest.read(len(buffer))
            buffer[: (count := len(chunk))] = chunk
        if self._on_read:
            self._on_read(memoryview(buffer)[:count])
        return count
