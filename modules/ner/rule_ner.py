"""The `rule-ner` module."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import numpy as np

from ...pipeline import Document, Module, PipelineError
from ...pipeline.errors import unknown
from ..kernels.characters import LETTER, characters
from ..rules.gazetteer import Gazetteer
from ..rules.jape import Jape
from ..segmentation.language import primary_code
from ..segmentation.token_features import TOKEN_FEATURES
from . import values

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
        self._grammars = {name: Jape(grammar=_RULES / f"{name}.jape", encoding="utf-8") for name in grammars}
        listed = lists.with_suffix(".lst").read_text(encoding="utf-8")
        self._words = {word: int(n) for word, n in re.findall(r"(.+):kind=(?:numeral|scale):value=(\d+)", listed)}
        self.outputs = tuple(dict.fromkeys(_TYPES_AND_GRAMMARS[kind][0] for kind in self.kinds))

    def process(self, doc: Document) -> None:
        doc.entity_types.update(self.outputs)
        grammars = [grammar for name, grammar in self._grammars.items() if name != "numbers" or self._has_numbers(doc)]
        if not grammars:
            return
        scratch = Document(doc.text)  # So that the user's Lookups and ours do not meet.
        starts, ends = doc.layer("Token").spans
        if len(self._grammars) == 1 and "numbers" in self._grammars:
            # No rule reads a token that starts with a letter. Cut to that letter, few such tokens are new to JAPE.
            is_word = characters().classes.take(scratch.codes.take(starts, mode="clip")) & LETTER
            ends = np.where(is_word, starts + 1, ends)
        scratch.adopt_layer("Token", starts, ends, {}, TOKEN_FEATURES)
        for module in (self._gazetteer, *grammars):
            module.process(scratch)
        present = {(a.start, a.end, type) for type in self.outputs if doc.has(type) for a in doc.layer(type)}
        for layer in scratch.layers():
            kind = "date" if layer.type == "figures" else layer.type
            if kind not in self.kinds:
                continue
            type = _TYPES_AND_GRAMMARS[kind][0]
            for match in layer:
                start, text = match.start, match.text
                features = self._features(layer.type, text, match.features)
                if features is None or _BLANK_LINE.search(text):
                    continue
                if kind in ("money", "percent") and start and _MINUS.match(doc.text, start - 1):
                    start, features["value"] = start - 1, -features["value"]
                if (start, match.end, type) not in present:
                    doc.add(type, start, match.end, {"kind": kind, **features, "source": "rule-ner"})

    def _has_numbers(self, doc: Document) -> bool:
        """Whether a rule of `numbers.jape` could match. For most sentences this is far quicker than trying."""
        return bool(_FIGURES.search(doc.text)) or not _CUES.isdisjoint(self._gazetteer.values_in(doc, "kind"))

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
