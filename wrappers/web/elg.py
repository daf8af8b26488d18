"""The European Language Grid's API for services that annotate text."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct, field

from ...pipeline import Document, DocumentError
from ...pipeline.parameters import split_list
from .exchange import JSON, PLAIN_TEXT, Call, Refusal, Reply, json_reply
from .gateway import Endpoint
from .openapi import TEXT, operation, schema
from .service import DOCUMENT_COST, Job, Service

_MAX_DEPTH = 50
_TYPE_UNSUPPORTED = ("elg.request.type.unsupported", "Request type {0} not supported by this service")
_MIME_TYPE_UNSUPPORTED = ("elg.request.text.mimeType.unsupported", "MIME type {0} not supported by this service")
_INVALID = ("elg.request.invalid", "Invalid request message: {0}")
_INTERNAL = ("elg.service.internalError", "Internal error during processing: {0}")
_BY_STATUS = {413: ("elg.request.too.large", "Request size too large: {0}"), 500: _INTERNAL, 503: _INTERNAL}


class ElgAnnotation(Struct):
    start: int
    end: int
    features: dict[str, Any] | None = None


class ElgText(Struct, rename="camel"):
    """Holds either `content` or further `texts`."""

    content: str | None = None
    texts: "list[ElgText] | None" = None
    mime_type: str | None = None
    features: dict[str, Any] | None = None
    annotations: dict[str, list[ElgAnnotation]] | None = None


class ElgParams(Struct):
    types: list[str] | str = field(default_factory=list)


class ElgRequest(ElgText, kw_only=True):
    """Its `type` is `text` or `structuredText`."""

    type: str
    params: ElgParams | None = None


class _Unsupported(Refusal):
    def __init__(self, message: tuple[str, str], what: str) -> None:
        super().__init__(400, what)
        self.message = message


_DECODER = msgspec.json.Decoder(ElgRequest)


def process(service: Service, call: Call) -> Job:
    """ELG: annotates a text or a structured text.

    The reply holds the entities, or the annotations named by the parameter `types`.
    """
    served = service.pipeline(call.scope["path_params"].get("pipeline"))
    request = ElgRequest(call.text(), type="text") if call.media_type == PLAIN_TEXT else call.json(_DECODER)
    if request.type not in ("text", "structuredText"):
        raise _Unsupported(_TYPE_UNSUPPORTED, request.type)
    needed = "content" if request.type == "text" else "texts"
    if getattr(request, needed) is None:
        raise Refusal(400, f"a {request.type} request needs '{needed}'")
    contents = list(_contents(request))
    service.check_amount(len(contents), sum(map(len, contents)))
    types = request.params.types if request.params else []
    types = split_list(types) if isinstance(types, str) else types

    def answer(text: ElgText) -> dict[str, Any]:
        if text.content is None:
            return {"texts": [answer(part) for part in text.texts or ()]}
        doc = service.annotate(served, _document(text, text.content))
        served.check_types(types, [doc])
        return {"content": text.content, "annotations": _annotations(doc, set(types) or doc.entity_types)}

    def run() -> Reply:
        kind = "annotations" if request.type == "text" else "texts"
        return json_reply({"response": {"type": kind, kind: answer(request)[kind]}})

    return Job(served, run, len(call.body) + DOCUMENT_COST * len(contents))


def _contents(text: ElgText, depth: int = 0) -> Iterator[str]:
    if depth > _MAX_DEPTH:
        raise Refusal(400, f"texts are nested more than {_MAX_DEPTH} deep")
    if (text.content is None) == (text.texts is None):
        raise Refusal(400, "a text holds either 'content' or 'texts'")
    if text.mime_type and text.mime_type.partition(";")[0].strip().lower() != PLAIN_TEXT:
        raise _Unsupported(_MIME_TYPE_UNSUPPORTED, text.mime_type)
    if text.content is not None:
        yield text.content
    for part in text.texts or ():
        yield from _contents(part, depth + 1)


def _document(text: ElgText, content: str) -> Document:
    doc = Document(content, features=text.features)
    try:
        for type, annotations in (text.annotations or {}).items():
            for annotation in annotations:
                doc.add(type, annotation.start, annotation.end, annotation.features)
    except DocumentError as error:
        raise Refusal(400, error.cause) from None
    return doc


def _annotations(doc: Document, types: set[str]) -> dict[str, list[ElgAnnotation]]:
    return {
        layer.type: [ElgAnnotation(a.start, a.end, own) for a, own in zip(layer, layer.feature_dicts(), strict=True)]
        for layer in doc.layers()
        if layer.type in types
    }


def _refuse(refusal: Refusal) -> Reply:
    code, text = refusal.message if isinstance(refusal, _Unsupported) else _BY_STATUS.get(refusal.status, _INVALID)
    return json_reply(
        {"failure": {"errors": [{"code": code, "text": text, "params": [refusal.cause]}]}}, refusal.status
    )


_EXAMPLE = {"examples": [{"type": "text", "content": "Ada Lovelace visited Prague."}]}
_OPERATION = operation(
    {JSON: {"type": "object", "required": ["response"]}}, {JSON: schema(ElgRequest) | _EXAMPLE, PLAIN_TEXT: TEXT}
)
ENDPOINTS = [Endpoint(path, process, {"POST": _OPERATION}, _refuse) for path in ("/process", "/process/{pipeline}")]
