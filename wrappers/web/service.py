"""The served pipelines, and the steps that every protocol shares."""

import time
from collections.abc import Callable, Iterator, Sequence
from io import BytesIO
from zipfile import ZipFile

from msgspec import Struct

from ...modules.formats import Options
from ...modules.formats.files.sources import TooLarge
from ...modules.formats.reading import read_upload
from ...pipeline import Document, DocumentError, InputError, MargentError, Module, PipelineError
from ...pipeline.errors import unknown
from ..application import Application
from ..application.selection import check_types
from .exchange import Refusal, Reply, Upload
from .limits import Limits
from .metrics import Metrics

DOCUMENT_COST = 200
"""A document's fixed cost, in characters of text."""

_WARM_UP_TEXT = "On 3 May 2021 Dr. Ada Lovelace of Acme Ltd. paid $5 in Prague, 10% less. Lovelace wasn't there long. "


class Served:
    """A warm pipeline, with a running estimate of its speed."""

    def __init__(self, app: Application, metrics: Metrics) -> None:
        self.app = app
        self.name = app.pipeline.name
        self.steps = [(step.name, step.module) for step in app.pipeline.walk() if isinstance(step.module, Module)]
        self.types = sorted(app.pipeline.written_types())
        # The user's own modules may wait for a network or a disk at any time.
        self.is_predictable = app.pipeline.is_built_in
        self.count_characters = metrics.characters.labels(self.name).inc
        app.annotate(_WARM_UP_TEXT)
        started = time.thread_time()
        app.annotate(_WARM_UP_TEXT)
        self.seconds_per_character = (time.thread_time() - started) / (len(_WARM_UP_TEXT) + DOCUMENT_COST)

    def check_types(self, types: Sequence[str], docs: Sequence[Document]) -> None:
        known = {*self.types, *(layer.type for doc in docs for name in doc.set_names for layer in doc.layers(name))}
        try:
            check_types(types, known, "*" in known)
        except InputError as error:
            raise Refusal(400, error.cause) from None


class Job(Struct):
    """The costly part of a request."""

    served: Served
    run: Callable[[], Reply]
    size: int
    """About how many characters it annotates."""
    is_predictable: bool = True
    """Whether its time follows from its size, which it does not with files and their formats."""


class Service:
    def __init__(self, apps: Sequence[Application], limits: Limits) -> None:
        names = [app.pipeline.name for app in apps]
        if not apps:
            raise PipelineError("there is no pipeline to serve")
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise PipelineError(f"two pipelines are called '{twice}'; give one another name: <pipeline name=\"...\">")
        self.limits = limits
        self.metrics = Metrics()
        self.pipelines = {app.pipeline.name: Served(app, self.metrics) for app in apps}
        self.default = self.pipelines[names[0]]

    def pipeline(self, name: str | None, status_if_unknown: int = 404) -> Served:
        """Only ever a loaded one: a request's words never reach the file system."""
        if not name:
            return self.default
        if name not in self.pipelines:
            raise Refusal(status_if_unknown, unknown("pipeline", name[:100], self.pipelines))
        return self.pipelines[name]

    def check_amount(self, documents: int, characters: int) -> None:
        if documents > self.limits.documents:
            raise Refusal(413, f"the request holds more than {self.limits.documents:,} documents; split it")
        if characters > self.limits.characters:
            raise Refusal(413, f"the request holds more than {self.limits.characters:,} characters of text; split it")

    def read(self, uploads: Sequence[Upload], format: str | None, options: Options) -> list[Document]:
        """Stops reading as soon as a limit is passed."""
        docs, characters = [], 0
        for upload in _kept_together(uploads):
            for doc in self._documents_in(upload, format, options):
                docs.append(doc)
                characters += len(doc.text)
                self.check_amount(len(docs), characters)
        return docs

    def annotate(self, served: Served, doc: Document) -> Document:
        self.check_amount(1, len(doc.text))
        served.count_characters(len(doc.text))
        try:
            return served.app.annotate(doc)
        except (InputError, DocumentError) as error:
            raise Refusal(400, error.cause) from None  # Its place may be one of the server's files.

    def _documents_in(self, upload: Upload, format: str | None, options: Options) -> Iterator[Document]:
        name = upload.base_name
        try:
            yield from read_upload(name, BytesIO(upload.content), format, options, self.limits.body_bytes)
        except MargentError as error:
            raise Refusal(413 if isinstance(error, TooLarge) else 400, str(error)) from None
        except Exception as error:  # The parsers of other libraries fail on damaged files in many ways.
            raise Refusal(400, f"{name}: it is damaged or in another format ({type(error).__name__})") from None


def _kept_together(uploads: Sequence[Upload]) -> Sequence[Upload]:
    """brat keeps a document in two files, which its reader finds side by side in an archive."""
    names = {upload.base_name for upload in uploads}
    if not (1 < len(names) == len(uploads) and any(name.lower().endswith(".ann") for name in names)):
        return uploads
    with ZipFile(packed := BytesIO(), "w") as archive:
        for upload in uploads:
            archive.writestr(upload.base_name, upload.content)
    return [Upload("file", "upload.zip", packed.getvalue())]
