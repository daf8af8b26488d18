"""The High Precision Stemmer of Brychcín and Konopík (2015), as it runs: a classifier of suffix lengths."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...pipeline.document import code_points
from ..kernels.compiler import Array, compiled, kernel
from .archive import Archive, save_archive
from .lexicon import DEAD, Lexicon, entries_at, start_of, step
from .word_types import MAX_WORD

MAX_SUFFIX = 3
MIN_STEM = 2
ORDERS = 3
"""The longest n-gram before a suffix that counts."""
MAX_LENGTH = 16
"""Longer words share the statistics of this length."""
UNIT = 255
"""Probabilities are stored as multiples of 1 / UNIT."""
_PER_CUT = 2 + ORDERS
FEATURES = (MAX_SUFFIX + 1) * _PER_CUT + MAX_LENGTH + 1
_ROUNDS = 2


class Statistics(NamedTuple):
    """What the clusters of the first phase say about stems and suffixes."""

    lengths: Array
    """[word length, suffix length]: P(suffix length | word length)."""
    pieces: Lexicon
    """For letters, last first: P(they are the suffix | a word ends so), and P(they end the stem | they occur)."""


@compiled
def _describe(codes: Array, start: int, end: int, statistics: Statistics, features: Array) -> None:
    pieces, length = statistics.pieces, min(end - start, MAX_LENGTH)
    features[:] = 0
    features[FEATURES - 1 - length] = 1
    for cut in range(min(MAX_SUFFIX, end - start) + 1):
        features[cut * _PER_CUT] = statistics.lengths[length, cut]
        state = start_of(pieces)
        for order in range(1, min(ORDERS, end - start - cut) + 1):
            state = step(pieces.arcs, state, codes[end - cut - order])
            if state == DEAD:
                break
            found, stop = entries_at(pieces, state)
            if found < stop:
                features[cut * _PER_CUT + 1 + order] = pieces.entries[found, 1] / UNIT
                if cut == 0 and order <= MAX_SUFFIX:
                    features[order * _PER_CUT + 1] = pieces.entries[found, 0] / UNIT


@kernel
def _describe_all(codes: Array, bounds: Array, statistics: Statistics, features: Array) -> None:
    for word in range(len(features)):
        _describe(codes, bounds[word], bounds[word + 1], statistics, features[word])


@kernel
def _stem_lengths(codes: Array, lengths: Array, statistics: Statistics, weights: Array, features: Array) -> None:
    """Turns the lengths of the words into those of their stems."""
    start = 0
    for word in range(len(lengths)):
        end = stop = start + lengths[word]
        for _ in range(_ROUNDS):
            _describe(codes, start, end, statistics, features)
            best, best_score = 0, -np.inf
            for cut in range(min(MAX_SUFFIX, end - start - MIN_STEM) + 1):
                score = 0.0
                for feature in range(FEATURES):
                    score += features[feature] * weights[feature, cut]
                if score > best_score:
                    best, best_score = cut, score
            end -= best
            if best == 0:
                break
        lengths[word], start = end - start, stop


def feature_matrix(words: Sequence[str], statistics: Statistics) -> Array:
    features = np.empty((len(words), FEATURES), np.float32)
    _describe_all(code_points("".join(words)), np.cumsum([0, *map(len, words)], dtype=np.int64), statistics, features)
    return features


def is_stemmable(word: str) -> bool:
    return len(word) <= MAX_WORD and word.isalpha()


class Hps(NamedTuple):
    statistics: Statistics
    weights: Array
    """float32 [feature, suffix length]"""

    @classmethod
    def load(cls, file: Path) -> "Hps":
        archive = Archive(file, "stemmer")
        return cls(Statistics(archive["lengths"], archive.record("pieces", Lexicon)), archive["weights"])

    def save(self, file: Path) -> None:
        content: Mapping[str, Array] = {**self.statistics._asdict(), "weights": self.weights}
        save_archive(file, "stemmer", content)

    def stems(self, words: list[str]) -> list[str]:
        """Of words in lower case. A second round strips what a first suffix hid."""
        lengths, features = np.array([*map(len, words)], np.int64), np.empty(FEATURES, np.float32)
        _stem_lengths(code_points("".join(words)), lengths, self.statistics, self.weights, features)
        return [w[:length] if is_stemmable(w) else w for w, length in zip(words, lengths.tolist(), strict=True)]
