"""A request once it has been read, and what it can be answered with."""

import codecs
from dataclasses import dataclass
from math import inf
from typing import Any, NamedTuple, TypeVar
from urllib.parse import parse_qsl

import msgspec
from python_multipart.multipart import Field, File, FormParser, parse_options_header
from starlette.types import Scope

from ...modules.formats.common.json_records import json_line

Shape = TypeVar("Shape")
Headers = dict[bytes, bytes]

JSON = "application/json"
MULTIPART = "multipart/form-data"
URL_ENCODED = "application/x-www-form-urlencoded"
PLAIN_TEXT = "text/plain"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"

_MAX_FIELDS = 1000
_EXTENSIONS = {
    "application/gate+xml": ".xml",
    "application/pdf": ".pdf",
    "application/x-ndjson": ".jsonl",
    "application/xhtml+xml": ".html",
    "application/xml": ".xml",
    "text/csv": ".csv",
    "text/html": ".html",
    "text/xml": ".xml",
    DOCX: ".docx",
}
# Python lists these among its encodings, but no file is in one, and some take quadratic time.
_NOT_CHARSETS = {"idna", "punycode", "raw-unicode-escape", "undefined", "unicode-escape"}


class Refusal(Exception):
    """Why a request is not served, in words that the caller may see."""

    def __init__(self, status: int, cause: str) -> None:
        super().__init__(cause)
        self.status = status
        self.cause = cause


class Reply(msgspec.Struct):
    body: bytes
    media_type: str = JSON
    status: int = 200
    headers: tuple[tuple[bytes, bytes], ...] = ()


def json_reply(record: Any, status: int = 200) -> Reply:
    return Reply(json_line(record), JSON, status)


class Upload(NamedTuple):
    field: str
    name: str
    content: bytes

    @property
    def base_name(self) -> str:
        return self.name.replace("\\", "/").rpartition("/")[2] or "upload"


@dataclass(slots=True)
class Call:
    scope: Scope
    headers: Headers
    body: bytes

    @property
    def media_type(self) -> str:
        return self.headers.get(b"content-type", b"").partition(b";")[0].strip().lower().decode("latin-1")

    @property
    def charset(self) -> str | None:
        charset = self._content_type_option(b"charset")
        return checked_charset(charset.decode("latin-1")) if charset else None

    def query(self) -> list[tuple[str, str]]:
        return _decode_fields(self.scope["query_string"], "the query")

    def text(self) -> str:
        return decode_text(self.body, "the body", self.charset or "utf-8")

    def json(self, decoder: msgspec.json.Decoder[Shape]) -> Shape:
        try:
            return decoder.decode(self.body)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise Refusal(400, f"the body is not a valid request: {error}") from None

    def as_upload(self, name: str = "") -> Upload:
        """The body as a file. Unless it is named, its media type gives it an extension."""
        return Upload("file", name or f"upload{_EXTENSIONS.get(self.media_type, '')}", self.body)

    def form(self) -> tuple[list[tuple[str, str]], list[Upload]]:
        """The fields and the files. Nothing is written to disk."""
        if self.media_type != MULTIPART:
            return _decode_fields(self.body, "the form"), []
        fields: list[tuple[str, str]] = []
        uploads: list[Upload] = []
        endings: list[bool] = []

        def add_field(field: Field) -> None:
            name = (field.field_name or b"").decode(errors="replace")
            fields.append((name, decode_text(field.value or b"", f"the field '{name}'")))

        def add_file(file: File) -> None:
            file.file_object.seek(0)
            field, name = ((raw or b"").decode(errors="replace") for raw in (file.field_name, file.file_name))
            uploads.append(Upload(field, name or "upload", file.file_object.read()))

        config = {"MAX_MEMORY_FILE_SIZE": inf, "MAX_FIELD_SIZE": inf, "MAX_FIELDS": _MAX_FIELDS}
        boundary = self._content_type_option(b"boundary")
        try:
            parser = FormParser(MULTIPART, add_field, add_file, lambda: endings.append(True), boundary, config=config)
            parser.write(self.body)
            parser.finalize()
        except ValueError as error:
            raise Refusal(400, f"the multipart form is malformed: {error}") from None
        if not endings:
            raise Refusal(400, "the multipart form is cut short: it lacks its closing boundary")
        return fields, uploads

    def _content_type_option(self, name: bytes) -> bytes | None:
        return parse_options_header(self.headers.get(b"content-type"))[1].get(name)


def checked_charset(name: str) -> str:
    try:
        if codecs.lookup(name).name not in _NOT_CHARSETS and "a".encode(name):
            return name
    except (LookupError, ValueError):
        pass
    raise Refusal(400, f"unknown encoding '{name}'; write one such as utf-8, utf-16 or windows-1250")


def decode_text(content: bytes, place: str, charset: str = "utf-8") -> str:
    try:
        return content.decode(charset)
    except UnicodeError as error:
        raise Refusal(400, f"{place} is not in {charset}: {error}") from None


def _decode_fields(encoded: bytes, place: str) -> list[tuple[str, str]]:
    try:
        return parse_qsl(encoded.decode(), keep_blank_values=True, errors="strict", max_num_fields=_MAX_FIELDS)
    except ValueError as error:
        raise Refusal(400, f"{place} cannot be read: {error}") from None
