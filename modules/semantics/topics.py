"""The `topics` module."""

from pathlib import Path
from typing import Annotated

import numpy as np

from ...pipeline import Document, ModelError, Module
from ..kernels.characters import characters
from ..kernels.compiler import Array, kernel
from ..kernels.hashing import folded_key, folded_keys, look_up, make_table
from .space import Space

_ROUNDS = 20


class Topics(Module):
    """Writes the share of each LDA topic in a document, as a list of numbers in a document feature.

    The shares are unsmoothed: a topic that accounts for less than half a word has 0. Without known words, all have.
    """

    model: Annotated[Path, "What `margent semantics lda` wrote."]
    feature: Annotated[str, "The name of the document feature."] = "topics"

    inputs = ("Token",)

    def load(self) -> None:
        space = Space.load(self.model)
        given_word = np.zeros((1, 0)) if space.vectors is None else space.vectors
        known = np.flatnonzero(given_word.any(1))
        given_word = given_word[known]
        if not len(known) or given_word.min() < 0 or not np.allclose(given_word.sum(1), 1, atol=0.01):
            raise ModelError("this is not a topic model; build one with margent semantics lda", self.model)
        # P(word | topic), but for a factor per word, which cancels out.
        sizes = np.maximum(space.counts[known], 1) @ given_word
        self._likelihoods = (given_word * (sizes.mean() / np.maximum(sizes, 1e-6))).astype(np.float32)
        self._folds = characters().folds
        keys = folded_keys([space.words[row] for row in known.tolist()], self._folds)
        self._table = make_table(keys[::-1], np.arange(len(known), 0, -1))  # Of two spellings, the commoner stays.

    def process(self, doc: Document) -> None:
        starts, ends = doc.layer("Token").spans
        rows = np.empty(len(starts), np.int64)
        _find_rows(doc.codes, starts, ends, self._folds, self._table, rows)
        rows, counts = np.unique(rows[rows >= 0], return_counts=True)
        likelihoods, counts = self._likelihoods[rows], counts.astype(np.float32)
        # The expected words per topic, by expectation maximisation. Unlike a sample, they are the same in every run.
        expected = np.ones(likelihoods.shape[1], np.float32)
        for _ in range(_ROUNDS):
            weights = expected + 1 / len(expected)
            expected = weights * ((counts / (likelihoods @ weights)) @ likelihoods)
        kept = np.where(expected < 0.5, 0, expected.astype(np.float64))
        doc.features[self.feature] = np.round(kept / max(kept.sum(), 0.5), 4).tolist()


@kernel
def _find_rows(codes: Array, starts: Array, ends: Array, folds: Array, table: Array, rows: Array) -> None:
    for token in range(len(rows)):
        rows[token] = look_up(table, folded_key(codes, starts[token], ends[token], folds)) - 1
