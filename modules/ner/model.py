"""A trained sequence model, and its file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...pipeline import ModelError, PipelineError
from ..kernels.compiler import Array
from ..learning.storage import load_model, save_model
from .features import Features
from .tags import Labels

_KIND = "sequence-ner"

WEIGHT_UNIT = 1 / 512
"""Weights are int16 multiples of this. They halve the memory that tagging reads, and their sums are exact."""


@dataclass(frozen=True)
class SequenceModel:
    features: Features
    labels: Labels
    keys: Array
    """The features' keys, column by column of `features.columns`."""
    column_sizes: Array
    weights: Array
    """[row, label but O], relative to O. A feature has a row for each token that sees it, from left to right."""
    transitions: Array

    def save(self, file: Path) -> None:
        description = {"types": self.labels.types, "encoding": self.labels.encoding, **self.features.describe()}
        arrays = {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        save_model(file, _KIND, description, arrays)

    @classmethod
    def load(cls, file: Path) -> "SequenceModel":
        description, arrays = load_model(file, _KIND)
        try:
            labels = Labels(description["types"], description["encoding"])
            model = cls(Features.from_description(description), labels, **arrays)
        except (KeyError, TypeError, PipelineError) as error:
            raise ModelError(f"the model is damaged, or is from a newer Margent ({error})", file) from error
        count = len(labels.tags)
        if (
            model.column_sizes.shape != model.features.reach.shape
            or len(model.keys) != model.column_sizes.sum()
            or model.weights.shape != (row_counts(model.features, model.column_sizes).sum(), count - 1)
            or model.transitions.shape != (count + 2, count)
        ):
            raise ModelError("the model is damaged: its arrays do not fit its labels and features", file)
        return model


def row_counts(features: Features, column_sizes: Array) -> Array:
    """How many weight rows each feature has."""
    return np.repeat(2 * features.reach + 1, column_sizes)
