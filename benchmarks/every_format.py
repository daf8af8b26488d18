"""Each reader and writer, from and to files, on what the bundled pipelines find."""

import shutil
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import count
from pathlib import Path

from margent.modules.formats import FORMATS, make_format, read_documents, write_documents
from margent.modules.formats.base import Options
from margent.modules.formats.catalogue import extension_of
from margent.pipeline import Document
from margent.wrappers import Application

from .format_inputs import MAKERS
from .format_peers import READING, WRITING, Peer
from .harness import SCRATCH, Job, count_tokens, report
from .matrix import System, chosen, measure, report_matrix
from .samples import PIPELINES, Batch, samples

READERS = [name for name, entry in FORMATS.items() if entry.reads]
WRITERS = [name for name, entry in FORMATS.items() if entry.writes]
_PATIENCE = 0.08
_FOLDER, _numbers = SCRATCH / "formats", count()
_application = cache(lambda language: Application.load(PIPELINES[language]))


@cache
def annotated(language: str, batch: Batch) -> list[Document]:
    return [_application(language).annotate(Document(text, f"text-{at}")) for at, text in enumerate(batch)]


def _new_folder() -> Path:
    (folder := _FOLDER / str(next(_numbers))).mkdir(parents=True)
    return folder


def _output(name: str, folder: Path) -> str:
    if make_format(name, Options(), writing=True).file_per_document:
        return f"{folder}/"
    return f"{folder}/out{extension_of(name)}"


def make_input(name: str, docs: list[Document], folder: Path) -> list[Path]:
    """Files that the reader takes: by our own writer, unless that writes something else."""
    if name in MAKERS:
        MAKERS[name](docs, folder)
    else:
        write_documents(docs, _output(name, folder), name)
    return sorted(folder.iterdir())


def _peer_files(peer: Peer, own: Callable[[], list[Path]], docs: list[Document]) -> list[Path]:
    return make_input(peer.source, docs, _new_folder()) if peer.source else own()


def _reading(name: str, language: str) -> Iterator[System]:
    files = cache(lambda batch: make_input(name, annotated(language, batch), _new_folder()))
    yield lambda batch: partial(lambda own: list(read_documents(own, name)), files(batch))

    def theirs(batch: Batch) -> Job:
        own = _peer_files(peer, partial(files, batch), annotated(language, batch))
        return lambda: list(map(peer.load, own))

    if peer := READING.get(name):
        yield theirs


def _writing(name: str, language: str) -> Iterator[System]:
    def ours(batch: Batch, folder: Path | None = None) -> Job:
        return partial(write_documents, annotated(language, batch), _output(name, folder or _new_folder()), name)

    def written(batch: Batch) -> list[Path]:
        ours(batch, folder := _new_folder())()
        return sorted(folder.iterdir())

    def theirs(batch: Batch) -> Job:
        own, folder = _peer_files(peer, partial(written, batch), annotated(language, batch)), _new_folder()
        loaded = [(peer.load(file), folder / file.name) for file in own]
        return lambda: [peer.save(*pair) for pair in loaded]

    yield ours
    if peer := WRITING.get(name):
        yield theirs


def run(*only: str) -> None:
    for kind, names, systems, peers in (("Reader", READERS, _reading, READING), ("Writer", WRITERS, _writing, WRITING)):
        for name, languages in chosen(names, only):
            results = {own: measure(own, [*systems(name, own)], _PATIENCE) for own in languages}
            report_matrix(kind, f"`{name}`", peers[name].name if name in peers else "", results)
            shutil.rmtree(_FOLDER)
    if not only:
        docs = annotated("en", batch := samples("en")["corpus"][0])
        sizes = (make_input(name, docs, _new_folder())[0].stat().st_size for name in ("binary", "spacy"))
        ours, theirs = (f"{size / count_tokens(batch):.1f}" for size in sizes)
        report("Size of the binary form", f"{ours} bytes a token", f"DocBin {theirs}")
