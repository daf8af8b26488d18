"""Features from what earlier modules wrote, and from the user's own code."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import regex

from ...pipeline import ABSENT, Coded, Document, PipelineError, Range
from ...pipeline.registry import import_object
from ..kernels.compiler import Array, kernel
from .base import MAX_OFFSET, TokenFeature, shares, value_keys

_TOPIC_SHARES = 16
OwnWindow = Annotated[int | None, "How many tokens on each side also see it.", Range(0, MAX_OFFSET)]


def token_column(doc: Document, name: str) -> Sequence[Any] | Coded:
    tokens = doc.layer("Token")
    stored = tokens.stored(name)
    return stored if isinstance(stored, Coded) else tokens.column(name)


class TokenValue(TokenFeature):
    """A feature of the Token annotations, such as `lemma`, `stem`, `upos` or an earlier recogniser's tags."""

    name: Annotated[str, "The feature."]
    match: Annotated[
        str | None, "Use only what this regular expression finds, or its groups: `...$`, `^....(.)`, `Case=\\w+`."
    ] = None

    def load(self) -> None:
        self.inputs = () if self.name in ("string", "length", "kind", "orth") else (f"Token.{self.name}",)
        try:
            self._search = regex.compile(self.match).search if self.match else None
        except regex.error as error:
            raise PipelineError(f"'{self.match}' is not a regular expression: {error}") from None

    def fill(self, doc: Document, keys: Array) -> None:
        keys[0] = value_keys(token_column(doc, self.name), self._part)

    def _part(self, value: Any) -> Any:
        if self._search is None:
            return value
        found = self._search(str(value))
        return found and (found.groups() or found[0])


class Agreement(TokenValue):
    """Whether a Token feature, or a part of it such as case, number and gender, equals that of the token before."""

    def fill(self, doc: Document, keys: Array) -> None:
        super().fill(doc, keys)
        keys[0, 1:] = (keys[0, 1:] != 0) & (keys[0, 1:] == keys[0, :-1])
        keys[0, :1] = 0


class Matches(TokenFeature):
    """Whether the whole word matches a regular expression."""

    pattern: Annotated[str, "The regular expression."]

    def load(self) -> None:
        self._words = TokenValue(name="string", match=f"^(?:{self.pattern})$")

    def fill(self, doc: Document, keys: Array) -> None:
        self._words.fill(doc, keys)
        keys[0] = keys[0] != 0


class Annotations(TokenFeature):
    """The annotations that cover the token, such as a gazetteer's, and whether it begins or ends them."""

    types: Annotated[tuple[str, ...], "The annotation types. By default, the entities found so far."] = ()
    feature: Annotated[str | None, "Tell them apart by this feature too, such as `majorType` or `category`."] = None
    set: Annotated[str, "The annotation set."] = ""
    overlaps: Annotated[int, "How many annotations count for one token, longest first.", Range(1, 16)] = 2

    def width(self) -> int:
        return self.overlaps

    def fill(self, doc: Document, keys: Array) -> None:
        starts, ends = doc.layer("Token").spans
        spans, values = [], []
        for type in sorted(self.types or doc.entity_types):
            layer = doc.layer(type, self.set)
            if len(layer):
                spans.append([np.searchsorted(ends, layer.spans[0], "right"), np.searchsorted(starts, layer.spans[1])])
                details = layer.column(self.feature) if self.feature else [""] * len(layer)
                values += (f"{type} {'' if detail is ABSENT else detail}" for detail in details)
        if values:
            firsts, stops = np.hstack(spans)
            _mark(firsts, stops, value_keys(values), np.argsort(firsts - stops, kind="stable"), keys)


class DocumentValue(TokenFeature):
    """A feature of the document, such as its genre or source."""

    feature: Annotated[str, "The document feature."]
    window: OwnWindow = 0

    def fill(self, doc: Document, keys: Array) -> None:
        keys[0] = value_keys([doc.features.get(self.feature)])


class Topics(TokenFeature):
    """The document's topic probabilities, as the `topics` module writes them, in steps of 1/16."""

    feature: Annotated[str, "The document feature with the list of probabilities."] = "topics"
    window: OwnWindow = 0

    def width(self) -> int:
        return _TOPIC_SHARES

    def fill(self, doc: Document, keys: Array) -> None:
        if not isinstance(probabilities := doc.features.get(self.feature), list):
            raise PipelineError(f"<topics> needs the document feature '{self.feature}'; add a <topics> module first")
        keys[:] = 1 + shares(np.array(probabilities), _TOPIC_SHARES)[:, None]


class Python(TokenFeature):
    """The result of your own function, for a word or for all of a document's tokens. `None` is no value."""

    file: Annotated[Path, "The Python file."]
    function: Annotated[str, "The function's name."]
    per: Annotated[
        Literal["word", "document"], "`word`: from a str to a value. `document`: from a Document to one per token."
    ] = "word"

    def load(self) -> None:
        function = import_object(f"{self.file}:{self.function}", Path())
        self._function = lru_cache(1 << 16)(function) if self.per == "word" else function

    def fill(self, doc: Document, keys: Array) -> None:
        if self.per == "word":
            keys[0] = value_keys(doc.layer("Token").texts(), self._function)
        elif len(values := list(self._function(doc))) == keys.shape[1]:
            keys[0] = value_keys(values)
        else:
            raise PipelineError(f"{self.function} gave {len(values)} values for {keys.shape[1]} tokens", self.file)


@kernel
def _mark(firsts: Array, stops: Array, values: Array, order: Array, keys: Array) -> None:
    for span in order:
        for token in range(firsts[span], stops[span]):
            for row in range(len(keys)):
                if keys[row, token] == 0:
                    keys[row, token] = values[span] ^ np.uint64(
                        (token == firsts[span]) + 2 * (token == stops[span] - 1)
                    )
                    break
