"""Makes a model's `confidence` true for text unlike its training data, by scaling all its scores by one factor."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from margent.modules.learning.storage import load_model, save_model
from margent.modules.ner.recogniser import MODEL_KIND
from margent.pipeline import GOLD, Document
from margent.wrappers import Application

SCORED_TYPES = ("Person", "Organization", "Location")
"""The corpora differ too much in what they call Misc."""
_FACTORS = np.arange(0.5, 1.25, 0.1)


def judged(app: Application, docs: Iterable[Document]) -> tuple[np.ndarray, np.ndarray]:
    """The confidence of each name found, and whether it is right."""
    rows = []
    for doc in docs:
        gold = {(entity.start, entity.end, entity.type) for entity in doc.entities_in(GOLD)}
        found = (entity for entity in app.annotate(doc.copy()).entities if entity.type in SCORED_TYPES)
        rows += ((e.features["confidence"], (e.start, e.end, e.type) in gold) for e in found)
    return tuple(np.array(rows).T)


def calibrate(trained: Path, target: Path, load: Callable[[], Application], docs: list[Document]) -> float:
    """Saves to `target` the scaling with the lowest Brier score. The entities found are the same for each."""
    description, arrays = load_model(trained, MODEL_KIND)

    def save_scaled(factor: float) -> None:
        scaled = {name: arrays[name] * np.float32(factor) for name in ("output", "transitions")}
        save_model(target, MODEL_KIND, description, arrays | scaled)

    def brier_score(factor: float) -> float:
        save_scaled(factor)
        confidences, right = judged(load(), docs)
        return float(np.mean((confidences - right) ** 2))

    save_scaled(best := min(_FACTORS, key=brier_score))
    return float(best)
