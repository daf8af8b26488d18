"""`margent experiment`"""

import shlex
import time
from pathlib import Path
from typing import Annotated

import typer

from .arguments import ClusterAddress, Settings, WorkerCount, pairs
from .terminal import printable, progress_bar, report_notes, say


def experiment(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An experiment file.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FOLDER", help="By default FILE-results, here.")
    ] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Holds the corpora. By default, FILE's folder.")
    ] = None,
    settings: Settings = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUES", help="Keeps some corpora or options: corpus=en,cs")
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Repeat the runs that the output folder holds.")] = False,
    workers: WorkerCount = 0,
    cluster: ClusterAddress = None,
) -> None:
    """Train and score a grid of pipelines on corpora, and compare them. Started again, it goes on where it stopped."""
    from ..experiments import run_experiment
    from ..experiments.tables import label

    started, params, kept = time.perf_counter(), pairs("--set", settings), {}
    for item in only or ():  # One name may come several times.
        ((name, text),) = pairs("--only", [item]).items()
        kept[name] = f"{kept[name]},{text}" if name in kept else text
    with progress_bar() as progress:
        results = run_experiment(
            file,
            output,
            data=data,
            params=params,
            only=kept,
            fresh=fresh,
            workers=workers,
            cluster=cluster,
            progress=progress,
        )
    print(printable(str(results)), flush=True)
    report_notes(results.notes)
    if len(results.rows) > 1:
        corpus, (setup, *_) = next(iter(results.best.setups.items()))
        options = (word for name, value in setup["params"].items() for word in ("--set", f"{name}={value}"))
        say(f"Best: {label(results.best)}. On {corpus} that is: {shlex.join([setup['pipeline'], *options])}")
    say(f"Done in {time.perf_counter() - started:.1f} s. Tables and plot are in {results.folder}")
