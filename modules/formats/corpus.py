"""Finds the entities of an annotated document, wherever its format keeps them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from ...pipeline import ABSENT, GOLD, Document, InputError, Module, Pipeline, Trainable
from ...pipeline.errors import unknown
from ..segmentation.token_features import TOKEN_FEATURES
from .base import Format, Options
from .common.rows import MARKUP, plain_features, relations_of
from .reading import read_documents

DEFAULT_SET = "default"
_EARLIER = "Earlier"
_SEGMENTS = frozenset(("Token", "SpaceToken", "Sentence", "Split"))
_NO_ENTITIES = _SEGMENTS | {"Lookup", "Unknown", "Paragraph", "paragraph", "page", "Document", "DEFAULT_TOKEN", "POS"}
_TEMPORARY = re.compile("Temp[A-Z]")
"""What JAPE grammars leave behind, such as TempDate."""


def entity_set(doc: Document, options: Options, strict: bool) -> str | None:
    """The set that the user names, `Key`, the default set, or the one other set that has entities, in that order."""
    if options.entity_set is not None:
        return "" if options.entity_set == DEFAULT_SET and DEFAULT_SET not in doc.set_names else options.entity_set
    if GOLD in doc.set_names:
        return GOLD
    candidates = [name for name in doc.set_names if name != MARKUP and _entity_types(doc, name)]
    if len(candidates) > 1 and candidates[0]:
        if strict:
            raise InputError(f"the sets {', '.join(candidates)} all have entities; choose with --entity-set", doc.name)
        options.notes[
            f"documents whose entities came from the set '{candidates[0]}' (--entity-set chooses another)"
        ] += 1
    return candidates[0] if candidates else None


def _entity_types(doc: Document, set_name: str) -> set[str]:
    types = {layer.type for layer in doc.layers(set_name)}
    if declared := types & doc.entity_types - _SEGMENTS:
        return declared
    if doc.entity_types and not set_name:
        return set()
    return {type for type in types - _NO_ENTITIES if not _TEMPORARY.match(type)}


def _move(doc: Document, types: Iterable[str], source: str, target: str) -> None:
    for type in types:
        layer = doc.layer(type, source)
        doc.clear(type, source)
        doc.restore_layers([layer], target)


def gather_entities(doc: Document, options: Options) -> None:
    """Makes a corpus's entities those of the default set, for a format that holds no others."""
    if (source := entity_set(doc, options, strict=False)) is None:
        return
    types = _entity_types(doc, source)
    if source:
        what = f"entities of the default set left out for those of '{source}' (--entity-set {DEFAULT_SET} takes them)"
        for type in doc.entity_types | types:
            if doc.has(type):
                options.notes[what] += len(doc.layer(type))
                doc.clear(type)
        _move(doc, types, source, "")
    doc.entity_types |= types


def prepare_gold(doc: Document, options: Options) -> bool:
    """Leaves the gold entities in `Key` alone, so that a corpus cannot score itself. False if it has none."""
    source = entity_set(doc, options, strict=True)
    types = set() if source is None else _entity_types(doc, source)
    if source not in (GOLD, None):
        doc.clear(set=GOLD)
        _move(doc, types, source, GOLD)
        if options.entity_set is None:
            options.notes[f"documents whose gold was taken from the set '{source or DEFAULT_SET}'"] += 1
    doc.entity_types = (doc.entity_types | types) - _SEGMENTS
    for type in doc.entity_types:
        doc.clear(type)
    doc.add_set(GOLD)
    return source is not None


def set_aside(doc: Document, types: Collection[str], notes: Counter[str]) -> None:
    """Moves another tool's entities out of the default set, where they would pass for what a recogniser found."""
    if foreign := [layer for layer in doc.layers() if layer.type in types and layer.type not in doc.entity_types]:
        target = _EARLIER if GOLD in doc.set_names else GOLD
        notes[f"entities that the input had already, moved to the set '{target}'"] += sum(map(len, foreign))
        for layer in foreign:
            doc.clear(layer.type)
            doc.add_layer(
                layer.type, *layer.spans, {n: layer.column(n) for n in layer.feature_names}, target, ids=layer.ids
            )


def recognised_types(pipeline: Pipeline) -> set[str]:
    """What a pipeline with a trained recogniser finds. One of rules alone may build on the input's entities."""
    modules = [step.module for step in pipeline.walk() if isinstance(step.module, Module)]
    if not any(isinstance(module, Trainable) and _entities_among(module.outputs) for module in modules):
        return set()
    return {type for module in modules for type in _entities_among(module.outputs)}


def _entities_among(outputs: Iterable[str]) -> list[str]:
    return [type for type in outputs if type.partition(".")[0] not in _NO_ENTITIES and not type.startswith("*.")]


def read_corpus(inputs: Iterable[str | Path], format: str | None, options: Options) -> Iterator[Document]:
    """For training and scoring. Tokens keep the features that `columns` names, as raw text lacks the others.

    Tokens with all their features are then also in `Key`, as gold. Documents without annotations are left out,
    unless all are so: that is raw text, which unsupervised modules learn from.
    """
    sets: set[str] = set()
    raw: list[Document] = []
    any_annotated = False
    for doc in read_documents(inputs, format, options):
        sets.update(doc.set_names)
        is_annotated = any(doc.layers(name) for name in doc.set_names if name != MARKUP) or bool(doc.entity_types)
        if not (prepare_gold(doc, options) or is_annotated):
            raw.append(doc)
            continue
        any_annotated = True
        tokens = doc.layer("Token")
        if len(tokens) and set(tokens.feature_names) != set(tokens.derived or ()):
            kept = {name: tokens.column(name) for name in options.columns if name in tokens.feature_names}
            _move(doc, [] if doc.has("Token", GOLD) else ["Token"], "", GOLD)
            doc.clear("Token")
            doc.add_layer("Token", *tokens.spans, kept, derived=TOKEN_FEATURES)
        yield doc
    check_entity_set(options, sets)
    if not any_annotated:
        yield from raw
    elif raw:
        options.notes["documents left out as they have no annotations at all"] += len(raw)


def check_entity_set(options: Options, sets: set[str]) -> None:
    if sets and options.entity_set not in (None, DEFAULT_SET, *sets):
        raise InputError(unknown("annotation set", options.entity_set or "", {name or DEFAULT_SET for name in sets}))


def count_losses(doc: Document, writer: Format, notes: Counter[str], with_segments: bool = True) -> None:
    """Counts what the writer has no place for. It counts the entities that it cannot hold itself."""
    if (holds := writer.holds) is None:
        return
    for set_name in doc.set_names:
        for layer in doc.layers(set_name):
            if not set_name and layer.type in doc.entity_types:
                if "entity features" not in holds:
                    for name in layer.feature_names:
                        if count := sum(value is not ABSENT for value in layer.column(name)):
                            notes[f"entities' feature '{name}' left out"] += count
            elif set_name:
                notes[f"annotations of the set '{set_name}' left out"] += len(layer)
            elif layer.type not in ("Token", "Sentence") or ("tokens" not in holds and with_segments):
                notes[f"{layer.type} annotations left out"] += len(layer)
            elif layer.type == "Token" and with_segments and "token features" not in holds:
                names = (name for name in layer.feature_names if name not in TOKEN_FEATURES)
                notes.update(f"tokens' feature '{name}' left out, in documents" for name in names)
    if doc.features and "document features" not in holds and (features := plain_features(doc)):
        notes["document features left out"] += len(features)
    if doc.features and "relations" not in holds and (relations := relations_of(doc)):
        notes["relations left out"] += len(relations)
