"""Makes a model's `confidence` true for text unlike its training data."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from margent.modules.learning.storage import load_model, save_model
from margent.modules.ner.confidence import STEPS, Calibration
from margent.modules.ner.recogniser import MODEL_KIND
from margent.pipeline import GOLD, Document
from margent.wrappers import Application

SCORED_TYPES = ("Person", "Organization", "Location")
"""The corpora differ too much in what they call Misc."""


def judged(app: Application, docs: Iterable[Document]) -> tuple[np.ndarray, np.ndarray]:
    """The confidence of each name found, and whether it is right."""
    rows = []
    for doc in docs:
        gold = {(entity.start, entity.end, entity.type) for entity in doc.entities_in(GOLD)}
        found = (entity for entity in app.annotate(doc.copy()).entities if entity.type in SCORED_TYPES)
        rows += ((e.features["confidence"], (e.start, e.end, e.type) in gold) for e in found)
    return tuple(np.array(rows).T)


def calibrate(trained: Path, target: Path, load: Callable[[], Application], docs: list[Document]) -> Calibration:
    """Saves the model to `target`, which `load` reads, with the calibration that suits `docs`."""
    description, arrays = load_model(trained, MODEL_KIND)
    save_model(target, MODEL_KIND, description | {"calibration": Calibration()}, arrays)
    confidences, right = judged(load(), docs)
    calibration = Calibration.fit(confidences * STEPS, right.astype(bool))
    save_model(target, MODEL_KIND, description | {"calibration": calibration}, arrays)
    return calibration
