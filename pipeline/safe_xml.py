"""Parses XML without ever reading another file or the network."""

import re
from pathlib import Path
from typing import Any

from lxml import etree

from .errors import MargentError

Element = Any
"""An lxml element. Its own class is private, and its stubs are incomplete."""


def read_xml(file: Path, error_type: type[MargentError]) -> Element:
    try:
        return parse_xml(file.read_bytes(), file, error_type)
    except OSError as error:
        raise error_type(error.strerror or str(error), file) from error


def parse_xml(content: bytes, file: object, error_type: type[MargentError], encoding: str | None = None) -> Element:
    """The root element. Entities that the file defines itself are expanded, within libxml2's limits."""
    options: dict[str, Any] = {"resolve_entities": "internal", "no_network": True, "load_dtd": False}
    parser = etree.XMLParser(remove_comments=True, remove_pis=True, huge_tree=True, encoding=encoding, **options)
    try:
        return etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        cause = re.sub(r", line \d+,", ",", error.msg) if content.strip() else "the file is empty"
        if "Excessive depth" in cause:
            raise error_type("elements are nested more than 2,048 deep", file, error.lineno) from None
        if "amplification" in cause:
            raise error_type("its entities expand to many times the file's size", file, error.lineno) from None
        if "Entity '" in cause:
            cause += " (entities from other files are never loaded)"
        raise error_type(f"not well-formed XML: {cause}", file, error.lineno) from None
