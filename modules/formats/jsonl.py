"""Our JSON Lines: per document, its name, text and entities."""

from operator import itemgetter
from typing import Any

from msgspec import json

from ...pipeline import ABSENT, Document
from .base import Format

_OWN_KEYS = ("start", "end", "type", "text")


def json_line(record: Any) -> bytes:
    try:
        return json.encode(record) + b"\n"
    except UnicodeEncodeError:  # A lone surrogate can only be written as an escape.
        import json as escaping_json

        return escaping_json.dumps(record).encode() + b"\n"


def entity_records(doc: Document) -> list[dict[str, Any]]:
    """A feature called like one of the record's own keys is written as `feature_start` and so on."""
    text, records = doc.text, []
    for layer in doc.layers():
        if (type := layer.type) in doc.entity_types:
            own = [{"start": a.start, "end": a.end, "type": type, "text": text[a.start : a.end]} for a in layer]
            for name in layer.feature_names:
                key = f"feature_{name}" if name in _OWN_KEYS else name
                for record, value in zip(own, layer.column(name), strict=True):
                    if value is not ABSENT:
                        record[key] = value
            records += own
    records.sort(key=itemgetter("start", "end"))
    return records


class Jsonl(Format):
    media_type = "application/x-ndjson"

    def encode(self, doc: Document) -> bytes:
        return json_line({"name": doc.name, "text": doc.text, "entities": entity_records(doc)})
