"""Corrects a model's probabilities, which are too high on text that it has not seen."""

from typing import NamedTuple

import numpy as np

from ..kernels.compiler import Array
from ..learning.calibration import fit_slope_and_shift

STEPS = 10_000
"""Kernels give a confidence as so many steps of 1."""
_LEAST_SLOPE = 0.05


class Calibration(NamedTuple):
    """Of the log-odds."""

    slope: float = 1.0
    shift: float = 0.0

    @classmethod
    def fit(cls, steps: Array, is_right: Array) -> "Calibration":
        """From the uncorrected confidences of entities found in held-out text."""
        slope, shift = fit_slope_and_shift(_log_odds(steps)[:, None], is_right[:, None])
        return cls(round(max(slope, _LEAST_SLOPE), 3), round(shift, 3))

    def table(self) -> Array:
        """For each number of steps, the corrected one."""
        scores = self.slope * _log_odds(np.arange(STEPS + 1)) + self.shift
        return np.rint(STEPS * np.exp(-np.logaddexp(0, -scores))).astype(np.int32)


def _log_odds(steps: Array) -> Array:
    inside = np.clip(steps, 0.25, STEPS - 0.25)
    return np.log(inside / (STEPS - inside))
