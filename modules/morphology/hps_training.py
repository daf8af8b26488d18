"""Trains HPS from raw text: clusters of words that look and occur alike teach a classifier."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import log

import numpy as np

from ...pipeline import ModelError
from ...pipeline.module import Progress
from ..learning.maxent import train_maxent
from .hps import MAX_LENGTH, MAX_SUFFIX, MIN_STEM, ORDERS, UNIT, Hps, Statistics, feature_matrix, is_stemmable
from .lexicon import build_lexicon, common_prefix

_MAX_NEIGHBOURS = 64
"""How far apart, in the sorted vocabulary, two words may be and still be compared."""
_MIN_PIECE_COUNT = 3

Contexts = Counter[int]
"""How often each word stands to the left (even keys) and to the right (odd keys)."""


def train_hps(texts: Iterable[Sequence[str]], similarity: float, min_count: int, progress: Progress) -> Hps:
    """`texts` are lists of tokens in lower case."""
    contexts = count_contexts(texts, min_count)
    stems = {
        word: common_prefix(min(cluster), max(cluster))
        for cluster in cluster_words(contexts, similarity, progress)
        for word in cluster
    }
    cuts = {word: len(word) - stem for word, stem in stems.items() if len(word) - stem <= MAX_SUFFIX}
    if not any(cuts.values()):
        raise ModelError("the text is too short to learn suffixes from: no two frequent words look alike")
    statistics = _statistics(cuts)
    weights = train_maxent(feature_matrix(list(cuts), statistics), np.array([*cuts.values()]), MAX_SUFFIX + 1)
    return Hps(statistics, np.ascontiguousarray(weights, np.float32))


def count_contexts(texts: Iterable[Sequence[str]], min_count: int) -> dict[str, Contexts]:
    pairs: Counter[tuple[str, str]] = Counter()
    for words in texts:
        pairs.update(pairwise(("", *words, "")))
    numbers: dict[str, int] = {}
    contexts: dict[str, Contexts] = defaultdict(Counter)
    for (left, right), count in pairs.items():
        contexts[right][2 * numbers.setdefault(left, len(numbers))] = count
        contexts[left][2 * numbers.setdefault(right, len(numbers)) + 1] = count
    return {word: own for word, own in contexts.items() if is_stemmable(word) and own.total() >= 2 * min_count}


def information_loss(a: Contexts, b: Contexts) -> float:
    """How much mutual information between neighbours is lost if two clusters merge, times the number of bigrams."""

    def pooled(x: float, y: float) -> float:
        return (x + y) * log(x + y) - x * log(x) - y * log(y)

    return 2 * pooled(a.total() / 2, b.total() / 2) - sum(pooled(a[key], b[key]) for key in a.keys() & b.keys())


def _likeness(words: Sequence[str]) -> float:
    """The common prefix, as a share of the longest word."""
    prefix = common_prefix(min(words), max(words))
    return prefix / max(map(len, words)) if prefix >= MIN_STEM else 0.0


def cluster_words(contexts: dict[str, Contexts], similarity: float, progress: Progress) -> list[tuple[str, ...]]:
    """Merges first the pair with the least loss per likeness, for as long as any pair is alike enough."""
    words = sorted(contexts)
    clusters: dict[int, tuple[str, ...]] = {number: (word,) for number, word in enumerate(words)}
    counts = [contexts[word] for word in words]
    alike: dict[int, set[int]] = defaultdict(set)
    queue: list[tuple[float, int, int]] = []

    def offer(a: int, b: int) -> None:
        if (likeness := _likeness(clusters[a] + clusters[b])) >= similarity:
            alike[a].add(b)
            alike[b].add(a)
            heapq.heappush(queue, (information_loss(counts[a], counts[b]) / likeness, a, b))

    for a, word in enumerate(words):
        prefix = word[: int(similarity * len(word))]
        for b in range(a + 1, min(a + _MAX_NEIGHBOURS, len(words))):
            if not words[b].startswith(prefix):
                break
            offer(a, b)
        if a % 1000 == 0:
            progress("Comparing words", a, len(words))
    while queue:
        _, a, b = heapq.heappop(queue)
        if a in clusters and b in clusters:
            merged = len(counts)
            clusters[merged] = clusters.pop(a) + clusters.pop(b)
            counts.append(counts[a] + counts[b])
            counts[a] = counts[b] = Counter()
            for other in sorted(alike.pop(a) | alike.pop(b)):
                if other in clusters:
                    offer(other, merged)
    return list(clusters.values())


def _statistics(cuts: dict[str, int]) -> Statistics:
    lengths = np.zeros((MAX_LENGTH + 1, MAX_SUFFIX + 1), np.float32)
    endings, suffixes, grams, stem_ends = (Counter[str]() for _ in range(4))
    for word, cut in cuts.items():
        lengths[min(len(word), MAX_LENGTH), cut] += 1
        backwards = word[::-1]
        suffixes[backwards[:cut]] += 1
        for order in range(1, min(ORDERS, len(word)) + 1):
            endings[backwards[:order]] += 1
            grams.update(backwards[at : at + order] for at in range(min(MAX_SUFFIX, len(word) - order) + 1))
            if cut + order <= len(word):
                stem_ends[backwards[cut : cut + order]] += 1
    pieces = {
        piece: [(UNIT * suffixes[piece] // (endings[piece] + 1), UNIT * stem_ends[piece] // (count + 1))]
        for piece, count in grams.items()
        if count >= _MIN_PIECE_COUNT
    }
    return Statistics(lengths / np.maximum(lengths.sum(axis=1, keepdims=True), 1), build_lexicon(pieces, 2))
