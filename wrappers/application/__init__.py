"""Runs pipelines inside a program."""

from ...pipeline import Document
from .annotator import REGISTRY
from .application import Application

__all__ = ["REGISTRY", "Application"]


def _notebook_view(doc: Document) -> str:
    from ...modules.formats.viewer.page import notebook_view

    return notebook_view(doc)


Document.notebook_view = _notebook_view
