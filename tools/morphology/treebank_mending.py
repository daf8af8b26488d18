"""Brings the converted training files closer to the current Universal Dependencies conventions."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from margent.pipeline import ABSENT, GOLD, Document
from sources import treebank

CONVERTED = ("cs_cac/train", "nl_lassysmall/train")
"""From the 2018 edition, by way of UniMorph: some features are lost, and Dutch compounds are not marked."""
FROM_CONTEXT = ("Case", "Number", "Gender", "Animacy")


def mended(data: Path, names: Sequence[str]) -> list[Document]:
    current = treebank(data, *(name for name in names if name not in CONVERTED))
    old = treebank(data, *(name for name in names if name in CONVERTED))
    feats, lemmas = defaultdict(Counter), defaultdict(Counter)
    for doc in current if old else ():
        for word, lemma, upos, own in _rows(doc):
            lemmas[word.lower(), upos][lemma] += 1
            for key in _keys(word, upos, own):
                feats[key][own] += 1
    for doc in old:
        rows, tokens = _rows(doc), doc.layer("Token", GOLD)
        tokens.set_column("feats", [_completed(word, upos, own, feats) or ABSENT for word, _, upos, own in rows])
        if names[0].startswith("nl"):
            tokens.set_column("lemma", [_current_lemma(word, lemma, upos, lemmas) for word, lemma, upos, _ in rows])
    for doc in current + old:  # CAC's lemmas of # and * are placeholders, such as &camount;
        words = _rows(doc)
        doc.layer("Token", GOLD).set_column("lemma", [w if "&c" in own else own or ABSENT for w, own, _, _ in words])
    return current + old


def _rows(doc: Document) -> list[tuple[str, ...]]:
    tokens = doc.layer("Token", GOLD)
    columns = (["" if v is ABSENT else v for v in tokens.column(name)] for name in ("lemma", "upos", "feats"))
    return list(zip(tokens.texts(), *columns, strict=True))


def _keys(word: str, upos: str, feats: str) -> list[tuple[str, ...]]:
    word, kind = word.lower(), "".join(own for own in feats.split("|") if own in ("VerbForm=Part", "VerbForm=Inf"))
    negation = "ne" * word.startswith("ne")
    return [(upos, kind, letters) for letters in (f"={word}", negation + word[-3:], negation)]


def _completed(word: str, upos: str, own: str, feats: dict[tuple[str, ...], Counter[str]]) -> str:
    """Adds each feature that does not depend on the sentence, and that most like words have."""
    found = dict(item.split("=") for item in own.split("|") if item)
    like = next((feats[key] for key in _keys(word, upos, own) if key in feats), Counter())
    items = Counter(item for whole, count in like.items() for item in whole.split("|") * count if item)
    for item, count in items.items():
        name, value = item.split("=")
        if name not in FROM_CONTEXT and 2 * count > like.total():
            found.setdefault(name, value)
    return "|".join(f"{name}={found[name]}" for name in sorted(found, key=str.lower))


def _current_lemma(word: str, lemma: str, upos: str, lemmas: dict[tuple[str, str], Counter[str]]) -> object:
    """None for what may be a compound."""
    known = [own for own, _ in lemmas[word.lower(), upos].most_common()]
    if lemma in known or upos == "PROPN":
        return lemma
    return known[0] if known else lemma if len(lemma) < 6 and word.isalpha() else ABSENT
