"""Turns documents with gold entities into a trained `SequenceModel`."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ...pipeline import GOLD, Document, ModelError
from ...pipeline.module import Progress
from ..kernels.characters import characters
from ..kernels.compiler import Array, kernel
from ..kernels.hashing import MAX_VALUE, look_up, make_table
from ..learning.crf_training import Examples, train_crf
from .alignment import align, sentence_bounds
from .feature_keys import NO_KEY, corpus_pattern_keys, token_keys
from .features import Features
from .model import WEIGHT_UNIT, SequenceModel, row_counts
from .tags import Encoding, Labels, encode

MAX_TYPES = 256


def fit_model(
    docs: Sequence[Document],
    features: Features,
    encoding: Encoding,
    *,
    epochs: int,
    rate: float,
    seed: int,
    prune: float,
    progress: Progress,
    counts: Counter[str],
) -> SequenceModel:
    progress("Training", 0, epochs)
    tags, bounds = _tagged_sequences(docs, encoding, counts)
    labels = Labels(sorted({tag[2:] for tag in set(tags)} - {""}), encoding)
    if not labels.types:
        raise ModelError(f"the corpus has no entities to learn from: none is in the annotation set '{GOLD}'")
    if len(labels.types) > MAX_TYPES:
        raise ModelError(f"the corpus has {len(labels.types)} entity types; at most {MAX_TYPES} can be learned")
    keys = _keys_of(docs, bounds, features)
    frequent = [_frequent(keys[:, column], feature.min_count) for column, feature in enumerate(features.columns)]
    known, column_sizes = np.concatenate(frequent), np.array([len(column) for column in frequent])
    sizes = row_counts(features, column_sizes)
    if not 0 < sizes.sum() < MAX_VALUE:
        raise ModelError(f"the corpus gives {'too many' if len(known) else 'no'} features; change their min-count")
    first_rows, rows = np.cumsum(sizes) - sizes, np.empty(keys.shape, np.int32)
    _rows_of(np.ascontiguousarray(keys).ravel(), make_table(known, first_rows + 1), rows.ravel())
    weights, transitions = train_crf(
        Examples(rows, features.reach, np.array([labels.numbers[tag] for tag in tags], np.int32), bounds),
        sizes.sum(),
        labels.allowed(),
        np.array([feature.dropout for feature in features.columns]),
        epochs=epochs,
        rate=rate,
        seed=seed,
        on_epoch=lambda done: progress("Training", done, epochs),
    )
    limit = np.iinfo(np.int16).max
    units = np.rint((weights[:, :-1] - weights[:, -1:]) / WEIGHT_UNIT).clip(-limit, limit).astype(np.int16)
    kept = np.maximum.reduceat(np.abs(units).max(axis=1), first_rows) * WEIGHT_UNIT > prune
    kept_sizes = np.bincount(np.repeat(np.arange(len(frequent)), column_sizes)[kept], minlength=len(frequent))
    return SequenceModel(features, labels, known[kept], kept_sizes, units[np.repeat(kept, sizes)], transitions)


def _tagged_sequences(docs: Sequence[Document], encoding: Encoding, counts: Counter[str]) -> tuple[list[str], Array]:
    tags: list[str] = []
    bounds = [0]
    for doc in docs:
        tokens = doc.layer("Token")
        mentions = align(doc.entities_in(GOLD), tokens, counts)
        bounds += (
            len(tags) + stop for _, stop in pairwise(sentence_bounds(tokens, doc.layer("Sentence"), mentions, counts))
        )
        tags += encode(mentions, len(tokens), encoding)
        counts["entities"] += len(mentions)
    counts.update(sentences=len(bounds) - 1, tokens=len(tags))
    return tags, np.array(bounds, np.int64)


def _keys_of(docs: Sequence[Document], bounds: Array, features: Features) -> Array:
    """[token, column]"""
    templates, total = features.templates, int(bounds[-1])
    of_types = np.empty((total, len(templates.rows)), np.uint64)
    done = 0
    for doc in docs:
        starts, ends = doc.layer("Token").spans
        token_keys(doc.codes, starts, ends, characters(), templates, of_types[done:])
        doc.drop_codes()
        done += len(starts)
    of_patterns = np.empty((len(templates.patterns) - 1, total), np.uint64)
    parts = np.ascontiguousarray(of_types[:, templates.plain :])
    corpus_pattern_keys(templates, parts, np.arange(total, dtype=np.int32), bounds, of_patterns)
    return np.hstack([of_types[:, : templates.plain], of_patterns.T])


def _frequent(keys: Array, min_count: int) -> Array:
    distinct, counts = np.unique(keys, return_counts=True)
    return distinct[(counts >= min_count) & (distinct != NO_KEY)]


@kernel
def _rows_of(keys: Array, table: Array, rows: Array) -> None:
    for at in range(len(keys)):
        rows[at] = look_up(table, keys[at]) - 1 if keys[at] != NO_KEY else -1
