"""Says which features decided the entities that a trained recogniser finds."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...pipeline import Document
from ..entities.alignment import sentence_bounds
from ..entities.tags import decode
from ..features.base import Column, Feature
from ..kernels.compiler import Array
from ..labelling.fitting import Tokens
from ..labelling.model import WEIGHT_UNIT
from .recogniser import Recogniser


class Reason(NamedTuple):
    feature: str
    words: str
    """Where the feature was read."""
    over_none: float
    """What it adds to the score of the entity's labels, less what it adds to that of no entity there."""
    over_rival: float


class Explanation(NamedTuple):
    start: int
    end: int
    type: str
    rival: str | None
    """The type whose labels score next best on the same tokens."""
    reasons: list[Reason]
    """The strongest first. With the transitions, they sum to the difference in score."""


class Explainer:
    def __init__(self, recogniser: Recogniser) -> None:
        self._labeller, (self._model, self._labels, _) = recogniser.labeller, recogniser.load_model()
        self._first_rows = dict(zip(self._model.keys.tolist(), self._model.first_rows().tolist(), strict=True))

    def explain(self, doc: Document) -> Iterator[Explanation]:
        """The document must be as the recogniser gets it."""
        model, labels, layer = self._model, self._labels, doc.layer("Token")
        path, words, (starts, ends) = self._labeller.labels(doc), layer.texts(), layer.spans
        bounds = sentence_bounds(layer, doc.layer("Sentence"), [], Counter())
        tokens = Tokens.of([doc], bounds, model.features)
        keys, (vectors, places) = (
            tokens.keys(model.features, model.lexicon),
            tokens.vectors(model.features, model.lexicon),
        )
        for low, high in pairwise(bounds):
            sentence = words[low:high], keys[low:high].tolist(), vectors[places[low:high]]
            for first, stop, type in decode([labels.tags[label] for label in path[low:high]]):
                by_type: dict[tuple[str, str], Array] = defaultdict(lambda: np.zeros(len(labels.types)))
                for seer in range(first, stop):
                    prefix = path[low + seer] % len(labels.prefixes)
                    for name, scores in self._scores_at(seer, *sentence):
                        by_type[name] += scores[prefix :: len(labels.prefixes)]
                own, totals = labels.types.index(type), np.sum([*by_type.values(), np.zeros(len(labels.types))], 0)
                rival = next((other for other in np.argsort(-totals) if other != own), own)
                reasons = [Reason(*name, scores[own], scores[own] - scores[rival]) for name, scores in by_type.items()]
                reasons.sort(key=lambda reason: -abs(reason.over_none) - abs(reason.over_rival))
                span = int(starts[low + first]), int(ends[low + stop - 1])
                yield Explanation(*span, type, labels.types[rival] if rival != own else None, reasons)

    def _scores_at(
        self, seer: int, words: list[str], keys: list, vectors: Array
    ) -> list[tuple[tuple[str, str], Array]]:
        """What each feature adds to each label at one token of a sentence."""
        model, features, rows = self._model, self._model.features, []
        for token in range(max(seer - features.window, 0), min(seer + features.window + 1, len(words))):
            for (feature, column), key, reach in zip(features.columns, keys[token], features.reach, strict=True):
                if abs(seer - token) <= reach and key in self._first_rows:
                    read = dict.fromkeys(token + offset for _, offset in column.parts)
                    name = self._name(feature, column), " ".join(words[at] for at in read if 0 <= at < len(words))
                    rows.append((name, model.weights[self._first_rows[key] + seer - token + reach] * WEIGHT_UNIT))
            if features.dense and abs(seer - token) <= features.dense_reach:
                weights = np.split(model.vector_weights, 2 * features.dense_reach + 1)[
                    seer - token + features.dense_reach
                ]
                rows.append((("vectors", words[token]), vectors[token] @ weights * WEIGHT_UNIT))
        if not len(model.output):
            return rows
        # With the hidden units that are off left out, the model is linear.
        active = model.output[:-1] * (sum(row for _, row in rows) > np.zeros(len(model.output) - 1))[:, None]
        return [(("bias", ""), model.output[-1]), *((name, row @ active) for name, row in rows)]

    def _name(self, feature: Feature, column: Column) -> str:
        details = [*dict.fromkeys(one.name for one, _ in column.parts if one.name)]
        details += [str(feature.given[name]) for name in ("name", "function", "pattern") if name in feature.given]
        return self._model.features.name_of(feature) + (f" ({', '.join(details)})" if details else "")
