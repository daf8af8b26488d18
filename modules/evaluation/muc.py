"""The `muc-score` module."""

import re
from typing import Annotated, Any

from ...pipeline import GOLD
from .comparison import Comparison, Entity, EntityEvaluator, best_pairs, same_type
from .evaluator import Counts, percent, precision_recall


class MucScore(EntityEvaluator):
    """Scores entities as MUC-6 did: of two that overlap, a point for the type and a point for the text.

    A gold entity's feature `alt` gives another text that is also right.
    """

    ignore: Annotated[tuple[str, ...], "Words that do not count at either end of a text."] = (
        *("a", "an", "and", "the"),
        *("co", "corp", "inc", "ltd", "plc"),
    )

    metric = "muc"

    def load(self) -> None:
        self._ignored = frozenset(word.casefold() for word in self.ignore)

    def compare(self, comparison: Comparison) -> Counts:
        doc, counts = comparison.doc, comparison.totals(points=2)
        counts.update({("type", *key[1:]): count // 2 for key, count in counts.items() if key[0] == "correct"})
        others = {
            (entity.start, entity.end, entity.type): str(entity.features[name])
            for layer in doc.layers(GOLD)
            for name in layer.feature_names
            if name in ("alt", "ALT")
            for entity in layer
            if name in entity.features
        }

        def points(gold: Entity, predicted: Entity) -> int:
            texts = doc.text[gold[0] : gold[1]], *([others[gold]] if gold in others else ())
            is_text = gold[:2] == predicted[:2] or (
                self._core(doc.text[predicted[0] : predicted[1]]) in map(self._core, texts)
            )
            return is_text + same_type(gold, predicted)

        for gold, predicted in best_pairs(comparison.missed(), comparison.spurious(), points):
            counts["correct", gold[2], predicted[2]] += points(gold, predicted)
            counts["type", gold[2], predicted[2]] += same_type(gold, predicted)
        return counts

    def scores(self, counts: Counts) -> dict[str, Any]:
        if scores := super().scores(counts):
            types = sum(count for key, count in counts.items() if key[0] == "type")
            for slot, correct in (("type", types), ("text", scores["correct"] - types)):
                totals = {"correct": correct, "predicted": scores["predicted"] // 2, "gold": scores["gold"] // 2}
                rates = percent(correct, totals["predicted"]), percent(correct, totals["gold"])
                scores[slot] = precision_recall(*rates) | totals
        return scores

    def _core(self, text: str) -> list[str]:
        words = re.findall(r"\w+|[^\w\s.,]", text.casefold())
        kept = [place for place, word in enumerate(words) if word not in self._ignored]
        return words[kept[0] : kept[-1] + 1] if kept else words
