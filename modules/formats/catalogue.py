"""The formats by name and by extension."""

from collections.abc import Iterable
from functools import cache, lru_cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from ...pipeline import InputError, OutputError
from ...pipeline.errors import unknown
from ...pipeline.extras import missing_extra
from .base import Format, Options
from .files.sources import COMPRESSIONS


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
    """The module and the library, not in the base install, that its reader needs."""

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
    "xmi": Entry("editors.uima:Xmi", ".xmi .xml .txt *"),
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


def make_format(name: str, options: Options, writing: bool = False) -> Format:
    entry = FORMATS.get(name.lower())
    if entry is None or not (entry.writes if writing else entry.reads):
        usable = [known for known, entry in FORMATS.items() if (entry.writes if writing else entry.reads)]
        if entry:
            raise InputError(f"'{name}' can only be {'read' if writing else 'written'}; use: {', '.join(usable)}")
        raise (OutputError if writing else InputError)(unknown(f"{'out' if writing else 'in'}put format", name, usable))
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
def readers_of(extension: str) -> list[str]:
    return [name for name, entry in FORMATS.items() if entry.reads and extension in entry.extensions.split()]


def require_readers(files: Iterable[str], format: str | None) -> None:
    """Fails at the start, and not file by file in a long run, if the names show that an extra is needed."""
    extras = {own: entry.extra for entry in FORMATS.values() if entry.extra for own in entry.extensions.split()}
    extensions = () if format else {name[name.rfind(".") :].lower() for name in files} & extras.keys()
    if missing := {own: extras[own][1] for own in sorted(extensions) if find_spec(extras[own][0]) is None}:
        raise missing_extra(" ".join(dict.fromkeys(missing.values())), f"Reading {' and '.join(missing)}")
