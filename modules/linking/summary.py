"""The `entity-summary` format: a row for each entity of a corpus, with its variants, counts and documents."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, BinaryIO

from ...pipeline import ABSENT, Document
from ..formats.common.json_records import Record, from_json, json_line
from ..formats.own.tables import Csv, inert
from .clusters import Identity, cluster, identities
from .kinds import name_layers

_COLUMNS = ("id", "name", "type", "linked", "mentions", "document_count", "variants", "documents")


@dataclass
class _Entry:
    name: str = ""
    types: Counter[str] = field(default_factory=Counter)
    variants: Counter[str] = field(default_factory=Counter)
    documents: dict[int, str] = field(default_factory=dict)
    """Their names by their place in the corpus."""

    def absorb(self, other: "_Entry") -> None:
        self.types += other.types
        self.variants += other.variants
        self.documents |= other.documents


def entity_summary(docs: Document | Iterable[Document]) -> list[Record]:
    """Rows for `pandas.DataFrame`, the most mentioned entity first. Unlinked ones get the ids NIL1, NIL2 and so on."""
    return _rows(map(_mentions, [docs] if isinstance(docs, Document) else docs))


def _mentions(doc: Document) -> list[Record]:
    rows = (
        {"document": doc.name, "text": " ".join(text.split()), "type": layer.type, "name": name is not ABSENT and name}
        for layer in name_layers(doc, ())
        for text, name in zip(layer.texts(), layer.column("link_name"), strict=True)
    )
    return [row | {"identity": identity} for row, identity in zip(rows, identities(doc), strict=True)]


def _rows(documents: Iterable[list[Record]]) -> list[Record]:
    entries: dict[Identity, _Entry] = defaultdict(_Entry)
    for place, mentions in enumerate(documents):
        for mention in mentions:
            identity = mention["identity"]
            entry = entries[identity if isinstance(identity, str) else (identity[0], identity[1])]
            entry.name = mention["name"] if isinstance(mention["name"], str) else entry.name
            entry.types[mention["type"]] += 1
            entry.variants[mention["text"]] += 1
            entry.documents[place] = mention["document"] or str(place)
    unlinked = Counter({name: entry.types.total() for name, entry in entries.items() if not isinstance(name, str)})
    for name, centre in cluster(unlinked).items():
        if name != centre:
            entries[centre].absorb(entries.pop(name))
    new_ids = (id for number in range(1, len(entries) + 1) if (id := f"NIL{number}") not in entries)
    rows = []
    for identity, entry in sorted(entries.items(), key=lambda item: -item[1].types.total()):
        is_linked, variants = isinstance(identity, str), [text for text, _ in entry.variants.most_common()]
        id, name = (identity, entry.name or variants[0]) if is_linked else (next(new_ids), identity[0])
        names = [document for _, document in sorted(entry.documents.items())]
        counts = entry.types.total(), len(names)
        values = id, name, entry.types.most_common(1)[0][0], is_linked, *counts, variants, names
        rows.append(dict(zip(_COLUMNS, values, strict=True)))
    return rows


class EntitySummary(Csv):
    def encode(self, doc: Document) -> bytes:
        return json_line(_mentions(doc))

    def write(self, parts: Iterable[bytes], stream: BinaryIO) -> None:
        content = self._lines([_COLUMNS, *map(_cells, _rows(map(from_json, parts)))])
        stream.write(content if content.isascii() else b"\xef\xbb\xbf" + content)


def _cells(row: Record) -> Iterator[Any]:
    return (inert("|".join(value) if isinstance(value, list) else value) for value in row.values())
