"""Runs compiled phases over a document."""

from collections.abc import Iterator, Sequence

import numpy as np

from ....pipeline import Document, Layer, PipelineError
from ...kernels.compiler import Array
from . import matching
from .actions import Effects, Match, Visible
from .automaton import FilterNumbers, RulePositions, build_automaton
from .classifier import Classifier
from .contexts import contexts_hold
from .grammar import Filter, Phase, Rule
from .matching import Control, Graph, Text, find_matches, merge_layer
from .type_tests import TypeTests

MAX_GRAPH = 1 << 24
"""Partial matches that are open at one time."""
MAX_OUTPUT = 1 << 26
"""Numbers that describe the matches from one offset."""
_NO_CONTEXTS = np.zeros((0, 0), bool)


class CompiledPhase:
    def __init__(self, phase: Phase, numbers: FilterNumbers, max_matches: int) -> None:
        self.phase = phase
        by_priority = phase.control == "appelt"
        self.rules = sorted(phase.rules, key=lambda rule: -rule.priority * by_priority)
        positions = [RulePositions(rule) for rule in self.rules]
        self.labels = [{label: bit for bit, label in enumerate(rule.labels)} for rule in positions]
        self.automaton, self.contextual = build_automaton(phase, positions, numbers)
        actions = [action for rule in phase.rules for action in rule.actions]
        self.added = {str(action.name) for action in actions if action.verb == "add"}
        self.changes_input = any(action.verb != "add" for action in actions)
        searched = {context.other.type for filter in self.contextual for context in filter.contexts}
        # Other styles resume after a match, where nothing that it added can cover or lie inside an annotation.
        self.sees_own_output = phase.control == "all" and bool(
            searched & self.added or (searched and self.changes_input)
        )
        self.is_over_at_once = phase.control == "once" and any(rule.matches_nothing for rule in positions)
        self.control = Control(
            fewest_steps=phase.control in ("first", "once"),
            all_matches=phase.control in ("brill", "all"),
            all_ties=phase.match_group and by_priority,
            skips_match=phase.control != "all",
            pauses=phase.control == "once" or self.sees_own_output,
            max_matches=max_matches,
        )


def tests_by_type(numbers: FilterNumbers) -> dict[str | None, TypeTests]:
    filters: dict[str | None, dict[int, Filter]] = {}
    for filter, number in numbers.items():
        filters.setdefault(filter.type, {})[number] = filter
    return {type: TypeTests(own) for type, own in filters.items()}


class Runner:
    """The working memory of one call at a time."""

    def __init__(
        self, numbers: FilterNumbers, tests: dict[str | None, TypeTests], phases: Sequence[CompiledPhase], set: str
    ) -> None:
        self._numbers, self._set = numbers, set
        self.classifier = Classifier(tests)
        self._width = 1 + max((int(phase.automaton.required.max()) for phase in phases), default=0)
        self._classes: dict[str, Array] = {}
        self._items = np.empty((0, 5), np.int32)
        self._graph = self._new_graph(1 << 10, 1 << 14)

    def run(self, phase: CompiledPhase, doc: Document, effects: Effects) -> Iterator[tuple[Rule, Match, int, int]]:
        """Yields each match that fires, with its start and end, for the caller to apply before it asks for the next."""
        if phase.is_over_at_once:
            return
        if phase.phase.inputs:
            layers = [doc.layer(type, self._set) for type in phase.phase.inputs if doc.has(type, self._set)]
        else:
            layers = doc.layers(self._set)
        visible = Visible(layers, phase.changes_input or phase.sees_own_output)
        spans = {layer.type: layer.spans for layer in layers}
        items = self._merged(doc, layers)
        position, outcome, contexts = 0, matching.PAUSED, self._contexts(phase, doc, spans)
        while outcome != matching.DONE:
            graph, text = self._graph, Text(items, self.classifier.bounds, self.classifier.members, contexts)
            outcome = find_matches(phase.automaton, text, graph, phase.control, position)
            *_, position, written, rank = graph.status.tolist()
            output, at = graph.output[:written].tolist(), 0
            while at < written:
                rule, labels = phase.rules[output[at]], phase.labels[output[at]]
                yield rule, Match(rule.name, labels, output, at + 3, visible), output[at + 1], output[at + 2]
                at += 3 + 2 * len(labels)
                at += 1 + 3 * output[at]
            if outcome == matching.PAUSED:
                if not phase.sees_own_output:
                    break
                self.finish(phase, effects)
                contexts = self._contexts(phase, doc, spans)
            elif outcome != matching.DONE:
                self._make_room(outcome, written, phase, phase.rules[rank % len(phase.rules)], doc, items[position, 0])

    def finish(self, phase: CompiledPhase, effects: Effects) -> None:
        effects.flush()
        if phase.changes_input:
            self._classes.clear()
        for type in phase.added & self._classes.keys():
            del self._classes[type]

    def forget_document(self) -> None:
        self._classes.clear()
        if len(self._items) > 1 << 20:
            self._items = np.empty((0, 5), np.int32)
            self._graph = self._new_graph(1 << 10, 1 << 14)

    def _classes_of(self, doc: Document, layer: Layer) -> Array:
        if layer.type not in self._classes:
            self._classes[layer.type] = self.classifier.classify(doc, layer)
        return self._classes[layer.type]

    def _merged(self, doc: Document, layers: list[Layer]) -> Array:
        total, count = sum(map(len, layers)), 0
        if total > len(self._items):
            self._items = np.empty((2 * total, 5), np.int32)
            self._graph = self._new_graph(len(self._graph.nodes), len(self._graph.output))
        # Small layers first, so that the large ones are not moved again.
        for number, layer in sorted(enumerate(layers), key=lambda pair: len(pair[1])):
            count = merge_layer(self._items, count, *layer.spans, self._classes_of(doc, layer), number)
        return self._items[:count]

    def _contexts(self, phase: CompiledPhase, doc: Document, spans: dict[str, tuple[Array, Array]]) -> Array:
        if not phase.contextual or not spans:
            return _NO_CONTEXTS

        def candidates(filter: Filter) -> tuple[Array, Array, Array]:
            layer = doc.layer(filter.type or "", self._set)
            if not len(layer) or not filter.comparisons:
                return *layer.spans, np.ones(len(layer), bool)
            return *layer.spans, self.classifier.passes(self._classes_of(doc, layer), self._numbers[filter])

        holds = np.zeros((len(phase.contextual), max(len(starts) for starts, _ in spans.values())), bool)
        for row, filter in enumerate(phase.contextual):
            if filter.type in spans:
                starts, ends = spans[filter.type]
                holds[row, : len(starts)] = contexts_hold(filter, starts, ends, candidates)
        return holds

    def _new_graph(self, size: int, output: int) -> Graph:
        return Graph(
            np.empty((size, 7), np.int64),
            np.empty((size, self._width), np.int32),
            np.empty((size, 2), np.int32),
            np.zeros(len(self._items) + 1, np.int32),
            np.zeros(6, np.int64),
            np.empty(output, np.int32),
        )

    def _make_room(
        self, outcome: int, written: int, phase: CompiledPhase, rule: Rule, doc: Document, offset: int
    ) -> None:
        size, output = len(self._graph.nodes), len(self._graph.output)
        place = f"at offset {offset} of {doc.name or 'the text'}"
        if outcome == matching.GRAPH_FULL:
            if size >= MAX_GRAPH:
                cause = (
                    f"phase {phase.phase.name} has over {MAX_GRAPH:,} partial matches {place}; add Split to its Input"
                )
                raise PipelineError(cause, rule.file)
            self._graph = self._new_graph(4 * size, output)
        elif outcome == matching.TOO_MANY or (output >= MAX_OUTPUT and not written):
            limit = (
                f"over {phase.control.max_matches:,} times (max-matches)"
                if outcome == matching.TOO_MANY
                else "too much text too often"
            )
            cause = (
                f"rule {rule.name} matches {limit} {place}; make its pattern less ambiguous, or use control = appelt"
            )
            raise PipelineError(cause, rule.file, rule.line)
        elif not written:
            self._graph = self._new_graph(size, 4 * output)
