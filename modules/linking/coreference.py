"""The `coreference` module."""

import numpy as np

from ...pipeline import Document, Layer, Module
from ...pipeline.pool import Pool
from .chains import find_chains, make_workspace
from .kinds import KINDS, NameTypes, kind_of, name_layers
from .lexicon import lexicon

_USUAL_MENTIONS = 512


class Coreference(Module):
    """Gives the mentions of one entity in a document the same number, as the feature `chain`.

    It joins inflected forms, a surname or initials with the full name, an acronym with what it stands for, and a
    company with and without its legal form. A surname that fits two people of the document joins neither.
    """

    types: NameTypes = ()

    outputs = ("*.chain",)

    def load(self) -> None:
        self._lexicon = lexicon()
        self._workspaces = Pool(lambda: make_workspace(_USUAL_MENTIONS))

    def process(self, doc: Document) -> None:
        layers = name_layers(doc, self.types)
        chains, first = self.chains(doc, layers), 0
        for layer in layers:
            layer.set_column("chain", chains[first : (first := first + len(layer))])

    def chains(self, doc: Document, layers: list[Layer]) -> list[int]:
        """A number for each annotation of each layer."""
        starts, ends, types = [], [], []
        for number, layer in enumerate(layers):
            own_starts, own_ends, _ = layer.lists()
            starts += own_starts
            ends += own_ends
            types += [number * KINDS + kind_of(layer.type)] * len(own_starts)
        count = len(starts)
        if count < 2:
            return [1] * count
        mentions = np.fromiter(starts + ends + types, np.int32, 3 * count)
        if count > _USUAL_MENTIONS:
            find_chains(doc.codes, mentions, self._lexicon, make_workspace(count))
        else:
            find_chains(doc.codes, mentions, self._lexicon, work := self._workspaces.take())
            self._workspaces.give_back(work)
        return mentions[:count].tolist()
