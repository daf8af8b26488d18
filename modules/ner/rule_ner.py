"""The `rule-ner` module."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import numpy as np

from ...pipeline import ABSENT, Document, Module, PipelineError
from ...pipeline.errors import unknown
from ..kernels.characters import LETTER, characters
from ..rules.gazetteer import Gazetteer
from ..rules.jape import Jape
from ..segmentation.language import primary_code
from ..segmentation.token_features import TOKEN_FEATURES
from . import values
from .entities import add_entities

Kind = Literal["date", "time", "money", "percent", "email", "url", "person", "organization"]

_RULES = Path(__file__).parent / "rules"
_TYPES_AND_GRAMMARS = {
    "date": ("Date", "numbers"),
    "time": ("Date", "numbers"),
    "money": ("Money", "numbers"),
    "percent": ("Percent", "numbers"),
    "email": ("Address", "addresses"),
    "url": ("Address", "addresses"),
    "person": ("Person", "names"),
    "organization": ("Organization", "names"),
}
_FIGURES = re.compile(r"[0-9](?:[0-9]{3}|%|\s*[-/:.]\s*[0-9])")
_CUES = frozenset(("month", "currency", "percent", "halfDay", "oclock"))
_BLANK_LINE = re.compile(r"\n\s*\n")
_MINUS = re.compile(r"(?<![^\s(])[-−]")


class RuleNer(Module):
    """Finds entities with our own lists and grammars, without a model.

    As in ANNIE, dates and times are `Date`, and e-mail addresses and URLs are `Address`; `kind` tells them apart.
    The other types are `Money`, `Percent`, `Person` (after a title) and `Organization` (before a legal form).
    `value` is an ISO 8601 date or time, a number, or the address, and money has an ISO 4217 `currency`.
    """

    language: Annotated[str, "`en`, `cs`, `es`, `nl` or `de`."] = "en"
    kinds: Annotated[tuple[Kind, ...], "What to find."] = get_args(Kind)

    inputs = ("Token",)

    def load(self) -> None:
        self._language = primary_code(self.language)
        lists = _RULES / f"{self._language}.def"
        if not lists.exists():
            raise PipelineError(unknown("language", self.language, (file.stem for file in _RULES.glob("*.def"))))
        grammars = dict.fromkeys(_TYPES_AND_GRAMMARS[kind][1] for kind in self.kinds)
        self._gazetteer = Gazetteer(lists=lists, encoding="utf-8")
        self._cues = self._gazetteer.meanings("kind", _CUES)
        self._grammars = [Jape(grammar=_RULES / f"{name}.jape", encoding="utf-8") for name in grammars]
        self._other_grammars = [grammar for grammar in self._grammars if grammar.grammar.stem != "numbers"]
        listed = lists.with_suffix(".lst").read_text(encoding="utf-8")
        self._words = {word: int(n) for word, n in re.findall(r"(.+):kind=(?:numeral|scale):value=(\d+)", listed)}
        self.outputs = tuple(dict.fromkeys(_TYPES_AND_GRAMMARS[kind][0] for kind in self.kinds))

    def process(self, doc: Document) -> None:
        doc.entity_types.update(self.outputs)
        lookups, grammars = self._gazetteer.find(doc), self._grammars
        # For most sentences this is far quicker than trying the rules of numbers.jape.
        if self._cues.isdisjoint(lookups[2].tolist()) and not _FIGURES.search(doc.text):
            grammars = self._other_grammars
        if not grammars:
            return
        scratch = doc.blank()  # So that the user's Lookups and ours do not meet.
        starts, ends = doc.layer("Token").spans
        if not self._other_grammars:
            # No rule reads a token that starts with a letter. Cut to that letter, few such tokens are new to JAPE.
            ends = np.where(characters().classes.take(doc.codes.take(starts, mode="clip")) & LETTER, starts + 1, ends)
        scratch.adopt_layer("Token", starts, ends, {}, TOKEN_FEATURES)
        self._gazetteer.annotate(scratch, lookups)
        for grammar in grammars:
            grammar.process(scratch)
        for type, found in self._entities(scratch).items():
            spans, names = sorted(found), dict.fromkeys(name for features in found.values() for name in features)
            columns = {name: [found[span].get(name, ABSENT) for span in spans] for name in names}
            columns["source"] = ["rule-ner"] * len(spans)
            add_entities(doc, type, [start for start, _ in spans], [end for _, end in spans], columns)

    def _entities(self, scratch: Document) -> dict[str, dict[tuple[int, int], dict[str, Any]]]:
        """The features of the rules' matches, by entity type and span."""
        entities: dict[str, dict[tuple[int, int], dict[str, Any]]] = {}
        for layer in scratch.layers():
            kind = "date" if layer.type == "figures" else layer.type
            for match in layer if kind in self.kinds else ():
                start, text = match.start, match.text
                features = self._features(layer.type, text, match.features)
                if features is None or _BLANK_LINE.search(text):
                    continue
                if kind in ("money", "percent") and start and _MINUS.match(scratch.text, start - 1):
                    start, features["value"] = start - 1, -features["value"]
                entities.setdefault(_TYPES_AND_GRAMMARS[kind][0], {})[start, match.end] = {"kind": kind, **features}
        return entities

    def _features(self, rule_type: str, text: str, found: dict[str, Any]) -> dict[str, Any] | None:
        match rule_type:
            case "date":
                return values.named_date(**found)
            case "figures":
                return values.date_in_figures(text, self._language)
            case "time":
                return values.time_of_day(**found)
            case "money" | "percent":
                value = values.amount(found["number"], found.get("scale", ""), self._language, self._words)
                currency = {"currency": found["currency"]} if rule_type == "money" else {}
                return None if value is None else {"value": value, **currency}
            case "email" | "url":
                return {"value": text.lower() if rule_type == "email" else text}
        return dict(found)
