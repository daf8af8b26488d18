"""Applies the right-hand sides of the rules that fired."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any

from ....pipeline import ABSENT, Annotation, Document, Layer
from .comparisons import META
from .grammar import Action, Reference, Rule

_SPAN = itemgetter(0, 1)

Function = Callable[[Document, "Match"], None]
Addition = tuple[int, int, dict[str, Any]]
"""The start, end and features of a new annotation."""


class Visible:
    """The layers that a phase matched against, with their rows as they were when it began."""

    def __init__(self, layers: list[Layer], will_change: bool) -> None:
        self.layers = layers
        self._rows = {number: layer.rows for number, layer in enumerate(layers)} if will_change else {}

    def row(self, layer: int, index: int) -> int:
        if layer not in self._rows:
            self._rows[layer] = self.layers[layer].rows
        return int(self._rows[layer][index])


class Match(Mapping[str, list[Annotation]]):
    """What a rule matched: for each label, the annotations that it binds, in order."""

    __slots__ = ("_at", "_labels", "_output", "_visible", "rule")

    def __init__(self, rule: str, labels: Mapping[str, int], output: list[int], at: int, visible: Visible) -> None:
        self.rule = rule
        self._labels, self._output, self._at, self._visible = labels, output, at, visible

    def __getitem__(self, label: str) -> list[Annotation]:
        return [layer.annotation(row) for layer, row in self.bound(label)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._labels)

    def __len__(self) -> int:
        return len(self._labels)

    def span(self, label: str) -> tuple[int, int] | None:
        """From the least start to the greatest end; None if the label matched nothing."""
        at = self._at + 2 * self._labels[label]
        return None if self._output[at] < 0 else (self._output[at], self._output[at + 1])

    def bound(self, label: str, type: str | None = None) -> Iterator[tuple[Layer, int]]:
        output, bit, counter = self._output, 1 << self._labels[label], self._at + 2 * len(self._labels)
        for at in range(counter + 1, counter + 1 + 3 * output[counter], 3):
            layer = self._visible.layers[output[at + 1]]
            if output[at] & bit and type in (None, layer.type):
                yield layer, self._visible.row(output[at + 1], output[at + 2])


class Effects:
    """Changes one document. New annotations wait, so that each type is added in one call."""

    def __init__(self, doc: Document, set: str, entity_types: Sequence[str], functions: Mapping[str, Function]) -> None:
        self._doc, self._set, self._entity_types, self._functions = doc, set, entity_types, functions
        self.waiting: dict[str, list[Addition]] = {}

    def apply(self, rule: Rule, match: Match) -> None:
        for action in rule.actions:
            if action.label is None:
                self.flush()
                try:
                    self._functions[action.name or ""](self._doc, match)
                except Exception as error:
                    error.add_note(f"in {action.name}, called by rule {rule.name} ({rule.file}:{rule.line})")
                    raise
            elif action.verb == "add":
                if span := match.span(action.label):
                    self.waiting.setdefault(action.name or "", []).append((*span, self._features(action, match)))
            else:
                features = self._features(action, match)
                for layer, row in match.bound(action.label, action.name):
                    if action.verb == "remove":
                        layer.remove(row)
                    for name, value in features.items():
                        layer.store(row, name, value)

    def flush(self) -> None:
        for type, new in self.waiting.items():
            starts, ends, columns = as_columns(new, "jape" if type in self._entity_types else None)
            if self._set:
                self._doc.add_layer(type, starts, ends, columns, self._set)
            else:
                self._doc.adopt_layer(type, starts, ends, columns)
        self.waiting.clear()

    def _features(self, action: Action, match: Match) -> dict[str, Any]:
        features: dict[str, Any] = {}
        for name, value in action.assignments:
            if isinstance(value, Reference):
                value = self._value(value, match)
                if value is ABSENT:
                    continue
                if name is None:
                    features.update(value)
            if name is not None:
                features[name] = value
        return features

    def _value(self, reference: Reference, match: Match) -> Any:
        label, type, accessor = reference.label, reference.type, reference.accessor
        if accessor in META:
            if type is None:
                span = match.span(label)
            else:
                bound = [layer.annotation(row) for layer, row in match.bound(label, type)]
                span = (bound[0].start, max(annotation.end for annotation in bound)) if bound else None
            return META[accessor](self._doc.text[span[0] : span[1]]) if span else ABSENT
        for layer, row in match.bound(label, type):
            if accessor is None:
                return layer.features_of(row)
            if (value := layer.value(row, accessor)) is not ABSENT:
                return value
        return ABSENT


def as_columns(new: list[Addition], source: str | None) -> tuple[list[int], list[int], dict[str, Any]]:
    """The starts, ends and feature columns, in document order."""
    new.sort(key=_SPAN)
    starts, ends, columns = [], [], {}
    for row, (start, end, features) in enumerate(new):
        starts.append(start)
        ends.append(end)
        for name, value in features.items():
            if name not in columns:
                columns[name] = [ABSENT] * len(new)
            columns[name][row] = value
    if source:
        columns["source"] = [source] * len(new)
    return starts, ends, columns
