"""Parts of documents, for folds and for resampling."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ...pipeline import GOLD, Document
from .comparison import Span

_ENOUGH_DOCUMENTS = 50
_PASSAGES = 200


def sentence_cuts(doc: Document) -> list[int]:
    """From 0 to the text's length: where sentences start, unless that is inside a gold entity."""
    cuts = np.unique(doc.layer("Sentence").spans[0])[1:]
    for layer in doc.layers(GOLD):
        if layer.type in doc.entity_types:
            starts, ends = layer.spans
            reach = np.concatenate([[0], np.maximum.accumulate(ends)])
            cuts = cuts[reach[starts.searchsorted(cuts)] <= cuts]
    return [0, *cuts[cuts < len(doc.text)].tolist(), len(doc.text)]


def excerpt(doc: Document, spans: Sequence[Span]) -> Document:
    """The spans' texts joined, with the annotations that start in them."""
    part = Document("".join(doc.text[start:end] for start, end in spans), doc.name, doc.features)
    part.entity_types = set(doc.entity_types)
    froms, tos = np.array(spans, np.int32).T
    shifts = np.cumsum(tos - froms) - tos
    for set_name in doc.set_names:
        part.add_set(set_name)
        for layer in doc.layers(set_name):
            starts, ends = layer.spans
            firsts = starts.searchsorted(froms)
            if not (sizes := starts.searchsorted(tos) - firsts).any():
                continue
            owners = np.repeat(np.arange(len(spans)), sizes)
            rows = np.arange(len(owners)) + (firsts - np.cumsum(sizes) + sizes)[owners]
            stored = ((name, layer.stored(name)) for name in layer.feature_names)
            columns = {name: [column[row] for row in rows.tolist()] for name, column in stored if column is not None}
            moved = starts[rows] + shifts[owners], np.minimum(ends[rows], tos[owners]) + shifts[owners]
            part.add_layer(layer.type, *moved, columns, set_name, derived=layer.derived)
    return part


def fold(docs: Sequence[Document], number: int, folds: int, by_sentence: bool) -> tuple[list[Document], list[Document]]:
    """Copies to train on and to test on. Sentence or document `s` is held out if `s % folds == number`."""
    sides: tuple[list[Document], list[Document]] = [], []
    seen = 0
    for doc in docs:
        spans = list(pairwise(sentence_cuts(doc))) if by_sentence else [(0, len(doc.text))]
        for is_held_out, side in enumerate(sides):
            if own := [span for at, span in enumerate(spans, seen) if (at % folds == number) == is_held_out]:
                side.append(doc.copy() if len(own) == len(spans) else excerpt(doc, own))
        seen += len(spans)
    return sides


def passages(docs: Sequence[Document]) -> Iterator[list[Span]]:
    """For each document, the units to resample: itself, or runs of its sentences if the documents are few."""
    cuts = [sentence_cuts(doc) if len(docs) < _ENOUGH_DOCUMENTS else [0, len(doc.text)] for doc in docs]
    step = max(sum(map(len, cuts)) // _PASSAGES, 1)
    return (list(pairwise([*own[:-1:step], own[-1]])) for own in cuts)
