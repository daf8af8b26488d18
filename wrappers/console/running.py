"""`margent run`"""

import sys
from typing import Annotated

import typer

from ...modules.formats import make_format
from ...modules.formats.catalogue import require_readers
from ...modules.formats.files.listing import STANDARD_INPUT, Listing
from ...pipeline import Document
from ...pipeline.pipeline import Profile
from ..application.job import Job, Summary, output_format_of
from ..application.pools import open_workers
from ..application.selection import split_types
from .arguments import (
    MAX_UNPACKED_MIB,
    ClusterAddress,
    Columns,
    Encoding,
    InputFormat,
    Inputs,
    MaxUnpacked,
    Output,
    OutputFormat,
    PipelineName,
    Settings,
    Text,
    TextColumn,
    WorkerCount,
    check_source,
    format_options,
    load_application,
)
from .terminal import Coloured, printable, progress_bar, report_notes, say


def run(
    pipeline: PipelineName,
    inputs: Inputs = None,
    text: Text = None,
    output: Output = None,
    input_format: InputFormat = None,
    output_format: OutputFormat = None,
    types: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="Write only these annotation types, as entities: Person,Organization."),
    ] = None,
    settings: Settings = None,
    workers: WorkerCount = 1,
    cluster: ClusterAddress = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on where the same command broke off.")] = False,
    profile: Annotated[bool, typer.Option("--profile", help="Print each module's time and annotations.")] = False,
    encoding: Encoding = None,
    columns: Columns = "",
    text_column: TextColumn = None,
    max_unpacked: MaxUnpacked = MAX_UNPACKED_MIB,
) -> None:
    """Annotate text. A terminal shows the entities in colour; a pipe or file gets jsonl unless --to says otherwise."""
    check_source(inputs or [], text)
    options = format_options(encoding, columns, text_column, max_unpacked=max_unpacked)
    files = Listing([] if text is not None else inputs or [STANDARD_INPUT])
    require_readers(files, input_format)
    to_terminal = output in (None, STANDARD_INPUT) and sys.stdout.isatty()
    format = output_format_of(output, output_format)
    is_coloured = to_terminal and not (output or output_format)
    writer = Coloured(options, len(files) > 1) if is_coloured else make_format(format, options, writing=True)
    app, docs = load_application(pipeline, settings), [] if text is None else [Document(text)]
    target = sys.stdout.buffer if output is None or output == STANDARD_INPUT else output
    wanted = split_types(types or ())
    with open_workers(workers, cluster) as pool, progress_bar(text is None and not to_terminal) as progress:
        job = Job(app, files, writer, format, input_format, docs, _say_error, progress, profile, wanted)
        summary = job.run(target, pool, resume)
    _report(summary)


def _say_error(cause: str) -> None:
    say(f"error: {cause}")


def _report(summary: Summary) -> None:
    report_notes(summary.notes)
    if summary.resumed:
        say(f"note: documents that were done before: {summary.resumed:,}")
    if summary.profile:
        say(_table(summary.profile))
    if summary.failures:
        if summary.documents or summary.failures > 1:
            say(f"Documents or files that failed: {summary.failures:,}. Documents done: {summary.documents:,}.")
        sys.exit(1)


def _table(profile: Profile) -> str:
    from ...modules.evaluation.tables import aligned

    rows = [
        ("reading", profile.reading, ""),
        *zip(profile.names, profile.seconds, (f"{n:,}" for n in profile.added), strict=True),
    ]
    rows.append(("writing", profile.writing, ""))
    total = sum(seconds for _, seconds, _ in rows) or 1
    cells = [[name, f"{seconds:.3f}", f"{seconds / total:.0%}", added] for name, seconds, added in rows]
    return printable(aligned([["Step", "Seconds", "Share", "Annotations added"], *cells]))
