"""The weights that turn a comparison into the log-odds of a match."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...pipeline import ModelError
from ..kernels.compiler import Array, inlined
from ..learning.storage import load_model, save_model
from .cases import CASE_COLUMNS, CASE_VALUES, CASES
from .measures import MEASURES, Bench

STEPS = 11
"""A measure lies in one of ten intervals of 0.1, or is 1."""


class Weights(NamedTuple):
    """All feature forms of a measure add up to a slope and a value for each interval."""

    slopes: Array
    steps: Array
    """[measure, interval]"""
    cases: Array

    def save(self, file: Path) -> None:
        save_model(file, "disambiguator", {}, self._asdict())


def zero_weights() -> Weights:
    return Weights(*(np.zeros(shape, np.float32) for shape in (MEASURES, (MEASURES, STEPS), CASE_COLUMNS)))


def load_weights(file: Path) -> Weights:
    _, arrays = load_model(file, "disambiguator")
    expected = {name: (array.shape, array.dtype) for name, array in zero_weights()._asdict().items()}
    if {name: (array.shape, array.dtype) for name, array in arrays.items()} != expected:
        raise ModelError("the model is damaged, or has other features than this Margent; train it again", file)
    return Weights(**{name: np.array(array) for name, array in arrays.items()})


def single_measure(measure: int, cutoff: float = 0.0, slope: float = 1.0) -> Weights:
    """Weights whose sum is `slope * (measure - cutoff)`."""
    weights = zero_weights()
    weights.slopes[measure], weights.steps[measure] = slope, -slope * cutoff
    return weights


@inlined
def weigh(bench: Bench, kind: int, weights: Weights) -> float:
    total = 0.0
    for at in range(MEASURES):
        value = bench.measures[at]
        total += weights.slopes[at] * value + weights.steps[at, int(value * 10 + 1e-4)]
    for at in range(CASES):
        total += weights.cases[bench.cases[at]] + weights.cases[bench.cases[at] + (kind + 1) * CASE_VALUES]
    return total
