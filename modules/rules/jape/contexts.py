"""The contextual operators: contains, within, notContains and notWithin."""

from collections.abc import Callable

import numpy as np

from ...kernels.compiler import Array
from .grammar import Context, Filter

Candidates = Callable[[Filter], tuple[Array, Array, Array]]
"""For a filter: the starts and ends of all annotations of its type, and which of them pass its comparisons."""


def contexts_hold(
    filter: Filter, starts: Array, ends: Array, candidates: Candidates, only: Array | None = None
) -> Array:
    """Which spans satisfy all the filter's contexts. A nested operator may look `only` at what the outer found."""
    holds = np.ones(len(starts), bool)
    for context in filter.contexts:
        if only is not None and context.other.type != filter.type:
            found = np.zeros(len(starts), bool)
        else:
            found = _found(context, starts, ends, candidates, only)
        holds &= found != context.operator.startswith("not")
    return holds


def _found(context: Context, starts: Array, ends: Array, candidates: Candidates, only: Array | None) -> Array:
    other_starts, other_ends, passes = candidates(context.other)
    rows = np.arange(len(other_starts)) if only is None else only
    is_within = context.operator.endswith("ithin")
    # `contains` finds an empty annotation at the start or inside, but not at the end.
    reach = other_ends if is_within else np.maximum(other_ends, other_starts + 1)
    if any(nested.other.type == context.other.type for nested in context.other.contexts):
        found = np.zeros(len(starts), bool)
        for at, (start, end) in enumerate(zip(starts, ends, strict=True)):
            begins, stops = other_starts[rows], reach[rows]
            near = rows[(begins <= start) & (stops >= end) if is_within else (begins >= start) & (stops <= end)]
            nested = contexts_hold(context.other, other_starts[near], other_ends[near], candidates, near)
            found[at] = (nested & passes[near]).any()
        return found
    rows = rows[passes[rows] & contexts_hold(context.other, other_starts[rows], other_ends[rows], candidates, rows)]
    if is_within:
        furthest = np.maximum.accumulate(np.append(-1, reach[rows]))
        return furthest[np.searchsorted(other_starts[rows], starts, "right")] >= ends
    nearest = np.minimum.accumulate(np.append(reach[rows], np.iinfo(np.int32).max)[::-1])[::-1]
    return nearest[np.searchsorted(other_starts[rows], starts)] <= ends
