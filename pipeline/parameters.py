"""Parameters declared as typed class fields: the one source for XML checks, help, schema and reference."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from inspect import cleandoc
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Literal, Self, Union, get_args, get_origin, get_type_hints

from .errors import PipelineError, unknown

REQUIRED: Any = object()
_NOT_PARAMETERS = ("inputs", "optional_inputs", "outputs")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_KIND_NAMES = {str: "text", int: "whole number", float: "number", bool: "true or false", Path: "path"}


@dataclass(frozen=True)
class Range:
    """Inclusive bounds of a number, as in `Annotated[int, "Help.", Range(1, 9)]`."""

    minimum: float = -math.inf
    maximum: float = math.inf

    def __str__(self) -> str:
        if self.maximum == math.inf:
            return f"at least {self.minimum}"
        return f"at most {self.maximum}" if self.minimum == -math.inf else f"from {self.minimum} to {self.maximum}"


@dataclass(frozen=True)
class Parameter:
    field: str
    kind: type
    default: Any
    help: str
    many: bool
    choices: tuple[str, ...]
    range: Range | None

    @property
    def name(self) -> str:
        """As written in XML."""
        return xml_name(self.field)

    @property
    def accepts(self) -> str:
        one = " | ".join(self.choices) or _KIND_NAMES[self.kind] + (f" {self.range}" if self.range else "")
        return f"list, each: {one}" if self.many else one

    def parse(self, value: Any) -> Any:
        """The checked value, from its XML text or from a Python value."""
        if self.default is None and value in (None, ""):
            return None
        if not self.many:
            return self._parse_one(value)
        items = split_list(value) if isinstance(value, str) else value
        return tuple(map(self._parse_one, items))

    def format(self, value: Any) -> str:
        """The XML text of a value."""
        items = value if self.many else () if value is None else (value,)
        return " ".join(str(item).lower() if self.kind is bool else str(item) for item in items)

    def _parse_one(self, value: Any) -> Any:
        text = str(value)
        if self.choices:
            for choice in self.choices:
                if choice.lower() == text.strip().lower():
                    return choice
            raise PipelineError(unknown(self.name, text, self.choices))
        try:
            parsed = _TRUTH[text.strip().lower()] if self.kind is bool else self.kind(text)
        except (KeyError, ValueError):
            raise PipelineError(f"'{self.name}' is '{text}'; expected: {self.accepts}") from None
        if self.range and not self.range.minimum <= parsed <= self.range.maximum:
            raise PipelineError(f"'{self.name}' is {text}; it must be {self.range}")
        return parsed


def split_list(text: str) -> list[str]:
    """A list as users write it everywhere: parted by spaces or commas."""
    return text.replace(",", " ").split()


def xml_name(field: str) -> str:
    return field.rstrip("_").replace("_", "-")


@cache
def parameters_of(owner: type) -> dict[str, Parameter]:
    """A class's parameters by XML name."""
    declared = (
        _declare(owner, field, hint)
        for field, hint in get_type_hints(owner, include_extras=True).items()
        if not field.startswith("_") and field not in _NOT_PARAMETERS and ClassVar not in (hint, get_origin(hint))
    )
    return {parameter.name: parameter for parameter in declared}


def _declare(owner: type, field: str, hint: Any) -> Parameter:
    hint, *notes = get_args(hint) if get_origin(hint) is Annotated else (hint,)
    if get_origin(hint) in (Union, UnionType):
        hint = next(option for option in get_args(hint) if option is not NoneType)
    if many := get_origin(hint) is tuple:
        hint = get_args(hint)[0]
    choices = get_args(hint) if get_origin(hint) is Literal else ()
    if not choices and hint not in _KIND_NAMES:
        raise PipelineError(
            f"{owner.__name__}.{field} cannot be a parameter: use str, int, float, bool, Path, a Literal or a tuple "
            "of one of these, or start the name with _ if it is not meant as one"
        )
    help = next((note for note in notes if isinstance(note, str)), "")
    bounds = next((note for note in notes if isinstance(note, Range)), None)
    return Parameter(field, str if choices else hint, getattr(owner, field, REQUIRED), help, many, choices, bounds)


class Configurable:
    """Something an XML element describes: its attributes are the annotated fields, its child elements the `parts`."""

    part_types: ClassVar[Mapping[str, "type[Configurable]"]] = {}
    """The child elements it takes, by name."""

    def __init__(self, *parts: Any, **values: Any) -> None:
        parameters = parameters_of(type(self))
        self.parts = parts
        self.given: dict[str, Any] = {}
        for field, value in values.items():
            name = xml_name(field)
            if name not in parameters:
                raise PipelineError(unknown("parameter", name, parameters))
            self.given[name] = parameters[name].parse(value)
            setattr(self, parameters[name].field, self.given[name])
        for name, parameter in parameters.items():
            if parameter.default is REQUIRED and name not in self.given:
                raise PipelineError(f"the parameter '{name}' is required. {parameter.help}".strip())
        self.load()

    def load(self) -> None:
        """Runs once, when the parameters are set: read resources here."""

    def replace(self, **values: Any) -> Self:
        """A new instance with some parameters changed."""
        return type(self)(*self.parts, **self.given | {xml_name(field): value for field, value in values.items()})

    def settings(self) -> dict[str, Any]:
        """Every parameter's value by XML name, defaults included."""
        return {name: getattr(self, parameter.field) for name, parameter in parameters_of(type(self)).items()}

    @classmethod
    def description(cls) -> str:
        return cleandoc(cls.__doc__ or "")

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **self.given), self.parts

    def __repr__(self) -> str:
        arguments = [*map(repr, self.parts), *(f"{n.replace('-', '_')}={v!r}" for n, v in self.given.items())]
        return f"{type(self).__name__}({', '.join(arguments)})"
