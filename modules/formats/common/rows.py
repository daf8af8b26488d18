"""Annotations as rows, which is how most formats list them, and the document features that have a meaning."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, groupby
from operator import attrgetter, le
from typing import Any

from msgspec import Struct, ValidationError, convert

from ....pipeline import ABSENT, GOLD, Document, DocumentError, Layer

ENTITY_TYPES = "entity_types"
RELATIONS = "relations"
MARKUP = "Original markups"
MAX_ID = 1 << 62


class Row(Struct, gc=False):
    type: str
    start: int
    end: int
    id: int = -1
    """A negative one is replaced by a fresh one."""
    features: dict[str, Any] | None = None


class Relation(Struct, omit_defaults=True):
    """An item of the document feature `relations`. Its members are ids of annotations or of other relations."""

    type: str
    members: list[int]
    id: int
    set: str = ""
    features: dict[str, Any] = {}


def add_rows(doc: Document, rows: Iterable[Row], set: str) -> None:
    doc.add_set(set)
    by_type: dict[str, list[Row]] = defaultdict(list)
    for type, run in groupby(rows, attrgetter("type")):
        by_type[type] += run
    for type, own in by_type.items():
        columns = _columns([row.features or {} for row in own])
        ids: Sequence[int] = [row.id for row in own]
        if min(ids) < 0:
            ids = range(doc.next_id, doc.next_id + len(own))
        starts, ends = [row.start for row in own], [row.end for row in own]
        if not type or min(starts) < 0 or max(ends) > len(doc.text) or not all(map(le, starts, ends)):
            for start, end in zip(starts, ends, strict=True):
                doc.add(type, start, end, set=set)  # Raises at the wrong one.
        if (last := max(ids)) > MAX_ID:
            raise DocumentError(f"the annotation id {last} is too large")
        layer = Layer(doc.text, type, starts, ends, ids, columns)
        if doc.has(type, set):
            doc.layer(type, set).extend(layer)
        doc.restore_layers(() if doc.has(type, set) else [layer], set, last + 1)


def _columns(dicts: list[dict[str, Any]]) -> dict[str, Any]:
    names = {**dicts[0], **dict.fromkeys(sorted(set().union(*dicts)))}
    if len(names) > 100 and len(names) * len(dicts) > 100 * sum(map(len, dicts)) + 10_000_000:
        raise DocumentError(f"annotations of one type have {len(names):,} different feature names, which is too many")
    return {name: [features.get(name, ABSENT) for features in dicts] for name in names}


def add_gold(doc: Document, rows: Sequence[Row]) -> None:
    add_rows(doc, rows, GOLD)
    doc.entity_types.update(row.type for row in rows)


def saved_features(doc: Document) -> dict[str, Any]:
    return doc.features | {ENTITY_TYPES: sorted(doc.entity_types)} if doc.entity_types else doc.features


def restore_entity_types(doc: Document) -> None:
    types = doc.features.get(ENTITY_TYPES)
    if isinstance(types, list) and all(isinstance(type, str) for type in types):
        doc.entity_types.update(doc.features.pop(ENTITY_TYPES))


def add_relation(doc: Document, type: str, members: list[int], features: dict[str, Any] | None = None) -> None:
    relation = {"type": type, "members": members, "id": doc.next_id, "set": GOLD}
    doc.features.setdefault(RELATIONS, []).append(relation | ({"features": features} if features else {}))
    doc.next_id += 1


def relations_of(doc: Document) -> list[Relation]:
    """None if the feature holds something else, as a table's column of that name would."""
    try:
        return convert(doc.features.get(RELATIONS, []), list[Relation])
    except ValidationError:
        return []


def reserve_relation_ids(doc: Document) -> None:
    if RELATIONS in doc.features:
        doc.next_id = max(chain([doc.next_id], (r.id + 1 for r in relations_of(doc) if r.id < MAX_ID)))


def plain_features(doc: Document) -> dict[str, Any]:
    """The document's features without its relations."""
    return (
        {k: v for k, v in doc.features.items() if k != RELATIONS}
        if RELATIONS in doc.features and relations_of(doc)
        else doc.features
    )


def entity_pairs(doc: Document) -> tuple[list[Relation], int]:
    """The relations between exactly two entities, and how many others there are."""
    relations, ids = relations_of(doc), {entity.id for entity in doc.entities}
    pairs = [relation for relation in relations if len(relation.members) == 2 and ids.issuperset(relation.members)]
    return pairs, len(relations) - len(pairs)
