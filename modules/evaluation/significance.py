"""Bootstrap intervals and paired tests."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .evaluator import Counts

RESAMPLES = 1000


def resampled(units: Sequence[Counts], figure: Callable[[Counts], float], seed: int) -> list[float]:
    """The figure on corpora drawn from the units with replacement. One seed draws the same units for every system."""
    keys = {key: place for place, key in enumerate({key: None for unit in units for key in unit})}
    cells = [(row, keys[key], count) for row, unit in enumerate(units) for key, count in unit.items()]
    rows, columns, counts = np.array(cells, np.float64).reshape(-1, 3).T
    rows, columns = rows.astype(np.intp), columns.astype(np.intp)
    generator, figures = np.random.default_rng(seed), []
    for _ in range(RESAMPLES):
        drawn = np.bincount(generator.integers(len(units), size=len(units)), minlength=len(units))
        totals = np.bincount(columns, counts * drawn[rows], len(keys)).tolist()
        pairs = zip(keys, totals, strict=True)
        figures.append(figure(Counter({key: int(sum) if sum.is_integer() else sum for key, sum in pairs if sum})))
    return figures


def interval(resamples: Any) -> tuple[float, float]:
    """The middle 95 %."""
    low, high = np.percentile(resamples, [2.5, 97.5]).tolist()
    return low, high


def paired_bootstrap(one: Any, other: Any) -> float:
    """The two-sided p-value, from how often the difference on the same resample has each sign."""
    differences = np.subtract(one, other)
    rarer = min((differences <= 0).sum(), (differences >= 0).sum())
    return min(1.0, float(2 * (rarer + 1) / (len(differences) + 1)))


def paired_t_test(one: Sequence[float], other: Sequence[float]) -> float:
    """The two-sided p-value of Student's test."""
    from scipy.special import stdtr

    differences = np.subtract(one, other)
    if not (error := differences.std(ddof=1) / np.sqrt(len(differences))):
        return float(not differences.any())
    return float(2 * stdtr(len(differences) - 1, -abs(differences.mean()) / error))
