"""`margent convert`, and the way from inputs to an output that it shares with `margent run`."""

import sys
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from ...modules.formats import Options, destination, format_for_output, make_format
from ...modules.formats import output as files_output
from ...modules.formats.base import SingleDocumentFormat
from ...modules.formats.catalogue import read_with_origins
from ...modules.formats.corpus import check_entity_set
from ...modules.formats.inputs import with_siblings
from ...modules.formats.sources import STANDARD_INPUT, input_files
from ...pipeline import Document, InputError, OutputError
from .arguments import (
    MAX_UNPACKED_MIB,
    Columns,
    Encoding,
    EntitySet,
    InputFormat,
    MaxUnpacked,
    Output,
    OutputFormat,
    TextColumn,
    format_options,
)
from .terminal import counted, progress_bar, report_notes, say

Inputs = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[INPUT]...", help="Files, folders or archives. By default, standard input."),
]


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
    """Convert documents to another format, or with --to pipeline a saved GATE application to a pipeline file."""
    if not inputs and sys.stdin.isatty():
        raise InputError("there is nothing to convert: give files, or text on standard input")
    if (output_format or "").lower() == "pipeline":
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
        say(line)


class Batch:
    """A bad file among several is reported and passed over. The command then does the rest, and fails at the end."""

    def __init__(
        self,
        inputs: list[Path] | None,
        output: str | None,
        format: str | None,
        options: Options,
        default_format: str | None = None,
    ) -> None:
        self.files = input_files(inputs or [STANDARD_INPUT])
        self._output = None if output == STANDARD_INPUT else output
        if not (name := format or (output and format_for_output(Path(output))) or default_format):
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

    def take(self, doc: Document) -> list[Document]:
        self._names.append((doc.name, doc.name))
        return [doc]

    def write(self, encoded: Iterable[Any], with_progress: bool = True) -> None:
        to_terminal = not self._output and sys.stdout.isatty()
        with progress_bar(with_progress and not to_terminal) as progress:
            encoded = counted(encoded, "Documents", progress)
            if self._output:
                parts = (destination.Part(*self._names.popleft(), part) for part in encoded)
                protected = files_output.Inputs(with_siblings(self.files))
                destination.save(parts, self.writer, self._format, self._output, protected)
            else:
                self.writer.write(self._fit_for_terminal(encoded) if to_terminal else encoded, sys.stdout.buffer)
                sys.stdout.buffer.flush()

    def finish(self) -> None:
        report_notes(self._options.notes)
        if self._failures:
            say(f"Inputs that could not be read in full: {self._failures:,}. The rest is done.")
            raise typer.Exit(1)

    def _fit_for_terminal(self, encoded: Iterable[Any]) -> Iterator[Any]:
        is_single = isinstance(self.writer, SingleDocumentFormat)
        for number, part in enumerate(encoded):
            if self.writer.is_binary or (is_single and (number or len(part.contents) > 1)):
                raise OutputError(f"this {self._format} output is not for a terminal; give -o a file or folder")
            yield part

    def _report(self, error: InputError) -> None:
        self._failures += 1
        say(f"error: {error}")
