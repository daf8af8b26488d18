"""Features from what unlabelled text says about a word."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated
from weakref import WeakValueDictionary

import numpy as np

from ...pipeline import Configurable, ModelError, PipelineError, Range
from ...pipeline.errors import unknown
from ..kernels.compiler import Array
from ..kernels.lanes import LANES
from ..learning.storage import load_model
from .base import DenseFeature, ListedFeature
from .lexicon import VECTOR_RMS, VECTOR_UNIT, WordTable, word_keys

SUBWORDS = "subword vectors"
"""The kind of model file that `<subwords>` reads."""
_CASING_EDGES = (0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98)
_RARE = 5


class _KeyedSpace:
    def __init__(self, file: Path) -> None:
        from ..semantics.space import Space

        self.space = Space.load(file)
        self.keys = word_keys(self.space.words, self.space.lowercase)

    def table(self, values: Array) -> WordTable:
        """Of the first words, if there are fewer values."""
        return WordTable(
            self.keys if len(values) == len(self.keys) else self.keys[: len(values)], self.space.lowercase, values
        )


_in_use: WeakValueDictionary[tuple[Path, int], _KeyedSpace] = WeakValueDictionary()


class _FromSpace(Configurable):
    space: Annotated[Path, "A semantic space, or a word2vec or fastText text file."]

    def load(self) -> None:
        version = self.space, self.space.stat().st_mtime_ns
        self._source = _in_use.get(version) or _in_use.setdefault(version, _KeyedSpace(self.space))

    def unit_vectors(self, words: int) -> Array:
        if (vectors := self._source.space.vectors) is None:
            raise ModelError("this space has no vectors", self.space)
        return vectors[:words] / np.linalg.norm(vectors[:words], axis=1, keepdims=True).clip(1e-9)


class Clusters(_FromSpace, ListedFeature):
    """The word's clusters in a semantic space."""

    sizes: Annotated[tuple[str, ...], "Which of the space's clusterings, by name. By default all."] = ()

    def value_names(self) -> Sequence[str]:
        present = self._source.space.clusters
        for name in set(self.sizes) - set(present):
            raise PipelineError(unknown(f"clustering of {self.space.name}", name, present))
        if not present:
            raise ModelError("this space has no clusters", self.space)
        return self.sizes or list(present)

    def table(self) -> WordTable:
        return self._source.table(np.stack([self._source.space.clusters[name] + 1 for name in self.value_names()], 1))


class Casing(_FromSpace, ListedFeature):
    """How often the word is capitalised inside a sentence of unlabelled text, and how frequent it is there."""

    def value_names(self) -> Sequence[str]:
        return "share of capitals", "frequency"

    def table(self) -> WordTable:
        space = self._source.space
        if space.capitalised is None:
            raise ModelError("this space has no casing statistics", self.space)
        steps = np.where(np.isnan(space.capitalised), 0, 1 + np.digitize(space.capitalised, _CASING_EDGES))
        frequency = 1 + np.log2(space.counts + 1).astype(np.int32) // 2
        return self._source.table(np.stack([1 + 2 * steps + (space.counts < _RARE), frequency], 1))


class Vectors(_FromSpace, DenseFeature):
    """The word's vector in a semantic space."""

    max_words: Annotated[int, "Only this many of the most frequent words have one.", Range(1, 10_000_000)] = 500_000

    def table(self) -> WordTable:
        return self._source.table(standardised(self.unit_vectors(self.max_words)))


class Similarity(Vectors):
    """The word's mean cosine with the words of each group."""

    groups: Annotated[Path, "A text file with a group per line, its words separated by white space or commas."]

    def table(self) -> WordTable:
        from ..rules.resources import read_resource

        space, vectors = self._source.space, self.unit_vectors(self.max_words)
        rows = {word: row for row, word in enumerate(space.words[: self.max_words])}
        text = read_resource(self.groups, None).replace(",", " ").replace(";", " ")
        centres = []
        for number, line in enumerate((text.lower() if space.lowercase else text).splitlines(), 1):
            if members := [rows[word] for word in line.split() if word in rows]:
                centres.append(vectors[members].mean(0))
            elif line.strip():
                raise PipelineError(f"no word of this group is in {self.space.name}", self.groups, number)
        if not centres:
            raise PipelineError("the file has no groups", self.groups)
        return self._source.table(standardised(vectors @ np.transpose(centres)))


class Subwords(DenseFeature):
    """The mean of the word's subword vectors, taken from a transformer's input layer, so that every word has one."""

    vectors: Annotated[Path, "The table, such as `bundled:crf-semantic/subwords.safetensors`."]
    dimensions: Annotated[int | None, "Use only the first ones, a multiple of 16. Fewer are faster.", Range(16)] = None

    def table(self) -> WordTable:
        arrays = load_model(self.vectors, SUBWORDS)[1]
        pieces, vectors = arrays["keys"], arrays["vectors"][:, : self.dimensions]
        if vectors.shape[1] % LANES or vectors.shape[1] < (self.dimensions or 0):
            raise PipelineError(f"'dimensions' must be a multiple of {LANES}, at most {arrays['vectors'].shape[1]}")
        if len(pieces) != len(vectors) or vectors.dtype != np.int8:
            raise ModelError("the table is damaged: its vectors do not fit its subwords", self.vectors)
        return WordTable(pieces, False, np.ascontiguousarray(vectors))


def standardised(vectors: Array) -> Array:
    """Centred, scaled to VECTOR_RMS and rounded to int8."""
    centred = vectors - vectors.mean(0)
    return np.rint(centred * (VECTOR_RMS / VECTOR_UNIT / max(centred.std(), 1e-9))).clip(-127, 127).astype(np.int8)
