"""The formats' peers. A floor only parses or prints the file, and makes no annotated documents."""

import csv
import json
from collections.abc import Callable
from functools import cache
from importlib import import_module as library
from pathlib import Path
from typing import Any, NamedTuple

from .format_inputs import save_doc_bin, spacy_vocabulary


class Peer(NamedTuple):
    name: str
    load: Callable[[Path], Any]
    save: Callable[[Any, Path], object] = print
    """Takes what `load` gave."""
    source: str | None = None
    """The format of its files, if not the one that it is compared with."""


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8")


def _printing(text: Callable[[Any], str]) -> Callable[[Any, Path], object]:
    return lambda loaded, file: file.write_text(text(loaded), encoding="utf-8")


def _gatenlp(format: str) -> Peer:
    return Peer(
        "gatenlp",
        lambda file: library("gatenlp").Document.load(str(file), fmt=format),
        lambda doc, file: doc.save(str(file), fmt=format),
    )


def _pdf_text(file: Path) -> list[str]:
    with library("pypdfium2").PdfDocument(file) as pdf:
        return [page.get_textpage().get_text_range() for page in pdf]


def _sheet(file: Path) -> list:
    return list(library("openpyxl").load_workbook(file, read_only=True).active.values)


def _table(delimiter: str) -> Peer:
    def load(file: Path) -> list[list[str]]:
        with file.open(encoding="utf-8", newline="") as stream:
            return list(csv.reader(stream, delimiter=delimiter))

    return Peer("floor: csv", load)


def _pandas(method: str, **settings: Any) -> Peer:
    """From a dict per entity."""

    def load(file: Path) -> list[dict]:
        records = map(json.loads, _read(file).splitlines())
        rows = [{"document": record["name"]} | entity for record in records for entity in record["entities"]]
        return [row | {"value": str(row["value"])} if "value" in row else row for row in rows]

    def save(rows: list[dict], file: Path) -> None:
        getattr(library("pandas").DataFrame(rows), method)(file, index=False, **settings)

    return Peer("pandas", load, save, "jsonl")


@cache
def _type_system() -> Any:
    return library("cassis").load_dkpro_core_typesystem()


def _doc_bin(file: Path) -> list:
    return list(library("spacy.tokens").DocBin().from_disk(file).get_docs(spacy_vocabulary()))


def _conll(file: Path) -> list:
    return list(library("spacy.training.converters").conll_ner_to_docs(_read(file), n_sents=0, no_print=True))


_DOC_BIN = Peer("spaCy DocBin", _doc_bin, save_doc_bin, "spacy")
_CASSIS = Peer(
    "cassis", lambda file: library("cassis").load_cas_from_xmi(file, _type_system()), lambda c, f: c.to_xmi(f)
)
_CONLLU = Peer(
    "conllu",
    lambda file: library("conllu").parse(_read(file)),
    _printing(lambda sentences: "".join(sentence.serialize() for sentence in sentences)),
)
_JSON = Peer("floor: json", lambda file: json.loads(_read(file)), _printing(json.dumps))
_JSON_LINES = Peer(
    "floor: json",
    lambda file: list(map(json.loads, _read(file).splitlines())),
    _printing(lambda records: "\n".join(map(json.dumps, records))),
)
_XML = Peer("floor: lxml", lambda file: library("lxml.etree").parse(file), lambda tree, file: tree.write(file))
_BOTH = {
    "binary": _DOC_BIN,
    "xmi": _CASSIS,
    "conllu": _CONLLU,
    "bdocjs": _gatenlp("bdocjs"),
    "cnec-xml": _XML,
    "inline-xml": _XML,
    "jsonl": _JSON_LINES,
    "doccano": _JSON_LINES,
    "label-studio": _JSON,
}
READING = _BOTH | {
    "pdf": Peer("floor: pypdfium2", _pdf_text),
    "docx": Peer("python-docx", lambda file: [own.text for own in library("docx").Document(file).paragraphs]),
    "xlsx": Peer("floor: openpyxl", _sheet),
    "gate-xml": _gatenlp("gatexml"),
    "html": _gatenlp("html"),
    "xml": _XML,
    "json": _JSON,
    "bdocym": _gatenlp("bdocym"),
    "bdocmp": _gatenlp("msgpack"),
    "conll": Peer("spaCy", _conll),
    "csv": _table(","),
    "tsv": _table("\t"),
    "text": Peer("floor: read", _read),
    "paragraphs": Peer("floor: read", lambda file: _read(file).split("\n\n")),
    "lines": Peer("floor: read", lambda file: _read(file).splitlines()),
}
WRITING = _BOTH | {
    "gate-xml": _gatenlp("bdocjs")._replace(name="gatenlp's bdocjs", source="bdocjs"),
    "html": _gatenlp("bdocjs")._replace(
        save=_printing(lambda doc: doc.save_mem(fmt="html-ann-viewer", offline=True)), source="bdocjs"
    ),
    "csv": _pandas("to_csv"),
    "tsv": _pandas("to_csv", sep="\t"),
    "parquet": _pandas("to_parquet"),
}
