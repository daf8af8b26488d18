"""`margent bootstrap`"""

import time
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from ...modules.formats import read_documents
from ...modules.formats.corpus import read_corpus
from .arguments import Encoding, InputFormat, PipelineName, Settings, TextColumn, format_options, load_application
from .terminal import progress_bar, report_notes, say


def bootstrap(
    pipeline: PipelineName,
    texts: Annotated[list[Path], typer.Argument(metavar="TEXT...", help="Files or folders of unlabelled text.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="It is then itself a PIPELINE.")],
    seeds: Annotated[Path | None, typer.Option(metavar="CSV", help="Known names: the columns name and type.")] = None,
    corpus: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="A small corpus with gold entities.")
    ] = None,
    settings: Settings = None,
    input_format: InputFormat = None,
    encoding: Encoding = None,
    text_column: TextColumn = None,
) -> None:
    """Train a recogniser on unlabelled text, starting from seed names or a small corpus."""
    from ..application import bootstrapping

    started, options = time.perf_counter(), format_options(encoding, "", text_column)
    app = load_application(pipeline, settings, "existing")
    names, gold = bootstrapping.read_seeds(seeds) if seeds else {}, read_corpus(corpus or [], None, options)
    counts: Counter[str] = Counter()
    with progress_bar() as progress:
        docs = read_documents(texts, input_format, options)
        bootstrapping.bootstrap(app, docs, output, seeds=names, corpus=gold, progress=progress, counts=counts)
    report_notes(options.notes)
    sizes = f"{counts['sentences']:,} sentences with {counts['entities']:,} entities, mostly model-labelled"
    say(f"Trained on {sizes}, in {time.perf_counter() - started:.1f} s. Saved to {output}")
