"""The formats by name, the choice among them, and reading."""

import codecs
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from functools import cache, lru_cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from ...pipeline import Document, DocumentError, InputError, MargentError, OutputError
from ...pipeline.errors import unknown
from ...pipeline.extras import missing_extra, require_extra
from .base import Format, Options
from .files.inputs import Opener, is_archive, open_files, open_members
from .files.listing import Listing
from .files.sources import COMPRESSIONS, Allowance, Source, check_encoding, metered


class Entry(NamedTuple):
    reference: str
    extensions: str
    """Of the files that it may read. `*` is any that no format claims."""
    reads: bool = True
    writes: bool = True
    writer: str | None = None
    """Where another class writes."""
    output: str | None = None
    """The extensions that ask for this writer, where that is not just the first of `extensions`."""
    extra: tuple[str, str] | None = None
    """The module and the library, not in the base install, that its writer needs, or without a writer its reader."""

    @property
    def output_extensions(self) -> list[str]:
        return (self.output.split() if self.output else self.extensions.split()[:1]) if self.writes else []


# Where formats share an extension, the first that recognises the file reads it, or else the last.
FORMATS = {
    "binary": Entry("own.binary:Binary", ".margent .txt *"),
    "pdf": Entry("texts.office:Pdf", ".pdf *", writes=False, extra=("pypdfium2", "pypdfium2")),
    "docx": Entry("texts.office:Docx", ".docx *", writes=False),
    "xlsx": Entry("texts.workbook:Workbook", ".xlsx .xlsm", writes=False, extra=("openpyxl", "openpyxl")),
    "mhtml": Entry("texts.html:Mhtml", ".mhtml .mht", writes=False),
    "brat": Entry("editors.brat:Brat", ".ann .txt"),
    "gate-xml": Entry("gate.gate_xml:GateXml", ".xml .txt *"),
    "xmi": Entry("editors.uima:Xmi", ".xmi .xml .txt *", extra=("cassis", "dkpro-cassis")),
    "html": Entry(
        "texts.html:Html", ".html .htm .xhtml .xml .txt *", writer="viewer.page:HtmlPage", output=".html .htm"
    ),
    "cnec-xml": Entry("corpora.cnec:CnecXml", ".xml .txt *"),
    "inline-xml": Entry("corpora.inline_xml:InlineXml", ".xml .tei .txt *"),
    "xml": Entry("corpora.inline_xml:InlineXml", "", writes=False),
    "json": Entry("json_any:AnyJson", ".json .jsonl .ndjson .txt *", writes=False),
    "jsonl": Entry("own.jsonl:Jsonl", "", output=".jsonl .ndjson .json"),
    "label-studio": Entry("editors.label_studio:LabelStudio", "", output=".json"),
    "doccano": Entry("editors.doccano:Doccano", "", output=".jsonl"),
    "bdocjs": Entry("gate.bdocjs:Bdocjs", ".bdocjs .bdocjson"),
    "bdocym": Entry("gate.bdocjs:BdocYaml", ".bdocym", writes=False, extra=("yaml", "PyYAML")),
    "bdocmp": Entry("gate.bdocjs:BdocMessagePack", ".bdocmp", writes=False, extra=("msgpack", "msgpack")),
    "conllu": Entry("corpora.conllu:Conllu", ".conllu .conll .tsv .txt *"),
    "conll": Entry(
        "corpora.conll:Conll", ".conll .conllu .iob .iob2 .bio .tsv .txt *", output=".conll .iob .iob2 .bio"
    ),
    "csv": Entry("texts.delimited:Delimited", ".csv .tsv .tab .txt *", writer="own.tables:Csv", output=".csv"),
    "tsv": Entry("texts.delimited:Delimited", "", writer="own.tables:Tsv", output=".tsv"),
    "entity-summary": Entry("..linking.summary:EntitySummary", "", reads=False, output=".csv"),
    "parquet": Entry("own.tables:Parquet", ".parquet", reads=False),
    "cnec": Entry("corpora.cnec:CnecBrackets", ".cnec .txt *"),
    "text": Entry("texts.text:Text", ".txt *", writes=False),
    "paragraphs": Entry("texts.text:Paragraphs", "", writes=False),
    "lines": Entry("texts.text:Lines", "", writes=False),
}
_MAX_NESTING = 3
_EMPTY = (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

OnError = Callable[[InputError], None]


def make_format(name: str, options: Options, writing: bool = False) -> Format:
    entry = FORMATS.get(name.lower())
    if entry is None or not (entry.writes if writing else entry.reads):
        usable = [known for known, entry in FORMATS.items() if (entry.writes if writing else entry.reads)]
        if entry:
            raise InputError(f"'{name}' can only be {'read' if writing else 'written'}; use: {', '.join(usable)}")
        raise (OutputError if writing else InputError)(unknown(f"{'out' if writing else 'in'}put format", name, usable))
    if writing and entry.extra:
        require_extra(*entry.extra, f"Writing {name}")
    return _format_class((writing and entry.writer) or entry.reference)(options)


@cache
def _format_class(reference: str) -> type[Format]:
    module, name = reference.split(":")
    return getattr(import_module(module if module.startswith(".") else f".{module}", __package__), name)


def extension_of(name: str) -> str:
    """Of the files that a writer makes."""
    return FORMATS[name.lower()].output_extensions[0]


def format_for_output(file: Path) -> str | None:
    """The format that the file's extension asks for."""
    suffix = (file.with_suffix("") if file.suffix.lower() in COMPRESSIONS else file).suffix.lower()
    return next((name for name, entry in FORMATS.items() if suffix in entry.output_extensions), None)


@lru_cache(256)
def _readers_of(extension: str) -> list[str]:
    return [name for name, entry in FORMATS.items() if entry.reads and extension in entry.extensions.split()]


def require_readers(files: Iterable[str], format: str | None) -> None:
    """Fails at the start, and not file by file in a long run, if the names show that an extra is needed."""
    readers = (entry for entry in FORMATS.values() if not entry.writes)
    extras = {own: entry.extra for entry in readers if entry.extra for own in entry.extensions.split()}
    extensions = () if format else {name[name.rfind(".") :].lower() for name in files} & extras.keys()
    if missing := {own: extras[own][1] for own in sorted(extensions) if find_spec(extras[own][0]) is None}:
        raise missing_extra(" ".join(dict.fromkeys(missing.values())), f"Reading {' and '.join(missing)}")


def read_documents(
    inputs: str | Path | Iterable[str | Path], format: str | None = None, options: Options | None = None
) -> Iterator[Document]:
    """Lazily, from files, folders, archives, and `-` for standard input."""
    return (doc for _, doc in read_with_origins(inputs, format, options or Options()))


def read_with_origins(
    inputs: str | Path | Iterable[str | Path], format: str | None, options: Options, on_error: OnError | None = None
) -> Iterator[tuple[str, Document]]:
    """Each document with the name of its file. With `on_error`, a bad file among several does not stop the others."""
    check_encoding(options.encoding or "utf-8")
    files = inputs if isinstance(inputs, Listing) else Listing([inputs] if isinstance(inputs, str | Path) else inputs)
    require_readers(files, format)
    reading = Reading(format, options, on_error)
    yield from reading.of(open_files(files, options), alone=len(files) == 1)


def read_upload(
    name: str, stream: BinaryIO, format: str | None, options: Options, max_bytes: int
) -> Iterator[Document]:
    """Reads one file or archive without touching the file system. Raises `TooLarge` past `max_bytes`, unpacked."""
    stream = metered(stream, Allowance(name, max_bytes, ""))
    source = Source(name, stream, options.encoding, Allowance(name, max_bytes, ""))
    for _, doc in Reading(format, options, None, in_memory=True).of([lambda: nullcontext(source)]):
        yield doc


class Reading:
    def __init__(
        self,
        format: str | None,
        options: Options,
        on_error: OnError | None,
        in_memory: bool = False,
        skips_records: bool = False,
    ) -> None:
        self._reader = make_format(format, options) if format else None
        self._options, self._on_error, self._in_memory = options, on_error, in_memory
        self._formats: dict[str, Format] = {}
        self._on_bad_record = on_error if skips_records else None

    def _made(self, name: str) -> Format:
        if name not in self._formats:
            self._formats[name] = make_format(name, self._options)
        return self._formats[name]

    def reader(self, source: Source) -> Format:
        if self._reader:
            return self._reader
        *candidates, last = _readers_of(source.suffix) or _readers_of("*")
        for name in candidates:
            if (reader := self._made(name)).recognises(source):
                if source.suffix == ".txt" and name != "brat":
                    reader.note(f".txt files read as {name}, going by their content (--from overrides)")
                return reader
        return self._made(last)

    def of(self, openers: Iterable[Opener], alone: bool = False, depth: int = 0) -> Iterator[Any]:
        for opener in openers:
            source = None
            try:
                with opener() as source:
                    if not is_archive(source):
                        yield from self._content(source)
                    elif depth == _MAX_NESTING:
                        raise source.error(f"archives are nested more than {_MAX_NESTING} deep")
                    else:
                        yield from self.of(open_members(source, self._in_memory), depth=depth + 1)
            except InputError as error:
                archive_is_spent = depth and source and source.allowance.left < 0
                if alone or archive_is_spent or not self._on_error:
                    raise
                self._on_error(error)

    def _content(self, source: Source) -> Iterator[Any]:
        return self.documents(source)

    def documents(self, source: Source, reader: Format | None = None) -> Iterator[tuple[str, Document]]:
        """Each with the name of its file."""
        if source.head in _EMPTY and not (source.suffix in (".txt", ".ann") and source.sibling(".ann")):
            raise source.error("the file is empty")
        doc, source.on_error = None, self._on_bad_record
        try:
            for doc in (reader or self.reader(source)).read(source):
                yield source.name, doc
        except DocumentError as error:
            raise source.error(error.cause) from error
        except RecursionError:
            raise source.error("its content is nested too deeply") from None
        except Exception as error:
            if isinstance(error, InputError) or not self._on_bad_record:
                raise
            # Whatever one file does to a reader or its library, it must not end a long run.
            cause = error if isinstance(error, MargentError) else f"{type(error).__name__}: {error}"
            raise source.error(f"reading failed: {cause}") from error
        if doc is None and not (source.is_part or source.has_skipped):
            raise source.error("it holds no documents")
