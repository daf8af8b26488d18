"""`POST /annotate`"""

from collections.abc import Iterable
from io import BytesIO
from typing import Annotated, Any
from urllib.parse import urlencode

import msgspec
from msgspec import Meta, Struct

from ...modules.formats import FORMATS, Format, Options, make_format
from ...modules.formats.catalogue import extension_of
from ...modules.formats.corpus import count_losses
from ...modules.formats.viewer.page import viewer_json
from ...pipeline import Document, MargentError
from ...pipeline.errors import unknown
from ...pipeline.parameters import split_list
from ..application.selection import keep_types, split_types
from .exchange import (
    JSON,
    MULTIPART,
    PLAIN_TEXT,
    URL_ENCODED,
    Call,
    Refusal,
    Reply,
    Upload,
    checked_charset,
    decode_text,
)
from .gateway import Endpoint
from .openapi import FILE, TEXT, fields_of, operation, schema
from .service import DOCUMENT_COST, Job, Served, Service

_WRITERS = [name for name, entry in FORMATS.items() if entry.writes]
OUTPUT_FORMATS = ["json", *_WRITERS]
INPUT_FORMATS = [name for name, entry in FORMATS.items() if entry.reads]
_FOR_THE_PAGE = "viewer"
_NO_BODY = 'there is nothing to annotate: send {"text": ...} or {"texts": [...]} as application/json, or a file'


class NamedText(Struct, forbid_unknown_fields=True):
    text: str
    name: str = ""


class Choices(Struct, forbid_unknown_fields=True):
    pipeline: Annotated[str, Meta(description="One of those in /pipelines. By default, the first.")] = ""
    format: Annotated[str, Meta(description="Of the reply.", extra_json_schema={"enum": OUTPUT_FORMATS})] = "json"
    types: Annotated[tuple[str, ...], Meta(description="The annotation types wanted. By default, entities.")] = ()
    name: Annotated[str, Meta(description="Of the text, or of the file that is the body.")] = ""


class AnnotateRequest(Choices):
    """Holds either `text` or `texts`."""

    text: Annotated[str, Meta(examples=["Ada Lovelace visited Prague."])] | None = None
    texts: list[str | NamedText] | None = None


class Reading(Struct):
    """How uploaded files are read. By default their names and content decide."""

    format: Annotated[str, Meta(extra_json_schema={"enum": ["", *INPUT_FORMATS]})] = msgspec.field(
        default="", name="from"
    )
    encoding: str = ""
    columns: Annotated[str, Meta(description="Names a CoNLL file's columns, as in 'word lemma _ ner'.")] = ""
    text_column: Annotated[str, Meta(description="The column of a table, or the JSON key, that holds the text.")] = ""

    def options(self) -> Options:
        return Options(
            encoding=checked_charset(self.encoding) if self.encoding else None,
            columns=tuple(split_list(self.columns)),
            text_column=self.text_column or None,
        )


class Entity(Struct):
    """Offsets count code points. Its features, such as `confidence`, are further properties."""

    start: int
    end: int
    type: str
    text: str


class AnnotatedText(Struct):
    name: str
    text: str
    entities: list[Entity]
    features: dict[str, Any] = {}


class AnnotatedBatch(Struct):
    documents: list[AnnotatedText]


_DECODER = msgspec.json.Decoder(AnnotateRequest)
_PARAMETERS = fields_of(Choices) | fields_of(Reading)
_BY_DETECTION = Reading()
_as_jsonl = make_format("jsonl", Options(), writing=True).encode


def annotate(service: Service, call: Call) -> Job:
    """Annotates one text, a batch, or uploaded files.

    One text is answered with one object; a batch or files with `{"documents": [...]}`.
    """
    request, uploads, reading = _parse(call)
    served = service.pipeline(request.pipeline)
    if (request.text is not None) + (request.texts is not None) + bool(uploads) != 1:
        is_empty = request.text is None and request.texts is None
        raise Refusal(400, _NO_BODY if is_empty else "give only one of text, texts and files")
    if request.format not in OUTPUT_FORMATS and request.format != _FOR_THE_PAGE:
        raise Refusal(400, unknown("output format", request.format[:100], OUTPUT_FORMATS))
    service.check_amount(max(len(request.texts or ()), len(uploads)), 0)

    def run() -> Reply:
        if request.text is not None and request.format == "json" and not request.types:
            return Reply(_as_jsonl(service.annotate(served, Document(request.text, request.name))))
        options = reading.options()
        docs = service.read(uploads, reading.format or None, options) if uploads else _documents(service, request)
        reply = _write(_annotated(service, served, docs, request), request, options)
        if options.notes:
            reply.headers += ((b"margent-notes", urlencode(options.notes.most_common(20))[:4000].encode()),)
        return reply

    size = len(call.body) + DOCUMENT_COST * len(request.texts or ())
    return Job(served, run, size, not uploads and request.format == "json")


def _parse(call: Call) -> tuple[AnnotateRequest, list[Upload], Reading]:
    media_type = call.media_type
    if media_type == JSON and not call.scope["query_string"]:
        return call.json(_DECODER), [], _BY_DETECTION
    fields, uploads = call.form() if media_type in (MULTIPART, URL_ENCODED) else ([], [])
    given = _parameters(call.query(), _PARAMETERS) | _parameters(fields, [*_PARAMETERS, "text", "texts"])
    reading = Reading(*(given.pop(name, "") for name in Reading.__struct_encode_fields__))
    if media_type == JSON and not reading.format:
        in_body = msgspec.structs.asdict(call.json(_DECODER))
        return AnnotateRequest(**in_body | given), [], reading
    if media_type not in (MULTIPART, URL_ENCODED) and (call.body or media_type):
        reading.encoding = reading.encoding or call.charset or ""
        if media_type == PLAIN_TEXT and not reading.format:
            given["text"] = decode_text(call.body, "the body", checked_charset(reading.encoding or "utf-8"))
        else:
            uploads = [call.as_upload(given.get("name", ""))]
    return AnnotateRequest(**given), uploads, reading


def _parameters(fields: Iterable[tuple[str, str]], known: Iterable[str]) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for name, value in fields:
        if name not in known:
            hint = "; JSON needs the header Content-Type: application/json" if name.startswith("{") else ""
            raise Refusal(400, unknown("parameter", name[:40], known) + hint)
        if name == "types":
            given.setdefault(name, []).extend(split_types(value))
        elif name == "texts":
            given.setdefault(name, []).append(value)
        elif given.setdefault(name, value) != value:
            raise Refusal(400, f"the parameter '{name}' is given twice")
    return given


def _documents(service: Service, request: AnnotateRequest) -> list[Document]:
    texts = [NamedText(request.text, request.name)] if request.text is not None else request.texts or []
    docs = [Document(text) if isinstance(text, str) else Document(text.text, text.name) for text in texts]
    service.check_amount(len(docs), sum(len(doc.text) for doc in docs))
    return docs


def _annotated(service: Service, served: Served, docs: list[Document], request: AnnotateRequest) -> list[Document]:
    docs = [service.annotate(served, doc) for doc in docs]
    if types := set(request.types):
        served.check_types(request.types, docs)
        writer = _writer(request.format, Options()) if request.format in _WRITERS else None
        for doc in docs:
            keep_types(doc, types, writer)
    return docs


def _write(docs: list[Document], request: AnnotateRequest, options: Options) -> Reply:
    if request.format == "json":
        records = b",".join(map(_as_jsonl, docs))
        return Reply(b'{"documents":[%b]}\n' % records if request.text is None else records)
    if request.format == _FOR_THE_PAGE:
        return Reply(b"[%b]" % b",".join(map(viewer_json, docs)))
    return encoded(docs, request.format, options)


def _writer(format: str, options: Options) -> Format:
    try:
        return make_format(format, options, writing=True)
    except MargentError as error:  # It needs an extra.
        raise Refusal(400, error.cause) from None


def encoded(docs: list[Document], format: str, options: Options) -> Reply:
    """The bytes that the console would write."""
    writer, stream = _writer(format, options), BytesIO()
    for doc in docs:
        count_losses(doc, writer, options.notes, with_segments=False)
    try:
        writer.write(map(writer.encode, docs), stream)
    except MargentError as error:
        raise Refusal(400, f"cannot write {format}: {error.cause}") from None
    extension = ".zip" if writer.media_type == "application/zip" else extension_of(format)
    disposition = f'attachment; filename="annotations{extension}"'.encode()
    return Reply(stream.getvalue(), writer.media_type, headers=((b"content-disposition", disposition),))


_FORM = {"type": "object", "properties": {"file": {"type": "array", "items": FILE}, "text": TEXT, **_PARAMETERS}}
_OPERATION = operation(
    {JSON: {"anyOf": [schema(AnnotatedText), schema(AnnotatedBatch), {"description": "Another format."}]}, "*/*": {}},
    {JSON: schema(AnnotateRequest), MULTIPART: _FORM, PLAIN_TEXT: TEXT, "application/octet-stream": FILE},
    _PARAMETERS,
)
ENDPOINTS = [Endpoint("/annotate", annotate, {"POST": _OPERATION})]
