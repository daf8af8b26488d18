"""The `interpolate` module."""

from typing import Annotated, ClassVar

import numpy as np

from ...pipeline import Document, Module, PipelineError, Range
from ..entities.tags import Labels
from ..labelling.type_cache import MAX_SEQUENCE
from ..learning.chain import make_chain, make_trellis
from .decoding import add_found, entities_of_scores, make_reading, room_for_entities
from .recogniser import Recogniser


class Interpolate(Module):
    """Averages the probabilities that the recognisers inside it give to each token's labels, then takes the best
    valid sequence. They need one encoding. Other modules inside it, such as their tokenizers, simply run."""

    weights: Annotated[tuple[float, ...], "One per recogniser, in order. By default they are equal.", Range(0)] = ()

    takes_modules: ClassVar = True

    def load(self) -> None:
        members = [part for part in self.parts if isinstance(part, Recogniser) and not part.tags_to]
        if not members:
            raise PipelineError("it needs a sequence-ner or classifier-ner inside it")
        weights = self.weights or [1.0] * len(members)
        if len(weights) != len(members) or not sum(weights):
            raise PipelineError(f"'weights' needs {len(members)} numbers, one per recogniser, and not all 0")
        if any(member.model is None for member in members):
            return
        if len(encodings := {member.labels.encoding for member in members}) > 1:
            raise PipelineError(f"its recognisers need one encoding, but have {' and '.join(sorted(encodings))}")
        labels = Labels(
            sorted({type for member in members for type in member.labels.types}), members[0].labels.encoding
        )
        self.outputs, self._reading = tuple(labels.types), make_reading(labels)
        self._chain = make_chain(np.where(labels.allowed(), 0, -np.inf))
        self._members = {
            id(member): (weight / sum(weights), [labels.numbers[tag] for tag in member.labels.tags])
            for member, weight in zip(members, weights, strict=True)
        }

    def process(self, doc: Document) -> None:
        shares = []
        for part in self.parts:
            if id(part) in self._members:
                shares.append((*self._members[id(part)], part.labeller.marginals(doc)))
            else:
                part.process(doc)
        tokens = doc.layer("Token").spans
        found = room_for_entities(len(tokens[0]))
        mean = np.full((len(found), self._chain.labels), 1e-9, np.float32)
        for weight, columns, marginals in shares:
            mean[:, columns] += weight * marginals
        trellis, out = make_trellis(min(len(found), MAX_SEQUENCE), self._chain.labels), (self._reading, found)
        count = entities_of_scores(np.log(mean), tokens, doc.layer("Sentence").spans, self._chain, trellis, out)
        add_found(doc, found[:count], self.outputs, "interpolate")
