"""Trains a morphology from gold tags and lemmas.

What a dictionary says about its own corpus is always right, so the taggers and the ranker would trust it blindly.
They therefore see each part of the corpus through a dictionary of the other parts.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...pipeline import GOLD, Document, ModelError
from ...pipeline.document import code_points
from ...pipeline.module import Progress
from ..features.context import Pattern
from ..features.feature_set import Features
from ..features.spelling import Affixes, Orthography, Shape, Word
from ..kernels.characters import characters
from ..kernels.compiler import Array, kernel
from ..labelling.fitting import Learner, Tokens, fit_model
from ..learning.ranking import train_ranker
from .analyser import MAX_TAGS, Analyser, read_letters
from .analyser_building import AnalyserBuilder, Analysis, Tag, WordList
from .archive import save_archive
from .hmm import count_trigrams
from .lattice import (
    FIRST_WORD,
    OPENS_SENTENCE,
    WEIGHTS,
    Lattice,
    fill_lattice,
    make_lattice,
    make_paths,
    perceptron_epoch,
)
from .lemma_candidates import MAX_CANDIDATES
from .lemma_choice import FEATURES, RANK_WEIGHTS, Chooser, make_scratch, ranking_examples
from .model import CRF_ARRAYS, KIND, mark_positions
from .treebank import gold_words
from .word_types import MAX_WORD, PIECE, capitals, make_word_types

MAX_PARTS_OF_SPEECH = 64
MAX_TAG_COUNT = 4000
_FOLDS = 6
_PERCEPTRON_EPOCHS, _RANKER_EPOCHS = 5, 4
_CRF_STEP = 64
"""The CRF's weights are rounded to multiples of this, which halves their size in the file."""


class Token(NamedTuple):
    text: str
    tag: Tag
    lemma: str


def gold_sentences(doc: Document) -> Iterator[list[Token]]:
    """One whose multiword tokens can be split comes twice, split and whole, as tokenizers differ in that."""
    groups = gold_words(doc)
    bounds = np.searchsorted([group[0].start for group in groups], doc.layer("Sentence").spans[0]).tolist()
    for first, stop in pairwise(sorted({*bounds, *range(0, len(groups), PIECE)[: not bounds or None], 0, len(groups)})):
        whole, split = [], []
        for group in groups[first:stop]:
            lemma = " ".join(word.lemma for word in group) if all(word.lemma for word in group) else ""
            whole.append(Token(doc.text[group[0].start : group[-1].end], (group[0].upos, group[0].feats), lemma))
            if group[0].start == group[-1].start:
                split.append(whole[-1])
            else:
                split += (Token(doc.text[word.start : word.end], (word.upos, word.feats), word.lemma) for word in group)
        yield split
        if len(split) > len(whole):
            yield whole


def upos_features() -> Features:
    pairs = ("lower[-1] lower[0]", "lower[0] lower[1]", "shape[0] lower[0]", "shape[-1] shape[0] shape[1]")
    return Features(
        Word(lowercase=True, window=0),
        Word(lowercase=True, min_count=5),
        Affixes(lengths="1 4", window=0, min_count=3),
        Affixes(lengths="2 3", window=1, min_count=3),
        Shape(window=1),
        Orthography(window=0),
        *(Pattern(of=pair, min_count=3) for pair in pairs),
    )


class Corpus:
    """Sentences as one document, with a tag for each token."""

    def __init__(self, sentences: Sequence[Sequence[Token]]) -> None:
        self.tokens = [token for sentence in sentences for token in sentence]
        self.tag_set = sorted({token.tag for token in self.tokens})
        numbers = {tag: number for number, tag in enumerate(self.tag_set)}
        self.tags = np.array([numbers[token.tag] for token in self.tokens], np.int32)
        self.bounds = np.cumsum([0, *map(len, sentences)])
        self.doc = Document(" ".join(token.text for token in self.tokens))
        lengths = np.array([len(token.text) for token in self.tokens])
        self.doc.add_layer("Token", (ends := np.cumsum(lengths + 1) - 1) - lengths, ends)
        self.starts, self.ends = self.doc.layer("Token").spans
        self.positions, shapes = np.empty(len(ends), np.uint8), np.empty(len(ends), np.int32)
        mark_positions(self.doc.codes, self.starts, self.starts[self.bounds[:-1]], characters().classes, self.positions)
        _shapes(self.doc.codes, self.starts, self.ends, characters(), np.empty(MAX_WORD, np.uint32), shapes)
        self.analyses = [
            Analysis(token.text, shape, tag, token.lemma if max(len(token.text), len(token.lemma)) <= MAX_WORD else "")
            for token, shape, tag in zip(self.tokens, shapes.tolist(), self.tags.tolist(), strict=True)
        ]


def fit_morphology(
    docs: Sequence[Document], file: Path, with_lemmas: bool, word_list: WordList, learner: Learner, progress: Progress
) -> Counter[str]:
    sentences = [
        own[at : at + PIECE] for doc in docs for own in gold_sentences(doc) for at in range(0, len(own), PIECE)
    ]
    if not any(token.lemma if with_lemmas else token.tag[0] for sentence in sentences for token in sentence):
        what = "lemma" if with_lemmas else "upos"
        raise ModelError(
            f"the corpus has nothing to learn from: no token in the set '{GOLD}' has a {what}; use CoNLL-U"
        )
    corpus = Corpus(sentences)
    builder = AnalyserBuilder(corpus.tag_set, word_list)
    upos = builder.tag_classes[corpus.tags, 0]
    if upos.max() > MAX_PARTS_OF_SPEECH or len(corpus.tag_set) > MAX_TAG_COUNT:
        raise ModelError(
            f"the corpus has {upos.max():,} parts of speech and {len(corpus.tag_set):,} tags with features; "
            f"the limits are {MAX_PARTS_OF_SPEECH} and {MAX_TAG_COUNT:,}"
        )
    counts, folds = Counter(corpus.analyses), []
    edges = np.unique(corpus.bounds[np.linspace(0, len(sentences), _FOLDS + 1).astype(int)]).tolist()
    for first, stop in pairwise(edges):
        progress("Dictionaries", len(folds), len(edges) - 1)
        folds.append((slice(first, stop), builder.build(counts - Counter(corpus.analyses[first:stop]) or counts)))
    content: dict[str, Any] = {
        "tags": corpus.tag_set,
        "analyser": builder.build(counts),
        "trigrams": count_trigrams(corpus.tags, corpus.positions & OPENS_SENTENCE, len(corpus.tag_set)),
        "tag weights": _perceptron(corpus, folds, np.zeros_like(upos), learner.seed),
    }
    if upos.max() > 1:
        content |= _crf(corpus, upos, learner, progress)
        content["feature weights"] = _perceptron(corpus, folds, upos, learner.seed)
    if with_lemmas:
        content["lemma weights"] = _ranker(corpus, folds, learner.seed)
    save_archive(file, KIND, content)
    return Counter(tokens=sum(len(doc.layer("Token", GOLD)) for doc in docs))


def _crf(corpus: Corpus, upos: Array, learner: Learner, progress: Progress) -> dict[str, Any]:
    by_label = 1 + np.argsort(np.bincount(upos)[1:], kind="stable").astype(np.int32)  # The commonest goes last.
    features, allowed = upos_features(), np.ones((len(by_label) + 2, len(by_label)), bool)
    tokens, labels = Tokens.of([corpus.doc], corpus.bounds, features), np.argsort(by_label)[upos - 1]
    model = fit_model(tokens, labels, allowed, features, learner, lambda n: progress("Training", n, learner.steps))
    arrays = {name: getattr(model, name) for name in CRF_ARRAYS}
    arrays["weights"] = (np.rint(model.weights / _CRF_STEP) * _CRF_STEP).clip(-32767, 32767).astype(np.int16)
    return {
        f"crf.{name}": value for name, value in (arrays | {"upos": by_label, "features": features.describe()}).items()
    }


def _perceptron(corpus: Corpus, folds: Sequence[tuple[slice, Analyser]], upos: Array, seed: int) -> Array:
    """Each token gets a type of its own, whose tags always include the gold one."""
    lattice, scratch = make_lattice(len(upos) + 1), make_lattice(PIECE + 1)
    for part, analyser in folds:
        for first in range(part.start, part.stop, PIECE):
            piece = slice(first, min(first + PIECE, part.stop))
            words, numbers = (corpus.starts[piece], corpus.ends[piece], upos[piece]), np.empty_like(upos[piece])
            fill_lattice(corpus.doc.codes, words, analyser, characters(), make_word_types(), scratch, numbers)
            for name in Lattice._fields[:-1]:
                getattr(lattice, name)[1:][piece] = getattr(scratch, name)[numbers]
    counts, tags = lattice.counts[1:], lattice.tags[1:]
    is_gold = (tags == corpus.tags[:, None]) & (np.arange(MAX_TAGS) < counts[:, None])
    gold, missing = is_gold.argmax(axis=1).astype(np.int32), np.flatnonzero(~is_gold.any(axis=1))
    counts[missing] = np.minimum(counts[missing] + 1, MAX_TAGS)
    gold[missing] = counts[missing] - 1
    tags[missing, gold[missing]], lattice.shares[1 + missing, gold[missing]] = corpus.tags[missing], 0
    examples = np.arange(1, len(upos) + 1, dtype=np.int32), corpus.positions, gold
    weights, spans = np.zeros((3, WEIGHTS)), np.column_stack([corpus.bounds[:-1], corpus.bounds[1:]])
    random, classes, path = np.random.default_rng(seed), folds[0][1].tag_classes, np.empty(PIECE, np.int32)
    for _ in range(_PERCEPTRON_EPOCHS):
        perceptron_epoch(weights, classes, lattice, examples, random.permutation(spans), make_paths(PIECE), path)
    return _as_bytes(weights[0] - weights[1] / weights[2, 0], 2)


def _ranker(corpus: Corpus, folds: Sequence[tuple[slice, Analyser]], seed: int) -> Array:
    features, answers, sizes = [], [], []
    for part, analyser in folds:
        firsts = (corpus.positions[part] & FIRST_WORD != 0).tolist()
        seen = Counter(
            pair for pair in zip(corpus.analyses[part], firsts, strict=True) if pair[0].lemma and pair[0].word
        )
        words, at = np.zeros((len(seen), 5), np.int64), 0
        for row, ((word, _, tag, lemma), is_first) in enumerate(seen):
            words[row] = at, at + len(word), tag, is_first, (at := at + len(word) + len(lemma))
        features.append(np.zeros((2 * len(seen), MAX_CANDIDATES, FEATURES), np.int32))
        answers.append(np.zeros((2 * len(seen), 2), np.int32))
        sizes.append(np.repeat(np.minimum([*seen.values()], 9) ** 0.5, 2))
        chooser = Chooser(analyser, characters(), capitals(), np.zeros(1, np.int8), True)
        codes = code_points("".join(analysis.word + analysis.lemma for analysis, _ in seen))
        ranking_examples(codes, words, chooser, make_scratch(), features[-1], answers[-1])
    examples = map(np.concatenate, (features, answers, sizes))
    return _as_bytes(train_ranker(*examples, RANK_WEIGHTS, _RANKER_EPOCHS, seed), 16)  # pyright: ignore[reportCallIssue]


def _as_bytes(weights: Array, scale: float) -> Array:
    return np.rint(weights * scale).clip(-127, 127).astype(np.int8)


@kernel
def _shapes(codes: Array, starts: Array, ends: Array, known: Any, letters: Array, shapes: Array) -> None:
    for token in range(len(starts)):
        shapes[token] = read_letters(known, codes, starts[token], ends[token], letters)[1]
