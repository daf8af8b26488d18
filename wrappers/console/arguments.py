"""Arguments and options that several commands share."""

import gc
import os
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from ...modules.formats import FORMATS, Options, read_documents
from ...modules.formats.files.listing import STANDARD_INPUT
from ...modules.formats.files.sources import MAX_UNPACKED
from ...pipeline import Document, InputError, MargentError
from ...pipeline.loading import Models
from ...pipeline.parameters import split_list
from ..application import Application
from .terminal import announce_compiling

PipelineName = Annotated[
    str, typer.Argument(metavar="PIPELINE", help="An XML file, a trained folder or a bundled name.")
]
Inputs = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[INPUT]...", help="Files, folders or archives. By default, standard input."),
]
OneInput = Annotated[Path | None, typer.Argument(metavar="[INPUT]", help="By default, standard input.")]
Text = Annotated[str | None, typer.Option(help="Annotate this text instead.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Sets a param of the pipeline.")
]
InputFormat = Annotated[
    str | None,
    typer.Option(
        "--from",
        metavar="FORMAT",
        help=f"By default it is recognised. One of: {', '.join(n for n, e in FORMATS.items() if e.reads)}.",
    ),
]
OutputFormat = Annotated[
    str | None,
    typer.Option("--to", metavar="FORMAT", help=f"One of: {', '.join(n for n, e in FORMATS.items() if e.writes)}."),
]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="Of the input. By default it is detected.")]
Columns = Annotated[
    str,
    typer.Option(metavar="NAMES", help="Names a CoNLL file's columns, as in 'word lemma _ ner'.", show_default=False),
]
TextColumn = Annotated[
    str | None, typer.Option(metavar="NAME", help="The column or JSON key with the text, if it is not called 'text'.")
]
EntitySet = Annotated[
    str | None, typer.Option(metavar="NAME", help="The annotation set with the corpus's entities, or 'default'.")
]
MaxUnpacked = Annotated[int, typer.Option(metavar="MIB", min=1, help="What one compressed input may unpack to.")]
Output = Annotated[
    str | None,
    typer.Option("--output", "-o", metavar="PATH", help="A file, a .zip or a folder/. By default, standard output."),
]
WorkerCount = Annotated[
    int, typer.Option(metavar="N", min=0, max=1024, help="How many processes work; 0 is one per core.")
]
ClusterAddress = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Work on a Dask cluster: its scheduler's address or .json file.")
]
MAX_UNPACKED_MIB = MAX_UNPACKED >> 20


def pairs(option: str, items: Iterable[str] | None) -> dict[str, str]:
    for item in items or ():
        if "=" not in item:
            raise MargentError(f"{option} {item}: expected NAME=VALUE")
    return dict(item.split("=", 1) for item in items or ())


def check_source(inputs: Sequence[Path], text: str | None) -> None:
    if text is not None and inputs:
        raise InputError("give either files or --text, not both")
    if text is None and not inputs and sys.stdin.isatty():
        raise InputError("there is nothing to annotate: give files, --text, or text on standard input")
    if inputs and " " in (first := str(inputs[0])) and not (os.path.exists(first) or re.search(r"/|\.\w+$", first)):
        raise InputError("there is no such file or folder; to annotate these words, put --text before them", first)


def documents_from(file: Path | None, text: str | None, format: str | None, options: Options) -> Iterable[Document]:
    check_source([file] if file else [], text)
    return read_documents([file or STANDARD_INPUT], format, options) if text is None else [Document(text)]


def load_application(pipeline: str, settings: list[str] | None, models: Models = "all") -> Application:
    gc.disable()  # What loading makes lasts as long as the process, so searching it for garbage only costs time.
    announce_compiling()
    app = Application(pipeline, pairs("--set", settings), models)
    gc.freeze()
    gc.enable()
    return app


def format_options(
    encoding: str | None,
    columns: str,
    text_column: str | None = None,
    entity_set: str | None = None,
    max_unpacked: int = MAX_UNPACKED_MIB,
    language: str = "en",
) -> Options:
    return Options(
        encoding=encoding,
        columns=tuple(split_list(columns)),
        text_column=text_column,
        entity_set=entity_set,
        max_unpacked=max_unpacked << 20,
        language=language,
    )
