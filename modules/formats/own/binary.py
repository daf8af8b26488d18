"""Our compact form, for passing corpora between runs. It is data only.

A file is `MAGIC`, a version byte, a frame per document and an empty frame. A frame is its length and CRC-32, then
the lengths of its first two parts, and three parts: JSON, the text in UTF-8, and every layer's starts and then ends.
All numbers are little-endian. Offsets take 16 bits in a text shorter than 65,536 characters, and otherwise 32.
"""

import struct
from collections.abc import Iterable, Iterator
from typing import Annotated, Any, BinaryIO
from zlib import crc32

import numpy as np
from msgspec import DecodeError, Meta, Struct, ValidationError, convert, json

from ....pipeline import ABSENT, Document, Layer
from ...segmentation.token_features import TOKEN_FEATURES
from ..base import Format
from ..common.json_records import from_json, to_json
from ..common.rows import MAX_ID
from ..files.sources import Source

MAGIC = b"\x89Margent\n"
VERSION = 1
_PAIR = struct.Struct("<II")
_Id = Annotated[int, Meta(ge=0, le=MAX_ID + (1 << 40))]


class _Layer(Struct, array_like=True, gc=False):
    set: str
    type: str
    count: Annotated[int, Meta(ge=1, le=1 << 30)]
    ids: _Id | list[_Id]
    """The first, if they count up."""
    derives_token_features: bool
    columns: dict[str, list[Any]]
    """Each feature's values."""
    rows: dict[str, list[int]]
    """For a feature that some rows lack, those that have it."""


class _Header(Struct, array_like=True, gc=False):
    name: str
    features: dict[str, Any]
    entity_types: list[str]
    next_id: _Id
    sets: list[str]
    layers: list[_Layer]


_DECODER = json.Decoder(_Header)


class Binary(Format):
    media_type = "application/octet-stream"
    is_binary = True

    def recognises(self, source: Source) -> bool:
        return source.head.startswith(MAGIC)

    def read(self, source: Source) -> Iterator[Document]:
        stream, number = source.stream(), 0
        with source.reading():
            while start := stream.read(len(MAGIC) + 1):  # Files may be joined end to end.
                if start[:-1] != MAGIC:
                    raise source.error(
                        "this is not in Margent's binary form" + f" after document {number}" * bool(number)
                    )
                if start[-1] != VERSION:
                    raise source.error(f"it has format version {start[-1]}, but this Margent reads version {VERSION}")
                while frame := _frame(stream, source, number := number + 1):
                    try:
                        doc = _document(frame)
                    except (ValueError, LookupError, ValidationError, struct.error) as error:
                        raise source.error(f"document {number} is damaged: {error}") from None
                    yield doc
                number -= 1

    def encode(self, doc: Document) -> bytes:
        layers, starts, ends = [], [], []
        for set_name in doc.set_names:
            for layer in doc.layers(set_name):
                layers.append(_describe(layer, set_name))
                own_starts, own_ends = layer.spans
                starts.append(own_starts)
                ends.append(own_ends)
        header = [doc.name, doc.features, sorted(doc.entity_types), doc.next_id, doc.set_names, layers]
        described, text = to_json(header), doc.text.encode("utf-8", "surrogatepass")
        offsets = np.concatenate(starts + ends).astype(_offset_type(doc.text)).tobytes() if layers else b""
        frame = b"".join((_PAIR.pack(len(described), len(text)), described, text, offsets))
        return _PAIR.pack(len(frame), crc32(frame)) + frame

    def write(self, parts: Iterable[bytes], stream: BinaryIO) -> None:
        stream.write(MAGIC + bytes([VERSION]))
        super().write(parts, stream)
        stream.write(_PAIR.pack(0, 0))


def _offset_type(text: str) -> str:
    return "<u2" if len(text) < 1 << 16 else "<u4"


def _describe(layer: Layer, set_name: str) -> tuple[Any, ...]:
    derives, columns, rows = layer.derived == TOKEN_FEATURES, {}, {}
    for name in layer.feature_names:
        if (column := layer.stored(name) if derives else layer.column(name)) is not None:
            columns[name] = values = list(column)
            if ABSENT in values:
                rows[name] = [row for row, value in enumerate(values) if value is not ABSENT]
                columns[name] = [values[row] for row in rows[name]]
    ids = layer.id_list()
    return set_name, layer.type, len(ids), ids.start if isinstance(ids, range) else ids, derives, columns, rows


def _frame(stream: BinaryIO, source: Source, number: int) -> bytes:
    if len(start := stream.read(_PAIR.size)) == _PAIR.size:
        size, checksum = _PAIR.unpack(start)
        source.check_size(size // 4)
        if len(frame := stream.read(size)) == size:
            if crc32(frame) != checksum:
                raise source.error(f"document {number} is damaged: its checksum is wrong")
            return frame
    raise source.error(f"it is cut short in document {number}")


def _document(frame: bytes) -> Document:
    header_size, text_size = _PAIR.unpack_from(frame)
    text_start = _PAIR.size + header_size
    try:
        header = _DECODER.decode(frame[_PAIR.size : text_start])
    except DecodeError:
        header = convert(from_json(frame[_PAIR.size : text_start]), _Header)
    text = frame[text_start : text_start + text_size].decode("utf-8", "surrogatepass")
    doc = Document(text, header.name, header.features)
    doc.entity_types.update(header.entity_types)
    saved = np.frombuffer(frame, _offset_type(text), -1, text_start + text_size).reshape(2, -1)
    offsets = saved.astype(np.int32)
    starts, ends = offsets[0], offsets[1]
    if len(starts) and (np.count_nonzero(saved[0] > saved[1]) or saved[1, saved[1].argmax()] > len(text)):
        raise ValueError("a span lies outside the text")
    stop, total, layers = 0, len(starts), {name: [] for name in header.sets}
    for layer in header.layers:
        count, ids = layer.count, layer.ids
        columns: Any = layer.columns
        first, stop = stop, stop + count
        ids = range(ids, ids + count) if isinstance(ids, int) else ids
        if stop > total:
            break
        if layer.rows:
            columns |= {name: _spread(rows, layer.columns[name], count) for name, rows in layer.rows.items()}
        for values in columns.values():
            if len(values) != count:
                raise ValueError(f"a feature of {layer.type} has the wrong length")
        if len(ids) != count:
            raise ValueError(f"the layer {layer.type} has the wrong length")
        derived = TOKEN_FEATURES if layer.derives_token_features else None
        layers[layer.set].append(Layer(text, layer.type, starts[first:stop], ends[first:stop], ids, columns, derived))
    if stop != total:
        raise ValueError("its layers and its offsets differ in number")
    for set_name, own in layers.items():
        doc.restore_layers(own, set_name, header.next_id)
    return doc


def _spread(rows: list[int], values: list[Any], count: int) -> list[Any]:
    column: list[Any] = [ABSENT] * count
    for row, value in zip(rows, values, strict=True):
        column[row] = value
    return column
