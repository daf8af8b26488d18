"""The kernel that matches a phase.

A node is a state of the automaton at an offset of the text. Each is expanded once, whichever start reaches it, and
learns the best match that it leads to. Time is therefore linear in the text, plus the size of the matches fired.
"""

from typing import NamedTuple

import numpy as np

from ...kernels.compiler import Array, compiled, inlined, kernel
from .automaton import Automaton

# Columns of `items`, the visible annotations sorted by start.
START, END, CLASS, LAYER, INDEX = range(5)
# Columns of `nodes`. POSITION is the first item that starts at or after OFFSET; SAME_POSITION links to another node.
STATE, OFFSET, POSITION, SAME_POSITION, FIRST_EDGE, STOP_EDGE, SCORE = range(7)
# Entries of `status`.
NODES, EDGES, FURTHEST, RESUME, WRITTEN, RANK = range(6)
# What `find_matches` returns.
DONE, PAUSED, GRAPH_FULL, OUTPUT_FULL, TOO_MANY = range(5)

_NO_MATCH = -(1 << 62)
_RANKS = 1 << 24


class Control(NamedTuple):
    fewest_steps: bool
    """The best match is the one of fewest steps, not the longest."""
    all_matches: bool
    all_ties: bool
    skips_match: bool
    """The next attempt starts after the best match, not at the next offset."""
    pauses: bool
    """Return after each offset at which something fired."""
    max_matches: int


class Graph(NamedTuple):
    nodes: Array
    edges: Array
    """Rows of the target node and then the items that the step binds."""
    stack: Array
    heads: Array
    """Per position, its newest node or 0."""
    status: Array
    output: Array
    """Per match: rank, start, end, a start and end for each label (-1 if unbound), the number of bound items,
    and for each of those its label bits, layer and index."""


class Text(NamedTuple):
    items: Array
    class_bounds: Array
    class_members: Array
    contexts: Array
    """[contextual filter, index in its layer]"""


@kernel
def merge_layer(items: Array, count: int, starts: Array, ends: Array, classes: Array, layer: int) -> int:
    """Merges a layer's annotations that are not empty into the first `count` items, and returns the new count."""
    total = count
    for index in range(len(starts)):
        total += starts[index] < ends[index]
    free, old = total - 1, count - 1
    for index in range(len(starts) - 1, -1, -1):
        if starts[index] < ends[index]:
            while old >= 0 and items[old, START] > starts[index]:
                for column in range(5):
                    items[np.uint64(free), column] = items[np.uint64(old), column]
                free, old = free - 1, old - 1
            item = items[np.uint64(free)]
            item[START], item[END], item[LAYER], item[INDEX] = starts[index], ends[index], layer, index
            item[CLASS] = classes[min(index, len(classes) - 1)]
            free -= 1
    return total


@inlined
def _in_context(automaton: Automaton, text: Text, item: int, filter: int) -> bool:
    row = automaton.context_rows[filter]
    return row < 0 or text.contexts[row, text.items[item, INDEX]]


@compiled
def _first_passing(automaton: Automaton, text: Text, first: int, stop: int, filter: int) -> int:
    """The first item from `first` on that passes the filter, or `stop`."""
    for item in range(first, stop):
        kind = text.items[item, CLASS]
        for member in range(text.class_bounds[kind], text.class_bounds[kind + 1]):
            if text.class_members[member] == filter and _in_context(automaton, text, item, filter):
                return item
    return stop


@inlined
def _first_step(automaton: Automaton, state: int, filter: int) -> int:
    """The state's first step whose filter is not below this one."""
    low, high = automaton.step_bounds[state], automaton.step_bounds[state + 1]
    while low < high:
        middle = (low + high) >> 1
        if automaton.steps[middle, 0] < filter:
            low = middle + 1
        else:
            high = middle
    return low


@compiled
def _node_at(graph: Graph, items: Array, state: int, offset: int, position: int) -> int:
    while position < len(items) and items[position, START] < offset:
        position += 1
    nodes, node = graph.nodes, graph.heads[position]
    while node > 0:
        if nodes[node, STATE] == state and nodes[node, OFFSET] == offset:
            return node
        node = nodes[node, SAME_POSITION]
    node = graph.status[NODES]
    graph.status[NODES], graph.status[FURTHEST] = node + 1, max(graph.status[FURTHEST], position)
    nodes[node, STATE], nodes[node, OFFSET], nodes[node, POSITION] = state, offset, position
    nodes[node, SAME_POSITION], nodes[node, FIRST_EDGE] = graph.heads[position], -1
    graph.heads[position] = node
    return node


@compiled
def _add_edges(automaton: Automaton, text: Text, graph: Graph, state: int, item: int, first: int, stop: int) -> bool:
    """An edge for each way to enter `state` with `item` and others of the items first..stop. False if out of room."""
    filters = automaton.filters[automaton.filter_bounds[state] : automaton.filter_bounds[state + 1]]
    required, chosen = automaton.required[state], graph.edges[len(graph.edges) - 1]
    for forbidden in range(required, len(filters)):
        if _first_passing(automaton, text, first, stop, filters[forbidden]) < stop:
            return True
    chosen[0], slot, candidate = item, 1, first
    while slot > 0:
        if slot < required:
            chosen[slot] = _first_passing(automaton, text, candidate, stop, filters[slot])
            if chosen[slot] < stop:
                slot, candidate = slot + 1, first
                continue
        else:
            edge, offset = graph.status[EDGES], 0
            if edge + 2 >= len(graph.edges) or graph.status[NODES] + 1 >= len(graph.nodes):
                return False
            for bound in range(required):
                graph.edges[edge, 1 + bound] = chosen[bound]
                offset = max(offset, text.items[chosen[bound], END])
            graph.edges[edge, 0] = _node_at(graph, text.items, state, offset, stop)
            graph.status[EDGES] = edge + 1
        slot -= 1
        candidate = chosen[slot] + 1
    return True


@inlined
def _expand(automaton: Automaton, text: Text, graph: Graph, node: int) -> bool:
    items, state, first = text.items, graph.nodes[node, STATE], graph.nodes[node, POSITION]
    stop = first
    while stop < len(items) and items[stop, START] == items[first, START]:
        stop += 1
    graph.nodes[node, FIRST_EDGE] = graph.status[EDGES]
    for item in range(first, stop):
        kind = items[item, CLASS]
        for member in range(text.class_bounds[kind], text.class_bounds[kind + 1]):
            filter = text.class_members[member]
            step = _first_step(automaton, state, filter)
            while step < automaton.step_bounds[state + 1] and automaton.steps[step, 0] == filter:
                target = automaton.steps[step, 1]
                if _in_context(automaton, text, item, filter) and not _add_edges(
                    automaton, text, graph, target, item, first, stop
                ):
                    return False
                step += 1
    graph.nodes[node, STOP_EDGE] = graph.status[EDGES]
    return True


@inlined
def _own_score(control: Control, offset: int, rank: int) -> int:
    return (0 if control.fewest_steps else offset) * _RANKS + _RANKS - 1 - rank


@inlined
def _score_through(control: Control, score: int) -> int:
    return score - _RANKS if control.fewest_steps and score != _NO_MATCH else score


@inlined
def _explore(automaton: Automaton, text: Text, graph: Graph, control: Control) -> bool:
    """Scores node 0 and all that it leads to, depth first. False if out of room."""
    nodes, stack, depth = graph.nodes, graph.stack, 1
    stack[0, 0] = 0
    while depth > 0:
        node, before = stack[depth - 1, 0], depth
        if nodes[node, FIRST_EDGE] < 0:
            if not _expand(automaton, text, graph, node):
                return False
            for edge in range(nodes[node, FIRST_EDGE], nodes[node, STOP_EDGE]):
                if nodes[graph.edges[edge, 0], FIRST_EDGE] < 0:
                    stack[depth, 0] = graph.edges[edge, 0]
                    depth += 1
        if depth == before:
            score, accept = _NO_MATCH, automaton.accept_bounds[nodes[node, STATE]]
            if accept < automaton.accept_bounds[nodes[node, STATE] + 1]:
                score = _own_score(control, nodes[node, OFFSET], automaton.accepts[accept])
            for edge in range(nodes[node, FIRST_EDGE], nodes[node, STOP_EDGE]):
                score = max(score, _score_through(control, nodes[graph.edges[edge, 0], SCORE]))
            nodes[node, SCORE] = score
            depth -= 1
    return True


@compiled
def _write_match(automaton: Automaton, items: Array, graph: Graph, depth: int, rank: int) -> bool:
    """Writes the path on the stack. False if out of room."""
    output, spans = graph.output, graph.status[WRITTEN] + 3
    counter = spans + 2 * automaton.label_counts[rank]
    if counter + 1 + 3 * depth * graph.edges.shape[1] > len(output):
        return False
    output[spans - 3], output[spans - 2] = rank, items[graph.nodes[0, POSITION], START]
    output[spans - 1] = graph.nodes[graph.stack[depth, 0], OFFSET]
    output[spans:counter] = -1
    at = counter + 1
    for level in range(depth):
        edge, state = graph.stack[level, 1] - 1, graph.nodes[graph.stack[level + 1, 0], STATE]
        bits = automaton.labels[state]
        for bound in range(automaton.required[state] if bits else 0):
            item = items[graph.edges[edge, 1 + bound]]
            output[at], output[at + 1], output[at + 2] = bits, item[LAYER], item[INDEX]
            at += 3
            for label in range(automaton.label_counts[rank]):
                if bits >> label & 1:
                    span = spans + 2 * label
                    output[span] = item[START] if output[span] < 0 else output[span]
                    output[span + 1] = max(output[span + 1], item[END])
    output[counter], graph.status[WRITTEN] = (at - counter) // 3, at
    return True


@compiled
def _fire(automaton: Automaton, items: Array, graph: Graph, control: Control) -> tuple[int, int]:
    """Writes the matches from node 0 that the control style chooses. Returns a status and the furthest end."""
    nodes, stack, depth, fired, furthest = graph.nodes, graph.stack, 0, 0, 0
    stack[0, 0], stack[0, 1] = 0, nodes[0, FIRST_EDGE]
    while depth >= 0:
        node, edge = stack[depth, 0], stack[depth, 1]
        if edge == nodes[node, STOP_EDGE]:
            depth -= 1
            continue
        stack[depth, 1] = edge + 1
        target = graph.edges[edge, 0]
        score = _score_through(control, nodes[target, SCORE])
        if score == _NO_MATCH or not (control.all_matches or score == nodes[node, SCORE]):
            continue
        depth += 1
        stack[depth, 0], stack[depth, 1] = target, nodes[target, FIRST_EDGE]
        state, offset = nodes[target, STATE], nodes[target, OFFSET]
        for accept in range(automaton.accept_bounds[state], automaton.accept_bounds[state + 1]):
            rank = automaton.accepts[accept]
            if control.all_matches or _own_score(control, offset, rank) == nodes[target, SCORE]:
                graph.status[RANK], fired, furthest = rank, fired + 1, max(furthest, offset)
                if fired > control.max_matches:
                    return TOO_MANY, furthest
                if not _write_match(automaton, items, graph, depth, rank):
                    return OUTPUT_FULL, furthest
                if not (control.all_matches or control.all_ties):
                    return DONE, furthest
    return DONE, furthest


@inlined
def _next_candidate(automaton: Automaton, text: Text, first: int) -> int:
    """The first item from `first` on with which a rule could begin."""
    for item in range(first, len(text.items)):
        kind = np.uint32(text.items[np.uint64(item), CLASS])
        for member in range(np.uint32(text.class_bounds[kind]), np.uint32(text.class_bounds[kind + 1])):
            filter = np.uint32(text.class_members[member])
            if filter < len(automaton.can_start) and automaton.can_start[filter]:  # Later phases add filters.
                return item
    return len(text.items)


@inlined
def _forget(graph: Graph) -> None:
    for node in range(1, graph.status[NODES]):
        graph.heads[graph.nodes[node, POSITION]] = 0
    graph.status[NODES], graph.status[EDGES], graph.status[FURTHEST] = 1, 0, 0


@kernel
def find_matches(automaton: Automaton, text: Text, graph: Graph, control: Control, position: int) -> int:
    """Fills `graph.output` up to status[WRITTEN]. Unless the result is DONE, go on from status[RESUME]."""
    items, status, outcome = text.items, graph.status, DONE
    status[WRITTEN] = 0
    while position < len(items) and outcome == DONE:
        candidate = _next_candidate(automaton, text, position)
        if candidate == len(items):
            break
        while candidate > position and items[candidate - 1, START] == items[candidate, START]:
            candidate -= 1
        position = candidate
        if position >= status[FURTHEST]:
            _forget(graph)
        graph.nodes[0, STATE], graph.nodes[0, POSITION], graph.nodes[0, FIRST_EDGE] = 0, position, -1
        if not _explore(automaton, text, graph, control):
            outcome = GRAPH_FULL
            break
        resume = items[position, START] + 1
        if graph.nodes[0, SCORE] != _NO_MATCH:
            written = status[WRITTEN]
            outcome, end = _fire(automaton, items, graph, control)
            if outcome != DONE:
                status[WRITTEN] = written
                break
            resume = end if control.skips_match else resume
            outcome = PAUSED if control.pauses else DONE
        while position < len(items) and items[position, START] < resume:
            position += 1
    _forget(graph)
    status[RESUME] = position
    return outcome
