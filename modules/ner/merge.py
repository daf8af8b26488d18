"""The `merge` module."""

from collections.abc import Iterator
from operator import lt
from typing import Annotated, Any, Literal

from ...pipeline import Annotation, Document, Module


class Merge(Module):
    """Removes entities until none overlap.

    - `priority`: the source listed first wins, but an entity never wins against a longer one that contains it.
    - `override`: the source listed first always wins.
    - `longest`: the longer entity wins.
    - `confidence`: the higher `confidence` wins; lists and rules count as certain.

    Ties go to the source listed first, then to the longer entity, then to the earlier one.
    """

    policy: Annotated[Literal["priority", "override", "longest", "confidence"], "Which entity wins."] = "priority"
    sources: Annotated[tuple[str, ...], "Values of the feature `source`, best first. Any other comes before them."] = (
        "jape",
        "regex",
        "gazetteer",
        "rule-ner",
        "transformer-ner",
        "vote",
        "interpolate",
        "sequence-ner",
        "classifier-ner",
    )

    outputs = ("*",)

    def process(self, doc: Document) -> None:
        if not _may_overlap(doc):
            return
        for rivals in _overlapping_runs(doc.entities):
            offset = rivals[0].start
            taken = bytearray(max(entity.end for entity in rivals) - offset)
            contained = _contained(rivals) if self.policy == "priority" else set()
            for entity in sorted(rivals, key=lambda entity: (entity in contained, *self._order(entity))):
                start, end = entity.start - offset, entity.end - offset
                if taken.find(1, start, end) >= 0:
                    doc.remove(entity)
                else:
                    taken[start:end] = b"\1" * (end - start)

    def _order(self, entity: Annotation) -> tuple[Any, ...]:
        features, length = entity.features, entity.end - entity.start
        rank = self.sources.index(features["source"]) if features.get("source") in self.sources else -1
        strength = {"longest": length, "confidence": features.get("confidence", 1.0)}.get(self.policy, 0)
        return -strength, rank, -length, entity.start, entity.id


def _may_overlap(doc: Document) -> bool:
    """Far quicker than making the entities' views."""
    starts, ends = [], []
    for layer in doc.layers():
        if layer.type in doc.entity_types:
            own = layer.lists()
            starts += own[0]
            ends += own[1]
    return len(starts) > 1 and any(map(lt, sorted(starts)[1:], sorted(ends)))


def _overlapping_runs(entities: list[Annotation]) -> Iterator[list[Annotation]]:
    first = reach = 0
    for at, entity in enumerate(entities):
        if entity.start >= reach:
            if at - first > 1:
                yield entities[first:at]
            first = at
        if entity.end > reach:
            reach = entity.end
    if len(entities) - first > 1:
        yield entities[first:]


def _contained(entities: list[Annotation]) -> set[Annotation]:
    """Those that lie inside a longer one."""
    inside, outer = set(), (0, -1)
    for entity in sorted(entities, key=lambda entity: (entity.start, -entity.end)):
        if entity.end > outer[1]:
            outer = entity.start, entity.end
        elif (entity.start, entity.end) != outer:
            inside.add(entity)
    return inside
