"""The `sequence-ner` module."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import numpy as np

from ...pipeline import Document, ModelError, PipelineError, Range, Trainable
from ...pipeline.module import Progress
from .entities import add_entities
from .features import Affixes, Features, Orthography, Pattern, Shape, Word
from .model import SequenceModel
from .tagging import Workspace, find_entities, make_tagger, make_workspace
from .tags import Encoding

_CONFIDENCES = [step / 10_000 for step in range(10_001)]


def default_features() -> Features:
    trigrams = (Pattern(of=[f"shape[{first + step}]" for step in range(3)]) for first in (-2, -1, 0))
    affixes = Affixes(lengths="1 2 3 4 5", window=0)
    return Features(Word(), Word(lowercase=True), affixes, Shape(), Orthography(), *trigrams)


class SequenceNer(Trainable):
    """Finds entities with a linear-chain conditional random field.

    It writes an annotation per entity, whose type is the label and whose `confidence` is the model's probability
    of exactly that span and type.
    """

    algorithm: Annotated[Literal["crf"], "The kind of model."] = "crf"
    encoding: Annotated[Encoding, "How training turns entities into one label per token."] = "BILOU"
    epochs: Annotated[int, "Passes over the training data.", Range(1, 10_000)] = 12
    learning_rate: Annotated[float, "AdaGrad's step size.", Range(0.0001, 1)] = 0.05
    prune: Annotated[float, "Features with no weight above this are left out of the model.", Range(0)] = 0.1
    seed: Annotated[int, "The same seed, data and settings give the same model.", Range(0)] = 0

    inputs = ("Token", "Sentence")
    part_types: ClassVar = {"features": Features}

    def load(self) -> None:
        if len(self.parts) > 1:
            raise PipelineError("it takes one <features> element")
        self._tagger = None
        self._idle: list[Workspace] = []
        if self.model is None:
            return
        model = SequenceModel.load(self.model)
        if (self.parts and self.parts[0].describe() != model.features.describe()) or (
            "encoding" in self.given and self.encoding != model.labels.encoding
        ):
            raise ModelError(
                f"{self.model.name} was trained with other features or another encoding than this file declares; "
                "remove the declaration, or run margent train --retrain"
            )
        self.outputs = tuple(model.labels.types)
        self._tagger = make_tagger(model)

    def process(self, doc: Document) -> None:
        if self._tagger is None:
            raise ModelError("sequence-ner has no model; train one first")
        tokens = doc.layer("Token").spans
        found = np.empty((len(tokens[0]), 4), np.int32)
        try:
            work = self._idle.pop()
        except IndexError:
            work = make_workspace(self._tagger)
        count = find_entities(doc.codes, tokens, doc.layer("Sentence").spans, self._tagger, work, found)
        self._idle.append(work)
        doc.entity_types.update(self.outputs)
        by_type: dict[int, tuple[list[int], list[int], list[Any]]] = {}
        for number, start, end, confidence in found[:count].tolist():
            starts, ends, confidences = by_type.get(number) or by_type.setdefault(number, ([], [], []))
            starts.append(start)
            ends.append(end)
            confidences.append(_CONFIDENCES[confidence])
        for number, (starts, ends, confidences) in by_type.items():
            columns = {"confidence": confidences, "source": ["sequence-ner"] * len(starts)}
            add_entities(doc, self.outputs[number], starts, ends, columns)

    def fit(self, docs: Sequence[Document], model: Path, progress: Progress) -> Counter[str]:
        from .fitting import fit_model  # Tagging need not wait for the training code to load.

        counts: Counter[str] = Counter()
        features = self.parts[0] if self.parts else default_features()
        settings = {"epochs": self.epochs, "rate": self.learning_rate, "seed": self.seed, "prune": self.prune}
        fit_model(docs, features, self.encoding, progress=progress, counts=counts, **settings).save(model)
        return counts
