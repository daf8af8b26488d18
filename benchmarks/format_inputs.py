"""Makes files for the readers that have no writer of their own, and for spaCy."""

import csv
import html
import json
import textwrap
from collections.abc import Callable
from email.message import EmailMessage
from functools import cache, partial
from importlib import import_module as library
from pathlib import Path

from margent.modules.formats import Options, make_format, write_documents
from margent.pipeline import Document

from .module_peers import spacy_document

Maker = Callable[[list[Document], Path], object]


def _file_each(extension: str, content: Callable[[Document], bytes]) -> Maker:
    return lambda docs, folder: [(folder / f"{doc.name}{extension}").write_bytes(content(doc)) for doc in docs]


def _joined(separator: str, text: Callable[[Document], str]) -> Maker:
    return lambda docs, folder: (folder / "in.txt").write_text(separator.join(map(text, docs)), encoding="utf-8")


def _pdf(doc: Document) -> bytes:
    """One long page in Helvetica, which lacks some Czech letters."""
    lines = textwrap.wrap(doc.text.translate(str.maketrans("()\\", "[]/")), 90)
    page = "BT /F 9 Tf 11 TL 40 2000 Td " + "".join(f"({line})' " for line in lines) + "ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 2040]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
        f"<</Length {len(page)}>>stream\n{page}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    content, table = "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(content):010} 00000 n \n"
        content += f"{number} 0 obj\n{body}\nendobj\n"
    return f"{content}{table}trailer<</Size 6/Root 1 0 R>>\nstartxref\n{len(content)}\n%%EOF".encode(
        "cp1252", "replace"
    )


def _docx(docs: list[Document], folder: Path) -> None:
    word = _blank_word_file()
    for doc in docs:
        word.element.body.clear_content()
        for line in doc.text.splitlines():
            word.add_paragraph(line)
        word.save(folder / f"{doc.name}.docx")


@cache
def _blank_word_file():
    return library("docx").Document()


def _html(doc: Document) -> bytes:
    """A paragraph per line, and a link per entity."""
    text, done = "", 0
    for entity in doc.entities:
        text += f'{html.escape(doc.text[done : entity.start])}<a href="/{entity.id}">{html.escape(entity.text)}</a>'
        done = entity.end
    paragraphs = (text + html.escape(doc.text[done:])).replace("\n", "</p>\n<p>")
    return f"<!doctype html><html><head><title>A page</title></head><body><p>{paragraphs}</p></body></html>".encode()


def _table(docs: list[Document], folder: Path, extension: str, delimiter: str) -> None:
    with (folder / f"in{extension}").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, delimiter=delimiter).writerows([("id", "text"), *((doc.name, doc.text) for doc in docs)])


def _workbook(docs: list[Document], folder: Path) -> None:
    book = library("openpyxl").Workbook()
    for row in [("id", "text"), *((doc.name, doc.text) for doc in docs)]:
        book.active.append(row)
    book.save(folder / "in.xlsx")


def _web_archive(doc: Document) -> bytes:
    (message := EmailMessage()).set_content(_html(doc).decode(), "html", cte="quoted-printable")
    message.make_related()
    return message.as_bytes()


def _basic_document(doc: Document) -> dict:
    return json.loads(make_format("bdocjs", Options(), writing=True).encode(doc))


def _message_pack(doc: Document) -> bytes:
    return library("gatenlp").Document.from_dict(_basic_document(doc)).save_mem(fmt="msgpack")


def _yaml(doc: Document) -> bytes:
    """Without tokens, as YAML is slow."""
    yaml, doc = library("yaml"), doc.copy()
    doc.clear("Token")
    return yaml.dump(_basic_document(doc), Dumper=yaml.CSafeDumper, allow_unicode=True).encode()


@cache
def spacy_vocabulary():
    return library("spacy").blank("xx").vocab


def save_doc_bin(spacy_docs: list, file: Path) -> None:
    for doc in spacy_docs:
        doc.spans.clear()
    library("spacy.tokens").DocBin(["ORTH", "SENT_START", "ENT_IOB", "ENT_TYPE"], docs=spacy_docs).to_disk(file)


MAKERS: dict[str, Maker] = {
    "pdf": _file_each(".pdf", _pdf),
    "docx": _docx,
    "html": _file_each(".html", _html),
    "mhtml": _file_each(".mhtml", _web_archive),
    "xlsx": _workbook,
    "xml": lambda docs, folder: write_documents(docs, f"{folder}/", "inline-xml"),
    "json": lambda docs, folder: (folder / "in.json").write_text(json.dumps([{"text": doc.text} for doc in docs])),
    "bdocym": _file_each(".bdocym", _yaml),
    "bdocmp": _file_each(".bdocmp", _message_pack),
    "csv": partial(_table, extension=".csv", delimiter=","),
    "tsv": partial(_table, extension=".tsv", delimiter="\t"),
    "text": _file_each(".txt", lambda doc: doc.text.encode()),
    "paragraphs": _joined("\n\n", lambda doc: doc.text),
    "lines": _joined("\n", lambda doc: doc.text.replace("\n", " ")),
    "spacy": lambda docs, to: save_doc_bin([spacy_document(doc, spacy_vocabulary()) for doc in docs], to / "in.spacy"),
}
