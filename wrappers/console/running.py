"""`margent run`"""

import sys
from functools import partial
from typing import Annotated

import typer

from ...modules.formats import Options
from ...modules.formats.corpus import recognised_types, set_aside
from ...pipeline import Document, InputError
from ..application.parallel import encode_all
from .arguments import (
    MAX_UNPACKED_MIB,
    Columns,
    Encoding,
    InputFormat,
    MaxUnpacked,
    Output,
    OutputFormat,
    PipelineName,
    Settings,
    TextColumn,
    format_options,
    load_application,
)
from .converting import Batch, Inputs
from .terminal import show_entities


def run(
    pipeline: PipelineName,
    inputs: Inputs = None,
    text: Annotated[str | None, typer.Option(help="Annotate this text instead.")] = None,
    output: Output = None,
    input_format: InputFormat = None,
    output_format: OutputFormat = None,
    settings: Settings = None,
    workers: Annotated[int, typer.Option(min=1, max=256, help="How many processes annotate.")] = 1,
    encoding: Encoding = None,
    columns: Columns = "",
    text_column: TextColumn = None,
    max_unpacked: MaxUnpacked = MAX_UNPACKED_MIB,
) -> None:
    """Annotate text. A terminal shows the entities in colour; a pipe or file gets jsonl unless --to says otherwise."""
    if text is not None and inputs:
        raise InputError("give either files or --text, not both")
    if text is None and not inputs and sys.stdin.isatty():
        raise InputError("there is nothing to annotate: give files, --text, or text on standard input")
    options = format_options(encoding, columns, text_column, max_unpacked=max_unpacked)
    batch = Batch(inputs, output, output_format, options, default_format="jsonl")
    app = load_application(pipeline, settings)
    app.pipeline.require_trained()
    docs = batch.read(input_format) if text is None else batch.take(Document(text))
    docs = map(partial(_without_foreign_entities, recognised_types(app.pipeline), options), docs)
    if output is None and output_format is None and sys.stdout.isatty():
        for doc in app.annotate_all(docs):
            show_entities(doc, with_name=len(batch.files) > 1)
    else:
        batch.write(encode_all(app, docs, batch.writer, workers), with_progress=text is None)
    batch.finish()


def _without_foreign_entities(types: set[str], options: Options, doc: Document) -> Document:
    if doc.next_id:
        set_aside(doc, types, options.notes)
    return doc
