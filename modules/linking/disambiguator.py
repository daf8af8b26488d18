"""The `disambiguator` module."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from ...pipeline import ABSENT, GOLD, Document, ModelError, PipelineError, Range, Trainable
from ...pipeline.module import Progress
from ..rules.resources import ResourceEncoding
from .kinds import NO_LINK, NameTypes, name_layers
from .similarities import SIMILARITIES, Similarity

if TYPE_CHECKING:
    from .fitting import Queries

BUNDLED_MODEL = Path(__file__).with_name("disambiguator.safetensors")
_SLOPE = 25
"""Turns a single similarity's distance from its cutoff into log-odds."""


class Disambiguator(Trainable):
    """Links each mention to its entity in a list, or to none.

    A linked mention gets `link` (the id), `link_name`, `link_score` (the chance that the link is right),
    `link_certainty` (`certain` or `possible`) and `link_COLUMN` for the list's other columns. Any mention may get
    `link_candidates`, the runners-up with their scores. It uses `normal` and `chain` where mentions have them.
    """

    entities: Annotated[Path | None, "CSV, .xlsx or JSON Lines with a column `name`. Without it, nothing is done."] = (
        None
    )
    types: NameTypes = ()
    threshold: Annotated[float, "A link needs a score above this.", Range(0, 1)] = 0.5
    certain: Annotated[float, "The score from which a link is certain.", Range(0, 1)] = 0.9
    runners_up: Annotated[int, "How many to write, of those that score at least 0.01.", Range(0, 7)] = 3
    columns: Annotated[tuple[str, ...], "Which of the list's other columns to write; `*` for all."] = ("*",)
    keep: Annotated[bool, "Leave mentions that have a link alone, as after another list."] = False
    context: Annotated[bool, "Link the mentions of a chain together, and prefer entities named nearby."] = True
    cautious: Annotated[bool, "Link no lone first name, and no name that is only loosely like a listed one."] = True
    known_aliases: Annotated[bool, "Add the usual other names of some countries and bodies, such as USA."] = True
    similarity: Annotated[Literal["combination", Similarity], "The classifier, or one similarity."] = "combination"
    cutoff: Annotated[float, "For one similarity: the value at which a match is as likely as not.", Range(0, 1)] = 0.8
    alignment: Annotated[Literal["greedy", "hungarian", "none"], "Of words; `none` compares whole names."] = "greedy"
    missing_score: Annotated[float, "The similarity of a word without a partner.", Range(0, 1)] = 0.5
    acronym_score: Annotated[float, "The similarity of an initial or acronym to its words.", Range(0, 1)] = 0.65
    candidates: Annotated[int, "Names that the index proposes for a mention; 0 compares all.", Range(0, 1000)] = 12
    cache: Annotated[bool, "Keep the index of a list over 1 MB in the user's cache folder."] = True
    encoding: ResourceEncoding = None
    model: Annotated[Path | None, "One that `margent train` fitted to your links. By default the bundled one."] = None

    @property
    def needs_training(self) -> bool:
        return False

    @property
    def can_train(self) -> bool:
        return self.model is None and self.entities is not None

    def load(self) -> None:
        self._linker = None
        if self.entities is None:
            return
        from .entity_list import load_list
        from .linker import Linker
        from .measures import Settings
        from .model import load_weights, single_measure
        from .ranking import Ranker

        if self.similarity == "combination" and self.alignment == "none":
            raise PipelineError('the combination aligns words; alignment="none" is for a single similarity')
        if self.model or self.similarity == "combination":
            weights = load_weights(self.model or BUNDLED_MODEL)
        else:
            weights = single_measure(self.measure, self.cutoff - 1e-6, _SLOPE)
        listed = load_list(self.entities, self.encoding, self.known_aliases, self.cache)
        cautious = self.cautious and self.similarity == "combination"
        settings = Settings(self.alignment == "hungarian", self.missing_score, self.acronym_score, cautious)
        self.ranker = Ranker(listed, weights, settings, self.candidates)
        self._linker = Linker(self.ranker, self.threshold, self.certain, self.runners_up, self.columns, self.context)
        self.outputs = tuple(f"*.{name}" for name in self._linker.feature_names)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        """Of the entities, by id."""
        listed = self.ranker.entities
        return {listed.entity(number).id: number for number in range(listed.size)}

    @property
    def measure(self) -> int:
        """The place of a single similarity among the measures."""
        return SIMILARITIES.index(self.similarity) + len(SIMILARITIES) * (self.alignment == "none")

    def process(self, doc: Document) -> None:
        if self._linker is None or not (layers := name_layers(doc, self.types)):
            return
        columns, first = [*map(list, zip(*self._linker.link(doc, layers), strict=True))], 0
        # The linker remembers its answers, so each mention needs its own copy of the runners-up.
        columns[4] = [listed if listed is ABSENT else [*map(dict, listed)] for listed in columns[4]]
        for layer in layers:
            stop = first + len(layer)
            kept = [link is not ABSENT for link in layer.column("link")] if self.keep else ()
            for name, column in zip(self._linker.feature_names, columns, strict=True):
                values = column[first:stop]
                if kept:
                    values = [old if k else new for k, old, new in zip(kept, layer.column(name), values, strict=True)]
                layer.set_column(name, values)
            first = stop

    def fit(self, docs: Sequence[Document], model: Path, progress: Progress) -> Counter[str]:
        from .fitting import best_cutoff, calibrated, fit_weights, make_pairs
        from .model import single_measure

        counts: Counter[str] = Counter()
        progress("Comparing names", 0, 0)
        queries = self.gold_queries(docs, counts)
        if not (queries.answers >= 0).any():
            raise ModelError(f"no entity of the corpus has a feature 'link' that is an id in {self.entities}")
        if self.similarity == "combination":
            start = self.ranker.weights
            weights = calibrated(fit_weights(make_pairs(queries, [start]), start, l2=1.0), [queries])
        else:
            weights = single_measure(self.measure, best_cutoff(make_pairs(queries), self.measure), _SLOPE)
        weights.save(model)
        return counts

    def gold_queries(self, docs: Sequence[Document], counts: Counter[str]) -> "Queries":
        """Each gold mention once a document. One without a link is not in the list."""
        import numpy as np

        from .fitting import Queries
        from .linker import mentions_of

        numbers, mentions, answers = self._numbers, [], []
        for doc in docs:
            own = {}
            for layer in name_layers(doc, self.types, GOLD):
                counts["entities"] += len(layer)
                for mention, link in zip(mentions_of(layer, with_normal=False), layer.column("link"), strict=True):
                    own[mention, numbers.get(str(link), -1)] = None
                    if link not in NO_LINK and str(link) not in numbers:
                        counts["links to an id that the list lacks, taken as not in the list"] += 1
            mentions += [mention for mention, _ in own]
            answers += [answer for _, answer in own]
        return Queries(self.ranker, mentions, np.array(answers, np.int64))
