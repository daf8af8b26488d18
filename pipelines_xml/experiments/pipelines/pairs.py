"""The test of chapter 9: is this mention of that entity? Each right pair comes with the three hardest wrong ones."""

# pyright: reportMissingImports=false
# A pipeline file loads this by its path, so it cannot use relative imports.
from collections import Counter
from typing import Any

from margent.modules.evaluation.evaluator import Counts, Evaluator, percent
from margent.modules.linking.disambiguator import Disambiguator
from margent.modules.linking.fitting import fit_weights, make_pairs
from margent.pipeline import Document


class Pairs(Disambiguator, Evaluator):
    """Scores a disambiguator's verdict on pairs. Training fits a similarity's threshold, or the combination."""

    metric = "pairs"
    headline = "accuracy"

    def process(self, doc: Document) -> None:
        pass

    def fit_combination(self, queries: Any) -> Any:
        return fit_weights(make_pairs(queries), self.ranker.weights, l2=1.0)

    def count(self, doc: Document) -> Counts:
        queries = self.gold_queries([doc], Counter())
        if not queries.mentions:
            return Counter()
        pairs = make_pairs(queries)
        return Counter(((pairs.log_odds(self.ranker.weights) > 0) == pairs.labels).tolist())

    def scores(self, counts: Counts) -> dict[str, Any]:
        return {"accuracy": percent(counts[True], counts.total()), "gold": counts.total()} if counts else {}
