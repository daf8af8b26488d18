"""Raw text as a run of word numbers in a temporary file, so that memory grows only with the vocabulary."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from tempfile import TemporaryFile

import numpy as np

from ...pipeline import Document, InputError, Module
from ..kernels.compiler import Array
from .space import Space

RARE, SENTENCE_END, DOCUMENT_END = -1, -2, -3
_CHUNK = 1 << 21


class WordStream:
    """The documents need tokens and sentences. A *term* is a word or, with a stemmer, a stem.

    `terms` has each token's term, numbered by falling frequency, or `RARE`. One of the two end marks follows each
    sentence. `counts` has each term's occurrences.
    """

    def __init__(
        self,
        docs: Iterable[Document],
        lowercase: bool = True,
        min_count: int = 5,
        max_terms: int = 100_000,
        stemmer: Module | None = None,
    ) -> None:
        forms, self.terms = _spool(docs)
        is_word = np.array([form[:1].isalnum() for form in forms], bool)
        form_counts, inner_counts = self._count_forms(is_word)
        words, word_of_form = _numbered([form.lower() for form in forms] if lowercase else forms)
        word_counts = np.bincount(word_of_form, form_counts).astype(np.int64)
        names, term_of_word = _numbered(_stems(words, stemmer) if stemmer else words)
        term_counts = np.bincount(term_of_word, word_counts).astype(np.int64)
        kept = np.argsort(-term_counts, kind="stable")[: min(max_terms, int((term_counts >= min_count).sum()))]
        if len(kept) < 2:
            raise InputError(f"there is too little text: fewer than two words occur {min_count} times")
        self.counts: Array = term_counts[kept]
        self.names = [names[term] for term in kept.tolist()]
        renumbered = np.full(len(names), RARE, np.int32)
        renumbered[kept] = np.arange(len(kept))
        term_of_word = renumbered[term_of_word]
        # The marks are negative, so they index the end of this table and stay as they are.
        table = np.append(term_of_word[word_of_form], [DOCUMENT_END, SENTENCE_END, RARE])
        for chunk in self.chunks():
            chunk[:] = table[chunk]

        listed = np.argsort(-word_counts, kind="stable")
        listed = listed[term_of_word[listed] != RARE]
        capitals = np.bincount(word_of_form, inner_counts * [form[:1].isupper() for form in forms])[listed]
        inner = np.bincount(word_of_form, inner_counts)[listed]
        shares = np.divide(capitals, inner, out=np.full(len(listed), np.nan), where=inner > 0).astype(np.float32)
        self._vocabulary = ([words[word] for word in listed.tolist()], lowercase, word_counts[listed], shares)
        self._term_of_word = term_of_word[listed]

    def space(self, vectors: Array | None, clusters: dict[str, Array]) -> Space:
        """From rows per term. Each word gets those of its term."""
        by_word = {name: numbers[self._term_of_word] for name, numbers in clusters.items()}
        return Space(*self._vocabulary, None if vectors is None else vectors[self._term_of_word], by_word)

    def chunks(self, overlap: int = 0) -> Iterator[Array]:
        """Each but the first starts with the last `overlap` items of the one before."""
        for start in range(0, len(self.terms), _CHUNK):
            yield self.terms[max(start - overlap, 0) : start + _CHUNK]

    def documents(self) -> Iterator[Array]:
        start = 0
        for number, chunk in enumerate(self.chunks()):
            for end in (np.flatnonzero(chunk == DOCUMENT_END) + number * _CHUNK).tolist():
                yield self.terms[start:end]
                start = end + 1

    def _count_forms(self, is_word: Array) -> tuple[Array, Array]:
        """All occurrences, and those of words that are not the first of their sentence."""
        everywhere, inside = np.zeros((2, len(is_word)), np.int64)
        before = np.array([SENTENCE_END])
        for chunk in self.chunks():
            everywhere += np.bincount(chunk[chunk >= 0], minlength=len(is_word))
            before = np.append(before[-1], chunk[(chunk < 0) | is_word[np.maximum(chunk, 0)]])
            inside += np.bincount(before[1:][(before[1:] >= 0) & (before[:-1] >= 0)], minlength=len(is_word))
        return everywhere, inside


def _spool(docs: Iterable[Document]) -> tuple[list[str], Array]:
    numbers: dict[str, int] = defaultdict(count().__next__)
    with TemporaryFile() as file:
        for doc in docs:
            tokens = doc.layer("Token")
            forms = np.fromiter(map(numbers.__getitem__, tokens.texts()), np.int32, len(tokens))
            firsts = np.searchsorted(tokens.spans[0], doc.layer("Sentence").spans[0][1:])
            file.write(np.append(np.insert(forms, firsts, SENTENCE_END), np.int32(DOCUMENT_END)).tobytes())
        if not numbers:
            raise InputError("there is no text to learn from")
        file.flush()
        # A corpus's own tokens may hold line ends, which a saved vocabulary cannot.
        return [form.replace("\n", " ") for form in numbers], np.asarray(np.memmap(file, np.int32, "r+"))


def _numbered(texts: list[str]) -> tuple[list[str], Array]:
    numbers: dict[str, int] = defaultdict(count().__next__)
    column = np.fromiter(map(numbers.__getitem__, texts), np.int64, len(texts))
    return list(numbers), column


def _stems(words: list[str], stemmer: Module) -> list[str]:
    doc = Document(" ".join(words))
    lengths = np.array([len(word) for word in words])
    ends = np.cumsum(lengths + 1) - 1
    doc.add_layer("Token", ends - lengths, ends)
    return stemmer.run(doc).layer("Token").column("stem")
