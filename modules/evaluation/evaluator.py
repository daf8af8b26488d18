"""The contract of an evaluator. The module called `NAME-score` is the metric NAME."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Collection
from typing import Any, ClassVar

from ...pipeline import Document, Module

SUFFIX = "-score"
SCORES = "scores"
"""The document feature that an evaluator in a pipeline writes."""

Counts = Counter[Any]


class Scores(dict[str, Any]):
    """Figures by name, which can also be read as attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"there is no figure '{name}' among: {', '.join(self)}")
        return Scores(self[name]) if isinstance(self[name], dict) else self[name]


class Evaluator(Module):
    """Compares what a pipeline wrote with the gold in the set `Key`."""

    metric: ClassVar[str]
    """Its name in reports: the module's name without `-score`."""

    headline: ClassVar[str] = "f1"
    """The figure that stands for the metric where only one is shown."""

    @classmethod
    def applies(cls, outputs: Collection[str]) -> bool:
        """Whether it is used without being asked for, on a pipeline whose modules declare these outputs."""
        return False

    @abstractmethod
    def count(self, doc: Document) -> Counts:
        """Counts that add up over documents, under any keys that pickle."""

    @abstractmethod
    def scores(self, counts: Counts) -> dict[str, Any]:
        """Percentages as floats and counts as ints, by name. Empty if there was no gold to compare with.

        A value may be a dict of such figures, and `types` a dict of those dicts.
        """

    def process(self, doc: Document) -> None:
        if scores := self.scores(self.count(doc)):
            earlier = doc.features.get(SCORES)
            doc.features[SCORES] = (earlier if isinstance(earlier, dict) else {}) | {self.metric: scores}


def percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


def precision_recall(precision: float, recall: float) -> dict[str, float]:
    f1 = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
    return {"precision": precision, "recall": recall, "f1": f1}
