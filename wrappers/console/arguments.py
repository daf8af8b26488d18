"""Arguments and options that several commands share."""

from collections.abc import Iterable
from typing import Annotated

import typer

from ...modules.formats import FORMATS, Options
from ...pipeline import MargentError
from ...pipeline.loading import Models
from ..application import Application
from .terminal import announce_compiling

PipelineName = Annotated[
    str, typer.Argument(metavar="PIPELINE", help="An XML file, a trained folder or a bundled name.")
]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Sets a param of the pipeline.")
]
InputFormat = Annotated[
    str | None,
    typer.Option(
        "--from",
        metavar="FORMAT",
        help=f"By default the extension and content decide. One of: {', '.join(n for n, e in FORMATS.items() if e.reads)}.",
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


def pairs(option: str, items: Iterable[str] | None) -> dict[str, str]:
    for item in items or ():
        if "=" not in item:
            raise MargentError(f"{option} {item}: expected NAME=VALUE")
    return dict(item.split("=", 1) for item in items or ())


def load_application(pipeline: str, settings: list[str] | None, models: Models = "all") -> Application:
    announce_compiling()
    return Application(pipeline, pairs("--set", settings), models)


def format_options(encoding: str | None, columns: str) -> Options:
    return Options(encoding=encoding, columns=tuple(columns.replace(",", " ").split()))
