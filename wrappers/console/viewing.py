"""`margent view`"""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from ...modules.formats import make_format, read_documents
from ...modules.formats.output import replacing
from ...modules.formats.sources import input_files
from .arguments import Columns, Encoding, InputFormat, Settings, format_options, load_application
from .terminal import report_notes, say


def view(
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Files or folders; - is standard input.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Save the page here.")] = None,
    pipeline: Annotated[
        str | None, typer.Option("--pipeline", metavar="PIPELINE", help="Annotate with this first.")
    ] = None,
    settings: Settings = None,
    input_format: InputFormat = None,
    encoding: Encoding = None,
    columns: Columns = "",
) -> None:
    """Show annotated documents as one self-contained HTML page. In a terminal, without -o, a browser opens it."""
    import tempfile
    import webbrowser

    files, options = input_files(inputs), format_options(encoding, columns)
    writer, docs = make_format("html", options, writing=True), read_documents(files, input_format, options)
    if pipeline:
        docs = load_application(pipeline, settings).annotate_all(docs)
    # The folder is private to the user, and stays because the browser reads it after we end.
    page = Path(tempfile.mkdtemp(prefix="margent-"), "view.html") if not output and sys.stdout.isatty() else None
    file = output or page
    with replacing(file, files) if file else nullcontext(sys.stdout.buffer) as stream:
        writer.write(map(writer.encode, docs), stream)
        stream.flush()
    report_notes(options.notes)
    if page:
        say(f"Saved to {page}")
        webbrowser.open(page.as_uri())
