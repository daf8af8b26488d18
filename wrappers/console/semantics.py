"""`margent semantics` and `margent neighbours`"""

import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import numpy as np
import typer

from ...modules.formats import Options, read_documents
from ...modules.formats.files.listing import input_files
from ...modules.formats.files.output import replacing
from ...modules.formats.files.sources import HEAD_BYTES
from ...pipeline import Document, MargentError, Pipeline
from ...pipeline.errors import unknown
from ...pipeline.extras import import_extra
from ...pipeline.parameters import split_list
from ..application import REGISTRY
from .arguments import MAX_UNPACKED_MIB, Encoding, InputFormat, MaxUnpacked, TextColumn, format_options, pairs
from .terminal import counted, printable, progress_bar, report_notes, say

Method = Literal["hal", "coals", "ri", "beagle", "pp", "ppmi", "lda"]


def semantics(
    method: Annotated[Method, typer.Argument(metavar="METHOD", help="hal, coals, ri, beagle, pp, ppmi or lda.")],
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Files or folders of raw text.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Such as hal.safetensors.")],
    language: Annotated[str, typer.Option(metavar="CODE", help="For the tokenizer and the stemmer.")] = "en",
    clusters: Annotated[str, typer.Option(metavar="SIZES", help="How many clusters.")] = "100 500 1000 5000",
    dimensions: Annotated[int, typer.Option(min=0, max=1024, help="Of the saved vectors; 0 saves none.")] = 100,
    svd: Annotated[bool, typer.Option("--svd", help="Cluster those vectors instead of the full rows.")] = False,
    window: Annotated[int | None, typer.Option(min=1, max=20, help="Words each side. By default the method's.")] = None,
    columns: Annotated[int | None, typer.Option(min=2, help="Of the full rows. By default the method's.")] = None,
    topics: Annotated[int, typer.Option(min=2, max=2000, help="For lda.")] = 50,
    iterations: Annotated[int, typer.Option(min=1, help="For lda.")] = 1000,
    stems: Annotated[bool, typer.Option("--stems", help="Learn about stems; each word gets its stem's.")] = False,
    stemmer: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="A parameter of the stemmer.")] = None,
    keep_case: Annotated[bool, typer.Option("--keep-case", help="Tell 'Apple' from 'apple'.")] = False,
    min_count: Annotated[int, typer.Option(min=1, help="Rarer words are left out.")] = 5,
    max_words: Annotated[int, typer.Option(min=2, max=2_000_000, help="The most frequent are kept.")] = 100_000,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    input_format: InputFormat = None,
    encoding: Encoding = None,
    text_column: TextColumn = None,
    max_unpacked: MaxUnpacked = MAX_UNPACKED_MIB,
) -> None:
    """Learn word vectors and clusters, or topics, from raw text."""
    from ...modules.semantics.building import build_space, build_topics
    from ...modules.semantics.word_stream import WordStream

    started, sizes = time.perf_counter(), split_list(clusters)
    if not all(size.isdecimal() and int(size) > 0 for size in sizes):
        raise MargentError(f"--clusters {clusters}: expected whole numbers, such as '100 1000'")
    if svd and not dimensions:
        raise MargentError("--svd needs --dimensions of at least 1")
    if method == "lda" or dimensions:  # Now, rather than after the reading.
        import_extra("tomotopy" if method == "lda" else "sklearn", "scikit-learn tomotopy", f"semantics {method}")
    segmenters = Pipeline([REGISTRY.module(name)(language=language) for name in ("tokenizer", "sentence-splitter")])
    stemming = {"language": language} | pairs("--stemmer", stemmer)
    stem_finder = REGISTRY.module("stemmer")(**stemming) if stems or stemmer else None
    options, files = format_options(encoding, "", text_column, None, max_unpacked), input_files(inputs)
    with replacing(output, files) as target, TemporaryDirectory() as folder, progress_bar() as progress:
        docs = counted(map(segmenters.process, _documents(files, input_format, options)), "Documents", progress)
        stream = WordStream(docs, not keep_case, min_count, max_words, stem_finder)
        if method == "lda":
            space = build_topics(stream, topics, iterations, seed, progress)
        else:
            settings = {name: value for name, value in (("window", window), ("columns", columns)) if value}
            space = build_space(stream, method, list(map(int, sizes)), dimensions, svd, seed, progress, **settings)
        space.save(saved := Path(folder, "space"))
        with saved.open("rb") as content:
            shutil.copyfileobj(content, target)
    report_notes(options.notes)
    seconds = time.perf_counter() - started
    say(f"Learned {len(space.words):,} words from {space.counts.sum():,} tokens in {seconds:.1f} s. Saved to {output}")


def _documents(files: list[Path], format: str | None, options: Options) -> Iterator[Document]:
    """A large text file is a collection, and is read a paragraph at a time."""

    def is_collection(file: Path) -> bool:
        return format is None and ".txt" in file.name.lower() and file.stat().st_size > HEAD_BYTES // 4

    yield from read_documents([file for file in files if is_collection(file)], "paragraphs", options)
    yield from read_documents([file for file in files if not is_collection(file)], format, options)


def neighbours(
    file: Annotated[Path, typer.Argument(metavar="SPACE", help="From margent semantics, or word2vec text.")],
    words: Annotated[list[str], typer.Argument(metavar="WORD...")],
    count: Annotated[int, typer.Option(min=1, help="Words to show of each kind.")] = 10,
) -> None:
    """Show the words nearest to a word, and the most frequent ones in each of its clusters."""
    from ...modules.semantics.space import Space

    space = Space.load(file)
    for word in words:
        if (row := space.row(word)) is None:
            message = unknown("word", word, space.words[:50_000])
            raise MargentError(message if "; did you mean" in message else message.partition(";")[0], file)
        facts = [f"{space.counts[row]:,} times"] if space.counts[row] else []
        if space.capitalised is not None and not np.isnan(space.capitalised[row]):
            facts.append(f"{space.capitalised[row]:.0%} capitalised")
        lines = [space.words[row] + (f" ({', '.join(facts)})" if facts else "")]
        if nearest := space.neighbours(row, count):
            lines.append("  nearest: " + ", ".join(f"{space.words[other]} {cosine:.2f}" for other, cosine in nearest))
        for name, numbers in space.clusters.items():
            if numbers[row] >= 0:
                members = np.flatnonzero(numbers == numbers[row])
                shown = " ".join(space.words[member] for member in members[:count].tolist())
                lines.append(f"  cluster {numbers[row]} of {name} ({len(members):,} words): {shown}")
        print(printable("\n".join(lines)))
