"""Turns documents with gold entities into labelled sequences, and trains on them."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from ...pipeline import GOLD, Document, ModelError
from ...pipeline.module import Progress
from ..entities.alignment import align, at_level, sentence_bounds
from ..entities.tags import Encoding, Labels, encode
from ..features.feature_set import Features
from ..kernels.compiler import Array
from ..labelling.fitting import Learner, Tokens, fit_model, folds
from ..labelling.labeller import Labeller
from ..labelling.model import LabelModel
from .confidence import Calibration
from .decoding import find_entities, make_reading, room_for_entities

MAX_TYPES = 256
_CALIBRATION_RUNS = 4
_FEWEST_TO_CALIBRATE = 25
"""Entities in each half."""


class Corpus:
    def __init__(self, docs: Sequence[Document], features: Features, encoding: Encoding, level: int) -> None:
        self.counts: Counter[str] = Counter()
        tags: list[str] = []
        bounds, self._document_stops, self._mentions = [0], [], set()
        for doc in docs:
            tokens, entities = doc.layer("Token"), doc.entities_in(GOLD)
            mentions = align(at_level(entities, level) if level else entities, tokens, self.counts)
            own_bounds = sentence_bounds(tokens, doc.layer("Sentence"), mentions, self.counts)
            bounds += (len(tags) + stop for stop in own_bounds[1:])
            self._mentions.update((len(tags) + first, len(tags) + stop, type) for first, stop, type in mentions)
            tags += encode(mentions, len(tokens), encoding, set(own_bounds))
            self._document_stops.append(len(tags))
            self.counts[f"entities at level {level}" if level else "entities"] += len(mentions)
        self.counts.update(sentences=len(bounds) - 1, tokens=len(tags))
        self.labels = Labels(sorted({tag[2:] for tag in set(tags)} - {""}), encoding)
        if not tags or not (self.labels.types or level > 1):
            raise ModelError(f"the corpus has no entities to learn from: none is in the annotation set '{GOLD}'")
        if len(self.labels.types) > MAX_TYPES:
            raise ModelError(
                f"the corpus has {len(self.labels.types)} entity types; at most {MAX_TYPES} can be learned"
            )
        self._features, self._tokens = features, Tokens.of(docs, bounds, features)
        self._gold = np.array([self.labels.numbers[tag] for tag in tags], np.int32)

    def fit(self, learner: Learner, task: str, progress: Progress, sequences: Array | None = None) -> LabelModel:
        """On all sequences, or those of a mask."""
        tokens, kept = (self._tokens, slice(None)) if sequences is None else self._tokens.only(sequences)
        gold, allowed = self._gold[kept], self.labels.allowed()
        classes = (gold // len(self.labels.prefixes) + 1) % (len(self.labels.types) + 1)
        progress(task, 0, learner.steps)
        return fit_model(
            tokens, gold, allowed, self._features, learner, lambda done: progress(task, done, learner.steps), classes
        )

    def calibration(self, learner: Learner, progress: Progress) -> Calibration:
        """The halves are runs of sentences, so that few names of one document are in both."""
        count = len(self._tokens.bounds) - 1
        is_held_out = np.arange(count) * _CALIBRATION_RUNS // count % 2 == 1
        whole, (tokens, kept) = self._tokens, self._tokens.only(is_held_out)
        held_out = sum(kept[first] for first, _, _ in self._mentions)
        if min(held_out, len(self._mentions) - held_out) < _FEWEST_TO_CALIBRATE:
            return Calibration()
        try:
            labeller = Labeller(self.fit(learner, "Calibrating", progress, ~is_held_out))
        except ModelError:  # No feature reaches its min-count in half of the corpus.
            return Calibration()
        spans = starts, ends = tokens.starts, tokens.ends
        sentences = starts[tokens.bounds[:-1]], ends[tokens.bounds[1:] - 1]
        out = make_reading(self.labels), room_for_entities(len(starts))
        found = out[1][: labeller.run_on(find_entities, tokens.codes, spans, sentences, tokens.given, out)]
        gold = {(self.labels.types.index(type), whole.starts[a], whole.ends[b - 1]) for a, b, type in self._mentions}
        return Calibration.fit(found[:, 3], np.array([tuple(row) in gold for row in found[:, :3].tolist()], bool))

    def cross_validation(
        self, learner: Learner, parts: int, progress: Progress
    ) -> Iterator[tuple[LabelModel, list[Array]]]:
        """Each model, with a mask per document of the tokens that it did not see."""
        if (count := len(self._tokens.bounds) - 1) < 2:
            raise ModelError("cross-validation needs at least two sentences")
        for number, fold in enumerate(folds(count, parts), 1):
            model = self.fit(learner, f"Cross-validating, part {number} of {parts}", progress, ~fold)
            yield model, np.split(np.repeat(fold, np.diff(self._tokens.bounds)), self._document_stops[:-1])
