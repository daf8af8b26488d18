"""Adds what a recogniser found to a document."""

from typing import Any

from ...pipeline import Document


def add_entities(doc: Document, type: str, starts: list[int], ends: list[int], columns: dict[str, Any]) -> None:
    """The spans must be in document order. One that the document has already, with this type, is not added again."""
    if doc.has(type):
        present = {(entity.start, entity.end) for entity in doc.layer(type)}
        new = [row for row, span in enumerate(zip(starts, ends, strict=True)) if span not in present]
        starts, ends = [starts[row] for row in new], [ends[row] for row in new]
        columns = {name: [values[row] for row in new] for name, values in columns.items()}
    doc.adopt_layer(type, starts, ends, columns)
