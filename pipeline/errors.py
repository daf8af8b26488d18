"""The errors Margent raises. Each message names the place, the cause and, where it can, the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches

LOCAL_PREFIX = "margent_local_"
"""Starts the name of each Python file that a pipeline runs."""


class MargentError(Exception):
    """A mistake that the user can mend. The console prints it without a traceback."""

    def __init__(self, cause: str, file: object = None, line: int | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.file = None if file is None else str(file)
        self.line = line

    def __str__(self) -> str:
        if self.file is None:
            return self.cause
        return f"{self.file}:{self.line}: {self.cause}" if self.line else f"{self.file}: {self.cause}"


class PipelineError(MargentError):
    """A pipeline file, a module's parameter or one of its resources is wrong."""


class ModelError(MargentError):
    """A model is missing, damaged or cannot be trained."""


class InputError(MargentError):
    """A text or corpus cannot be read."""


class OutputError(MargentError):
    """A result cannot be written."""


class DocumentError(MargentError, ValueError):
    """An annotation does not fit its document."""


def described(error: Exception) -> str:
    """With the last line that it passed in a Python file of the pipeline's, which is where its author must look."""
    place, trace = "", error.__traceback__
    while trace:
        if trace.tb_frame.f_globals.get("__name__", "").startswith(LOCAL_PREFIX):
            place = f" ({trace.tb_frame.f_code.co_filename}:{trace.tb_lineno})"
        trace = trace.tb_next
    return f"{error}{place}" if isinstance(error, MargentError) else f"{type(error).__name__}: {error}{place}"


def unknown(what: str, name: str, choices: Iterable[str]) -> str:
    """A message for a wrong name, with the nearest valid one or else all of them."""
    by_lower_case = {choice.lower(): choice for choice in sorted(choices)}
    if nearest := get_close_matches(name.lower(), by_lower_case, n=1):
        return f"unknown {what} '{name}'; did you mean '{by_lower_case[nearest[0]]}'?"
    if not by_lower_case:
        return f"unknown {what} '{name}'; there are none to choose from"
    return f"unknown {what} '{name}'; choose from: {', '.join(by_lower_case.values())}"
