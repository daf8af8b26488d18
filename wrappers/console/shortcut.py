"""Calls a command without building typer's parser, which takes longer than tagging a book does."""

from collections.abc import Callable
from inspect import Parameter, signature
from pathlib import Path
from typing import Any, get_args

from typer.models import OptionInfo


def plain_arguments(command: Callable[..., None], words: list[str]) -> dict[str, Any] | None:
    """For a command that takes a text and then paths. None unless the words are plainly valid; typer then decides."""
    options, positional = {}, []
    for name, parameter in signature(command).parameters.items():
        kind, info = get_args(parameter.annotation)
        if isinstance(info, OptionInfo):
            flags = [flag for flag in (info.default, *(info.param_decls or ())) if isinstance(flag, str)]
            options |= dict.fromkeys(flags or [f"--{name.replace('_', '-')}"], (name, kind, info))
        else:
            positional.append(parameter)
    values: dict[str, Any] = {}
    loose, rest = [], iter(words)
    for word in rest:
        if word == "-" or not word.startswith("-"):
            loose.append(word)
            continue
        if word not in options:
            return None
        name, kind, info = options[word]
        if (value := True if kind is bool else next(rest, None)) is None:
            return None
        if kind is int:
            if not (str(value).isascii() and str(value).isdigit() and info.min <= int(value) <= (info.max or 1 << 60)):
                return None
            value = int(value)
        values[name] = [*values.get(name, ()), value] if list[str] in get_args(kind) else value
    first: Parameter = positional[0]
    return {first.name: loose[0], positional[1].name: list(map(Path, loose[1:])) or None, **values} if loose else None
