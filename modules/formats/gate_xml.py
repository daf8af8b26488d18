"""GATE's own XML: all sets, typed features and relations."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, chain
from typing import Any

from ...pipeline import Document, DocumentError, InputError, Layer
from ...pipeline.safe_xml import Element
from .base import SingleDocumentFormat
from .feature_cache import EncodedWords
from .gate_shortcut import NODE_MARK, RUN, Shortened, shorten
from .gate_values import features_xml, read_features, read_value, value_xml
from .offsets import Utf16
from .output import Files
from .rows import (
    RELATIONS,
    Relation,
    Row,
    add_rows,
    relations_of,
    reserve_relation_ids,
    restore_entity_types,
    saved_features,
)
from .sources import Source
from .xml_text import (
    DECLARATION,
    FORBIDDEN,
    attribute,
    escape,
    hide_forbidden,
    parse,
    restore_forbidden,
    root_name,
    xml_in_utf8,
)

_HIDDEN_CHARACTERS = "margent.characters"
_USER_DATA = "userData"
_ENCODED = EncodedWords(features_xml)
_CONTROL_BYTES = bytes(set(range(32)) - {9, 10, 13})


class GateXml(SingleDocumentFormat):
    media_type = "application/xml"

    def recognises(self, source: Source) -> bool:
        return root_name(source) == "GateDocument"

    def read(self, source: Source) -> Iterator[Document]:
        content = xml_in_utf8(source)
        try:
            doc = _document(shorten(content), source)
        except (InputError, ValueError):  # Only the whole file has the right line numbers.
            doc = _document(Shortened(content, [], []), source)
        yield doc

    def encode(self, doc: Document) -> Files:
        text, hidden = hide_forbidden(doc.text)
        features, relations = dict(saved_features(doc)), relations_of(doc)
        if relations:
            del features[RELATIONS]
        if hidden:
            features[_HIDDEN_CHARACTERS] = hidden
        sets = {name: [(layer, *layer.lists()) for layer in doc.layers(name)] for name in doc.set_names}
        offsets = sorted(set().union(*(column for layers in sets.values() for row in layers for column in row[1:3])))
        utf16 = Utf16(text)
        node_ids = list(map(str, map(utf16.units, offsets) if utf16.differs else offsets))
        nodes = dict(zip(offsets, node_ids, strict=True))
        parts = [
            f'{DECLARATION}<GateDocument version="3">\n',
            f"<GateDocumentFeatures>\n{features_xml(features)}</GateDocumentFeatures>\n",
            f"<TextWithNodes>{_text_with_nodes(text, offsets, node_ids)}</TextWithNodes>\n",
        ]
        for name, layers in sets.items():
            parts.append(f"<AnnotationSet{_name_attribute(name)}>\n")
            for layer, starts, ends, ids in layers:
                type = attribute(layer.type)
                parts += [
                    f'<Annotation Id="{id}" Type={type} StartNode="{nodes[start]}" EndNode="{nodes[end]}">\n'
                    f"{xml}</Annotation>\n"
                    for start, end, id, xml in zip(starts, ends, ids, _layer_features(layer), strict=True)
                ]
            parts.append("</AnnotationSet>\n")
        parts += _relation_sets(relations)
        parts.append("</GateDocument>\n")
        return Files(doc.name, {".xml": self._well_formed(parts)})

    def _well_formed(self, parts: list[str]) -> bytes:
        xml = "".join(parts)
        content = xml.encode("utf-8", "surrogatepass")
        # Surrogates start with ED in UTF-8, and the two forbidden noncharacters with EF BF.
        if any(map(content.__contains__, _CONTROL_BYTES)) or b"\xed" in content or "\ufffe" in xml or "\uffff" in xml:
            xml, count = FORBIDDEN.subn(" ", xml)
            self.note("control characters in features, written as spaces", count)
            return xml.encode()
        return content


def _name_attribute(name: str) -> str:
    return f" Name={attribute(name)}" if name else ""


def _text_with_nodes(text: str, offsets: list[int], node_ids: list[str]) -> str:
    pieces = [text[start:end] for start, end in zip([0, *offsets], [*offsets, len(text)], strict=True)]
    first, *rest = escape("\0".join(pieces)).split("\0")  # The text holds no NUL any more.
    return first + "".join([f'<Node id="{id}"/>{piece}' for id, piece in zip(node_ids, rest, strict=True)])


def _layer_features(layer: Layer) -> list[str]:
    if (split := _ENCODED.split(layer)) is None:
        return list(map(features_xml, layer.feature_dicts()))
    derived, stored = split
    return derived if stored is None else list(map(str.__add__, derived, map(features_xml, stored)))


def _relation_sets(relations: list[Relation]) -> Iterator[str]:
    by_set = defaultdict(list)
    for relation in relations:
        features = dict(relation.features)
        data = value_xml("UserData", features.pop(_USER_DATA)) if _USER_DATA in features else "<UserData></UserData>"
        members = ";".join(map(str, relation.members))
        opening = f'<Relation Id="{relation.id}" Type={attribute(relation.type)} Members="{members}">'
        by_set[relation.set].append(f"{opening}\n{data}\n{features_xml(features)}</Relation>\n")
    for name, own in by_set.items():
        yield f"<RelationSet{_name_attribute(name)}>\n{''.join(own)}</RelationSet>\n"


def _document(shortened: Shortened, source: Source) -> Document:
    root = parse(shortened.xml, source)
    if root.tag != "GateDocument" or (marked := root.find("TextWithNodes")) is None:
        raise source.error(f"this is not GATE XML: <{root.tag}> is no GateDocument with TextWithNodes", root.sourceline)
    if shortened.node_ids:
        pieces, node_ids = (marked.text or "").split(NODE_MARK), shortened.node_ids
        if len(marked):
            raise DocumentError("some nodes are written in another way")
    else:
        pieces = [marked.text or "", *(node.tail or "" for node in marked)]
        node_ids = [_number(node, "id", source) for node in marked]
    offsets = dict(zip(node_ids, accumulate(map(len, pieces[:-1])), strict=True))
    features = {k: v for parent in root.iterchildren("GateDocumentFeatures") for k, v in read_features(parent).items()}
    doc = Document(restore_forbidden("".join(pieces), features.pop(_HIDDEN_CHARACTERS, None)), source.name, features)
    runs = list(shortened.runs)
    for element in root.iterchildren("AnnotationSet"):
        rows = list(
            chain.from_iterable(_rows(child, runs, source) for child in element.iterchildren(RUN, "Annotation"))
        )
        try:
            for row in rows:
                row.start, row.end = offsets[row.start], offsets[row.end]
        except KeyError as error:
            place = element.xpath("*[@StartNode = $id or @EndNode = $id]", id=error.args[0]) or [element]
            raise source.error(
                f"an annotation names the node {error}, which the text lacks", place[0].sourceline
            ) from None
        add_rows(doc, rows, element.get("Name", ""))
    if any(runs):
        raise DocumentError("some annotations lie outside the sets")
    if relations := [_relation(element, source) for element in root.iterfind("RelationSet/Relation")]:
        doc.features[RELATIONS] = relations
    restore_entity_types(doc)
    reserve_relation_ids(doc)
    return doc


def _rows(element: Element, runs: list[list[Row]], source: Source) -> list[Row]:
    if element.tag == RUN:
        if not 0 <= (number := _number(element, "number", source)) < len(runs):
            return []
        rows, runs[number] = runs[number], []
        return rows
    id = _number(element, "Id", source) if "Id" in element.attrib else -1
    start, end = _number(element, "StartNode", source), _number(element, "EndNode", source)
    return [Row(element.get("Type", ""), start, end, id, read_features(element))]


def _relation(element: Element, source: Source) -> dict[str, Any]:
    features = read_features(element)
    if (data := element.find("UserData")) is not None and data.text:
        features[_USER_DATA] = read_value(data)
    members = [
        _number(element, "Members", source, member) for member in element.get("Members", "").split(";") if member
    ]
    relation = {"type": element.get("Type", ""), "members": members, "id": _number(element, "Id", source)}
    return relation | {"set": element.getparent().get("Name", "")} | ({"features": features} if features else {})


def _number(element: Element, name: str, source: Source, text: str | None = None) -> int:
    try:
        return int(text or element.get(name, ""))
    except ValueError:
        raise source.error(f"<{element.tag}> needs a whole number as its {name}", element.sourceline) from None
