"""Readers and writers. Each format is one file, imported when first used."""

from .base import Format, Options
from .catalogue import FORMATS, format_for_output, make_format, read_documents
from .sources import Source

__all__ = ["FORMATS", "Format", "Options", "Source", "format_for_output", "make_format", "read_documents"]
