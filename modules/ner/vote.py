"""The `vote` module."""

from collections import defaultdict
from typing import Annotated, Any

from ...pipeline import Annotation, Document, Module, PipelineError, Range
from ..entities.labels import canonical
from .entities import add_entities

_Choice = tuple[int, int, str]
"""An entity's start, end and canonical type."""


class Vote(Module):
    """Runs each recogniser inside it on its own copy of the document, and keeps the entities with the most votes.

    An entity, with its exact span and type, must outweigh each rival that overlaps it and also the voters that found
    nothing there. A voter that does not know the type abstains. A tie goes to the voter listed first. `confidence` is
    the entity's share of the votes. An `<include>` or a `<group>` is one voter.
    """

    weights: Annotated[tuple[float, ...], "One for each voter, in order. By default they are equal.", Range(0)] = ()

    outputs = ("*",)
    takes_modules = True
    groups_includes = True

    def load(self) -> None:
        if len(self.parts) < 2:
            raise PipelineError("it needs at least two recognisers or includes inside it")
        if self.weights and len(self.weights) != len(self.parts):
            raise PipelineError(f"there are {len(self.weights)} weights for {len(self.parts)} voters")
        self._weights = self.weights or (1.0,) * len(self.parts)

    def process(self, doc: Document) -> None:
        results = [voter.run(doc.copy()) for voter in self.parts]
        if any(result.text != doc.text for result in results):
            raise PipelineError("a module inside <vote> changed the text; move it after the vote")
        spellings: dict[str, str] = {}
        supporters: dict[_Choice, dict[int, Annotation]] = defaultdict(dict)
        for voter, result in enumerate(results):
            for type in sorted(result.entity_types):
                spellings.setdefault(canonical(type), type)
            for entity in result.entities:
                if entity.id >= doc.next_id and self._weights[voter]:
                    supporters[entity.start, entity.end, canonical(entity.type)][voter] = entity
        known = [set(map(canonical, result.entity_types)) for result in results]
        winners = self._elect(supporters, known, len(doc.text))

        first = results[0]  # Its tokens and sentences are kept, for a pipeline whose includes make them.
        brought = [layer for layer in first.layers() if not (layer.type in first.entity_types or doc.has(layer.type))]
        doc.restore_layers(brought, "", first.next_id)
        doc.entity_types.update(spellings.values())
        by_type: dict[str, list[_Choice]] = defaultdict(list)
        for choice in sorted(winners):
            by_type[spellings[choice[2]]].append(choice)
        for type, choices in by_type.items():
            columns: dict[str, Any] = {"confidence": [winners[c] for c in choices], "source": ["vote"] * len(choices)}
            add_entities(doc, type, [c[0] for c in choices], [c[1] for c in choices], columns)

    def _elect(
        self, supporters: dict[_Choice, dict[int, Annotation]], known: list[set[str]], length: int
    ) -> dict[_Choice, float]:
        def strength(voters: Any) -> tuple[float, int]:
            return round(sum(self._weights[voter] for voter in voters), 9), -min(voters, default=len(known))

        marked, won = ([bytearray(length) for _ in known] for _ in range(2))
        for (start, end, _), voters in supporters.items():
            for voter in voters:
                marked[voter][start:end] = b"\1" * (end - start)
        winners = {}
        for choice, voters in sorted(supporters.items(), key=lambda item: strength(item[1]), reverse=True):
            start, end, type = choice
            voting = [voter for voter, types in enumerate(known) if type in types]
            silent = [voter for voter in voting if marked[voter].find(1, start, end) < 0]
            # won[voter] marks the winners that the voter did not name. Entities that one voter nests are no rivals.
            if strength(voters) > strength(silent) and any(won[voter].find(1, start, end) < 0 for voter in voters):
                winners[choice] = round(strength(voters)[0] / strength(voting)[0], 4)
                for voter in range(len(known)):
                    if voter not in voters:
                        won[voter][start:end] = b"\1" * (end - start)
        return winners
