"""gatenlp's and GATE's basic documents: the JSON form, one to a line, and for reading also YAML and MessagePack."""

import json as lenient_json
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice, repeat, starmap
from typing import Any, Literal

from msgspec import DecodeError, Raw, Struct, ValidationError, convert, json

from ....pipeline import Document, DocumentError, Layer
from ....pipeline.extras import import_extra
from ..base import Format
from ..common.json_records import JsonFormat, Record, json_line, json_values, to_json
from ..common.offsets import Utf16
from ..common.rows import MAX_ID, Row, add_rows, reserve_relation_ids, restore_entity_types, saved_features
from ..files.sources import Source
from .feature_cache import EncodedWords


class _Set(Struct):
    name: str | None = None
    annotations: list[Row] = []
    next_annid: int = 0


class _Bdoc(Struct):
    annotation_sets: dict[str, _Set]
    name: str | None = None
    text: str | None = None
    features: dict[str, Any] | None = None
    offset_type: Literal["p", "j"] = "p"


_PackedRow = tuple[str, int, int, int, dict[str, Any] | None]
_DECODER = json.Decoder(_Bdoc)
_ENCODED = EncodedWords(lambda features: Raw(json.encode(features)))
_AS_DICTS = EncodedWords(lambda features: features)


class Bdocjs(JsonFormat):
    media_type = "application/json"
    title = "bdoc document"
    file_per_document = True

    def accepts(self, record: Record) -> bool:
        return "annotation_sets" in record

    def document(self, record: Record, name: str) -> Document:
        return _document(convert({"annotation_sets": {}} | record if "offset_type" in record else record, _Bdoc), name)

    def read(self, source: Source) -> Iterator[Document]:
        lines = source.lines(lenient_json.detect_encoding(source.head))
        for number, line in enumerate(lines, 1):
            try:
                doc = _document(_DECODER.decode(line), f"{source.name}:{number}" if number > 1 else source.name)
            except (DecodeError, DocumentError):  # The general reader takes more, and names the place of a fault.
                yield from self.documents(source, json_values(source, chain([line], lines), number))
            else:
                yield doc

    def encode(self, doc: Document) -> bytes:
        try:
            return json_line(_bdoc(doc, _ENCODED))
        except (UnicodeEncodeError, DocumentError):  # Lone surrogates need the encoder that cannot splice.
            return json_line(_bdoc(doc, _AS_DICTS))


class BdocYaml(Format):
    def read(self, source: Source) -> Iterator[Document]:
        yaml = import_extra("yaml", "PyYAML", "Reading .bdocym")
        try:
            record = yaml.load(source.text(), _safe_loader(yaml))
        except yaml.YAMLError as error:
            raise source.error(f"not valid YAML: {' '.join(str(error).split())}") from None
        _check_expansion(record, source)
        return Bdocjs(self.options).documents(source, iter([(1, json.decode(to_json(record)))]))


@cache
def _safe_loader(yaml: Any) -> Any:
    """libyaml's parser, but not its composer, which would overflow the stack on deep nesting."""
    if not yaml.__with_libyaml__:
        return yaml.SafeLoader

    class Loader(yaml.composer.Composer, yaml.CSafeLoader):
        def __init__(self, text: str) -> None:
            yaml.CSafeLoader.__init__(self, text)
            yaml.composer.Composer.__init__(self)

    return Loader


class BdocMessagePack(Format):
    def read(self, source: Source) -> Iterator[Document]:
        msgpack = import_extra("msgpack", "msgpack", "Reading .bdocmp")
        content = source.bytes()
        unpacker = msgpack.Unpacker(strict_map_key=False, max_buffer_size=len(content))
        unpacker.feed(content)
        take, sets = unpacker.unpack, {}
        try:
            if take() != "sm2":
                raise source.error("this is not a bdoc document in MessagePack, version sm2")
            record = {key: take() for key in ("offset_type", "text", "name", "features")}
            for _ in range(take()):
                name, next_id = take() or "", take()
                values = islice(unpacker, 5 * (count := take()))
                rows = convert(list(zip(*[values] * 5, strict=True)), list[_PackedRow])
                if len(rows) != count:
                    raise ValueError
                sets[name] = {"next_annid": next_id, "annotations": list(starmap(Row, rows))}
        except (msgpack.UnpackException, ValidationError, ValueError, TypeError):
            raise source.error(f"it is damaged or cut short at byte {unpacker.tell():,}") from None
        return Bdocjs(self.options).documents(source, iter([(1, record | {"annotation_sets": sets})]))


def _check_expansion(record: Any, source: Source) -> None:
    """YAML's aliases let a small file stand for a huge one."""
    sizes: dict[int, int] = {}

    def size(value: Any) -> int:
        if not isinstance(value, dict | list):
            return 50 + (len(value) if isinstance(value, str | bytes) else 0)
        if id(value) not in sizes:
            sizes[id(value)] = 50 + sum(map(size, [*value, *value.values()] if isinstance(value, dict) else value))
        return sizes[id(value)]

    source.allowance.spend(size(record))


def _document(bdoc: _Bdoc, name: str) -> Document:
    doc = Document(bdoc.text or "", bdoc.name or name, bdoc.features)
    utf16 = Utf16(doc.text) if bdoc.offset_type == "j" else None
    for set_name, annotation_set in bdoc.annotation_sets.items():
        if utf16:
            utf16.to_code_points(annotation_set.annotations)
        doc.next_id = max(doc.next_id, min(annotation_set.next_annid, MAX_ID))
        add_rows(doc, annotation_set.annotations, set_name)
    restore_entity_types(doc)
    reserve_relation_ids(doc)
    return doc


def _bdoc(doc: Document, words: EncodedWords) -> _Bdoc:
    sets = {
        name: _Set(name, list(chain.from_iterable(_rows(layer, words) for layer in doc.layers(name))), doc.next_id)
        for name in doc.set_names
    }
    return _Bdoc(sets, doc.name, doc.text, saved_features(doc))


def _rows(layer: Layer, words: EncodedWords) -> Iterator[Row]:
    if (split := (_ENCODED if words is _ENCODED and not _has_stored(layer) else _AS_DICTS).split(layer)) is None:
        features = layer.feature_dicts()
    else:
        features = split[0] if split[1] is None else map(dict.__or__, split[0], split[1])
    return map(Row, repeat(layer.type), *layer.lists(), features)


def _has_stored(layer: Layer) -> bool:
    return len(layer.feature_names) > len(layer.derived or ())
