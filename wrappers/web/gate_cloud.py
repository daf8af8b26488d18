"""The request and reply of GATE Cloud's on-line API."""

from typing import Any

from lxml import etree
from python_multipart.multipart import parse_options_header

from ...modules.formats import Options
from ...pipeline import Document, Layer
from .annotating import encoded
from .exchange import DOCX, JSON, PLAIN_TEXT, URL_ENCODED, Call, Refusal, Reply, json_reply
from .gateway import Endpoint
from .openapi import FILE, TEXT, operation
from .service import Job, Service

_GATE_JSON, _GATE_XML = "application/gate+json", "application/gate+xml"
_REPLY_TYPES = {
    **dict.fromkeys(("", "*/*", "application/*", JSON), JSON),
    **dict.fromkeys((_GATE_XML, "application/xml"), _GATE_XML),
    _GATE_JSON: _GATE_JSON,
}


def process_document(service: Service, call: Call) -> Job:
    """GATE Cloud: annotates the document that is the body.

    `annotations` selects `Set:Type`, with `:Type` for the default set and `Set:` for a whole one.
    """
    served = service.pipeline(call.scope["path_params"].get("pipeline"))
    selectors = {_selector(part) for name, value in call.query() if name == "annotations" for part in value.split(",")}
    reply_type, includes_text = _negotiate(call.headers.get(b"accept", b""))
    is_text = call.media_type in ("", PLAIN_TEXT, URL_ENCODED)  # curl gives any data the last one.

    def run() -> Reply:
        options = Options(encoding=call.charset)
        docs = [Document(call.text())] if is_text else service.read([call.as_upload()], None, options)
        if len(docs) != 1:
            raise Refusal(400, f"the body holds {len(docs)} documents instead of one")
        doc = service.annotate(served, docs[0])
        _keep_selected(doc, selectors or {("", type) for type in doc.entity_types})
        body = _xml(doc, includes_text) if reply_type == _GATE_XML else _json(doc, includes_text)
        return Reply(body, reply_type)

    return Job(served, run, len(call.body), is_text and reply_type != _GATE_XML)


def _selector(text: str) -> tuple[str, str]:
    set_name, _, type = text.strip().rpartition(":")
    return set_name, "" if type == "*" else type


def _negotiate(accept: bytes) -> tuple[str, bool]:
    """The first acceptable type that we write, and whether the text is wanted too."""
    for choice in accept.lower().split(b","):
        media_type, options = parse_options_header(choice)
        if reply_type := _REPLY_TYPES.get(media_type.decode("latin-1")):
            return reply_type, options.get(b"includetext") not in (b"no", b"false")
    raise Refusal(406, f"Accept must allow {JSON}, {_GATE_JSON} or {_GATE_XML}")


def _keep_selected(doc: Document, selectors: set[tuple[str, str]]) -> None:
    for name in doc.set_names:
        for layer in doc.layers(name):
            if (name, layer.type) not in selectors and (name, "") not in selectors:
                doc.clear(layer.type, name)


def _json(doc: Document, includes_text: bool) -> bytes:
    entities: dict[str, list[dict[str, Any]]] = {}
    for name in doc.set_names:
        for layer in doc.layers(name):
            entities.setdefault(layer.type, []).extend(_records(layer))
    return json_reply({"text": doc.text, "entities": entities} if includes_text else {"entities": entities}).body


def _records(layer: Layer) -> list[dict[str, Any]]:
    return [features | {"indices": [a.start, a.end]} for a, features in zip(layer, layer.feature_dicts(), strict=True)]


def _xml(doc: Document, includes_text: bool) -> bytes:
    body = encoded([doc], "gate-xml", Options()).body
    if includes_text:
        return body
    root = etree.fromstring(body, etree.XMLParser(huge_tree=True))
    etree.strip_elements(root, "TextWithNodes")
    return etree.tostring(root, encoding="utf-8", xml_declaration=True)


def _refuse(refusal: Refusal) -> Reply:
    return json_reply({"message": refusal.cause}, refusal.status)


_OPERATION = operation(
    {JSON: {"type": "object", "required": ["entities"]}, _GATE_JSON: {}, _GATE_XML: {}},
    {PLAIN_TEXT: TEXT, "text/html": TEXT, "text/xml": TEXT, "application/pdf": FILE, DOCX: FILE},
    {"annotations": {"type": "array", "items": TEXT}},
)
ENDPOINTS = [
    Endpoint(path, process_document, {"POST": _OPERATION}, _refuse)
    for path in ("/process-document", "/process-document/{pipeline}")
]
