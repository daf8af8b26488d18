"""The `tokenizer` module."""

from typing import Annotated, Literal

import numpy as np

from ...pipeline import Document, Module
from .language import Abbreviations, LanguageCode, load_language, primary_code
from .token_features import TOKEN_FEATURES
from .token_rules import find_tokens

_NO_CUTS = np.empty(0, np.int32)


class Tokenizer(Module):
    """Splits the text into tokens, each with the features `string`, `length`, `kind` and `orth`.

    A document that has tokens keeps them. If it has only sentences, no token crosses their edges.
    """

    language: LanguageCode = "en"
    abbreviations: Abbreviations = ()
    style: Annotated[
        Literal["ud", "annie"],
        "`ud` follows Universal Dependencies. `annie` gives GATE's boundaries and features, and adds `SpaceToken`.",
    ] = "ud"

    outputs = ("Token",)

    def load(self) -> None:
        self._language = load_language(self.language, self.abbreviations)
        if self.style == "annie":
            self.outputs = ("Token", "SpaceToken")

    def process(self, doc: Document) -> None:
        if doc.has("Token"):
            return
        if self.style == "annie":
            from .annie import add_tokens  # Its patterns take time to compile.

            return add_tokens(doc, primary_code(self.language) == "en")
        codes = doc.codes
        cuts = np.unique(doc.layer("Sentence").spans) if doc.has("Sentence") else _NO_CUTS
        starts, ends = np.empty(len(codes), np.int32), np.empty(len(codes), np.int32)
        count = find_tokens(codes, cuts, self._language, starts, ends)
        doc.adopt_layer("Token", starts[:count].copy(), ends[:count].copy(), {}, TOKEN_FEATURES)
