"""The `ace-score` module."""

from collections import Counter
from typing import Annotated, Any

from ...pipeline import PipelineError, Range
from ..entities.labels import canonical
from .comparison import Comparison, Entity, EntityEvaluator, Sums, best_pairs, same_type
from .evaluator import Counts, percent


class AceScore(EntityEvaluator):
    """Scores mentions by ACE's value: what they are worth, less the false alarms, as a share of the gold's worth."""

    weights: Annotated[tuple[str, ...], "What a type is worth if not 1, as in `ORG=0.5 LOC=0.1`."] = ()
    wrong_type: Annotated[float, "The share of its worth that a mention of the wrong type keeps.", Range(0, 1)] = 0.5
    false_alarm: Annotated[float, "The share of its worth that a false alarm costs.", Range(0)] = 0.75
    min_overlap: Annotated[float, "The share of the longer of two mentions that both must cover.", Range(0, 1)] = 0.3

    metric = "ace"
    headline = "value"

    def load(self) -> None:
        try:
            self._weights = {canonical(t): float(weight) for t, weight in (w.rsplit("=", 1) for w in self.weights)}
        except ValueError:
            raise PipelineError(f"'weights' is '{' '.join(self.weights)}'; expected: TYPE=NUMBER ...") from None

    def compare(self, comparison: Comparison) -> Counts:
        counts = comparison.totals()
        for gold, predicted in best_pairs(comparison.missed(), comparison.spurious(), self._gain):
            counts["correct" if same_type(gold, predicted) else "wrong_type", gold[2], predicted[2]] += 1
        return counts

    def tallies(self, counts: Counts) -> dict[str, Sums]:
        """A type's value is what its gold mentions earned, less its false alarms."""
        worth: Any = Counter()
        for (what, *types), count in counts.items():
            if what == "gold":
                worth["worth", types[0]] += count * self._weight(types[0])
            elif what == "predicted":
                worth["earned", types[0]] -= count * self.false_alarm * self._weight(types[0])
            else:
                worth["earned", types[0]] += count * self._pair_value(*types)
                worth["earned", types[1]] += count * self.false_alarm * self._weight(types[1])
        return super().tallies(Counter({**counts, **worth}))

    def figures(self, tally: Sums) -> dict[str, Any]:
        totals = {what: tally[what] for what in ("correct", "wrong_type", "predicted", "gold")}
        return {"value": percent(tally["earned"], tally["worth"])} | totals

    def _weight(self, type: str) -> float:
        return self._weights.get(canonical(type), 1.0)

    def _pair_value(self, gold: str, predicted: str) -> float:
        share = 1 if canonical(gold) == canonical(predicted) else self.wrong_type
        return share * min(self._weight(gold), self._weight(predicted))

    def _gain(self, gold: Entity, predicted: Entity) -> float:
        shared = min(gold[1], predicted[1]) - max(gold[0], predicted[0])
        if shared < self.min_overlap * max(gold[1] - gold[0], predicted[1] - predicted[0]):
            return 0
        return self._pair_value(gold[2], predicted[2]) + self.false_alarm * self._weight(predicted[2])
