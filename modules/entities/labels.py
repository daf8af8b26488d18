"""Matches the entity types of a corpus with those of a pipeline."""

from collections.abc import Mapping
from functools import lru_cache

from ...pipeline import GOLD, Document

LabelMap = Mapping[str, str]
"""From a type to its new name; the empty name drops it."""

_SPELLINGS = {
    "per": "person",
    "pers": "person",
    "org": "organization",
    "organisation": "organization",
    "loc": "location",
    "miscellaneous": "misc",
}


@lru_cache(4096)
def canonical(type: str) -> str:
    """The same for the usual spellings of one label, such as `PER` and `Person`. CNEC's `P` and `p` differ."""
    return type if len(type) == 1 else _SPELLINGS.get(type.lower(), type.lower())


def relabel_gold(doc: Document, mapping: LabelMap) -> None:
    relabel(doc, mapping, GOLD)


def relabel(doc: Document, mapping: LabelMap, set_name: str) -> None:
    renamed = [layer for layer in doc.layers(set_name) if layer.type in mapping]
    for layer in renamed:
        doc.clear(layer.type, set_name)
    for layer in renamed:
        if new_type := mapping[layer.type]:
            features = {name: layer.column(name) for name in layer.feature_names}
            doc.add_layer(new_type, *layer.spans, features, set_name, ids=layer.ids)
            doc.entity_types.add(new_type)
