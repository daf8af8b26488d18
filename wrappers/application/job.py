"""A batch run: from files to an output, on any workers, resumable."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from ...modules.formats import Format, destination, format_for_output
from ...modules.formats.destination import Part
from ...modules.formats.files.listing import Listing, with_siblings
from ...modules.formats.files.output import Inputs
from ...modules.formats.files.sources import check_encoding
from ...modules.formats.pieces import Cutting, Item
from ...pipeline import Document, InputError, Module, OutputError, Pipeline
from ...pipeline.module import Progress
from ...pipeline.pipeline import Profile
from .annotator import Annotator
from .batches import Task, isolate, process
from .executors import Workers
from .journal import Done, Journal
from .selection import check_types

_OFFICE_EXTENSIONS = (".xlsx", ".xls", ".ods", ".docx", ".doc", ".pdf")


@dataclass
class Summary:
    documents: int = 0
    """How many are in the output."""
    failures: int = 0
    """Documents and files that are not."""
    resumed: int = 0
    """How many of the documents an earlier run had done."""
    notes: Counter[str] = field(default_factory=Counter)
    profile: Profile | None = None


class _NothingDone(Exception):
    """Keeps an earlier output as it was."""


@dataclass
class Job:
    app: Annotator
    files: Listing
    writer: Format
    output_format: str
    input_format: str | None = None
    docs: Iterable[Document] = ()
    on_failure: Callable[[str], None] = lambda _: None
    progress: Progress = lambda *_: None
    profile: bool = False
    types: tuple[str, ...] = ()

    def run(self, output: str | Path | BinaryIO, workers: Workers, resume: bool = False) -> Summary:
        self.app.pipeline.require_trained()
        self._check_types()
        check_encoding(self.writer.options.encoding or "utf-8")
        self._summary = Summary(
            notes=self.writer.options.notes, profile=Profile(self.app.pipeline) if self.profile else None
        )
        concatenates = type(self.writer).write is Format.write
        try:
            if isinstance(output, str | Path) and not destination.is_device(output):
                self._run_with_journal(output, workers, resume, concatenates)
            elif resume:
                raise OutputError("only a run that writes to a file or folder (-o) can be resumed")
            elif isinstance(output, str | Path):
                destination.save(self._parts(workers, None, False), self.writer, self.output_format, output, Inputs())
            else:
                parts = self._parts(workers, None, concatenates)
                destination.send((part.encoded for part in parts), self.writer, self.output_format, output)
        except _NothingDone:
            if not self._summary.failures:
                raise InputError("the input holds no documents") from None
        return self._summary

    def _check_types(self) -> None:
        pipeline = self.app.pipeline
        renamed = (step.module.given.get("to-type") or "*" for step in pipeline.walk())
        known = {*pipeline.written_types(), *pipeline.expects, *renamed}
        check_types(self.types, known, may_be_others=not pipeline.is_built_in)

    def _run_with_journal(self, output: str | Path, workers: Workers, resume: bool, concatenates: bool) -> None:
        from ...pipeline.fingerprint import fingerprint, steps_fingerprint

        inputs, kind = Inputs(with_siblings(self.files)), destination.kind_of(output, self.writer)
        inputs.protect(Path(output))
        joins = concatenates and kind in ("file", "compressed")
        options = replace(self.writer.options, notes=Counter(), max_unpacked=0)
        made_by = fingerprint(
            steps_fingerprint(self.app.pipeline.steps), options, self.input_format, self.output_format, *self.types
        )
        journal, target = None, Path(output).resolve()
        was_there = target.exists()
        try:
            journal = Journal(target, kind == "folder", made_by, resume)
            if journal.was_there and not resume:
                self._summary.notes["runs that broke off and were started again, as --resume was not given"] += 1
            parts = self._parts(workers, journal, joins)
            if joins and kind == "file":
                deque(parts, 0)
                journal.become_output()
            else:
                destination.save(parts, self.writer, self.output_format, output, inputs)
            journal.discard()
        except BaseException as caught:
            error = (
                OutputError(f"cannot write: {caught.strerror or caught}", output)
                if isinstance(caught, OSError)
                else caught
            )
            if journal and journal.batches and not isinstance(error, _NothingDone | destination.NotOneDocument):
                journal.close()
                if "--resume" not in str(error):
                    error.add_note("the same command with --resume goes on from here")
            elif journal:
                journal.discard()
                if kind == "folder" and not was_there and not any(target.iterdir()):
                    target.rmdir()
            raise error from (None if error is caught else caught)

    def _parts(self, workers: Workers, journal: Journal | None, joins: bool) -> Iterator[Part]:
        summary = self._summary
        cutting = Cutting(self.input_format, self.writer.options, lambda error: self._fail(str(error)))
        batches = cutting.batches(self.files, self.docs)

        def earlier() -> Iterator[Done]:
            for done in journal.replay(checksum for checksum, _ in batches) if journal else ():
                summary.resumed += done.documents
                yield done

        for done in chain(earlier(), self._new(batches, workers, journal, joins)):
            summary.documents += done.documents
            summary.notes.update(done.notes)
            for failure in done.failures:
                self._fail(failure)
            if summary.profile and done.profile:
                summary.profile.add(done.profile)
            self.progress("Documents", summary.documents, 0)
            yield from done.parts
        if not summary.documents:
            raise _NothingDone

    def _new(
        self, batches: Iterator[tuple[int, list[Item]]], workers: Workers, journal: Journal | None, joins: bool
    ) -> Iterator[Done]:
        shared = workers.share(
            Task(workers.packed(self.app), self.input_format, self.writer, joins, self.profile, self.types)
        )
        checksums: deque[int] = deque()
        if not workers.is_remote and (workers.size > 1 or self.profile):
            _warm_up(self.app.pipeline)

        def noted() -> Iterator[list[Item]]:
            for checksum, batch in batches:
                checksums.append(checksum)
                yield batch

        for done in workers.each(partial(process, shared), noted(), partial(isolate, workers, shared)):
            checksum = checksums.popleft()
            if journal:
                journal.record(checksum, done)
            yield done

    def _fail(self, message: str) -> None:
        self._summary.failures += 1
        self.on_failure(message)


def output_format_of(output: str | Path | None, named: str | None) -> str:
    if format := named or (output and format_for_output(Path(output))):
        return format
    if output and (extension := Path(output).suffix.lower()) in _OFFICE_EXTENSIONS:
        raise OutputError(f"{extension} cannot be written; a spreadsheet opens .csv, and a browser .html", output)
    return "jsonl"


def _warm_up(pipeline: Pipeline) -> None:
    """Compiles or loads the kernels once rather than in each worker. A user's module never sees this document."""
    doc = Document("Dr. Ada Lovelace paid $5 in Prague.")
    with suppress(Exception):  # A real document will meet the same fault, and have it reported.
        for step in pipeline.steps:
            if isinstance(step.module, Module) and step.is_built_in:
                doc = step.module.run(doc)
