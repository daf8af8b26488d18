"""The `strict-score`, `lenient-score` and `word-score` modules."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection
from itertools import accumulate
from typing import Any

import numpy as np

from ...pipeline import Document
from .comparison import Comparison, EntityEvaluator, Span, Sums
from .evaluator import Counts


class StrictScore(EntityEvaluator):
    """Scores entities as the CoNLL shared tasks do: the span and the type must be right."""

    metric = "strict"

    @classmethod
    def applies(cls, outputs: Collection[str]) -> bool:
        return True

    def compare(self, comparison: Comparison) -> Counts:
        return comparison.totals()


class LenientScore(EntityEvaluator):
    """Scores an entity as right if it overlaps one of its type, as Konkol's thesis does."""

    metric = "lenient"

    @classmethod
    def applies(cls, outputs: Collection[str]) -> bool:
        return True

    def compare(self, comparison: Comparison) -> Counts:
        counts = comparison.totals()
        for gold, found, missed, spurious in comparison.differences:
            if spurious:
                counts["partly_correct", found.type] = _touching(spurious, gold.spans)
            if missed:
                counts["partly_marked", gold.type] = _touching(missed, found.spans)
        return counts

    def figures(self, tally: Sums) -> dict[str, Any]:
        partly = {what: tally[what] for what in ("partly_correct", "partly_marked")}
        credited = tally.copy()
        credited["correct"] += tally["partly_correct"]
        credited["recalled"] += tally["partly_marked"]
        return super().figures(credited) | {"correct": tally["correct"]} | partly


def _touching(spans: set[Span], others: set[Span]) -> int:
    starts, ends = zip(*sorted(others), strict=True)
    reach = [0, *accumulate(ends, max)]
    return sum([reach[bisect_left(starts, end)] > start for start, end in spans])


class WordScore(EntityEvaluator):
    """Scores word by word: a token has the type of each entity that overlaps it."""

    metric = "word"
    optional_inputs = ("Token",)

    def compare(self, comparison: Comparison) -> Counts:
        words = word_spans(comparison.doc)
        counts: Counts = Counter()
        gold = {key: words_in(side.spans, words) for key, side in comparison.gold.items()}
        for key, side in comparison.gold.items():
            counts["gold", side.type] = len(gold[key])
        for key, side in comparison.predicted.items():
            counts["predicted", side.type] = len(predicted := words_in(side.spans, words))
            if key in gold:
                counts["correct", comparison.gold[key].type, side.type] = len(predicted & gold[key])
        return counts


def word_spans(doc: Document) -> tuple[Any, Any]:
    """The starts and ends of the tokens, or in a document without any, of the runs of letters and the other signs."""
    if doc.has("Token"):
        starts, ends = doc.layer("Token").spans
        return starts, np.maximum.accumulate(ends)
    spans = np.array([match.span() for match in re.finditer(r"\w+|\S", doc.text)], np.int32).reshape(-1, 2)
    return np.ascontiguousarray(spans[:, 0]), np.ascontiguousarray(spans[:, 1])


def words_in(spans: Collection[Span], words: tuple[Any, Any]) -> set[int]:
    starts, ends = zip(*spans, strict=True)
    return set().union(
        *map(range, words[1].searchsorted(starts, "right").tolist(), words[0].searchsorted(ends).tolist())
    )
