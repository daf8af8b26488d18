"""The `diff-score` module."""

from collections import Counter, defaultdict
from operator import itemgetter
from typing import Annotated, Any

from ...pipeline import ABSENT, GOLD, Document, Layer
from ..entities.labels import canonical
from .comparison import Comparison, EntityEvaluator, Sums, one_to_one, overlapping_pairs
from .evaluator import Counts, Evaluator, percent, precision_recall

_Row = tuple[int, int, dict[str, Any]]
_CORRECT, _PARTIAL = 3, 2
"""The weights of pairs whose features agree. Other pairs weigh 2 less."""
_RATES = [f"{name}_{mode}" for mode in ("strict", "lenient", "average") for name in ("precision", "recall", "f1")]


class TwoSets(Evaluator):
    """Compares any two annotation sets."""

    key_set: Annotated[str, "The set with the gold, or with the first annotator's work."] = GOLD
    response_set: Annotated[str, "The set that is compared with it."] = ""
    types: Annotated[tuple[str, ...], "The annotation types to compare. By default, the entities."] = ()

    def layers(self, doc: Document, set_name: str) -> list[Layer]:
        wanted = set(map(canonical, self.types or doc.entity_types))
        return [layer for layer in doc.layers(set_name) if canonical(layer.type) in wanted]


class DiffScore(TwoSets, EntityEvaluator):
    """Scores as GATE's AnnotationDiff does: strict, lenient and their average, over pairs made one to one."""

    features: Annotated[tuple[str, ...], "The gold features that must agree; `*` for all."] = ()

    metric = "diff"
    headline = "f1_average"

    def compare(self, comparison: Comparison) -> Counts:
        counts: Counts = Counter()
        names: dict[str, str] = {}
        sides: dict[str, tuple[list[_Row], list[_Row]]] = defaultdict(lambda: ([], []))
        for side, (what, set_name) in enumerate((("gold", self.key_set), ("predicted", self.response_set))):
            for layer in self.layers(comparison.doc, set_name):
                counts[what, layer.type] = len(layer)
                features = layer.feature_dicts(None if "*" in self.features else self.features)
                type = names.setdefault(canonical(layer.type), layer.type)
                sides[type][side].extend(zip(*layer.lists()[:2], features, strict=True))
        for type, rows in sides.items():
            weights = _paired(*(sorted(own, key=itemgetter(0, 1)) for own in rows))
            counts["correct", type], counts["partial", type] = weights[_CORRECT], weights[_PARTIAL]
        return counts

    def figures(self, tally: Sums) -> dict[str, Any]:
        paired, totals = tally["correct"] + tally["partial"], (tally["predicted"], tally["gold"])
        strict, lenient = (
            list(precision_recall(*[percent(right, total) if total else 100.0 for total in totals]).values())
            for right in (tally["correct"], paired)
        )
        average = [(one + other) / 2 for one, other in zip(strict, lenient, strict=True)]
        figures: dict[str, Any] = dict(zip(_RATES, strict + lenient + average, strict=True))
        counts = {"missing": tally["gold"] - paired, "spurious": tally["predicted"] - paired}
        return figures | {"correct": tally["correct"], "partial": tally["partial"]} | counts


def _paired(keys: list[_Row], responses: list[_Row]) -> Counter[int]:
    """How many pairs of each weight GATE keeps. It prefers a pair by its weight less that of all its rivals."""
    weights: dict[tuple[int, int], int] = {}
    of_key, of_response = [0] * len(keys), [0] * len(responses)
    for key, response in overlapping_pairs(keys, responses):
        wanted, given = keys[key][2], responses[response][2]
        agrees = not wanted or all(_equal(value, given.get(name, ABSENT)) for name, value in wanted.items())
        weights[key, response] = weight = 2 * agrees + (keys[key][:2] == responses[response][:2])
        of_key[key] += weight
        of_response[response] += weight
    if len({key for key, _ in weights}) == len(weights) == len({response for _, response in weights}):
        return Counter(weights.values())  # No pair has a rival.
    ranked = sorted(weights, key=lambda pair: (of_key[pair[0]] + of_response[pair[1]] - 3 * weights[pair], pair))
    return Counter(weights[pair] for pair in one_to_one(ranked))


def _equal(one: Any, other: Any) -> bool:
    return type(one) is type(other) and one == other
