"""The `agreement-score` module."""

from collections import Counter
from typing import Annotated, Any

from ...pipeline import ABSENT, Document
from ..entities.labels import canonical
from .diff import TwoSets
from .evaluator import Counts
from .spans import word_spans


class AgreementScore(TwoSets):
    """Measures how far two annotators agree: the observed share, Cohen's kappa and Scott's pi.

    They label each token with the type of the longest annotation over it, or with none.
    """

    feature: Annotated[str | None, "Compare this feature instead, where both annotated the same span."] = None

    metric = "agreement"
    headline = "kappa"

    def count(self, doc: Document) -> Counts:
        """By the two labels."""
        if self.feature:
            first, second = (self._values(doc, name, self.feature) for name in (self.key_set, self.response_set))
            return Counter((first[span], second[span]) for span in first.keys() & second.keys())
        words = word_spans(doc)
        return Counter(zip(*(self._labels(doc, n, words) for n in (self.key_set, self.response_set)), strict=True))

    def scores(self, counts: Counts) -> dict[str, Any]:
        first, second, total = Counter[str](), Counter[str](), counts.total()
        for (one, other), count in counts.items():
            first[one] += count
            second[other] += count
        if not any(first):
            return {}
        observed = sum(count for (one, other), count in counts.items() if one == other) / total
        by_cohen = sum(first[label] * second[label] for label in first) / total**2
        by_scott = sum(count**2 for count in (first + second).values()) / (2 * total) ** 2
        kappa, pi = ((observed - chance) / (1 - chance) if chance < 1 else 1.0 for chance in (by_cohen, by_scott))
        return {"observed": 100 * observed, "kappa": kappa, "pi": pi, "items": total}

    def _values(self, doc: Document, set_name: str, feature: str) -> dict[tuple[int, int, str], str]:
        return {
            (start, end, canonical(layer.type)): repr(value)
            for layer in self.layers(doc, set_name)
            for start, end, value in zip(*layer.lists()[:2], layer.column(feature), strict=True)
            if value is not ABSENT
        }

    def _labels(self, doc: Document, set_name: str, words: tuple[Any, Any]) -> list[str]:
        spans = []
        for layer in self.layers(doc, set_name):
            firsts, stops = words[1].searchsorted(layer.spans[0], "right"), words[0].searchsorted(layer.spans[1])
            spans += (
                (n, canonical(layer.type), at) for at, n in zip(firsts.tolist(), (stops - firsts).tolist(), strict=True)
            )
        labels = [""] * len(words[0])
        for length, label, first in sorted(span for span in spans if span[0] > 0):
            labels[first : first + length] = [label] * length
        return labels
