"""Any XML as text with markup. Elements that mark words inside a line are also read as gold entities."""

import re
from collections.abc import Iterator

from lxml import etree

from ....pipeline import Annotation, Document
from ....pipeline.safe_xml import Element
from ...entities.labels import canonical
from ..base import SingleDocumentFormat
from ..common.blocks import HTML_BLOCKS, MarkedText
from ..common.json_records import as_text
from ..common.nesting import nested_marks
from ..common.rows import Row, add_gold
from ..common.xml_text import (
    DECLARATION,
    FORBIDDEN,
    attribute,
    escape,
    hide_forbidden,
    local_name,
    parse,
    restore_forbidden,
    root_name,
    xml_in_utf8,
)
from ..files.output import Files
from ..files.sources import Source

_OWN = "margent"
"""The attribute of the root that marks our own files, in which every element below it is an entity."""
_NAME = re.compile(r"(?!(?i:xml))[A-Za-z_][A-Za-z0-9_.-]*")
_TYPED = frozenset(("ne", "enamex", "timex", "numex", "entity", "rs", "name"))
"""Elements whose `type` attribute is the entity's type."""
_BLOCKS = HTML_BLOCKS - {"address", "title"} | {"cell", "row", "item", "entry", "para", "paragraph", "sentence"}
_LAYOUT = frozenset(
    "a b i u s em strong span font sub sup small code tt emph emphasis bold italic hi ref xref link note q quote "  # noqa: SIM905
    "br lb pb img w c pc tok token word".split()
)
_WORDS = frozenset(("w", "c", "pc", "tok", "token", "word"))
_USUAL_ENTITIES = frozenset(("person", "organization", "location", "misc", "date", "money", "percent"))


class InlineXml(SingleDocumentFormat):
    media_type = "application/xml"
    holds = ("entity features",)

    def recognises(self, source: Source) -> bool:
        return source.head.removeprefix(b"\xef\xbb\xbf").startswith(b"<?xml ") and root_name(source) is not None

    def read(self, source: Source) -> Iterator[Document]:
        root = parse(xml_in_utf8(source), source)
        is_own = _OWN in root.attrib
        inline = {element.tag for element in root.iterdescendants() if is_own or _is_inline(element)}
        marked, open_rows, entities = MarkedText(), [], []
        for event, element in etree.iterwalk(root, ("start", "end")):
            name = local_name(element.tag)
            if event == "start":
                open_rows.append(marked.open(name, {local_name(key): value for key, value in element.items()}))
            else:
                marked.close(row := open_rows.pop())
                is_layout = name.lower() in _LAYOUT or row.start == row.end
                if element is not root and element.tag in inline and (is_own or not is_layout):
                    entities.append(_entity(row, is_own))
            if element.tag not in inline and not is_own:
                marked.block_edge()
            elif name in ("br", "lb") and event == "end" and not is_own:
                marked.line_break()
            marked.add((element.text if event == "start" else element.tail) or "")
        doc = marked.document(source.name)
        if is_own and root.get(_OWN):
            doc = Document(restore_forbidden(doc.text, root.get(_OWN)), source.name)
        if entities or is_own:
            add_gold(doc, entities)
        yield doc

    def encode(self, doc: Document) -> Files:
        text, hidden = hide_forbidden(doc.text)
        parts, done = [f"{DECLARATION}<document {_OWN}={attribute(hidden)}>"], 0
        for offset, mark in nested_marks([(e.start, e.end, e) for e in doc.entities], self, self._tags):
            parts += escape(text[done:offset]), mark
            done = offset
        return Files(doc.name, {".xml": "".join([*parts, escape(text[done:]), "</document>\n"]).encode()})

    def _tags(self, entity: Annotation) -> tuple[str, str]:
        is_name = _NAME.fullmatch(entity.type) and entity.type != "ne"
        tag, attributes = (entity.type, {}) if is_name else ("ne", {"type": entity.type})
        for name, value in entity.features.items():
            if _NAME.fullmatch(name) and name not in attributes:
                attributes[name] = as_text(value)
                self.note("control characters in features, written as spaces", len(FORBIDDEN.findall(as_text(value))))
            else:
                self.note(f"features left out as XML cannot take the name '{name}'")
        return f"<{tag}{''.join(f' {name}={attribute(value)}' for name, value in attributes.items())}>", f"</{tag}>"


def _is_inline(element: Element) -> bool:
    """Whether it shares a line with text that is outside it, or is known to do so."""
    name = local_name(element.tag).lower()
    if name in _BLOCKS:
        return False
    if name in _WORDS or (name in _LAYOUT and name not in ("s", "note", "link", "ref", "code", "quote", "a", "b")):
        return True
    previous = element.getprevious()
    before, after = (element.getparent().text if previous is None else previous.tail) or "", element.tail or ""
    if name in _TYPED - {"name"} or canonical(name) in _USUAL_ENTITIES:
        return bool(before.strip() or after.strip()) or name in _TYPED - {"entity"}
    return bool(before.rpartition("\n")[2].strip() or after.partition("\n")[0].strip())


def _entity(row: Row, is_own: bool) -> Row:
    type, features = row.type, dict(row.features or {})
    if type == "ne" if is_own else type.lower() in _TYPED:
        type = features.pop("type", None) or features.pop("TYPE", None) or type
    return Row(type, row.start, row.end, -1, features)
