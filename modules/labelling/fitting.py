"""Turns documents with a label per token into a trained `LabelModel`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import Any

import numpy as np

from ...pipeline import Document, ModelError
from ...pipeline.extras import require_extra
from ..features.feature_set import Features
from ..features.keys import NO_KEY, corpus_pattern_keys, token_keys
from ..features.learned import LearnedList
from ..features.lexicon import PIECE_ROOM, Lexicon, WordTable, dimensions, span_keys, word_vectors
from ..kernels.characters import characters
from ..kernels.compiler import Array, kernel
from ..kernels.hashing import MAX_VALUE, look_up, make_table
from ..learning import crf, local
from ..learning.examples import Examples, Learned
from ..learning.online import train_online
from .model import WEIGHT_UNIT, LabelModel, row_counts

_LIST_FOLDS = 5


@dataclass(frozen=True)
class Learner:
    """As the parameters of `sequence-ner` and `classifier-ner` describe it."""

    algorithm: str = "crf"
    trainer: str = "adagrad"
    epochs: int = 12
    learning_rate: float = 0.05
    hidden: int = 0
    margin: float = 0.0
    word_dropout: float = 0.0
    iterations: int = 100
    l1: float = 0.0
    l2: float = 0.1
    prune: float = 0.1
    seed: int = 0

    def __post_init__(self) -> None:
        if self.algorithm == "svm":
            require_extra("sklearn", "scikit-learn", "An SVM")
        elif self.trainer == "crfsuite":
            require_extra("pycrfsuite", "python-crfsuite", "Training through CRFsuite")

    @classmethod
    def of(cls, module: object, **overrides: Any) -> "Learner":
        """From a module's attributes of the same names."""
        own = {field.name: getattr(module, field.name) for field in fields(cls) if hasattr(module, field.name)}
        return cls(**own | overrides)

    @property
    def steps(self) -> int:
        return self.epochs if self.trainer == "adagrad" else self.iterations

    def train(self, examples: Examples, allowed: Array, features: Features, on_step: Callable[[int], None]) -> Learned:
        batch = {"l1": self.l1, "l2": self.l2, "iterations": self.iterations}
        match self.algorithm, self.trainer:
            case "hmm", _:
                return local.train_hmm(examples, allowed)
            case "svm", _:
                return local.train_svm(examples, allowed, self.l2, self.iterations, self.seed)
            case "maxent" | "memm", _:
                train = local.train_memm if self.algorithm == "memm" else local.train_classifier
                return train(examples, allowed, method=self.trainer, on_step=on_step, **batch)
            case _, "lbfgs":
                return crf.train_by_lbfgs(examples, allowed, on_step=on_step, **batch)
            case _, "crfsuite":
                return crf.train_by_crfsuite(examples, allowed.shape[1], **batch)
        return train_online(
            examples,
            allowed,
            np.array([feature.dropout for feature, _ in features.columns]),
            max((feature.dropout for feature in features.dense), default=0),
            np.array([feature.is_lexical for feature, _ in features.columns]),
            hidden=self.hidden,
            margin=self.margin,
            word_dropout=self.word_dropout,
            is_perceptron=self.algorithm == "perceptron",
            epochs=self.epochs,
            rate=self.learning_rate,
            seed=self.seed,
            on_step=on_step,
        )


@dataclass(frozen=True)
class Tokens:
    """The tokens of several documents, as those of one."""

    codes: Array
    starts: Array
    ends: Array
    given: Array
    bounds: Array
    """Sequence s is the tokens from bounds[s] up to bounds[s + 1]."""

    @classmethod
    def of(cls, docs: Sequence[Document], bounds: Sequence[int] | Array, features: Features) -> "Tokens":
        whole = Document("".join(doc.text for doc in docs))
        offsets = np.cumsum([0, *(len(doc.text) for doc in docs)], dtype=np.int32)
        spans = [np.array(doc.layer("Token").spans) + offset for doc, offset in zip(docs, offsets, strict=False)]
        given = np.hstack([features.given_keys(doc) for doc in docs])
        for doc in docs:
            doc.drop_codes()
        return cls(whole.codes, *np.hstack(spans), given, np.unique(np.asarray(bounds, np.int64)))  # pyright: ignore[reportCallIssue]

    def only(self, sequences: Array) -> tuple["Tokens", Array]:
        """The sequences for which the mask holds, and the mask of their tokens."""
        lengths = np.diff(self.bounds)
        kept, bounds = np.repeat(sequences, lengths), np.cumsum([0, *lengths[sequences]])
        given = np.ascontiguousarray(self.given[:, kept]) if len(self.given) else self.given
        return Tokens(self.codes, self.starts[kept], self.ends[kept], given, bounds), kept

    def keys(self, features: Features, lexicon: Lexicon) -> Array:
        """[token, column]"""
        templates, of_types = features.templates, self._type_keys(features, lexicon, slice(None))[0]
        of_patterns = np.empty((len(templates.patterns) - 1, len(of_types)), np.uint64)
        parts, tokens = np.ascontiguousarray(of_types[:, templates.plain :]), np.arange(len(of_types), dtype=np.int32)
        corpus_pattern_keys(templates, parts, tokens, self.given, self.bounds, of_patterns)
        return np.hstack([of_types[:, : templates.plain], of_patterns.T])

    def vectors(self, features: Features, lexicon: Lexicon) -> tuple[Array, Array]:
        """Of the distinct words, and each token's place among them."""
        if not dimensions(lexicon):
            return np.zeros((1, 0), np.float32), np.zeros(len(self.starts), np.int32)
        _, firsts, words = np.unique(self.word_keys(lowercase=False), return_index=True, return_inverse=True)
        vectors, rows = (
            np.empty((len(firsts), dimensions(lexicon)), np.float32),
            self._type_keys(features, lexicon, firsts)[1],
        )
        out = vectors, np.empty(PIECE_ROOM, np.uint64)
        word_vectors(self.codes, self.starts[firsts], self.ends[firsts], characters(), lexicon, rows, out)
        return vectors, words.astype(np.int32)

    def word_keys(self, lowercase: bool) -> Array:
        return span_keys(self.codes, self.starts, self.ends, lowercase)

    def _type_keys(self, features: Features, lexicon: Lexicon, tokens: Array) -> tuple[Array, Array]:
        starts, templates = self.starts[tokens], features.templates
        out = np.empty((len(starts), len(templates.rows)), np.uint64), np.empty((len(starts), 2), np.int64)
        token_keys(self.codes, starts, self.ends[tokens], characters(), templates, lexicon, out)
        return out


def fit_model(
    tokens: Tokens,
    labels: Array,
    allowed: Array,
    features: Features,
    learner: Learner,
    on_step: Callable[[int], None] = lambda _: None,
    classes: Array | None = None,
) -> LabelModel:
    """`allowed` is laid out as `Chain.scores`. Learned lists count `classes`, which are by default the labels."""
    learned, lexicon, keys = _training_keys(tokens, features, labels + 1 if classes is None else classes)
    frequent = [
        _frequent(keys[:, columns], features.columns[columns[0]][0].min_count)
        for columns in np.split(np.arange(keys.shape[1]), np.flatnonzero(np.diff(features.groups)) + 1)
    ]
    known, group_sizes = np.concatenate(frequent), np.array([len(group) for group in frequent])
    sizes = row_counts(features, group_sizes)
    if not 0 < sizes.sum() < MAX_VALUE:
        raise ModelError(f"the corpus gives {'too many' if len(known) else 'no'} features; change their min-count")
    first_rows, rows = np.cumsum(sizes) - sizes, np.empty(keys.shape, np.int32)
    _rows_of(np.ascontiguousarray(keys).ravel(), make_table(known, first_rows + 1), rows.ravel())
    vectors, words = tokens.vectors(features, lexicon)
    sparse_rows, labels = int(sizes.sum()), np.asarray(labels, np.int32)
    examples = Examples(rows, features.reach, sparse_rows, vectors, words, features.dense_reach, labels, tokens.bounds)
    weights, transitions, output = learner.train(examples, allowed, features, on_step)
    if learner.trainer == "adagrad":
        # Tagging sees every feature, where training saw a share. If there are only features, only the ratios matter.
        shares = np.array([1 - feature.dropout for feature, column in features.columns if not column.repeats])
        shares /= 1 if features.dense or learner.hidden else shares.max()
        weights[:sparse_rows] *= np.repeat(np.repeat(shares, group_sizes), sizes)[:, None]
    if output is None:
        weights, output = _relative(weights), np.zeros((0, allowed.shape[1]))
    weights, vector_weights = np.split(weights.astype(np.float32) / WEIGHT_UNIT, [sparse_rows])
    prune = 0 if learner.trainer == "crfsuite" else learner.prune  # CRFsuite's weights are kept exactly.
    if learner.trainer != "crfsuite":
        weights = np.rint(weights).clip(-32767, 32767).astype(np.int16)
    kept = np.maximum.reduceat(np.abs(weights).max(axis=1, initial=0), first_rows) * WEIGHT_UNIT > prune
    kept_sizes = np.bincount(np.repeat(np.arange(len(frequent)), group_sizes)[kept], minlength=len(frequent))
    arrays = weights[np.repeat(kept, sizes)], vector_weights, _relative(output), transitions.astype(np.float32)
    return LabelModel(features, learner.algorithm, known[kept], kept_sizes, *arrays, learned, lexicon)


def _relative(scores: Array) -> Array:
    return (scores[:, :-1] - scores[:, -1:]).astype(np.float32)


def _training_keys(tokens: Tokens, features: Features, classes: Array) -> tuple[dict[int, WordTable], Lexicon, Array]:
    """Each part of the corpus gets its keys from the lists that the other parts give."""
    lists = {at: part for at, part in enumerate(features.listed) if isinstance(part, LearnedList)}
    counted = {at: (tokens.word_keys(part.lowercase), part.outcomes(classes)) for at, part in lists.items()}

    def learn(kept: Array) -> dict[int, WordTable]:
        return {at: lists[at].learn(words[kept], outcomes[kept]) for at, (words, outcomes) in counted.items()}

    learned = learn(slice(None))
    lexicon = features.lexicon(learned)
    if not lists:
        return learned, lexicon, tokens.keys(features, lexicon)
    parts = [tokens.only(fold) for fold in folds(len(tokens.bounds) - 1, _LIST_FOLDS)]
    return learned, lexicon, np.vstack([part.keys(features, features.lexicon(learn(~own))) for part, own in parts])


def folds(count: int, parts: int) -> list[Array]:
    """Masks of consecutive items, so that the sentences of a document mostly stay together."""
    items, edges = np.arange(count), np.unique(np.linspace(0, count, parts + 1).astype(int))
    return [(first <= items) & (items < stop) for first, stop in pairwise(edges)]


def _frequent(keys: Array, min_count: int) -> Array:
    distinct, counts = np.unique(keys, return_counts=True)
    return distinct[(counts >= min_count) & (distinct != NO_KEY)]


@kernel
def _rows_of(keys: Array, table: Array, rows: Array) -> None:
    for at in range(len(keys)):
        rows[at] = look_up(table, keys[at]) - 1 if keys[at] != NO_KEY else -1
