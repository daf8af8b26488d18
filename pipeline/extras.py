"""Imports the libraries that the base install leaves out."""

from importlib import import_module
from typing import Any

from .errors import MargentError


def import_extra(module: str, library: str, purpose: str) -> Any:
    """The command names the libraries, since `margent[extra]` means nothing to pip outside a clone."""
    try:
        return import_module(module)
    except ImportError:
        raise MargentError(f"{purpose} needs a library that is not installed: pip install {library}") from None
