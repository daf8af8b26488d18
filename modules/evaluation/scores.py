"""The strict score of the CoNLL shared tasks: an entity is right if its span and its type are."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from ...pipeline import GOLD, Document
from .labels import LabelMap, canonical


@dataclass
class Score:
    """Percentages are 0 where they are undefined."""

    correct: int = 0
    predicted: int = 0
    gold: int = 0

    @property
    def precision(self) -> float:
        return 100 * self.correct / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return 100 * self.correct / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 200 * self.correct / (self.predicted + self.gold) if self.correct else 0.0

    def as_dict(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1, **vars(self)}


@dataclass
class Evaluation:
    by_type: dict[str, Score]
    """By the corpus's names for the types."""
    unscored: dict[str, int] = field(default_factory=dict)
    """How many entities were found of each type that was left out."""

    @property
    def strict(self) -> Score:
        """The micro-average."""
        return Score(*map(sum, zip(*(vars(score).values() for score in self.by_type.values()), strict=True)))

    def as_dict(self) -> dict[str, Any]:
        by_type = {type: score.as_dict() for type, score in self.by_type.items()}
        return {"strict": self.strict.as_dict(), "types": by_type, "unscored": self.unscored}


class Scorer:
    """Compares the entities of the default set with those of `Key`, document by document."""

    def __init__(self, mapping: LabelMap | None = None) -> None:
        self._mapping = mapping or {}
        self._spans: Counter[tuple[str, bool]] = Counter()
        self._correct: Counter[tuple[str, str]] = Counter()

    def add(self, doc: Document) -> None:
        gold: dict[tuple[int, int], set[str]] = defaultdict(set)
        for start, end, type in self._entities(doc, GOLD):
            gold[start, end].add(type)
            self._spans[type, True] += 1
        for start, end, type in self._entities(doc, ""):
            self._spans[type, False] += 1
            self._correct.update((type, gold_type) for gold_type in gold.get((start, end), ()))

    def evaluation(self, learned: Collection[str] = ()) -> Evaluation:
        """A type that the corpus never uses is scored only if it is among `learned`, the types of trained models."""
        by_type = {type: Score(gold=count) for (type, is_gold), count in sorted(self._spans.items()) if is_gold}
        names = {canonical(type): type for type in by_type}
        learned = {self._mapping.get(type, type) for type in learned}
        unscored = {}
        for (type, is_gold), count in sorted(self._spans.items()):
            if is_gold:
                continue
            name = type if type in by_type else names.get(canonical(type), type)
            if name in by_type or type in learned:
                score = by_type.setdefault(name, Score())
                score.predicted += count
                score.correct += self._correct[type, name]
            else:
                unscored[type] = count
        return Evaluation(by_type, unscored)

    def _entities(self, doc: Document, set_name: str) -> set[tuple[int, int, str]]:
        renamed = ((e.start, e.end, self._mapping.get(e.type, e.type)) for e in doc.entities_in(set_name))
        return {entity for entity in renamed if entity[2]}
