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
from .feature_keys import NO_KEY, pattern_keys, token_keys
from .features import Features
from .model import WEIGHT_UNIT, SequenceModel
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
    keys, plain, span = _keys_of(docs, bounds, features), features.templates.plain, 2 * features.window + 1
    frequent = [_frequent(keys[:, column], feature.min_count) for column, feature in enumerate(features.columns)]
    of_types, of_patterns = (np.concatenate([keys[:0, 0], *part]) for part in (frequent[:plain], frequent[plain:]))
    type_rows = span * len(of_types)
    if type_rows + len(of_patterns) >= MAX_VALUE:
        raise ModelError("the corpus gives too many features; raise their min-count")
    first_rows = np.concatenate([np.arange(0, type_rows, span), type_rows + np.arange(len(of_patterns))])
    rows = np.empty(keys.shape, np.int32)
    _rows_of(keys.ravel(), make_table(np.concatenate([of_types, of_patterns]), first_rows + 1), rows.ravel())
    reach = np.where(np.arange(len(features.columns)) < plain, features.window, 0)
    examples = Examples(rows, reach, np.array([labels.numbers[tag] for tag in tags], np.int32), bounds)
    weights, transitions = train_crf(
        examples,
        type_rows + len(of_patterns),
        labels.allowed(),
        np.array([feature.dropout for feature in features.columns]),
        epochs=epochs,
        rate=rate,
        seed=seed,
        on_epoch=lambda done: progress("Training", done, epochs),
    )
    limit = np.iinfo(np.int16).max
    units = np.rint((weights[:, :-1] - weights[:, -1:]) / WEIGHT_UNIT).clip(-limit, limit).astype(np.int16)
    type_part = _pruned(of_types, units[:type_rows].reshape(len(of_types), span, units.shape[1]), prune)
    return SequenceModel(features, labels, *type_part, *_pruned(of_patterns, units[type_rows:], prune), transitions)


def _tagged_sequences(docs: Sequence[Document], encoding: Encoding, counts: Counter[str]) -> tuple[list[str], Array]:
    tags: list[str] = []
    bounds = [0]
    for doc in docs:
        tokens = doc.layer("Token")
        mentions = align(doc.entities_in(GOLD), tokens, counts)
        bounds += (len(tags) + stop for _, stop in pairwise(sentence_bounds(tokens, doc.layer("Sentence"), mentions, counts)))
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
    of_patterns = np.empty((total, len(templates.patterns) - 1), np.uint64)
    parts = np.ascontiguousarray(of_types[:, templates.plain :])
    pattern_keys(templates, parts, np.arange(total, dtype=np.int32), bounds, of_patterns)
    return np.hstack([of_types[:, : templates.plain], of_patterns])


def _frequent(keys: Array, min_count: int) -> Array:
    distinct, counts = np.unique(keys, return_counts=True)
    return distinct[(counts >= min_count) & (distinct != NO_KEY)]


def _pruned(keys: Array, weights: Array, least: float) -> tuple[Array, Array]:
    kept = np.abs(weights).max(axis=tuple(range(1, weights.ndim)), initial=0) * WEIGHT_UNIT > least
    return keys[kept], weights[kept]


@kernel
def _rows_of(keys: Array, table: Array, rows: Array) -> None:
    for at in range(len(keys)):
        rows[at] = look_up(table, keys[at]) - 1 if keys[at] != NO_KEY else -1
