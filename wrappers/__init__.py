"""The ways to run a pipeline: inside a program, from the console, and as a web service."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .application import Application

__all__ = ["Application"]


def __getattr__(name: str) -> Any:
    """On demand, so that the console can prepare the process before numpy loads."""
    if name != "Application":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .application import Application

    return Application
