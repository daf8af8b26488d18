"""From the odds of each mention's candidates to the links of a document."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from math import exp
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from ...pipeline import ABSENT, Document, Layer, PipelineError
from ...pipeline.errors import unknown
from .coreference import Coreference
from .ranking import Mention, Ranker

Odds = dict[int, float]
"""By entity, best first: how much likelier it is than "not in the list"."""
Link = tuple[Any, ...]
"""A value for each of `Linker.feature_names`."""

_FEATURES = ("link", "link_name", "link_score", "link_certainty", "link_candidates")
_PLACES = 8
_REMEMBERED = 50_000
_LONGEST_REMEMBERED = 200
_NEGLIGIBLE = 1e-2
_CLOSE = 2.5
_SHORT_FORM = exp(-4)
"""What a chain's shorter mentions count for. `Smith` must not link a `John Smith` who is not in the list."""
_NAMED_NEARBY = 3.0
"""How much likelier a lone word is to mean an entity, for each certain link to it in the document."""


class _Evidence(NamedTuple):
    """About one way of writing a mention."""

    odds: Odds
    words: int
    link: Link
    """If nothing else is known."""


def mentions_of(layer: Layer, with_normal: bool = True) -> list[Mention]:
    type, texts = layer.type, layer.texts()
    if not with_normal or (normals := layer.stored("normal")) is None:
        return [(text, type, "") for text in texts]
    pairs = zip(texts, normals, strict=True)
    return [(text, type, normal if isinstance(normal, str) and normal != text else "") for text, normal in pairs]


class Linker:
    def __init__(
        self, ranker: Ranker, threshold: float, certain: float, runners_up: int, columns: Sequence[str], context: bool
    ) -> None:
        listed = ranker.entities.columns
        for column in columns:
            if column not in ("*", *listed):
                raise PipelineError(unknown("column", column, listed))
        self._columns = listed if "*" in columns else columns
        others = (f"link_column_{name}" if f"link_{name}" in _FEATURES else f"link_{name}" for name in self._columns)
        self.feature_names = (*_FEATURES, *others)
        self._ranker, self._threshold, self._certain, self._runners_up = ranker, threshold, certain, runners_up
        self._coreference = Coreference() if context else None
        self._entity = lru_cache(_REMEMBERED)(ranker.entities.entity)
        self._known: dict[Mention, _Evidence] = {}

    def link(self, doc: Document, layers: list[Layer]) -> list[Link]:
        """For each annotation of each layer."""
        mentions = [mention for layer in layers for mention in mentions_of(layer)]
        evidence = self._weigh(mentions)
        if self._coreference is None or len(evidence) == 1 or not any(own.odds for own in evidence.values()):
            return [evidence[mention].link for mention in mentions]
        chains = [chain for layer in layers for chain in layer.stored("chain") or [ABSENT]]
        if not all(type(chain) is int for chain in chains):
            chains = self._coreference.chains(doc, layers)
        members: dict[int, list[Mention]] = defaultdict(list)
        for mention, chain in zip(mentions, chains, strict=True):
            members[chain].append(mention)
        pooled = {chain: self._pooled([evidence[m] for m in dict.fromkeys(own)]) for chain, own in members.items()}
        named: dict[int, int] = defaultdict(int)
        for chain, own in pooled.items():
            if own.link[3] == "certain":
                named[next(iter(own.odds))] += len(members[chain])
        links = {
            chain: self._supported(own.odds, named)
            if own.words == 1 and own.link[3] != "certain" and not named.keys().isdisjoint(own.odds)
            else own.link
            for chain, own in pooled.items()
        }
        return [links[chain] for chain in chains]

    def _weigh(self, mentions: Iterable[Mention]) -> dict[Mention, _Evidence]:
        known = self._known
        evidence: dict[Mention, Any] = {mention: known.get(mention) for mention in mentions}
        if new := [mention for mention, own in evidence.items() if own is None]:
            if len(known) > _REMEMBERED:
                known.clear()
            ranking = self._ranker.rank(new, _PLACES)
            rows = zip(new, ranking.entities.tolist(), np.exp(ranking.scores.clip(max=50)).tolist(), strict=True)
            for mention, entities, values in rows:
                odds = _levelled({e: value for e, value in zip(entities, values, strict=True) if value > _NEGLIGIBLE})
                evidence[mention] = _Evidence(odds, len(mention[0].split()), self._link(odds))
                if len(mention[0]) + len(mention[2]) <= _LONGEST_REMEMBERED:
                    known[mention] = evidence[mention]
        return evidence

    def _pooled(self, members: Sequence[_Evidence]) -> _Evidence:
        if len(members) == 1:
            return members[0]
        fullest = max(member.words for member in members)
        odds: Odds = {}
        for member in members:
            factor = 1.0 if member.words == fullest else _SHORT_FORM
            for entity, own in member.odds.items():
                odds[entity] = max(own * factor, odds.get(entity, 0.0))
        odds = _ranked(odds.items())
        return _Evidence(odds, fullest, self._link(odds))

    def _supported(self, odds: Odds, named: Mapping[int, int]) -> Link:
        close = max(odds.values()) / _CLOSE
        raised = {e: own * (1 + _NAMED_NEARBY * named.get(e, 0) * (own > close)) for e, own in odds.items()}
        scale = min(1.0, _NAMED_NEARBY * sum(odds.values()) / sum(raised.values()))  # Mainly, it breaks ties.
        return self._link(_ranked((entity, own * scale) for entity, own in raised.items()), may_be_certain=False)

    def _link(self, odds: Odds, may_be_certain: bool = True) -> Link:
        total = 1 + sum(odds.values())
        chances = [(entity, own / total) for entity, own in odds.items()]
        is_linked = bool(chances) and chances[0][1] > self._threshold
        others = chances[is_linked : is_linked + self._runners_up]
        runners_up = [self._candidate(entity, chance) for entity, chance in others if chance >= 0.01]
        if not is_linked:
            return (*[ABSENT] * 4, runners_up or ABSENT, *[ABSENT] * len(self._columns))
        entity, chance = self._entity(chances[0][0]), chances[0][1]
        certainty = "certain" if may_be_certain and chance >= self._certain else "possible"
        columns = ((entity.columns or {}).get(name, ABSENT) for name in self._columns)
        return entity.id, entity.name, round(chance, 4), certainty, runners_up or ABSENT, *columns

    def _candidate(self, number: int, chance: float) -> dict[str, Any]:
        entity = self._entity(number)
        return {"id": entity.id, "name": entity.name, "score": round(chance, 4)}


def _ranked(odds: Iterable[tuple[int, float]]) -> Odds:
    return dict(sorted(odds, key=itemgetter(1), reverse=True))


def _levelled(odds: Odds) -> Odds:
    """Makes the best ones equal where they are close. A shorter first name must not decide whose surname it is."""
    if len(odds) > 1:
        best = next(iter(odds.values()))
        close = [entity for entity, own in odds.items() if own * _CLOSE > best]
        odds |= dict.fromkeys(close, sum(map(odds.__getitem__, close)) / len(close))
    return odds
