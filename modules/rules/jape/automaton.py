"""Compiles a phase's rules into one automaton.

Each state is an element of a pattern (Glushkov's construction), so that paths are GATE's paths. Rules that
begin alike share those states, which keeps a thousand rules nearly as cheap as ten.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ....pipeline import PipelineError
from ....pipeline.errors import unknown
from ...kernels.compiler import Array
from .grammar import Element, Filter, Group, Phase, Reference, Rule, conjunctions

MAX_RULE_SIZE = 1_000_000
"""Elements and the links between them, once repeats and macros are written out."""
MAX_LABELS = 31
_START = -1


class Automaton(NamedTuple):
    """State 0 is the start. Lists per state lie end to end: state s has those from bounds[s] to bounds[s + 1]."""

    step_bounds: Array
    steps: Array
    """Rows of (the target's first required filter, the target), sorted."""
    filter_bounds: Array
    filters: Array
    """A state's required filters, then its forbidden ones."""
    required: Array
    """How many of them are required."""
    accept_bounds: Array
    accepts: Array
    """The rules that end here, as ranks: of two matches of one length, the lower rank wins."""
    labels: Array
    """Per state, a bit for each label around it."""
    label_counts: Array
    """Per rank."""
    can_start: Array
    """Per filter, whether a step from the start has it first."""
    context_rows: Array
    """Per filter, its row among the phase's contextual filters, or -1."""


class FilterNumbers(dict[Filter, int]):
    """Numbers filters as they are first asked for, along with those inside their contextual operators."""

    def __missing__(self, filter: Filter) -> int:
        for context in filter.contexts:
            self[context.other]
        return self.setdefault(filter, len(self))


def used_labels(rule: Rule) -> list[str]:
    """The labels that the actions can see, in the order of their bits."""
    groups, present = [rule.pattern], {}
    seen = {rule.pattern}
    for group in groups:
        present[group.label] = None
        for part in (part for branch in group.branches for part in branch):
            if isinstance(part, tuple):
                raise PipelineError(f"rule {rule.name} has an action macro in its pattern", rule.file, rule.line)
            if isinstance(part, Group) and part not in seen:
                seen.add(part)
                groups.append(part)
    defined = [label for label in present if label]
    references = [v.label for a in rule.actions for _, v in a.assignments if isinstance(v, Reference)]
    used = list(dict.fromkeys([*(action.label for action in rule.actions if action.label), *references]))
    for label in used:
        if label not in defined:
            raise PipelineError(f"rule {rule.name}: {unknown('label', label, defined)}", rule.file, rule.line)
    labels = defined if any(action.verb == "call" for action in rule.actions) else used
    if len(labels) > MAX_LABELS:
        raise PipelineError(f"rule {rule.name} uses more than {MAX_LABELS} labels", rule.file, rule.line)
    return labels


class RulePositions:
    """A rule's elements with their label bits, which may come before which, and which may be last."""

    def __init__(self, rule: Rule) -> None:
        self._rule, self._size = rule, 0
        self.labels = used_labels(rule)
        self.elements: list[tuple[Element, int]] = []
        self.before: list[set[int]] = []
        self.last = self._group(rule.pattern, {_START}, 0)
        self.matches_nothing = _START in self.last

    def _group(self, group: Group, before: set[int], bits: int) -> set[int]:
        """Adds the group after the positions `before`, and returns those that it can end at."""
        if group.label in self.labels:
            bits |= 1 << self.labels.index(group.label)
        ends: set[int] = set()
        for copy in range(max(group.least, 1) if group.most is None else group.most):
            if copy >= group.least:
                ends |= before
            first = len(self.elements)
            entry = -2 - self._grow(len(before) + 1)  # Stands for `before` while the copy is built.
            after = set().union(*(self._sequence(branch, {entry}, bits) for branch in group.branches))
            is_looped = group.most is None and copy + 1 >= group.least
            leading = before | (after - {entry}) if is_looped else before
            for position in range(first, len(self.elements)):
                if entry in self.before[position]:
                    self.before[position] = self.before[position] - {entry} | leading
                    self._grow(len(leading))
            before = after - {entry} | before if entry in after else after
        return ends | before

    def _sequence(self, parts: Sequence[Element | Group], before: set[int], bits: int) -> set[int]:
        for part in parts:
            if isinstance(part, Group):
                before = self._group(part, before, bits)
            else:
                self._grow(len(before))
                self.elements.append((part, bits))
                self.before.append(before)
                before = {len(self.elements) - 1}
        return before

    def _grow(self, amount: int) -> int:
        self._size += amount
        if self._size > MAX_RULE_SIZE:
            cause = f"rule {self._rule.name} is too large once its ranges and macros are written out; use * or +"
            raise PipelineError(cause, self._rule.file, self._rule.line)
        return self._size


def build_automaton(
    phase: Phase, rules: Sequence[RulePositions], numbers: FilterNumbers
) -> tuple[Automaton, list[Filter]]:
    """`rules` are in order of rank. Also returns the contextual filters, in the order of their rows."""
    tests: list[tuple[tuple[int, ...], tuple[int, ...], int]] = [((), (), 0)]
    steps: list[set[tuple[int, int]]] = [set()]
    accepts: list[list[int]] = [[]]
    shared: dict[object, int] = {}
    for rank, rule in enumerate(rules):
        state_of, own = {_START: 0}, set()
        for position, (element, bits) in enumerate(rule.elements):
            forbidden = conjunctions(element.forbidden) if phase.negation_grouping else element.forbidden
            required = conjunctions(element.required) or (Filter(None),)
            test = (tuple(numbers[f] for f in required), tuple(numbers[f] for f in forbidden), bits)
            state = len(tests)
            if max(rule.before[position]) <= position:
                key = (test, frozenset(state_of.get(other) for other in rule.before[position]))
                # Two positions of one rule stay apart, since brill fires once for each path.
                state = state if shared.setdefault(key, state) in own else shared[key]
            if state == len(tests):
                tests.append(test)
                steps.append(set())
                accepts.append([])
            state_of[position] = state
            own.add(state)
        for position, before in enumerate(rule.before):
            for other in before:
                steps[state_of[other]].add((tests[state_of[position]][0][0], state_of[position]))
        for position in rule.last - {_START}:
            accepts[state_of[position]].append(rank)
    used = {number for required, forbidden, _ in tests for number in required + forbidden}
    contextual = [filter for filter, number in numbers.items() if filter.contexts and number in used]
    context_rows = np.full(len(numbers), -1, np.int32)
    context_rows[[numbers[filter] for filter in contextual]] = range(len(contextual))
    step_bounds, flat_steps = _end_to_end([sorted(targets) for targets in steps])
    automaton = Automaton(
        step_bounds,
        flat_steps.reshape(-1, 2),
        *_end_to_end([required + forbidden for required, forbidden, _ in tests]),
        _array(len(required) for required, _, _ in tests),
        *_end_to_end(accepts),
        _array(bits for _, _, bits in tests),
        _array(len(rule.labels) for rule in rules),
        np.isin(np.arange(len(numbers)), [filter for filter, _ in steps[0]]),
        context_rows,
    )
    return automaton, contextual


def _array(values: Iterable[object]) -> Array:
    return np.array(list(values), np.int32)


def _end_to_end(lists: Sequence[Sequence[object]]) -> tuple[Array, Array]:
    return _array(np.cumsum([0, *map(len, lists)])), _array(item for items in lists for item in items)
