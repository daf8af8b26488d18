"""UIMA's CAS. XMI is written with the DKPro types that INCEpTION uses; XMI and JSON are read whatever their types.

Reading needs no type system, which seldom comes with the file, so the features of an XMI file stay strings.
"""

from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import Any

from msgspec import Struct, convert, field

from ....pipeline import ABSENT, Document, DocumentError, Layer
from ....pipeline.safe_xml import Element
from ...segmentation.token_features import TOKEN_FEATURES
from ..base import Format, SingleDocumentFormat
from ..common.json_records import JsonFormat, Record, as_text
from ..common.offsets import Utf16
from ..common.rows import Row, add_gold, add_rows
from ..common.tokens import segment
from ..common.xml_text import DECLARATION, FORBIDDEN, attribute, local_name, parse, root_name, xml_in_utf8
from ..files.output import Files
from ..files.sources import Source

_DKPRO = "http:///de/tudarmstadt/ukp/dkpro/core/api"
_START = f"""{DECLARATION}<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore"
 xmlns:segmentation="{_DKPRO}/segmentation/type.ecore" xmlns:pos="{_DKPRO}/lexmorph/type/pos.ecore"
 xmlns:ner="{_DKPRO}/ner/type.ecore" xmi:version="2.0">
<cas:NULL xmi:id="0"/>
"""
_METADATA = ("DocumentAnnotation", "DocumentMetaData")
_PLACE = ("sofa", "begin", "end")
_TOKEN_PARTS = {"lemma": ("lemma", "value"), "pos": ("xpos", "PosValue"), "stem": ("stem", "value")}
"""A token's references: the feature that each becomes, and the target's feature that holds the value."""
_Structures = dict[str, tuple[str, dict[str, Any]]]
"""By id: the short name of the type, and the features."""


class Xmi(SingleDocumentFormat):
    media_type = "application/xml"
    holds = ("tokens", "token features", "entity features")

    def recognises(self, source: Source) -> bool:
        return root_name(source) == "XMI"

    def read(self, source: Source) -> Iterator[Document]:
        root = parse(xml_in_utf8(source), source)
        if local_name(root.tag) != "XMI":
            raise source.error(f"this is not UIMA XMI: its root is <{local_name(root.tag)}>", root.sourceline)
        structures = {}
        for element in root:
            id = element.get("{http://www.omg.org/XMI}id")
            if id is not None:
                structures[id] = local_name(element.tag), _xmi_features(element)
        yield _document(structures, source.name, self)

    def encode(self, doc: Document) -> Files:
        segment(doc, self.options.language)
        text, count = FORBIDDEN.subn(" ", doc.text)
        self.note("control characters written as spaces", count)
        lines, utf16, tokens = [], Utf16(text), doc.layer("Token")

        def add(type: str, layer: Layer, features: Iterable[str | None]) -> list[int | None]:
            """An element, and its id, for each annotation whose attributes are not None."""
            ids, (starts, ends, _) = [], layer.lists()
            if utf16.differs:
                starts, ends = map(utf16.units, starts), map(utf16.units, ends)
            for start, end, own in zip(starts, ends, features, strict=False):
                ids.append(id := None if own is None else len(lines) + 2)
                if id:
                    lines.append(f'<{type} xmi:id="{id}" sofa="1" begin="{start}" end="{end}"{own}/>\n')
            return ids

        add("segmentation:Sentence", doc.layer("Sentence"), repeat(""))
        names = set(tokens.feature_names) - TOKEN_FEATURES.keys()
        for name in sorted(names - {"lemma", "stem", "xpos", "upos", "category"}):
            self.note(f"tokens' feature '{name}' left out, in documents")
        parts = {
            name: add(f"segmentation:{name.title()}", tokens, _attributes("value", tokens.column(name)))
            for name in ("lemma", "stem")
            if name in names
        }
        if names & {"xpos", "category", "upos"}:
            parts["pos"] = add("pos:POS", tokens, _tag_attributes(tokens))
        references = ([f' {name}="{id}"' if id else "" for id in ids] for name, ids in parts.items())
        add("segmentation:Token", tokens, map("".join, zip(*references, strict=True)) if parts else repeat(""))
        for layer in doc.layers():
            if layer.type in doc.entity_types:
                links, value = _attributes("identifier", layer.column("link")), f" value={attribute(layer.type)}"
                add("ner:NamedEntity", layer, (value + (link or "") for link in links))
                for name in set(layer.feature_names) - {"link"}:
                    self.note(f"entities' feature '{name}' left out", len(layer) - layer.column(name).count(ABSENT))
        sofa = f'sofaNum="1" sofaID="_InitialView" mimeType="text/plain" sofaString={attribute(text)}'
        members = " ".join(map(str, range(2, len(lines) + 2)))
        end = f'<cas:Sofa xmi:id="1" {sofa}/>\n<cas:View sofa="1" members="{members}"/>\n</xmi:XMI>\n'
        return Files(doc.name, {".xmi": "".join([_START, *lines, end]).encode()})


def _attributes(name: str, values: Iterable[Any]) -> list[str | None]:
    return [None if value is ABSENT or value is None else f" {name}={attribute(as_text(value))}" for value in values]


def _tag_attributes(tokens: Layer) -> list[str | None]:
    columns = [tokens.column(name) for name in ("xpos", "category", "upos")]
    tags = (next((tag for tag in own if tag and tag is not ABSENT), None) for own in zip(*columns, strict=True))
    pairs = zip(_attributes("PosValue", tags), _attributes("coarseValue", columns[-1]), strict=True)
    return [tag and tag + (coarse or "") for tag, coarse in pairs]


class _Cas(Struct):
    structures: list[dict[str, Any]] | dict[str, dict[str, Any]] = field(name="%FEATURE_STRUCTURES")


class UimaJson(JsonFormat):
    title = "UIMA CAS"

    def accepts(self, record: Record) -> bool:
        return "%FEATURE_STRUCTURES" in record

    def document(self, record: Record, name: str) -> Document:
        found = convert(record, _Cas).structures
        structures = {}
        for id, own in found.items() if isinstance(found, dict) else ((own.get("%ID"), own) for own in found):
            features = {key.lstrip("@#"): value for key, value in own.items() if not key.startswith("%")}
            structures[str(id)] = str(own.get("%TYPE", "")).rpartition(".")[2], features
        return _document(structures, name, self)


def _xmi_features(element: Element) -> dict[str, Any]:
    features: dict[str, Any] = {name: value for name, value in element.items() if not name.startswith("{")}
    arrays: dict[str, list[str]] = {}
    for item in element:
        arrays.setdefault(local_name(item.tag), []).append(item.text or "")
    return features | arrays


def _document(structures: _Structures, name: str, reader: Format) -> Document:
    """The initial view, or else the first that has a text."""
    sofas = {id: features for id, (type, features) in structures.items() if type == "Sofa"}
    sofa = min(
        sofas, key=lambda id: ("sofaString" not in sofas[id], sofas[id].get("sofaID") != "_InitialView"), default=None
    )
    if sofa is None:
        reader.note("documents that are empty as their CAS has no Sofa")
        return Document("", name)
    reader.note("further views of a CAS left out", len(sofas) - 1)
    doc = Document(as_text(sofas[sofa].get("sofaString") or ""), name)
    rows: dict[str, Row] = {}
    for id, (type, features) in structures.items():
        if str(features.get("sofa")) == sofa:
            own = {key: value for key, value in features.items() if key not in _PLACE}
            if type in _METADATA:
                doc.features |= {key: value for key, value in own.items() if value != "x-unspecified"}
                continue
            try:
                rows[id] = Row(type, int(features.get("begin", 0)), int(features.get("end", 0)), -1, own)
            except (ValueError, TypeError):
                raise DocumentError(f"the {type} with the id {id} has a begin or end that is no number") from None
        elif "sofa" not in features and type not in ("Sofa", "NULL", "TagsetDescription", "TagDescription"):
            reader.note("feature structures left out as they are no annotations")
    Utf16(doc.text).to_code_points(list(rows.values()))
    entities = []
    for id, row in list(rows.items()):
        features = row.features or {}
        if row.type == "Token":
            _fold_parts(features, rows)
        elif row.type == "NamedEntity" or (row.type in ("Person", "Organization", "Location") and "value" in features):
            row.type = as_text(features.pop("value", None) or row.type)
            if "identifier" in features:
                features["link"] = features.pop("identifier")
            entities.append(rows.pop(id))
    add_rows(doc, rows.values(), "")
    if entities:
        add_gold(doc, entities)
    return doc


def _fold_parts(token: dict[str, Any], rows: dict[str, Row]) -> None:
    """DKPro keeps a token's lemma and tag in annotations of their own."""
    for reference, (name, source) in _TOKEN_PARTS.items():
        part = rows.get(str(token.get(reference)))
        if part and part.features and source in part.features:
            del rows[str(token.pop(reference))]
            token[name] = part.features[source]
            if "coarseValue" in part.features:
                token["upos"] = part.features["coarseValue"]
