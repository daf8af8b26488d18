"""`margent train` and `margent evaluate`"""

import json
import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ...modules.formats.corpus import read_corpus
from ...modules.formats.files.listing import input_files, with_siblings
from ...modules.formats.files.output import Inputs, replacing
from .arguments import (
    MAX_UNPACKED_MIB,
    ClusterAddress,
    Columns,
    Encoding,
    EntitySet,
    InputFormat,
    MaxUnpacked,
    PipelineName,
    Settings,
    TextColumn,
    WorkerCount,
    format_options,
    load_application,
    pairs,
)
from .terminal import counted, printable, progress_bar, report_notes, say

if TYPE_CHECKING:
    from ...modules.evaluation.scoring import Evaluation

Corpora = Annotated[list[Path], typer.Argument(metavar="CORPUS...", help="Files or folders with gold entities.")]
LabelMapping = Annotated[
    list[str] | None, typer.Option("--map", metavar="TYPE=NEW", help="Renames an entity type; TYPE= drops it.")
]
_SIZES = ("documents", "sentences", "tokens", "entities")


def train(
    pipeline: PipelineName,
    corpora: Corpora,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="It is then itself a PIPELINE.")],
    dev: Annotated[list[Path] | None, typer.Option(metavar="CORPUS", help="Score the result on this.")] = None,
    settings: Settings = None,
    mapping: LabelMapping = None,
    retrain: Annotated[bool, typer.Option("--retrain", help="Also fit the modules that have a model.")] = False,
    input_format: InputFormat = None,
    encoding: Encoding = None,
    columns: Columns = "",
    text_column: TextColumn = None,
    entity_set: EntitySet = None,
    max_unpacked: MaxUnpacked = MAX_UNPACKED_MIB,
) -> None:
    """Fit the modules that have no model, and save the pipeline as a folder."""
    started, labels = time.perf_counter(), pairs("--map", mapping)
    options = format_options(encoding, columns, text_column, entity_set, max_unpacked)
    app = load_application(pipeline, settings, "none" if retrain else "existing")
    held_out = list(read_corpus(dev or [], input_format, options))  # A mistake here should not cost the training.
    counts: Counter[str] = Counter()
    with progress_bar() as progress:
        docs = read_corpus(corpora, input_format, options)
        trained = app.train(docs, output, labels=labels, progress=progress, counts=counts)
    sizes = ", ".join(f"{counts.pop(name):,} {name}" for name in _SIZES if name in counts)
    report_notes(options.notes + counts)
    say(f"Trained on {sizes} in {time.perf_counter() - started:.1f} s. Saved to {output}")
    if held_out:
        print(_table(trained.evaluate(held_out, labels=labels)))


def evaluate(
    pipeline: PipelineName,
    corpora: Corpora,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")] = False,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Saves a page with every mistake; only the scores if .json or .txt."),
    ] = None,
    metrics: Annotated[
        list[str] | None,
        typer.Option("--metric", metavar="NAME", help="Such as strict, lenient, muc, ace, word, diff, or all."),
    ] = None,
    given: Annotated[
        Literal["text", "tokens", "entities"], typer.Option(help="What the pipeline gets of the corpus.")
    ] = "tokens",
    workers: WorkerCount = 1,
    cluster: ClusterAddress = None,
    settings: Settings = None,
    mapping: LabelMapping = None,
    input_format: InputFormat = None,
    encoding: Encoding = None,
    columns: Columns = "",
    text_column: TextColumn = None,
    entity_set: EntitySet = None,
    max_unpacked: MaxUnpacked = MAX_UNPACKED_MIB,
) -> None:
    """Score a pipeline against gold annotations, by the metrics that fit what it writes and what the corpus holds."""
    options = format_options(encoding, columns, text_column, entity_set, max_unpacked)
    app = load_application(pipeline, settings)
    is_page = report and report.suffix.lower() not in (".json", ".txt")
    if report:
        Inputs(with_siblings(input_files(corpora))).protect(report)
    with progress_bar() as progress:
        docs = counted(read_corpus(corpora, input_format, options), "Documents", progress)
        evaluation = app.evaluate(
            docs,
            labels=pairs("--map", mapping),
            metrics=metrics,
            given=given,
            report=report if is_page else None,
            workers=workers,
            cluster=cluster,
        )
    report_notes(options.notes)
    in_json, in_table = json.dumps(evaluation.as_dict(), indent=2), _table(evaluation)
    print(in_json if as_json else in_table)
    if report and not is_page:
        with replacing(report) as stream:
            stream.write(f"{in_json if report.suffix.lower() == '.json' else in_table}\n".encode())


def _table(evaluation: "Evaluation") -> str:
    from ...modules.evaluation.tables import aligned, score_tables

    parts = list(map(aligned, score_tables(evaluation)))
    if evaluation.unscored:
        parts.append(f"Not scored, as the corpus has none: {', '.join(evaluation.unscored)}")
    return printable("\n\n".join(parts))
