"""Narrows a document to the annotation types that the caller asks for."""

from collections.abc import Collection, Sequence

from ...pipeline import Document
from ...pipeline.errors import unknown
from .exchange import Refusal
from .service import Served


def check_types(types: Sequence[str], served: Served, docs: Sequence[Document]) -> None:
    """A misspelt type would otherwise look like a text without such entities."""
    known = {*served.types, *(layer.type for doc in docs for name in doc.set_names for layer in doc.layers(name))}
    for type in types:
        if type not in known and "*" not in known:
            raise Refusal(400, unknown("annotation type", type[:100], known))


def keep_types(doc: Document, types: Collection[str], also_kept: Collection[str] = ()) -> None:
    """The types become the document's entities, so that formats which hold only entities write them too."""
    for name in doc.set_names:
        for layer in doc.layers(name):
            if layer.type not in types and layer.type not in also_kept:
                doc.clear(layer.type, name)
    doc.entity_types = set(types)
