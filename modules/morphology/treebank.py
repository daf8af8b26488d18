"""The gold lemmas and tags of a document, as the CoNLL-U reader leaves them."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ...pipeline import ABSENT, GOLD, Document

_FEATURES = ("lemma", "upos", "feats")


class Word(NamedTuple):
    """What a corpus does not give is empty."""

    start: int
    end: int
    lemma: str
    upos: str
    feats: str


def gold_words(doc: Document) -> list[list[Word]]:
    """The words of each written token. Those of a multiword token share its span, unless they spell it."""
    layer, tokens, missing = doc.layer("Token", GOLD), [], 0
    words = map(Word, *layer.lists()[:2], *(_texts(layer.column(name)) for name in _FEATURES))
    for word, parts, size in zip(words, layer.column("words"), layer.column("multiword"), strict=True):
        own = [word]
        if parts is not ABSENT and isinstance(parts, list) and parts:
            own = [Word(word.start, word.end, *_texts(map(part.get, _FEATURES))) for part in parts]
        if missing > 0:
            tokens[-1] += own
        else:
            tokens.append(own)
            missing = size if isinstance(size, int) else 1
        missing -= 1
    return tokens


def _texts(values: Iterable[Any]) -> list[str]:
    return [str(value) if value and value is not ABSENT else "" for value in values]
