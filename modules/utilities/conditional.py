"""The `if` module."""

from typing import Annotated

from ...pipeline import ABSENT, Document, Rewriting
from .selection import has_value


class If(Rewriting):
    """Runs the modules inside it only when a document feature has a value."""

    feature: Annotated[str, "The document feature."]
    equals: Annotated[str | None, "Its value. By default any will do."] = None

    outputs = ("*",)
    takes_modules = True

    def run(self, doc: Document) -> Document:
        if has_value(doc.features.get(self.feature, ABSENT), self.equals):
            for module in self.parts:
                doc = module.run(doc)
        return doc
