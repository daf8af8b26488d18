"""HTML as a browser would show it, with its elements in the set `Original markups`."""

from collections.abc import Iterator
from typing import Any

from ....pipeline import Document
from ..base import Format
from ..common.blocks import HTML_BLOCKS, MarkedText
from ..common.rows import Row
from ..common.xml_text import root_name
from ..files.sources import Source

_UNSEEN = frozenset(("script", "style", "iframe", "template", "noscript", "noembed", "noframes", "svg"))
_PREFORMATTED = frozenset(("pre", "textarea", "listing", "xmp", "plaintext"))


class Html(Format):
    def recognises(self, source: Source) -> bool:
        return (root_name(source) or "").lower() == "html" or source.head.lstrip()[:14].lower() == b"<!doctype html"

    def read(self, source: Source) -> Iterator[Document]:
        yield html_document(source.text(), source.name)


class Mhtml(Format):
    """A page that a browser saved as a single file."""

    def read(self, source: Source) -> Iterator[Document]:
        from email import message_from_bytes

        page = next(
            (own for own in message_from_bytes(source.bytes()).walk() if own.get_content_type() == "text/html"), None
        )
        if page is None:
            raise source.error("it holds no web page")
        content: Any = page.get_payload(decode=True)
        yield html_document(
            Source(source.name, content, source.encoding or page.get_content_charset()).text(), source.name
        )


def html_document(html: str, name: str) -> Document:
    from selectolax.lexbor import LexborHTMLParser

    marked, preformatted = MarkedText(), 0
    waiting: list[Any] = [LexborHTMLParser(html).root]  # A stack, as pages can nest deeper than Python's calls.
    while waiting:
        node = waiting.pop()
        if isinstance(node, Row):
            marked.close(node)
            preformatted -= node.type in _PREFORMATTED
            if node.type in HTML_BLOCKS:
                marked.block_edge()
        elif node.is_text_node:
            (marked.add if preformatted else marked.add_flowing)(node.text_content or "")
        elif node.is_element_node:
            tag = node.tag
            if tag in HTML_BLOCKS:
                marked.block_edge()
            elif tag == "br":
                marked.line_break()
            preformatted += tag in _PREFORMATTED
            waiting.append(marked.open(tag, {key: value or "" for key, value in node.attributes.items()}))
            if tag not in _UNSEEN:
                waiting += reversed(list(node.iter(include_text=True)))
    return marked.document(name)
