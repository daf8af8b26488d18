"""The `filter`, `delete`, `copy` and `rename` modules."""

from typing import Annotated

from ...pipeline import Annotation, Document, PipelineError
from .selection import Selecting


class Filter(Selecting):
    """Keeps those annotations of the chosen types that meet all the conditions, and removes the others.

    With no condition but `types`, it keeps the entities of those types and removes the other entities.
    """

    def process(self, doc: Document) -> None:
        if self.given.keys() <= {"types", "set"}:
            unwanted = set(doc.entities_in(self.set)) - set(self.candidates(doc))
        else:
            unwanted = [annotation for annotation in self.candidates(doc) if not self.meets_conditions(doc, annotation)]
        for annotation in unwanted:
            doc.remove(annotation)


class Delete(Selecting):
    """Removes the annotations that meet all the conditions. It takes the conditions of `filter`."""

    def process(self, doc: Document) -> None:
        for annotation in self.selected(doc):
            doc.remove(annotation)


class Copy(Selecting):
    """Copies annotations to another type or set. It takes the conditions of `filter`."""

    to_type: Annotated[str | None, "The new type. It is an entity type if the old one is."] = None
    to_set: Annotated[str, 'The new set; `""` is the default one. By default the same.'] = ""

    def load(self) -> None:
        super().load()
        if self.to_type is None and "to-set" not in self.given:
            raise PipelineError("it needs 'to-type' or 'to-set'")

    def process(self, doc: Document) -> None:
        self._copy(doc, self.selected(doc))

    def _copy(self, doc: Document, annotations: list[Annotation]) -> None:
        for annotation in annotations:
            type = self.to_type or annotation.type
            doc.add(type, annotation.start, annotation.end, annotation.features, self.given.get("to-set", self.set))
            if annotation.type in doc.entity_types:
                doc.entity_types.add(type)


class Rename(Copy):
    """Moves annotations to another type or set. It takes the parameters of `copy`."""

    def process(self, doc: Document) -> None:
        annotations = self.selected(doc)
        self._copy(doc, annotations)
        for annotation in annotations:
            doc.remove(annotation)
