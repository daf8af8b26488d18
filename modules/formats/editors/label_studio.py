"""Label Studio's tasks."""

import re
from collections.abc import Iterable
from typing import Any, BinaryIO

from msgspec import Struct, convert

from ....pipeline import Document, DocumentError
from ..common.json_records import JsonFormat, Record, text_key, to_json
from ..common.offsets import settle_offsets
from ..common.rows import Row, add_gold, add_relation, entity_pairs, plain_features

_PASSES = ("annotations", "completions", "predictions")
_FROM_NAME, _TO_NAME = "label", "text"
"""The names in Label Studio's template for named entities."""


class _Region(Struct):
    start: int | float | str | None = None
    end: int | float | str | None = None
    text: Any = None
    labels: list[str] = []
    hypertextlabels: list[str] = []
    htmllabels: list[str] = []
    globalOffsets: dict[str, int] = {}


class _Result(Struct):
    type: str = ""
    origin: str = ""
    id: str | int | None = None
    value: _Region | None = None
    score: float | None = None
    meta: dict[str, Any] | None = None
    from_id: str | int | None = None
    to_id: str | int | None = None
    direction: str = "right"
    labels: list[str] | None = None


class _Pass(Struct):
    result: list[_Result] = []
    was_cancelled: bool = False
    ground_truth: bool = False


class LabelStudio(JsonFormat):
    media_type = "application/json"
    title = "Label Studio task"
    holds = ("entity features", "document features", "relations")

    def accepts(self, record: Record) -> bool:
        data = record.get("data")
        if data is None:
            return _is_minimal(record)
        if not isinstance(data, dict):
            return False
        return any(key in record for key in _PASSES) or text_key(record, self.options.text_column) is None

    def document(self, record: Record, name: str) -> Document | None:
        if _is_minimal(record):
            keys = [key for key, value in record.items() if _holds_spans(value)]
            result = [{"value": value, "origin": "manual"} for key in keys for value in record.pop(key)]
            record = {"data": record, "annotations": [{"result": result}]}
        data = convert(record.get("data", {}), dict[str, Any])
        strings = [key for key, value in data.items() if isinstance(value, str)]
        if text_key(data, self.options.text_column) is None and len(strings) == 1 and not self.options.text_column:
            data["text"] = data.pop(strings[0])
        if (text := self.take_text(data)) is None:
            return None
        results = self._results(record)
        regions = [(r, r.value) for r in results or () if r.value and r.value.start is not None and _labels(r.value)]
        is_html = any(isinstance(region.start, str) for _, region in regions)
        if is_html:
            from ..texts.html import html_document

            doc = html_document(text, name)
        else:
            doc = Document(text, name)
        doc.features.update(data)
        if results is not None:
            self._add_results(doc, results, regions, is_html)
        return doc

    def _results(self, record: Record) -> list[_Result] | None:
        """Of the pass marked as ground truth, or else the first. None if nobody has labelled the task."""
        for key in _PASSES:
            listed = convert(record.get(key) or [], list[_Pass | int])  # An export holds only the ids of predictions.
            if passes := [each for each in listed if isinstance(each, _Pass) and not each.was_cancelled]:
                self.note("passes left out as they are by a second annotator", len(passes) - 1)
                self.note("tasks read from predictions, as they have no annotations", key == "predictions")
                return max(passes, key=lambda each: each.ground_truth).result
        return None

    def _add_results(
        self, doc: Document, results: list[_Result], regions: list[tuple[_Result, _Region]], is_html: bool
    ) -> None:
        rows, quotes, ids = [], [], {}
        for result, region in regions:
            if (span := _find_in_page(doc.text, region) if is_html else (region.start, region.end)) is None:
                self.note("entities left out as their text is not found in the page")
                continue
            features = (result.meta or {}) | ({} if result.score is None else {"confidence": result.score})
            for label in _labels(region):
                ids.setdefault(result.id, doc.next_id + len(rows))
                rows.append(
                    Row(label, *convert(span, tuple[int, int], strict=False), doc.next_id + len(rows), features)
                )
                quotes.append(region.text if isinstance(region.text, str) else None)
        if not is_html and (wrong := settle_offsets(doc.text, rows, quotes, self)):
            raise DocumentError(f"the {wrong.type} at {wrong.start}..{wrong.end} does not cover the text it quotes")
        if any(result.origin for result, _ in regions):  # Made in the editor, where a drag often takes a space along.
            for row in rows:
                text = doc.text[row.start : row.end]
                if text != (bare := text.strip()) and bare:
                    row.start += text.index(bare)
                    row.end = row.start + len(bare)
                    self.note("entities that lost the white space at their edges")
        add_gold(doc, rows)
        links = [r for r in results if r.type == "relation" and r.from_id in ids and r.to_id in ids]
        for link in links:
            members = [ids[link.from_id], ids[link.to_id]][:: -1 if link.direction == "left" else 1]
            for label in link.labels or ["relation"]:
                add_relation(doc, label, members, {"symmetric": True} if link.direction == "bi" else None)
        self.note("results left out as they label no span of text", len(results) - len(regions) - len(links))

    def encode(self, doc: Document) -> bytes:
        results: list[Record] = []
        for entity in doc.entities:
            value = {"start": entity.start, "end": entity.end, "text": entity.text, "labels": [entity.type]}
            result = {
                "id": f"e{entity.id}",
                "from_name": _FROM_NAME,
                "to_name": _TO_NAME,
                "type": "labels",
                "value": value,
            }
            features = dict(entity.features)
            if isinstance(features.get("confidence"), float):
                result["score"] = features.pop("confidence")
            results.append(result | ({"meta": features} if features else {}))
        pairs, others = entity_pairs(doc)
        self.note("relations left out as they do not join two entities", others)
        for relation in pairs:
            first, second = relation.members
            direction = "bi" if relation.features.get("symmetric") else "right"
            link = {"from_id": f"e{first}", "to_id": f"e{second}", "direction": direction, "labels": [relation.type]}
            results.append({"type": "relation"} | link)
        data = {"feature_text" if key == "text" else key: value for key, value in plain_features(doc).items()}
        return to_json({"data": {"text": doc.text} | data, "annotations": [{"result": results}]})

    def write(self, parts: Iterable[bytes], stream: BinaryIO) -> None:
        before = b"[\n"
        for part in parts:
            stream.write(before + part)
            before = b",\n"
        stream.write(b"[]\n" if before == b"[\n" else b"\n]\n")


def _is_minimal(record: Record) -> bool:
    """Whether it is from the export JSON-MIN."""
    own = (record.get(key) for key in ("label", "entities"))
    is_other = any(value is not None and not _holds_spans(value) for value in own)
    return "annotation_id" in record and "annotator" in record and "data" not in record and not is_other


def _holds_spans(value: Any) -> bool:
    return (
        isinstance(value, list)
        and bool(value)
        and isinstance(value[0], dict)
        and {"start", "labels"} <= value[0].keys()
    )


def _labels(region: _Region) -> list[str]:
    return region.labels or region.hypertextlabels or region.htmllabels


def _find_in_page(text: str, region: _Region) -> tuple[int, int] | None:
    """Offsets into HTML count the page's own white space, so the quoted text is sought nearest to them."""
    letters = re.sub(r"\\n|\s", "", region.text if isinstance(region.text, str) else "")
    spans = [match.span() for match in re.finditer(r"\s*".join(map(re.escape, letters)), text)] if letters else []
    if not spans or (len(spans) > 1 and "start" not in region.globalOffsets):
        return None
    wanted = region.globalOffsets.get("start", 0)
    return min(spans, key=lambda span: abs(span[0] - text.count("\n", 0, span[0]) - wanted))
