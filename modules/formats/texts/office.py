"""The text of PDF and Word files, with their pages and paragraphs in the set `Original markups`."""

import io
import re
from collections.abc import Iterator
from threading import Lock
from typing import Any

from ....pipeline import Document, MargentError
from ....pipeline.extras import import_extra
from ..base import Format
from ..common.blocks import MarkedText
from ..files.inputs import open_zip
from ..files.sources import Source

_PDFIUM = Lock()
"""The library must not be called from two threads at once."""
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_UNSEEN = ("{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback", f"{_WORD}del", f"{_WORD}moveFrom")
_MARKED = {f"{_WORD}p": "paragraph", f"{_WORD}tbl": "table", f"{_WORD}tr": "row", f"{_WORD}tc": "cell"}
_SIDE_PARTS = re.compile(r"/word/(header|footer|footnotes|endnotes)\d*\.xml")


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
        docx = import_extra("docx", "python-docx", "Reading DOCX")
        stream, marked = io.BytesIO(source.bytes()), MarkedText()
        source.check_size(
            sum(member.file_size for member in open_zip(source, stream).infolist() if member.filename.endswith(".xml"))
        )
        try:
            word = docx.Document(stream)
            _add(word.element.body, marked)
            for part in sorted(word.part.package.iter_parts(), key=lambda part: part.partname):
                if match := _SIDE_PARTS.fullmatch(part.partname):
                    row = marked.open(match[1])
                    _add(docx.oxml.parse_xml(part.blob), marked)
                    marked.close(row)
        except MargentError:
            raise
        except Exception as error:  # python-docx passes on whatever its zip and XML readers raise.
            raise source.error(f"it is damaged or not a Word document: {error}") from None
        yield marked.document(source.name)


def _add(parent: Any, marked: MarkedText) -> None:
    """Walks the XML, as python-docx's paragraphs miss text boxes, content controls and tracked insertions."""
    for element in parent:
        if element.tag in _MARKED:
            style = getattr(element, "style", None)
            marked.block_edge()
            row = marked.open(_MARKED[element.tag], {"style": style} if isinstance(style, str) else None)
            _add(element, marked)
            marked.close(row)
            marked.block_edge()
        elif element.tag not in _UNSEEN:
            if element.tag == f"{_WORD}r":
                marked.add(element.text)
            _add(element, marked)
