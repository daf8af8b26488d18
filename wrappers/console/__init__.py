"""The `margent` command."""

import io
import os
import sys

import typer

from ...pipeline import MargentError
from . import converting, experimenting, explaining, inspecting, learning, running, semantics, serving, tracing, viewing
from .terminal import printable

cli = typer.Typer(
    help="Annotate text with a pipeline. PIPELINE is an XML file, a trained folder or a bundled name such as english.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    running.run,
    learning.train,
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


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # For terminals that cannot show every name.
    try:
        cli(prog_name="margent")
    except Exception as error:
        if os.environ.get("MARGENT_DEBUG"):
            raise
        message = f"{error}{''.join(f'; {note}' for note in getattr(error, '__notes__', ()))}"
        if not isinstance(error, MargentError | OSError):
            message = f"{type(error).__name__}: {message} (MARGENT_DEBUG=1 shows the traceback)"
        sys.exit(f"error: {printable(message)}")
