"""Which annotations are names, and of what kind."""

from functools import lru_cache
from typing import Annotated
from unicodedata import normalize

from ...pipeline import ABSENT, Document, Layer
from ..entities.labels import canonical

OTHER, PERSON, ORGANIZATION, LOCATION = range(4)
KINDS = 4

_SPELLINGS = {
    PERSON: "person people p osoba persona persoon individual politician",
    ORGANIZATION: "organization company business institution party i firma organizace empresa bedrijf unternehmen",
    LOCATION: "location place gpe city town country region g místo lugar plaats ort",
}
_KINDS = {spelling: kind for kind, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_VALUES = frozenset(("date", "time", "money", "percent", "number", "quantity", "cardinal", "ordinal", "t"))

NO_LINK = (ABSENT, None, "", "NIL")
"""The values of `link` that say "not in the list"."""

NameTypes = Annotated[tuple[str, ...], "The annotation types. By default the entities, except dates and amounts."]


@lru_cache(1024)
def kind_of(type: str) -> int:
    return _KINDS.get(canonical(normalize("NFKC", type).strip(" .")), OTHER)


@lru_cache(1024)
def is_name(type: str) -> bool:
    return type.lower() not in _VALUES


def name_layers(doc: Document, types: tuple[str, ...], set: str = "") -> list[Layer]:
    if types:
        return [layer for layer in doc.layers(set) if layer.type in types]
    return [layer for layer in doc.layers(set) if layer.type in doc.entity_types and is_name(layer.type)]
