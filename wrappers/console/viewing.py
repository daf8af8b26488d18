"""`margent view`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from .arguments import (
    MAX_UNPACKED_MIB,
    Columns,
    Encoding,
    InputFormat,
    MaxUnpacked,
    Output,
    Settings,
    TextColumn,
    format_options,
    load_application,
)
from .converting import Batch
from .terminal import say


def view(
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Files, folders, archives, or - for stdin.")],
    output: Output = None,
    pipeline: Annotated[str | None, typer.Option("--pipeline", metavar="PIPELINE", help="Annotate first.")] = None,
    settings: Settings = None,
    input_format: InputFormat = None,
    text_column: TextColumn = None,
    encoding: Encoding = None,
    columns: Columns = "",
    max_unpacked: MaxUnpacked = MAX_UNPACKED_MIB,
) -> None:
    """Show annotated documents as one self-contained HTML page. In a terminal, without -o, a browser opens it."""
    import tempfile
    import webbrowser

    # The folder is private to the user, and stays because the browser reads it after we end.
    page = Path(tempfile.mkdtemp(prefix="margent-"), "view.html") if not output and sys.stdout.isatty() else None
    batch = Batch(
        inputs,
        str(page) if page else output,
        "html",
        format_options(encoding, columns, text_column, max_unpacked=max_unpacked),
    )
    docs = batch.read(input_format)
    if pipeline:
        docs = load_application(pipeline, settings).annotate_all(docs)
    batch.write(map(batch.writer.encode, docs))
    if page:
        say(f"Saved to {page}")
        webbrowser.open(page.as_uri())
    batch.finish()
