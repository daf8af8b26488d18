"""Readers and writers. `catalogue` names each format's file, which is imported when first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .base import Format, Options
from .catalogue import FORMATS, format_for_output, make_format
from .files.sources import Source
from .reading import read_documents

if TYPE_CHECKING:
    from .destination import write_documents
    from .own.tables import entity_table
    from .spacy_doc import from_spacy, to_spacy

_LAZY = {
    "write_documents": "destination",
    "from_spacy": "spacy_doc",
    "to_spacy": "spacy_doc",
    "entity_table": "own.tables",
}

__all__ = [
    "FORMATS",
    "Format",
    "Options",
    "Source",
    "entity_table",
    "format_for_output",
    "from_spacy",
    "make_format",
    "read_documents",
    "to_spacy",
    "write_documents",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_LAZY[name]}", __name__), name)
