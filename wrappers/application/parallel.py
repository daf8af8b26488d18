"""Annotates and encodes documents, in this process or in several."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from functools import partial
from typing import Any

from ...modules.formats import Format
from ...modules.formats.corpus import count_losses
from ...pipeline import Document
from .application import Application

_BATCH_CHARACTERS = 500_000
_Encoded = tuple[list[Any], Counter[str]]
_job: tuple[Application, Format]
"""Set in each worker process."""


def encode_all(app: Application, docs: Iterable[Document], writer: Format, workers: int = 1) -> Iterator[Any]:
    """Each document's part of the output, lazily and in order."""
    if workers == 1:
        annotated = app.annotate_all(docs)
        # A format that keeps the entities' features is a report of them, from which nobody expects the rest.
        is_report = {"entity features", "document features"}.issubset(writer.holds or ())
        yield from map(writer.encode if is_report else partial(_encode_counting, writer), annotated)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    running: deque[Future[_Encoded]] = deque()

    def oldest() -> list[Any]:
        parts, notes = running.popleft().result()
        writer.options.notes.update(notes)
        return parts

    with ProcessPoolExecutor(workers, get_context("spawn"), _start, (app, writer)) as pool:
        for batch in _batches(docs):
            running.append(pool.submit(_encode, batch))
            if len(running) > 2 * workers:
                yield from oldest()
        while running:
            yield from oldest()


def _encode_counting(writer: Format, doc: Document) -> Any:
    count_losses(doc, writer, writer.options.notes, with_segments=False)
    return writer.encode(doc)


def _batches(docs: Iterable[Document]) -> Iterator[list[Document]]:
    batch, size = [], 0
    for doc in docs:
        batch.append(doc)
        size += len(doc.text) + 100
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _start(app: Application, writer: Format) -> None:
    global _job
    _job = app, writer


def _encode(docs: list[Document]) -> _Encoded:
    app, writer = _job
    writer.options.notes.clear()
    return list(encode_all(app, docs, writer)), writer.options.notes.copy()
