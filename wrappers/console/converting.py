"""`margent convert`, and the way from inputs to an output that it shares with `margent view`."""

import sys
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from ...modules.formats import Options, destination, format_for_output, make_format
from ...modules.formats.corpus import check_entity_set
from ...modules.formats.files import output as files_output
from ...modules.formats.files.listing import STANDARD_INPUT, Listing, with_siblings
from ...modules.formats.reading import read_with_origins
from ...pipeline import Document, InputError, OutputError
from .arguments import (
    MAX_UNPACKED_MIB,
    Columns,
    Encoding,
    EntitySet,
    InputFormat,
    Inputs,
    MaxUnpacked,
    Output,
    OutputFormat,
    TextColumn,
    format_options,
)
from .terminal import counted, progress_bar, report_notes, say


def convert(
    inputs: Inputs = None,
    output: Output = None,
    input_format: InputFormat = None,
    output_format: OutputFormat = None,
    encoding: Encoding = None,
    columns: Columns = "",
    text_column: TextColumn = None,
    entity_set: EntitySet = None,
    language: Annotated[str, typer.Option(metavar="CODE", help="For tokenising, if the format needs tokens.")] = "en",
    max_unpacked: MaxUnpacked = MAX_UNPACKED_MIB,
) -> None:
    """Convert documents to another format, or a saved GATE application (.xgapp) to a pipeline file."""
    if not inputs and sys.stdin.isatty():
        raise InputError("there is nothing to convert: give files, or text on standard input")
    is_application = any(file.suffix.lower() in (".gapp", ".xgapp") for file in inputs or ())
    if (output_format or "pipeline" * is_application).lower() == "pipeline":
        _convert_application(inputs or [], None if output is None else Path(output))
        return
    options = format_options(encoding, columns, text_column, entity_set, max_unpacked, language)
    batch = Batch(inputs, output, output_format, options)

    def converted() -> Iterator[Any]:
        sets: set[str] = set()
        for doc in batch.read(input_format):
            sets.update(doc.set_names)
            yield destination.convert(doc, batch.writer)
        check_entity_set(options, sets)

    batch.write(converted())
    batch.finish()


def _convert_application(inputs: list[Path], output: Path | None) -> None:
    from ...modules.rules.gate_application import convert_application

    if len(inputs) != 1:
        raise InputError("--to pipeline takes one saved GATE application (.gapp or .xgapp)")
    pipeline, without_counterpart = convert_application(inputs[0], output.parent if output else Path.cwd())
    if output:
        with files_output.replacing(output, inputs) as stream:
            stream.write(pipeline)
    else:
        sys.stdout.buffer.write(pipeline)
    for line in without_counterpart:
        say(f"note: {line}")


class Batch:
    """A bad file among several is reported and passed over. The command then does the rest, and fails at the end."""

    def __init__(
        self,
        inputs: list[Path] | None,
        output: str | None,
        format: str | None,
        options: Options,
    ) -> None:
        self.files = Listing(inputs or [STANDARD_INPUT])
        self._output = None if output == STANDARD_INPUT else output
        if not (name := format or (output and format_for_output(Path(output)))):
            raise OutputError("say what to convert to: --to FORMAT, or -o with a known extension")
        self._format, self._options = name, options
        self.writer = make_format(name, options, writing=True)
        self._names: deque[tuple[str, str]] = deque()
        """Of the documents between reading and writing: their inputs' names and their own."""
        self._failures = 0

    def read(self, format: str | None) -> Iterator[Document]:
        doc = None
        for origin, doc in read_with_origins(self.files, format, self._options, self._report):
            if self._output:
                self._names.append((origin, doc.name))
            yield doc
        if doc is None:  # Raising keeps an earlier output as it was.
            if self._failures:
                raise typer.Exit(1)
            raise InputError("the input holds no documents")

    def write(self, encoded: Iterable[Any]) -> None:
        to_terminal = not self._output and sys.stdout.isatty()
        with progress_bar(not to_terminal) as progress:
            encoded = counted(encoded, "Documents", progress)
            if self._output:
                parts = (destination.Part(*self._names.popleft(), part) for part in encoded)
                protected = files_output.Inputs(with_siblings(self.files))
                destination.save(parts, self.writer, self._format, self._output, protected)
            else:
                destination.send(encoded, self.writer, self._format, sys.stdout.buffer)

    def finish(self) -> None:
        report_notes(self._options.notes)
        if self._failures:
            say(f"Inputs that could not be read in full: {self._failures:,}. The rest is done.")
            raise typer.Exit(1)

    def _report(self, error: InputError) -> None:
        self._failures += 1
        say(f"error: {error}")
