"""The evaluators of lemmas, tags and base forms."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Annotated, Any

from ...pipeline import ABSENT, GOLD, Document
from ..evaluation.evaluator import Counts, Evaluator, percent
from .treebank import Word, gold_words


def _compared(doc: Document, words: list[list[Word]], feature: str) -> Iterator[tuple[Any, Any]]:
    """The gold value of each word that has one, with the value found for it.

    A token that holds several words, such as Spanish `del`, has their lemmas between spaces, and counts once for
    tags, with those of its first word. A word that was tokenised in any other way gets nothing.
    """
    tokens = doc.layer("Token")
    starts, ends, _ = tokens.lists()
    found = dict(zip(zip(starts, ends, strict=True), tokens.column(feature), strict=True))
    for token in words:
        parts = [found.get((word.start, word.end), ABSENT) for word in token]
        if len(token) > 1 and (whole := found.get((token[0].start, token[-1].end))) is not None:
            parts = [*str(whole).split(" "), *[ABSENT] * len(token)] if feature == "lemma" else [whole]
        for word, part in zip(token, parts, strict=False):
            if feature == "feats" and word.upos:
                is_tagged = (word.start, word.end) in found or (token[0].start, token[-1].end) in found
                yield word.feats, "" if part is ABSENT and is_tagged else part
            elif gold := getattr(word, feature):
                yield gold, part


class _Accuracy(Evaluator):
    """Counts under True what is right, and under False the rest."""

    headline = "accuracy"

    def scores(self, counts: Counts) -> dict[str, Any]:
        return {"accuracy": percent(counts[True], counts.total()), "gold": counts.total()} if counts else {}


class LemmaScore(_Accuracy):
    """The share of gold words that have exactly their lemma in `Token.lemma`."""

    metric = "lemma"

    @classmethod
    def applies(cls, outputs: Collection[str]) -> bool:
        return "Token.lemma" in outputs

    def count(self, doc: Document) -> Counts:
        return Counter(gold == found for gold, found in _compared(doc, gold_words(doc), "lemma"))


class TagScore(Evaluator):
    """The shares of gold words that have their part of speech in `Token.upos`, and all their `Token.feats`."""

    metric = "tag"
    headline = "upos"

    @classmethod
    def applies(cls, outputs: Collection[str]) -> bool:
        return "Token.upos" in outputs

    def count(self, doc: Document) -> Counts:
        words = gold_words(doc)
        return Counter((name, a == b) for name in ("upos", "feats") for a, b in _compared(doc, words, name))

    def scores(self, counts: Counts) -> dict[str, Any]:
        words = counts["upos", True] + counts["upos", False]
        return (
            {name: percent(counts[name, True], words) for name in ("upos", "feats")} | {"gold": words} if words else {}
        )


class NormalScore(_Accuracy):
    """The share of gold entities with a base form for which an annotation of the same span has that `normal`."""

    feature: Annotated[str, "The feature of gold entities that holds the base form."] = "normal"
    case_sensitive: Annotated[bool, "Whether capitals must be right too."] = False

    metric = "normal"

    @classmethod
    def applies(cls, outputs: Collection[str]) -> bool:
        return any(output.endswith(".normal") for output in outputs)

    def count(self, doc: Document) -> Counts:
        plain = str if self.case_sensitive else str.lower
        found = {
            (start, end, plain(normal))
            for layer in doc.layers()
            if layer.stored("normal") is not None
            for start, end, normal in zip(*layer.lists()[:2], layer.column("normal"), strict=True)
            if isinstance(normal, str)
        }
        golds = ((entity, entity.features.get(self.feature)) for entity in doc.entities_in(GOLD))
        return Counter((e.start, e.end, plain(gold)) in found for e, gold in golds if isinstance(gold, str))
