"""Through `Application`, the console and the web service, by the clock: the bundled pipelines beside NameTag
behind the same kind of interface, and then every module, reader and writer."""

import sys
import time
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

from margent.modules import BUILT_IN
from margent.wrappers import Application

from . import nametag_peer
from .every_format import READERS, WRITERS, annotated, make_input
from .every_module import can_run, pipeline_file
from .harness import MARGENT, SCRATCH, Job, command, count_tokens, print_row
from .matrix import SIZES, Cell, System, chosen, measure, short
from .module_peers import nametag_model
from .samples import PIPELINES, Batch, articles, samples
from .web import PEER, Server, post, request_body, serving


def _seconds(job: Job) -> float:
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def _paragraphs(texts: Batch | list[str]) -> Path:
    (file := SCRATCH / "paragraphs.txt").write_text("\n\n".join(texts), encoding="utf-8")
    return file


def _each(function: Callable[[str], object]) -> System:
    return lambda batch: lambda: [*map(function, batch)]


def _application(language: str) -> dict[str, Cell]:
    app, peer = Application.load(PIPELINES[language]), nametag_peer.NameTag(nametag_model(language))
    return measure(
        language, [_each(lambda text: app.annotate(text).entities), _each(peer.entities)], 3, time.perf_counter
    )


def _console(language: str) -> dict[str, Cell]:
    """A process for each figure, so the corpus is the whole half million tokens."""
    cells = {}
    for size in SIZES:
        texts = articles(language) if size == "corpus" else samples(language)[size][0]
        file = _paragraphs(texts)
        ours = _seconds(command(*MARGENT, "run", PIPELINES[language], file, "--from", "paragraphs"))
        theirs = _seconds(command(sys.executable, nametag_peer.__file__, nametag_model(language), file))
        cells[size] = Cell(ours, count_tokens(texts) / ours, theirs / ours)
    return cells


def _web(language: str) -> dict[str, Cell]:
    """One request at a time, with the client's own work. The corpus goes in batches."""

    def client(server: Server) -> System:
        connection = HTTPConnection("127.0.0.1", server.port)
        return lambda batch: partial(post, connection, request_body(*batch))

    with (
        serving(*MARGENT, "serve", PIPELINES[language], "--port") as ours,
        serving(*PEER, nametag_model(language)) as theirs,
    ):
        return measure(language, [client(ours), client(theirs)], 3, time.perf_counter)


def _bundled(languages: list[str]) -> None:
    for interface, cells_of in (("`Application`", _application), ("Web service", _web), ("Console", _console)):
        for language in languages:
            sentence, article, corpus = map(cells_of(language).__getitem__, SIZES)
            print_row(
                {
                    "Interface": interface,
                    "Pipeline": f"`{PIPELINES[language]}`",
                    "Sentence, ms": short(sentence.seconds_a_batch * 1e3),
                    "Article, ms": short(article.seconds_a_batch * 1e3),
                    "Corpus, M tokens/s": short(corpus.tokens_a_second / 1e6),
                    "Ratios to NameTag": " / ".join(short(cell.ratio or 0) for cell in (sentence, article, corpus)),
                }
            )


def _packed(name: str, batch: Batch) -> Path:
    (folder := SCRATCH / f"input-{name}").mkdir()
    if len(files := make_input(name, annotated("en", batch), folder)) == 1:
        return files[0]
    with zipfile.ZipFile(folder.with_suffix(".zip"), "w") as archive:
        for file in files:
            archive.write(file, file.name)
    return folder.with_suffix(".zip")


def _jobs(kind: str, batch: Batch, modules: dict[str, Path]) -> Iterator[tuple[str, object, Path, str, str]]:
    """Each one's name, pipeline, input, and the formats of its input and output."""
    if kind == "Modules":
        return ((name, file, _paragraphs(batch), "paragraphs", "jsonl") for name, file in modules.items())
    if kind == "Readers":
        return ((name, "english", _packed(name, batch), name, "jsonl") for name in READERS)
    return ((name, "english", _paragraphs(batch), "paragraphs", name) for name in WRITERS)


def _everything() -> None:
    """Each runs once, from a file of English text to output, with the modules that it needs or with `english`."""
    batch, modules = samples("en")["corpus"][0], {name: pipeline_file(name, "en") for name in filter(can_run, BUILT_IN)}
    with serving(*MARGENT, "serve", "english", *map(str, modules.values()), "--port") as server:
        for kind in ("Modules", "Readers", "Writers"):
            times: dict[str, dict[str, float]] = {"`Application.run`": {}, "Web service": {}, "Console": {}}
            for name, pipeline, file, reader, writer in _jobs(kind, batch, modules):
                output, served = f"{SCRATCH}/output-{kind}-{name}", name if kind == "Modules" else pipeline
                query = urlencode({"pipeline": served, "from": reader, "format": writer, "name": file.name})
                app = Application.load(pipeline)
                app.annotate(samples("en")["article"][0][0])
                jobs = (
                    partial(app.run, file, f"{output}/", input_format=reader, output_format=writer),
                    partial(post, HTTPConnection("127.0.0.1", server.port), file.read_bytes(), query),
                    command(*MARGENT, "run", pipeline, file, "--from", reader, "--to", writer, "-o", f"{output}-2/"),
                )
                for own, job in zip(times.values(), jobs, strict=True):
                    own[name] = _seconds(job) * 1e3
            row = {f"{count_tokens(batch):,} tokens, ms: median and slowest": f"{len(own)} {kind.lower()}"}
            print_row(row | {interface: _median_and_slowest(own) for interface, own in times.items()})


def _median_and_slowest(times: dict[str, float]) -> str:
    slowest = max(times, key=times.__getitem__)
    return f"{short(median(times.values()))}; `{slowest}` {short(times[slowest])}"


def run(*only: str) -> None:
    for part, languages in chosen(("bundled", "everything"), only):
        _bundled(languages) if part == "bundled" else _everything()
