"""Our JSON Lines: per document, its name, text and entities. Reads any records that have a text."""

from operator import itemgetter
from typing import Any

from msgspec import Struct, convert

from ....pipeline import ABSENT, Document, DocumentError
from ..common.json_records import JsonFormat, Record, json_line
from ..common.offsets import settle_offsets
from ..common.rows import Row, add_gold, plain_features

_OWN_KEYS = ("start", "end", "type", "text")
_PLACE = itemgetter("start", "end")
_RENAMED = {f"feature_{key}": key for key in _OWN_KEYS}


class _Entity(Struct):
    start: int
    end: int
    type: str
    text: str | None = None


def entity_records(doc: Document) -> list[dict[str, Any]]:
    """A feature called like one of the record's own keys is written as `feature_start` and so on."""
    text, records = doc.text, []
    for layer in doc.layers():
        if (type := layer.type) in doc.entity_types:
            starts, ends, _ = layer.lists()
            own = [{"start": a, "end": b, "type": type, "text": text[a:b]} for a, b in zip(starts, ends, strict=True)]
            for name in layer.feature_names:
                key = f"feature_{name}" if name in _OWN_KEYS else name
                for record, value in zip(own, layer.column(name), strict=True):
                    if value is not ABSENT:
                        record[key] = value
            records += own
    records.sort(key=_PLACE)
    return records


class Jsonl(JsonFormat):
    holds = ("entity features", "document features")

    def accepts(self, record: Record) -> bool:
        return True

    def document(self, record: Record, name: str) -> Document | None:
        if (text := self.take_text(record)) is None:
            return None
        entities = _take_entities(record)
        if entities is not None:
            name = record.pop("name") or name if isinstance(record.get("name"), str) else name
            record |= record.pop("features") if isinstance(record.get("features"), dict) else {}
        doc = Document(text, name, record)
        if entities is not None:
            checked = convert(entities, list[_Entity], strict=False)
            rows = [Row(e.type, e.start, e.end, -1, _features(raw)) for e, raw in zip(checked, entities, strict=True)]
            if any(quotes := [e.text for e in checked]) and (wrong := settle_offsets(text, rows, quotes, self)):
                raise DocumentError(f"the {wrong.type} at {wrong.start}..{wrong.end} does not cover the text it quotes")
            add_gold(doc, rows)
        return doc

    def encode(self, doc: Document) -> bytes:
        record = {"name": doc.name, "text": doc.text, "entities": entity_records(doc)}
        if doc.features and (features := plain_features(doc)):
            record["features"] = features
        return json_line(record)


def _take_entities(record: Record) -> list[Record] | None:
    """Also in the forms that spaCy's and Prodigy's users have: with `label` for `type`, or under `spans`."""
    for key in ("entities", "spans", "ents"):
        found = record.get(key)
        if isinstance(found, list) and all(map(_is_entity, found)):
            for entity in found:
                if "type" not in entity and "label" in entity:
                    entity["type"] = entity.pop("label")
            return record.pop(key)
    return None


def _is_entity(item: Any) -> bool:
    return isinstance(item, dict) and "start" in item and ("type" in item or "label" in item)


def _features(entity: Record) -> Record:
    return {_RENAMED.get(key, key): value for key, value in entity.items() if key not in _OWN_KEYS}
