"""Every command, for typer."""

from typing import Annotated

import typer

from ...pipeline.version import VERSION
from . import (
    bootstrapping,
    converting,
    experimenting,
    explaining,
    inspecting,
    learning,
    running,
    semantics,
    serving,
    starting,
    tracing,
    viewing,
)

cli = typer.Typer(
    help="Annotate text with a pipeline. PIPELINE is an XML file, a trained folder or a bundled name such as english.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        print(f"margent {VERSION}")
        raise typer.Exit


@cli.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


for command in (
    starting.init,
    running.run,
    learning.train,
    bootstrapping.bootstrap,
    learning.evaluate,
    experimenting.experiment,
    semantics.semantics,
    semantics.neighbours,
    converting.convert,
    viewing.view,
    serving.serve,
    explaining.explain,
    tracing.trace,
    inspecting.check,
    inspecting.modules,
):
    cli.command()(command)
