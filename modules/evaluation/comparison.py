"""What the evaluators of entities share: the two sides as spans, and figures by type from counts."""

from abc import abstractmethod
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from math import fsum
from typing import Any, NamedTuple, TypeVar

from ...pipeline import GOLD, Document
from ..entities.labels import canonical
from .evaluator import Counts, Evaluator, percent, precision_recall

Span = tuple[int, int]
Entity = tuple[int, int, str]
Sums = defaultdict[str, int]
"""The counts of one type, or of all, by what they count."""
Item = TypeVar("Item")


class Side(NamedTuple):
    """Entities of one type. One that is annotated twice counts once."""

    type: str
    spans: set[Span]


class Comparison:
    """A document's gold and predicted entities, by canonical type."""

    def __init__(self, doc: Document) -> None:
        self.doc = doc
        self.gold, self.predicted = _sides(doc, GOLD), _sides(doc, "")

    def totals(self, points: int = 1) -> Counts:
        """Of the gold, the predicted, and the exactly correct entities."""
        return Counter(self._totals if points == 1 else {key: points * count for key, count in self._totals.items()})

    @cached_property
    def differences(self) -> list[tuple[Side, Side, set[Span], set[Span]]]:
        """For each type that both have: the two sides, and the spans that only the one and only the other has."""
        shared = ((side, self.predicted[key]) for key, side in self.gold.items() if key in self.predicted)
        return [(gold, found, gold.spans - found.spans, found.spans - gold.spans) for gold, found in shared]

    def missed(self) -> list[Entity]:
        """In document order."""
        alone = (side for key, side in self.gold.items() if key not in self.predicted)
        return _listed([*alone, *((gold.type, spans) for gold, _, spans, _ in self.differences)])

    def spurious(self) -> list[Entity]:
        alone = (side for key, side in self.predicted.items() if key not in self.gold)
        return _listed([*alone, *((found.type, spans) for _, found, _, spans in self.differences)])

    @cached_property
    def _totals(self) -> dict[tuple[str, ...], int]:
        counts: dict[tuple[str, ...], int] = {("gold", type): len(spans) for type, spans in self.gold.values()}
        for type, spans in self.predicted.values():
            counts["predicted", type] = len(spans)
        for gold, found, missed, _ in self.differences:
            counts["correct", gold.type, found.type] = len(gold.spans) - len(missed)
        return counts


def _sides(doc: Document, set_name: str) -> dict[str, Side]:
    sides: dict[str, Side] = {}
    for layer in doc.layers(set_name):
        if layer.type in doc.entity_types:
            starts, ends = layer.offset_lists()
            side = Side(layer.type, set(zip(starts, ends, strict=True)))
            if (first := sides.setdefault(canonical(layer.type), side)) is not side:
                first.spans.update(side.spans)
    return sides


def _listed(sides: list[tuple[str, set[Span]]]) -> list[Entity]:
    return sorted([(start, end, type) for type, spans in sides for start, end in spans])


def overlapping_pairs(left: Sequence[Any], right: Sequence[Any]) -> Iterator[tuple[int, int]]:
    """The places of the spans that overlap or are equal, in two sorted lists of tuples that start with the offsets."""
    left_starts, right_starts = [span[0] for span in left], [span[0] for span in right]
    for place, (start, end, *_) in enumerate(left):
        for other in range(bisect_left(right_starts, start), bisect_left(right_starts, max(end, start + 1))):
            if right[other][1] > start if end > start else right[other][1] == start:
                yield place, other
    for other, (start, end, *_) in enumerate(right):
        for place in range(bisect_right(left_starts, start), bisect_left(left_starts, end)):
            yield place, other


def best_pairs(
    gold: Sequence[Entity], predicted: Sequence[Entity], worth: Callable[[Entity, Entity], float]
) -> list[tuple[Entity, Entity]]:
    """Pairs overlapping entities one to one, the worthiest first. A pair that is worth 0 is not made."""
    if not (gold and predicted):
        return []
    pairs = ((gold[place], predicted[other]) for place, other in overlapping_pairs(gold, predicted))
    ranked = sorted((-worth(*pair), pair) for pair in pairs)
    return one_to_one(pair for loss, pair in ranked if loss < 0)


def one_to_one(pairs: Iterable[tuple[Item, Item]]) -> list[tuple[Item, Item]]:
    """Each pair that shares no end with an earlier one that was kept."""
    kept: dict[Item, Item] = {}
    taken: set[Item] = set()
    for left, right in pairs:
        if left not in kept and right not in taken:
            kept[left] = right
            taken.add(right)
    return list(kept.items())


def same_type(gold: Entity, predicted: Entity) -> bool:
    return canonical(gold[2]) == canonical(predicted[2])


class EntityEvaluator(Evaluator):
    """Its counts have the keys `(what, type)` or `(what, gold type, predicted type)`.

    Precision is `correct` over `predicted`, and recall is `recalled` over `gold`. A count with two types is one of
    each: `recalled` for the gold type and `correct` for the predicted one.
    """

    @abstractmethod
    def compare(self, comparison: Comparison) -> Counts:
        """`count`, from a comparison that several evaluators can share."""

    def count(self, doc: Document) -> Counts:
        return self.compare(Comparison(doc))

    def scores(self, counts: Counts) -> dict[str, Any]:
        tallies = self.tallies(counts)
        if not tallies:
            return {}
        types = {type: self.figures(tally) for type, tally in tallies.items()}
        total: Sums = defaultdict(int)
        for tally in tallies.values():
            for what, count in tally.items():
                total[what] += count
        micro = self.figures(total)
        rates = [name for name, value in micro.items() if isinstance(value, float)]
        macro = {name: fsum([own[name] for own in types.values()]) / len(types) for name in rates}
        return micro | {"macro": macro, "types": types}

    def figures(self, tally: Sums) -> dict[str, Any]:
        rates = percent(tally["correct"], tally["predicted"]), percent(tally["recalled"], tally["gold"])
        return precision_recall(*rates) | {what: tally[what] for what in ("correct", "predicted", "gold")}

    def tallies(self, counts: Counts) -> dict[str, Sums]:
        """By type, under the corpus's name for it."""
        names = gold_names(counts)
        tallies: dict[str, Sums] = defaultdict(lambda: defaultdict(int))
        for (what, *types), count in counts.items():
            if count:
                first = names.setdefault(canonical(types[0]), types[0])
                tallies[names.setdefault(canonical(types[-1]), types[-1])][what] += count
                if len(types) == 2 and what == "correct":
                    tallies[first]["recalled"] += count
        return dict(sorted(tallies.items()))


def gold_names(counts: Counts) -> dict[str, str]:
    """By canonical type."""
    return {canonical(type): type for type in sorted(key[1] for key in counts if key[0] == "gold")}
