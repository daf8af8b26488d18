"""Runs MorphoDiTa's own model files through its Python package."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from ...pipeline import ABSENT, Document, ModelError
from ...pipeline.extras import import_extra
from .word_types import PIECE

SUFFIXES = (".tagger", ".dict")


class MorphoDiTa:
    """A dictionary without a tagger gives each word its first analysis."""

    def __init__(self, file: Path) -> None:
        self._library = import_extra("ufal.morphodita", "ufal.morphodita", "A MorphoDiTa model")
        is_tagger = file.suffix.lower() == ".tagger"
        self._model = (self._library.Tagger if is_tagger else self._library.Morpho).load(str(file))
        if self._model is None:
            raise ModelError(f"this is not a MorphoDiTa {'tagger' if is_tagger else 'dictionary'}", file)
        self._morpho = self._model.getMorpho() if is_tagger else self._model

    def write_tags(self, doc: Document) -> None:
        doc.layer("Token").set_column("xpos", [tag or ABSENT for _, tag in self._analyses(doc)])

    def write_lemmas(self, doc: Document) -> None:
        """Without the sense numbers and comments that its lemmas carry."""
        doc.layer("Token").set_column("lemma", [self._morpho.rawLemma(lemma) for lemma, _ in self._analyses(doc)])

    def _analyses(self, doc: Document) -> Iterator[tuple[str, str]]:
        tokens, found = doc.layer("Token"), self._library.TaggedLemmas()
        words = [word.encode(errors="replace").decode() for word in tokens.texts()]
        bounds = np.searchsorted(tokens.spans[0], doc.layer("Sentence").spans[0]).tolist()
        for first, stop in pairwise(sorted({*bounds, *range(0, len(words), PIECE), len(words)})):
            if self._model is self._morpho:
                for word in words[first:stop]:
                    self._morpho.analyze(word, self._morpho.GUESSER, found)
                    yield (found[0].lemma, found[0].tag) if len(found) else (word, "")
            else:
                self._model.tag(words[first:stop], found)
                yield from ((analysis.lemma, analysis.tag) for analysis in found)
