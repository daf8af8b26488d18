"""A trained model that labels tokens, and its file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...pipeline import ModelError, PipelineError
from ..features.feature_set import Features
from ..features.lexicon import Lexicon, WordTable, dimensions
from ..kernels.compiler import Array
from ..learning.storage import load_model, save_model

WEIGHT_UNIT = 1 / 512
"""Weights are multiples of this. As int16 they halve the memory that tagging reads, and their sums are exact."""
_ARRAYS = ("keys", "group_sizes", "weights", "vector_weights", "output", "transitions")


@dataclass(frozen=True)
class LabelModel:
    """Scores are relative to the last label, which should be the most common one, so that label has no column."""

    features: Features
    algorithm: str
    keys: Array
    """The features' keys, group by group of `features.groups`."""
    group_sizes: Array
    weights: Array
    """[row, label or hidden unit]. A feature has a row for each token that sees it, from left to right."""
    vector_weights: Array
    output: Array
    """[hidden unit and then bias, label]. It has no rows if there is no hidden layer."""
    transitions: Array
    learned: dict[int, WordTable]
    lexicon: Lexicon

    def save(self, file: Path, kind: str, facts: dict[str, Any]) -> None:
        """`facts` are the owner's, such as the names of the labels."""
        arrays = {name: getattr(self, name) for name in _ARRAYS}
        for at, table in self.learned.items():
            arrays |= {f"words {at}": table.keys, f"values {at}": table.values}
        learned = [[at, table.lowercase] for at, table in self.learned.items()]
        save_model(
            file, kind, {**facts, "algorithm": self.algorithm, "learned": learned, **self.features.describe()}, arrays
        )

    @classmethod
    def load(cls, file: Path, kind: str, declared: Features | None = None) -> tuple["LabelModel", dict[str, Any]]:
        """Also returns the owner's facts. Features that read files must be `declared`."""
        description, arrays = load_model(file, kind)
        try:
            if declared and not declared.fits(description):
                raise ModelError(
                    f"{file.name} was trained with other features, or other files for them, than this file declares; "
                    "restore them, or run margent train --retrain"
                )
            features = declared or Features.from_description(description)
            learned = {
                at: WordTable(arrays[f"words {at}"], lower, arrays[f"values {at}"])
                for at, lower in description["learned"]
            }
            parts = (arrays[name] for name in _ARRAYS)
            model = cls(features, description["algorithm"], *parts, learned, features.lexicon(learned))  # pyright: ignore[reportCallIssue]
            is_whole = model._is_whole()
        except PipelineError as error:
            raise ModelError(error.cause, error.file or file, error.line) from error
        except (KeyError, TypeError, ValueError, IndexError) as error:
            raise ModelError(f"the model is damaged, or is from a newer Margent ({error})", file) from error
        if not is_whole:
            raise ModelError("the model is damaged: its arrays do not fit its labels and features", file)
        return model, description

    @property
    def label_count(self) -> int:
        return self.transitions.shape[1]

    def first_rows(self) -> Array:
        """Of each key."""
        sizes = row_counts(self.features, self.group_sizes)
        return np.cumsum(sizes) - sizes

    def _is_whole(self) -> bool:
        labels, width = self.label_count, len(self.output) - 1 if len(self.output) else self.label_count - 1
        return (
            len(self.keys) == self.group_sizes.sum()
            and self.weights.shape == (row_counts(self.features, self.group_sizes).sum(), width)
            and self.weights.dtype in (np.int16, np.float32)
            and self.vector_weights.shape == ((2 * self.features.dense_reach + 1) * dimensions(self.lexicon), width)
            and self.output.shape[1] == labels - 1
            and len(self.transitions) == labels + 2
        )


def row_counts(features: Features, group_sizes: Array) -> Array:
    """How many weight rows each key has."""
    return np.repeat(2 * features.reach[np.unique(features.groups, return_index=True)[1]] + 1, group_sizes)
