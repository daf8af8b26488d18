"""Text in five languages on which no speed was tuned, as single sentences, single articles and a corpus."""

import gzip
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from margent.modules.formats.common.tokens import segment
from margent.pipeline import Document

from .harness import SHARED, documents

PIPELINES = {"en": "english", "cs": "czech", "es": "spanish", "nl": "dutch", "de": "german"}
_SOURCES = {"en": "en/wikipedia", "cs": "cs/pirati_news", "es": "es/parlamint", "nl": "nl/eindhoven"}
_ARTICLE_CHARACTERS = 2_600
"""About 500 tokens."""
_BATCHES, _BATCH, _ARTICLES, _SENTENCES, _SPARE = 40, 20, 40, 300, 100

Batch = tuple[str, ...]
"""The texts of one call or file."""


def _german_lines() -> list[str]:
    """GermEval's sentences, the test part first, with the spaces around punctuation taken out."""
    folder = SHARED / "data/ner/germeval2014"
    columns = ((folder / "test.txt").read_bytes() + gzip.decompress((folder / "train.txt.gz").read_bytes())).decode()
    lines = (" ".join(re.findall(r"(?m)^\S+", sentence)) for sentence in columns.split("\n\n"))
    return [re.sub(r" (?=[.,:;!?)])|(?<=\() ", "", line) for line in lines]


def _lines(language: str) -> Iterator[str]:
    if language == "de":
        return iter(_german_lines())
    return (line for text in documents(_SOURCES[language]) for line in text.splitlines())


@cache
def articles(language: str) -> list[str]:
    """About half a million tokens."""

    def runs(lines: Iterator[str]) -> Iterator[str]:
        text = ""
        for line in lines:
            if len(text := f"{text}\n{line}") > _ARTICLE_CHARACTERS:
                yield text.strip()
                text = ""

    return list(islice(runs(_lines(language)), 1000))


def spare_articles(language: str) -> list[str]:
    """For warming up and for making models. No sample has them."""
    return articles(language)[-_SPARE:]


@cache
def samples(language: str) -> dict[str, list[Batch]]:
    """The corpus has about 400,000 tokens. No two samples share any text."""
    texts = iter(articles(language))
    corpus = [tuple(islice(texts, _BATCH)) for _ in range(_BATCHES)]
    single = [(text,) for text in islice(texts, _ARTICLES)]
    segment(doc := Document("\n\n".join(islice(texts, 40))), language)
    sentences = [(text,) for text in doc.layer("Sentence").texts() if len(text) > 30][:_SENTENCES]
    return {"corpus": corpus, "article": single, "sentence": sentences}
