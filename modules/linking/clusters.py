"""Groups the mentions of a corpus by entity: by their link, or else by the likeness of their chains' names."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from ...pipeline import Document
from .coreference import Coreference
from .disambiguator import BUNDLED_MODEL
from .entity_list import Entity, make_list
from .kinds import NO_LINK, name_layers
from .model import load_weights
from .ranking import DEFAULT_SETTINGS, Ranker

Name = tuple[str, str]
"""A text and its type."""
Identity = str | Name
"""A mention's link, or else the fullest name in its chain."""

_PLACES = 8
_CANDIDATES = 40
"""More than for linking, as each name finds itself, and the index then drops its weaker rivals."""
_BATCH = 10_000
_LEAD = 1.5
"""By how much the best cluster must beat the next, so that a shared surname joins neither."""

_coreference = cache(Coreference)


def identities(doc: Document) -> list[Identity]:
    """For each annotation of each of the document's `name_layers`."""
    layers = name_layers(doc, ())
    chains = [chain for layer in layers for chain in layer.column("chain")]
    if not all(type(chain) is int for chain in chains):
        chains = _coreference().chains(doc, layers)
    links = [link for layer in layers for link in layer.column("link")]
    names = [
        (" ".join((normal if isinstance(normal, str) else text).split()), layer.type)
        for layer in layers
        for text, normal in zip(layer.texts(), layer.column("normal"), strict=True)
    ]
    forms: dict[int, Counter[Name]] = defaultdict(Counter)
    for chain, name in zip(chains, names, strict=True):
        forms[chain][name] += 1
    fullest = {chain: max(own, key=lambda n: (n[0].count(" "), own[n], -len(n[0]))) for chain, own in forms.items()}
    return [fullest[chain] if link in NO_LINK else str(link) for chain, link in zip(chains, links, strict=True)]


def cluster(mentions: Counter[Name]) -> dict[Name, Name]:
    """The name that stands for each name's cluster.

    Fuller and more frequent names come first. Each joins the one earlier cluster that it would be linked to.
    """
    names = sorted(mentions, key=lambda name: (-name[0].count(" "), -mentions[name], name))
    if not names:
        return {}
    listed = make_list(Entity("", text, type) for text, type in names)
    ranker = Ranker(listed, load_weights(BUNDLED_MODEL), DEFAULT_SETTINGS._replace(cautious=True), _CANDIDATES)
    centres: list[int] = []
    for number, (others, scores) in enumerate(_ranked(ranker, names)):
        best: dict[int, float] = {}
        for other, score in zip(others, scores, strict=True):
            if 0 <= other < number:
                best.setdefault(centres[other], score)
        (centre, score), (_, next_score), *_ = [*best.items(), (number, -99.0), (number, -99.0)]
        centres.append(centre if score > max(0, next_score + _LEAD) else number)
    return {name: names[centre] for name, centre in zip(names, centres, strict=True)}


def _ranked(ranker: Ranker, names: Sequence[Name]) -> Iterable[tuple[list[int], list[float]]]:
    for first in range(0, len(names), _BATCH):
        ranking = ranker.rank([(text, type, "") for text, type in names[first : first + _BATCH]], _PLACES)
        yield from zip(ranking.entities.tolist(), ranking.scores.tolist(), strict=True)
