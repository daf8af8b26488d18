"""The evaluators of links, of chains within a document, and of clusters across a corpus."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import Any

from ...pipeline import ABSENT, GOLD, Document
from ..evaluation.evaluator import Counts, Evaluator, percent, precision_recall
from .kinds import NO_LINK, name_layers


def _found(doc: Document, feature: str) -> list[Any]:
    return [value for layer in name_layers(doc, ()) for value in layer.column(feature)]


def _beside_gold(doc: Document, values: Sequence[Any], *features: str) -> Iterator[tuple[Any, Any]]:
    """For each gold mention whose span was found: the first of the features that it has, and the found one's value."""
    spans = (span for layer in name_layers(doc, ()) for span in zip(*layer.lists()[:2], strict=True))
    found = dict(zip(spans, values, strict=True))
    for layer in name_layers(doc, (), GOLD):
        for start, end, *own in zip(*layer.lists()[:2], *map(layer.column, features), strict=True):
            if (start, end) in found:
                yield next((str(value) for value in own if value not in NO_LINK), None), found[start, end]


def b_cubed(overlaps: Counter[tuple[Hashable, Hashable]]) -> tuple[float, float]:
    """The sums of precision and of recall over mentions, from how many each gold and found cluster share."""
    gold_sizes, found_sizes = Counter[Hashable](), Counter[Hashable]()
    for (gold, found), count in overlaps.items():
        gold_sizes[gold] += count
        found_sizes[found] += count
    precision = sum(count * count / found_sizes[found] for (_, found), count in overlaps.items())
    return precision, sum(count * count / gold_sizes[gold] for (gold, _), count in overlaps.items())


def _b_cubed_scores(precision: float, recall: float, mentions: int) -> dict[str, Any]:
    scores = precision_recall(percent(precision, mentions), percent(recall, mentions))
    return scores | {"gold": mentions} if mentions else {}


class LinkScore(Evaluator):
    """Scores `link` on the gold mentions whose span was found. A gold mention without a link is not in the list.

    `accuracy` counts a missing link as right where the gold has none. `precision` and `recall` are of the links made,
    and `nil` has those of the answer "not in the list".
    """

    metric = "link"
    headline = "accuracy"

    @classmethod
    def applies(cls, outputs: Collection[str]) -> bool:
        return "*.link" in outputs

    def count(self, doc: Document) -> Counts:
        pairs = _beside_gold(doc, [None if link in NO_LINK else str(link) for link in _found(doc, "link")], "link")
        return Counter((gold is not None, found is not None, gold == found) for gold, found in pairs)

    def scores(self, counts: Counts) -> dict[str, Any]:
        total, right, right_nil = counts.total(), counts[True, True, True], counts[False, False, True]
        gold, found = (sum(count for key, count in counts.items() if key[side]) for side in (0, 1))
        if not gold:
            return {}
        nil = precision_recall(percent(right_nil, total - found), percent(right_nil, total - gold))
        links = precision_recall(percent(right, found), percent(right, gold))
        return {
            "accuracy": percent(right + right_nil, total),
            **links,
            "gold": total,
            "nil": nil | {"gold": total - gold},
        }


class ChainScore(Evaluator):
    """B-cubed of `chain` within each document, against the gold mentions' `chain`, `cluster` or `link`."""

    metric = "chain"

    @classmethod
    def applies(cls, outputs: Collection[str]) -> bool:
        return "*.chain" in outputs

    def count(self, doc: Document) -> Counts:
        chains = [(at,) if chain is ABSENT else str(chain) for at, chain in enumerate(_found(doc, "chain"))]
        overlaps: Any = Counter(pair for pair in _beside_gold(doc, chains, "chain", "cluster", "link") if pair[0])
        precision, recall = b_cubed(overlaps)
        return Counter({"precision": precision, "recall": recall, "mentions": overlaps.total()})  # pyright: ignore

    def scores(self, counts: Counts) -> dict[str, Any]:
        return _b_cubed_scores(counts["precision"], counts["recall"], counts["mentions"])


class ClusterScore(Evaluator):
    """B-cubed of the corpus's entities as `--to entity-summary` groups them, against the gold `cluster` or `link`."""

    metric = "cluster"

    def count(self, doc: Document) -> Counts:
        from .clusters import identities

        return Counter(pair for pair in _beside_gold(doc, identities(doc), "cluster", "link") if pair[0])

    def scores(self, counts: Counts) -> dict[str, Any]:
        from .clusters import cluster

        unlinked, overlaps = Counter(), Counter()
        for (_, identity), count in (+counts).items():
            if not isinstance(identity, str):
                unlinked[identity] += count
        centres = cluster(unlinked)
        for (gold, identity), count in (+counts).items():
            overlaps[gold, centres.get(identity, identity)] += count
        return _b_cubed_scores(*b_cubed(overlaps), counts.total())
