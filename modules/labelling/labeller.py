"""Runs a `LabelModel` over documents."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ...pipeline import Document
from ...pipeline.pool import Pool
from ..kernels.compiler import Array, kernel
from ..learning.chain import row_dot, sum_paths, viterbi
from .model import LabelModel
from .scoring import Spans, Tagger, Workspace, make_tagger, make_workspace, score, sequence_stop


class TaggingKernel:
    """A kernel of (codes, tokens, sentences, given, tagger, work, out), compiled for each type of weights."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.by_size = {2: kernel(function), 4: kernel(function)}


class Labeller:
    """Several threads may use one at once."""

    def __init__(self, model: LabelModel) -> None:
        self.features = model.features
        self.tagger = make_tagger(model)
        self._weight_size = model.weights.itemsize
        self._workspaces = Pool(partial(make_workspace, self.tagger))

    def labels(self, doc: Document) -> Array:
        """Each token's label on the best path."""
        self.run(_best_labels, doc, labels := np.empty(len(doc.layer("Token")), np.int32))
        return labels

    def marginals(self, doc: Document) -> Array:
        """[token, label]"""
        self.run(_marginals, doc, found := np.empty((len(doc.layer("Token")), self.tagger.chain.labels), np.float32))
        return found

    def run(self, tagging: TaggingKernel, doc: Document, out: Any) -> Any:
        tokens, sentences = doc.layer("Token").spans, doc.layer("Sentence").spans
        return self.run_on(tagging, doc.codes, tokens, sentences, self.features.given_keys(doc), out)

    def run_on(
        self, tagging: TaggingKernel, codes: Array, tokens: Spans, sentences: Spans, given: Array, out: Any
    ) -> Any:
        work = self._workspaces.take()
        result = tagging.by_size[self._weight_size](codes, tokens, sentences, given, self.tagger, work, out)
        self._workspaces.give_back(work)
        return result


@TaggingKernel
def _best_labels(
    codes: Array, tokens: Spans, sentences: Spans, given: Array, tagger: Tagger, work: Workspace, out: Array
) -> None:
    first = edge = 0
    while first < len(out):
        stop, edge = sequence_stop(tokens[0], first, sentences, edge)
        score(codes, tokens, given, first, stop, tagger, work)
        viterbi(tagger.chain, work.trellis, stop - first)
        for token in range(first, stop):
            out[token] = work.trellis.path[token - first]
        first = stop


@TaggingKernel
def _marginals(
    codes: Array, tokens: Spans, sentences: Spans, given: Array, tagger: Tagger, work: Workspace, out: Array
) -> None:
    first, edge, trellis = 0, 0, work.trellis
    while first < len(out):
        stop, edge = sequence_stop(tokens[0], first, sentences, edge)
        score(codes, tokens, given, first, stop, tagger, work)
        sum_paths(tagger.chain, trellis, stop - first, 0, stop - first)
        for t in range(stop - first):
            total = row_dot(trellis.alpha, trellis.beta, t)
            for label in range(out.shape[1]):
                out[first + t, label] = trellis.alpha[t, label] * trellis.beta[t, label] / total
        first = stop
