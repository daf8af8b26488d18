"""Scores a corpus with several evaluators."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any

from ...pipeline import GOLD, Document
from ..entities.labels import LabelMap, canonical, relabel
from .comparison import Comparison, EntityEvaluator, gold_names
from .evaluator import Counts, Evaluator, Scores
from .spans import StrictScore

Tally = list[Counts]
"""The entities of each type, and then each evaluator's counts."""


class Evaluation(Scores):
    """The scores of each metric by its name, as in `evaluation.strict.f1` or `evaluation["strict"]["types"]`."""

    unscored: dict[str, int]
    """How many entities were found of each type that was left out."""
    headlines: dict[str, str]
    """The figure that stands for each metric."""

    def as_dict(self) -> dict[str, Any]:
        return {**self, "unscored": self.unscored}


class Scorer:
    """Adds up what the evaluators count, document by document."""

    def __init__(self, mapping: LabelMap | None = None, evaluators: Iterable[Evaluator] | None = None) -> None:
        self.mapping = dict(mapping or {})
        self.evaluators = [StrictScore()] if evaluators is None else list(evaluators)
        self.total: Tally = [Counter() for _ in range(len(self.evaluators) + 1)]
        self._comparers = [own if isinstance(own, EntityEvaluator) else None for own in self.evaluators]

    def add(self, doc: Document) -> None:
        """Renames the document's entities by the mapping, and counts it."""
        for set_name in (GOLD, "") if self.mapping else ():
            relabel(doc, self.mapping, set_name)
        comparison = Comparison(doc)
        self.total[0].update(comparison.totals())
        for counts, evaluator, comparer in zip(self.total[1:], self.evaluators, self._comparers, strict=True):
            counts.update(comparer.compare(comparison) if comparer else evaluator.count(doc))

    def merge(self, tally: Tally) -> None:
        for counts, more in zip(self.total, tally, strict=True):
            counts.update(more)

    def unscored(self, learned: Collection[str]) -> dict[str, int]:
        """The types that the corpus never uses, unless they are among `learned`, the types of trained models."""
        scored = {*gold_names(self.total[0]), *(canonical(self.mapping.get(type, type)) for type in learned)}
        return {type: count for type, count in self.found().items() if canonical(type) not in scored}

    def found(self) -> dict[str, int]:
        """How many entities of each type were found."""
        return {key[1]: count for key, count in sorted(self.total[0].items()) if key[0] == "predicted"}

    def evaluation(self, learned: Collection[str] = ()) -> Evaluation:
        """Without the metrics for which the corpus has no gold."""
        evaluation = Evaluation()
        evaluation.headlines = {evaluator.metric: evaluator.headline for evaluator in self.evaluators}
        evaluation.unscored = self.unscored(learned) if gold_names(self.total[0]) else {}
        for evaluator, counts in zip(self.evaluators, self.total[1:], strict=True):
            if not isinstance(evaluator, EntityEvaluator) or gold_names(counts):
                scores = evaluator.scores(scored_counts(evaluator, counts, evaluation.unscored))
                evaluation.update({evaluator.metric: scores} if scores else {})
        return evaluation


def scored_counts(evaluator: Evaluator, counts: Counts, unscored: Collection[str]) -> Counts:
    if not (unscored and isinstance(evaluator, EntityEvaluator)) or "types" in evaluator.given:
        return counts
    return Counter({key: count for key, count in counts.items() if not any(type in unscored for type in key[1:])})
