"""The text of PDF and Word files, with their pages and paragraphs in the set `Original markups`."""

import io
import re
from collections.abc import Iterator
from threading import Lock

from ....pipeline import Document, InputError
from ....pipeline.extras import import_extra
from ....pipeline.safe_xml import Element, parse_xml
from ..base import Format
from ..common.blocks import MarkedText
from ..common.xml_text import local_name
from ..files.inputs import open_zip
from ..files.sources import Source

_PDFIUM = Lock()
"""The library must not be called from two threads at once."""
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_UNSEEN = ("del", "moveFrom", "pPr", "rPr")
_MARKED = {"p": "paragraph", "tbl": "table", "tr": "row", "tc": "cell"}
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NAMES = {
    f"{{http://{namespace}/main}}{name}": name
    for namespace in ("schemas.openxmlformats.org/wordprocessingml/2006", "purl.oclc.org/ooxml/wordprocessingml")
    for name in ("t", *_UNSEEN, *_MARKED, *_SIGNS)
}
_SIDE_PARTS = re.compile(r"word/(header|footer|footnotes|endnotes)\d*\.xml")


class Pdf(Format):
    def recognises(self, source: Source) -> bool:
        return source.head.startswith(b"%PDF-")

    def read(self, source: Source) -> Iterator[Document]:
        pdfium = import_extra("pypdfium2", "pypdfium2", "Reading PDF")
        content, pages = source.bytes(), []
        with _PDFIUM:
            try:
                with pdfium.PdfDocument(content) as pdf:
                    for page in pdf:
                        pages.append(page.get_textpage().get_text_range())
                        page.close()
                        source.allowance.spend(len(pages[-1]))
            except pdfium.PdfiumError as error:
                place = f"page {len(pages) + 1}" if pages else "it"
                raise source.error(f"{place} is damaged, locked or not a PDF: {error}") from None
        if not any(map(str.strip, pages)):
            raise source.error("this PDF has no text; a scan needs OCR first")
        self.note("PDF pages without text, such as scans", sum(not page.strip() for page in pages))
        marked = MarkedText()
        for number, page in enumerate(pages, 1):
            row = marked.open("page", {"number": number})
            # PDFium puts a mark where a hyphen at the end of a line split a word.
            marked.add(re.sub("[\x02\ufffe]", "", page.replace("\r\n", "\n")).strip())
            marked.close(row)
            marked.block_edge()
        yield marked.document(source.name)


class Docx(Format):
    def recognises(self, source: Source) -> bool:
        return source.head.startswith(b"PK") and b"word/" in source.head

    def read(self, source: Source) -> Iterator[Document]:
        if source.head.startswith(_COMPOUND_FILE):
            raise source.error("it has a password, or is in Word's old .doc form; save it as a plain .docx")
        archive, marked = open_zip(source, io.BytesIO(source.bytes())), MarkedText()

        def part(name: str) -> Element:
            try:
                source.check_size(archive.getinfo(name).file_size)
                with source.reading():
                    content = archive.read(name)
            except (KeyError, RuntimeError, NotImplementedError, ValueError):
                raise source.error(f"it is damaged, locked or not a Word document: {name} cannot be read") from None
            return parse_xml(content, f"{source.name}/{name}", InputError)

        mains = (
            own.get("Target", "") for own in part("_rels/.rels") if own.get("Type", "").endswith("/officeDocument")
        )
        if (body := part(next(mains, "word/document.xml").lstrip("/")).find("{*}body")) is None:
            raise source.error("it is not a Word document")
        _add(body, marked)
        for match in filter(None, map(_SIDE_PARTS.fullmatch, sorted(set(archive.namelist())))):
            row = marked.open(match[1])
            _add(part(match[0]), marked)
            marked.close(row)
        yield marked.document(source.name)


def _add(parent: Element, marked: MarkedText) -> None:
    """Goes into whatever it does not know, such as text boxes, content controls and tracked insertions."""
    for element in parent:
        name = _NAMES.get(element.tag, "")
        if name == "t":
            marked.add(element.text or "")
        elif name in _MARKED:
            style = element.find(f"{{*}}{name}Pr/{{*}}{name}Style") if len(element) and len(element[0]) else None
            marked.block_edge()
            row = marked.open(_MARKED[name], None if style is None else {"style": _value(style, "val")})
            _add(element, marked)
            marked.close(row)
            marked.block_edge()
        elif name in _SIGNS:
            marked.add(_SIGNS[name] * (_value(element, "type") not in ("page", "column")))
        elif name not in _UNSEEN and not element.tag.endswith("}Fallback"):
            _add(element, marked)


def _value(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if local_name(key) == name), "")
