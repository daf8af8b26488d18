"""Explains a phase: which rules matched where, which fired, and why the others did not."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from .grammar import Phase, Rule

Found = tuple[Rule, int, int]
"""A rule with the start and end of a match."""


class TraceLine(NamedTuple):
    phase: str
    rule: Rule
    start: int
    end: int
    fired: bool
    reason: str


ACTIVE_TRACE: ContextVar[list[TraceLine] | None] = ContextVar("trace", default=None)


@contextmanager
def tracing() -> Iterator[list[TraceLine]]:
    """Collects the explanations of every grammar that this thread runs inside the block."""
    lines: list[TraceLine] = []
    token = ACTIVE_TRACE.set(lines)
    try:
        yield lines
    finally:
        ACTIVE_TRACE.reset(token)


def explain(phase: Phase, possible: list[Found], fired: list[Found]) -> Iterator[TraceLine]:
    """`possible` holds each rule's best match at every offset."""
    winners = {start: (rule, start, end) for rule, start, end in sorted(fired, key=lambda found: found[1:])}
    did_fire, rivals = set(fired), Counter(start for _, start, _ in possible)
    winner = None
    for found in sorted(
        dict.fromkeys(fired + possible), key=lambda found: (found[1], found not in did_fire, -found[2])
    ):
        rule, start, end = found
        winner = winners.get(start, winner)
        if found in did_fire:
            reason = _why_it_won(phase) if rivals[start] > 1 else "the only rule that matches here"
        else:
            reason = _why_it_lost(phase, found, winner)
        yield TraceLine(phase.name, rule, start, end, found in did_fire, reason)


def _why_it_won(phase: Phase) -> str:
    if phase.control == "appelt":
        return "the longest match, then the highest priority, then the earliest rule"
    return (
        "it takes the fewest steps"
        if phase.control in ("first", "once")
        else f"under {phase.control} every match fires"
    )


def _why_it_lost(phase: Phase, loser: Found, winner: Found | None) -> str:
    if winner is None:
        return "a rule that can match nothing ends the phase at once"
    (rule, start, end), (other, other_start, other_end) = loser, winner
    if start > other_start:
        if phase.control == "all":
            return "what the phase added earlier changed its context"
        return (
            f"it starts inside the match of {other.name}"
            if start < other_end
            else f"the phase ended after {other.name}"
        )
    if phase.control != "appelt":
        return f"{other.name} takes fewer steps, or as many and comes first"
    if end < other_end:
        return f"{other.name} is longer"
    if rule.priority < other.priority:
        return f"{other.name} has the higher priority ({other.priority} over {rule.priority})"
    return f"{other.name} comes earlier in the file"
