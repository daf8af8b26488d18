"""Matches the entity types of a corpus with those of a pipeline."""

from collections.abc import Mapping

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


def canonical(type: str) -> str:
    """The same for the usual spellings of one label, such as `PER` and `Person`."""
    return _SPELLINGS.get(type.lower(), type.lower())


def relabel_gold(doc: Document, mapping: LabelMap) -> None:
    renamed = [layer for layer in doc.layers(GOLD) if layer.type in mapping]
    for layer in renamed:
        doc.clear(layer.type, GOLD)
    for layer in renamed:
        if new_type := mapping[layer.type]:
            features = {name: layer.column(name) for name in layer.feature_names}
            doc.add_layer(new_type, *layer.spans, features, GOLD, ids=layer.ids)
            doc.entity_types.add(new_type)
