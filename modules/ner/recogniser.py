"""What `sequence-ner` and `classifier-ner` share: everything but the learner."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import numpy as np

from ...pipeline import Coded, Document, ModelError, PipelineError, Range, Trainable
from ...pipeline.module import Progress
from ..entities.tags import Encoding, Labels
from ..features.feature_set import Features, default_features
from ..kernels.compiler import Array
from ..labelling.labeller import Labeller
from ..labelling.model import LabelModel
from .confidence import Calibration
from .decoding import add_found, find_entities, make_reading, room_for_entities

if TYPE_CHECKING:
    from ..labelling.fitting import Learner

MODEL_KIND = "sequence-ner"
_STACKING_FOLDS = 3


class Recogniser(Trainable):
    encoding: Annotated[Encoding, "How training turns entities into one label per token."] = "BILOU"
    level: Annotated[
        int, "Which of nested entities to learn: 0 the outermost, 1 the innermost, 2 those around them...", Range(0, 16)
    ] = 0
    tags_to: Annotated[
        str | None, "Write each token's tag to this Token feature, for a later recogniser, and add no entities."
    ] = None
    folds: Annotated[
        int | None,
        f"Later modules train on its predictions, cross-validated in so many parts: {_STACKING_FOLDS} with `tags-to`.",
        Range(1, 20),
    ] = None
    calibrate: Annotated[
        bool, "Correct `confidence` by how a second model, from half of the corpus, fares on the other half."
    ] = True
    iterations: Annotated[int, "The most steps of L-BFGS, GIS or the SVM.", Range(1, 100_000)] = 100
    l1: Annotated[float, "L-BFGS's penalty on the sum of the weights' sizes.", Range(0)] = 0.0
    l2: Annotated[float, "L-BFGS's and the SVM's penalty on the sum of their squares.", Range(0)] = 0.1
    prune: Annotated[float, "Features with no weight above this are left out of the model.", Range(0)] = 0.1
    seed: Annotated[int, "The same seed, data and settings give the same model.", Range(0)] = 0

    inputs = ("Token", "Sentence")
    part_types: ClassVar = {"features": Features}
    source: ClassVar[str]

    def learner(self) -> "Learner":
        raise NotImplementedError

    def load(self) -> None:
        if len(self.parts) > 1:
            raise PipelineError("it takes one <features> element")
        self.features: Features = self.parts[0] if self.parts else default_features()
        self.outputs = (f"Token.{self.tags_to}",) if self.tags_to else ()
        self._labeller = None
        if self.model is not None:
            model, self.labels, calibration = self.load_model()
            self.features, self._labeller = model.features, Labeller(model)
            self._reading = make_reading(self.labels, calibration if self.calibrate else None)
            self.outputs = self.outputs or tuple(self.labels.types)
        self.inputs = (*type(self).inputs, *self.features.inputs)

    def load_model(self) -> tuple[LabelModel, Labels, Calibration]:
        assert self.model
        model, facts = LabelModel.load(self.model, MODEL_KIND, self.features if self.parts else None)
        labels = Labels(facts.get("types", ()), facts.get("encoding", ""))
        if len(labels.tags) != model.label_count:
            raise ModelError("the model is damaged: its arrays do not fit its labels", self.model)
        for name, trained in (("encoding", labels.encoding), ("algorithm", model.algorithm)):
            if self.given.get(name, trained) != trained:
                cause = f"{self.model.name} was trained with the {name} {trained}, not {self.given[name]}"
                raise ModelError(f"{cause}; change that back, or run margent train --retrain")
        return model, labels, Calibration(*facts.get("calibration", ()))

    @property
    def labeller(self) -> Labeller:
        if self._labeller is None:
            raise ModelError(f"{self.source} has no model; train one first")
        return self._labeller

    def process(self, doc: Document) -> None:
        self._write(doc, self._predict(doc, self.labeller))

    def fit(self, docs: Sequence[Document], model: Path, progress: Progress) -> Counter[str]:
        from .training import Corpus  # Tagging need not wait for the training code to load.

        learner, corpus = self.learner(), Corpus(docs, self.features, self.encoding, self.level)
        facts: dict[str, Any] = {"types": corpus.labels.types, "encoding": self.encoding}
        if self.calibrate and not self.tags_to:
            facts["calibration"] = corpus.calibration(learner, progress)
        corpus.fit(learner, "Training", progress).save(model, MODEL_KIND, facts)
        return corpus.counts

    def run_after_fitting(self, docs: Sequence[Document], progress: Progress) -> list[Document]:
        from .training import Corpus

        folds = self.folds or (_STACKING_FOLDS if self.tags_to else 1)
        if folds == 1:
            return super().run_after_fitting(docs, progress)
        predictions: list[list[Array]] = [[] for _ in docs]
        corpus = Corpus(docs, self.features, self.encoding, self.level)
        for model, held_out in corpus.cross_validation(self.learner(), folds, progress):
            labeller = Labeller(model)
            for doc, parts, own in zip(docs, predictions, held_out, strict=True):
                if own.any():
                    found, starts = self._predict(doc, labeller), doc.layer("Token").spans[0]
                    parts.append(found[own if self.tags_to else np.isin(found[:, 1], starts[own])])
        for doc, parts in zip(docs, predictions, strict=True):
            if parts:
                self._write(doc, np.concatenate(parts))
        return list(docs)

    def _predict(self, doc: Document, labeller: Labeller) -> Array:
        if self.tags_to:
            return labeller.labels(doc)
        found = room_for_entities(len(doc.layer("Token")))
        return found[: labeller.run(find_entities, doc, (self._reading, found))]

    def _write(self, doc: Document, predicted: Array) -> None:
        if self.tags_to:
            doc.layer("Token").set_column(self.tags_to, Coded(predicted, self.labels.tags))
        else:
            add_found(doc, predicted, self.outputs, self.source)
