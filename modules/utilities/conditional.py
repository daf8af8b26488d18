"""The `group` and `if` modules."""

from typing import Annotated

from ...pipeline import ABSENT, Document, Rewriting
from .selection import has_value


class Group(Rewriting):
    """Runs the modules inside it in order. In `vote`, it makes one voter of several modules."""

    outputs = ("*",)
    takes_modules = True

    def run(self, doc: Document) -> Document:
        for module in self.parts:
            doc = module.run(doc)
        return doc


class If(Group):
    """Runs the modules inside it only when a document feature has a value."""

    feature: Annotated[str, "The document feature."]
    equals: Annotated[str | None, "Its value. By default any will do."] = None

    def run(self, doc: Document) -> Document:
        return super().run(doc) if has_value(doc.features.get(self.feature, ABSENT), self.equals) else doc
