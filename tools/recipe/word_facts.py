"""The spaces that come with `crf-semantic`: casing and clusters from raw text, and what word lists add."""

import gzip
import json
import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np
from margent.modules.segmentation.sentence_splitter import SentenceSplitter
from margent.modules.segmentation.tokenizer import Tokenizer
from margent.modules.semantics.building import build_space
from margent.modules.semantics.space import Space
from margent.modules.semantics.word_stream import WordStream
from margent.pipeline import Document, Pipeline

from . import corpora, name_lists, raw_text

SIZES = (100, 500)
_WORDS = {"en": 170_000, "es": 170_000, "nl": 220_000, "cs": 260_000, "de": 190_000}
_BROWN_SOURCE = {"en": "en", "es": "es", "de": "de", "nl": "en", "cs": "en"}


def own_space(data: Path, language: str) -> Space:
    texts = [text for name in raw_text.TEXTS[language] for text in raw_text.documents(data, language, name)]
    texts += raw_text.treebank_sentences(data, language)
    if corpus := {"de": corpora.germeval, "es": corpora.ancora}.get(language):
        texts += (example.text for example in corpus(data))
    segmenters = Pipeline([Tokenizer(language=language), SentenceSplitter(language=language)])
    docs = [segmenters.process(Document(text)) for text in texts]
    space = WordStream(docs, min_count=1, max_terms=10**6).space(None, {})
    clustered = build_space(WordStream(docs), "ppmi", SIZES, svd=True)
    for name, numbers in clustered.clusters.items():
        # Both list words by falling count, and break ties alike.
        space.clusters[name] = np.pad(numbers, (0, len(space.words) - len(numbers)), constant_values=-1)
    return space


@cache
def _spacy_table(language: str, name: str) -> dict[str, float]:
    file = files("spacy_lookups_data") / "data" / f"{language}_lexeme_{name}.json.gz"
    return json.loads(gzip.decompress(file.read_bytes()))


@cache
def _zipf(language: str) -> dict[str, float]:
    from wordfreq import get_frequency_dict

    return {word: math.log10(share) + 9 for word, share in get_frequency_dict(language, "large").items()}


def _spellings(language: str) -> dict[str, list[tuple[float, str]]]:
    """Of each lower-cased word, with their probabilities, likeliest first."""
    spellings = defaultdict(list)
    for word, logarithm in sorted(_spacy_table(language, "prob").items(), key=lambda entry: -entry[1]):
        spellings[word.lower()].append((math.exp(logarithm), word))
    return spellings


def _name_kinds(language: str) -> dict[str, int]:
    """A bit for each list that has the word."""
    lists = (
        [*name_lists.first_names(language), *name_lists.first_names(None)],
        [name.split()[-1] for name in (*name_lists.surnames(language), *name_lists.surnames(None))],
        name_lists.cities(language, abroad=50_000),
        name_lists.countries(language),
    )
    kinds: Counter[str] = Counter()
    for bit, names in enumerate(lists):
        kinds.update(dict.fromkeys((name.lower() for name in names if " " not in name), 1 << bit))
    return kinds


def _numbered(values: Iterable[Hashable]) -> np.ndarray:
    """The commonest value first, which packs well. A false one is no cluster."""
    values = list(values)
    numbers = {value: number for number, (value, _) in enumerate(Counter(filter(None, values)).most_common())}
    return np.array([numbers.get(value, -1) for value in values], np.int32)


def word_facts(own: Space, language: str) -> Space:
    zipf, kinds, source = _zipf(language), _name_kinds(language), _BROWN_SOURCE[language]
    spellings, brown = _spellings(source), _spacy_table(source, "cluster")
    rows = {word: row for row, word in enumerate(own.words)}
    counts = dict(zip(own.words, own.counts.tolist(), strict=True))

    def worth(word: str) -> float:
        bonus = 3 * (word in kinds) + (0.5 if word in spellings and spellings[word][0][1][0].isupper() else 0)
        return max(zipf.get(word.casefold(), 0), math.log10(counts.get(word, 0.1)) + 1.3) + bonus

    candidates = sorted(word for word in {*rows, *zipf, *kinds} if word[0].isalpha() or counts.get(word, 0) >= 20)
    words = sorted(candidates, key=worth, reverse=True)[: _WORDS[language]]
    words.sort(key=lambda word: (-counts.get(word, 0), word))
    own_rows = np.array([rows.get(word, -1) for word in words])
    space = Space(words, True, np.where(own_rows < 0, 0, own.counts[own_rows]))
    space.capitalised = np.where(own_rows < 0, np.nan, own.capitalised[own_rows]).astype(np.float32)
    space.clusters = {name: np.where(own_rows < 0, -1, numbers[own_rows]) for name, numbers in own.clusters.items()}

    def path(word: str, capital: bool) -> int:
        forms = (form for _, form in spellings.get(word, ()) if form[0].isupper() == capital)
        return int(brown.get(next(forms, ""), 0))

    def web_casing(word: str) -> int:
        forms = spellings.get(word, ())
        total = sum(probability for probability, _ in forms)
        return total and 1 + int(6 * sum(probability for probability, form in forms if form[0].isupper()) / total)

    def frequency(word: str) -> tuple[int, int]:
        """Names are about as frequent in other languages as in this one."""
        here = zipf.get(word.casefold(), 0)
        elsewhere = sum(_zipf(other).get(word, -1) > here - 0.8 for other in _WORDS if other != language)
        return int(here), elsewhere

    space.clusters["brown-capital"] = _numbered(path(word, True) for word in words)
    if source == language:
        space.clusters["brown-lower"] = _numbered(path(word, False) for word in words)
    space.clusters["web-casing"] = _numbered(map(web_casing, words))
    space.clusters["frequency"] = _numbered(map(frequency, words))
    space.clusters["names"] = _numbered(map(kinds.get, words))
    return space
