"""Ranks the entities of a list for each of some mentions."""

from collections.abc import Sequence
from copy import copy
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...pipeline.pool import Pool
from ..entities.labels import canonical
from ..kernels.compiler import Array, inlined, kernel
from .cases import CASES, TYPES_AGREE, TYPES_DIFFER, TYPES_UNKNOWN
from .doubts import is_doubtful
from .entity_list import EntityList
from .index import Index, Search, find_candidates, make_search
from .kinds import KINDS, OTHER, kind_of
from .measures import MEASURES, Bench, Settings, describe, make_bench, toggle_masks
from .model import Weights, weigh
from .names import Names, fullness, read_names

DEFAULT_SETTINGS = Settings(hungarian=False, missing=0.5, acronym=0.65)
_DOUBTED = -1.3
"""Log-odds that make a runner-up, but no link."""
_SIZES = (100, 1000, 10_000)

Mention = tuple[str, str, str]
"""Its text, its type, and its base form if that differs. The better of the two forms counts."""


class Ranking(NamedTuple):
    """[mention, place], best first."""

    entities: Array
    """-1 after the last."""
    scores: Array
    fullness: Array
    """[mention, side]: of the mention as written, and of the best name."""
    measures: Array
    """Of each pair, if asked for."""
    cases: Array


class _Entries(NamedTuple):
    owners: Array
    type_numbers: Array
    type_kinds: Array
    size: int


def _details(mentions: int, places: int) -> tuple[Array, Array]:
    return np.zeros((mentions, places, MEASURES), np.float32), np.zeros((mentions, places, CASES), np.int64)


_NO_DETAILS = _details(0, 1)
_ANY = np.zeros(0, np.int64)


class Ranker:
    """`candidates` is how many names the index proposes for a mention; with 0, every name is compared."""

    def __init__(
        self, entities: EntityList, weights: Weights, settings: Settings = DEFAULT_SETTINGS, candidates: int = 12
    ) -> None:
        self.entities, self.weights, self.settings, self.candidates = entities, weights, settings, candidates
        spellings = [canonical(type) for type in entities.types]
        numbers = {spelling: number for number, spelling in reversed(list(enumerate(spellings)))}
        type_numbers = np.array([numbers[spelling] for spelling in spellings], np.int32)[entities.type_numbers]
        kinds = np.array([kind_of(type) for type in entities.types], np.int32)
        self._entries = _Entries(entities.owners, type_numbers, kinds, sum(entities.size > size for size in _SIZES))
        self._type_of = lru_cache(1024)(
            lambda type: (numbers.get(canonical(type), 0) * KINDS + kind_of(type)) * 2 + (canonical(type) == "misc")
        )
        self._workspaces = Pool(lambda: (make_bench(), make_search(entities.postings, candidates)))

    def with_weights(self, weights: Weights) -> "Ranker":
        """For training, which must see the weights' own scores."""
        other = copy(self)
        other.weights, other.settings = weights, self.settings._replace(cautious=False)
        return other

    def rank(self, mentions: Sequence[Mention], places: int, explain: bool = False, only: Array = _ANY) -> Ranking:
        """`explain` keeps the measures and cases. `only` has for each mention the one entity to compare it with."""
        rows, texts, types = range(len(mentions)), [mention[0] for mention in mentions], [m[1] for m in mentions]
        if with_normal := [row for row in rows if mentions[row][2]]:
            rows, texts = [*rows, *with_normal], texts + [mentions[row][2] for row in with_normal]
            types += [types[row] for row in with_normal]
        queries = np.array([*rows, *map(self._type_of, types)], np.int64)
        shape = len(mentions), places
        details = _details(*shape) if explain else _NO_DETAILS
        ranking = Ranking(np.empty(shape, np.int32), np.empty(shape), np.zeros((shape[0], 2), np.int64), *details)
        bench, search = own = self._workspaces.take()
        listed = self.entities.names, self.entities.postings, self._entries
        forms = read_names(texts)
        _rank(forms, queries, only, *listed, self.weights, self.settings, bench, search, ranking)
        self._workspaces.give_back(own)
        return ranking


@kernel
def _rank(
    mentions: Names,
    queries: Array,
    only: Array,
    names: Names,
    index: Index,
    entries: _Entries,
    weights: Weights,
    settings: Settings,
    bench: Bench,
    search: Search,
    ranking: Ranking,
) -> None:
    """`queries` has each form's row of the ranking, and then each one's type, kind and whether it is Misc."""
    for row in range(len(ranking.scores)):
        for place in range(ranking.scores.shape[1]):
            ranking.entities[row, place], ranking.scores[row, place] = -1, -np.inf
    is_cautious = settings.cautious and len(only) == 0 and len(ranking.measures) == 0
    for query in range(len(mentions.heads)):
        head, row = mentions.heads[query], queries[query]
        typed, is_misc = divmod(queries[len(mentions.heads) + query], 2)
        type, kind = divmod(typed, KINDS)
        if head.count == 0:
            continue
        if query == row:
            ranking.fullness[row, 0] = fullness(mentions, head)
        is_indexed = len(only) == 0 and len(search.found) > 0
        first, stop = 0, find_candidates(mentions, head, index, search) if is_indexed else len(names.heads)
        if len(only):
            first, stop = _first_name(entries.owners, only[row]), _first_name(entries.owners, only[row] + 1)
        toggle_masks(bench.masks, mentions, head)
        for at in range(first, stop):
            name = np.int64(search.found[at]) if is_indexed else at
            if names.heads[name].count:
                entity = entries.owners[name]
                own_type = entries.type_numbers[entity]
                types = _agreement(type, kind, own_type, entries.type_kinds[own_type])
                are_unlike = describe(mentions, head, names, names.heads[name], types, entries.size, settings, bench)
                score = weigh(bench, kind, weights)
                if (
                    is_cautious
                    and score > _DOUBTED
                    and (are_unlike or is_doubtful(mentions, head, kind, is_misc > 0, names, names.heads[name]))
                ):
                    score = _DOUBTED + (score - _DOUBTED) / 1000  # Their order stays.
                if score > ranking.scores[row, 0]:
                    ranking.fullness[row, 1] = fullness(names, names.heads[name])
                _place(ranking, row, entity, score, bench)
        toggle_masks(bench.masks, mentions, head)


@inlined
def _first_name(owners: Array, entity: int) -> int:
    low, high = 0, len(owners)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if owners[middle] < entity else (low, middle)
    return low


@inlined
def _agreement(type: int, kind: int, own_type: int, own_kind: int) -> int:
    """A type of the list such as `customer` says nothing, unless mentions have it too."""
    if (type > 0 and type == own_type) or kind == own_kind != OTHER:
        return TYPES_AGREE
    are_known = (type > 0 or kind != OTHER) and own_kind != OTHER
    return TYPES_DIFFER if are_known or (type > 0 and own_type > 0) else TYPES_UNKNOWN


@inlined
def _place(ranking: Ranking, row: int, entity: int, score: float, bench: Bench) -> None:
    """An entity has one place, by the best of its names. Of two with one score, the earlier in the list is first."""
    entities, scores = ranking.entities[row], ranking.scores[row]
    place = len(entities) - 1
    for at in range(len(entities)):
        if entities[at] == entity:
            place = at
    if not _beats(score, entity, scores[place], entities[place]):
        return
    while place and _beats(score, entity, scores[place - 1], entities[place - 1]):
        entities[place], scores[place] = entities[place - 1], scores[place - 1]
        if len(ranking.measures):
            _keep(ranking, row, place, ranking.measures[row, place - 1], ranking.cases[row, place - 1])
        place -= 1
    entities[place], scores[place] = entity, score
    if len(ranking.measures):
        _keep(ranking, row, place, bench.measures, bench.cases)


@inlined
def _beats(score: float, entity: int, other_score: float, other: int) -> bool:
    return score > other_score or (score == other_score and entity < other)


@inlined
def _keep(ranking: Ranking, row: int, place: int, measures: Array, cases: Array) -> None:
    for at in range(MEASURES):
        ranking.measures[row, place, at] = measures[at]
    for at in range(CASES):
        ranking.cases[row, place, at] = cases[at]
