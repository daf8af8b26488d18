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
    type_keys: Array
    type_weights: Array
    """[feature, token that sees it from the first to the last of the window, label but O], relative to O."""
    pattern_keys: Array
    pattern_weights: Array
    """[feature, label but O]"""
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
            model.type_weights.shape != (len(model.type_keys), 2 * model.features.window + 1, count - 1)
            or model.pattern_weights.shape != (len(model.pattern_keys), count - 1)
            or model.transitions.shape != (count + 2, count)
        ):
            raise ModelError("the model is damaged: its arrays do not fit its labels and features", file)
        return model
