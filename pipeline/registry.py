"""Finds a module's class (built in, from an entry point, or local) and a bundled pipeline's file."""

import sys
from collections.abc import Mapping
from functools import cached_property
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from pkgutil import resolve_name
from traceback import extract_tb
from typing import Any
from zlib import crc32

from .errors import LOCAL_PREFIX, PipelineError, unknown
from .module import Module

ENTRY_POINT_GROUP = "margent.modules"
PIPELINE_FILE = "pipeline.xml"
BUNDLED = "bundled:"
"""Starts a path that is relative to the folder of bundled pipelines."""


class Registry:
    """Classes are named as `package.module:Class` and imported when first used."""

    def __init__(self, built_in: Mapping[str, str], bundled: Path) -> None:
        self._built_in = built_in
        self.bundled = bundled

    @cached_property
    def _plug_ins(self) -> dict[str, str]:
        from importlib.metadata import entry_points  # Slow to import and to scan, so only on demand.

        return {point.name: point.value for point in entry_points(group=ENTRY_POINT_GROUP)}

    def module_names(self) -> list[str]:
        return list({**self._built_in, **self._plug_ins})

    def module(self, name: str) -> type[Module]:
        reference = self._built_in.get(name) or self._plug_ins.get(name)
        if reference is None:
            raise PipelineError(unknown("module", name, self.module_names()))
        return module_class(reference, Path())

    def pipeline_names(self) -> list[str]:
        return sorted(file.parent.name for file in self.bundled.glob(f"*/{PIPELINE_FILE}"))

    def pipeline_file(self, pipeline: str | Path, folder: Path) -> Path:
        """The XML file that a file name, a trained folder or a bundled name stands for."""
        local = folder / pipeline
        for file in (local / PIPELINE_FILE, local):
            # A text file that happens to be called `english` must not hide the bundled pipeline.
            if file.is_file() and (file.suffix or str(pipeline) not in self.pipeline_names()):
                return file
        if str(pipeline) in self.pipeline_names():
            return self.bundled / pipeline / PIPELINE_FILE
        if local.is_dir():
            names = ", ".join(self.pipeline_names())
            raise PipelineError(f"the folder {local} holds no {PIPELINE_FILE}; the bundled pipelines are: {names}")
        if local.suffix or len(Path(pipeline).parts) > 1:
            raise PipelineError(f"the pipeline file {local} does not exist")
        raise PipelineError(unknown("pipeline", str(pipeline), self.pipeline_names()))


def module_class(reference: str, folder: Path) -> type[Module]:
    found = import_object(reference, folder)
    if not (isinstance(found, type) and issubclass(found, Module)):
        raise PipelineError(f"{reference} is not a subclass of margent.pipeline.Module")
    if found.__abstractmethods__:
        raise PipelineError(f"{reference} must define {' and '.join(sorted(found.__abstractmethods__))}")
    return found


def local_file(reference: str, folder: Path) -> Path | None:
    """The file in `file.py:Name`; None for `package.module:Name`."""
    source = reference.rpartition(":")[0]
    return folder / source if source.endswith(".py") else None


def import_object(reference: str, folder: Path) -> Any:
    """What `file.py:Name`, relative to `folder`, or `package.module:Name` refers to."""
    if ":" not in reference:
        raise PipelineError(f"'{reference}' should read 'file.py:Name' or 'package.module:Name'")
    if (file := local_file(reference, folder)) is None:
        try:
            return resolve_name(reference)
        except (ImportError, AttributeError, ValueError) as error:
            raise PipelineError(f"cannot import {reference}: {error}") from error
    names, name = vars(import_file(file)), reference.rpartition(":")[2]
    if name not in names:
        raise PipelineError(unknown(f"name in {file.name}", name, (n for n in names if not n.startswith("_"))))
    return names[name]


def import_file(file: Path) -> Any:
    """Runs a Python file once for each version of its content, and returns it as a module."""
    if not file.is_file():
        raise PipelineError(f"the file {file} does not exist")
    source = file.read_bytes()
    name = f"{LOCAL_PREFIX}{crc32(bytes(file.resolve()) + source):08x}"
    if name not in sys.modules:
        spec = spec_from_file_location(name, file)
        assert spec
        module = sys.modules[name] = module_from_spec(spec)
        try:
            exec(compile(source, file, "exec"), vars(module))
        except Exception as error:
            del sys.modules[name]
            lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == str(file)]
            line = lines[-1] if lines else getattr(error, "lineno", None)
            cause = f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}"
            if isinstance(error, ModuleNotFoundError) and file.with_name(f"{error.name}.py").exists():
                cause += "; a pipeline's file runs alone, so put the code in it, or its folder on PYTHONPATH"
            raise PipelineError(cause, file, line) from error
    return sys.modules[name]
