"""The `rule-ner` module."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import numpy as np

from ...pipeline import Document, Module, PipelineError
from ...pipeline.errors import unknown
from ..rules.gazetteer import Gazetteer
from ..rules.jape import Jape
from ..rules.jape.actions import Addition, as_columns
from ..segmentation.language import primary_code
from ..segmentation.token_features import TOKEN_FEATURES
from . import values
from .entities import add_entities
from .number_runs import ROLES, number_runs

Kind = Literal["date", "time", "money", "percent", "email", "url", "person", "organization"]
_Entities = dict[str, list[Addition]]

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
        names = dict.fromkeys(_TYPES_AND_GRAMMARS[kind][1] for kind in self.kinds)
        self._grammars = {name: Jape(grammar=_RULES / f"{name}.jape", encoding="utf-8") for name in names}
        self._gazetteer = Gazetteer(lists=lists, encoding="utf-8")
        self._roles = np.array([ROLES.get(kind, 0) for kind in self._gazetteer.values("kind")], np.int64)
        listed = lists.with_suffix(".lst").read_text(encoding="utf-8")
        self._words = {word: int(n) for word, n in re.findall(r"(.+):kind=(?:numeral|scale):value=(\d+)", listed)}
        self.outputs = tuple(dict.fromkeys(_TYPES_AND_GRAMMARS[kind][0] for kind in self.kinds))

    def process(self, doc: Document) -> None:
        doc.entity_types.update(self.outputs)
        entities: _Entities = {}
        everywhere = doc.layer("Token").spans, self._gazetteer.find(doc)
        for name, grammar in self._grammars.items():
            places = number_runs(doc.codes, *everywhere, self._roles) if name == "numbers" else everywhere
            if places is None:
                continue
            (tokens, lookups), scratch = places, doc.blank()  # So that the user's Lookups and ours do not meet.
            scratch.adopt_layer("Token", tokens[0], tokens[1], {}, TOKEN_FEATURES)
            self._gazetteer.annotate(scratch, lookups)
            for rule_type, matches in grammar.additions(scratch).items():
                self._collect(doc.text, rule_type, matches, entities)
        for type, found in entities.items():
            add_entities(doc, type, *as_columns(found, "rule-ner"))

    def _collect(self, whole: str, rule_type: str, matches: list[Addition], entities: _Entities) -> None:
        kind = "date" if rule_type == "figures" else rule_type
        for start, end, found in matches if kind in self.kinds else ():
            text = whole[start:end]
            features = self._features(rule_type, text, found)
            if features is None or ("\n" in text and _BLANK_LINE.search(text)):
                continue
            features = {"kind": kind, **features}
            if kind in ("money", "percent") and start and _MINUS.match(whole, start - 1):
                start, features["value"] = start - 1, -features["value"]
            entities.setdefault(_TYPES_AND_GRAMMARS[kind][0], []).append((start, end, features))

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
        return found
