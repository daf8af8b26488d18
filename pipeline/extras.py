"""Imports the libraries that the base install leaves out."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from .errors import MargentError


def import_extra(module: str, library: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise missing_extra(library, purpose) from None


def require_extra(module: str, library: str, purpose: str) -> None:
    """Fails before the work starts, without the time that importing takes."""
    if find_spec(module) is None:
        raise missing_extra(library, purpose)


def missing_extra(library: str, purpose: str) -> MargentError:
    """The command names the libraries, since `margent[extra]` means nothing to pip outside a clone."""
    return MargentError(f"{purpose} needs a library that is not installed: pip install {library}")
