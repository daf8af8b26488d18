"""From the odds of each mention's candidates to the links of a document."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from math import exp, log
from operator import itemgetter
from typing import Any

import numpy as np

from ...pipeline import ABSENT, Document, Layer, PipelineError
from ...pipeline.errors import unknown
from ..kernels.compiler import Array, kernel
from .coreference import Coreference
from .ranking import Mention, Ranker

Odds = dict[int, float]
"""By entity, best first: how much likelier it is than "not in the list"."""
Link = tuple[Any, ...]
"""A value for each of `Linker.feature_names`."""

_FEATURES = ("link", "link_name", "link_score", "link_certainty", "link_candidates")
_CERTAIN = "certain"
_PLACES = 8
_REMEMBERED = 50_000
_LONGEST_REMEMBERED = 200
_NEGLIGIBLE = 1e-2
_CLOSE = 2.5
_ONE_WORD = 2
_MOST_FOR_A_PART = 4.0
"""The odds of `Doe`, `J. Doe` or an acronym at most: in real text they are often of someone who is not listed."""
_SHORT_FORM = exp(-4)
"""What a chain's shorter mentions count for. `Smith` must not link a `John Smith` who is not in the list."""
_NAMED_NEARBY = 3.0
"""How much likelier a lone word is to mean an entity, for each certain link to it in the document."""


_Evidence = tuple[Odds, int, Link]
"""About one way of writing a mention: its odds, its `fullness`, and its link if nothing else is known."""


def mentions_of(layer: Layer, with_normal: bool = True) -> list[Mention]:
    (starts, ends, _), text, type = layer.lists(), layer.text, layer.type
    if not with_normal or (normals := layer.stored("normal")) is None:
        return [(text[start:end], type, "") for start, end in zip(starts, ends, strict=True)]
    pairs = zip(layer.texts(), normals, strict=True)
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
        self._no_link: Link = (ABSENT,) * len(self.feature_names)
        self._ranker, self._threshold, self._certain, self._runners_up = ranker, threshold, certain, runners_up
        self._coreference = Coreference() if context else None
        self._entity = lru_cache(_REMEMBERED)(ranker.entities.entity)
        self._known: dict[Mention, _Evidence] = {}

    def link(self, doc: Document, layers: list[Layer]) -> list[Link]:
        """For each annotation of each layer."""
        mentions = [mention for layer in layers for mention in mentions_of(layer)]
        evidence = self._weigh(mentions)
        if self._coreference is None or len(evidence) == 1:
            return [own[2] for own in evidence]
        chains = [chain for layer in layers for chain in layer.stored("chain") or [ABSENT]]
        if set(map(type, chains)) != {int}:
            chains = self._coreference.chains(doc, layers)
        of_chain = dict(zip(chains, evidence, strict=True))
        others: dict[int, list[_Evidence]] = {}
        for chain, own in zip(chains, evidence, strict=True):
            if own is not of_chain[chain]:
                others.setdefault(chain, [of_chain[chain]]).append(own)
        for chain, members in others.items():
            of_chain[chain] = self._pooled(members)
        links = {chain: own[2] for chain, own in of_chain.items()}
        if doubtful := [
            c for c, (odds, full, link) in of_chain.items() if odds and full <= _ONE_WORD and link[3] != _CERTAIN
        ]:
            named = Counter([next(iter(of_chain[chain][0])) for chain in chains if links[chain][3] == _CERTAIN])
            for chain in doubtful:
                if not named.keys().isdisjoint(odds := of_chain[chain][0]):
                    links[chain] = self._supported(odds, named)
        return [links[chain] for chain in chains]

    def _weigh(self, mentions: list[Mention]) -> list[_Evidence]:
        known = self._known
        evidence: list[Any] = list(map(known.get, mentions))
        if None not in evidence:
            return evidence
        new: dict[Mention, Any] = {m: None for m, own in zip(mentions, evidence, strict=True) if own is None}
        entities, values, fullness, *_ = self._ranker.rank(list(new), _PLACES)
        counts = np.empty(len(new), np.int64)
        _make_odds(values, fullness, counts)
        if len(known) > _REMEMBERED:
            known.clear()
        rows = zip(new, counts.tolist(), entities.tolist(), values.tolist(), fullness[:, 0].tolist(), strict=True)
        for mention, count, own, own_values, own_fullness in rows:
            odds = dict(zip(own[:count], own_values, strict=False))
            new[mention] = odds, own_fullness, self._link(odds) if count else self._no_link
            if len(mention[0]) + len(mention[2]) <= _LONGEST_REMEMBERED:
                known[mention] = new[mention]
        return [own or new[mention] for mention, own in zip(mentions, evidence, strict=True)]

    def _pooled(self, members: Sequence[_Evidence]) -> _Evidence:
        fullest = max([full for _, full, _ in members])
        pooled: Odds = {}
        for odds, full, _ in members:
            factor = 1.0 if full == fullest else _SHORT_FORM
            for entity, own in odds.items():
                if own * factor > pooled.get(entity, _NEGLIGIBLE):
                    pooled[entity] = own * factor
        pooled = _ranked(pooled.items())
        return pooled, fullest, self._link(pooled) if pooled else self._no_link

    def _supported(self, odds: Odds, named: Mapping[int, int]) -> Link:
        close = max(odds.values()) / _CLOSE
        raised = {e: own * (1 + _NAMED_NEARBY * named.get(e, 0) * (own > close)) for e, own in odds.items()}
        scale = min(1.0, _NAMED_NEARBY * sum(odds.values()) / sum(raised.values()))  # Mainly, it breaks ties.
        return self._link(_ranked((entity, own * scale) for entity, own in raised.items()), may_be_certain=False)

    def _link(self, odds: Odds, may_be_certain: bool = True) -> Link:
        total, best = 1 + sum(odds.values()), next(iter(odds))
        chance = odds[best] / total
        is_linked, runners_up = chance > self._threshold, []
        if len(odds) > is_linked:
            for number, own in islice(odds.items(), is_linked, is_linked + self._runners_up):
                if own >= 0.01 * total:
                    entity = self._entity(number)
                    runners_up.append({"id": entity.id, "name": entity.name, "score": _rounded(own / total)})
        if not is_linked:
            return (*self._no_link[:4], runners_up or ABSENT, *self._no_link[5:])
        entity, certainty = self._entity(best), _CERTAIN if may_be_certain and chance >= self._certain else "possible"
        link = entity.id, entity.name, _rounded(chance), certainty, runners_up or ABSENT
        return (*link, *[(entity.columns or {}).get(name, ABSENT) for name in self._columns]) if self._columns else link


def _rounded(chance: float) -> float:
    return int(chance * 10_000 + 0.5) / 10_000  # Several times faster than round().


def _ranked(odds: Iterable[tuple[int, float]]) -> Odds:
    return dict(sorted(odds, key=itemgetter(1), reverse=True))


@kernel
def _make_odds(scores: Array, fullness: Array, counts: Array) -> None:
    """From log-odds, in place; `counts` says how many of each row matter.

    The best ones become equal where they are close, as a shorter first name must not decide whose surname it is.
    """
    for row in range(len(scores)):
        odds, count, close, close_total = scores[row], 0, 0, 0.0
        is_part = fullness[row, 0] <= _ONE_WORD + 1 and max(fullness[row, 0], _ONE_WORD) < fullness[row, 1]
        excess = max(odds[0] - (log(_MOST_FOR_A_PART) if is_part else 50.0), 0.0)
        for place in range(len(odds)):
            odds[place] = exp(odds[place] - excess)
            count += odds[place] > _NEGLIGIBLE
            if odds[place] * _CLOSE > odds[0]:
                close, close_total = close + 1, close_total + odds[place]
        for place in range(close):
            odds[place] = close_total / close
        counts[row] = count
