"""How the utilities choose annotations."""

from typing import Annotated, Any

from ...pipeline import ABSENT, Annotation, Document, Module, PipelineError, Range


def has_value(found: Any, wanted: str | None) -> bool:
    """Compares a feature with the text of an XML attribute. `None` asks only that there is a value."""
    if found is ABSENT or wanted is None:
        return found is not ABSENT
    return wanted == (str(found).lower() if isinstance(found, bool) else str(found))


class Selecting(Module):
    """A module that works on the annotations which meet all the conditions given."""

    types: Annotated[tuple[str, ...], "The annotation types; `*` for all. By default the document's entities."] = ()
    set: Annotated[str, "The annotation set, if not the default one."] = ""
    feature: Annotated[str | None, "Only those that have this feature."] = None
    equals: Annotated[str | None, "The value that `feature` must have."] = None
    at_least: Annotated[float | None, "The least number that `feature` may be."] = None
    min_length: Annotated[int, "In characters.", Range(0)] = 0
    max_length: Annotated[int | None, "In characters.", Range(0)] = None
    within: Annotated[str | None, "Only those inside another annotation of this type."] = None
    containing: Annotated[str | None, "Only those that hold another annotation of this type."] = None
    other_set: Annotated[str | None, "Where `within` and `containing` look, if not in `set`."] = None

    outputs = ("*",)

    def load(self) -> None:
        if self.feature is None and (self.equals is not None or self.at_least is not None):
            raise PipelineError("'equals' and 'at-least' need a 'feature' to compare")

    def candidates(self, doc: Document) -> list[Annotation]:
        if not self.types:
            return doc.entities_in(self.set)
        layers = [layer for layer in doc.layers(self.set) if layer.type in self.types or "*" in self.types]
        return sorted(annotation for layer in layers for annotation in layer)

    def selected(self, doc: Document) -> list[Annotation]:
        return [annotation for annotation in self.candidates(doc) if self.meets_conditions(doc, annotation)]

    def meets_conditions(self, doc: Document, annotation: Annotation) -> bool:
        start, end = annotation.start, annotation.end
        if end - start < self.min_length or (self.max_length is not None and end - start > self.max_length):
            return False
        if self.feature is not None:
            value = annotation.layer.value(annotation.row, self.feature)
            if not has_value(value, self.equals) or (self.at_least is not None and not _number(value) >= self.at_least):
                return False
        if self.within is None and self.containing is None:
            return True
        others = self.set if self.other_set is None else self.other_set
        return all(
            type is None or any(other != annotation for other in query(start, end, type, others))
            for query, type in ((doc.covering, self.within), (doc.within, self.containing))
        )


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return float("nan")
