"""A parsed grammar, with its macros and templates filled in."""

from dataclasses import dataclass, field
from pathlib import Path

Value = str | int | float | bool
CONTROLS = ("appelt", "brill", "all", "first", "once")
CONTEXT_OPERATORS = ("contains", "within", "notContains", "notWithin")
META_PROPERTIES = ("@string", "@cleanString", "@length")


@dataclass(frozen=True)
class Comparison:
    accessor: str
    """A feature's name, or one of META_PROPERTIES."""
    operator: str
    value: Value
    value_type: type
    """Keeps 1, 1.0 and true apart, which Python takes as equal."""


@dataclass(frozen=True)
class Context:
    operator: str
    other: "Filter"


@dataclass(frozen=True)
class Filter:
    """What one annotation must satisfy. A type of None stands for any visible annotation."""

    type: str | None
    comparisons: tuple[Comparison, ...] = ()
    contexts: tuple[Context, ...] = ()


@dataclass(frozen=True)
class Element:
    """`{...}`, with one filter per constraint as written."""

    required: tuple[Filter, ...]
    forbidden: tuple[Filter, ...]


@dataclass(frozen=True, eq=False)
class Group:
    """A choice among sequences, repeated. `most` is None for no limit."""

    branches: tuple[tuple["Element | Group", ...], ...]
    least: int = 1
    most: int | None = 1
    label: str | None = None


@dataclass(frozen=True)
class Reference:
    """`:label.Type.feature` or `:label@string`. Without an accessor it stands for all features."""

    label: str
    type: str | None
    accessor: str | None


@dataclass(frozen=True)
class Action:
    verb: str
    """`add`, `update`, `remove`, `call` or `java`."""
    label: str | None = None
    name: str | None = None
    """The annotation type, or the function to call."""
    assignments: tuple[tuple[str | None, Value | Reference], ...] = ()


@dataclass(frozen=True, eq=False)
class Rule:
    name: str
    priority: int
    pattern: Group
    actions: tuple[Action, ...]
    file: Path
    line: int


@dataclass
class Phase:
    name: str
    inputs: list[str] = field(default_factory=list)
    """The visible types; all if empty."""
    control: str = "brill"
    match_group: bool = False
    negation_grouping: bool = True
    rules: list[Rule] = field(default_factory=list)


def conjunctions(filters: tuple[Filter, ...]) -> tuple[Filter, ...]:
    """One filter per type: tests on one type must all hold for one annotation."""
    joined: dict[str | None, Filter] = {}
    for new in filters:
        old = joined.get(new.type, Filter(new.type))
        joined[new.type] = Filter(new.type, old.comparisons + new.comparisons, old.contexts + new.contexts)
    return tuple(joined.values())
