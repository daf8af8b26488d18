"""The test of chapter 9: is this mention of that entity? Each right pair comes with the three hardest wrong ones."""

# pyright: reportMissingImports=false
# A pipeline file loads this by its path, so it cannot use relative imports.
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from margent.modules.evaluation.evaluator import Counts, Evaluator, percent
from margent.modules.linking.disambiguator import Disambiguator
from margent.modules.linking.fitting import Queries, best_cutoff, fit_weights, joined, make_pairs
from margent.modules.linking.model import single_measure
from margent.pipeline import Document

_made: dict[Any, Any] = {}
"""Finding the hardest pairs means comparing every name, so the rows of an experiment share them."""


class Pairs(Disambiguator, Evaluator):
    """Scores a disambiguator's verdict on pairs. Training fits a similarity's threshold, or the combination."""

    metric = "pairs"
    headline = "accuracy"

    def process(self, doc: Document) -> None:
        pass

    def fit(self, docs: Sequence[Document], model: Path, progress: Any) -> Counter[str]:
        pairs = self._pairs(docs)
        if self.similarity == "combination":
            fit_weights(pairs, self.ranker.weights, l2=1.0).save(model)
        else:
            single_measure(self.measure, best_cutoff(pairs, self.measure)).save(model)
        return Counter()

    def count(self, doc: Document) -> Counts:
        pairs = self._pairs([doc])
        return Counter(((pairs.log_odds(self.ranker.weights) > 0) == pairs.labels).tolist() if pairs else ())

    def scores(self, counts: Counts) -> dict[str, Any]:
        return {"accuracy": percent(counts[True], counts.total()), "gold": counts.total()} if counts else {}

    def _pairs(self, docs: Sequence[Document]) -> Any:
        ranker, mentions, answers = self.gold_queries(docs, Counter())
        made, parts = _made.setdefault((ranker.entities.rows.tobytes(), ranker.settings), {}), []
        for key in zip(mentions, answers.tolist(), strict=True):
            if key not in made:
                made[key] = make_pairs(Queries(ranker, [key[0]], np.array([key[1]])))
            parts.append(made[key])
        return joined(parts) if parts else None
