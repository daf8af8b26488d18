"""Trains the classifier on pairs: each mention with its entity, and with the wrong ones that are most like it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..kernels.compiler import Array
from ..learning.calibration import fit_slope_and_shift
from ..learning.maxent import train_maxent
from .cases import CASE_COLUMNS, CASE_VALUES
from .kinds import kind_of
from .measures import MEASURES, WHOLE
from .model import STEPS, Weights, single_measure
from .ranking import Mention, Ranker, Ranking
from .similarities import LEVENSHTEIN

NEGATIVES = 3

_interval, _threshold = np.ogrid[:STEPS, :STEPS]
_FORMS = np.hstack([_interval == _threshold, _interval < _threshold, _interval >= _threshold]).astype(np.float32)
"""[interval, feature]: whether a measure is in an interval, below a threshold, or at least a threshold."""
_FORM_SCALE = 0.03
"""The 1,100 features of the measures say much the same, so each is made to count for less than a case does."""


class Queries(NamedTuple):
    """Mentions with their answers in one list."""

    ranker: Ranker
    mentions: Sequence[Mention]
    answers: Array
    """The entity's number, or -1 if it is not in the list."""

    def ranking(self, weights: Weights, places: int, explain: bool = False) -> Ranking:
        return self.ranker.with_weights(weights).rank(self.mentions, places, explain)


class Pairs(NamedTuple):
    measures: Array
    cases: Array
    """The columns of `Weights.cases` that apply."""
    labels: Array

    def log_odds(self, weights: Weights) -> Array:
        steps = weights.steps[np.arange(MEASURES), _intervals(self.measures)]
        return self.measures @ weights.slopes + steps.sum(axis=1) + weights.cases[self.cases].sum(axis=1)


def make_pairs(queries: Queries, judges: Iterable[Weights] = ()) -> Pairs:
    """The wrong entities are the nearest three by Levenshtein's similarity, as in the chapter, and by each judge."""
    levenshtein = single_measure(WHOLE + LEVENSHTEIN)
    judges = [levenshtein, *judges]
    right = queries.ranker.with_weights(judges[-1]).rank(
        queries.mentions, 1, True, np.maximum(queries.answers, 0).astype(np.int64)
    )
    answers = queries.answers[:, None]
    parts, seen = [(right, (answers >= 0) & (right.entities >= 0))], answers
    for judge in judges:
        wrong = queries.ranking(judge, NEGATIVES + 1, explain=True)
        wanted = (wrong.entities >= 0) & (wrong.entities != answers)
        wanted &= (wanted.cumsum(axis=1) <= NEGATIVES) & (wrong.entities[:, :, None] != seen[:, None]).all(axis=2)
        parts.append((wrong, wanted))
        seen = np.hstack([seen, np.where(wanted, wrong.entities, -1)])
    offsets = np.array([(kind_of(type) + 1) * CASE_VALUES for _, type, _ in queries.mentions], np.int64)
    return joined(
        Pairs(
            ranking.measures[wanted],
            np.concatenate([ranking.cases, ranking.cases + offsets[:, None, None]], axis=2)[wanted],
            np.full(wanted.sum(), ranking is right),
        )
        for ranking, wanted in parts
    )


def joined(pairs: Iterable[Pairs]) -> Pairs:
    return Pairs(*map(np.concatenate, zip(*pairs, strict=True)))


def _intervals(measures: Array) -> Array:
    return (measures.astype(np.float64) * 10 + 1e-4).astype(np.int64)


def best_cutoff(pairs: Pairs, measure: int) -> float:
    """The threshold on one measure that decides the most pairs rightly."""
    values, places = np.unique(pairs.measures[:, measure], return_inverse=True)
    gains = np.concatenate([[0], np.bincount(places, np.where(pairs.labels, -1, 1)).cumsum()])
    edges = np.concatenate([[values[0] - 0.01], values, [values[-1] + 0.01]])
    return float(edges[gains.argmax() : gains.argmax() + 2].mean())


def fit_weights(pairs: Pairs, start: Weights, l2: float, iterations: int = 200) -> Weights:
    """`start`'s opinion is one more feature, so that a few examples correct a good model rather than replace it."""
    from scipy.sparse import block_diag, csr_array, eye_array, hstack
    from scipy.sparse.linalg import aslinearoperator

    def one_hot(columns: Array, width: int) -> csr_array:
        starts = np.arange(0, columns.size + 1, columns.shape[1])
        return csr_array((np.ones(columns.size, np.float32), columns.ravel(), starts), (len(columns), width))

    intervals = one_hot(_intervals(pairs.measures) + np.arange(MEASURES) * STEPS, MEASURES * STEPS)
    dense = np.hstack(
        [pairs.log_odds(start)[:, None], _FORM_SCALE * pairs.measures, _FORM_SCALE * (1 - pairs.measures)]
    )
    compact = hstack([csr_array(dense), one_hot(pairs.cases, CASE_COLUMNS), intervals], "csr", np.float32)
    # The feature forms are a linear function of the intervals, so their far larger matrix is never built.
    plain = dense.shape[1] + CASE_COLUMNS
    forms = block_diag([eye_array(plain), *[_FORM_SCALE * _FORMS] * MEASURES], "csr", np.float32)
    matrix = aslinearoperator(compact) @ aslinearoperator(forms)
    both = train_maxent(matrix, pairs.labels.astype(np.int64), 2, l2=l2, iterations=iterations)
    trust, similar, dissimilar, cases, steps = np.split(
        forms @ (both[:, 1] - both[:, 0]), [1, 1 + MEASURES, 1 + 2 * MEASURES, plain]
    )
    steps = steps.reshape(MEASURES, STEPS) + _FORM_SCALE * dissimilar[:, None]
    learned = _FORM_SCALE * (similar - dissimilar), steps, cases
    return Weights(*(np.float32(trust * old + new) for old, new in zip(start, learned, strict=True)))  # pyright: ignore


def calibrated(weights: Weights, query_sets: Iterable[Queries], places: int = 8) -> Weights:
    """Scales and shifts the log-odds, so that an entity's share of a mention's odds is the chance that it is right."""
    rankings = [(queries.ranking(weights, places), queries.answers) for queries in query_sets]
    present = np.vstack([ranking.entities >= 0 for ranking, _ in rankings])
    scores = np.where(present, np.vstack([ranking.scores for ranking, _ in rankings]), -np.inf)
    is_right = present & np.vstack([ranking.entities == answers[:, None] for ranking, answers in rankings])
    scale, shift = fit_slope_and_shift(scores, is_right)
    slopes, steps, cases = (np.float32(scale * array) for array in weights)
    return Weights(slopes, np.float32(steps + shift / MEASURES), cases)  # pyright: ignore
