"""The gold lemmas and tags of a document, as the CoNLL-U reader leaves them."""

from typing import Any, NamedTuple

from ...pipeline import GOLD, Document


class Word(NamedTuple):
    """What a corpus does not give is empty."""

    start: int
    end: int
    lemma: str
    upos: str
    feats: str


def gold_words(doc: Document) -> list[list[Word]]:
    """The words of each written token. Those of a multiword token share its span, unless they spell it."""

    def word(start: int, end: int, features: dict[str, Any]) -> Word:
        return Word(start, end, *(str(features.get(name) or "") for name in ("lemma", "upos", "feats")))

    layer, tokens, missing = doc.layer("Token", GOLD), [], 0
    rows = layer.feature_dicts(("lemma", "upos", "feats", "words", "multiword"))
    for start, end, features in zip(*layer.lists()[:2], rows, strict=True):
        parts = features.get("words")
        words = [word(start, end, part) for part in (parts if isinstance(parts, list) and parts else [features])]
        if missing > 0:
            tokens[-1] += words
        else:
            tokens.append(words)
            missing = features["multiword"] if isinstance(features.get("multiword"), int) else 1
        missing -= 1
    return tokens
