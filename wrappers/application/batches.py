"""What a worker does with a batch of input: read, annotate and encode. A failure stays with its document."""

from collections import Counter
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from time import perf_counter
from typing import Any

from ...modules.formats import Format
from ...modules.formats.corpus import count_losses, recognised_types, set_aside
from ...modules.formats.destination import Part
from ...modules.formats.pieces import Item, Parsed, PieceReading
from ...pipeline import Document, MargentError
from ...pipeline.errors import described
from ...pipeline.pipeline import Profile
from .annotator import Annotator, annotate_document
from .executors import Shared, WorkerDied, Workers
from .journal import Done
from .selection import keep_types

_SUPPORTING = ("Token", "SpaceToken", "Sentence", "Split")


@dataclass
class Task:
    app: Annotator
    input_format: str | None
    writer: Format
    joins: bool
    """Whether a batch's documents may be written as one run of bytes."""
    profiles: bool
    types: tuple[str, ...]


def process(shared: Shared[Task], batch: list[Item]) -> Done:
    task = shared.value
    pipeline, writer, done = task.app.pipeline, copy(task.writer), Done()
    writer.options = replace(writer.options, notes=done.notes)
    reading = PieceReading(task.input_format, writer.options, lambda error: done.failures.append(str(error)))
    foreign, profile = recognised_types(pipeline), Profile(pipeline) if task.profiles else None
    # A format that keeps the entities' features is a report of them, from which nobody expects the rest.
    is_report = {"entity features", "document features"}.issubset(writer.holds or ())
    has_own_code = not pipeline.is_built_in
    started, writing = perf_counter(), 0.0
    for item in batch:
        for origin, doc in reading.read(item):
            name = doc.name
            try:
                if doc.next_id:
                    set_aside(doc, foreign, done.notes)
                doc = annotate_document(pipeline, doc, profile)
                annotated = perf_counter()
                if task.types:
                    keep_types(doc, task.types, writer)
                if not is_report:
                    count_losses(doc, writer, done.notes, with_segments=False)
                elif has_own_code or not doc.entity_types:
                    _count_unseen(doc, done.notes)
                encoded = writer.encode(doc)
                done.parts.append(encoded if task.joins else Part(origin, name, encoded))
                writing += perf_counter() - annotated
            except Exception as error:
                done.failures.append(failure_message(name or origin, error))
    done.documents, done.profile = len(done.parts), profile
    if task.joins:
        encoded: Any = done.parts
        done.parts = [Part("", "", b"".join(encoded))] if encoded else []
    if profile:
        profile.reading, profile.writing = perf_counter() - started - writing - sum(profile.seconds), writing
    return done


def _count_unseen(doc: Document, notes: Counter[str]) -> None:
    """Or a new module or grammar would seem to have found nothing."""
    for layer in doc.layers():
        if layer.type not in doc.entity_types and layer.type not in _SUPPORTING:
            notes[f"{layer.type} annotations left out as they are not entities (--types shows them)"] += len(layer)


def failure_message(name: str, error: Exception) -> str:
    cause = error.cause if isinstance(error, MargentError) and error.file == name else described(error)
    module = getattr(error, "margent_step", None)
    return f"{name or 'the text'}: {f'<{module}>' if module else 'writing'} failed: {cause}"


def isolate(workers: Workers, shared: Shared[Task], batch: list[Item], death: WorkerDied) -> Done:
    """Goes through a batch that kills workers in smaller and smaller parts, so that only the guilty document fails."""
    done, first = Done(), batch[0]
    if len(batch) == 1:
        if isinstance(first, Parsed):
            return Done(failures=[f"{first.doc.name}: {death}"])
        try:
            batch, done = workers.submit(_parse, shared, first).result()
        except WorkerDied:
            return Done(failures=[f"{first.name}: reading failed: {death}"])
    for part in workers.bisected(
        partial(process, shared), [[item] for item in batch], partial(isolate, workers, shared)
    ):
        done.add(part)
    return done


def _parse(shared: Shared[Task], item: Item) -> tuple[list[Item], Done]:
    task, done = shared.value, Done()
    options = replace(task.writer.options, notes=done.notes)
    reading = PieceReading(task.input_format, options, lambda error: done.failures.append(str(error)))
    return list(map(Parsed._make, reading.read(item))), done
