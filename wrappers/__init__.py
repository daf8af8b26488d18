"""The ways to run a pipeline: inside a program, from the console, and as a web service."""

from ..pipeline import Document
from .application import Application

__all__ = ["Application"]


def _notebook_view(doc: Document) -> str:
    from ..modules.formats.viewer.page import notebook_view

    return notebook_view(doc)


Document.notebook_view = _notebook_view
