"""`margent trace`"""

import re
from typing import Annotated

import typer

from ...pipeline import InputError
from .arguments import (
    Encoding,
    InputFormat,
    OneInput,
    PipelineName,
    Settings,
    Text,
    TextColumn,
    documents_from,
    format_options,
    load_application,
)
from .terminal import printable


def trace(
    pipeline: PipelineName,
    file: OneInput = None,
    text: Text = None,
    span: Annotated[
        str | None, typer.Option(metavar="START:END", help="Only matches that overlap these offsets.")
    ] = None,
    settings: Settings = None,
    input_format: InputFormat = None,
    encoding: Encoding = None,
    text_column: TextColumn = None,
) -> None:
    """Show which JAPE rules matched, which of them fired, and why."""
    from ...modules.rules.jape import tracing

    if not (bounds := re.fullmatch(r"(\d*):(\d*)", span or ":")):
        raise InputError(f"--span {span}: expected START:END, as in 120:180")
    docs = documents_from(file, text, input_format, format_options(encoding, "", text_column))
    app = load_application(pipeline, settings)
    for doc in docs:
        with tracing() as lines:
            app.annotate(doc)
        start, end = int(bounds[1] or 0), int(bounds[2] or len(doc.text))
        shown, heading = [line for line in lines if line.start < end and line.end > start], None
        for line in shown:
            if heading != (heading := (line.phase, line.rule.file)):
                print(
                    printable(f"Phase {line.phase} ({line.rule.file.name})" + (f" on {doc.name}" if doc.name else ""))
                )
            rule, matched = f"{line.rule.name} (line {line.rule.line})", doc.text[line.start : line.end][:60]
            verdict = "fired" if line.fired else "lost "
            print(printable(f"  {verdict} {rule} at {line.start}:{line.end} {matched!r}: {line.reason}"))
        if not shown:
            print(printable(f"No rule matched{f' in {doc.name}' if doc.name else ''}."))
