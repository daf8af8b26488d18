"""GATE's own XML: all sets, typed features and relations."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate, chain
from typing import Any

from ....pipeline import Document, DocumentError, InputError, Layer
from ....pipeline.safe_xml import Element
from ..base import SingleDocumentFormat
from ..common.offsets import Utf16
from ..common.rows import (
    RELATIONS,
    Relation,
    Row,
    add_rows,
    relations_of,
    reserve_relation_ids,
    restore_entity_types,
    saved_features,
)
from ..common.xml_text import (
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
from ..files.output import Files
from ..files.sources import Source
from .feature_cache import EncodedWords
from .gate_shortcut import NODE_MARK, RUN, Shortened, shorten
from .gate_values import feature_xml, features_xml, read_features, read_value, value_xml

_HIDDEN_CHARACTERS = "margent.characters"
_USER_DATA = "userData"
_ENCODED = EncodedWords(lambda features: b"".join(map(_encoded_feature, features.items())))
_ANNOTATION = b'<Annotation Id="%d" Type=TYPE StartNode="%d" EndNode="%d">\n%b</Annotation>\n'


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
        node_ids = list(map(utf16.units, offsets)) if utf16.differs else offsets
        parts = [
            self._bytes(f'{DECLARATION}<GateDocument version="3">\n'),
            self._bytes(f"<GateDocumentFeatures>\n{features_xml(features)}</GateDocumentFeatures>\n"),
            b"<TextWithNodes>%b</TextWithNodes>\n" % _text_with_nodes(text, offsets, node_ids),
        ]
        for name, layers in sets.items():
            parts.append(f"<AnnotationSet{_name_attribute(name)}>\n".encode())
            for layer, starts, ends, ids in layers:
                if utf16.differs:
                    starts, ends = map(utf16.units, starts), map(utf16.units, ends)
                template = _ANNOTATION.replace(b"TYPE", attribute(layer.type).replace("%", "%%").encode())
                parts += map(template.__mod__, zip(ids, starts, ends, self._features(layer, not hidden), strict=True))
            parts.append(b"</AnnotationSet>\n")
        parts += *map(self._bytes, _relation_sets(relations)), b"</GateDocument>\n"
        return Files(doc.name, {".xml": b"".join(parts)})

    def _features(self, layer: Layer, has_plain_text: bool) -> Iterable[bytes]:
        derived, stored = (has_plain_text and _ENCODED.split(layer)) or (None, layer.feature_dicts())
        own = [self._bytes(features_xml(features)) if features else b"" for features in stored or ()]
        return map(bytes.__add__, derived, own) if derived and own else derived or own

    def _bytes(self, xml: str) -> bytes:
        if not xml.replace("\n", "").isprintable():  # Quicker than the search.
            xml, count = FORBIDDEN.subn(" ", xml)
            self.note("control characters in features, written as spaces", count)
        return xml.encode()


@lru_cache(1024)
def _encoded_feature(feature: tuple[str, Any]) -> bytes:
    """A new word shares all but its `string` with earlier ones."""
    return feature_xml(*feature).encode()


def _name_attribute(name: str) -> str:
    return f" Name={attribute(name)}" if name else ""


def _text_with_nodes(text: str, offsets: list[int], node_ids: list[int]) -> bytes:
    pieces = [text[start:end] for start, end in zip([0, *offsets], [*offsets, len(text)], strict=True)]
    marked = escape("\0".join(pieces)).encode()  # The text holds no NUL any more.
    return marked.replace(b"%", b"%%").replace(b"\0", b'<Node id="%d"/>') % tuple(node_ids)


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
