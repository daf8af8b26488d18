"""The JSON form of gatenlp's and GATE's basic documents, one to a line."""

from typing import Any

from ...pipeline import Document
from .base import Format
from .jsonl import json_line


class Bdocjs(Format):
    media_type = "application/json"

    def encode(self, doc: Document) -> bytes:
        features = doc.features | ({"entity_types": sorted(doc.entity_types)} if doc.entity_types else {})
        sets = {name: _annotation_set(doc, name) for name in doc.set_names}
        record = {"name": doc.name, "text": doc.text, "features": features, "offset_type": "p", "annotation_sets": sets}
        return json_line(record)


def _annotation_set(doc: Document, name: str) -> dict[str, Any]:
    annotations = [
        {"type": a.type, "start": a.start, "end": a.end, "id": a.id, "features": features}
        for layer in doc.layers(name)
        for a, features in zip(layer, layer.feature_dicts(), strict=True)
    ]
    return {"name": name, "annotations": annotations, "next_annid": doc.next_id}
