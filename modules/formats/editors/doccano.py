"""doccano's JSON Lines, in its current and its older forms."""

from typing import Any

from msgspec import Struct, convert

from ....pipeline import Document, DocumentError
from ..common.json_records import JsonFormat, Record, json_line
from ..common.offsets import settle_offsets
from ..common.rows import Row, add_gold, add_relation, entity_pairs, plain_features

_KEYS = ("label", "labels", "entities", "annotations")


class _Span(Struct):
    start_offset: int
    end_offset: int
    label: str | int
    id: int | str | None = None
    user: Any = None


class _Link(Struct):
    from_id: int | str
    to_id: int | str
    type: str | int


class Doccano(JsonFormat):
    title = "doccano record"
    holds = ("document features", "relations")

    def accepts(self, record: Record) -> bool:
        is_unlabelled = [] in (record.get("label"), record.get("labels"), record.get("annotations"))
        return _span_key(record) is not None or is_unlabelled or record.get("entities") == record.get("relations") == []

    def document(self, record: Record, name: str) -> Document | None:
        if "text" not in record and isinstance(record.get("data"), str):
            record["text"] = record.pop("data")
        if (text := self.take_text(record)) is None:
            return None
        items = record.pop(_span_key(record) or "", [])
        links = convert(record.pop("relations", None) or [], list[_Link])
        if items and isinstance(items[0], list):
            spans = [_Span(*item) for item in convert(items, list[tuple[int, int, str | int]], strict=False)]
        else:
            spans = convert(items, list[_Span], strict=False)
        own = [span for span in spans if span.user == spans[0].user]
        self.note("entities left out as they are by a second annotator", len(spans) - len(own))
        rows = [Row(str(span.label), span.start_offset, span.end_offset, id) for id, span in enumerate(own)]
        settle_offsets(text, rows, [None] * len(rows), self)
        doc = Document(text, name, {key: value for key, value in record.items() if key not in _KEYS or value != []})
        add_gold(doc, rows)
        ids = {span.id: id for id, span in enumerate(own)}
        for link in links:
            if link.from_id not in ids or link.to_id not in ids:
                raise DocumentError(f"a relation joins {link.from_id} and {link.to_id}, but one is no entity's id")
            add_relation(doc, str(link.type), [ids[link.from_id], ids[link.to_id]])
        return doc

    def encode(self, doc: Document) -> bytes:
        """`label` is what a sequence labelling project imports, and `entities` what one with relations does."""
        own_keys = ("text", "relations", *_KEYS)
        record = {"text": doc.text} | {
            f"feature_{k}" if k in own_keys else k: v for k, v in plain_features(doc).items()
        }
        pairs, others = entity_pairs(doc)
        self.note("relations left out as they do not join two entities", others)
        if not pairs:
            return json_line(record | {"label": [[e.start, e.end, e.type] for e in doc.entities]})
        entities = [{"id": e.id, "start_offset": e.start, "end_offset": e.end, "label": e.type} for e in doc.entities]
        links = [{"id": r.id, "from_id": r.members[0], "to_id": r.members[1], "type": r.type} for r in pairs]
        return json_line(record | {"entities": entities, "relations": links})


def _span_key(record: Record) -> str | None:
    for key in _KEYS:
        if isinstance(items := record.get(key), list) and items:
            first = items[0]
            if (isinstance(first, list) and len(first) == 3) or (isinstance(first, dict) and "start_offset" in first):
                return key
    return None
