"""A trained morphology, and the four ways to pick a word's analysis with it."""

from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ...pipeline import ABSENT, Coded, Document, ModelError
from ...pipeline.pool import Pool
from ..features.feature_set import Features
from ..kernels.characters import LETTER, characters
from ..kernels.compiler import Array, kernel
from ..labelling.labeller import Labeller
from ..labelling.model import LabelModel
from . import hmm
from .analyser import ANY, Analyser
from .archive import Archive
from .lattice import FIRST_WORD, OPENS_SENTENCE, fill_lattice, make_lattice, make_paths, perceptron_path
from .lemma_candidates import MAX_LEMMA
from .lemma_choice import Chooser, make_scratch, write_lemmas
from .word_types import CAPACITY, PIECE, Results, capitals, lines_of, make_word_types, pieces

KIND = "tagger and lemmatizer"
Algorithm = Literal["pdt", "morphodita", "hmm", "majka"]
CRF_ARRAYS = ("keys", "group_sizes", "weights", "vector_weights", "output", "transitions")


class TagValues(tuple[Any, ...]):
    """The features of each tag. Columns whose values have the same `source` number their tags alike."""

    source: tuple[str, int]


def shared_morphology(file: Path, algorithm: Algorithm) -> "Morphology":
    """A tagger and a lemmatizer with one model load it once."""
    status = file.stat()
    return _cached(file.absolute(), status.st_mtime_ns, status.st_size, algorithm)


@lru_cache(4)
def _cached(file: Path, modified: int, size: int, algorithm: Algorithm) -> "Morphology":
    return Morphology(file, algorithm)


forget_morphologies = _cached.cache_clear


class Morphology:
    def __init__(self, file: Path, algorithm: Algorithm) -> None:
        self._archive = archive = Archive(file, KIND)
        self._algorithm, self._characters = algorithm, characters()
        self.analyser = archive.record("analyser", Analyser)
        tags = [(upos, feats) for upos, feats in archive["tags"]]
        self._upos_of = self.analyser.tag_classes[:, 0].copy()
        self._upos = [ABSENT, *(upos or ABSENT for upos in sorted({upos for upos, _ in tags}))]
        self._feats = TagValues(feats or ABSENT for _, feats in tags)
        self._feats.source = algorithm, hash(tuple(tags))
        self.has_tags = any(upos for upos, _ in tags)
        self._crf = None
        if algorithm == "pdt" and "crf" in archive:
            features = Features.from_description(archive["crf.features"])
            arrays = (archive[f"crf.{name}"] for name in CRF_ARRAYS)
            self._crf = Labeller(LabelModel(features, "crf", *arrays, {}, features.lexicon({})))  # pyright: ignore[reportCallIssue]
            self._crf_upos = archive["crf.upos"]
        if algorithm == "hmm":
            self._hmm = hmm.make_hmm(archive["trigrams"], len(tags))
        elif algorithm != "majka":
            self._weights = archive["feature weights" if self._crf else "tag weights"].reshape(1, -1)
        make_trellis: Any = hmm.make_trellis if algorithm == "hmm" else make_paths
        self._lattices = Pool(lambda: (make_word_types(), make_lattice(CAPACITY), make_trellis(PIECE)))
        self._lemma_caches = Pool(lambda: (Results(), make_scratch(), np.empty(PIECE, np.int64)))

    @cached_property
    def chooser(self) -> Chooser:
        if "lemma weights" not in self._archive:
            raise ModelError("this model was trained by <tagger>, so it knows no lemmas", self._archive.file)
        guesses = self._algorithm in ("pdt", "hmm")
        return Chooser(self.analyser, self._characters, capitals(), self._archive["lemma weights"], guesses)

    def write_tags(self, doc: Document) -> None:
        tokens, tags = doc.layer("Token"), self._tags(doc, self._positions(doc))
        tokens.set_column("upos", Coded(self._upos_of.take(tags), self._upos))
        tokens.set_column("feats", Coded(tags, self._feats))

    def write_lemmas(self, doc: Document) -> None:
        tokens, positions = doc.layer("Token"), self._positions(doc)
        (starts, ends), feats = tokens.spans, tokens.stored("feats")
        is_tagged = isinstance(feats, Coded) and getattr(feats.values, "source", None) == self._feats.source
        tags = feats.codes if isinstance(feats, Coded) and is_tagged else self._tags(doc, positions)
        lemmas, codes = [], doc.codes
        results, scratch, numbers = own = self._lemma_caches.take()
        for words in pieces(starts, ends, tags, positions):
            out = np.empty(_total_length(words[0], words[1]) + len(words[0]) * (MAX_LEMMA + 1), np.uint32)
            size = write_lemmas(codes, words, self.chooser, results.types, scratch, numbers, out)
            lemmas += results.column(numbers[: len(words[0])], lines_of(out, size))
        self._lemma_caches.give_back(own)
        tokens.set_column("lemma", lemmas)

    def _positions(self, doc: Document) -> Array:
        starts = doc.layer("Token").spans[0]
        positions = np.empty(len(starts), np.uint8)
        mark_positions(doc.codes, starts, doc.layer("Sentence").spans[0], self._characters.classes, positions)
        return positions

    def _tags(self, doc: Document, positions: Array) -> Array:
        starts, ends = doc.layer("Token").spans
        tags = np.zeros(len(starts), np.int32)
        if len(self._feats) == 1:
            return tags
        upos = self._crf_upos.take(self._crf.labels(doc)) if self._crf else np.full(len(starts), ANY, np.int32)
        types, lattice, trellis = own = self._lattices.take()
        for *words, opens, found in pieces(starts, ends, upos, positions, tags):
            numbers = np.empty(len(found), np.int32)
            fill_lattice(doc.codes, tuple(words), self.analyser, self._characters, types, lattice, numbers)
            if self._algorithm == "majka":
                found[:] = lattice.tags[numbers, 0]
            elif self._algorithm == "hmm":
                hmm.hmm_path(self._hmm, lattice, numbers, opens, trellis, found)
            else:
                perceptron_path(self._weights, self.analyser.tag_classes, lattice, numbers, opens, trellis, found)
        self._lattices.give_back(own)
        return tags


@kernel
def _total_length(starts: Array, ends: Array) -> int:
    total = 0
    for token in range(len(starts)):
        total += ends[token] - starts[token]
    return total


@kernel
def mark_positions(codes: Array, starts: Array, sentence_starts: Array, classes: Array, positions: Array) -> None:
    sentence, has_word = 0, False
    for token in range(len(starts)):
        opens = token == 0
        while sentence < len(sentence_starts) and sentence_starts[sentence] <= starts[token]:
            sentence, opens, has_word = sentence + 1, True, False
        is_word = starts[token] < len(codes) and classes[codes[starts[token]]] & LETTER != 0
        positions[token] = OPENS_SENTENCE * opens | FIRST_WORD * (is_word and not has_word)
        has_word = has_word or is_word
