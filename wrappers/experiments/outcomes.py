"""The figures of an experiment's rows."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean, harmonic_mean, stdev
from typing import Any

import numpy as np

from ...modules.evaluation.significance import interval, paired_bootstrap, paired_t_test
from .plan import OVERALL, Corpus, Plan, Row

Column = tuple[str, str]
"""A corpus and its part: `dev`, `test` or `folds`. `OVERALL` has no part."""


class Outcome:
    """One row's runs. Its figures are means over folds and seeds."""

    def __init__(self, row: Row, plan: Plan) -> None:
        self.labels, self._plan = row.labels, plan
        self.setups: dict[str, list[dict[str, Any]]] = defaultdict(list)
        """By corpus, the pipeline and its params for each seed."""
        self._runs: dict[str, list[list[Any]]] = defaultdict(list)
        """[corpus][seed][fold]"""

    def add(self, corpus: Corpus, pipeline: str, params: dict[str, str], runs: list[Any]) -> None:
        self.setups[corpus.name].append({"pipeline": pipeline, "params": params})
        self._runs[corpus.name].append(runs)

    def score(self, column: Column, metric: str | None = None) -> float:
        if column[0] == OVERALL:
            return harmonic_mean([max(self.score(own, metric), 0.0) for own in self._final_columns()])
        return float(self._figures(column, metric).mean())

    def merit(self) -> float:
        """What choices go by: the overall figure on development data or folds, where a corpus has those."""
        return harmonic_mean([max(self.score((c.name, c.parts_scored[0])), 0.0) for c in self._plan.corpora])

    def seconds(self, corpus: str | None = None) -> float:
        """To train one model; by default one for each corpus."""
        names = [corpus] if corpus else self._runs
        return sum(fmean(run["seconds"] for runs in self._runs[name] for run in runs) for name in names)

    def interval(self, column: Column) -> tuple[float, float]:
        return interval(self._resamples(column))

    def seed_deviation(self, column: Column) -> float | None:
        by_seed = [] if column[0] == OVERALL else self._figures(column).mean(axis=1).tolist()
        return stdev(by_seed) if len(by_seed) > 1 else None

    def p_value(self, other: "Outcome", column: Column) -> float:
        """By the paired t-test over folds, or else by the paired bootstrap."""
        if column[1] == "folds":
            return paired_t_test(*(own._figures(column).mean(axis=0) for own in (self, other)))
        return paired_bootstrap(self._resamples(column), other._resamples(column))

    def as_dict(self) -> dict[str, Any]:
        runs = [
            {"corpus": corpus, **setup, "fold": fold, "seconds": run["seconds"]}
            | {part: own["scores"] for part, own in run["parts"].items()}
            for corpus, by_seed in self._runs.items()
            for setup, by_fold in zip(self.setups[corpus], by_seed, strict=True)
            for fold, run in enumerate(by_fold)
        ]
        return {"row": self.labels, "runs": runs}

    def _final_columns(self) -> list[Column]:
        return [(corpus.name, corpus.parts_scored[-1]) for corpus in self._plan.corpora]

    def _figures(self, column: Column, metric: str | None = None) -> Any:
        metric = metric or self._plan.metrics[0]
        return np.array(
            [[run["parts"][column[1]]["figures"][metric] for run in runs] for runs in self._runs[column[0]]]
        )

    def _resamples(self, column: Column) -> Any:
        if column[0] == OVERALL:
            figures = np.maximum([self._resamples(own) for own in self._final_columns()], 1e-9)
            return len(figures) / (1 / figures).sum(axis=0)
        return np.mean([run["parts"][column[1]]["resamples"] for runs in self._runs[column[0]] for run in runs], axis=0)


@dataclass
class Findings:
    plan: Plan
    rows: list[Outcome]
    """The grid, or the steps of a selection."""
    tried: list[Outcome]

    @property
    def columns(self) -> list[Column]:
        columns = [(corpus.name, part) for corpus in self.plan.corpora for part in corpus.parts_scored]
        return columns + [(OVERALL, "")] * (len(self.plan.corpora) > 1)

    @property
    def best(self) -> Outcome:
        return max(self.rows, key=Outcome.merit)
