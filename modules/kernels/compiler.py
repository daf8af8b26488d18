"""How our loops are compiled. Compiled code never allocates: its caller passes the arrays it fills.

numba cannot type an assignment expression (`:=`), so kernels have none.
"""

import inspect
import os
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast
from zlib import crc32

import numba
from numba import types
from numba.core import config
from numba.core.dispatcher import Dispatcher

Function = TypeVar("Function", bound=Callable[..., Any])
Array = Any
"""A contiguous numpy array, inside compiled code."""

# Without numba's reference counting (_nrt), passing and slicing arrays is free.
_OPTIONS: dict[str, Any] = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_FOLDER = os.path.dirname(__file__)
CACHE_FOLDER = os.path.join(os.path.dirname(os.path.dirname(_FOLDER)), "__pycache__")
"""Not inside a package: pip leaves caches behind, and the emptied folder would hide a later editable install."""
_sources = {os.path.join(_FOLDER, name) for name in os.listdir(_FOLDER) if name.endswith(".py")}


def compiled(function: Function) -> Function:
    """A function for kernels to call."""
    return _callee(function, forceinline=False)


def inlined(function: Function) -> Function:
    """A small function for kernels to call, compiled into its callers."""
    return _callee(function, forceinline=True)


def _callee(function: Function, forceinline: bool) -> Function:
    options: dict[str, Any] = {"forceinline": forceinline, "no_cpython_wrapper": True}
    dispatcher: Any = numba.njit(**options, **_OPTIONS)(function)
    template = dispatcher.get_call_template
    # Otherwise numba compiles the function anew for each constant and each width of integer that it is passed.
    dispatcher.get_call_template = lambda arguments, keywords: template(tuple(map(_widened, arguments)), keywords)
    return dispatcher


def _widened(kind: Any) -> Any:
    return types.int64 if isinstance(kind, types.Integer) and kind != types.uint64 else types.unliteral(kind)


def kernel(function: Function) -> Function:
    """A function for Python to call, cached on disk. Every call must pass the same types as the first.

    Later calls skip numba's type dispatch, which costs more than tagging a short sentence does.
    """
    # numba watches only the kernel's own file; the name makes its cache follow the files of its callees too.
    stamps = sorted(
        (os.path.basename(file), os.stat(file).st_mtime_ns) for file in _files_of(function, set()) | _sources
    )
    function.__qualname__ += f"_{crc32(repr(stamps).encode()):08x}"
    settings: Any = config
    chosen, settings.CACHE_DIR = settings.CACHE_DIR, settings.CACHE_DIR or CACHE_FOLDER
    try:
        dispatcher: Any = numba.njit(cache=True, **_OPTIONS)(function)
    finally:
        settings.CACHE_DIR = chosen
    # Before it reads its cache, numba imports all that compiling needs. That would be a third of our start-up.
    if hasattr(cache := dispatcher._cache, "_load_overload"):
        cache.load_overload = cache._load_overload
    entry_point = None

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal entry_point
        if entry_point is None:
            entry_point = dispatcher.compile(tuple(map(dispatcher.typeof_pyval, arguments)))
        return entry_point(*arguments)

    return cast(Function, call)


def _files_of(function: Any, seen: set[str]) -> set[str]:
    """The function's file, and those of the compiled functions and record types that it can reach."""
    if function.__code__.co_filename not in seen:
        seen.add(function.__code__.co_filename)
        for value in list(function.__globals__.values()):
            if isinstance(value, Dispatcher):
                _files_of(value.py_func, seen)
            elif isinstance(value, type) and issubclass(value, tuple):
                seen.add(inspect.getfile(value))
    return seen
