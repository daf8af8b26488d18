"""Narrows a document to the annotation types that the user asks for."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

from ...modules.formats import Format
from ...pipeline import Document, InputError
from ...pipeline.errors import unknown


def split_types(texts: str | Iterable[str]) -> tuple[str, ...]:
    """Only commas part them, as an editor's label may hold a space."""
    joined = texts if isinstance(texts, str) else ",".join(texts)
    return tuple(filter(None, map(str.strip, joined.split(","))))


def check_types(types: Collection[str], known: Collection[str], may_be_others: bool) -> None:
    """A misspelt type would otherwise look like a text without such entities."""
    for type in (type[:100] for type in types if type not in known):
        if not may_be_others or get_close_matches(type.lower(), map(str.lower, known), cutoff=0.9):
            raise InputError(unknown("annotation type", type, set(known) - {"*"}))


def keep_types(doc: Document, types: Collection[str], writer: Format | None = None) -> None:
    """The types become the document's entities, so that formats which hold only entities write them too."""
    needed = ("Token", "Sentence") if writer and "tokens" in (writer.holds or ()) else ()
    for name in doc.set_names:
        for layer in doc.layers(name):
            if layer.type not in types and layer.type not in needed:
                doc.clear(layer.type, name)
    doc.entity_types = set(types)
