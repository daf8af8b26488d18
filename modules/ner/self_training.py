"""Labels unlabelled text from a few known names.

The candidates are runs of capitalised words, and what a model found. A classifier learns from the known names how each
type is spelled and in which contexts it occurs, pooled over all mentions. Its surest answers join the known names.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from math import ceil

import numpy as np

from ...pipeline import GOLD, Document
from ..learning.maxent import probabilities, train_maxent

Name = tuple[str, ...]
"""Its tokens."""
Names = dict[Name, str]
"""The type of each name. The empty type says that the words are no name."""
Span = tuple[int, int]
"""A first token, and the one after the last."""

_STEPS = 12
_TRUSTED_SHARE = 0.9


class Text:
    """A document with tokens and sentences."""

    def __init__(self, doc: Document) -> None:
        tokens = doc.layer("Token")
        self.doc = doc
        self.words = tokens.texts()
        self.starts, self.ends, _ = tokens.lists()
        cuts = np.searchsorted(tokens.spans[0], doc.layer("Sentence").spans[0]).tolist()
        self.sentences = list(pairwise(sorted({0, *cuts, len(self.words)})))
        self.candidates: list[Span] = []

    def name(self, span: Span) -> Name:
        return tuple(self.words[span[0] : span[1]])

    def located(self, annotated: Document, set: str = "") -> dict[Span, tuple[str, float]]:
        """The type and confidence of each entity in an annotated copy."""
        entities = annotated.entities_in(set)
        spans = [(bisect_left(self.starts, e.start), bisect_left(self.starts, e.end)) for e in entities]
        pairs = zip(spans, entities, strict=True)
        return {span: (e.type, e.features.get("confidence", 1.0)) for span, e in pairs if span[0] < span[1]}

    def find_candidates(self, known: "KnownNames", ordinary: set[str], found: Iterable[Span]) -> None:
        """Takes the longest of those that overlap."""
        spans = [*found, *known.spans_in(self.words, ordinary)]
        for first, stop in self.sentences:
            is_headline = not any(word.islower() for word in self.words[first:stop])
            for is_capitalised, group in groupby(range(first, stop), lambda at: self.words[at][0].isupper()):
                run = list(group)
                if is_capitalised and (is_headline or run[0] == first):
                    run = [at for at in run if self.words[at] not in ordinary or (at > first and not is_headline)]
                if is_capitalised and not all(self.words[at] in ordinary for at in run):
                    for _, part in groupby(enumerate(run), lambda pair: pair[1] - pair[0]):
                        places = [at for _, at in part]
                        spans.append((places[0], places[-1] + 1))
        taken, self.candidates = bytearray(len(self.words)), []
        for first, stop in sorted(spans, key=lambda span: span[0] - span[1]):
            if taken.find(1, first, stop) < 0:
                taken[first:stop] = b"\1" * (stop - first)
                self.candidates.append((first, stop))
        self.candidates.sort()

    def labelled_sentences(self, names: Mapping[Name, str]) -> Iterator[Document]:
        """Those whose candidates are all among the names, as training documents."""
        for first, stop in self.sentences:
            own = self.candidates[bisect_left(self.candidates, (first,)) : bisect_left(self.candidates, (stop,))]
            if all(self.name(span) in names and span[1] <= stop for span in own):
                offset = self.starts[first]
                doc = Document(self.doc.text[offset : self.ends[stop - 1]], self.doc.name)
                starts, ends = (np.subtract(side[first:stop], offset) for side in (self.starts, self.ends))
                doc.add_layer("Token", starts, ends)
                doc.add("Sentence", 0, len(doc.text))
                doc.add_set(GOLD)
                for span in own:
                    if type := names[self.name(span)]:
                        doc.add(type, self.starts[span[0]] - offset, self.ends[span[1] - 1] - offset, set=GOLD)
                        doc.entity_types.add(type)
                yield doc


class KnownNames:
    def __init__(self, types: Names) -> None:
        self.types = types
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for name in types:
            self._lengths[name[0]].add(len(name))

    def spans_in(self, words: Sequence[str], ordinary: set[str]) -> Iterator[Span]:
        for at, word in enumerate(words):
            for length in self._lengths.get(word, ()):
                if tuple(words[at : at + length]) in self.types and (length > 1 or word not in ordinary):
                    yield at, min(at + length, len(words))


def ordinary_words(texts: Sequence[Text]) -> set[str]:
    """Capitalised words that are more usual in lower case, such as those that start a sentence."""
    everywhere: Counter[str] = Counter()
    inside: Counter[str] = Counter()
    for text in texts:
        everywhere.update(text.words)
        for first, stop in text.sentences:
            if any(word.islower() for word in text.words[first:stop]):
                inside.update(text.words[first + 1 : stop])
    return {
        word for word in everywhere if everywhere[word.lower()] > inside[word] + inside[word.title()] * word.isupper()
    }


def classify_candidates(texts: Sequence[Text], known: Names, opinions: Mapping[Name, Counter[str]]) -> Names:
    """The known names and the surest of the other candidates. `opinions` has a model's votes for each name's type."""
    from scipy.sparse import csr_array

    clues = _clues(texts)
    for name in known:
        clues.setdefault(name, Counter())
    names, types = list(clues), sorted({*known.values(), *(type for votes in opinions.values() for type in votes)})
    columns: dict[tuple[str, ...], int] = {}
    rows, places, values = [], [], []
    for row, name in enumerate(names):
        most = max(clues[name].values(), default=1)
        own = {clue: (count / most) ** 0.5 for clue, count in clues[name].items()} | dict.fromkeys(_spelling(name), 1.0)
        for clue, value in own.items():
            rows.append(row)
            places.append(columns.setdefault(clue, len(columns)))
            values.append(value)
    matrix = csr_array((np.array(values, np.float32), (rows, places)))
    given = np.array([types.index(known[name]) if name in known else -1 for name in names])
    votes = np.array([[opinions.get(name, {}).get(type, 0.0) for type in types] for name in names])
    prior = (votes + 0.5) / (votes + 0.5).sum(axis=1, keepdims=True)
    labels = given
    for step in range(1, _STEPS + 1):
        weights = train_maxent(matrix[labels >= 0], labels[labels >= 0], len(types), l2=0.3, iterations=40)
        belief = probabilities(matrix @ weights) * prior
        belief /= np.sqrt(belief.mean(axis=0))  # Or else the commonest type would swallow the others.
        labels = _surest(belief / belief.sum(axis=1, keepdims=True), given, _TRUSTED_SHARE * (step / _STEPS) ** 2)
    return {name: types[label] for name, label in zip(names, labels.tolist(), strict=True) if label >= 0}


def _surest(belief: np.ndarray, given: np.ndarray, share: float) -> np.ndarray:
    """The given labels, and that share of each type's other names; -1 for the rest."""
    labels, best = given.copy(), belief.argmax(axis=1)
    for type in range(belief.shape[1]):
        own = np.flatnonzero((best == type) & (given < 0))
        labels[own[np.argsort(-belief[own, type], kind="stable")[: ceil(share * len(own))]]] = type
    return labels


def _clues(texts: Sequence[Text]) -> dict[Name, Counter[tuple[str, ...]]]:
    clues: dict[Name, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for text in texts:
        words = ["", "", *map(_general, text.words), "", ""]
        for first, stop in text.candidates:
            words[first + 2 : stop + 2] = ["NAME"] * (stop - first)
        full_names = {name[-1]: name for name in map(text.name, text.candidates) if len(name) > 1}
        for first, stop in text.candidates:
            name = text.name((first, stop))
            far_left, left, right, far_right = *words[first : first + 2], *words[stop + 2 : stop + 4]
            own = [("<", left), ("<", far_left, left), (">", right), (">", right, far_right), ("<>", left, right)]
            clues[name].update(own)
            if len(name) == 1 and name[0] in full_names:
                clues[name].update([("shortened",), ("first", full_names[name[0]][0].lower())])
                clues[full_names[name[0]]].update([("shortened",), *own])
    return clues


def _spelling(name: Name) -> list[tuple[str, ...]]:
    words = [word.lower() for word in name]
    shape = " ".join("AA" if word.isupper() else "Aa" if word[0].isupper() else "a" for word in name)
    ends = [("first", words[0]), ("last", words[-1])] if len(words) > 1 else [("only", words[0])]
    endings = [("ending", words[-1][-length:]) for length in (2, 3)]
    return [(), ("shape", shape), *ends, *(("word", word) for word in words), *endings]


@lru_cache(1 << 16)
def _general(word: str) -> str:
    return re.sub(r"\d+", "0", word.lower())
