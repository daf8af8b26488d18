"""`margent run`"""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from ...modules.formats import format_for_output, make_format, read_documents
from ...modules.formats.output import replacing
from ...modules.formats.sources import STANDARD_INPUT, input_files
from ...pipeline import Document, InputError
from ..application.parallel import encode_all
from .arguments import (
    Columns,
    Encoding,
    InputFormat,
    OutputFormat,
    PipelineName,
    Settings,
    format_options,
    load_application,
)
from .terminal import counted, progress_bar, report_notes, show_entities


def run(
    pipeline: PipelineName,
    inputs: Annotated[
        list[Path] | None, typer.Argument(metavar="[INPUT]...", help="Files or folders. By default, standard input.")
    ] = None,
    text: Annotated[str | None, typer.Option(help="Annotate this text instead.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="By default, standard output.")] = None,
    input_format: InputFormat = None,
    output_format: OutputFormat = None,
    settings: Settings = None,
    workers: Annotated[int, typer.Option(min=1, max=256, help="How many processes annotate.")] = 1,
    encoding: Encoding = None,
    columns: Columns = "",
) -> None:
    """Annotate text. A terminal shows the entities in colour; a pipe or file gets jsonl unless --to says otherwise."""
    if text is not None and inputs:
        raise InputError("give either files or --text, not both")
    if text is None and not inputs and sys.stdin.isatty():
        raise InputError("there is nothing to annotate: give files, --text, or text on standard input")
    files = input_files(inputs or [STANDARD_INPUT])
    options = format_options(encoding, columns)
    writer = make_format(output_format or (output and format_for_output(output)) or "jsonl", options, writing=True)
    app = load_application(pipeline, settings)
    app.pipeline.require_trained()
    docs = read_documents(files, input_format, options) if text is None else [Document(text)]
    to_terminal = output is None and sys.stdout.isatty()
    if to_terminal and output_format is None:
        for doc in app.annotate_all(docs):
            show_entities(doc, with_name=len(files) > 1)
    else:
        target = replacing(output, files) if output else nullcontext(sys.stdout.buffer)
        with target as stream, progress_bar(text is None and not to_terminal) as progress:
            writer.write(counted(encode_all(app, docs, writer, workers), "Documents", progress), stream)
            stream.flush()
    report_notes(options.notes)
