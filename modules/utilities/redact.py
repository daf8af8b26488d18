"""The `redact` module."""

import re
from typing import Annotated

import numpy as np

from ...pipeline import Annotation, Document, PipelineError, Rewriting
from ...pipeline.errors import unknown
from .selection import Selecting

_FIELD = re.compile(r"\{(\w*)\}")
_FIELDS = ("type", "number", "mask")


class Redact(Selecting, Rewriting):
    """Replaces entities in the text, so that no output format holds them. It takes the conditions of `filter`.

    The pipeline goes on with, and returns, a new document of the same name.
    Entities, tokens and sentences move to their new places, but
    lose their features, which could repeat what was replaced. All other annotations and document features are dropped.
    """

    replacement: Annotated[
        str, "May hold `{type}`, `{number}` (the same for equal texts of one type) and `{mask}` (a █ per character)."
    ] = "[{type}]"
    keep_features: Annotated[tuple[str, ...], "Document features to keep, such as a record's id."] = ()

    def load(self) -> None:
        super().load()
        for field in _FIELD.findall(self.replacement):
            if field not in _FIELDS:
                raise PipelineError(unknown("field", field, _FIELDS))

    def run(self, doc: Document) -> Document:
        edits = self._edits(doc)
        kept = zip([0, *(end for _, end, _ in edits)], [*(start for start, _, _ in edits), None], strict=True)
        new_texts = [*(text for _, _, text in edits), ""]
        redacted = Document(
            "".join(doc.text[start:end] + text for (start, end), text in zip(kept, new_texts, strict=True))
        )
        # Edit 0 is an empty one before the text, so that every offset has an edit at or before it.
        starts, ends, lengths = np.array([(-1, -1, 0), *((start, end, len(text)) for start, end, text in edits)]).T
        shifts = np.cumsum(lengths - (ends - starts))
        for layer in doc.layers():
            if layer.type in doc.entity_types or layer.type in ("Token", "Sentence"):
                old_starts, old_ends = layer.spans
                first, last = np.searchsorted(starts, old_starts, "right") - 1, np.searchsorted(starts, old_ends) - 1
                new_starts = (
                    np.where(old_starts < ends[first], ends[first] - lengths[first], old_starts) + shifts[first]
                )
                new_ends = np.maximum(np.maximum(old_ends, ends[last]) + shifts[last], new_starts)
                spans = np.sort(new_starts << 32 | new_ends)
                spans = spans[np.append(True, spans[1:] != spans[:-1])]
                redacted.add_layer(layer.type, spans >> 32, spans & 0xFFFFFFFF, derived=layer.derived)
        redacted.features = {name: value for name, value in doc.features.items() if name in self.keep_features}
        redacted.name, redacted.entity_types = doc.name, doc.entity_types.copy()
        return redacted

    def _edits(self, doc: Document) -> list[tuple[int, int, str]]:
        """Overlapping annotations are replaced as one, under the type of the first."""
        runs: list[tuple[Annotation, int]] = []
        for annotation in sorted(self.selected(doc), key=lambda a: (a.start, -a.end)):
            if runs and annotation.start < runs[-1][1]:
                runs[-1] = runs[-1][0], max(runs[-1][1], annotation.end)
            elif annotation.start < annotation.end:
                runs.append((annotation, annotation.end))
        numbers: dict[str, dict[str, int]] = {}
        edits = []
        for first, end in runs:
            seen = numbers.setdefault(first.type, {})
            number = seen.setdefault(doc.text[first.start : end], len(seen) + 1)
            values = {"type": first.type, "number": str(number), "mask": "█" * (end - first.start)}
            pieces = _FIELD.split(self.replacement)
            pieces[1::2] = map(values.__getitem__, pieces[1::2])
            edits.append((first.start, end, "".join(pieces)))
        return edits
